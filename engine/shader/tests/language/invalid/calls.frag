#version 450
layout(binding = 0) uniform sampler2D picture;
float shade(vec3 normal) { return normal.x; }
float shade(vec3 normal, out float gloss) { gloss = 1.0; return 0.0; }
void pick(float a, double b) {}
void pick(double a, float b) {}
void main() {
    shade(vec2(1));
    shade(vec3(1), 2.0);
    pick(1.0, 1.0);
    mix(vec3(0), vec2(1), 0.5);
    texture(picture, vec3(0));
    texture2D(picture, vec2(0));
    picture(1);
}
