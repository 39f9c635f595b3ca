// What every pass of a canvas is told.

layout(push_constant) uniform Frame {
    vec2 clip_from_pixel;
    float seconds;
};
