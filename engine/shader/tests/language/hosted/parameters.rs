//! Loose uniforms. Offsets are worked out from the rules of std140.

use vulkiln_shader::program::{PARAMETERS, SaveError, Value, with_defaults};
use vulkiln_shader::reflect::ResourceKind;
use vulkiln_shader::{MessageStyle, Options};

use super::{SHADE, errors, hosted};

fn words(data: &[u8]) -> Vec<u32> {
    data.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect()
}

#[test]
fn uniforms_are_gathered_with_their_defaults() {
    let guest = "uniform float wear = 0.25, time;
        uniform vec3 tint = vec3(1, 2, 3);
        uniform bool on = true;
        uniform mat2 turn = mat2(4.0);
        uniform int steps[] = int[](-1, 7);
        uniform sampler2D unused, grain;
        void shade(out vec4 c, vec2 p) { c = texture(grain, turn * p) * wear + (on ? tint.x : steps[int(time)]); }";
    let shader = hosted(guest, &Options::new().parameter_bindings(2, 3));
    let f = f32::to_bits;
    let rows = [
        [f(0.25), 0, 0, 0],
        [f(1.0), f(2.0), f(3.0), 1],
        [f(4.0), 0, 0, 0],
        [0, f(4.0), 0, 0],
        [u32::MAX, 0, 0, 0],
        [7, 0, 0, 0],
    ];
    assert_eq!(words(&shader.parameters().data), rows.concat());
    let resources = &shader.reflection().resources;
    let ResourceKind::UniformBuffer(block) = &resources[0].kind else { panic!("{resources:?}") };
    assert_eq!(block.members.iter().map(|member| member.offset).collect::<Vec<_>>(), [0, 4, 16, 28, 32, 64]);
    let textures = &shader.parameters().textures;
    let bound: Vec<_> = resources.iter().map(|it| (it.name.as_str(), it.set, it.binding, it.used)).collect();
    assert_eq!(
        bound,
        [(PARAMETERS, 2, 3, true), (&textures[0].resource, 2, 4, false), (&textures[1].resource, 2, 5, true)]
    );
    let shown: Vec<_> = shader.parameters().uniforms.iter().map(|it| format!("{} = {}", it.name, it.value)).collect();
    assert_eq!(
        shown.join("; "),
        "wear = 0.25; time = 0.0; tint = vec3(1.0, 2.0, 3.0); on = true; turn = mat2(4.0, 0.0, 0.0, 4.0); steps = int[2](-1, 7)"
    );
}

#[test]
fn comments_shape_the_controls() {
    let guest = format!(
        "// How worn it is. @step(0.5)
        uniform float wear; // @range(-1, 2.5) Mail me @home.
        uniform vec3 tint = vec3(0.5,
            0.5, 0.5); /* @color */
        uniform sampler2D grain; // @file(\"maps/grain (1).png\") @linear
        uniform float wrong; // @range(2, 1) @colr
        {SHADE}"
    );
    let shader = hosted(&guest, &Options::new());
    let ([wear, tint, wrong], [grain]) = (&shader.parameters().uniforms[..], &shader.parameters().textures[..]) else {
        panic!()
    };
    assert_eq!((wear.range, wear.step, wear.color, wear.line), (Some([-1.0, 2.5]), Some(0.5), false, 2));
    assert_eq!(wear.description, "How worn it is. Mail me @home.");
    assert_eq!((tint.color, tint.range, wrong.range, wrong.color), (true, None, None, false));
    assert_eq!(
        (grain.file.as_deref(), grain.linear, grain.clamp),
        (Some("folder/maps/grain (1).png".as_ref()), true, false)
    );
    assert_eq!(
        shader.warnings().render(MessageStyle::Short),
        "folder/guest.glsl:6:33: warning: expected `@range(least, most)`, with the smaller number first\n\
         folder/guest.glsl:6:46: warning: `@colr` means nothing; did you mean `@color`?\n"
    );
}

#[test]
fn uniforms_that_no_control_could_set_are_refused() {
    for (declaration, message) in [
        ("struct S { float x; }; uniform S s;", "a uniform here cannot be `S`"),
        ("uniform sampler2D many[2];", "a uniform here cannot be `sampler2D[2]`"),
        ("uniform float open[];", "a uniform here cannot be `float[]`"),
        ("uniform float a; uniform float b = a;", "a uniform's default must be a constant"),
        ("uniform vec4 many[1024], more;", "the uniforms take more than 16384 bytes"),
        ("uniform float a; void f() { a = 1.0; }", "`a` cannot be written"),
    ] {
        let found = errors(&format!("{declaration} {SHADE}"));
        assert!(found.contains(message) && found.lines().count() == 1, "{found}");
    }
}

#[test]
fn defaults_are_saved_in_any_encoding_and_nothing_else_changes() {
    let source = |[a, b, c]: [&str; 3]| {
        format!(
            "#define HALF (1.0 / 2.0)\r\n// Déjà 𝄞\r\nuniform float a  =  {a} , b{b}; // x\r\nuniform ivec2 c[1] = {c};\runiform float d = .50;\n{SHADE}"
        )
    };
    let (before, after) =
        (source(["HALF * HALF", "", "{ ivec2(\r\n1) }"]), source(["0.1", " = -3.0", "ivec2[1](ivec2(4, 5))"]));
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{FEFF}{text}").into(),
        |text| text.chars().map(|letter| u8::try_from(letter).unwrap_or(b'?')).collect(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let shader = hosted(encode(&before), &Options::new());
        let values = [Value::from(0.1), Value::from(-3), Value::from([4, 5]), Value::from(0.5)];
        let edits: Vec<_> = shader.parameters().uniforms.iter().zip(&values).collect();
        assert_eq!(with_defaults(&encode(&before), &edits), Ok(encode(&after)));
        assert_eq!(with_defaults(&encode(&after), &edits), Err(SaveError::Changed("folder/guest.glsl".into())));
    }
    let text = format!("#define SLIDER(name) uniform float name = 1.0\nSLIDER(a);\n{SHADE}");
    let saved =
        with_defaults(text.as_bytes(), &[(&hosted(&text, &Options::new()).parameters().uniforms[0], &2.0.into())]);
    assert_eq!(saved, Err(SaveError::InMacro("a".into())));
}

#[test]
fn values_are_parsed_converted_and_fitted() {
    let converted = |text, like: Value| {
        Value::parse(text).and_then(|it| it.converted_to(&like)).map_or_else(|it| it.to_string(), |it| it.to_string())
    };
    let color = || Value::from([0.0; 3]);
    assert_eq!(converted(" 1, .5 ,-2e1", color()), "vec3(1.0, 0.5, -20.0)");
    assert_eq!(converted("vec3(0.25)", color()), "vec3(0.25, 0.25, 0.25)");
    // sRGB's 188 is 0.5029 in linear light.
    assert!(converted("#FFbc00", color()).starts_with("vec3(1.0, 0.50288"));
    assert_eq!(converted("TRUE", false.into()), "true");
    assert_eq!(converted("4294967295", 0u32.into()), "4294967295u");
    assert_eq!(converted("1,2", color()), "`vec3` takes 3 numbers, not 2");
    assert_eq!(converted("1.5", 0.into()), "`int` cannot hold 1.5");
    assert_eq!(converted("-1", 0u32.into()), "`uint` cannot hold -1");
    assert_eq!(converted("nan", 0.0.into()), "`nan` is not a number, `true` or `false`");
    assert_eq!(Value::from([0.25, 1.75]).fitted_to(&[7, 8, 9].into()), [0, 2, 9].into());
    assert_eq!(Value::from(0.5).fitted_to(&color()), [0.5; 3].into());
}
