//! Each compiler, set up as a program that compiles many shaders would keep it: from text to SPIR-V for Vulkan 1.3.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use clap::ValueEnum;
use naga::back::spv;
use naga::front::glsl;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use shaderc::{OptimizationLevel, ShaderKind};
use vulkiln_shader::{FileIncluder, Optimization, Options, Source, Stage};

use crate::corpus::{self, Shader};

/// Returns the words of the module, or `None` if the shader is refused.
pub type Compile = Box<dyn FnMut(&Shader) -> Option<Vec<u32>>>;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Peer {
    Glslang,
    /// glslang followed by spirv-opt, as `glslc -O` runs them.
    GlslangOpt,
    Naga,
}

impl Peer {
    pub fn name(self) -> &'static str {
        match self {
            Peer::Glslang => "glslang",
            Peer::GlslangOpt => "glslang -O",
            Peer::Naga => "naga",
        }
    }

    pub fn start(self) -> Compile {
        match self {
            Peer::Glslang => glslang(OptimizationLevel::Zero),
            Peer::GlslangOpt => glslang(OptimizationLevel::Performance),
            Peer::Naga => naga(),
        }
    }
}

pub fn vulkiln(optimization: Optimization) -> Compile {
    let (mut compiler, options) = (vulkiln_shader::Compiler::new(), Options::new().optimization(optimization));
    Box::new(move |shader| {
        let source = Source::new(&shader.path, &shader.text).stage(shader.stage);
        Some(compiler.compile(source, &options, &mut FileIncluder::new()).ok()?.spirv().to_vec())
    })
}

fn glslang(level: OptimizationLevel) -> Compile {
    let compiler = shaderc::Compiler::new().expect("libshaderc starts");
    let options = shaderc_options(level);
    Box::new(move |shader| {
        let name = shader.path.to_string_lossy();
        let module = compiler.compile_into_spirv(&shader.text, kind(shader.stage)?, &name, "main", Some(&options));
        Some(module.ok()?.as_binary().to_vec())
    })
}

fn shaderc_options(level: OptimizationLevel) -> shaderc::CompileOptions<'static> {
    let mut options = shaderc::CompileOptions::new().expect("libshaderc starts");
    options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_3 as u32);
    options.set_optimization_level(level);
    options.set_include_callback(|name, _, from, _| {
        let path = Path::new(from).with_file_name(name);
        let content = corpus::read(&path).map_err(|error| error.to_string())?;
        Ok(shaderc::ResolvedInclude { resolved_name: path.to_string_lossy().into_owned(), content })
    });
    options
}

fn kind(stage: Stage) -> Option<ShaderKind> {
    Some(match stage {
        Stage::Vertex => ShaderKind::Vertex,
        Stage::TessellationControl => ShaderKind::TessControl,
        Stage::TessellationEvaluation => ShaderKind::TessEvaluation,
        Stage::Geometry => ShaderKind::Geometry,
        Stage::Task => ShaderKind::Task,
        Stage::Mesh => ShaderKind::Mesh,
        Stage::Fragment => ShaderKind::Fragment,
        Stage::Compute => ShaderKind::Compute,
        Stage::RayGeneration => ShaderKind::RayGeneration,
        Stage::Intersection => ShaderKind::Intersection,
        Stage::AnyHit => ShaderKind::AnyHit,
        Stage::ClosestHit => ShaderKind::ClosestHit,
        Stage::Miss => ShaderKind::Miss,
        Stage::Callable => ShaderKind::Callable,
        _ => return None,
    })
}

fn naga() -> Compile {
    // Its writer needs the validator's analysis, but none of the optional checks.
    let start = || {
        let options = spv::Options { lang_version: (1, 6), ..spv::Options::default() };
        let writer = spv::Writer::new(&options).expect("naga writes SPIR-V 1.6");
        (glsl::Frontend::default(), Validator::new(ValidationFlags::empty(), Capabilities::all()), writer)
    };
    let mut state = start();
    Box::new(move |shader| {
        let stage = match shader.stage {
            Stage::Vertex => naga::ShaderStage::Vertex,
            Stage::Fragment => naga::ShaderStage::Fragment,
            Stage::Compute => naga::ShaderStage::Compute,
            _ => return None,
        };
        let (frontend, validator, writer) = &mut state;
        // It panics on some shaders, which counts as refusing them.
        let result = catch_unwind(AssertUnwindSafe(|| {
            let module = frontend.parse(&stage.into(), &shader.text).ok()?;
            let analysis = validator.validate(&module).ok()?;
            let mut words = Vec::new();
            writer.write(&module, &analysis, None, &None, &mut words).ok()?;
            Some(words)
        }));
        let words = result.ok().flatten();
        if words.is_none() {
            state = start();
        }
        words
    })
}
