//! Prints one line for each thing that a crate promises: `vulkiln-api-listing CRATE.json`.

use std::collections::{BTreeSet, HashSet};
use std::error::Error;

use public_api::tokens::Token;
use public_api::{Builder, PublicItem};

/// These come and go with private fields, or cannot be named.
const UNPROMISED: [&str; 6] = ["Freeze", "Unpin", "UnsafeUnpin", "UnwindSafe", "RefUnwindSafe", "StructuralPartialEq"];

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("give the path of rustdoc's JSON")?;
    let api = Builder::from_rustdoc_json(path).omit_blanket_impls(true).build()?;
    let name = api.items().flat_map(PublicItem::tokens).find(|token| matches!(token, Token::Identifier(_)));
    let name = name.ok_or("the crate has no items")?.text();
    let (mut of_traits, mut printed) = (HashSet::new(), BTreeSet::new());
    for item in api.items() {
        let line = shorten(item, name);
        let is_promised = if line.starts_with("impl") {
            let implemented = line.split_once(" for ").map(|(start, _)| start);
            of_traits.extend(implemented.map(|_| item.id()));
            implemented.is_some_and(|it| !it.contains('!') && !UNPROMISED.iter().any(|name| it.ends_with(name)))
        } else {
            // A trait says which functions its implementations have.
            line.starts_with("pub type") || !item.parent_id().is_some_and(|parent| of_traits.contains(&parent))
        };
        if is_promised && printed.insert(line.clone()) {
            println!("{}", line.replacen("pub ", "", 1));
        }
    }
    Ok(())
}

/// Leaves out what can change with no break: the names of parameters, and the private modules in others' paths.
fn shorten(item: &PublicItem, own_crate: &str) -> String {
    let tokens = Vec::from_iter(item.tokens());
    let (mut line, mut root, mut index) = (String::new(), None, 0);
    while let Some(token) = tokens.get(index) {
        let next = tokens.get(index + 1).map_or("", |next| next.text());
        index += match (token, next) {
            (Token::Identifier(name), "::") => {
                let is_shown = match root {
                    None => !["alloc", "core", "std", own_crate].contains(&name.as_str()),
                    Some(root) => root == own_crate,
                };
                if is_shown {
                    line.extend([name.trim_start_matches("vulkiln_"), "::"]);
                }
                root.get_or_insert(name);
                2
            }
            (Token::Identifier(_), ":") if line.contains("fn ") => 3,
            _ => {
                line += token.text();
                root = None;
                1
            }
        };
    }
    line
}
