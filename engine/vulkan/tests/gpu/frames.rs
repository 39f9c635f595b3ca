//! What holds from frame to frame: no allocation, timings, background builds, caches and faults.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use vulkiln_device::testing::{Fault, Faults};
use vulkiln_testing::{DriverKind, Needs, gpu_test, on_each_driver, with_driver};
use vulkiln_vulkan::Options;

use super::*;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: the system's allocator does all the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// A frame with some of everything. Its pixel ends up as `0.4 + 2 * number / 255`.
struct Scene {
    pipeline: Pipeline,
    doubling: Pipeline,
    material: Bindings,
    number: Buffer,
    picture: Texture,
}

impl Scene {
    fn new(device: &mut Device) -> Result<Self> {
        let declarations = "layout(binding = 0) uniform sampler2D albedo; layout(binding = 1) uniform Number { float number; };
            layout(set = 1, binding = 0) uniform Scale { float scale; }; layout(push_constant) uniform Uv { vec2 uv; };";
        let shaders = [&stage("vert", COVER), &fragment(declarations, "texture(albedo, uv) + number * scale")];
        let doubling =
            stage("comp", "layout(binding = 0) buffer Number { float number; }; void main() { number *= 2.0; }");
        let albedo = device
            .create_texture_with(&TextureDescription::new("albedo", Format::R8Unorm, 2, 2).all_mips(), &[102; 4])?;
        let number = device
            .create_buffer(&BufferDescription::of::<f32>("number", BufferUsage::UNIFORM | BufferUsage::STORAGE))?;
        let sampler = device.sampler(&SamplerDescription::LINEAR)?;
        device.set_timing(true);
        Ok(Self {
            pipeline: device.pipeline_builder().graphics("scene", &shaders, &red_state())?,
            doubling: device.pipeline_builder().compute("doubling", &doubling, &ComputeState::new())?,
            material: device
                .create_bindings("material", [("albedo", albedo.sampled(sampler)), ("Number", number.into())]),
            number,
            picture: device.create_texture(
                &TextureDescription::new("picture", Format::R8Unorm, 64, 64).all_mips().usage(TextureUsage::TARGET),
            )?,
        })
    }

    fn frame(&self, device: &mut Device, number: u8) -> Result<()> {
        device.write_buffer(self.number, 0, &f32::from(number))?;
        device.compute_pass("double", |pass| {
            pass.set_pipeline(&self.doubling);
            pass.bind(0, self.material);
            pass.dispatch([1; 3]);
        })?;
        device.render_pass(&RenderTargets::new("draw").color(ColorTarget::overwrite(self.picture)), |pass| {
            pass.set_pipeline(&self.pipeline);
            pass.bind(0, self.material);
            for draw in (1..12).rev() {
                pass.set_data("Scale", &(draw as f32 / 255.0));
                pass.push_constants(&[0.5f32; 2]);
                pass.draw(0..3, 0..1);
            }
        })?;
        device.generate_mips(self.picture)?;
        device.submit()
    }
}

#[test]
fn a_steady_frame_allocates_nothing_and_creates_nothing() {
    gpu_test(Needs::new(), |device| {
        let scene = Scene::new(device).unwrap();
        (0..8).for_each(|number| scene.frame(device, number).unwrap());
        let before = (device.object_counts(), ALLOCATIONS.get());
        (8..30).for_each(|number| scene.frame(device, number).unwrap());
        assert_eq!((device.object_counts(), ALLOCATIONS.get()), before);
    });
}

#[test]
fn frames_in_flight_keep_their_own_data_and_timings() {
    on_each_driver(Needs::new().features(Features::TIMESTAMPS), |device| {
        let (scene, started) = (Scene::new(device).unwrap(), std::time::Instant::now());
        let mut frame =
            |number| scene.frame(device, number).and_then(|()| device.request_texture(scene.picture)).unwrap();
        let readbacks = [0, 1, 2, 3, 4, 5].map(&mut frame);
        assert_eq!(
            readbacks.map(|readback| device.wait_readback(readback).unwrap()[0]),
            [102, 104, 106, 108, 110, 112]
        );
        assert_eq!(device.timings().iter().map(|pass| pass.name.as_str()).collect::<Vec<_>>(), ["double", "draw"]);
        let drawing = device.timings()[1].duration;
        assert!(!drawing.is_zero() && drawing < started.elapsed(), "{drawing:?}");
    });
}

#[test]
fn pipelines_are_built_on_other_threads_while_frames_go_on() {
    on_each_driver(Needs::new(), |device| {
        let (scene, builder) = (Scene::new(device).unwrap(), device.pipeline_builder());
        let shaders =
            [stage("vert", COVER), fragment("layout(constant_id = 0) const int RED = 0;", "vec4(RED / 255.0)")];
        let build =
            |red: i32| builder.graphics("background", &shaders.each_ref(), &red_state().constant("RED", red)).unwrap();
        let pipelines = std::thread::scope(|scope| {
            let workers = [1, 2, 3]
                .map(|red| scope.spawn(move || (0..3).map(|round| build(red + 10 * round)).reduce(|_, later| later)));
            while workers.iter().any(|worker| !worker.is_finished()) {
                scene.frame(device, 0).unwrap();
            }
            workers.map(|worker| worker.join().unwrap().unwrap())
        });
        let pixels = render(device, [3, 1], |pass| {
            for (pipeline, x) in pipelines.into_iter().zip(0..) {
                pass.set_pipeline(&pipeline);
                pass.set_scissor([x, 0, 1, 1]);
                pass.draw(0..3, 0..1);
            }
        });
        assert_eq!(pixels, [21, 22, 23]);
        assert_eq!(device.object_counts().pipelines, 2);
    });
}

#[test]
fn a_pipeline_cache_is_taken_back_only_if_whole() {
    on_each_driver(Needs::new(), |device| {
        Scene::new(device).unwrap();
        let builder = device.pipeline_builder();
        let data = builder.cache_data().unwrap();
        assert_eq!(builder.load_cache_data(&data), Ok(true));
        for index in 0..data.len().min(64) {
            let mut damaged = data.clone();
            damaged[index] ^= 1;
            assert_eq!(
                [builder.load_cache_data(&damaged), builder.load_cache_data(&data[..index])],
                [Ok(false), Ok(false)]
            );
        }
    });
}

#[test]
fn a_fault_leaves_no_vulkan_object_behind() {
    // The validation layer reports any that is left when the device is destroyed.
    with_driver(DriverKind::Lavapipe, || {
        let run = |faults: &Faults| {
            let mut device = vulkiln_vulkan::open(&Options::new().faults(faults.clone()))?;
            let scene = Scene::new(&mut device)?;
            (0..3).try_for_each(|number| scene.frame(&mut device, number))?;
            device.read_texture(scene.picture).map(drop)
        };
        // The recording driver's tests try every call; a sample is enough to exercise this driver's side.
        let kinds = [Fault::OutOfDeviceMemory, Fault::DeviceLost].into_iter().cycle();
        for (call, fault) in (0..).step_by(9).zip(kinds) {
            let faults = Faults::new().at(call, fault);
            match run(&faults) {
                Ok(()) => return assert!(call > 30, "the fault at call {call} was not reported"),
                Err(error) => assert_eq!(Some(error), fault.error(), "at call {call}"),
            }
        }
    });
}

#[test]
fn gpus_are_listed_and_chosen_by_name() {
    with_driver(DriverKind::SwiftShader, || {
        let [gpu] = &vulkiln_vulkan::list_gpus(&Options::new()).unwrap()[..] else { panic!("the driver has one GPU") };
        assert_eq!(gpu.problem, None);
        assert!(gpu.info.kind == GpuKind::Software || vulkiln_testing::stand_in().is_some());
        let part = gpu.info.name[..5].to_lowercase() + &gpu.info.name[5..8].to_uppercase();
        assert_eq!(vulkiln_vulkan::open(&Options::new().gpu(part)).unwrap().capabilities().gpu, gpu.info);
        let refusal = vulkiln_vulkan::open(&Options::new().gpu("voodoo")).map(drop).unwrap_err();
        assert_eq!(refusal.to_string(), format!("no GPU matches `voodoo`; there is {}", gpu.info.name));
    });
}

#[test]
fn a_fallback_serves_every_pipeline_and_is_read_back_each_frame_with_no_new_object() {
    on_each_driver(Needs::new().features(Features::VERTEX_STORES | Features::FRAGMENT_STORES), |device| {
        const LOG: &str = "layout(binding = 48) buffer Log { uint vertices, fragments, dispatches; } tally;";
        let counting = COVER
            .replace("void main() {", &format!("{LOG} void main() {{ atomicOr(tally.vertices, 1u << gl_VertexIndex);"));
        let painter = fragment(LOG, "vec4(atomicAdd(tally.fragments, 1u))");
        let painters = [&counting, COVER].map(|text| pipeline(device, &[&stage("vert", text), &painter], &red_state()));
        let counter = kernel(device, &format!("{LOG} void main() {{ atomicAdd(tally.dispatches, 1u); }}"));
        let [log, other] = ["log", "other"]
            .map(|name| device.create_buffer(&BufferDescription::new(name, BufferUsage::STORAGE, 12)).unwrap());
        let picture = target(device, Format::R8Unorm, 4, 2);
        device.set_fallback("tally", log);
        let mut created = Vec::new();
        for _ in 0..12 {
            device.write_buffer(log, 0, &[0u32; 3]).unwrap();
            let targets = RenderTargets::new("paint").color(ColorTarget::overwrite(picture));
            let paint = |pass: &mut RenderPass<'_>| {
                for painter in painters.iter().chain(&painters) {
                    pass.set_pipeline(painter);
                    pass.draw(0..3, 0..1);
                }
            };
            (0..2).for_each(|_| device.render_pass(&targets, paint).unwrap());
            let count = |pass: &mut ComputePass<'_>| {
                pass.set_pipeline(&counter);
                pass.dispatch([5, 1, 1]);
                pass.set("tally", other);
                pass.dispatch([1, 1, 1]);
            };
            device.compute_pass("count", count).unwrap();
            let readback = device.request_buffer(log).unwrap();
            device.finish().unwrap();
            let words = device.poll_readback_with(readback, bytemuck::pod_read_unaligned::<[u32; 3]>).unwrap();
            assert_eq!(words, Some([0b111, 2 * 4 * 8, 5]));
            created.push(device.object_counts().created);
        }
        assert_eq!(created[6], created[11]);

        device.remove_fallback("tally");
        let unbound = device.compute_pass("count", |pass| {
            pass.set_pipeline(&counter);
            pass.dispatch([1, 1, 1]);
        });
        assert!(unbound.unwrap_err().to_string().contains("nothing has that name"));
    });
}

#[test]
fn a_frame_long_enough_for_several_threads_keeps_its_order_and_its_timings() {
    gpu_test(Needs::new().features(Features::TIMESTAMPS), |device| {
        let state = GraphicsState::new().color(Format::R32Float, Blend::REPLACE);
        let declarations =
            "layout(binding = 0) uniform sampler2D before; layout(push_constant) uniform Digit { float digit; };";
        let append = cover(device, declarations, "texelFetch(before, ivec2(0), 0) * 10.0 + digit", &state);
        let (mut pair, nearest) = (
            [(); 2].map(|()| target(device, Format::R32Float, 1, 1)),
            device.sampler(&SamplerDescription::NEAREST).unwrap(),
        );
        device.set_timing(true);
        device.clear_texture(pair[0], [0.0; 4]).unwrap();
        for digit in 1..=6 {
            let recorded =
                device.render_pass(&RenderTargets::new("append").color(ColorTarget::overwrite(pair[1])), |pass| {
                    pass.set_pipeline(&append);
                    pass.set("before", pair[0].sampled(nearest));
                    (0..=4000).rev().for_each(|left| pass.push_constants(&((digit + left) as f32)));
                    pass.draw(0..3, 0..1);
                });
            recorded.unwrap();
            pair.swap(0, 1);
        }
        assert_eq!(read_floats(device, pair[0]), [123_456.0]);
        device.finish().unwrap();
        assert_eq!(device.timings().len(), 6);
    });
}
