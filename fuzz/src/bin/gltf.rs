//! The glTF loader, the decoders of meshes and pictures behind it, and what is computed from a loaded model.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use vulkiln_fuzz::{findings, models, replace, seeds, text};
use vulkiln_scene::{Animator, Camera, Loader};

fn seed() {
    let mut inputs = Vec::new();
    for (path, bytes) in seeds::files() {
        let is_picture =
            path.extension().is_some_and(|it| ["png", "jpg", "webp", "ktx2"].iter().any(|kind| it == *kind));
        inputs.extend(models::take_apart(&path, &bytes).unwrap_or_default());
        inputs.extend((is_picture || bytes.starts_with(b"glTF")).then_some(bytes));
    }
    inputs.iter().for_each(|input| seeds::add(input));
    text::learn(inputs.iter().filter_map(|input| Some(models::split(input)?.0)));
}

fn load(input: &[u8]) {
    let path = vulkiln_fuzz::folder("empty").join("model.glb");
    let Ok(model) = Loader::new().load_bytes(&models::to_glb(input), path).map_err(|it| it.to_string()) else { return };
    let mut scene = model.scene;
    let mut animator = Animator::playing_defaults(&scene);
    animator.advance(0.4);
    animator.apply(&mut scene);
    _ = Camera::framing(scene.bounds(), 1.5);
}

fuzz_target!(init: seed(), |input: &[u8]| findings::catch(input, || load(input)));

fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let changed = match (models::split(&buffer[..size]), random.u8(..10)) {
        (Some((json, binary)), 0..6) => [&text::mutate(json, &mut random)[..], b"\0", binary].concat(),
        (Some((json, binary)), 6..9) if !binary.is_empty() => {
            let (mut changed, length) = (binary.to_vec(), binary.len());
            fuzzer_mutate(&mut changed, length, length);
            [json, b"\0", &changed].concat()
        }
        _ => return fuzzer_mutate(buffer, size, most),
    };
    replace(buffer, most, &changed)
});
