//! A table's values. Asking for one also describes it to the inspector, so the format is spelled out only once.

use std::path::PathBuf;

use glam::{Vec3, Vec4};
use toml_edit::{Item, Value as Toml};
use vulkiln_scene::CustomShader;
use vulkiln_shader::program::Value;

use super::Result;
use super::source::suggestion;
use super::table::Table;

/// The least and the most that a number may be.
pub(super) type Limits = [f32; 2];

/// Far below where the engine's sums and products would overflow.
pub(super) const LARGEST: f32 = 1e9;
pub(super) const ANY: Limits = [-LARGEST, LARGEST];
pub(super) const NOT_NEGATIVE: Limits = [0.0, LARGEST];
pub(super) const POSITIVE: Limits = [1.0 / LARGEST, LARGEST];
pub(super) const SHARE: Limits = [0.0, 1.0];

/// Something that a table has or could have, for the inspector to edit.
#[derive(Clone)]
#[cfg_attr(not(feature = "tools"), expect(dead_code, reason = "only the inspector reads them"))]
pub(crate) struct Field {
    /// The way to it from the root.
    pub keys: Vec<String>,
    /// Whether the file has it. If not, it holds the default.
    pub is_written: bool,
    pub holds: Holds,
}

#[derive(Clone)]
#[cfg_attr(not(feature = "tools"), expect(dead_code, reason = "only the inspector reads them"))]
pub(crate) enum Holds {
    Numbers(Value, Limits),
    Color(Value),
    /// The name that is chosen, and all.
    Choice(&'static str, Vec<&'static str>),
    /// Values for whichever uniforms the program has.
    Uniforms(CustomShader),
}

impl<'a> Table<'a> {
    pub fn offer(&self, key: &str, holds: impl FnOnce() -> Holds) {
        self.source.offer(&self.keys, || Field { keys: self.keys_to(key), is_written: self.has(key), holds: holds() });
    }

    /// A value, if the file has one. `parse` refuses what is not `wanted`.
    fn value<T>(
        &mut self,
        key: &'a str,
        wanted: impl FnOnce() -> String,
        parse: impl FnOnce(&'a Toml) -> Option<T>,
    ) -> Result<Option<T>> {
        let parsed = self.get(key).map(|item| item.as_value().and_then(parse));
        parsed.map(|value| value.ok_or_else(|| self.expected(key, wanted()))).transpose()
    }

    pub fn number(&mut self, key: &'a str, default: f32, limits: Limits) -> Result<f32> {
        let wanted = || format!("a number {}", described(limits));
        let number = self.value(key, wanted, |it| limited(it, limits))?.unwrap_or(default);
        self.offer(key, || Holds::Numbers(number.into(), limits));
        Ok(number)
    }

    /// A number that has no default. The inspector starts it from `likely`.
    pub fn optional_number(&mut self, key: &'a str, likely: f32, limits: Limits) -> Result<Option<f32>> {
        self.number(key, likely, limits).map(|number| self.has(key).then_some(number))
    }

    pub fn count(&mut self, key: &'a str, default: u32, [least, most]: [u32; 2]) -> Result<u32> {
        let whole = |it: &Toml| number(it).filter(|it| it.fract() == 0.0 && (least.into()..=most.into()).contains(it));
        let count = self.value(key, || format!("a whole number from {least} to {most}"), whole)?;
        let count = count.map_or(default, |count| count as u32);
        self.offer(key, || Holds::Numbers(count.into(), [least as f32, most as f32]));
        Ok(count)
    }

    pub fn flag(&mut self, key: &'a str, default: bool) -> Result<bool> {
        let flag = self.value(key, || "`true` or `false`".to_owned(), Toml::as_bool)?.unwrap_or(default);
        self.offer(key, || Holds::Numbers(flag.into(), SHARE));
        Ok(flag)
    }

    pub fn vector<const N: usize>(&mut self, key: &'a str, default: [f32; N], limits: Limits) -> Result<[f32; N]> {
        let wanted = || format!("a list of {N} numbers {}", described(limits));
        let vector = self.value(key, wanted, |it| numbers(it, limits)?.try_into().ok())?.unwrap_or(default);
        self.offer(key, || Holds::Numbers(vector.into(), limits));
        Ok(vector)
    }

    /// As [`Self::vector`], but one number stands for all.
    pub fn extent<const N: usize>(&mut self, key: &'a str, default: f32, limits: Limits) -> Result<[f32; N]> {
        let parse =
            |it: &Toml| limited(it, limits).map(|all| [all; N]).or_else(|| numbers(it, limits)?.try_into().ok());
        let wanted = || format!("a number or a list of {N} numbers {}", described(limits));
        let extent = self.value(key, wanted, parse)?.unwrap_or([default; N]);
        self.offer(key, || Holds::Numbers(extent.into(), limits));
        Ok(extent)
    }

    pub fn color(&mut self, key: &'a str, default: Vec3) -> Result<Vec3> {
        self.channels(key, default, 3).map(Vec4::truncate)
    }

    pub fn color_with_alpha(&mut self, key: &'a str, default: Vec3) -> Result<Vec4> {
        self.channels(key, default, 4)
    }

    fn channels(&mut self, key: &'a str, default: Vec3, most: usize) -> Result<Vec4> {
        let parse =
            |it| hex_color(it).or_else(|| numbers(it, NOT_NEGATIVE)).filter(|it| (3..=most).contains(&it.len()));
        let wanted = || "a colour such as \"#ff8000\" or [1.0, 0.2, 0.0]".to_owned();
        let channels = self.value(key, wanted, parse)?.unwrap_or_else(|| default.to_array().into());
        self.offer(key, || Holds::Color(channels.as_slice().into()));
        Ok(Vec3::from_slice(&channels).extend(channels.get(3).map_or(1.0, |alpha| alpha.min(1.0))))
    }

    pub fn text(&mut self, key: &'a str) -> Result<Option<&'a str>> {
        self.value(key, || "text in quotes".to_owned(), Toml::as_str)
    }

    pub fn texts(&mut self, key: &'a str) -> Result<Vec<String>> {
        let parse = |it: &Toml| it.as_array()?.iter().map(|it| it.as_str().map(str::to_owned)).collect();
        Ok(self.value(key, || "a list such as [\"one\", \"two\"]".to_owned(), parse)?.unwrap_or_default())
    }

    /// A file that exists, relative to the scene file. Either slash parts folders, on every system.
    pub fn file(&mut self, key: &'a str) -> Result<Option<PathBuf>> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        let path = self.source.path.parent().unwrap_or(self.source.path).join(text.replace('\\', "/"));
        match path.metadata() {
            Ok(metadata) if metadata.is_file() => Ok(Some(path)),
            Ok(_) => Err(self.fault(key, format_args!("{}: it is not a file", path.display()))),
            Err(cause) => Err(self.fault(key, format_args!("{}: {cause}", path.display()))),
        }
    }

    /// One of some names, in any letter case.
    pub fn one_of<T: Copy>(&mut self, key: &'a str, all: &[T], name: fn(T) -> &'static str) -> Result<Option<T>> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        let names = all.iter().map(|it| name(*it));
        let unknown = || self.fault(key, format_args!("there is no {text:?}; {}", suggestion(text, names)));
        all.iter().find(|it| name(**it).eq_ignore_ascii_case(text)).map(|it| Some(*it)).ok_or_else(unknown)
    }

    /// As [`Self::one_of`], for a choice that no other key depends on.
    pub fn choice<T: Copy>(&mut self, key: &'a str, default: T, all: &[T], name: fn(T) -> &'static str) -> Result<T> {
        let chosen = self.one_of(key, all, name)?.unwrap_or(default);
        self.offer(key, || Holds::Choice(name(chosen), all.iter().map(|it| name(*it)).collect()));
        Ok(chosen)
    }

    /// The `kind` that the table must have.
    pub fn kind(&mut self, all: &[&'static str]) -> Result<&'static str> {
        let kind = self.one_of("kind", all, |name| name)?;
        kind.ok_or_else(|| self.missing("kind", format_args!("it is one of \"{}\"", all.join("\", \""))))
    }
}

pub(super) fn number(value: &Toml) -> Option<f64> {
    value.as_float().or_else(|| value.as_integer().map(|whole| whole as f64))
}

fn limited(value: &Toml, [least, most]: Limits) -> Option<f32> {
    number(value).map(|number| number as f32).filter(|number| (least..=most).contains(number))
}

fn numbers(value: &Toml, limits: Limits) -> Option<Vec<f32>> {
    value.as_array()?.iter().map(|it| limited(it, limits)).collect()
}

/// The two to four numbers of a list that has nothing else.
pub(super) fn short_vector(item: &Item) -> Option<Vec<f32>> {
    numbers(item.as_value()?, ANY).filter(|numbers| (2..=4).contains(&numbers.len()))
}

/// In linear light.
pub(super) fn hex_color(value: &Toml) -> Option<Vec<f32>> {
    let color = Value::parse(value.as_str().filter(|text| text.starts_with('#'))?).ok()?;
    Some(color.components().iter().map(|&channel| channel as f32).collect())
}

fn described(limits: Limits) -> String {
    match limits {
        ANY => format!("within ±{LARGEST:e}"),
        POSITIVE => format!("above 0, up to {LARGEST:e}"),
        [least, LARGEST] => format!("from {least} to {LARGEST:e}"),
        [least, most] => format!("from {least} to {most}"),
    }
}
