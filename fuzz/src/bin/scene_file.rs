//! Scene files and the files that they name, placed in a world, stepped, and drawn on the recording driver.
//! An input's first byte says which file the rest is.
#![no_main]

use std::cell::RefCell;
use std::path::Path;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use vulkiln_app::{App, Asset, Game, Headless, SceneFile};
use vulkiln_device::testing::RecordingDriver;
use vulkiln_fuzz::{findings, folder, models, replace, seeds, text};
use vulkiln_scene::Handle;

/// Each with a scene that names it.
const FILES: [(&str, &str); 4] = [
    ("scene.toml", ""),
    ("look.cube", "settings.grading = 'look.cube'"),
    ("sky.hdr", "environment.file = 'sky.hdr'"),
    ("model.glb", "entities.it = { model = 'model.glb', collider.kind = 'mesh' }"),
];

const CUBE: &str = "LUT_3D_SIZE 2\nDOMAIN_MAX 1 1 1\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n";
const SKY: &[u8] = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n\x02\x02\0\x08\x88\x80\x88\x80\x88\x80\x88\x81";

fn seed() {
    let mut inputs = vec![[b"\x01", CUBE.as_bytes()].concat(), [b"\x02", SKY].concat()];
    // The files that the stored sample of the format names.
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder("scene").join(name), bytes).unwrap();
    write("same.cube", CUBE.as_bytes());
    write("dim.post", b"uniform float level; vec4 effect(vec2 uv) { return vec4(level); }");
    write("tint.surface", b"uniform vec3 tint; void surface(inout Surface s) { s.emissive = tint; }");
    write(
        "square.gltf",
        br#"{"asset": {"version": "2.0"}, "nodes": [{"name": "Square"}], "scenes": [{"nodes": [0]}]}"#,
    );
    for (path, bytes) in seeds::files() {
        let sections = || String::from_utf8_lossy(&bytes).split("\n\n").map(str::to_owned).collect::<Vec<_>>();
        match path.extension().and_then(|it| it.to_str()) {
            Some("png") if bytes.len() < 100_000 => write("paint.png", &bytes),
            Some("toml") if String::from_utf8_lossy(&bytes).contains("\nformat_version = ") => {
                inputs.push([b"\0", &bytes[..]].concat());
                inputs.extend(sections().iter().map(|section| format!("\0format_version = 1\n{section}\n").into()));
            }
            _ => inputs.extend(models::take_apart(&path, &bytes).map(|parts| [b"\x03", &parts[0][..]].concat())),
        }
    }
    inputs.iter().for_each(|input| seeds::add(input));
    text::learn(inputs.iter().filter(|input| input[0] == 0).map(|input| &input[1..]));
}

struct Idle;

impl Game for Idle {}

type Run = (RecordingDriver, Headless<Idle>);

fn start() -> Run {
    let mut capabilities = RecordingDriver::least_capabilities();
    capabilities.limits.stage_storage_buffers = 32;
    capabilities.limits.stage_samplers = 64;
    capabilities.limits.stage_textures = 64;
    capabilities.limits.stage_resources = 200;
    let driver = RecordingDriver::new(capabilities);
    let app = App::new("").size(8, 8).cache_folder(Some(folder("cache")));
    (driver.clone(), app.device(move || driver.device()).headless(|_| Ok(Idle)).unwrap())
}

fn play(path: &Path, run: &mut Option<Run>) {
    let Ok(file) = SceneFile::load(path).map_err(|error| error.to_string()) else { return };
    // Taken, so that a run which has failed is not used again.
    let (driver, mut game) = run.take().unwrap_or_else(start);
    game.context().world.spawn((Handle::from(file),));
    let played = game.update(0.04).and_then(|()| game.draw());
    game.context().world.clear();
    driver.take_submissions();
    *run = played.and_then(|()| game.update(0.0)).ok().map(|()| (driver, game));
}

fn try_one(input: &[u8]) {
    thread_local!(static RUN: RefCell<Option<Run>> = const { RefCell::new(None) });
    let Some((&kind, content)) = input.split_first() else { return };
    let ((name, scene), folder) = (FILES[usize::from(kind) % FILES.len()], folder("scene"));
    std::fs::write(folder.join(FILES[0].0), format!("format_version = 1\n{scene}")).unwrap();
    let content = if name == "model.glb" { &models::to_glb(content) } else { content };
    std::fs::write(folder.join(name), content).unwrap();
    RUN.with_borrow_mut(|run| play(&folder.join(FILES[0].0), run));
}

fuzz_target!(init: seed(), |input: &[u8]| findings::catch(input, || try_one(input)));

fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    if size == 0 || random.u8(..5) == 0 {
        return fuzzer_mutate(buffer, size, most);
    }
    let (text, rest) =
        models::split(&buffer[1..size]).map_or((&buffer[1..size], vec![]), |it| (it.0, [b"\0", it.1].concat()));
    let changed = [&buffer[..1], &text::mutate(text, &mut random), &rest].concat();
    replace(buffer, most, &changed)
});
