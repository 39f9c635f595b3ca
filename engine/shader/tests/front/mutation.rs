//! Damaged sources never panic, and whatever the preprocessor prints reads back as the same tokens.

use std::fs;
use std::path::Path;

use crate::preprocess;

const SCRAPS: [&str; 24] = [
    "#",
    "##",
    "(",
    ")",
    ",",
    "\\\n",
    "\\",
    "\n",
    "/*",
    "*/",
    "//",
    "\"",
    "\0",
    "é",
    " ",
    ".",
    "1e",
    "defined",
    "\n#if ",
    "\n#else\n",
    "\n#endif\n",
    "\n#define ",
    "\n#line 1\n",
    "\n#line 2147483647\n",
];

#[test]
fn damaged_cases_are_handled() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/front/cases");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "glsl"));
    paths.sort();
    let rounds = std::env::var("VULKILN_MUTATIONS").map_or(150, |count| count.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    for path in paths {
        let original = fs::read(path).unwrap();
        for _ in 0..rounds {
            let mut text = original.clone();
            for _ in 0..random.usize(1..4) {
                let start = random.usize(..=text.len());
                let end = (start + [0, 0, 1, 5, text.len()][random.usize(..5)]).min(text.len());
                text.splice(start..end, SCRAPS[random.usize(..SCRAPS.len())].bytes());
            }
            let shown = String::from_utf8_lossy(&text);
            let outcome = std::panic::catch_unwind(|| preprocess(&text).map_err(|errors| errors.to_string()));
            match outcome.unwrap_or_else(|_| panic!("on this source:\n{shown}")) {
                Err(message) => assert!(message.contains("error: "), "{shown}"),
                // Names that were left alone might be predefined when read with no `#version` before them.
                Ok(output) if output.contains("GL_") || output.contains("VULKAN") => {}
                Ok(output) => {
                    let again = preprocess(&output).unwrap_or_else(|errors| panic!("{errors}from:\n{shown}"));
                    assert_eq!(again.replace(' ', ""), output.replace(' ', ""), "{shown}");
                }
            }
        }
    }
}
