//! Each `cases/NAME.glsl` is preprocessed, and its text and messages are compared with `NAME.expected`.
//! `VULKILN_BLESS=1` writes the expectations anew.

use std::fs;
use std::path::Path;

use vulkiln_shader::{Compiler, IncludeRequest, IncludedFile, Options, Source};

#[test]
fn each_case_gives_its_expected_text() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/front/cases");
    // Names are relative to the folder, so that the expectations hold on any machine.
    let mut includer = |request: IncludeRequest<'_>| {
        let name = request.from.with_file_name(request.name);
        let text = fs::read(folder.join(&name)).map_err(|_| std::io::Error::other("no such file"))?;
        Ok(IncludedFile::new(name.to_string_lossy().replace('\\', "/"), text))
    };
    // One compiler for all: nothing may leak from one case to the next.
    let mut compiler = Compiler::new();
    let (mut count, mut failures) = (0, String::new());
    for entry in fs::read_dir(&folder).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "glsl") {
            continue;
        }
        let text = fs::read(&path).unwrap();
        let source = Source::new(path.file_name().unwrap(), &text);
        let actual = match compiler.preprocess(source, &Options::new(), &mut includer) {
            Ok(output) => format!("{}{}", output.warnings(), output.text()),
            Err(errors) => errors.to_string(),
        };
        let expectation = path.with_extension("expected");
        if std::env::var_os("VULKILN_BLESS").is_some() {
            fs::write(&expectation, &actual).unwrap();
        }
        let expected = fs::read_to_string(&expectation).unwrap_or_default().replace("\r\n", "\n");
        if actual != expected {
            failures += &format!("--- {}\nexpected:\n{expected}\nactual:\n{actual}\n", path.display());
        }
        count += 1;
    }
    assert!(count > 0, "no case was found");
    assert!(failures.is_empty(), "{failures}");
}
