//! The functions of a GLSL file, called from Rust or run as tests.

use std::path::{Path, PathBuf};

use vulkiln_shader::program::{PARAMETERS, Parameters, Value};
use vulkiln_shader::reflect::DataType;
use vulkiln_shader::registers::Function;
use vulkiln_shader::{Compiler, Diagnostics, FileIncluder, Includer, Location, Optimization, Options, Source};
use vulkiln_shader_library::WithLibrary;

use crate::data::Leaf;
use crate::kernel::Inputs;
use crate::{Bindings, Data, Error, Kernel, Outputs, Print, Sampler, Texture};

/// The functions of a GLSL file, ready to be called. The file needs no `#version` and no `main`.
///
/// A call fails at an `assert` that does not hold, an index out of bounds or an endless loop. What it prints goes to
/// standard error. A clone shares the code, and has uniforms of its own.
#[derive(Clone, Debug)]
pub struct Functions {
    functions: Vec<Callable>,
    parameters: Parameters,
    warnings: Diagnostics,
    files: Vec<PathBuf>,
}

#[derive(Clone)]
struct Callable {
    name: String,
    location: Location,
    /// The arguments and the results.
    signature: [Vec<DataType>; 2],
    leaves: [Vec<Leaf>; 2],
    bindings: Result<Bindings, Diagnostics>,
}

impl std::fmt::Debug for Callable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "`{}` takes ({}) and gives ({})",
            self.name,
            list(&self.signature[0]),
            list(&self.signature[1])
        )
    }
}

fn list(data_types: &[DataType]) -> String {
    data_types.iter().map(DataType::to_string).collect::<Vec<_>>().join(", ")
}

impl Callable {
    fn new(function: Function) -> Callable {
        let signature = [function.arguments, function.results];
        let leaves =
            [0, 1].map(|side| if function.program.is_ok() { Leaf::of_glsl(&signature[side]) } else { Vec::new() });
        let bindings = function.program.map(|program| Kernel::new(program).bindings());
        Callable { name: function.name, location: function.location, signature, leaves, bindings }
    }
}

impl Functions {
    /// Compiles a file. Includes are found beside it, and `<vulkiln/...>` in the engine's library.
    ///
    /// A game that loads it through its assets has it reloaded as it is saved.
    pub fn load(path: impl AsRef<Path>) -> Result<Functions, Error> {
        let mut includer = FileIncluder::new();
        let text = includer.read(path.as_ref()).map_err(|error| Error::Read(error.to_string()))?;
        let functions =
            Functions::compile(Source::new(&path, &text), &Options::new(), &mut WithLibrary(&mut includer))?;
        Ok(Functions { files: includer.files_read().to_vec(), ..functions })
    }

    /// The same for a text, as if it were the file `name`.
    pub fn from_text(name: impl AsRef<Path>, text: &str) -> Result<Functions, Error> {
        Functions::compile(Source::new(&name, text), &Options::new(), &mut WithLibrary(&mut FileIncluder::new()))
    }

    /// Compiles and optimises each function that takes no sampler.
    pub fn compile(source: Source<'_>, options: &Options, includer: &mut dyn Includer) -> Result<Functions, Error> {
        let options = options.clone().optimization(Optimization::Speed);
        let (functions, warnings) = Compiler::new().compile_functions(None, source, |_| true, &options, includer)?;
        let first = functions.iter().find_map(|function| function.program.as_ref().ok());
        let parameters = first.map(|program| program.parameters().clone()).unwrap_or_default();
        Ok(Functions {
            functions: functions.into_iter().map(Callable::new).collect(),
            parameters,
            warnings,
            files: Vec::new(),
        })
    }

    /// The files that [`Functions::load`] read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What the compiler found doubtful.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// The file's loose uniforms and samplers.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    fn bind(&mut self, bind: impl Fn(&mut Bindings) -> Result<&mut Bindings, Error>) -> Result<(), Error> {
        self.functions.iter_mut().flat_map(|function| &mut function.bindings).try_for_each(|it| bind(it).map(drop))
    }

    /// Gives a loose uniform another value than its default.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        let Parameters { uniforms, data, .. } = &mut self.parameters;
        let uniform = uniforms.iter().find(|uniform| uniform.name == name);
        let uniform = uniform.ok_or_else(|| Error::Mismatch(format!("there is no uniform `{name}`")))?;
        let value = value.into().converted_to(&uniform.value);
        uniform.write(&value.map_err(|error| Error::Mismatch(format!("`{name}`: {error}")))?, data);
        let data = data.clone();
        self.bind(|bindings| bindings.uniforms(PARAMETERS, &data))
    }

    /// Gives a loose sampler its texture. A lookup reads the first level, unless it names another.
    pub fn set_texture(&mut self, name: &str, texture: &Texture, sampler: Sampler) -> Result<(), Error> {
        let found = self.parameters.textures.iter().find(|texture| texture.name == name);
        let resource = found.ok_or_else(|| Error::Mismatch(format!("there is no sampler `{name}`")))?.resource.clone();
        self.bind(|bindings| bindings.texture(&resource, texture, sampler))
    }

    /// Calls the overload whose `in` and `inout` parameters fit the arguments. `R` has the result, and then each `out`
    /// and `inout` parameter.
    pub fn call<A: Data + Sync, R: Data>(&self, name: &str, arguments: A) -> Result<R, Error> {
        Ok(self.map(name, &[arguments])?.swap_remove(0))
    }

    /// Calls a function for each element of a slice, 64 at a time, and across threads if that pays.
    pub fn map<A: Data + Sync, R: Data>(&self, name: &str, arguments: &[A]) -> Result<Vec<R>, Error> {
        let feed = |index: usize, inputs: &mut Inputs<'_>| {
            let mut next = 0;
            arguments[index].write(&mut |word| {
                inputs.fill(next..next + 1, [word]);
                next += 1;
            });
        };
        let outputs = self.run(name, [Leaf::of_rust::<A>(), Leaf::of_rust::<R>()], arguments.len(), &feed)?;
        let read = |index: usize| {
            let mut words = outputs.all_words(index).iter();
            R::read(&mut || words.next().copied().unwrap_or(0))
        };
        Ok((0..arguments.len()).map(read).collect())
    }

    fn run(
        &self,
        name: &str,
        leaves: [Vec<Leaf>; 2],
        count: usize,
        feed: &(dyn Fn(usize, &mut Inputs<'_>) + Sync),
    ) -> Result<Outputs, Error> {
        let overloads = || self.functions.iter().filter(|function| function.name == name);
        let Some(bindings) = overloads().filter(|it| it.leaves == leaves).find_map(|it| it.bindings.as_ref().ok())
        else {
            if let Some(refusal) = overloads().find_map(|function| function.bindings.as_ref().err()) {
                return Err(refusal.clone().into());
            }
            let [arguments, results] =
                leaves.map(|side| list(&side.into_iter().map(Leaf::data_type).collect::<Vec<_>>()));
            let known: Vec<String> =
                overloads().map(|function| format!("\n{}: {function:?}", function.location)).collect();
            return Err(Error::Mismatch(match known.is_empty() {
                true => format!("there is no function `{name}` that Rust can call"),
                false => format!("no `{name}` takes ({arguments}) and gives ({results}){}", known.concat()),
            }));
        };
        let (outputs, outcome) = bindings.kernel.run_each(bindings, count, feed)?;
        outputs.report.prints.iter().for_each(|print| eprintln!("{}: {}", print.location, print.text));
        Ok(outcome.map(|()| outputs)?)
    }
}

/// A function whose name starts with `test_`.
#[derive(Clone, Debug)]
pub struct Test(Callable);

/// How a [`Test`] went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestOutcome {
    /// What it printed.
    pub prints: Vec<Print>,
    /// Why it failed, if it did.
    pub result: Result<(), Error>,
}

impl Test {
    /// Compiles the tests of a file and of those that it includes, in order. They are not optimised, so that no endless
    /// loop or stray index goes unseen. `host` is as for [`Compiler::compile_functions`]. Returns the warnings too.
    pub fn find(
        host: Option<Source<'_>>,
        source: Source<'_>,
        options: &Options,
        includer: &mut dyn Includer,
    ) -> Result<(Vec<Test>, Diagnostics), Diagnostics> {
        let (options, is_test) =
            (options.clone().optimization(Optimization::None).messages(true), |name: &str| name.starts_with("test_"));
        let (functions, warnings) = Compiler::new().compile_functions(host, source, is_test, &options, includer)?;
        Ok((functions.into_iter().map(|function| Test(Callable::new(function))).collect(), warnings))
    }

    /// The function's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Where it is defined.
    pub fn location(&self) -> &Location {
        &self.0.location
    }

    /// Whether it is declared `void test_name()`. One that takes or gives anything is a helper of the tests.
    pub fn is_runnable(&self) -> bool {
        self.0.signature.iter().all(Vec::is_empty)
    }

    /// Runs it, up to the first assertion that fails.
    pub fn run(&self) -> TestOutcome {
        let bindings = self.0.bindings.as_ref().map_err(|refusal| Error::Compile(refusal.clone()));
        match bindings.and_then(|bindings| bindings.kernel.run_each(bindings, 1, &|_, _| {})) {
            Ok((outputs, Ok(()))) if outputs.is_discarded(0) => {
                let message = format!("{}: the test was ended by `discard`", self.location());
                TestOutcome { prints: outputs.report.prints, result: Err(Error::Mismatch(message)) }
            }
            Ok((outputs, outcome)) => {
                TestOutcome { prints: outputs.report.prints, result: outcome.map_err(Error::Fault) }
            }
            Err(error) => TestOutcome { prints: Vec::new(), result: Err(error) },
        }
    }
}
