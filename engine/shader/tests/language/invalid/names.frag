#version 450
struct Light { vec3 position; };
layout(location = 0) out vec4 color;
void main() {
    Light light;
    colour = vec4(light.positon, 1);
    colour.r = normalise(light.position).x;
    flaot x = lerp(0.0, 1.0, 0.5);
    color = vec4(x) + gl_FragCord + gl_VertexIndex;
    gl_FragColor = color.xyq + light.position.w;
}
