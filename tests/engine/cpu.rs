//! `vulkiln render --cpu`, beside the driver.

use std::path::Path;

use image::{Rgb, RgbImage, RgbaImage};

use crate::render::render;
use crate::support::files::Folder;
use crate::support::process::{Ended, Running, vulkiln};

/// Runs `vulkiln` where no Vulkan driver can be found.
pub fn without_vulkan(folder: &Folder, arguments: &str) -> Ended {
    let mut command = vulkiln(folder.path(), arguments);
    Running::start(command.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json")).end()
}

/// For each pixel, the largest difference in a channel between the CPU's picture and the driver's.
fn differences(folder: &Folder, arguments: &str) -> Vec<u8> {
    let ended = without_vulkan(folder, &format!("render --cpu -o cpu.png {arguments}"));
    assert_eq!((ended.status, ended.errors.as_str()), (Some(0), ""));
    let own: RgbaImage = image::open(folder.path().join("cpu.png")).unwrap().into_rgba8();
    let driver = render(folder, arguments);
    assert!(own.dimensions() == driver.dimensions() && own.pixels().any(|pixel| *pixel != own[(0, 0)]));
    let largest = |(a, b): (&image::Rgba<u8>, &image::Rgba<u8>)| (0..4).map(|at| a[at].abs_diff(b[at])).max().unwrap();
    own.pixels().zip(driver.pixels()).map(largest).collect()
}

#[test]
fn the_example_toys_look_the_same() {
    let Some(folder) = Folder::for_drawing() else { return };
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/toys").read_dir().unwrap();
    let names: Vec<_> = files.map(|file| file.unwrap()).collect();
    names.iter().for_each(|it| _ = std::fs::copy(it.path(), folder.path().join(it.file_name())).unwrap());
    for name in names.iter().map(|it| it.file_name().into_string().unwrap()).filter(|it| it.ends_with(".frag")) {
        let differences = differences(&folder, &format!("{name} --size 161x91 --time 1 --frames 4"));
        let share_above =
            |limit| differences.iter().filter(|&&it| it > limit).count() as f64 / differences.len() as f64;
        // A fractal magnifies the error that Vulkan allows in `acos` and `atan`.
        let (limit, most) = if name == "bulb.frag" { (8, 0.03) } else { (1, 0.001) };
        assert!(share_above(limit) <= most, "{name}: {} of its pixels differ", share_above(limit));
    }
}

#[test]
fn pictures_buffers_uniforms_and_discard_work_as_on_a_driver() {
    let Some(folder) = Folder::for_drawing() else { return };
    let picture = RgbImage::from_fn(16, 8, |x, y| Rgb([16 * x as u8, 32 * y as u8, 90]));
    picture.save(folder.path().join("ramp.png")).unwrap();
    folder.write(
        "trail.glsl",
        "#pragma channel0 \"self\"
        void mainImage(out vec4 c, vec2 p) {
            if (p.x > 30.0 && iFrame > 0) discard;
            c = texelFetch(iChannel0, ivec2(p), 0) + p.y / 200.0;
        }",
    );
    folder.write(
        "toy.frag",
        "#pragma channel1 \"trail.glsl\"
        uniform float gain = 0.1;
        uniform sampler2D own; // @file(\"ramp.png\")
        void mainImage(out vec4 c, vec2 p) {
            vec2 uv = p / iResolution.xy;
            c = vec4(texture(iChannel0, uv).g, gain * texture(own, uv).r + dFdy(uv.y), texture(iChannel1, uv).b, 1);
        }",
    );
    let differences = differences(&folder, "toy.frag --size 40x30 --frames 3 --channel0 ramp.png --set gain=0.9");
    assert!(differences.iter().all(|&difference| difference <= 2), "{differences:?}");
}

#[test]
fn what_the_cpu_cannot_draw_is_refused_with_its_place() {
    let folder = Folder::new();
    folder.write("paint.surface", "void surface(inout Surface s) {}");
    folder
        .write("endless.frag", "void mainImage(out vec4 c, vec2 p) {\n c = vec4(0);\n while (p.x > 0.0) c += 1.0;\n}");
    folder.write("doubt.frag", "void mainImage(out vec4 c, vec2 p) {\n c = vec4(1);\n assert(p.x < 3.0);\n}");
    for (file, message) in [
        ("paint.surface", "only a toy"),
        ("endless.frag --loop-budget 100", "endless.frag:3:"),
        ("doubt.frag", "doubt.frag:3:"),
    ] {
        let ended = without_vulkan(&folder, &format!("render --cpu --size 4x4 -o out.png {file}"));
        assert!(ended.status == Some(1) && ended.errors.contains(message), "{file}: {}", ended.errors);
    }
}

#[test]
fn a_pixel_of_spirv_is_traced_with_the_values_that_are_given() {
    let folder = Folder::new();
    RgbImage::from_pixel(2, 2, Rgb([0, 255, 0])).save(folder.path().join("green.png")).unwrap();
    folder.write(
        "a.frag",
        "#version 450
        layout(location = 0) in vec2 uv;
        layout(location = 1) in vec3 normal;
        layout(location = 0) out vec4 color;
        layout(binding = 0) uniform Scene { int count; mat2 turn; } scene;
        layout(binding = 1) uniform sampler2D albedo;
        void main() {
            vec2 turned = scene.turn * uv;
            color = vec4(turned, turned.x * normal.z, 0) + texture(albedo, uv) * float(scene.count);
        }",
    );
    assert_eq!(without_vulkan(&folder, "compile a.frag -o a.spv").status, Some(0));
    let debug = |values| without_vulkan(&folder, &format!("debug a.spv --size 4x8 --pixel 1,0 {values}"));
    let output = debug("--set turn=0,1,2,0 --set scene.count=3 --set normal=0,0,8 --set albedo=green.png").output;
    assert!(
        output.contains("scene.turn * uv;")
            && output.contains(" = (0.125, 0.375)")
            && output.contains("writes (0.125, 3.375, 1.0, 3.0)"),
        "{output}"
    );
    assert!(debug("--set trun=1").errors.contains("a.spv has no `trun`; what it has: scene.count, scene.turn"));
    assert!(debug("--set turn=1,2").errors.contains("`scene.turn` is `mat2`, which 2 numbers do not fit"));
}
