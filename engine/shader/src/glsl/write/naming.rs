//! Names that are legal, and that hide nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtins::functions_named;
use crate::parse::is_reserved;

/// glslang takes 1,024 characters.
const LONGEST_NAME: usize = 200;

#[derive(Default)]
pub(super) struct Namer {
    /// The names that are visible now.
    taken: FxHashSet<String>,
    /// The latest suffix of each stem, so that the search for the next is short.
    suffixes: FxHashMap<String, u32>,
}

/// With only what GLSL allows in a name. It is empty if nothing is left.
fn legal(name: &str) -> String {
    let mut legal = String::with_capacity(name.len() + 1);
    for word in name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        legal.extend([if legal.is_empty() { "" } else { "_" }, word]);
    }
    legal.truncate(LONGEST_NAME);
    let is_special = legal.starts_with(|letter: char| letter.is_ascii_digit())
        || legal.starts_with("gl_")
        || legal.starts_with("GL_");
    if !legal.is_empty() && (is_special || name.starts_with('_')) {
        legal.insert(0, '_');
    }
    if !legal.is_empty() && !legal.ends_with('_') && (name.ends_with('_') || is_reserved(&legal)) {
        legal.push('_');
    }
    legal
}

impl Namer {
    pub fn new<'a>(taken: impl Iterator<Item = &'a str>) -> Self {
        Namer { taken: taken.chain(["main"]).map(str::to_owned).collect(), ..Namer::default() }
    }

    /// The wanted name, or else one of the `usual` ones or the first of those with a number.
    pub fn take(&mut self, wanted: &str, usual: &[&str]) -> String {
        let wanted = legal(wanted);
        let (stem, choices) =
            if wanted.is_empty() { (usual[0], usual) } else { (wanted.as_str(), &[wanted.as_str()][..]) };
        let mut name = choices.iter().find(|name| !self.taken.contains(**name)).map(|name| name.to_string());
        while name.as_ref().is_none_or(|name| self.taken.contains(name)) {
            let suffix = self.suffixes.entry(stem.to_owned()).and_modify(|it| *it += 1).or_insert(2);
            let joint = if wanted.is_empty() || stem.ends_with('_') { "" } else { "_" };
            name = Some(format!("{stem}{joint}{suffix}"));
        }
        self.taken.extend(name.clone());
        name.unwrap_or_default()
    }

    /// Nothing outside a function may have the name of a built-in one.
    pub fn take_global(&mut self, wanted: &str, usual: &str) -> String {
        self.taken.extend(Some(legal(wanted)).filter(|name| !functions_named(name).is_empty()));
        self.take(wanted, &[usual])
    }

    pub fn release(&mut self, name: &str) {
        self.taken.remove(name);
    }

    pub fn begin_function(&mut self) {
        self.suffixes = FxHashMap::default();
    }
}
