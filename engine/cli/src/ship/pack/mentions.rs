//! Finds the assets that a game's code names, so that one which only a late level loads is missed before a player does.

use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Literal, TokenStream, TokenTree};
use vulkiln_app::Result;
use vulkiln_app::pack::FileKind;

use super::assets::{Assets, without_dots};
use super::shaders::is_program;
use crate::ship::{attempt, say};

/// The functions and macros whose strings name no asset, whatever they look like.
const NOT_ASSETS: [&str; 8] =
    ["include_bytes", "include_str", "text", "from_bytes", "create", "write", "save", "with_file_name"];

/// Prints an error for each missing file that the Rust files in a folder name, and returns how many there are.
pub fn check(sources: &Path, assets: &Assets) -> Result<usize> {
    let entries = attempt("read", sources, fs::read_dir(sources).and_then(Iterator::collect::<Result<Vec<_>, _>>))?;
    let mut paths: Vec<_> = entries.iter().map(|entry| entry.path()).collect();
    paths.sort();
    let mut count = 0;
    for path in paths.iter().filter(|path| path.file_stem().is_some_and(|name| name != "tests" && name != "target")) {
        if path.symlink_metadata().is_ok_and(|it| it.is_dir()) && !path.join("Cargo.toml").exists() {
            count += check(path, assets)?;
        } else if path.is_file() && path.extension().is_some_and(|extension| extension == "rs") {
            let text = attempt("read", path, fs::read(path))?;
            // What is not Rust is for the build to refuse.
            let tokens = String::from_utf8_lossy(&text).parse().unwrap_or_default();
            visit(tokens, "", &mut |literal, call| {
                if let Some(name) = asset_name(literal, call).filter(|name| is_missing(Path::new(name), call, assets)) {
                    let (file, line) = (path.display(), literal.span().start().line);
                    say(format_args!("{file}:{line}: error: {name:?} is not in {}", assets.folder.display()));
                    count += 1;
                }
            });
        }
    }
    Ok(count)
}

/// Calls `meet` with each literal outside tests and attributes, and the name of the innermost call that holds it.
fn visit(tokens: TokenStream, call: &str, meet: &mut impl FnMut(&Literal, &str)) {
    let (mut name, mut type_depth) = (String::new(), 0_usize);
    let (mut is_attribute, mut is_test, mut after_colon) = (false, false, false);
    for token in tokens {
        let mark = if let TokenTree::Punct(punct) = &token { punct.as_char() } else { ' ' };
        match token {
            TokenTree::Group(group) if is_attribute => {
                is_test |= matches!(&*group.stream().to_string().replace(' ', ""), "test" | "cfg(test)");
            }
            TokenTree::Group(group) if is_test => is_test = group.delimiter() != Delimiter::Brace,
            TokenTree::Group(group) => visit(group.stream(), &std::mem::take(&mut name), meet),
            TokenTree::Literal(literal) if !is_test => meet(&literal, call),
            TokenTree::Ident(word) if type_depth == 0 => name = word.to_string(),
            // The types in `load::<Model>(..)` are not the call's name.
            _ if mark == '<' && (after_colon || type_depth > 0) => type_depth += 1,
            _ if mark == '>' => type_depth = type_depth.saturating_sub(1),
            _ if mark == ';' => is_test = false,
            _ => {}
        }
        (is_attribute, after_colon) = (mark == '#' || is_attribute && mark == '!', mark == ':');
    }
}

fn asset_name(literal: &Literal, call: &str) -> Option<String> {
    let source = literal.to_string();
    let name = source.trim_start_matches('r').trim_matches('#').strip_prefix('"')?.strip_suffix('"')?;
    let kind = FileKind::of(Path::new(name));
    // A game may well write pictures and settings, and a string with spaces may be a sentence.
    let is_evident =
        !matches!(kind, Some(FileKind::Picture | FileKind::Toml)) && !name.contains(' ') && !NOT_ASSETS.contains(&call);
    let is_file = (kind.is_some() || is_program(Path::new(name))) && !name.contains(['{', '\\', '*', '\n']);
    (is_file && (call == "load" || is_evident)).then(|| name.to_owned())
}

/// Unless it is handed straight to `load`, the game may join the name to a folder, so any path that ends so will do.
fn is_missing(name: &Path, call: &str, assets: &Assets) -> bool {
    let name = without_dots(name);
    let is_named = |file: &PathBuf| if call == "load" { *file == name } else { file.ends_with(&name) };
    assets.is_checked(&name) && !assets.files.iter().any(is_named)
}
