#version 450
layout(triangles) in;
void main() {}
