//! Takes a shader through each back end. An input is two bytes that choose the stage and the options, and the source.

use std::path::Path;

use vulkiln_shader::registers::Subject;
use vulkiln_shader::{
    Compiler, DebugInfo, Diagnostics, IncludeRequest, IncludedFile, Includer, MessageStyle, Optimization, Options,
    Source, Stage, TargetEnv,
};

use crate::{findings, validator};

pub const HEADER: usize = 2;

/// The last stands for a user's program, inside [`HOST`].
const EXTENSIONS: [&str; 15] = [
    "vert", "frag", "comp", "geom", "tesc", "tese", "mesh", "task", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall",
    "guest",
];

pub const HOST: &str = "#version 450
    layout(push_constant) uniform Frame { vec3 iResolution; float iTime; vec4 iMouse; int iFrame; };
    layout(set = 0, binding = 0) uniform sampler2D iChannel0;
    layout(location = 0) out vec4 color;
    #pragma export iResolution iTime iMouse iFrame iChannel0
    void mainImage(out vec4 result, vec2 position);
    void main() { mainImage(color, gl_FragCoord.xy); }";

/// The header for a file, if it is a shader.
pub fn header(path: &Path, text: &[u8]) -> Option<[u8; HEADER]> {
    let is_guest = String::from_utf8_lossy(text).contains("mainImage");
    let extension = if is_guest { "guest" } else { Stage::from_path(path)?.extension() };
    Some([EXTENSIONS.iter().position(|it| *it == extension)? as u8, 0])
}

/// Answers with the source itself, which may then include itself again.
struct Mirror<'a>(&'a [u8]);

impl Includer for Mirror<'_> {
    fn include(&mut self, request: IncludeRequest<'_>) -> std::io::Result<IncludedFile> {
        Ok(IncludedFile::new(request.name, if request.name == "self" { self.0 } else { b"" }))
    }
}

fn options(switches: u8) -> Options {
    let is_on = |bit: u8| switches >> bit & 1 == 1;
    let options = Options::new()
        .verify(true)
        .optimization(if is_on(0) { Optimization::Speed } else { Optimization::None })
        .debug_info(if is_on(1) && is_on(2) { DebugInfo::Variables } else { DebugInfo::None })
        .target(if is_on(3) { TargetEnv::Vulkan1_0 } else { TargetEnv::Vulkan1_3 });
    let options = options.auto_bind(is_on(4)).auto_locations(is_on(4)).zero_initialize(is_on(5)).nan_clamp(is_on(5));
    options.invert_y(is_on(6)).flip_frag_y(is_on(6)).live_numbers(is_on(7)).guard_loops(is_on(7)).messages(is_on(7))
}

pub fn try_all(input: &[u8]) {
    let Some((&[kind, switches], text)) = input.split_first_chunk() else { return };
    let (extension, options) = (EXTENSIONS[usize::from(kind) % EXTENSIONS.len()], options(switches));
    let (name, mut compiler) = (format!("shader.{extension}"), Compiler::new());
    let (source, host, includer) = (Source::new(&name, text), Source::new("host.frag", HOST), &mut Mirror(text));
    let refused = |errors: Diagnostics| {
        let first = errors.render(MessageStyle::Short);
        if errors.to_string().contains("error: internal error") && !text.windows(8).any(|it| it == b"internal") {
            findings::report(input, &first);
        }
    };
    findings::catch(input, || {
        let (shader, subject) = match extension {
            "guest" => {
                _ = compiler.outline(source, &options, includer).map_err(refused);
                (compiler.compile_hosted(host, source, &options, includer), Subject::hosted(host, source))
            }
            _ => (compiler.compile(source, &options, includer), Subject::stage(source)),
        };
        let Ok(shader) = shader.map_err(refused) else { return };
        validator::check(input, shader.spirv());
        _ = compiler.compile_registers(subject.traced(switches & 2 != 0), &options, includer).map_err(refused);
        if extension != "guest" {
            _ = compiler.decompile(source, &options, includer).map_err(refused);
        }
    });
}
