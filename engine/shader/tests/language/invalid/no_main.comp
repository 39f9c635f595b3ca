#version 450
void Main() {}
