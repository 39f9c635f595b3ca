//! The asset folder, and compiled shaders that move with it.

use std::fs;
use std::path::Path;

use vulkiln_live::{BuildError, Event, HotReload, LivePipeline, Pipelines, Pixels, Program, ShaderSource, UserProgram};
use vulkiln_shader::Stage;

use crate::hosting::{color_pass, surface};
use crate::{Bench, shader};

const PART: &str = "uniform float gain = 2.0;\nuniform sampler2D grain; // @file(\"grain.png\")\n";

/// Begins a run whose assets are in `game/assets`.
fn start(bench: &mut Bench, game: &str, hot_reload: HotReload) {
    bench.pipelines = Pipelines::new(&bench.device, hot_reload);
    bench.pipelines.set_asset_folder(bench.path(game).join("assets"));
    bench.pipelines.set_picture_decoder(|path, _| match fs::read(path) {
        Ok(bytes) if bytes.len() == 4 => Ok(Pixels::new([1, 1], bytes)),
        _ => Err(format!("no picture at {}", path.display())),
    });
    bench.events.clear();
}

fn write_game(bench: &Bench) {
    let text = surface("#include \"parts/part.glsl\"", "gain").replace("{ c", "{ float forgotten; c");
    bench.write("game/assets/ball.surface", text);
    bench.write("game/assets/parts/part.glsl", PART);
    bench.write("game/assets/parts/grain.png", [1, 2, 3, 4]);
    bench.write("game/assets/main.comp", shader("#include \"../value.glsl\"", "VALUE"));
    bench.write("game/value.glsl", "#define VALUE 3");
}

fn play(bench: &mut Bench) -> (UserProgram, [LivePipeline; 2]) {
    let program = bench.pipelines.program("ball.surface");
    let pipelines = [bench.request(Program::compute("main.comp")), color_pass(&mut bench.pipelines, &program, 0)];
    bench.pipelines.wait().unwrap();
    bench.frame();
    (program, pipelines)
}

fn ignored(bench: &Bench) -> Vec<&str> {
    bench
        .events
        .iter()
        .filter_map(|event| if let Event::Ignored(text) = event { Some(&**text) } else { None })
        .collect()
}

/// Records the game and moves it to `elsewhere`.
fn ship(bench: &mut Bench, rehearse: impl FnOnce(&mut Bench)) -> usize {
    start(bench, "game", HotReload::Off);
    bench.pipelines.record_shaders();
    rehearse(bench);
    let count = bench.pipelines.write_recorded_shaders(bench.path("game/shaders")).unwrap();
    fs::rename(bench.path("game"), bench.path("elsewhere")).unwrap();
    count
}

fn start_shipped(bench: &mut Bench) {
    start(bench, "elsewhere", HotReload::Off);
    bench.pipelines.read_shipped_shaders(bench.path("elsewhere/shaders")).unwrap();
}

#[test]
fn relative_paths_are_read_watched_and_saved_in_the_asset_folder() {
    let mut bench = Bench::new();
    write_game(&bench);
    start(&mut bench, "game", HotReload::On);
    let (program, [compute, _color]) = play(&mut bench);
    let (main, part) = (bench.path("game/assets/ball.surface"), bench.path("game/assets/parts/part.glsl"));
    assert_eq!((program.path(), bench.value(&compute), ignored(&bench)), (main.clone(), Some(3), vec![]));
    assert_eq!(bench.pipelines.program(&main), program);

    program.set("gain", 5.0).unwrap();
    assert_eq!(program.save_defaults().unwrap(), [part.as_path()]);
    assert_eq!(fs::read_to_string(&part).unwrap(), PART.replace("2.0", "5.0"));
    bench.write("game/value.glsl", "#define VALUE 4");
    bench.expect_value(&compute, 4);
    bench.write("game/assets/parts/part.glsl", "oops");
    bench.expect_error(&part.display().to_string());

    bench.write("game/assets/parts/grain.png", "no longer a picture");
    bench.run_until(|bench| !ignored(bench).is_empty());
    program.set_texture("grain", "other.png").unwrap();
    let expected = format!("no picture at {}", bench.path("game/assets/other.png").display());
    bench.run_until(|bench| ignored(bench).contains(&&*expected));
}

#[test]
fn texts_and_include_directories_look_there_and_a_missing_file_is_named_in_full() {
    let mut bench = Bench::new();
    bench.write("game/assets/near.glsl", "#define NEAR 2");
    bench.write("game/assets/library/far.glsl", "#define FAR 5");
    start(&mut bench, "game", HotReload::Off);
    bench.pipelines.add_include_directory("library");
    let text = shader("#include \"near.glsl\"\n#include <far.glsl>", "NEAR * FAR");
    let pipeline = bench.request(Program::compute(ShaderSource::text("made.comp", text)));
    bench.pipelines.wait().unwrap();
    assert_eq!(bench.value(&pipeline), Some(10));

    let _missing = bench.request(Program::compute("missing.comp"));
    let Err(BuildError::Read { path, .. }) = bench.pipelines.wait() else { panic!("the file is missing") };
    assert_eq!(path, bench.path("game/assets/missing.comp"));
}

#[test]
fn shipped_shaders_serve_after_a_move_and_point_to_the_moved_files() {
    let mut bench = Bench::new();
    write_game(&bench);
    assert_eq!(ship(&mut bench, |bench| drop(play(bench))), 3);
    let file = bench.path("elsewhere/shaders/compiled.bin");
    let (bytes, written) = (fs::read(&file).unwrap(), file.metadata().unwrap().modified().unwrap());
    assert!(!String::from_utf8_lossy(&bytes).contains("and spaces"), "the old place is not in the file");

    start_shipped(&mut bench);
    bench.pipelines.set_cache_folder(Some(bench.path("cache")));
    let (program, [compute, _color]) = play(&mut bench);
    assert_eq!((bench.pipelines.shaders_compiled(), bench.value(&compute), ignored(&bench)), (0, Some(3), vec![]));
    let (parameters, assets) = (program.parameters().unwrap(), bench.path("elsewhere/assets"));
    assert_eq!([&parameters.uniforms[0].path, &parameters.textures[0].path], [&assets.join("parts/part.glsl"); 2]);
    assert_eq!(program.texture_file("grain"), Some(assets.join("parts/grain.png")));
    let [Event::Warned(warnings)] = &bench.events[..] else { panic!("{:?}", bench.events) };
    assert_eq!(warnings.iter().next().unwrap().location().file, assets.join("ball.surface"));

    // What has changed is compiled, and kept in the user's own cache.
    bench.write("elsewhere/value.glsl", "#define VALUE 6");
    for compiles in [1, 0] {
        start_shipped(&mut bench);
        bench.pipelines.set_cache_folder(Some(bench.path("cache")));
        let (_, [compute, _]) = play(&mut bench);
        assert_eq!((bench.pipelines.shaders_compiled(), bench.value(&compute)), (compiles, Some(6)));
    }
    assert_eq!((fs::read(&file).unwrap(), file.metadata().unwrap().modified().unwrap()), (bytes, written));
    assert_eq!(fs::read_dir(bench.path("elsewhere/shaders")).unwrap().count(), 1);
}

#[test]
fn a_shipped_shader_serves_unless_a_setting_that_it_depends_on_differs() {
    let compiles = |bench: &mut Bench, flip, bias| {
        // It is compiled, though no compute pipeline can be made of it.
        let program = Program::compute("missing").stage(Stage::Fragment, "a.frag");
        let _pipeline = bench.request(program.options(|options| options.flip_frag_y(flip).texture_bias(bias)));
        assert!(bench.pipelines.wait().is_err());
        bench.pipelines.shaders_compiled()
    };
    let mut bench = Bench::new();
    let text = "#version 460\nlayout(location = 0) out vec4 color;\nvoid main() { color = gl_FragCoord; }";
    bench.write("game/assets/a.frag", text);
    ship(&mut bench, |bench| assert_eq!(compiles(bench, true, 0.0), 1));
    for (flip, bias, expected) in [(true, 0.0, 0), (true, -0.5, 0), (false, 0.0, 1)] {
        start_shipped(&mut bench);
        assert_eq!(compiles(&mut bench, flip, bias), expected, "with {flip} and {bias}");
    }
}

#[test]
fn damaged_or_missing_shipped_shaders_are_an_error_that_names_the_file() {
    let mut bench = Bench::new();
    write_game(&bench);
    ship(&mut bench, |bench| drop(play(bench)));
    let file = bench.path("elsewhere/shaders/compiled.bin");
    let whole = fs::read(&file).unwrap();
    let changed = |at: usize| [&whole[..at], &[whole[at] ^ 1], &whole[at + 1..]].concat();
    for bytes in [Vec::new(), whole[..whole.len() - 1].to_vec(), changed(7), changed(whole.len() / 2)] {
        fs::write(&file, bytes).unwrap();
        let error = bench.pipelines.read_shipped_shaders(bench.path("elsewhere/shaders")).unwrap_err();
        assert_eq!(error.to_string(), format!("cannot read {}: it is damaged or of another format", file.display()));
    }
    let error = bench.pipelines.read_shipped_shaders(Path::new("nowhere")).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::NotFound);
}
