//! The preprocessor, the parser, the checker and all that follows them.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use vulkiln_fuzz::shaders::{self, HEADER};
use vulkiln_fuzz::{replace, seeds, text};

fn seed() {
    let with_header = |(path, text): (std::path::PathBuf, Vec<u8>)| {
        let is_text = path.extension().is_some_and(|it| it != "spv" && it != "rs" && it != "md");
        Some([&shaders::header(&path, &text).filter(|_| is_text)?[..], &text].concat())
    };
    let inputs = Vec::from_iter(seeds::files().filter_map(with_header));
    inputs.iter().for_each(|input| seeds::add(input));
    text::learn(inputs.iter().map(|input| &input[HEADER..]));
}

fuzz_target!(init: seed(), |input: &[u8]| shaders::try_all(input));

fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    match random.u8(..20) {
        _ if size < HEADER => fuzzer_mutate(buffer, size, most),
        0..2 => fuzzer_mutate(buffer, size, most),
        2..5 => {
            buffer[usize::from(random.u8(..5) > 0)] = random.u8(..);
            size
        }
        _ => {
            let changed = [&buffer[..HEADER], &text::mutate(&buffer[HEADER..size], &mut random)].concat();
            replace(buffer, most, &changed)
        }
    }
});
