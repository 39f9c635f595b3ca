//! What transform feedback refuses, and the barriers that it needs.

use vulkiln_device::driver::{Command, Uses};

use super::*;

const CAPTURING: &str = "#version 450
    layout(location = 0, xfb_offset = 0) out float first;
    layout(location = 1, xfb_offset = 4) out float second;
    void main() { first = 1.0; second = 2.0; }";

shader_struct! {
    struct Swapped { second: f32, first: f32 }
}

fn open_with_feedback() -> (RecordingDriver, Device) {
    let mut capabilities = RecordingDriver::least_capabilities();
    capabilities.features |= Features::FEEDBACK | Features::FEEDBACK_DRAW | Features::GEOMETRY;
    capabilities
        .shader_capabilities
        .extend([spirv::Capability::TransformFeedback, spirv::Capability::Geometry].map(|it| it as u32));
    let driver = RecordingDriver::new(capabilities);
    let device = driver.device();
    (driver, device)
}

fn capturing(device: &Device, text: &str) -> Result<Pipeline> {
    device.pipeline_builder().graphics("sieve", &[&shader("a.vert", text)], &GraphicsState::new())
}

#[test]
fn a_driver_without_it_says_so() {
    let (_, mut device) = open();
    let lacks = "the recording driver has no transform feedback (VK_EXT_transform_feedback)";
    assert!(message(capturing(&device, CAPTURING)).contains(lacks));
    assert!(message(device.create_feedback::<f32>("kept", 4)).contains(lacks));
}

#[test]
fn a_pipeline_is_held_to_the_limits_and_captures_in_its_last_stage() {
    let (_, device) = open_with_feedback();
    let with = |qualifier| capturing(&device, &CAPTURING.replace("xfb_offset = 4", qualifier));
    assert!(message(with("xfb_buffer = 1, xfb_offset = 0")).contains("no feedback buffer 1: this GPU has 1"));
    assert!(message(with("xfb_stride = 516")).contains("stride of 516"));
    let later =
        shader("a.geom", "#version 450\nlayout(triangles) in; layout(points, max_vertices = 1) out; void main() {}");
    let early = device.pipeline_builder().graphics("early", &[&shader("a.vert", CAPTURING), &later], &flat_state());
    assert!(message(early).contains("only the last stage before rasterisation"));
}

#[test]
fn misuse_of_a_capture_is_named() {
    let (_, mut device) = open_with_feedback();
    let [pipeline, other] = [(); 2].map(|()| capturing(&device, CAPTURING).unwrap());
    let (fits, narrow) =
        (device.create_feedback::<[f32; 2]>("kept", 4).unwrap(), device.create_feedback::<f32>("narrow", 4).unwrap());
    let swapped = device.create_feedback::<Swapped>("swapped", 4).unwrap();
    let mut fault = |record: &dyn Fn(&mut RenderPass<'_>), cause: &str| {
        let found = message(device.capture_pass("test", |pass| {
            pass.set_pipeline(&pipeline);
            record(pass);
        }));
        assert!(found.contains(cause), "{found}");
    };
    fault(&|pass| pass.capture(&[], |_| {}), "writes 1 feedback buffers, but 0 are given");
    fault(&|pass| pass.capture(&[narrow], |_| {}), "vertices of 4 bytes, but 8 are written");
    fault(&|pass| pass.capture(&[swapped], |_| {}), "`first` is captured at offset 0, but `Swapped` has it at 4");
    fault(&|pass| pass.capture(&[fits], |pass| pass.set_pipeline(&other)), "cannot be set during a capture");
    fault(&|pass| pass.capture(&[fits], |pass| pass.capture(&[fits], |_| {})), "inside another");
    fault(&|pass| (0..2).for_each(|_| pass.capture(&[fits], |_| {})), "`kept` is captured into twice");
    fault(&|pass| pass.capture(&[fits], |pass| pass.draw_captured(fits, 0..1)), "all these ways at once");
}

#[test]
fn a_draw_waits_for_the_capture_that_it_counts() {
    let (driver, mut device) = open_with_feedback();
    let pipeline = capturing(&device, CAPTURING).unwrap();
    let kept = device.create_feedback::<[f32; 2]>("kept", 4).unwrap();
    for captures in [true, false] {
        let record = |pass: &mut RenderPass<'_>| {
            pass.set_pipeline(&pipeline);
            if captures { pass.capture(&[kept], |pass| pass.draw(0..3, 0..1)) } else { pass.draw_captured(kept, 0..1) }
        };
        device.capture_pass("test", record).unwrap();
    }
    device.submit().unwrap();
    let list = driver.take_submissions().pop().unwrap();
    let last = list.barriers.last().unwrap();
    assert_eq!((last.before, last.after), (Uses::CAPTURE, Uses::CAPTURED_COUNT));
    assert!(list.commands.iter().any(|command| matches!(command, Command::DrawCaptured { stride: 8, .. })));
}
