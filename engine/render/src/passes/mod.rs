//! The passes of a frame, in the order in which they run.

pub mod environment;

pub mod deform;

pub mod particles;

pub mod lights;

pub mod shadows;

pub mod culling;

pub mod depth;

pub mod occlusion;

pub mod forward;

pub mod lines;

pub mod temporal;

pub mod effects;

pub mod bloom;

pub mod display;
