//! What a scene file tells the game about an entity.

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::Vec3;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use toml_edit::{Item, Value as Toml};
use vulkiln_scene::LoadError;

use super::Result;
use super::source::place;
use super::table::Table;
use super::values::{ANY, Holds, SHARE, short_vector};

const DEEPEST: usize = 16;

/// The `tags` and `properties` of an entity of a [scene file](crate::SceneFile), which mean what the game makes of
/// them. Every such entity has this component.
#[derive(Clone, Debug)]
pub struct Properties {
    tags: Vec<String>,
    /// Each with its line.
    values: BTreeMap<String, (Json, usize)>,
    file: PathBuf,
    entity: String,
    line: usize,
}

impl Properties {
    /// Whether this is among its tags.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags().any(|own| own == tag)
    }

    /// Its tags, in the file's order.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.tags.iter().map(String::as_str)
    }

    /// A property as any serde type. Ask for an `Option` of one that may be left out.
    ///
    /// # Errors
    /// With the file, line and key, if it is missing or is no `T`.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T, LoadError> {
        let found = self.values.get(name);
        T::deserialize(found.map_or(&Json::Null, |(value, _)| value)).map_err(|error| {
            let (line, cause) = found.map_or((self.line, "it is missing".to_owned()), |it| (it.1, error.to_string()));
            LoadError::new(&self.file, place(line, &["entities", &self.entity, "properties", name]), cause)
        })
    }

    /// A property that is a list of three numbers.
    ///
    /// # Errors
    /// As for [`Properties::get`].
    pub fn vec3(&self, name: &str) -> Result<Vec3, LoadError> {
        self.get::<[f32; 3]>(name).map(Vec3::from)
    }

    pub(super) fn read(name: &str, entity: &mut Table) -> Result<Self> {
        let (tags, line) = (entity.texts("tags")?, entity.line_of("properties"));
        let values = entity.section("properties", |table| {
            let each = table.names().into_iter().map(|name| {
                let item = table.get(name).unwrap_or(&Item::None);
                let value = json(item.clone(), 0).map_err(|cause| table.fault(name, cause))?;
                editable(item).into_iter().for_each(|holds| table.offer(name, || holds));
                Ok((name.to_owned(), (value, table.line_of(name))))
            });
            each.collect()
        })?;
        Ok(Self { tags, values, file: entity.source.path.to_owned(), entity: name.to_owned(), line })
    }
}

/// Wherever in a file they stand.
impl PartialEq for Properties {
    fn eq(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.values.iter().map(|(name, (value, _))| (name, value)));
        self.tags == other.tags && own.eq(others)
    }
}

fn editable(item: &Item) -> Option<Holds> {
    Some(match item.as_value()? {
        Toml::Boolean(flag) => Holds::Numbers((*flag.value()).into(), SHARE),
        Toml::Integer(whole) => Holds::Numbers(i32::try_from(*whole.value()).ok()?.into(), ANY),
        Toml::Float(number) => Holds::Numbers((*number.value() as f32).into(), ANY),
        _ => Holds::Numbers(short_vector(item)?.as_slice().into(), ANY),
    })
}

fn json(item: Item, depth: usize) -> Result<Json, String> {
    let within = |value: Toml| json(value.into(), depth + 1);
    if depth > DEEPEST {
        return Err(format!("lists and tables may be nested {DEEPEST} deep"));
    }
    Ok(match item.into_value() {
        Ok(Toml::String(text)) => text.into_value().into(),
        Ok(Toml::Integer(whole)) => whole.into_value().into(),
        Ok(Toml::Float(number)) if number.value().is_finite() => number.into_value().into(),
        Ok(Toml::Boolean(flag)) => flag.into_value().into(),
        Ok(Toml::Array(values)) => Json::Array(values.into_iter().map(within).collect::<Result<_, _>>()?),
        Ok(Toml::InlineTable(table)) => {
            let each = table.into_iter().map(|(name, value)| Ok((name.to_string(), within(value)?)));
            Json::Object(each.collect::<Result<_, String>>()?)
        }
        _ => return Err("a property cannot be a date, `inf` or `nan`; put it in quotes".to_owned()),
    })
}
