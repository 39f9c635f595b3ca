//! glslc's command line. It is parsed by hand: its flags have one dash, joined values, and an order that matters.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap_lex::OsStrExt;
use vulkiln_shader::{
    DebugInfo, FileIncluder, Optimization, Options, Profile, ResourceClass, SpirvVersion, Stage, TargetEnv, Version,
    Warnings,
};

use super::messages::{Color, MessageFormat};
use super::output::WordFormat;
use super::settings;

/// What is wrong with a command line.
pub struct Usage(pub String);

#[derive(Default)]
pub struct Arguments {
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    pub product: Product,
    /// `-c`: outputs are named after their inputs.
    pub separately: bool,
    pub word_format: Option<WordFormat>,
    pub write_dependencies: bool,
    pub dependency_file: Option<PathBuf>,
    pub dependency_target: Option<OsString>,
    pub includer: FileIncluder,
    pub message_format: MessageFormat,
    pub color: Color,
    options: Options,
    silent: bool,
    /// In the order given, each for one stage or for all.
    binding_bases: Vec<(Option<Stage>, ResourceClass, u32)>,
    next_stage: Option<Stage>,
    next_entry_point: Option<String>,
    next_is_glsl: bool,
}

pub struct Input {
    pub path: PathBuf,
    pub stage: Option<Stage>,
    pub entry_point: Option<String>,
}

/// Of several flags, the one that stops earliest wins: the greatest here.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Product {
    #[default]
    Spirv,
    Assembly,
    Registers,
    Nothing,
    Preprocessed,
    Dependencies,
    Version,
    Help,
}

type Rest = std::iter::Peekable<std::vec::IntoIter<OsString>>;

impl Arguments {
    /// `target` holds unless `--target-env` is given.
    pub fn parse(arguments: Vec<OsString>, target: TargetEnv) -> Result<Arguments, Usage> {
        let mut parsed = Arguments { options: Options::new().target(target), ..Arguments::default() };
        let mut rest = arguments.into_iter().peekable();
        while let Some(argument) = rest.next() {
            if argument == "--" {
                rest.try_for_each(|path| parsed.input(path.into()))?;
            } else if argument == "-" || !argument.starts_with("-") {
                parsed.input(argument.into())?;
            } else if !parsed.switch(argument.to_str().unwrap_or_default())
                && !parsed.path_flag(&argument, &mut rest)?
                && !parsed.binding_base(&argument.to_string_lossy(), &mut rest)?
            {
                parsed.text_flag(&argument, &mut rest)?;
            }
        }
        if parsed.silent || parsed.product == Product::Dependencies {
            parsed.set(|options| options.warnings(Warnings::None));
        }
        Ok(parsed)
    }

    /// The options for a shader of this stage.
    pub fn options(&self, stage: Option<Stage>) -> Options {
        let bases = self.binding_bases.iter().filter(|base| base.0.is_none() || base.0 == stage);
        bases.fold(self.options.clone(), |options, &(_, class, base)| options.binding_base(class, base))
    }

    fn set(&mut self, change: impl FnOnce(Options) -> Options) {
        self.options = change(std::mem::take(&mut self.options));
    }

    fn input(&mut self, path: PathBuf) -> Result<(), Usage> {
        let language = match path.extension().and_then(OsStr::to_str).map(str::to_ascii_lowercase).as_deref() {
            Some("hlsl") if !self.next_is_glsl => "HLSL",
            Some("spvasm") if !self.next_is_glsl => "SPIR-V assembly",
            _ => {
                self.inputs.push(Input { path, stage: self.next_stage, entry_point: self.next_entry_point.clone() });
                return Ok(());
            }
        };
        Err(Usage(format!("`{}` is {language}, which is not supported", path.display())))
    }

    /// Takes a flag that has no value.
    fn switch(&mut self, flag: &str) -> bool {
        match flag {
            "-c" => self.separately = true,
            "-S" => self.product = self.product.max(Product::Assembly),
            "-fsyntax-only" => self.product = self.product.max(Product::Nothing),
            "-E" => self.product = self.product.max(Product::Preprocessed),
            "-M" | "-MM" => self.product = self.product.max(Product::Dependencies),
            "--version" => self.product = self.product.max(Product::Version),
            "-h" | "--help" => self.product = Product::Help,
            "-MD" => self.write_dependencies = true,
            "-g" => self.set(|options| options.debug_info(DebugInfo::Lines)),
            "-gV" => self.set(|options| options.debug_info(DebugInfo::Variables)),
            "-O" => self.set(|options| options.optimization(Optimization::Speed)),
            "-Os" => self.set(|options| options.optimization(Optimization::Size)),
            "-O0" => self.set(|options| options.optimization(Optimization::None)),
            "-fpreserve-bindings" => self.set(|options| options.preserve_bindings(true)),
            "-w" => self.silent = true,
            "-Wall" => self.set(|options| options.warnings(Warnings::All)),
            "-Werror" => self.set(|options| options.warnings_are_errors(true)),
            "-fauto-bind-uniforms" => self.set(|options| options.auto_bind(true)),
            "-fauto-map-locations" => self.set(|options| options.auto_locations(true)),
            "-fauto-combined-image-sampler" => self.set(|options| options.combine_samplers(true)),
            "-finvert-y" => self.set(|options| options.invert_y(true)),
            "-fnan-clamp" => self.set(|options| options.nan_clamp(true)),
            _ => return false,
        }
        true
    }

    /// Takes a flag whose value need not be Unicode.
    fn path_flag(&mut self, argument: &OsStr, rest: &mut Rest) -> Result<bool, Usage> {
        if let Some(path) = value("-o", argument, rest)? {
            self.output = Some(path.into());
        } else if let Some(path) = value("-I", argument, rest)? {
            self.includer = std::mem::take(&mut self.includer).directory(path);
        } else if let Some(path) = value("-MF", argument, rest)? {
            self.dependency_file = Some(path.into());
        } else if let Some(target) = value("-MT", argument, rest)? {
            self.dependency_target = Some(target);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn binding_base(&mut self, flag: &str, rest: &mut Rest) -> Result<bool, Usage> {
        let class = match flag.strip_prefix("-f").and_then(|flag| flag.strip_suffix("-binding-base")) {
            Some("image") => Some(ResourceClass::Image),
            Some("sampler") => Some(ResourceClass::Sampler),
            Some("texture") => Some(ResourceClass::Texture),
            Some("ubo" | "cbuffer") => Some(ResourceClass::UniformBuffer),
            Some("ssbo") => Some(ResourceClass::StorageBuffer),
            // As in glslc, it shifts nothing in GLSL.
            Some("uav") => None,
            _ => return Ok(false),
        };
        let stage = rest.peek().and_then(|word| Stage::from_name(word.to_str()?));
        let word = rest.nth(usize::from(stage.is_some())).unwrap_or_default();
        let base = word.to_str().and_then(|word| word.parse().ok());
        let base = base.ok_or_else(|| invalid(flag, &word.to_string_lossy(), "a number, or a stage and a number"))?;
        self.binding_bases.extend(class.map(|class| (stage, class, base)));
        Ok(true)
    }

    fn text_flag(&mut self, argument: &OsStr, rest: &mut Rest) -> Result<(), Usage> {
        let long = [
            "-fshader-stage",
            "-fentry-point",
            "-std",
            "-mfmt",
            "--target-env",
            "--target-spv",
            "--message-format",
            "--color",
            "--emit",
        ];
        for flag in ["-D", "-U", "-x"].into_iter().chain(long) {
            if let Some(value) = value(flag, argument, rest)? {
                return self.apply(flag, &value.to_string_lossy());
            }
        }
        let argument = argument.to_string_lossy();
        if let Some(options) = settings::apply(&self.options, &argument)? {
            self.options = options;
            return Ok(());
        }
        let flag = argument.split('=').next().unwrap_or_default();
        let reason = match flag {
            "-fresource-set-binding" => "it is for HLSL",
            "-flimit" | "-flimit-file" | "--show-limits" => "resource limits are left to the driver",

            _ if flag.starts_with("-fhlsl") => "it is for HLSL",
            _ => return Err(Usage(format!("unknown flag `{argument}`"))),
        };
        Err(Usage(format!("`{flag}` is not supported: {reason}")))
    }

    fn apply(&mut self, flag: &str, value: &str) -> Result<(), Usage> {
        match flag {
            "-D" => {
                let (name, text) = value.split_once('=').unwrap_or((value, ""));
                check_macro_name(flag, name.split('(').next().unwrap_or_default())?;
                self.set(|options| options.define(name, text));
            }
            "-U" => {
                check_macro_name(flag, value)?;
                self.set(|options| options.undefine(value));
            }
            "-x" if value == "hlsl" => return Err(Usage("`-x hlsl` is not supported: only GLSL is".into())),
            "-x" => self.next_is_glsl = choose(flag, value, &[("glsl", true)])?,
            "--emit" => {
                let products = [("spirv", Product::Spirv), ("registers", Product::Registers)];
                self.product = self.product.max(choose(flag, value, &products)?);
            }
            "-fentry-point" => self.next_entry_point = Some(value.to_owned()),
            "-fshader-stage" => {
                let wanted = "a stage such as vert, frag, comp, mesh or rgen";
                self.next_stage = Some(Stage::from_name(value).ok_or_else(|| invalid(flag, value, wanted))?);
            }
            "-std" => {
                let wanted = "a version from 140 to 460, 310es or 320es";
                let version = version(value).ok_or_else(|| invalid(flag, value, wanted))?;
                self.set(|options| options.force_version(version));
            }
            "--target-env" if value.starts_with("opengl") => {
                return Err(Usage(format!("`--target-env={value}` is not supported: only Vulkan is")));
            }
            "--target-env" => {
                let target = choose(flag, value, &TARGETS)?;
                self.set(|options| options.target(target));
            }
            "--target-spv" => {
                let version = choose(flag, value, &SPIRV_VERSIONS)?;
                self.set(|options| options.spirv_version(version));
            }
            "-mfmt" => self.word_format = Some(choose(flag, value, &WordFormat::NAMES)?),
            "--color" => self.color = choose(flag, value, &Color::NAMES)?,
            _ => self.message_format = choose(flag, value, &MessageFormat::NAMES)?,
        }
        Ok(())
    }
}

const TARGETS: [(&str, TargetEnv); 6] = [
    ("vulkan", TargetEnv::Vulkan1_0),
    ("vulkan1.0", TargetEnv::Vulkan1_0),
    ("vulkan1.1", TargetEnv::Vulkan1_1),
    ("vulkan1.2", TargetEnv::Vulkan1_2),
    ("vulkan1.3", TargetEnv::Vulkan1_3),
    ("vulkan1.4", TargetEnv::Vulkan1_4),
];

const SPIRV_VERSIONS: [(&str, SpirvVersion); 7] = [
    ("spv1.0", SpirvVersion::V1_0),
    ("spv1.1", SpirvVersion::V1_1),
    ("spv1.2", SpirvVersion::V1_2),
    ("spv1.3", SpirvVersion::V1_3),
    ("spv1.4", SpirvVersion::V1_4),
    ("spv1.5", SpirvVersion::V1_5),
    ("spv1.6", SpirvVersion::V1_6),
];

/// The value of `flag` if `argument` is that flag: the next argument, or joined to it. A long flag joins with `=`.
fn value(flag: &str, argument: &OsStr, rest: &mut Rest) -> Result<Option<OsString>, Usage> {
    match argument.strip_prefix(flag) {
        Some(joined) if joined.is_empty() => {
            rest.next().map(Some).ok_or_else(|| Usage(format!("`{flag}` needs a value")))
        }
        Some(joined) if flag.len() > "-MF".len() => Ok(joined.strip_prefix("=").map(OsStr::to_owned)),
        joined => Ok(joined.map(OsStr::to_owned)),
    }
}

pub fn choose<T: Copy>(flag: &str, value: &str, choices: &[(&str, T)]) -> Result<T, Usage> {
    let names = || choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(", ");
    let found = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(value));
    found.map(|choice| choice.1).ok_or_else(|| invalid(flag, value, &format!("one of {}", names())))
}

pub fn invalid(flag: &str, value: &str, wanted: &str) -> Usage {
    Usage(format!("`{flag}` takes {wanted}, not `{value}`"))
}

fn check_macro_name(flag: &str, name: &str) -> Result<(), Usage> {
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_name = is_word && name.starts_with(|first: char| !first.is_ascii_digit());
    if is_name { Ok(()) } else { Err(invalid(flag, name, "a macro's name")) }
}

fn version(text: &str) -> Option<Version> {
    let (number, profile) = text.split_at_checked(3)?;
    let number = number.parse().ok()?;
    match profile {
        "" => Version::new(number, Profile::Core).or(Version::new(number, Profile::Es)),
        "core" => Version::new(number, Profile::Core),
        "es" => Version::new(number, Profile::Es),
        _ => None,
    }
}
