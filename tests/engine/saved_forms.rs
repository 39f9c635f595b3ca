//! Files as people's editors and systems save them give the same result as clean ones, and their names stay text.

use std::fs;

use serde_json::Value;

use crate::support::files::{Folder, PLAIN};
use crate::support::process::{Running, vulkiln};
use crate::support::screen::RED;

/// A level with a model, a surface that includes a file, and an effect. `name` gives each file's name.
fn render(name: fn(&str) -> String, save: fn(&str) -> String) -> Option<Vec<u8>> {
    let folder = Folder::for_drawing()?;
    let [level, model, surface, part, effect, picture] =
        ["level.toml", "square.gltf", "it.surface", "part.glsl", "it.post", "paint.png"].map(name);
    let clean =
        folder.write_model("clean.gltf", RED, |model| model["images"][0]["uri"] = picture.replace(' ', "%20").into());
    fs::rename(folder.path().join("paint.png"), folder.path().join(&picture)).unwrap();
    let json: Value = serde_json::from_slice(&fs::read(clean).unwrap()).unwrap();
    folder.write(&model, save(&format!("{json:#}\n")));
    folder.write(&part, save("#define BLUE \\\n 0.5 // half\n"));
    let code = "uniform float green = 0.25; // @range(0, 1)\nvoid surface(inout Surface s) { s.base_color.gb = vec2(green, BLUE); }\n";
    folder.write(&surface, save(&format!("#include \"{part}\"\n{code}")));
    folder.write(&effect, save("vec4 effect(vec2 uv) {\n    return scene_color(uv).bgra;\n}\n"));
    let entity = format!("[entities.square]\nmodel = '{model}'\n");
    folder.write(&level, save(&format!("format_version = 1\n{entity}[[effects]]\nfile = '{effect}'\n")));
    let mut command = vulkiln(folder.path(), &format!("render --size 16x16 --eye 0,0,1 {PLAIN} -o"));
    let ended = Running::start(command.args([&name("out.png"), &level, "--surface", &surface])).succeed();
    assert!(!ended.errors.contains("warning"), "{}", ended.errors);
    let bytes = fs::read(folder.path().join(name("out.png"))).unwrap();
    Some(image::load_from_memory(&bytes).unwrap().into_rgb8().into_raw())
}

#[test]
fn a_level_is_the_same_with_marks_line_ends_capitals_and_other_scripts() {
    let Some(clean) = render(str::to_owned, str::to_owned) else { return };
    assert_eq!(clean[(8 * 16 + 8) * 3..][..2], [188, 137], "0.5 and 0.25, encoded as sRGB");
    let from_windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    assert!(render(str::to_uppercase, from_windows).unwrap() == clean);
    assert!(render(|name| format!("мой 水 e\u{301}té {name}"), str::to_owned).unwrap() == clean);
}

#[test]
fn a_files_name_stays_text_in_json_and_in_generated_glsl() {
    const NAME: &str = "a\"\\ */\n#error é {}.frag";
    let folder = Folder::new();
    std::fs::create_dir(folder.path().join(NAME).parent().unwrap()).unwrap();
    let run = |arguments| Running::start(vulkiln(folder.path(), arguments).arg(NAME)).end();
    folder.write(NAME, "#version 450\nvoid main() { mistake; }");
    let message: Value = serde_json::from_str(&run("compile --message-format=json").errors).unwrap();
    assert_eq!(message["file"], NAME, "{message}");

    folder.write(NAME, "void mainImage(out vec4 color, vec2 point) { color = vec4(point, 0, 1); }");
    let trace: Value = serde_json::from_str(&run("debug --pixel 1,1 --json").output).unwrap();
    assert!(trace.to_string().contains(&Value::from(NAME).to_string()), "{trace}");

    folder.write(NAME, "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(1); }");
    for arguments in ["compile -gV -o named.spv", "compile -E -o preprocessed.frag"] {
        assert_eq!(run(arguments).status, Some(0));
    }
    for arguments in ["decompile -g named.spv -o again.frag", "compile -c again.frag preprocessed.frag"] {
        Running::start(&mut vulkiln(folder.path(), arguments)).succeed();
    }
}
