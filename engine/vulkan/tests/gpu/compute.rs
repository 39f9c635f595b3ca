//! Dispatches, and storage buffers and images.

use vulkiln_testing::{Needs, on_each_driver};

use super::*;

#[test]
fn each_dispatch_sees_the_one_before() {
    on_each_driver(Needs::new(), |device| {
        let text = "layout(local_size_x_id = 0) in;
            layout(push_constant) uniform Step { uint reach; };
            layout(binding = 0) readonly buffer From { uint from[]; };
            layout(binding = 1) writeonly buffer To { uint to[]; };
            void main() {
                uint i = gl_GlobalInvocationID.x;
                if (i < from.length()) to[i] = from[i] + (i >= reach ? from[i - reach] : 0u);
            }";
        let state = ComputeState::new().constant("gl_WorkGroupSize.x", 32u32);
        let scan = device.pipeline_builder().compute("scan", &stage("comp", text), &state).unwrap();
        let numbers: Vec<u32> = (1..=100).collect();
        let buffers =
            ["ping", "pong"].map(|name| device.create_buffer_with(name, BufferUsage::STORAGE, &numbers[..]).unwrap());
        let groups = device.create_buffer_with("groups", BufferUsage::INDIRECT, &[4u32, 1, 1]).unwrap();
        let steps = |pass: &mut ComputePass<'_>| {
            pass.set_pipeline(&scan);
            for step in 0..7 {
                pass.push_constants(&(1u32 << step));
                pass.set("From", buffers[step % 2]);
                pass.set("To", buffers[1 - step % 2]);
                if step < 4 { pass.dispatch_threads([100, 1, 1]) } else { pass.dispatch_indirect(groups) }
            }
        };
        device.compute_pass("prefix sum", steps).unwrap();
        assert_eq!(
            device.read_buffer::<u32>(buffers[1]).unwrap(),
            numbers.iter().map(|n| n * (n + 1) / 2).collect::<Vec<_>>()
        );
    });
}

#[test]
fn storage_images_of_each_kind() {
    on_each_driver(Needs::new(), |device| {
        let mut create = |description: TextureDescription<'_>| {
            device.create_texture(&description.usage(TextureUsage::STORAGE)).unwrap()
        };
        let cube = create(TextureDescription::cube("cube", Format::R32Float, 2).all_mips());
        let volume = create(TextureDescription::volume("volume", Format::R32Float, [1, 1, 6]));
        let fill = kernel(
            device,
            "layout(binding = 0, r32f) writeonly uniform imageCube cube;
            void main() { imageStore(cube, ivec3(gl_WorkGroupID), vec4(gl_WorkGroupID.z * 10u + imageSize(cube).x)); }",
        );
        let reverse = kernel(
            device,
            "layout(binding = 0, r32f) readonly uniform image2DArray cube;
            layout(binding = 1, r32f) writeonly uniform image3D volume;
            void main() { imageStore(volume, ivec3(gl_WorkGroupID), imageLoad(cube, ivec3(0, 0, 5u - gl_WorkGroupID.z))); }",
        );
        let bindings = device.create_bindings("images", [("cube", cube.mip(1).into()), ("volume", volume.into())]);
        let run = |pass: &mut ComputePass<'_>| {
            pass.bind(0, bindings);
            for pipeline in [&fill, &reverse] {
                pass.set_pipeline(pipeline);
                pass.dispatch([1, 1, 6]);
            }
        };
        device.compute_pass("images", run).unwrap();
        assert_eq!(read_floats(device, volume), [51.0, 41.0, 31.0, 21.0, 11.0, 1.0]);
    });
}

#[test]
fn a_shader_cannot_write_outside_its_buffer() {
    on_each_driver(Needs::new(), |device| {
        let [before, small, after] =
            [0; 3].map(|_| device.create_buffer_with("words", BufferUsage::STORAGE, &[7u32; 4]).unwrap());
        let wild = kernel(
            device,
            "layout(binding = 0) buffer Words { uint words[]; }; void main() { words[gl_WorkGroupID.x] = 1u; }",
        );
        let run = |pass: &mut ComputePass<'_>| {
            pass.set_pipeline(&wild);
            pass.set("Words", small);
            pass.dispatch([4096, 1, 1]);
        };
        device.compute_pass("wild", run).unwrap();
        assert_eq!(
            [before, small, after].map(|buffer| device.read_buffer::<u32>(buffer).unwrap()),
            [[7; 4], [1; 4], [7; 4]]
        );
    });
}

#[test]
fn vertex_and_fragment_shaders_read_and_write_storage() {
    on_each_driver(Needs::new().features(Features::FRAGMENT_STORES), |device| {
        let corners = [[-1.0, -1.0, 0.0, 1.0], [3.0, -1.0, 0.0, 1.0], [-1.0f32, 3.0, 0.0, 1.0]];
        let corners = device.create_buffer_with("corners", BufferUsage::STORAGE, &corners).unwrap();
        let count = device.create_buffer(&BufferDescription::of::<u32>("count", BufferUsage::STORAGE)).unwrap();
        let pulling = "layout(binding = 0) readonly buffer Corners { vec4 corners[]; }; void main() { gl_Position = corners[gl_VertexIndex]; }";
        let counting = fragment("layout(binding = 1) buffer Count { uint count; };", "vec4(atomicAdd(count, 1u))");
        let pipeline = pipeline(device, &[&stage("vert", pulling), &counting], &red_state());
        for _ in 0..2 {
            render(device, [5, 3], |pass| {
                pass.set_pipeline(&pipeline);
                pass.set("Corners", corners);
                pass.set("Count", count);
                pass.draw(0..3, 0..1);
            });
        }
        assert_eq!(device.read_buffer::<u32>(count).unwrap(), [30]);
    });
}
