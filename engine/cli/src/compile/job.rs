//! One input, and the files that it gives.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use vulkiln_shader::registers::{self, Subject};
use vulkiln_shader::{Compiler, Diagnostics, FileIncluder, Shader, Source, Stage};
use vulkiln_shader_library::WithLibrary;

use super::arguments::{Arguments, Input, Product, Usage};
use super::assembly;
use super::check::{Checked, Program};
use super::messages::Failure;
use super::output::{dependency_rule, escape_for_make, is_standard_stream};

/// More than the compiler takes, which it then says.
const MOST_STANDARD_INPUT: u64 = 64 << 20;

pub struct Job<'a> {
    arguments: &'a Arguments,
    input: &'a Input,
    output: Option<PathBuf>,
    dependency_file: Option<PathBuf>,
    /// The target of the dependency rule, unless `-MT` gives one.
    target: PathBuf,
}

pub struct Built<'a> {
    pub warnings: Diagnostics,
    pub files: Vec<(&'a Path, Vec<u8>)>,
}

/// Checks that the flags fit together, and names the outputs.
pub fn plan(arguments: &Arguments) -> Result<Vec<Job<'_>>, Usage> {
    let names_rule = arguments.dependency_file.is_some() || arguments.dependency_target.is_some();
    let makes_rule = arguments.write_dependencies || arguments.product == Product::Dependencies;
    let problem = match arguments.inputs.len() {
        0 => "no input file",
        2.. if arguments.output.is_some() => "`-o` names one output, but there are several inputs",
        2.. if names_rule => "`-MF` and `-MT` take only one input",
        _ if names_rule && !makes_rule => "`-MF` and `-MT` need `-M` or `-MD`",
        _ if arguments.word_format.is_some() && arguments.product != Product::Spirv => {
            "`-mfmt` is only for binary output, not for `-S`, `-E`, `-M`, `--emit=registers` or `-fsyntax-only`"
        }
        _ => {
            let jobs: Vec<_> = arguments.inputs.iter().map(|input| Job::new(arguments, input)).collect();
            return check_outputs(&jobs).map(|()| jobs);
        }
    };
    Err(Usage(problem.into()))
}

fn check_outputs(jobs: &[Job<'_>]) -> Result<(), Usage> {
    let mut seen = HashSet::new();
    let outputs = jobs.iter().flat_map(|job| job.output.iter().chain(&job.dependency_file));
    match outputs.filter(|path| !is_standard_stream(path)).find(|&path| !seen.insert(path)) {
        Some(path) => Err(Usage(format!("two outputs would be named `{}`; name each with `-o`", path.display()))),
        None => Ok(()),
    }
}

impl<'a> Job<'a> {
    fn new(arguments: &'a Arguments, input: &'a Input) -> Self {
        let derived = derived_name(&input.path, if arguments.product == Product::Assembly { "spvasm" } else { "spv" });
        let given = arguments.output.clone();
        let standard_output = || PathBuf::from("-");
        if arguments.product == Product::Dependencies {
            let dependency_file = Some(arguments.dependency_file.clone().or(given).unwrap_or_else(standard_output));
            return Job { arguments, input, output: None, dependency_file, target: derived };
        }
        let target = given.clone().unwrap_or(derived);
        let output = match arguments.product {
            Product::Nothing => None,
            Product::Preprocessed | Product::Registers => Some(given.unwrap_or_else(standard_output)),
            Product::Spirv if !arguments.separately && arguments.inputs.len() == 1 => given.or(Some("a.spv".into())),
            _ => Some(target.clone()),
        };
        let dependency_file = arguments.dependency_file.clone().unwrap_or_else(|| target.with_added_extension("d"));
        Job {
            arguments,
            input,
            output,
            dependency_file: arguments.write_dependencies.then_some(dependency_file),
            target,
        }
    }

    /// Writes nothing itself.
    pub fn build(&self, compiler: &mut Compiler) -> Result<Built<'_>, Failure> {
        let mut includer = self.arguments.includer.clone();
        let (warnings, bytes) = if self.arguments.product >= Product::Preprocessed {
            let text = read(self.input, &mut includer)?;
            let (source, options) = (source(self.input, &text), self.arguments.options(None));
            if !source.is_spirv() {
                let output = compiler.preprocess(source, &options, &mut WithLibrary(&mut includer))?;
                (output.warnings().clone(), output.text().into())
            } else if self.arguments.product == Product::Preprocessed {
                return Err(Failure::Other(
                    "SPIR-V has no text to preprocess; `vulkiln decompile` gives it some".into(),
                ));
            } else {
                Default::default()
            }
        } else if self.arguments.product == Product::Nothing {
            (check(self.arguments, self.input, compiler, &mut includer)?.warnings, Vec::new())
        } else if self.arguments.product == Product::Registers {
            let program = registers(self.arguments, self.input, compiler, &mut includer)?;
            (program.warnings().clone(), program.to_string().into())
        } else {
            let shader = compile(self.arguments, self.input, compiler, &mut includer)?;
            let bytes = match self.arguments.product {
                Product::Assembly => assembly::disassemble(shader.spirv()).map_err(Failure::Other)?.into(),
                _ => self.arguments.word_format.unwrap_or_default().encode(shader.spirv()),
            };
            (shader.warnings().clone(), bytes)
        };
        let mut files = Vec::new();
        // The rule goes first: were only the output written, it would look up to date with stale prerequisites.
        if let Some(path) = &self.dependency_file {
            let target = match &self.arguments.dependency_target {
                Some(target) => target.as_encoded_bytes().to_vec(),
                None => escape_for_make(&self.target)?,
            };
            files.push((path.as_path(), dependency_rule(target, includer.files_read())?));
        }
        files.extend(self.output.as_deref().map(|path| (path, bytes)));
        for (path, _) in &files {
            refuse_to_overwrite(path, includer.files_read())?;
        }
        Ok(Built { warnings, files })
    }
}

pub fn compile(
    arguments: &Arguments,
    input: &Input,
    compiler: &mut Compiler,
    includer: &mut FileIncluder,
) -> Result<Shader, Failure> {
    let text = read(input, includer)?;
    compile_text(arguments, input, &text, compiler, includer).map_err(|errors| {
        match Program::of(source(input, &text), &text, &arguments.options(None), compiler, &mut WithLibrary(includer)) {
            Some(Program::Guest(..)) => Failure::Other(format!(
                "`{}` is not a whole shader stage: show it with `vulkiln run`, or check it with `-fsyntax-only`",
                input.path.display()
            )),
            _ => errors.into(),
        }
    })
}

pub fn check(
    arguments: &Arguments,
    input: &Input,
    compiler: &mut Compiler,
    includer: &mut FileIncluder,
) -> Result<Checked, Failure> {
    let text = read(input, includer)?;
    let errors = match compile_text(arguments, input, &text, compiler, includer) {
        Ok(shader) => return Ok(Checked { warnings: shader.warnings().clone(), ..Checked::default() }),
        Err(errors) => errors,
    };
    let (source, options, includer) = (source(input, &text), arguments.options(None), &mut WithLibrary(includer));
    Ok(Program::of(source, &text, &options, compiler, includer)
        .ok_or(errors)?
        .check(source, &options, compiler, includer)?)
}

/// A user's program is compiled in the last of its hosts.
fn registers(
    arguments: &Arguments,
    input: &Input,
    compiler: &mut Compiler,
    includer: &mut FileIncluder,
) -> Result<registers::Program, Failure> {
    let text = read(input, includer)?;
    let (source, includer) = (source(input, &text), &mut WithLibrary(includer));
    let options = arguments.options(input.stage.or_else(|| Stage::from_path(&input.path)));
    Ok(match Program::of(source, &text, &options, compiler, includer).and_then(|it| it.last_host(&options)) {
        Some((host, options)) => compiler.compile_registers(Subject::hosted(host.source(), source), &options, includer),
        None => compiler.compile_registers(Subject::stage(source), &options, includer),
    }?)
}

fn compile_text(
    arguments: &Arguments,
    input: &Input,
    text: &[u8],
    compiler: &mut Compiler,
    includer: &mut FileIncluder,
) -> Result<Shader, Diagnostics> {
    let (source, includer) = (source(input, text), &mut WithLibrary(includer));
    let expected = arguments.options(input.stage.or_else(|| Stage::from_path(&input.path)));
    let shader = compiler.compile(source, &expected, includer)?;
    // Binding bases can be given by stage, and a pragma can name another stage than the one expected.
    let actual = arguments.options(Some(shader.stage()));
    if actual == expected { Ok(shader) } else { compiler.compile(source, &actual, includer) }
}

pub fn read(input: &Input, includer: &mut FileIncluder) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    match is_standard_stream(&input.path) {
        true => _ = io::stdin().take(MOST_STANDARD_INPUT).read_to_end(&mut text)?,
        false => text = includer.read(&input.path)?,
    }
    if input.entry_point.as_ref().is_some_and(|name| name != "main") && !source(input, &text).is_spirv() {
        return Err(io::Error::other("`-fentry-point` is for SPIR-V: GLSL's entry point is always `main`"));
    }
    Ok(text)
}

pub fn source<'a>(input: &'a Input, text: &'a [u8]) -> Source<'a> {
    let source = Source::new(if is_standard_stream(&input.path) { Path::new("<stdin>") } else { &input.path }, text);
    let source = input.entry_point.as_deref().map_or(source, |name| source.entry_point(name));
    input.stage.map_or(source, |stage| source.stage(stage))
}

/// glslc's name for an output: in the current folder, and keeping only the extensions of the six oldest stages.
fn derived_name(input: &Path, extension: &str) -> PathBuf {
    let name = Path::new(input.file_name().unwrap_or_default());
    match name.extension().and_then(OsStr::to_str).map(str::to_ascii_lowercase).as_deref() {
        Some("vert" | "tesc" | "tese" | "geom" | "frag" | "comp") => name.with_added_extension(extension),
        _ => name.with_extension(extension),
    }
}

pub fn refuse_to_overwrite(output: &Path, sources: &[PathBuf]) -> Result<(), Failure> {
    let Some(real) = output.is_file().then(|| output.canonicalize().ok()).flatten() else { return Ok(()) };
    if sources.iter().any(|source| source.canonicalize().is_ok_and(|source| source == real)) {
        return Err(Failure::Other(format!("the output `{}` is also a source of the shader", output.display())));
    }
    Ok(())
}
