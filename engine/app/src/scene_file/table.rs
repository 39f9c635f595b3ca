//! A table as it is being read. The keys that are asked for are the format, so any other is a mistake.

use std::fmt::Display;

use toml_edit::{Item, TableLike, Value};
use vulkiln_scene::LoadError;

use super::Result;
use super::source::{Source, place, quote, similar, suggestion};

pub(super) struct Table<'a> {
    pub source: &'a Source<'a>,
    /// The way to it from the root. In a list, its number from 1.
    pub keys: Vec<String>,
    /// None for a table that the file leaves out.
    items: Option<&'a dyn TableLike>,
    offset: usize,
    asked: Vec<&'a str>,
}

/// Keys.
impl<'a> Table<'a> {
    pub fn root(source: &'a Source<'a>, items: &'a dyn TableLike) -> Self {
        Self { source, keys: Vec::new(), items: Some(items), offset: 0, asked: Vec::new() }
    }

    /// Makes a key known, and gives what it has.
    pub fn get(&mut self, key: &'a str) -> Option<&'a Item> {
        self.asked.push(key);
        self.peek(key)
    }

    pub fn peek(&self, key: &str) -> Option<&'a Item> {
        self.items?.get(key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.peek(key).is_some()
    }

    /// The keys that the file has here.
    pub fn names(&self) -> Vec<&'a str> {
        self.items.into_iter().flat_map(|items| items.iter()).map(|(name, _)| name).collect()
    }

    /// Refuses the first key that nothing has asked for.
    pub fn finish(&mut self) -> Result {
        self.asked.sort_unstable();
        self.asked.dedup();
        match self.names().into_iter().find(|name| self.asked.binary_search(name).is_err()) {
            Some(name) => {
                Err(self.fault(name, format_args!("unknown key; {}", suggestion(name, self.asked.iter().copied()))))
            }
            None => Ok(()),
        }
    }

    pub fn keys_to(&self, key: &str) -> Vec<String> {
        self.keys.iter().cloned().chain([key.to_owned()]).collect()
    }

    /// Of a key, or of the table if it lacks that.
    fn offset_of(&self, key: &str) -> usize {
        let span = self.items.and_then(|items| items.get_key_value(key)).and_then(|(key, _)| key.span());
        span.map_or(self.offset, |span| span.start)
    }

    pub fn line_of(&self, key: &str) -> usize {
        self.source.line(self.offset_of(key))
    }

    pub fn place_of(&self, key: &str) -> String {
        place(self.line_of(key), &self.keys_to(key))
    }
}

/// Mistakes.
impl Table<'_> {
    pub fn fault(&self, key: &str, cause: impl Display) -> LoadError {
        LoadError::new(self.source.path, self.place_of(key), cause)
    }

    pub fn expected(&self, key: &str, wanted: impl Display) -> LoadError {
        let found = match self.peek(key) {
            Some(Item::Value(value)) => format!("`{}`", quote(&self.source.text[value.span().unwrap_or_default()])),
            Some(Item::ArrayOfTables(_)) => "a list of tables".to_owned(),
            _ => "a table".to_owned(),
        };
        self.fault(key, format_args!("expected {wanted}, not {found}"))
    }

    /// Blames a key that looks like the missing one, if there is any.
    pub fn missing(&self, key: &str, why: impl Display) -> LoadError {
        match similar(key, self.names().into_iter().filter(|name| !self.asked.contains(name))) {
            Some(typed) => self.fault(typed, format_args!("unknown key; did you mean `{key}`?")),
            None => self.fault(key, format_args!("it is missing; {why}")),
        }
    }

    /// Refuses a table at this key that has more entries.
    pub fn at_most(&self, key: &str, most: usize) -> Result {
        match self.peek(key).and_then(Item::as_table_like).is_some_and(|table| table.len() > most) {
            true => Err(self.fault(key, format_args!("there may be at most {most}"))),
            false => Ok(()),
        }
    }

    /// Refuses a table that has both keys.
    pub fn either(&self, one: &str, other: &str) -> Result {
        match self.has(one) && self.has(other) {
            true => Err(self.fault(other, format_args!("give either `{one}` or `{other}`"))),
            false => Ok(()),
        }
    }
}

/// Tables within it.
impl<'a> Table<'a> {
    fn enter<T>(
        &self,
        keys: Vec<String>,
        items: Option<&'a dyn TableLike>,
        offset: usize,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut table = Self { source: self.source, keys, items, offset, asked: Vec::new() };
        let value = read(&mut table)?;
        table.finish().map(|()| value)
    }

    /// Reads a table, as an empty one if the file leaves it out.
    pub fn section<T>(&mut self, key: &'a str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let misfit = |table: &Self| match (key, table.peek(key).and_then(Item::as_str)) {
            ("surface" | "emitter", Some(file)) => table.expected(key, format_args!("`{{ file = {file:?} }}`")),
            ("shape" | "light" | "body" | "collider", Some(kind)) => {
                table.expected(key, format_args!("`{{ kind = {kind:?} }}`"))
            }
            _ => table.expected(key, "a table"),
        };
        let items = self.get(key).map(|item| item.as_table_like().ok_or_else(|| misfit(self))).transpose()?;
        self.enter(self.keys_to(key), items, self.offset_of(key), read)
    }

    /// Reads a table, if the file has it.
    pub fn table<T>(&mut self, key: &'a str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(|_| self.section(key, read)).transpose()
    }

    /// Reads a table of tables with any names.
    pub fn each<T>(
        &mut self,
        key: &'a str,
        most: usize,
        mut read: impl FnMut(&'a str, &mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.peek(key).is_some_and(Item::is_array_of_tables) {
            return Err(self.expected(key, format_args!("tables with names, such as `[{key}.floor]`")));
        }
        self.at_most(key, most)?;
        self.section(key, |all| all.names().into_iter().map(|name| all.section(name, |it| read(name, it))).collect())
    }

    /// Reads a list of tables.
    pub fn list<T>(&mut self, key: &'a str, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let Some(item) = self.get(key) else { return Ok(Vec::new()) };
        let tables = tables_in(item).ok_or_else(|| self.expected(key, format_args!("a list such as `[[{key}]]`")))?;
        let each = tables.into_iter().zip(1..).map(|((items, offset), number): (_, usize)| {
            let keys = self.keys_to(key).into_iter().chain([number.to_string()]).collect();
            self.enter(keys, Some(items), offset, &mut read)
        });
        each.collect()
    }
}

/// The tables of a list, however that is written, each with where it starts.
fn tables_in(item: &Item) -> Option<Vec<(&dyn TableLike, usize)>> {
    match item {
        Item::ArrayOfTables(tables) => tables.iter().map(|it| Some((it as &dyn TableLike, it.span()?.start))).collect(),
        Item::Value(Value::Array(values)) => {
            values.iter().map(|it| Some((it.as_inline_table()? as &dyn TableLike, it.span()?.start))).collect()
        }
        _ => None,
    }
}
