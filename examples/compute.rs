//! A compute shader with no window: it counts the steps that the Collatz sequence of each number takes to reach 1.

use vulkiln::live::{HotReload, Pipelines};
use vulkiln::prelude::*;

const COUNT: u32 = 100_000;

fn main() -> Result {
    let mut device = vulkiln::vulkan::open(&vulkiln::vulkan::Options::new())?;
    let mut pipelines = Pipelines::new(&device, HotReload::Off);
    let collatz = pipelines.compute(Program::compute("examples/shaders/collatz.comp"), ComputeState::new());
    pipelines.wait()?;

    let numbers: Vec<u32> = (1..=COUNT).collect();
    let buffer = device.create_buffer_with("numbers", BufferUsage::STORAGE, numbers.as_slice())?;
    device.compute_pass("collatz", |pass| {
        pass.set_pipeline(pipelines.get(&collatz).expect("it was waited for"));
        pass.set("Numbers", buffer);
        pass.dispatch_threads([COUNT, 1, 1]);
    })?;

    let steps = device.read_buffer::<u32>(buffer)?;
    if let Some((steps, number)) = steps.into_iter().zip(numbers).max() {
        println!("Of the numbers up to {COUNT}, {number} takes the most steps: {steps}.");
    }
    Ok(())
}
