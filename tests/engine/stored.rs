//! What users have stored opens whole. The samples in `tests/stored` never change: a new version gets a new one.
//! The scene's is read in `scene_files`, and the pack's in `shipping`.

use std::path::{Path, PathBuf};

use vulkiln::app::{Bindings, Control};
use vulkiln::device::testing::RecordingDriver;
use vulkiln::prelude::*;

pub fn samples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored")
}

fn with_samples(check: impl FnOnce(&mut Context)) {
    let app = App::new("").data_folder(samples()).asset_folder(samples()).cache_folder(None);
    let run = app.device(|| RecordingDriver::default().device()).headless(|_| Ok(|_: &mut Context, _| Ok(())));
    check(run.unwrap().context());
}

#[test]
fn a_saved_game_and_rebound_controls() {
    with_samples(|Context { storage, input, .. }| {
        assert_eq!(storage.load("save-1").unwrap(), Some((u64::MAX, 0.1f32, "été".to_owned(), None::<u8>)));
        ["fire", "jump"].into_iter().for_each(|action| input.bind(action, Key::A));
        input.set_bindings(storage.load::<Bindings>("bindings-1").unwrap().unwrap());
        assert_eq!(input.controls("fire"), [Control::from(Button::Left), Pad::RightTrigger.on(1)]);
        assert_eq!(input.controls("jump"), [Control::from(Key::Space), Pad::South.into()]);
    });
}

#[test]
fn values_that_were_saved_as_a_shaders_defaults() {
    use vulkiln::shader::{Compiler, NoIncludes, Options, Source};
    let host = "#version 450\nstruct Surface { vec4 base_color; };\n#pragma export Surface
        layout(location = 0) out vec4 color;
        void surface(inout Surface s);
        void main() { Surface s = Surface(vec4(1)); surface(s); color = s.base_color; }";
    let (host, guest) =
        (Source::new("host.frag", host), Source::new("it.surface", include_str!("../stored/defaults.surface")));
    let shader = Compiler::new().compile_hosted(host, guest, &Options::new(), &mut NoIncludes).unwrap();
    let (uniforms, grain) = (&shader.parameters().uniforms, &shader.parameters().textures[0]);
    let expected: [(_, &[f64]); _] = [
        ("wear", &[0.25]),
        ("tint", &[0.5, 0.125, 0.0]),
        ("layers", &[-3.0]),
        ("seed", &[7.0]),
        ("is_wet", &[1.0]),
        ("turn", &[0.0, 1.0, -1.0, 0.0]),
        ("weights", &[1.0, 0.5]),
    ];
    assert_eq!(Vec::from_iter(uniforms.iter().map(|it| (it.name.as_str(), it.value.components()))), expected);
    assert_eq!((uniforms[0].range, uniforms[0].step, uniforms[1].color), (Some([0.0, 2.0]), Some(0.05), true));
    assert_eq!((grain.file.as_deref(), grain.nearest), (Some(Path::new("paint.png")), true));
}
