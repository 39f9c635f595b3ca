//! `inout` fragment outputs, read in place and from a copy.

use vulkiln_shader::settings::DestinationRead;
use vulkiln_testing::{DriverKind, Needs, on_each_driver, with_driver};

use super::*;

/// Appends a digit to the number that the target holds, which no blending could do in a wrong order.
fn appender(way: DestinationRead) -> Shader {
    let text = "layout(push_constant) uniform Push { float digit; }; layout(location = 0) inout float number;
        void main() { number = number * 10.0 + digit; }";
    // The flip must not move the pixel that is read.
    stage_with("frag", text, &Options::new().destination_read(way).flip_frag_y(true))
}

fn append(pass: &mut RenderPass<'_>, pipeline: &Pipeline, digit: u8, scissor: [u32; 4]) {
    pass.set_pipeline(pipeline);
    pass.push_constants(&f32::from(digit));
    pass.set_scissor(scissor);
    pass.draw(0..3, 0..1);
}

/// Runs `body` for a copy on every driver, and for reading in place on those that can.
fn each_way(body: impl Fn(&mut Device, DestinationRead)) {
    on_each_driver(Needs::new(), |device| body(device, DestinationRead::Copy));
    on_each_driver(Needs::new().features(Features::LOCAL_READ), |device| body(device, DestinationRead::Attachment));
}

#[test]
fn overlapping_draws_each_see_the_one_before() {
    each_way(|device, way| {
        let (state, vertex) = (GraphicsState::new().color(Format::R32Float, Blend::REPLACE), stage("vert", COVER));
        let [reading, copying] =
            [way, DestinationRead::Copy].map(|way| pipeline(device, &[&vertex, &appender(way)], &state));
        let plain = cover(device, "", "vec4(7.0)", &state);
        let description = TextureDescription::new("numbers", Format::R32Float, 8, 4).mips(2).array(2);
        let numbers = device.create_texture(&description.usage(TextureUsage::TARGET)).unwrap();
        let (small, large) = (numbers.mip(1).layer(1), numbers.mip(0).layer(0));
        let mut created = Vec::new();
        for _ in 0..8 {
            let overlapping = |pass: &mut RenderPass<'_>| {
                append(pass, &copying, 2, [0, 0, 3, 2]);
                append(pass, &reading, 3, [1, 0, 3, 2]);
                append(pass, &plain, 0, [3, 1, 1, 1]);
                append(pass, &reading, 0, [2, 0, 0, 0]);
                append(pass, &reading, 4, [2, 1, 9, 9]);
                pass.draw(0..3, 0..1);
                append(pass, &copying, 5, [0, 1, 3, 1]);
            };
            device
                .render_pass(&RenderTargets::new("first").color(ColorTarget::clear(small, [1.0; 4])), overlapping)
                .unwrap();
            // A larger target outgrows the copy, and a later pass starts from what was stored.
            for (target, digit) in [(ColorTarget::clear(large, [8.0; 4]), 9), (ColorTarget::keep(small), 6)] {
                device
                    .render_pass(&RenderTargets::new("next").color(target), |pass| {
                        append(pass, &reading, digit, [0, 0, 8, 4])
                    })
                    .unwrap();
            }
            assert_eq!(
                read_floats(device, small),
                [126.0, 1236.0, 1236.0, 136.0, 1256.0, 12356.0, 1_234_456.0, 7446.0]
            );
            assert_eq!(read_floats(device, large), [89.0; 32]);
            created.push(device.object_counts().created);
        }
        assert_eq!(created[4], created[7]);
    });
}

#[test]
fn several_targets_are_read_by_format_while_depth_and_bindings_carry_on() {
    each_way(|device, way| {
        let text = "layout(binding = 0) uniform Look { float gain; };
            layout(location = 0) out vec4 plain; layout(location = 1) inout vec4 color; layout(location = 2) inout uvec2 counts;
            void main() { plain = vec4(gain); color = color.gbra * gain; counts = uvec2(counts.y * 3u, counts.x + 1u); }";
        let shaders = [&stage("vert", COVER), &stage_with("frag", text, &Options::new().destination_read(way))];
        let formats = [Format::R8Unorm, Format::Rgba8Srgb, Format::Rg32Uint];
        let state = formats.iter().fold(GraphicsState::new(), |state, &format| state.color(format, Blend::REPLACE));
        let at_depth =
            |depth: f32| state.clone().depth(Format::Depth32Float, Compare::Less, true).constant("DEPTH", depth);
        // The second is hidden, if the first one's depth outlasts the copy.
        let pipelines = [0.5, 0.7, 0.3].map(|depth| pipeline(device, &shaders, &at_depth(depth)));
        let [plain, color, counts] = formats.map(|format| target(device, format, 1, 1));
        let depth = target(device, Format::Depth32Float, 1, 1);
        let targets = RenderTargets::new("several")
            .color(ColorTarget::overwrite(plain))
            .color(ColorTarget::clear(color, [1.0, 0.0, 0.0, 1.0]))
            .color(ColorTarget::clear(counts, [5.0, 7.0, 0.0, 0.0]))
            .depth(DepthTarget::clear(depth, 1.0).discard());
        let draw = |pass: &mut RenderPass<'_>| {
            pass.set_data("Look", &0.6f32);
            for pipeline in &pipelines {
                pass.set_pipeline(pipeline);
                pass.draw(0..3, 0..1);
            }
        };
        device.render_pass(&targets, draw).unwrap();
        assert_eq!(device.read_texture(plain).unwrap(), [153]);
        // Red has moved to green and become 0.36 in linear light, which sRGB encodes as 0.634.
        let color: Vec<_> = device.read_texture(color).unwrap().into_iter().map(f32::from).collect();
        assert_near(&color, &[0.0, 161.7, 0.0, 91.8], 1.5);
        assert_eq!(bytemuck::pod_collect_to_vec::<u8, u32>(&device.read_texture(counts).unwrap()), [18, 22]);
    });
}

fn read_as_the_devices_options_say(device: &mut Device) {
    let text = "layout(location = 0) inout float red; void main() { red += 0.2; }";
    let shader = stage_with("frag", text, &device.capabilities().shader_options(Options::new()));
    let pipeline = pipeline(device, &[&stage("vert", COVER), &shader], &red_state());
    let draw = |pass: &mut RenderPass<'_>| {
        pass.set_pipeline(&pipeline);
        (0..3).for_each(|_| pass.draw(0..3, 0..1));
    };
    assert_eq!(render(device, [2, 1], draw), [153; 2]);
    let copies = u64::from(!device.capabilities().features.contains(Features::LOCAL_READ));
    assert_eq!(device.object_counts().textures, 1 + copies);
}

#[test]
fn the_devices_options_pick_the_way_that_it_has() {
    on_each_driver(Needs::new(), read_as_the_devices_options_say);
}

#[test]
fn a_validation_layer_older_than_the_driver_has_nothing_to_object_to() {
    with_driver(DriverKind::NewLavapipe, || {
        // SAFETY: this process runs only this test, and no other thread reads the environment.
        unsafe { std::env::remove_var("VK_LAYER_PATH") };
        read_as_the_devices_options_say(&mut vulkiln_vulkan::open(&vulkiln_vulkan::Options::new()).unwrap());
    });
}

#[test]
fn a_shaders_own_input_attachment_reads_the_samples_of_a_target_that_is_then_resolved() {
    on_each_driver(Needs::new().features(Features::LOCAL_READ), |device| {
        let declarations = "layout(input_attachment_index = 0, binding = 0) uniform subpassInputMS before;";
        let color = "subpassLoad(before, gl_SampleID) * 2.0 + gl_SampleID / 255.0";
        let pipeline = cover(device, declarations, color, &red_state().samples(4));
        let description = TextureDescription::new("samples", Format::R8Unorm, 1, 1).usage(TextureUsage::TARGET);
        let [samples, resolved] = [4, 1].map(|count| device.create_texture(&description.samples(count)).unwrap());
        let draw = |pass: &mut RenderPass<'_>| {
            pass.set_pipeline(&pipeline);
            (0..2).for_each(|_| pass.draw(0..3, 0..1));
        };
        let target = ColorTarget::clear(samples, [0.2; 4]).resolve(resolved).discard();
        device.render_pass(&RenderTargets::new("double").color(target), draw).unwrap();
        // Sample N ends as 4 * 51 + 3 * N.
        assert_near(&[device.read_texture(resolved).unwrap()[0].into()], &[208.5], 0.5);
    });
}
