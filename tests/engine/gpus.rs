//! The engine within real GPUs' limits, features and formats, which software drivers exceed in places.
//!
//! `gpus.json` restates reports to the Vulkan Hardware Database (vulkan.gpuinfo.org, by Sascha Willems and its
//! contributors, CC BY 4.0), as the repository KhronosGroup/Vulkan-Profiles holds them.

use std::path::Path;

use serde_json::Value;
use vulkiln::app::{Viewer, ViewerOptions};
use vulkiln::device::testing::RecordingDriver;
use vulkiln::device::{Capabilities, Error as DeviceError, Features, FormatSupport, GpuInfo, GpuKind};
use vulkiln::prelude::*;
use vulkiln::render::AntiAliasing;
use vulkiln_testing::shader;

use crate::busy::{self, Busy};
use crate::support::files::Folder;

pub fn all() -> Vec<Capabilities> {
    serde_json::from_str::<Vec<Value>>(include_str!("gpus.json")).unwrap().iter().map(capabilities).collect()
}

fn capabilities(report: &Value) -> Capabilities {
    let words = |value: &Value| Vec::from_iter(value.as_str().unwrap().split(' ').map(str::to_owned));
    let mut gpu = GpuInfo::default();
    (gpu.name, gpu.kind) = (report["name"].as_str().unwrap().into(), GpuKind::Discrete);
    let mut capabilities = Capabilities::new(gpu, |format| {
        let groups = report["formats"].as_object().unwrap();
        let (uses, _) = groups.iter().find(|(_, formats)| words(formats).contains(&format!("{format:?}"))).unwrap();
        let mut it = FormatSupport::default();
        [it.sampled, it.filtered, it.storage, it.target, it.blend, it.blit, it.vertex] =
            ["sampled", "filtered", "storage", "target", "blend", "blit", "vertex"].map(|word| uses.contains(word));
        it.sample_counts = report["sample_counts"].as_u64().unwrap() as u32;
        it
    });
    capabilities.features = words(&report["features"]).iter().map(|name| Features::from_name(name).unwrap()).collect();
    let always =
        ["InputAttachment", "ImageQuery", "DerivativeControl", "StorageImageExtendedFormats"].map(str::to_owned);
    let shaders = words(&report["shaders"]).into_iter().chain(always);
    capabilities
        .shader_capabilities
        .extend(shaders.map(|name| name.parse::<rspirv::spirv::Capability>().unwrap() as u32));
    macro_rules! limits {
        ($($name:ident)*) => {$(
            capabilities.limits.$name = serde_json::from_value(report["limits"][stringify!($name)].clone()).unwrap();
        )*};
    }
    limits!(texture_size texture_size_3d texture_size_cube texture_layers target_size target_layers color_targets);
    limits!(uniform_range storage_range uniform_alignment storage_alignment push_constant_size sets samplers anisotropy);
    limits!(stage_uniform_buffers stage_storage_buffers stage_textures stage_samplers stage_storage_images);
    limits!(stage_input_attachments stage_resources fragment_outputs pipeline_resources varyings indirect_draws);
    limits!(vertex_buffers vertex_attributes vertex_stride patch_size geometry_vertices geometry_components);
    limits!(geometry_invocations shared_memory workgroup_size workgroup_invocations workgroups subgroup_size);
    capabilities
}

/// The device refuses whatever passes a limit, so a picture that completes has kept within all of them.
fn on_each<G: Game>(assets: &Path, start: impl Fn(&mut Context) -> Result<G>) {
    let cache = Folder::new();
    for gpu in all() {
        let name = gpu.gpu.name.clone();
        let app =
            App::new("").size(64, 48).hot_reload(true).asset_folder(assets).cache_folder(Some(cache.path().into()));
        let played =
            app.device(move || RecordingDriver::new(gpu.clone()).device()).headless(&start).and_then(|mut run| {
                run.play(0.05).and_then(|()| run.picture())?;
                Ok((run.context().device.draw_count(), run.context().pipelines.errors().len()))
            });
        assert!(matches!(played, Ok((_, 0))), "on {name}: {played:?}");
    }
}

#[test]
fn the_showcase_and_a_busy_game_fit() {
    let folder = Folder::new();
    busy::write_assets(folder.path());
    on_each(folder.path(), Busy::start);
    for (samples, smoothing) in [(8, AntiAliasing::Fxaa), (1, AntiAliasing::Temporal)] {
        on_each(folder.path(), |_| {
            let mut options = ViewerOptions::default();
            options.settings = Settings::new().msaa(samples).anti_aliasing(smoothing).shadow_size(128);
            Viewer::new(options)
        });
    }
}

#[test]
fn a_material_with_every_texture_and_a_surface_fits() {
    let folder = Folder::new();
    busy::write_assets(folder.path());
    on_each(folder.path(), |context| {
        let mut material = Material::default().with_surface(busy::SURFACE);
        use TextureSlot::*;
        let slots = [BaseColor, MetallicRoughness, Normal, Occlusion, Emissive, Specular, SpecularColor, Clearcoat];
        let more = [ClearcoatRoughness, ClearcoatNormal, SheenColor, SheenRoughness, Transmission, Thickness];
        for (index, slot) in
            (0..).zip(slots.into_iter().chain(more).chain([Iridescence, IridescenceThickness, Anisotropy]))
        {
            material = material.with_texture(slot, Handle::from(Image::from_fn(2, 2, |_, _| [index; 4])));
        }
        (material.clearcoat, material.transmission, material.thickness) = (0.5, 0.5, 0.5);
        (material.iridescence, material.anisotropy, material.sheen_color) = (0.5, 0.5, Vec3::ONE);
        context.world.spawn((Shape::new(Geometry::sphere(1.0), material),));
        context.world.spawn((Light::directional(1.0),));
        context.world.spawn((Light::point(1.0).shadows(true), Transform::at(Vec3::ONE)));
        Ok(|context: &mut Context, target| context.draw(target))
    });
}

#[test]
fn sums_that_pass_a_limit_are_refused_though_each_part_fits() {
    let device = RecordingDriver::new(all().remove(0)).device();
    let vertex = shader("it.vert", "#version 450\nvoid main() { gl_Position = vec4(0); }");
    let refusal = |declarations: &str, value: &str| {
        let text =
            format!("#version 450\nlayout(location = 0) out vec4 c; {declarations} void main() {{ c = {value}; }}");
        let state = GraphicsState::new().color(Format::Rgba8Unorm, Blend::REPLACE);
        device.pipeline_builder().graphics("it", &[&vertex, &shader("it.frag", &text)], &state).err()
    };
    let unsupported = |text| Some(DeviceError::Unsupported(format!("pipeline `it`: the fragment shader uses {text}")));
    let buffers = |count| format!("layout(binding = 0) readonly buffer B {{ vec4 v; }} b[{count}];");
    let textures =
        |count| format!("layout(binding = 0) uniform texture2D t[{count}]; layout(binding = 1) uniform sampler s;");
    let sampled = "texture(sampler2D(t[0], s), vec2(0))";
    assert_eq!((refusal(&buffers(15), "b[0].v"), refusal(&textures(199), sampled)), (None, None));
    let expected = unsupported("17 outputs, buffer blocks and storage images, but this GPU allows 16");
    assert_eq!(refusal(&buffers(16), "b[0].v"), expected);
    assert_eq!(refusal(&textures(200), sampled), unsupported("201 resources, but this GPU allows 200"));
}
