//! Checks every shader among the assets, as `vulkiln compile -fsyntax-only` does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vulkiln_shader::program::Kind;
use vulkiln_shader::{Compiler, FileIncluder, Stage};

use super::assets::{Assets, without_dots};
use crate::compile::arguments::{Arguments, Input};
use crate::compile::job;
use crate::compile::messages::{self, Failure};

/// Whether a file's name says that it is a shader stage or a user's program.
pub fn is_program(path: &Path) -> bool {
    Kind::from_path(path).is_some()
        || Stage::from_path(path).is_some()
        || vulkiln_shader::Source::new(path, "").is_spirv()
}

/// Prints the errors, and returns how many there are.
pub fn check(assets: &Assets) -> usize {
    let (arguments, mut compiler) = (Arguments::default(), Compiler::new());
    let (mut included, mut failures) = (BTreeSet::new(), Vec::<(PathBuf, Failure)>::new());
    let is_shader =
        |name: &Path| is_program(name) || name.extension().is_some_and(|it| it.eq_ignore_ascii_case("glsl"));
    for name in assets.files.iter().filter(|name| is_shader(name)) {
        let (input, mut includer) =
            (Input { path: assets.folder.join(name), stage: None, entry_point: None }, FileIncluder::new());
        let checked = job::check(&arguments, &input, &mut compiler, &mut includer);
        let includes = includer.files_read().iter().filter(|file| without_dots(file) != input.path);
        // Two broken files that include each other must not excuse each other.
        if checked.is_ok() || is_program(name) {
            included.extend(includes.clone().map(|file| without_dots(file)));
        }
        let found = match checked {
            _ if !assets.is_checked(name) => Vec::new(),
            Ok(checked) => {
                let lacking = includes.chain(&checked.named_files).filter(|file| !assets.holds(file));
                lacking.collect::<BTreeSet<_>>().into_iter().map(|file| lack(&input.path, file)).collect()
            }
            Err(failure) => vec![failure],
        };
        failures.extend(found.into_iter().map(|failure| (input.path.clone(), failure)));
    }
    // An include need not compile alone: it has been checked as a part of the shaders that use it.
    failures.retain(|(path, _)| is_program(path) || !included.contains(path));
    for (_, failure) in &failures {
        messages::report_failure(&arguments, failure);
    }
    failures.len()
}

fn lack(shader: &Path, file: &Path) -> Failure {
    let problem = if file.exists() { "is not among the assets" } else { "is missing" };
    Failure::Other(format!("{} needs {}, which {problem}", shader.display(), file.display()))
}
