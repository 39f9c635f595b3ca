//! A small engine for users' programs: a colour pass whose blending follows the outline, and a shadow pass.

use vulkiln_device::{Blend, Compare, Format, GraphicsState};
use vulkiln_live::{Library, LivePipeline, Pipelines, Program, UserProgram};

const FILES: &[(&str, &[u8])] = &[
    ("plain.vert", b"#version 460\nvoid main() { gl_Position = vec4(0.0); }\n"),
    (
        "hooked.vert",
        b"#version 460\nvoid vertex(inout vec4 p);\nvoid main() { vec4 p = vec4(0); vertex(p); gl_Position = p; }\n",
    ),
    (
        "color.frag",
        b"#version 460\nlayout(location = 0) out vec4 result;\nvoid surface(inout vec4 c);\n\
          void main() { vec4 c = vec4(SHADE); surface(c); result = c; }\n",
    ),
];

static ENGINE: Library = Library::new("engine", "", FILES).trusted();

/// A program that paints `color`, after the lines of `before`.
pub fn surface(before: &str, color: impl std::fmt::Display) -> String {
    format!("{before}\nvoid surface(inout vec4 c) {{ c += vec4({color}); }}\n")
}

/// Each `shade` is another variant.
pub fn color_pass(pipelines: &mut Pipelines, program: &UserProgram, shade: u32) -> LivePipeline {
    pipelines.hosted(program, move |outline, guest| {
        let program = Program::graphics(ENGINE.file("plain.vert"), ENGINE.file("color.frag").hosting(guest));
        let blend = if outline.surface.blend { Blend::ALPHA } else { Blend::REPLACE };
        Some((program.define("SHADE", shade.to_string()), GraphicsState::new().color(Format::Rgba8Unorm, blend)))
    })
}

pub fn shadow_pass(pipelines: &mut Pipelines, program: &UserProgram) -> LivePipeline {
    pipelines.hosted(program, |outline, guest| {
        let hooked = outline.defines("vertex").then(|| ENGINE.file("hooked.vert").hosting(guest));
        let program = Program::vertex(hooked.unwrap_or(ENGINE.file("plain.vert")));
        (!outline.surface.no_shadow)
            .then(|| (program, GraphicsState::new().depth(Format::Depth32Float, Compare::Less, true)))
    })
}
