//! A Vulkan engine with its own GLSL compiler: save a shader and see it at once; break it and lose nothing.

pub use vulkiln_shader as shader;
