//! Changes one value of a TOML text, and no other byte. Printing a parsed document again would lose its byte order
//! mark, its line endings and the order of its dotted keys.

use std::ops::Range;

use toml_edit::{Document, Item, TableLike, Value as Toml};
use vulkiln_scene::Color;

use super::source::dotted;
use super::values::number;

/// What a key is to be given.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Literal {
    /// As TOML writes it.
    One(String),
    List(Vec<String>),
    /// Linear. Where the file has one such as `"#ff8000"`, it stays in that form if it can.
    Color(Vec<f32>),
}

/// What a text has on the way to a key, to tell whether someone else has changed that.
#[derive(Clone, PartialEq)]
pub(super) struct Found {
    /// How many of the keys exist.
    pub depth: usize,
    /// The value as it is written.
    pub value: Option<String>,
    /// The `file` of each table on the way, since a list's tables may change places.
    pub files: Vec<(usize, String)>,
}

/// The root, and what each key leads to for as long as there is something.
fn way<'a>(document: &'a Document<&str>, keys: &[String]) -> Vec<&'a Item> {
    let mut keys = keys.iter();
    let next = |item: &&'a Item| match (item.as_table_like(), keys.next()?) {
        (Some(table), key) => table.get(key),
        (None, number) => item.get(number.parse::<usize>().ok()?.checked_sub(1)?),
    };
    std::iter::successors(Some(document.as_item()), next).collect()
}

pub(super) fn find(document: &Document<&str>, keys: &[String]) -> Found {
    let way = way(document, keys);
    let value = way.get(keys.len()).and_then(|item| item.span()).map(|span| document.raw()[span].to_owned());
    let file = |item: &Item| Some(item.as_table_like()?.get("file")?.as_str()?.to_owned());
    let files = way.iter().enumerate().filter_map(|(depth, item)| Some((depth, file(item)?))).collect();
    Found { depth: way.len() - 1, value, files }
}

/// The text with a value at `keys`, unless there is no place for one.
pub(super) fn set(document: &Document<&str>, keys: &[String], literal: &Literal) -> Option<String> {
    let (way, mut text) = (way(document, keys), document.raw().to_owned());
    let changes = match way.get(keys.len()) {
        Some(item) => replacements(item.as_value()?, literal)?,
        None => vec![insertion(&text, &way, keys, &literal.written(false)).map(|(at, new)| (at..at, new))?],
    };
    changes.into_iter().rev().for_each(|(span, new)| text.replace_range(span, &new));
    Some(text)
}

/// A list keeps its layout, its comments and the spelling of the numbers that stay.
fn replacements(old: &Toml, literal: &Literal) -> Option<Vec<(Range<usize>, String)>> {
    match (old.as_array(), literal.elements()) {
        (Some(old), Some(new)) if old.len() == new.len() => {
            let stays = |old: &Toml, new: &str| number(old).is_some_and(|old| new.parse() == Ok(old as f32));
            let changed = old.iter().zip(new).filter(|(old, new)| !stays(old, new));
            changed.map(|(old, new)| Some((old.span()?, new))).collect()
        }
        _ => Some(vec![(old.span()?, literal.written(old.is_str()))]),
    }
}

/// Where a new key goes, and its text: after the last value of the innermost table that exists.
fn insertion(text: &str, way: &[&Item], keys: &[String], value: &str) -> Option<(usize, String)> {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let values = way.last()?.as_table_like()?.get_values();
    let last = values.iter().filter_map(|(_, value)| value.span()).max_by_key(|span| span.end);
    // Dotted keys are written from the table that holds them.
    let depth = way.iter().rposition(|item| !item.as_table_like().is_some_and(TableLike::is_dotted))?;
    let pair = |depth: usize| format!("{} = {value}", dotted(&keys[depth..]));
    let new_section = |depth: usize| {
        let (start, header) = (if text.ends_with('\n') { "" } else { newline }, dotted(&keys[..depth]));
        (text.len(), format!("{start}{newline}[{header}]{newline}{}{newline}", pair(depth)))
    };
    match (way[depth], last) {
        (Item::Value(_), Some(last)) => Some((last.end, format!(", {}", pair(depth)))),
        (Item::Value(empty), None) => Some((empty.span()?.start + 1, format!(" {} ", pair(depth)))),
        _ if way.len() == 1 => Some(new_section(keys.len() - 1)),
        (Item::Table(table), None) if table.is_implicit() => {
            way.iter().all(|item| item.is_table_like()).then(|| new_section(depth))
        }
        (table, last) => {
            let anchor = last.or_else(|| table.span())?;
            let line = &text[text[..anchor.start].rfind('\n').map_or(0, |end| end + 1)..];
            let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
            let end = text[anchor.end..].find(['\r', '\n']).map_or(text.len(), |end| anchor.end + end);
            Some((end, format!("{newline}{indent}{}", pair(depth))))
        }
    }
}

impl Literal {
    fn elements(&self) -> Option<Vec<String>> {
        match self {
            Self::One(_) => None,
            Self::List(elements) => Some(elements.clone()),
            Self::Color(channels) => Some(channels.iter().map(|channel| format!("{channel:?}")).collect()),
        }
    }

    fn written(&self, prefers_text: bool) -> String {
        match self {
            Self::One(text) => text.clone(),
            Self::Color(channels) if prefers_text && channels.iter().all(|it| (0.0..=1.0).contains(it)) => {
                let color = Color::linear(channels[0], channels[1], channels[2]);
                let bytes = color.with_alpha(channels.get(3).copied().unwrap_or(1.0)).to_srgb8();
                format!("\"#{}\"", bytes[..channels.len()].iter().map(|it| format!("{it:02x}")).collect::<String>())
            }
            _ => format!("[{}]", self.elements().unwrap_or_default().join(", ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(text: &str, keys: &str, literal: Literal) -> String {
        let keys = Vec::from_iter(keys.split('/').map(str::to_owned));
        let new = set(&Document::parse(text).unwrap(), &keys, &literal).unwrap();
        assert_eq!(find(&Document::parse(new.as_str()).unwrap(), &keys).depth, keys.len(), "{new}");
        new
    }

    #[test]
    fn a_new_key_is_written_in_the_style_of_its_table() {
        let cases = [
            ("[a] # one\n\n[b]\n", "a/x", "[a] # one\nx = 7\n\n[b]\n"),
            ("[a]\r\n  y = 1 # why\r\n# b\r\n[b]", "a/x", "[a]\r\n  y = 1 # why\r\n  x = 7\r\n# b\r\n[b]"),
            ("[a]\ny = [\n  1,\n]", "a/v/c.d", "[a]\ny = [\n  1,\n]\nv.\"c.d\" = 7"),
            ("[a]\nl.k = 1\nz = 2\n", "a/l/x", "[a]\nl.k = 1\nl.x = 7\nz = 2\n"),
            ("a = { k = 1 } # c\n", "a/x", "a = { k = 1, x = 7 } # c\n"),
            ("a = { l.k = 1, z = 2, }", "a/l/x", "a = { l.k = 1, l.x = 7, z = 2, }"),
            ("a = {}", "a/x", "a = { x = 7 }"),
            ("\u{feff}a.k = 1\n", "a/x", "\u{feff}a.k = 1\na.x = 7\n"),
            ("v = 1", "fog/x", "v = 1\n\n[fog]\nx = 7\n"),
            ("[e.\"é\".light]\nk = 1\n", "e/é/x", "[e.\"é\".light]\nk = 1\n\n[e.\"é\"]\nx = 7\n"),
            ("[[e]]\nf = 1\n[[e]]\nf = 2\n", "e/1/v/x", "[[e]]\nf = 1\nv.x = 7\n[[e]]\nf = 2\n"),
            ("e = [{ f = 1 }, { f = 2 }]", "e/2/x", "e = [{ f = 1 }, { f = 2, x = 7 }]"),
            ("[e.1]\nf = 1\n", "e/1/x", "[e.1]\nf = 1\nx = 7\n"),
        ];
        for (before, keys, after) in cases {
            assert_eq!(with(before, keys, Literal::One("7".into())), after);
        }
    }

    #[test]
    fn only_the_numbers_that_differ_are_replaced() {
        let list = || Literal::List(["1.0", "2.5", "1000.0"].map(String::from).into());
        assert_eq!(with("p = [ 1, # x\n 2,1_000 ] # p", "p", list()), "p = [ 1, # x\n 2.5,1_000 ] # p");
        assert_eq!(with("p =  2  # p", "p", list()), "p =  [1.0, 2.5, 1000.0]  # p");
        assert_eq!(with("c = '#fff000'", "c", Literal::Color(vec![1.0, 0.2159, 0.0])), "c = \"#ff8000\"");
        assert_eq!(with("c = '#fff000'", "c", Literal::Color(vec![2.0, 0.5, 0.0])), "c = [2.0, 0.5, 0.0]");
    }
}
