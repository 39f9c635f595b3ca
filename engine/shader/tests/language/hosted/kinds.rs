//! Pragmas, toys and trees of effects.

use std::io;

use vulkiln_shader::program::{Channel, Filter, Kind, Outline};
use vulkiln_shader::{
    Compiler, IncludeRequest, IncludedFile, MessageStyle, Optimization, Options, Shader, Source, TargetEnv,
};

use crate::{disassemble, validate};

type Files<'a> = &'a [(&'a str, &'a str)];

fn includer(files: Files<'_>) -> impl FnMut(IncludeRequest<'_>) -> io::Result<IncludedFile> {
    |request: IncludeRequest<'_>| {
        let file = files.iter().find(|file| file.0 == request.name).ok_or(io::ErrorKind::NotFound)?;
        Ok(IncludedFile::new(file.0, file.1))
    }
}

/// The first file is the program.
fn outline(files: Files<'_>) -> Result<Outline, String> {
    let outline = Compiler::new().outline(Source::new(files[0].0, files[0].1), &Options::new(), &mut includer(files));
    outline.map_err(|errors| errors.render(MessageStyle::Short))
}

fn compile(host: &str, files: Files<'_>) -> Result<Shader, String> {
    let host = format!("#version 460\nlayout(location = 0) out vec4 color;\n{host}");
    let (host, guest) = (Source::new("host.frag", &host), Source::new(files[0].0, files[0].1));
    let options = Options::new().define("HOST_ONLY", "1").optimization(Optimization::Speed);
    let shader = Compiler::new().compile_hosted(host, guest, &options, &mut includer(files));
    shader
        .inspect(|shader| validate(shader, TargetEnv::Vulkan1_3).unwrap())
        .map_err(|errors| errors.render(MessageStyle::Short))
}

const EFFECTS: &str = "vec4 effect(vec2 uv); void main() { color = effect(vec2(1.0, 2.0)); }";
const TOYS: &str = "#pragma guest_version 300 es
    layout(push_constant) uniform Inputs { float iTime; };
    #pragma export iTime
    void mainImage(out vec4, vec2); void main() { mainImage(color, gl_FragCoord.xy); }";

#[test]
fn an_outline_has_the_pragmas_and_names() {
    let text = "#pragma surface unlit, mask\n#pragma surface no_shadow\n#include \"hooks\"
        void declared(); layout(std140) uniform Block { float x; };
        #if 0\nvoid light() {}\n#endif\nvoid surface(inout Surface s) { if (f(x)) { discard; } }";
    let found = outline(&[("a.glsl", text), ("hooks", "void vertex(inout Vertex v) {}")]).unwrap();
    let modes = found.surface;
    assert_eq!(
        (found.kind, modes.unlit, modes.mask, modes.no_shadow, modes.blend),
        (Some(Kind::Surface), true, true, true, false)
    );
    assert_eq!(
        ["vertex", "surface", "light", "declared", "layout", "f"].map(|name| found.defines(name)),
        [true, true, false, false, false, false]
    );
    assert!(found.mentions("discard") && !found.mentions("light"));

    let toy =
        "#pragma channel0 \"a b.png\" nearest clamp\n#ifdef GL_ES\n#pragma channel3 self\n#endif\nvoid mainImage() {}";
    let found = outline(&[("toys/a.frag", toy)]).unwrap();
    assert_eq!(found.channels, [Some(Channel::File("toys/a b.png".into())), None, None, Some(Channel::Own)]);
    assert_eq!(
        (found.kind, found.sampling[0].filter, found.sampling[0].repeat),
        (Some(Kind::Toy), Some(Filter::Nearest), Some(false))
    );
    assert_eq!(outline(&[("A.POST", "")]).unwrap().kind, Some(Kind::Post));
    assert_eq!(outline(&[("a.frag", "#version 460\nvoid mainImage() {} void main() {}")]).unwrap().kind, None);
}

#[test]
fn a_wrong_pragma_is_an_error_with_its_place() {
    for (pragma, message) in [
        ("surface shiny", "a:1:17: error: expected a mode, found `shiny`"),
        ("surface blend additive", "a:1:1: error: a surface cannot be both"),
        ("channel4 self", "a:1:1: error: the channels are"),
        ("channel0 sky", "a:1:18: error: expected a file's name in quotes"),
        ("channel0 self blurry", "a:1:23: error: expected `cube`"),
        ("post later", "a:1:14: error: expected `after_tonemap`"),
        ("child \"a\"", "a:1:15: error: expected a name for the child"),
        ("common \"missing\"", "a:1:16: error: cannot include `missing`"),
        ("child again \"a\"", "error: `a` is among its own children"),
    ] {
        let found = outline(&[("a", &format!("#pragma {pragma}\n"))]).unwrap_err();
        assert!(found.contains(message), "{found}");
    }
}

#[test]
fn a_tree_of_effects_is_one_shader_with_its_names_apart() {
    let shifted = "float helper() { return 10.0; } vec4 effect(vec2 uv) { return vec4(uv + helper(), 0, 0); }";
    let middle = "#pragma child inner \"shifted\"\nvec4 effect(vec2 uv) { return inner(uv.yx) * 2.0; }";
    let root = "#pragma child a \"middle\"\n#pragma child b \"shifted\"\n#ifdef HOST_ONLY\n#error\n#endif
        float helper() { return 100.0; } vec4 effect(vec2 uv) { return a(uv) + b(uv * 3.0) + helper(); }";
    let text = disassemble(&compile(EFFECTS, &[("root", root), ("middle", middle), ("shifted", shifted)]).unwrap());
    // (2 + 10) * 2 + (3 + 10) + 100, and (1 + 10) * 2 + (6 + 10) + 100.
    assert!(text.is_none_or(|text| text.contains("%float_137 %float_138 %float_100 %float_100")));

    let leaf =
        "uniform float gain = 2.0; uniform sampler2D map; vec4 effect(vec2 uv) { return texture(map, uv) * gain; }";
    let shader = compile(EFFECTS, &[("root", root), ("middle", middle), ("shifted", leaf)]).unwrap();
    let names: Vec<_> = shader.parameters().uniforms.iter().map(|uniform| uniform.name.as_str()).collect();
    assert_eq!((names, shader.parameters().textures[0].name.as_str()), (vec!["a.inner.gain", "b.gain"], "a.inner.map"));
    let broken = compile(EFFECTS, &[("middle", middle), ("shifted", "\nvec4 effects() { return vec4(0); }")]);
    assert_eq!(broken.unwrap_err(), "shifted:2:35: error: this file must define `vec4 effect(vec2)`\n");
}

#[test]
fn a_toy_has_the_words_and_macros_of_es_300() {
    let toy = "#pragma common \"common\"
        #if __VERSION__ != 300 || !defined(GL_ES) || HW_PERFORMANCE != 1\n#error\n#endif
        precision mediump float;
        uniform float iTime;
        vec4 texture2D(sampler2D sampler, vec2 buffer) { return texture(sampler, buffer); }
        void mainImage(inout vec4 c, const in vec2 p) { lowp float shared = fma(p.x, SPEED, iTime); c += shared * shared; }";
    let common = "#define SPEED 2\nfloat fma(float a, float b, float c) { return a * b - c; }";
    let shader = compile(TOYS, &[("toy", toy), ("common", common)]).unwrap();
    assert!(shader.parameters().uniforms.is_empty() && shader.reflection().push_constants.as_ref().unwrap().used);
    assert!(disassemble(&shader).is_none_or(|text| !text.contains("Relaxed") && !text.contains("Fma")));
}

#[test]
fn a_guests_index_stays_inside_its_array() {
    let toy = "void mainImage(out vec4 c, vec2 p) { float a[3] = float[](1., 2., 3.); int i = 7; c = vec4(a[i], a[-i], 0, 0); }";
    let text = disassemble(&compile(TOYS, &[("toy", toy)]).unwrap());
    assert!(text.is_none_or(|text| text.contains("%float_3 %float_1 %float_0 %float_0")));
}
