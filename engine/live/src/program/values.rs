//! The values that have been given to a program's uniforms and samplers, by name.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use vulkiln_shader::program::{Parameters, Shape, TextureParameter, Uniform, Value};

/// Why a uniform or sampler cannot be set.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParameterError {
    /// Nothing has the name.
    #[error("no uniform is named `{name}`; {}", listed(known))]
    Unknown {
        /// The name that was given.
        name: String,
        /// The names that there are.
        known: Vec<String>,
    },
    /// The value is of the wrong kind or size.
    #[error("cannot set `{name}`: {cause}")]
    Misfit {
        /// The uniform or sampler.
        name: String,
        /// What is wrong.
        cause: String,
    },
}

fn listed(names: &[String]) -> String {
    match names {
        [] => "there are none to set".into(),
        [name] => format!("there is only `{name}`"),
        _ => format!("there are `{}`", names.join("`, `")),
    }
}

/// What a name is given.
#[derive(Clone)]
pub(crate) enum Setting {
    Value(Value),
    File(PathBuf),
    /// From a command line: meant for whichever programs have the name, as a value or a file.
    Preset(String),
}

#[derive(Default)]
pub(crate) struct Values {
    pub parameters: Option<Arc<Parameters>>,
    overrides: HashMap<String, Override>,
    files: HashMap<String, PathBuf>,
    /// Settings whose names have not been declared so far.
    waiting: Vec<(String, Setting)>,
    /// Whether a sampler may want another picture now.
    pub files_changed: bool,
    block: Vec<u8>,
}

struct Override {
    /// In the type that the uniform had then, so that trying another type and going back loses nothing.
    value: Value,
    given: Shape,
    /// It has been written to the source, and ends when that default arrives.
    saved: bool,
}

/// A setting, checked against the declaration.
enum Fitted {
    Uniform(Override),
    Sampler(PathBuf),
}

impl Values {
    pub fn set(&mut self, name: &str, setting: Setting) -> Result<(), ParameterError> {
        let fitted = self.parameters.as_ref().map(|parameters| fit(parameters, name, &setting));
        self.waiting.retain(|(other, _)| other != name);
        match (fitted, setting) {
            (Some(Ok(Fitted::Uniform(value))), _) => drop(self.overrides.insert(name.to_owned(), value)),
            (Some(Ok(Fitted::Sampler(file))), _) => {
                self.files_changed |= self.files.insert(name.to_owned(), file.clone()) != Some(file);
            }
            (None, setting) | (Some(Err(ParameterError::Unknown { .. })), setting @ Setting::Preset(_)) => {
                self.waiting.push((name.to_owned(), setting));
            }
            // An edit has removed or retyped it, which must not stop a game that sets it in every frame.
            (Some(Err(error)), Setting::Value(value)) => {
                let known = self.overrides.get_mut(name).filter(|known| known.given == value.shape());
                let declared = self.parameters.as_ref().and_then(|parameters| uniform(parameters, name));
                let edited = |known: &&mut Override| declared.is_none_or(|it| it.value.shape() != known.value.shape());
                let known = known.filter(edited).ok_or_else(|| error.clone())?;
                known.value = value.converted_to(&known.value).map_err(|_| error)?;
            }
            (Some(Err(_)), Setting::File(file)) if self.files.contains_key(name) => {
                self.files.insert(name.to_owned(), file);
            }
            (Some(Err(error)), _) => return Err(error),
        }
        Ok(())
    }

    /// Takes the parameters of a new build, and returns the faults of what was set before any were known.
    pub fn declare(&mut self, parameters: &Parameters) -> Vec<ParameterError> {
        let arrived = |name: &str, value: &Value| {
            uniform(parameters, name).is_some_and(|uniform| uniform.value == value.fitted_to(&uniform.value))
        };
        self.overrides.retain(|name, known| !(known.saved && arrived(name, &known.value)));
        (self.parameters, self.files_changed) = (Some(Arc::new(parameters.clone())), true);
        let waiting = std::mem::take(&mut self.waiting);
        let fault = |(name, setting): (String, Setting)| {
            // The faults of presets are for `check_preset` to tell, which sees all programs.
            let preset = matches!(setting, Setting::Preset(_));
            self.set(&name, setting).err().filter(|_| !preset)
        };
        waiting.into_iter().filter_map(fault).collect()
    }

    pub fn value(&self, name: &str) -> Option<Value> {
        let default = &uniform(self.parameters.as_ref()?, name)?.value;
        Some(self.overrides.get(name).map_or_else(|| default.clone(), |known| known.value.fitted_to(default)))
    }

    pub fn file<'a>(&'a self, texture: &'a TextureParameter) -> Option<&'a Path> {
        self.files.get(&texture.name).or(texture.file.as_ref()).map(PathBuf::as_path)
    }

    pub fn is_overridden(&self, name: &str) -> bool {
        self.overrides.contains_key(name) || self.files.contains_key(name)
    }

    pub fn reset(&mut self, chosen: impl Fn(&str) -> bool) {
        self.overrides.retain(|name, _| !chosen(name));
        self.files.retain(|name, _| !chosen(name));
        self.waiting.retain(|(name, _)| !chosen(name));
        self.files_changed = true;
    }

    /// The uniforms that differ from their defaults, with their values.
    pub fn changed(&self) -> Vec<(Uniform, Value)> {
        let uniforms = self.parameters.iter().flat_map(|parameters| &parameters.uniforms);
        let values = uniforms.filter_map(|uniform| Some((uniform.clone(), self.value(&uniform.name)?)));
        values.filter(|(uniform, value)| uniform.value != *value).collect()
    }

    pub fn mark_saved(&mut self) {
        let Some(parameters) = self.parameters.clone() else { return };
        self.overrides.iter_mut().for_each(|(name, known)| known.saved = uniform(&parameters, name).is_some());
        self.declare(&parameters);
    }

    /// The block for one shader, which need not be the latest: its own defaults and numbers, then what has been set.
    pub fn block<'a>(&mut self, parameters: &Parameters, extra: impl Iterator<Item = (&'a str, &'a Value)>) -> &[u8] {
        self.block.clone_from(&parameters.data);
        for uniform in &parameters.uniforms {
            if let Some(known) = self.overrides.get(&uniform.name) {
                uniform.write(&known.value, &mut self.block);
            }
        }
        for (uniform, value) in extra.filter_map(|(name, value)| Some((uniform(parameters, name)?, value))) {
            // A list of numbers fills a matrix or an array in order.
            let converted = (value.shape() != uniform.value.shape()).then(|| value.converted_to(&uniform.value).ok());
            uniform.write(converted.flatten().as_ref().unwrap_or(value), &mut self.block);
        }
        &self.block
    }
}

/// Checks that some program has the name, and that the text fits each that does.
pub(crate) fn check_preset(programs: &[Arc<Parameters>], name: &str, text: &str) -> Result<(), ParameterError> {
    let known: BTreeSet<_> = programs.iter().flat_map(|parameters| names(parameters)).collect();
    if !known.contains(name) {
        return Err(ParameterError::Unknown { name: name.to_owned(), known: known.into_iter().collect() });
    }
    let mut having = programs.iter().filter(|parameters| names(parameters).any(|other| other == name));
    having.try_for_each(|parameters| fit(parameters, name, &Setting::Preset(text.to_owned())).map(drop))
}

fn uniform<'a>(parameters: &'a Parameters, name: &str) -> Option<&'a Uniform> {
    parameters.uniforms.iter().find(|uniform| uniform.name == name)
}

fn names(parameters: &Parameters) -> impl Iterator<Item = String> {
    let uniforms = parameters.uniforms.iter().map(|uniform| &uniform.name);
    uniforms.chain(parameters.textures.iter().map(|texture| &texture.name)).cloned()
}

fn fit(parameters: &Parameters, name: &str, setting: &Setting) -> Result<Fitted, ParameterError> {
    let misfit = |cause: String| ParameterError::Misfit { name: name.to_owned(), cause };
    if let Some(uniform) = uniform(parameters, name) {
        let given = match setting {
            Setting::Value(value) => value.clone(),
            Setting::Preset(text) => Value::parse(text).map_err(|error| misfit(error.to_string()))?,
            Setting::File(_) => return Err(misfit(format!("its type is `{}`, not a sampler", uniform.value.shape()))),
        };
        let value = given.converted_to(&uniform.value).map_err(|error| misfit(error.to_string()))?;
        return Ok(Fitted::Uniform(Override { value, given: given.shape(), saved: false }));
    }
    match setting {
        _ if parameters.textures.iter().all(|texture| texture.name != name) => {
            Err(ParameterError::Unknown { name: name.to_owned(), known: names(parameters).collect() })
        }
        Setting::File(file) => Ok(Fitted::Sampler(file.clone())),
        Setting::Preset(text) => Ok(Fitted::Sampler(text.into())),
        Setting::Value(_) => Err(misfit("it is a sampler, which takes a picture's file".into())),
    }
}
