//! A mistake names its line and its key.

use vulkiln::app::{Asset, SceneFile};

use super::folder;
use crate::support::files::Folder;

fn refusal(folder: &Folder, text: impl AsRef<[u8]>) -> String {
    let error = SceneFile::load(&folder.write("level.toml", text)).unwrap_err().to_string();
    error.replace(&format!("{}/", folder.path().display()), "").strip_prefix("level.toml: ").unwrap().to_owned()
}

#[test]
fn each_is_told_with_its_line_its_key_and_the_cure() {
    let folder = folder();
    folder.write("cut.gltf", "{ \"asset\": ");
    let cases = [
        ("postion = [0, 0, 0]", "postion: unknown key; did you mean `position`?"),
        ("Position = [0, 0, 0]", "Position: unknown key; did you mean `position`?"),
        ("light = { knd = 'point' }", "light.knd: unknown key; did you mean `kind`?"),
        ("light = { kind = 'piont' }", "light.kind: there is no \"piont\"; did you mean `point`?"),
        ("light = 'point'", "light: expected `{ kind = \"point\" }`, not `'point'`"),
        ("light = { kind = 'directional', range = 1 }", "light.range: unknown key; there are `color`, `intensity`,"),
        ("light = { kind = 'spot', inner_angle = 50 }", "light.inner_angle: expected a number from 0 to 45, not `50`"),
        ("position = [1, 2]", "position: expected a list of 3 numbers within ±1e9, not `[1, 2]`"),
        ("position = [1, nan, 3]", "position: expected a list of 3 numbers"),
        ("scale = '2'", "scale: expected a number or a list of 3 numbers"),
        ("shape = { kind = 'sphere', radius = 0 }", "shape.radius: expected a number above 0"),
        ("material.color = '#12'\nshape.kind = 'box'", "material.color: expected a colour such as"),
        ("material = 'stone'\nshape.kind = 'box'", "material: there is no material \"stone\"; there are none"),
        ("model = 'gone.glb'", "model: gone.glb: No such file"),
        ("model = 'cut.gltf'", "model: cut.gltf: "),
        ("model = ''", "model: : it is not a file"),
        ("modle = 'square.gltf'\nanimation.clip = 'Slide'", "modle: unknown key; did you mean `model`?"),
        ("animation.clip = 'slide'\nmodel = 'square.gltf'", "animation.clip: the model has no clip \"slide\"; did you"),
        ("surfaces.Pain = {}\nmodel = 'square.gltf'", "surfaces.Pain: the model has no such material; did you mean"),
        ("surface.file = 'no.surface'\nshape.kind = 'box'", "surface.file: no.surface: No such file"),
        ("shape.kind = 'box'\nmodel = 'square.gltf'", "shape: give either `model` or `shape`"),
        ("collider = {}", "collider.kind: it is missing; the entity has no `model` or `shape` to fit"),
        ("parent = 'nobody'", "parent: there is no entity \"nobody\"; there are `é 1`"),
        ("parent = 'é 1'", "parent: \"é 1\" would be beneath itself"),
        ("parent_node = 'Sqare'\nparent = 'b'\n[entities.b]\nmodel = 'square.gltf'", "parent_node: there is no node"),
        ("properties.born = 2020-01-01", "properties.born: a property cannot be a date"),
    ];
    for (lines, expected) in cases {
        let text = format!("\u{feff}format_version = 1\r\n\r\n[entities.\"é 1\"]\r\n{}", lines.replace('\n', "\r\n"));
        let error = refusal(&folder, text);
        assert!(error.starts_with(&format!("line 4: entities.\"é 1\".{expected}")), "{error}");
    }
    let second_effect = "format_version = 1\n[[effects]]\nfile = 'dim.post'\n[[effects]]\nvalues = {}";
    assert_eq!(refusal(&folder, second_effect), "line 4: effects.2.file: it is missing; it names the shader");
    let syntax = refusal(&folder, "format_version = 1\n[fog]\ndensity = 0,5\n");
    assert!(syntax.starts_with("line 3: ") && syntax.ends_with(", in `density = 0,5`"), "{syntax}");
    assert_eq!(refusal(&folder, b"format_version = 1\n# Gr\xfcn"), "line 2: it is not UTF-8; save it in that encoding");
}

#[test]
fn a_newer_version_is_refused_by_name_whatever_else_it_has() {
    let folder = Folder::new();
    assert_eq!(
        refusal(&folder, "fog = 1\nformat_version = 2\n[portals]"),
        format!(
            "line 2: format_version: the file has format version 2, and Vulkiln {} reads up to version 1",
            env!("CARGO_PKG_VERSION")
        )
    );
    let other = refusal(&folder, "[package]\nname = 'game'");
    assert_eq!(other, "line 1: format_version: it is missing; a scene file begins with `format_version = 1`");
}

#[test]
fn the_limits_are_as_stated() {
    let folder = Folder::new();
    let entities = |count: usize, entry: &dyn Fn(usize) -> String| {
        let lines = (0..count).map(|number| format!("{number} = {{ {} }}\n", entry(number)));
        format!("format_version = 1\n[entities]\n{}", lines.collect::<String>())
    };
    let chain = |count| entities(count, &|it| it.checked_sub(1).map_or(String::new(), |it| format!("parent = '{it}'")));
    let boxes = |count| entities(count, &|it| format!("shape = {{ kind = 'plane', size = {} }}", it + 1));
    let nested = |depth| entities(1, &|_| format!("properties.a = {}1{}", "[".repeat(depth), "]".repeat(depth)));
    let repeated = |start: &str, count, line: fn(usize) -> String| {
        format!("format_version = 1\n{start}\n{}", String::from_iter((0..count).map(line)))
    };
    folder.write("it.post", "");
    let effects = |count| repeated("", count, |_| "[[effects]]\nfile = 'it.post'\n".into());
    let values = |count| repeated("[[effects]]\nfile = 'it.post'", count, |it| format!("values.v{it} = 1\n"));
    let materials = |count| repeated("[materials]", count, |it| format!("{it} = {{}}\n"));
    let far = |distance| entities(1, &|_| format!("position = [{distance}, 0, 0]"));
    for (fits, beyond, expected) in [
        (effects(64), effects(10_000), "at most 64"),
        (values(256), values(10_000), "at most 256"),
        (materials(4096), materials(50_000), "at most 4096"),
        (far("1e9"), far("1e30"), "position"),
        (chain(65), chain(66), "line 68: entities.65.parent: entities may be nested 64 deep"),
        (boxes(4096), boxes(4097), "at most 4096 different shapes"),
        (nested(16), nested(17), "line 3: entities.0.properties.a: lists and tables may be nested 16 deep"),
        (entities(20_000, &|_| String::new()), entities(20_001, &|_| String::new()), "at most 20000"),
        (nested(1), nested(100_000), "line 3: "),
        (format!("{}{}", nested(1), "#".repeat((8 << 20) - 100)), "#".repeat((8 << 20) + 1), "it is over 8 MiB"),
    ] {
        SceneFile::load(&folder.write("level.toml", fits)).unwrap();
        let error = refusal(&folder, beyond);
        assert!(error.contains(expected) && error.len() < 300, "{error}");
    }
}
