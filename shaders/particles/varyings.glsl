// What the two stages that draw particles share. Each varying costs a software driver time, so a dot has only two.

layout(push_constant) uniform Drawn {
    vec3 emitter_position;
    float seconds;
    // How much of the viewport's width and height the picture takes.
    vec2 picture_share;
    uint first;
    uint mask;
    uint seed;
} drawn;

// From -1 to 1 across the particle; its opacity's factor; how additive it is.
layout(location = 0) VARYING vec4 shape;
layout(location = 1) flat VARYING vec4 color;
#ifdef FOG
// The light that the fog adds, and the share that it lets through.
layout(location = 2) flat VARYING vec4 fog;
#endif
#ifdef CUSTOM_LOOK
layout(location = 3) flat VARYING vec4 position_and_size;
layout(location = 4) flat VARYING vec3 velocity;
layout(location = 5) flat VARYING vec4 custom;
layout(location = 6) flat VARYING vec4 age_lifetime_rotation_stretch;
layout(location = 7) flat VARYING uint number;
#endif
