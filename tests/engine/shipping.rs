//! `vulkiln new` and `vulkiln pack`. The workspace has built the new game already, so a stand-in for Cargo names that.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use vulkiln::prelude::*;

use crate::support::files::Folder;
use crate::support::process::{Ended, Running, built, can_draw, program, vulkiln};
use crate::support::screen::Screen;
use crate::support::xvfb::Xvfb;

/// A new game named `rings`, in a folder that holds nothing else.
struct Project(Folder);

impl Project {
    fn new() -> Project {
        let folder = Folder::new();
        Running::start(&mut vulkiln(folder.path(), "new rings")).succeed();
        Project(folder)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("rings").join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from), "{text}");
        self.write(name, text.replace(from, to));
    }

    /// With no `result` the build fails.
    fn pack_built(&self, arguments: &str, result: Option<&Path>) -> Ended {
        let artifact = result.map(|file| json!({ "target": { "name": "rings" }, "executable": file }).to_string());
        let mut pack = vulkiln(&self.path(""), &format!("pack {arguments}"));
        pack.env("CARGO", Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/stand_in_cargo"));
        Running::start(pack.env("REAL_CARGO", env!("CARGO")).env("ARTIFACT", artifact.unwrap_or_default())).end()
    }

    fn pack(&self, arguments: &str) -> Ended {
        self.pack_built(arguments, Some(&built("vulkiln-template")))
    }

    /// Expects a pack to fail with these messages and to leave nothing.
    #[track_caller]
    fn fails_to_pack(&self, messages: &[&str]) -> String {
        let errors = expect(self.pack("-o ../out/dist"), 1, messages);
        assert_eq!(listing(self.0.path()), "rings");
        errors
    }
}

#[track_caller]
fn expect(ended: Ended, status: i32, messages: &[&str]) -> String {
    assert_eq!(ended.status, Some(status), "{}", ended.errors);
    messages.iter().for_each(|message| assert!(ended.errors.contains(message), "no {message:?} in:\n{}", ended.errors));
    ended.errors
}

fn listing(folder: &Path) -> String {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    Vec::from_iter(names.collect::<BTreeSet<_>>()).join(" ")
}

fn locked_crates(lock: &Path) -> BTreeSet<String> {
    let text = fs::read_to_string(lock).unwrap();
    text.split("[[package]]\n").skip(1).map(|entry| Vec::from_iter(entry.lines().take(2)).join(" ")).collect()
}

#[test]
fn a_new_game_has_all_of_the_engine_and_only_versions_that_were_tested() {
    let game = Project::new();
    assert_eq!(listing(&game.path("")), ".gitignore Cargo.lock Cargo.toml README.md assets src vulkiln");
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for file in ["engine/shader/build.rs", "engine/shader/src/check/messages.glsl", "shaders/mesh/forward.frag"] {
        assert_eq!(fs::read(game.path("vulkiln").join(file)).unwrap(), fs::read(root.join(file)).unwrap());
    }
    let cargo = |arguments: &str| {
        let mut cargo = Command::new(env!("CARGO"));
        Running::start(cargo.args(arguments.split(' ')).current_dir(game.path(""))).succeed()
    };
    let tree = cargo("tree --offline --all-features --prefix none");
    assert!(!tree.errors.contains("warning"), "{}", tree.errors);
    let own: Vec<_> = tree.output.lines().filter(|line| line.starts_with("vulkiln")).collect();
    assert!(own.len() >= 10 && own.iter().all(|line| line.contains("/rings/vulkiln")), "{own:?}");
    let [new, tested] = [&game.path("Cargo.lock"), &root.join("Cargo.lock")].map(|lock| locked_crates(lock));
    assert_eq!(Vec::from_iter(new.difference(&tested)), [r#"name = "rings" version = "0.1.0""#]);
    // Editors and `cargo fmt --all` read the engine's workspace too.
    cargo("metadata --no-deps --format-version=1 --manifest-path vulkiln/Cargo.toml");
}

#[test]
fn new_overwrites_nothing_and_refuses_names_that_would_not_build() {
    let folder = Folder::new();
    let new = |name: &str| Running::start(vulkiln(folder.path(), "new --").arg(name)).end();
    folder.write("file", "mine");
    fs::create_dir(folder.path().join("empty")).unwrap();
    symlink("nowhere", folder.path().join("link")).unwrap();
    for taken in ["file", "file/", "empty", "link/"] {
        expect(new(taken), 1, &["exists already"]);
    }
    let long = "a".repeat(65);
    for name in ["my game", "2d", "-a", "a\"\nb", "{{name}}", "é", ".", "..", "Assets", "vulkiln-app", "COM1", &long] {
        expect(new(name), 1, &["a game cannot be named"]);
    }
    expect(new("file/game"), 1, &["cannot create", "file/game"]);
    assert_eq!(listing(folder.path()), "empty file link");
    assert_eq!(fs::read(folder.path().join("file")).unwrap(), b"mine");

    expect(new("mes jeux/Red_2"), 0, &["made mes jeux/Red_2"]);
    let manifest = fs::read_to_string(folder.path().join("mes jeux/Red_2/Cargo.toml")).unwrap();
    assert!(manifest.contains("name = \"Red_2\"\n"), "{manifest}");
}

#[test]
fn a_pack_plays_after_a_move_with_the_sources_gone() {
    let Some(screen) = Xvfb::open() else { return };
    let game = Project::new();
    game.edit("assets/ball.surface", "mix(paint, vec3(0.9), stripe)", "tint(stripe)");
    game.edit("assets/ball.surface", "void surface", "#include \"parts/tint.glsl\"\nvoid surface");
    // It does not compile alone, and is a link to a file that will be gone.
    game.write("tint.glsl", "vec3 tint(float stripe) { return vec3(1, 0, 1) * (1.0 - paint.b * stripe); }");
    game.write("assets/parts/.hidden.surface", "broken");
    symlink("../../tint.glsl", game.path("assets/parts/tint.glsl")).unwrap();
    expect(game.pack("-o dist"), 0, &["--release", "--no-default-features --features \n", "packed dist/rings"]);

    let elsewhere = Folder::new();
    let pack = elsewhere.path().join("moved");
    fs::rename(game.path("dist"), &pack).unwrap();
    drop(game);
    assert_eq!([listing(&pack), listing(&pack.join("assets/parts"))], ["assets rings vulkiln", "tint.glsl"]);
    let mut play = program(pack.join("rings"));
    play.current_dir("/").env_remove("CARGO_MANIFEST_DIR").env("XDG_DATA_HOME", elsewhere.path());
    play.env("XDG_CACHE_HOME", elsewhere.path());
    let mut running = screen.start(play.env("WINIT_X11_SCALE_FACTOR", "0.25"));
    let is_magenta = |[red, green, blue]: [u8; 3]| red.min(blue) > green.saturating_add(80);
    screen.expect(&mut running, "a magenta ball", |shot| shot.pixels().filter(|it| is_magenta(it.0)).count() > 40);
    screen.close();
    running.succeed();
    // What a game has to compile is kept there.
    let compiled = fs::read_dir(elsewhere.path().join("vulkiln/shaders")).map_or(0, Iterator::count);
    assert!(compiled == 0 && elsewhere.path().join("vulkiln/pipelines").exists(), "{compiled} were compiled");
}

#[test]
fn a_packs_shaders_spare_the_game_from_compiling() {
    let Some(()) = can_draw() else { return };
    let game = Project::new();
    expect(game.pack("-o dist"), 0, &[]);
    let app = App::new("Ball").size(64, 64).cache_folder(None).asset_folder(game.path("dist/assets"));
    let compiles = |shipped: bool| {
        struct Still;
        impl Game for Still {}
        let start = |context: &mut Context| {
            if shipped {
                context.pipelines.read_shipped_shaders(game.path("dist/vulkiln"))?;
            }
            context.world.spawn((Shape::new(Geometry::sphere(1.0), Material::default().with_surface("ball.surface")),));
            Ok(Still)
        };
        let mut run = app.clone().headless(start).unwrap();
        run.draw().unwrap();
        run.context().pipelines.shaders_compiled()
    };
    assert!(compiles(false) > 5);
    assert_eq!(compiles(true), 0);
}

#[test]
fn every_broken_shader_and_every_file_that_shaders_or_code_lack_is_named_before_the_build() {
    let game = Project::new();
    game.write("assets/later/boss.SURFACE", "void surface(inout Surface s) {\ns.shine = 1.0; }");
    game.write(
        "assets/a.post",
        "uniform sampler2D d; // @file(\"dirt.png\")\nvec4 effect(vec2 p) { return texture(d, p); }",
    );
    game.write("assets/b.comp", "#version 450\n#include \"../outside.glsl\"\nvoid main() {}");
    game.write("outside.glsl", "");
    game.write("assets/c.frag", "#pragma channel0 \"gone.glsl\"\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(1); }");
    game.write("assets/unused.glsl", "float half_of(float x) { return y; }");
    game.write(
        "src/levels/late.rs",
        r##"fn late() {
            assets.load::<Image>("the map.png"); assets.load("boss.SURFACE");
            spawn(&[r#"tower.glb"#]); // "comment.glb"
            [picture.save("shot.png"), format!("{level}.glb"), include_bytes!("../a.ttf"), "no more a.wav", "boss.SURFACE"];
        }
        #[cfg(test)] mod tests { fn broken() { load("absent.wav"); } }
        const LAST: &str = "Collect.wav";"##,
    );
    let errors = game.fails_to_pack(&[
        "boss.SURFACE:2:3",
        "assets/dirt.png, which is missing",
        "outside.glsl, which is not among the assets",
        "assets/gone.glsl, which is missing",
        "unused.glsl:1:33",
        "late.rs:2: error: \"the map.png\" is not in",
        "late.rs:2: error: \"boss.SURFACE\" is not in",
        "late.rs:3: error: \"tower.glb\"",
        "late.rs:7: error: \"Collect.wav\"",
        "because of the 9 errors above",
    ]);
    assert!(!errors.contains("cargo build"));

    let unchecked =
        r#"["later", "boss.SURFACE", "a.post", "b.comp", "c.frag", "unused.glsl", "the map.png", "tower.glb"]"#;
    game.edit(
        "Cargo.toml",
        "[workspace]",
        &format!("[package.metadata.vulkiln]\nunchecked = {unchecked}\n[workspace]"),
    );
    game.fails_to_pack(&["Collect.wav", "because of the error above"]);
    symlink("..", game.path("assets/later/loop")).unwrap();
    game.fails_to_pack(&["later/loop: it links to a folder that holds it"]);
}

#[test]
fn a_damaged_asset_or_a_failed_build_or_rehearsal_packs_nothing() {
    let Some(()) = can_draw() else { return };
    let game = Project::new();
    expect(game.pack_built("-o ../dist", None), 1, &["`cargo build` failed"]);
    expect(game.pack_built("-o ../dist", Some(Path::new("/bin/true"))), 1, &["rings never called `App::run`"]);

    game.write("assets/later/map.png", "no picture");
    game.write("assets/later/song.ogg", "no sound");
    let model = r#"{"asset": {"version": "2.0"}, "buffers": [{"uri": "gone.bin", "byteLength": 4}]}"#;
    game.write("assets/later/boss.gltf", model);
    game.write("assets/later/cave.toml", "format_version = 1\neffects = [{ file = \"fog.post\" }]");
    game.fails_to_pack(&[
        "rings/assets/later/map.png",
        "rings/assets/later/song.ogg",
        "gone.bin",
        "fog.post",
        "failed its rehearsal",
    ]);

    // Only running the game shows that it needs a file whose name it works out.
    fs::remove_dir_all(game.path("assets/later")).unwrap();
    fs::remove_file(game.path("assets/collect.wav")).unwrap();
    game.edit("src/main.rs", "\"collect.wav\"", "name");
    game.fails_to_pack(&["rings/assets/collect.wav", "failed its rehearsal"]);
}

#[test]
fn only_an_earlier_pack_is_replaced_and_only_by_a_whole_one() {
    let Some(()) = can_draw() else { return };
    let game = Project::new();
    for (folder, message) in [(".", "not an earlier pack"), ("README.md", "not a folder"), ("assets/x", "among the")] {
        expect(game.pack(&format!("-o {folder}")), 1, &[message]);
    }
    game.write("assets/old.toml", "lives = 3");
    fs::create_dir(game.path("dist")).unwrap();
    expect(game.pack("-o dist"), 0, &[]);
    fs::remove_file(game.path("assets/old.toml")).unwrap();
    expect(game.pack_built("-o dist", Some(Path::new("/bin/false"))), 1, &["failed its rehearsal"]);
    assert_eq!(listing(&game.path("dist/assets")), "ball.surface collect.wav old.toml");

    game.write("dist/assets/notes.txt", "mine");
    expect(game.pack("-o dist"), 1, &["holds assets/notes.txt, which was added after it was packed"]);
    fs::remove_file(game.path("dist/assets/notes.txt")).unwrap();
    game.edit("dist/vulkiln/pack.json", "\"format_version\": 1", "\"format_version\": 2");
    expect(game.pack("-o dist"), 1, &["pack.json: it has format version 2"]);
    game.edit("dist/vulkiln/pack.json", "\"format_version\": 2", "\"format_version\": 1");
    expect(game.pack("src -o dist/"), 0, &[]);
    assert_eq!(listing(&game.path("dist/assets")), "ball.surface collect.wav");
    assert_eq!(listing(&game.path("")), ".gitignore Cargo.lock Cargo.toml README.md assets dist src vulkiln");
}

#[test]
fn the_stored_sample_of_format_1_is_known_for_a_pack() {
    let Some(()) = can_draw() else { return };
    let game = Project::new();
    for file in ["assets/notes.txt", "vulkiln/pack.json"] {
        game.write(&format!("dist/{file}"), fs::read(crate::stored::samples().join("pack-1").join(file)).unwrap());
    }
    game.write("dist/rings", "the old program");
    expect(game.pack("-o dist"), 0, &["packed dist/rings"]);
}

#[test]
fn a_workspaces_member_is_built_with_its_default_features_but_the_tools() {
    let game = Project::new();
    game.edit("Cargo.toml", "[workspace]\nexclude = [\"vulkiln\"]", "");
    game.edit(
        "Cargo.toml",
        r#"default = ["tools"]"#,
        "default = [\"cheats\", \"gamepad\"]\ncheats = [\"tools\", \"physics\"]",
    );
    game.0.write("Cargo.toml", "[workspace]\nresolver = \"3\"\nmembers = [\"rings\"]\nexclude = [\"vulkiln\"]");
    fs::rename(game.path("vulkiln"), game.path("../vulkiln")).unwrap();
    game.edit("Cargo.toml", "path = \"vulkiln\"", "path = \"../vulkiln\"");
    game.write("src/bin/editor.rs", "");
    expect(game.pack_built(".. -o dist", None), 1, &["this is a workspace"]);
    expect(game.pack_built("-o dist", None), 1, &["choose one of its programs with `--bin`: editor, rings"]);
    let arguments = "--bin rings --no-default-features --features compressed-models,gamepad,physics\n";
    expect(game.pack_built("-o dist --bin rings --features compressed-models", None), 1, &[arguments]);
}
