//! Programs and the values of their uniforms.

use std::path::{Path, PathBuf};

use toml_edit::{Item, Value as Toml};
use vulkiln_live::UserProgram;
use vulkiln_scene::{CustomShader, LoadError};
use vulkiln_shader::program::{Parameters, Value};

use super::source::suggestion;
use super::table::Table;
use super::values::{Holds, LARGEST, hex_color, number};
use super::{Reader, Result, SceneFile};

const MOST_VALUES: usize = 256;

/// A value that can be judged only once its program has been compiled.
pub(super) struct GivenValue {
    program: PathBuf,
    uniform: String,
    value: Value,
    place: String,
}

/// The `file` and the `values` of a table.
pub(super) fn program(table: &mut Table, reader: &mut Reader) -> Result<CustomShader> {
    let file = table.file("file")?.ok_or_else(|| table.missing("file", "it names the shader"))?;
    let mut shader = CustomShader::from(&file);
    table.at_most("values", MOST_VALUES)?;
    table.section("values", |values| {
        for name in values.names() {
            let item = values.get(name);
            if item.is_some_and(Item::is_table_like) {
                return Err(values.fault(name, "a uniform whose name has a dot goes in quotes, as `\"blur.size\" = 2`"));
            }
            let numbers = item.and_then(Item::as_value).and_then(components);
            let numbers = numbers.filter(|numbers| !numbers.is_empty()).ok_or_else(|| {
                values.expected(name, "a number, `true`, `false`, a list of those, or a colour such as \"#ff8000\"")
            })?;
            // Whole numbers keep all their bits.
            let value = if numbers.iter().all(|number| number.fract() == 0.0) {
                let whole = Vec::from_iter(numbers.iter().map(|&number| number as i32));
                shader.set(name, whole.as_slice());
                Value::from(whole.as_slice())
            } else {
                let floats = Vec::from_iter(numbers.iter().map(|&number| number as f32));
                shader.set(name, floats.as_slice());
                Value::from(floats.as_slice())
            };
            let (program, uniform, place) = (file.clone(), name.to_owned(), values.place_of(name));
            reader.given_values.push(GivenValue { program, uniform, value, place });
        }
        Ok(())
    })?;
    table.offer("values", || Holds::Uniforms(shader.clone()));
    Ok(shader)
}

fn components(value: &Toml) -> Option<Vec<f64>> {
    match value {
        Toml::Boolean(flag) => Some(vec![(*flag.value()).into()]),
        Toml::String(_) => Some(hex_color(value)?.into_iter().map(f64::from).collect()),
        Toml::Array(elements) => Some(elements.iter().map(components).collect::<Option<Vec<_>>>()?.concat()),
        _ => Some(vec![number(value).filter(|number| number.abs() <= LARGEST.into())?]),
    }
}

impl SceneFile {
    /// A message for each value that its program has no use for. They do not fail the file, since the shader's next save
    /// may mend them.
    pub(crate) fn idle_values(&self, programs: &[UserProgram]) -> Vec<String> {
        let mut given = Vec::from_iter(&self.given_values);
        given.sort_by_key(|it| &it.program);
        let mut messages = Vec::new();
        for kin in given.chunk_by(|one, other| one.program == other.program) {
            let Some(parameters) = program_of(&kin[0].program, programs).and_then(UserProgram::parameters) else {
                continue;
            };
            let faults =
                kin.iter().filter_map(|it| Some(LoadError::new(&self.path, &it.place, it.fault(&parameters)?)));
            messages.extend(faults.map(|fault| fault.to_string()));
        }
        messages
    }
}

impl GivenValue {
    fn fault(&self, parameters: &Parameters) -> Option<String> {
        match parameters.uniforms.iter().find(|uniform| uniform.name == self.uniform) {
            Some(uniform) => self.value.converted_to(&uniform.value).err().map(|error| error.to_string()),
            None => {
                let names = parameters.uniforms.iter().map(|uniform| uniform.name.as_str());
                Some(format!("{} has no such uniform; {}", self.program.display(), suggestion(&self.uniform, names)))
            }
        }
    }
}

/// The running program of a file, which may have been asked for by another path.
pub(crate) fn program_of<'a>(file: &Path, programs: &'a [UserProgram]) -> Option<&'a UserProgram> {
    programs.iter().find(|program| program.path() == file).or_else(|| {
        let file = file.canonicalize().ok()?;
        programs.iter().find(|program| program.path().canonicalize().is_ok_and(|other| other == file))
    })
}
