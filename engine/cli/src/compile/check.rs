//! `-fsyntax-only` for any kind of program. One that is not a whole stage is compiled in the engine's hosts.

use std::path::Path;

use vulkiln_shader::program::{Kind, Outline};
use vulkiln_shader::{Compiler, Diagnostics, Includer, Options, Source, TargetEnv};

use super::library;

/// What a file that is not an ordinary shader turns out to be.
pub enum Program {
    Guest(Kind, Outline),
    /// Functions for others to include.
    Generic,
    /// It has no `#version`, and cannot be preprocessed.
    Broken(Diagnostics),
}

impl Program {
    /// `None` for an ordinary shader.
    pub fn of(
        source: Source<'_>,
        text: &[u8],
        options: &Options,
        compiler: &mut Compiler,
        includer: &mut dyn Includer,
    ) -> Option<Program> {
        let has_version = || text.split(|&byte| byte == b'\n').any(|line| line.trim_ascii().starts_with(b"#version"));
        match compiler.outline(source, options, includer) {
            Ok(outline) if let Some(kind) = outline.kind => Some(Program::Guest(kind, outline)),
            _ if has_version() => None,
            Ok(outline) => (!outline.mentions("main")).then_some(Program::Generic),
            Err(errors) => Some(Program::Broken(errors)),
        }
    }

    /// Returns the warnings.
    pub fn check(
        self,
        source: Source<'_>,
        options: &Options,
        compiler: &mut Compiler,
        includer: &mut dyn Includer,
    ) -> Result<Diagnostics, Diagnostics> {
        let options = options.clone().target(TargetEnv::default()).messages(false);
        let (kind, outline) = match self {
            Program::Guest(kind, outline) => (kind, outline),
            Program::Generic => return Ok(compiler.compile_module(source, &options, includer)?.warnings().clone()),
            Program::Broken(errors) => return Err(errors),
        };
        let (hosts, options) = hosts(kind, &outline, options);
        let mut warnings = Diagnostics::default();
        for host in hosts {
            let path = Path::new(library::NAME).join(host);
            let host = Source::new(&path, library::embedded(&path).unwrap_or_default());
            warnings = compiler.compile_hosted(host, source, &options, includer)?.warnings().clone();
        }
        Ok(warnings)
    }
}

/// The stages that call a program's functions, and the options that the renderer gives them.
fn hosts(kind: Kind, outline: &Outline, options: Options) -> (&'static [&'static str], Options) {
    match kind {
        Kind::Toy => {
            let define = |options: Options, channel: usize| {
                options.define(
                    format!("CHANNEL{channel}"),
                    if outline.sampling[channel].cube { "samplerCube" } else { "sampler2D" },
                )
            };
            (&["toy/host.frag"], (0..outline.sampling.len()).fold(options.zero_initialize(true), define))
        }
        Kind::Particles => {
            let optional = [("CUSTOM_UPDATE", "update"), ("CUSTOM_LOOK", "look")];
            let chosen = optional.into_iter().filter(|(_, function)| outline.defines(function));
            let options = chosen.fold(options, |options, (name, _)| options.define(name, ""));
            (&["particles/simulate.comp", "particles/draw.frag"], options)
        }
        Kind::Surface => {
            let optional = [
                ("CUSTOM_VERTEX", outline.defines("vertex")),
                ("CUSTOM_LIGHT", outline.defines("light")),
                ("READS_SCENE", outline.surface.blend || outline.surface.additive),
            ];
            let chosen = optional.into_iter().filter_map(|(name, wanted)| wanted.then_some(name));
            let options = ["SHADED", "CUSTOM", "SUN", "UV0"]
                .into_iter()
                .chain(chosen)
                .fold(options, |options, name| options.define(name, ""));
            let hosts = &["mesh/mesh.vert", "mesh/forward.frag"];
            (&hosts[usize::from(!outline.defines("vertex"))..], options)
        }
        Kind::Sprite => (&["canvas/sprite.frag"], options.define("BOUNDED", "").define("HOSTED", "")),
        _ => (&["post/effect.frag"], options),
    }
}
