//! The library as a build script or a thread pool uses it.

use std::{fs, thread};

use vulkiln_shader::{Compiler, Diagnostics, FileIncluder, Options, Shader, Source};

use crate::{files, only_message, preprocess_with};

#[test]
fn threads_and_reuse_do_not_change_the_output() {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Compiler, Options, Shader, Diagnostics)>();

    let text = "#version 450\n#include \"value\"\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(VALUE); }";
    let compile = |compiler: &mut Compiler, number: usize| {
        // Every fifth fails, to leave the compiler in a different state.
        let mut includer =
            files(|_| format!("#define VALUE {}{number}.0", if number.is_multiple_of(5) { "F(" } else { "" }));
        let result = compiler.compile(Source::new("a.frag", text), &Options::new(), &mut includer);
        result.map(|shader| shader.spirv().to_vec()).map_err(|errors| errors.to_string())
    };
    let expected: Vec<_> = (0..40).map(|number| compile(&mut Compiler::new(), number)).collect();
    assert!(expected[0].is_err() && expected[1].is_ok() && expected[1] != expected[2]);
    thread::scope(|scope| {
        for first in 0..8 {
            let (expected, compile) = (&expected, &compile);
            scope.spawn(move || {
                let mut compiler = Compiler::new();
                for number in (0..40).map(|step| (first + step * 7) % 40) {
                    assert_eq!(compile(&mut compiler, number), expected[number]);
                }
            });
        }
    });
}

#[test]
fn the_file_includer_searches_in_order_and_gives_rerun_hints() {
    let root = tempfile::tempdir().unwrap();
    let path = |name: &str| root.path().join(name);
    let shader = "#include \"a.h\"\n#include <a.h>\n#include \"b é.h\"\n#include \"a.h\"";
    // A folder with the name of a header is passed over.
    for (name, text) in [
        ("own/main.frag", shader),
        ("own/a.h", "own"),
        ("first/a.h", "first"),
        ("first/b é.h/unused", ""),
        ("second/a.h", "unused"),
        ("second/b é.h", "second"),
    ] {
        fs::create_dir_all(path(name).parent().unwrap()).unwrap();
        fs::write(path(name), text).unwrap();
    }
    let mut includer = FileIncluder::new().directory(path("first")).directory(path("second"));
    let (name, options) = (path("own/main.frag"), Options::new());
    let text = includer.read(&name).unwrap();
    let output = Compiler::new().preprocess(Source::new(&name, &text), &options, &mut includer).unwrap();
    let words: Vec<_> = output.text().lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(words, ["own", "first", "second", "own"]);
    let read = ["own/main.frag", "own/a.h", "first/a.h", "second/b é.h"].map(path);
    assert_eq!(includer.files_read(), read);
    let hints: String = read.iter().map(|path| format!("cargo::rerun-if-changed={}\n", path.display())).collect();
    assert_eq!(includer.cargo_rerun_hints(), hints);

    let missing = preprocess_with("#include \"gone.h\"", &options, &mut FileIncluder::new().directory("extra"));
    assert_eq!(only_message(missing), "cannot include `gone.h`: no such file in `.` or `extra`");
}
