//! Tests that run on Vulkan, each in a process of its own for each driver, with validation on.

mod transfers;
