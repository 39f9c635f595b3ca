//! `-fsyntax-only` for any kind of program. One that is not a whole stage is compiled in the engine's hosts.

use std::path::{Path, PathBuf};

use vulkiln_shader::program::{Channel, Kind, Outline};
use vulkiln_shader::{Compiler, Diagnostics, Includer, Options, Source, TargetEnv};
use vulkiln_shader_library as library;

/// What a file that is not an ordinary shader turns out to be.
pub enum Program {
    Guest(Kind, Outline),
    /// Functions for others to include.
    Generic,
    /// It has no `#version`, and cannot be preprocessed.
    Broken(Diagnostics),
}

/// What is learnt of a file that has no errors.
#[derive(Default)]
pub struct Checked {
    pub warnings: Diagnostics,
    /// The pictures and toys that it reads when it runs.
    pub named_files: Vec<PathBuf>,
}

/// One of the engine's shaders.
pub struct Host(PathBuf);

impl Host {
    fn new(name: &str) -> Host {
        Host(Path::new(library::NAME).join(name))
    }

    pub fn source(&self) -> Source<'_> {
        Source::new(&self.0, library::embedded(&self.0).unwrap_or_default())
    }
}

impl Program {
    /// The fragment shader that hosts a guest, with its options.
    pub fn last_host(&self, options: &Options) -> Option<(Host, Options)> {
        let Program::Guest(kind, outline) = self else { return None };
        let (hosts, options) = hosts(*kind, outline, options.clone().target(TargetEnv::default()));
        Some((Host::new(hosts.last()?), options))
    }

    /// `None` for an ordinary shader.
    pub fn of(
        source: Source<'_>,
        text: &[u8],
        options: &Options,
        compiler: &mut Compiler,
        includer: &mut dyn Includer,
    ) -> Option<Program> {
        let has_version = || text.split(|&byte| byte == b'\n').any(|line| line.trim_ascii().starts_with(b"#version"));
        match (!source.is_spirv()).then(|| compiler.outline(source, options, includer))? {
            Ok(outline) if let Some(kind) = outline.kind => Some(Program::Guest(kind, outline)),
            _ if has_version() => None,
            Ok(outline) => (!outline.mentions("main")).then_some(Program::Generic),
            Err(errors) => Some(Program::Broken(errors)),
        }
    }

    pub fn check(
        self,
        source: Source<'_>,
        options: &Options,
        compiler: &mut Compiler,
        includer: &mut dyn Includer,
    ) -> Result<Checked, Diagnostics> {
        let options = options.clone().target(TargetEnv::default()).messages(false);
        let (kind, outline) = match self {
            Program::Guest(kind, outline) => (kind, outline),
            Program::Generic => {
                let warnings = compiler.compile_module(source, &options, includer)?.warnings().clone();
                return Ok(Checked { warnings, ..Checked::default() });
            }
            Program::Broken(errors) => return Err(errors),
        };
        let (hosts, options) = hosts(kind, &outline, options);
        let mut checked = Checked::default();
        for channel in outline.channels.into_iter().flatten() {
            if let Channel::File(file) = channel {
                checked.named_files.push(file);
            }
        }
        for host in hosts {
            let shader = compiler.compile_hosted(Host::new(host).source(), source, &options, includer)?;
            checked.named_files.extend(shader.parameters().textures.iter().filter_map(|texture| texture.file.clone()));
            checked.warnings = shader.warnings().clone();
        }
        Ok(checked)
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
