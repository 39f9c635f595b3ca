#version 140
void main() { float sample = 1.0, buffer = 2.0; gl_FragColor = vec4(sample, buffer, 0, 1); }
