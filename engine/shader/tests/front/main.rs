//! Tests of the preprocessor, of diagnostics, and of the library's use from outside.

mod cases;
mod diagnostics;
mod encodings;
mod library;
mod limits;
mod mutation;

use std::io;

use vulkiln_shader::{Compiler, Diagnostics, IncludeRequest, IncludedFile, Includer, NoIncludes, Options, Source};

/// The preprocessed text without its directives, with one space between words.
fn preprocess_with(
    text: impl AsRef<[u8]>,
    options: &Options,
    includer: &mut dyn Includer,
) -> Result<String, Diagnostics> {
    let output = Compiler::new().preprocess(Source::new("main.frag", &text), options, includer)?;
    let code = output.text().lines().filter(|line| !line.starts_with('#'));
    Ok(code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" "))
}

fn preprocess(text: impl AsRef<[u8]>) -> Result<String, Diagnostics> {
    preprocess_with(text, &Options::new(), &mut NoIncludes)
}

/// An includer that makes each file from its name.
fn files(mut text: impl FnMut(&str) -> String) -> impl Includer {
    move |request: IncludeRequest<'_>| io::Result::Ok(IncludedFile::new(request.name, text(request.name)))
}

#[track_caller]
fn only_message<T>(result: Result<T, Diagnostics>) -> String {
    let errors = result.err().expect("it should fail");
    assert_eq!(errors.iter().count(), 1, "{errors}");
    errors.iter().map(|error| error.message()).collect()
}
