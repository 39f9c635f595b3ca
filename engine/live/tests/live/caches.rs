//! What is kept between runs, and when it must not be used.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use vulkiln_live::{DiskCache, Event, HotReload, Pipelines, Program};

use crate::hosting::surface;
use crate::programs::Material;
use crate::{Bench, shader};

/// Ends the run, which finishes its writes, and begins another.
fn restart(bench: &mut Bench) {
    bench.pipelines = Pipelines::new(&bench.device, HotReload::On);
    bench.pipelines.set_cache_folder(Some(bench.path("cache")));
    bench.pipelines.add_include_directory(bench.path("far"));
    bench.events.clear();
}

/// One run of `main.comp`: its number, and how many stages were compiled.
fn run(bench: &mut Bench, change: impl FnOnce(Program) -> Program) -> (u32, u64) {
    restart(bench);
    let pipeline = bench.request(change(Program::compute(bench.path("main.comp"))));
    bench.pipelines.wait().unwrap();
    let result = (bench.value(&pipeline).unwrap(), bench.pipelines.shaders_compiled());
    restart(bench);
    result
}

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_second_start_compiles_nothing_until_an_input_changes() {
    let mut bench = Bench::new();
    let edits = [
        ("main.comp", shader("#include \"a.glsl\"", "VALUE"), 1),
        ("main.comp", shader("#include \"a.glsl\"", "VALUE + 1"), 2),
        ("far/b.glsl", "#define VALUE 2".into(), 3),
        ("a.glsl", "#define VALUE 7".into(), 8),
    ];
    bench.write("far/a.glsl", "#include \"b.glsl\"");
    bench.write("far/b.glsl", "#define VALUE 1");
    for (file, text, value) in edits {
        bench.write(file, text);
        assert_eq!([run(&mut bench, |it| it), run(&mut bench, |it| it)], [(value, 1), (value, 0)], "after {file}");
    }
    assert_eq!(files(&bench.path("cache/shaders")).len(), 1, "a save replaces its entry");
    assert_eq!(run(&mut bench, |program| program.define("OTHER", "1")), (8, 1));
    assert_eq!(files(&bench.path("cache/pipelines")).len(), 1);
}

#[test]
fn a_cached_shader_keeps_its_warnings_and_parameters_and_follows_its_includes() {
    let mut bench = Bench::new();
    bench.write("part.glsl", "uniform float gain = 2.0; // @range(0, 4)");
    let text = surface("#include \"part.glsl\"", "gain").replace("{ c", "{ float forgotten; c");
    restart(&mut bench);
    let compiled = Material::start(&mut bench, &text).program.parameters();
    restart(&mut bench);
    let material = Material::start(&mut bench, &text);
    bench.frame();
    assert_eq!((bench.pipelines.shaders_compiled(), material.program.parameters()), (0, compiled));
    assert!(matches!(&bench.events[..], [Event::Warned(text)] if text.to_string().contains("forgotten")));
    bench.write("part.glsl", "uniform float gain = 3.0;");
    bench.run_until(|_| material.program.value("gain") == Some(3.0.into()));
}

#[test]
fn one_variant_serves_where_a_setting_makes_no_difference() {
    let biased = |program: Program| program.options(|options| options.texture_bias(-0.5).flip_frag_y(true));
    let mut bench = Bench::new();
    bench.write("main.comp", shader("", 1));
    assert_eq!([run(&mut bench, biased), run(&mut bench, |it| it)], [(1, 1), (1, 0)]);

    bench.pipelines = Pipelines::new(&bench.device, HotReload::Off);
    let (plain, built) = (bench.start(&shader("", 2)), bench.built());
    let other = bench.request(biased(Program::compute(bench.path("main.comp"))));
    bench.pipelines.wait().unwrap();
    assert_eq!((bench.pipelines.shaders_compiled(), bench.built()), (1, built));
    assert_eq!(bench.pipelines.get(&plain), bench.pipelines.get(&other));
}

#[test]
fn a_setting_that_makes_a_difference_has_its_own_entry() {
    let text = "#version 460\nlayout(location = 0) out vec4 color;\nvoid main() { color = gl_FragCoord; }";
    let mut bench = Bench::new();
    bench.write("a.frag", text);
    let compiles = [false, true, false, true].map(|flip| {
        restart(&mut bench);
        // It is compiled, though no compute pipeline can be made of it.
        let program =
            Program::compute(bench.path("missing")).stage(vulkiln_shader::Stage::Fragment, bench.path("a.frag"));
        let _pipeline = bench.request(program.options(|options| options.flip_frag_y(flip)));
        assert!(bench.pipelines.wait().is_err());
        bench.pipelines.shaders_compiled()
    });
    assert_eq!(compiles, [1, 1, 0, 0]);
}

#[test]
fn damage_and_a_folder_that_cannot_be_made_cost_only_a_compile() {
    let mut bench = Bench::new();
    bench.write("main.comp", shader("", 4));
    run(&mut bench, |it| it);
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.clear(),
        |bytes| _ = bytes.pop(),
        |bytes| bytes[7] += 1,
        |bytes| *bytes.last_mut().unwrap() ^= 1,
    ];
    for damage in damages {
        for file in ["shaders", "pipelines"].iter().flat_map(|kind| files(&bench.path("cache").join(kind))) {
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
        assert_eq!([run(&mut bench, |it| it), run(&mut bench, |it| it)], [(4, 1), (4, 0)]);
    }
    fs::remove_dir_all(bench.path("cache")).unwrap();
    bench.write("cache", "a file in the folder's place");
    assert_eq!(run(&mut bench, |it| it), (4, 1));
}

#[test]
fn the_size_is_bounded_and_what_is_read_stays() {
    const MOST: u64 = 256 << 10;
    let folder = tempfile::tempdir().unwrap();
    let cache = DiskCache::new(folder.path(), MOST);
    let [stranger, abandoned] = ["notes.txt", "left.draft"].map(|name| folder.path().join(name));
    for file in [&stranger, &abandoned] {
        fs::File::create(file).unwrap().set_modified(SystemTime::now() - Duration::from_secs(7200)).unwrap();
    }
    for number in 0..100u8 {
        cache.write(DiskCache::key(number), &[number; 10_000]);
        assert_eq!(cache.read(DiskCache::key(0u8)), Some(vec![0; 10_000]));
        assert!(files(folder.path()).iter().map(|file| file.metadata().unwrap().len()).sum::<u64>() <= MOST);
    }
    cache.write(DiskCache::key("huge"), &[0; MOST as usize]);
    assert_eq!([1u8, 99].map(|number| cache.read(DiskCache::key(number)).is_some()), [false, true]);
    assert!(cache.read(DiskCache::key("huge")).is_none() && stranger.exists() && !abandoned.exists());
}

/// They share nothing but the folder, as processes do.
#[test]
fn caches_that_share_a_folder_see_whole_entries_only() {
    let folder = tempfile::tempdir().unwrap();
    let work = |own: u8| {
        let cache = DiskCache::new(folder.path(), 1 << 20);
        for _ in 0..100 {
            cache.write(DiskCache::key("shared"), &vec![own; 20_000 * usize::from(own)]);
            let read = cache.read(DiskCache::key("shared")).expect("an entry is replaced in one step");
            assert_eq!(read, vec![read[0]; 20_000 * usize::from(read[0])]);
        }
    };
    std::thread::scope(|scope| (1..=3).for_each(|own| _ = scope.spawn(move || work(own))));
    assert_eq!(files(folder.path()).len(), 1);
}

#[test]
fn a_stored_shader_with_any_byte_changed_is_refused_or_can_be_described() {
    use vulkiln_shader::{Compiler, NoIncludes, Options, Shader, Source};

    let text = "#version 450\n#extension GL_none : warn\nlayout(location = 0) in mat2 m;
        layout(location = 0) out vec2 v;\nvoid main() { v = m[0]; }";
    let shader = Compiler::new().compile(Source::new("it.vert", text), &Options::new(), &mut NoIncludes).unwrap();
    let describe = |it: &Shader| (it.warnings().to_string(), it.reflection().check_feeds(it.reflection()).is_ok());
    let bytes = shader.to_bytes().unwrap();
    assert!(!shader.warnings().is_empty());
    assert_eq!(describe(&Shader::from_bytes(&bytes).unwrap()), describe(&shader));
    for (at, value) in (0..bytes.len()).flat_map(|at| [(at, 0), (at, 127)]) {
        let mut changed = bytes.clone();
        changed[at] = value;
        Shader::from_bytes(&changed).as_ref().map(describe);
    }
}
