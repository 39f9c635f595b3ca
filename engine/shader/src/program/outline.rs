//! What can be told of a user's program without its host.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::names::{Names, Symbol};
use crate::preprocess::{Guest, Pragmas};
use crate::token::{Token, TokenKind};

/// The kinds of user's program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// It defines `mainImage`.
    Toy,
    /// It defines `surface`.
    Surface,
    /// It defines `effect`.
    Post,
    /// A `.sprite` file, which defines `sprite`.
    Sprite,
    /// A `.particles` file, which defines `spawn`.
    Particles,
}

impl Kind {
    /// The other kinds' functions have names that any library might use.
    const KNOWN_BY_ENTRY: [Kind; 3] = [Kind::Toy, Kind::Surface, Kind::Post];

    /// The kind that a file's extension names, in any letter case: `.surface`, `.post`, `.sprite` or `.particles`.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Kind> {
        match path.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "surface" => Some(Kind::Surface),
            "post" => Some(Kind::Post),
            "sprite" => Some(Kind::Sprite),
            "particles" => Some(Kind::Particles),
            _ => None,
        }
    }

    pub(crate) fn entry(self) -> &'static str {
        ["mainImage", "surface", "effect", "sprite", "spawn"][self as usize]
    }
}

/// What a program's pragmas say and which names it has, as [`crate::Compiler::outline`] finds them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outline {
    /// By the file's extension, or else by the function that it defines. `None` if it has none, or has a `main` and a
    /// `#version` as an ordinary shader does.
    pub kind: Option<Kind>,
    /// `#pragma surface MODE...`
    pub surface: SurfaceModes,
    /// `#pragma channel0` to `#pragma channel3`.
    pub channels: [Option<Channel>; 4],
    /// The words that follow in those pragmas.
    pub sampling: [Sampling; 4],
    /// `#pragma post after_tonemap`
    pub after_tonemap: bool,
    pub(crate) defined: HashSet<String>,
    pub(crate) mentioned: HashSet<String>,
}

impl Outline {
    /// Whether it, or a file that it includes, defines a function with this name.
    pub fn defines(&self, function: &str) -> bool {
        self.defined.contains(function)
    }

    /// Whether the name stands anywhere in its code, that of its includes and children too.
    pub fn mentions(&self, name: &str) -> bool {
        self.mentioned.contains(name)
    }
}

/// The words of `#pragma surface`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are the pragma's words")]
pub struct SurfaceModes {
    pub unlit: bool,
    pub mask: bool,
    pub blend: bool,
    pub additive: bool,
    pub double_sided: bool,
    pub no_shadow: bool,
}

/// What a toy's channel reads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Channel {
    /// An image or another toy, joined to the folder of the file that names it.
    File(PathBuf),
    /// `self`: the toy's own last frame.
    Own,
    /// `keyboard`
    Keyboard,
}

/// How a toy's channel is read. What is not stated follows from what the channel holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampling {
    /// `cube`: it is a `samplerCube`.
    pub cube: bool,
    /// `nearest`, `linear` or `mipmap`.
    pub filter: Option<Filter>,
    /// `repeat` or `clamp`.
    pub repeat: Option<bool>,
    /// `no_flip`: an image's first row is at the bottom.
    pub no_flip: bool,
}

/// How a channel's texels are mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are the pragma's words")]
pub enum Filter {
    Nearest,
    Linear,
    Mipmap,
}

impl Outline {
    /// The last guest is the program itself, and the others are its children.
    pub(crate) fn of(path: &Path, guests: &[Guest], names: &Names) -> Outline {
        let Some(Guest { unit, .. }) = guests.last() else { return Outline::default() };
        let tokens = guests.iter().flat_map(|guest| &guest.unit.tokens);
        let symbols: FxHashSet<Symbol> =
            tokens.filter(|it| it.kind == TokenKind::Identifier).map(|it| it.symbol).collect();
        let mentioned = symbols.into_iter().map(|symbol| names.text(symbol).to_owned()).collect();
        let defined: HashSet<String> = functions(&unit.tokens).map(|name| names.text(name).to_owned()).collect();
        let is_ordinary = unit.states_version && defined.contains("main");
        let by_entry = Kind::KNOWN_BY_ENTRY.into_iter().find(|kind| !is_ordinary && defined.contains(kind.entry()));
        let Pragmas { surface, sampling, after_tonemap, .. } = unit.pragmas;
        let (kind, channels) = (Kind::from_path(path).or(by_entry), unit.pragmas.channels.clone());
        Outline { kind, surface, channels, sampling, after_tonemap, defined, mentioned }
    }
}

/// The names that stand before `(...) {` outside all brackets.
fn functions(tokens: &[Token]) -> impl Iterator<Item = Symbol> {
    let (mut open, mut name) = (0u32, Symbol::EMPTY);
    tokens.array_windows().filter_map(move |[before, token]| {
        let is_outside = open == 0;
        match token.kind {
            TokenKind::LeftParen | TokenKind::LeftBrace => open += 1,
            TokenKind::RightParen | TokenKind::RightBrace => open = open.saturating_sub(1),
            _ => {}
        }
        if is_outside && token.kind == TokenKind::LeftParen {
            name = before.symbol;
        }
        (is_outside && token.kind == TokenKind::LeftBrace && before.kind == TokenKind::RightParen).then_some(name)
    })
}
