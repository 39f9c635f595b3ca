//! The importer, the structurizer and all that follows them.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use vulkiln_fuzz::shaders::{self, HEADER};
use vulkiln_fuzz::{replace, seeds, words};
use vulkiln_shader::{Compiler, NoIncludes, Options, Source, TargetEnv};

fn seed() {
    for (path, text) in seeds::files() {
        let source = Source::new(&path, &text);
        if source.is_spirv() {
            seeds::add(&[&[0; HEADER][..], &text].concat());
            continue;
        }
        for target in [TargetEnv::Vulkan1_0, TargetEnv::Vulkan1_3] {
            let Ok(shader) = Compiler::new().compile(source, &Options::new().target(target), &mut NoIncludes) else {
                continue;
            };
            let module = shader.spirv().iter().flat_map(|word| word.to_le_bytes());
            seeds::add(&Vec::from_iter([0; HEADER].into_iter().chain(module)));
        }
    }
}

fuzz_target!(init: seed(), |input: &[u8]| shaders::try_all(input));

fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    match random.u8(..40) {
        1..4 if size > HEADER => {
            buffer[1] = random.u8(..);
            size
        }
        4.. if let Some(changed) = buffer.get(HEADER..size).and_then(|it| words::mutate(it, &mut random)) => {
            let changed = [&buffer[..HEADER], &changed].concat();
            replace(buffer, most, &changed)
        }
        _ => fuzzer_mutate(buffer, size, most),
    }
});
