//! Opens the user's editor at a place in a file.
//!
//! The editor's setting is split into words once, and the file's name is added as a word of its own, so no shell
//! ever sees it.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread::{self, JoinHandle};

use crate::{Error, Result};

/// A place in a file. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
}

impl Place {
    pub fn line(file: impl Into<PathBuf>, line: u32) -> Self {
        Self { file: file.into(), line, column: 1 }
    }
}

const SETTINGS: [&str; 3] = ["VULKILN_EDITOR", "VISUAL", "EDITOR"];
const ADVICE: &str = "Set VULKILN_EDITOR to a command, such as \"code\" or \"myeditor {file} {line} {column}\"";

/// Tried in this order where nothing is set.
const USUAL_EDITORS: [&str; 9] = ["code", "codium", "zed", "subl", "kate", "gnome-text-editor", "gedit", "nano", "vi"];

/// The words that take each family of editors to a place.
const SYNTAXES: [(&[&str], &[&str]); 10] = [
    (&["code", "code-insiders", "code-oss", "codium", "cursor"], &["--goto", "{file}:{line}:{column}"]),
    (&["subl", "sublime_text", "zed", "zeditor", "hx", "helix"], &["{file}:{line}:{column}"]),
    (&["vim", "nvim", "gvim", "mvim", "vimx"], &["+call cursor({line},{column})", "{file}"]),
    (&["emacs", "emacsclient", "kak", "micro", "gedit", "gnome-text-editor"], &["+{line}:{column}", "{file}"]),
    (&["nano"], &["+{line},{column}", "{file}"]),
    (&["kate", "kwrite", "geany", "mousepad"], &["--line", "{line}", "--column", "{column}", "{file}"]),
    (&["idea", "clion", "rustrover", "rider"], &["--line", "{line}", "--column", "{column}", "{file}"]),
    (&["mate"], &["--line", "{line}:{column}", "{file}"]),
    (&["notepad++"], &["-n{line}", "-c{column}", "{file}"]),
    (&["notepad", "open", "xdg-open"], &["{file}"]),
];

/// What vi began, and most editors still understand.
const USUAL_SYNTAX: &[&str] = &["+{line}", "{file}"];

const TERMINAL_EDITORS: [&str; 15] =
    ["vi", "vim", "nvim", "vimx", "nano", "pico", "hx", "helix", "kak", "micro", "joe", "mcedit", "mg", "ne", "editor"];
const EMACS_IN_TERMINAL: [&str; 4] = ["-nw", "--no-window-system", "-t", "--tty"];

/// Terminals, in the order tried, with the words after which each takes a program and its arguments.
const TERMINALS: [(&str, &[&str]); 11] = [
    ("xdg-terminal-exec", &[]),
    ("kitty", &[]),
    ("foot", &[]),
    ("alacritty", &["-e"]),
    ("wezterm", &["start", "--"]),
    ("ghostty", &["-e"]),
    ("ptyxis", &["--"]),
    ("gnome-terminal", &["--"]),
    ("konsole", &["-e"]),
    ("xfce4-terminal", &["-x"]),
    ("xterm", &["-e"]),
];

/// Starts the editor. The thread ends with it, and says whether it failed.
pub(crate) fn open(place: &Place) -> Result<JoinHandle<Result>> {
    // With its whole path, no file's name can pass for an option.
    let place = Place { file: std::path::absolute(&place.file)?, ..*place };
    let words = command_line(&place, &|name| env::var(name).ok(), &|name| which::which(name).is_ok())?;
    let name = words[0].display().to_string();
    let mut command = Command::new(which::which(&words[0]).map_or_else(|_| words[0].clone(), Into::into));
    command.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::null());
    // Ctrl+C in our terminal must not take unsaved text with it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn().map_err(|cause| Error::new(format!("cannot start {name}: {cause}. {ADVICE}")))?;
    Ok(thread::spawn(move || match child.wait()? {
        status if status.success() => Ok(()),
        status => Err(Error::new(format!("{name} failed ({status}). {ADVICE}"))),
    }))
}

type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;
type Installed<'a> = &'a dyn Fn(&str) -> bool;

fn command_line(place: &Place, variables: Variables, installed: Installed) -> Result<Vec<OsString>> {
    let set = SETTINGS.into_iter().find_map(|name| setting(name, variables, installed)).transpose()?;
    let usual = || USUAL_EDITORS.into_iter().find(|name| installed(name)).map(|name| vec![name.to_owned()]);
    let mut words = set.or_else(usual).ok_or_else(|| Error::new(format!("no editor was found. {ADVICE}")))?;
    let editor = program_name(&words[0]);
    let in_terminal = TERMINAL_EDITORS.contains(&editor.as_str())
        || (editor.starts_with("emacs") && words.iter().any(|word| EMACS_IN_TERMINAL.contains(&word.as_str())));
    if !words.iter().any(|word| word.contains("{file}")) {
        let syntax = SYNTAXES.iter().find(|(names, _)| names.contains(&editor.as_str()));
        words.extend(syntax.map_or(USUAL_SYNTAX, |(_, syntax)| syntax).iter().map(|&word| word.to_owned()));
    }
    let terminal = if in_terminal { terminal(&editor, variables, installed)? } else { Vec::new() };
    Ok(terminal.into_iter().map(OsString::from).chain(words.iter().map(|word| fill(word, place))).collect())
}

/// The words of a variable, of which there is at least one.
fn setting(name: &str, variables: Variables, installed: Installed) -> Option<Result<Vec<String>>> {
    let text = variables(name).filter(|text| !text.trim().is_empty())?;
    // A bare path may have spaces and backslashes in it.
    let words = if installed(&text) { Some(vec![text]) } else { shlex::split(&text) };
    Some(words.filter(|words| !words.is_empty()).ok_or_else(|| Error::new(format!("{name} is not a whole command"))))
}

fn terminal(editor: &str, variables: Variables, installed: Installed) -> Result<Vec<String>> {
    let usual = || TERMINALS.iter().find(|(name, _)| installed(name)).map(|&(name, _)| vec![name.to_owned()]);
    let mut words = setting("TERMINAL", variables, installed).transpose()?.or_else(usual).ok_or_else(|| {
        Error::new(format!("{editor} needs a terminal, and none was found. Set TERMINAL, or VULKILN_EDITOR"))
    })?;
    let known = TERMINALS.iter().find(|(name, _)| *name == program_name(&words[0]));
    words.extend(known.map_or(&["-e"][..], |(_, before)| before).iter().map(|&word| word.to_owned()));
    Ok(words)
}

fn program_name(path: &str) -> String {
    Path::new(path).file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The file comes last, so that braces in its name stay as they are.
fn fill(word: &str, place: &Place) -> OsString {
    let word = word.replace("{line}", &place.line.to_string()).replace("{column}", &place.column.to_string());
    word.split("{file}").map(OsStr::new).collect::<Vec<_>>().join(place.file.as_os_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "/my toys/$(x); {line}.frag";

    /// The words, parted by bars and with `F` for the file.
    fn line(variables: &[(&str, &str)], programs: &[&str]) -> String {
        let variable = |name: &str| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned());
        let place = Place { file: FILE.into(), line: 12, column: 5 };
        match command_line(&place, &variable, &|name| programs.contains(&name)) {
            Ok(words) => words.join("|".as_ref()).to_str().unwrap().replace(FILE, "F"),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn each_editor_gets_the_place_in_its_own_words() {
        for (editor, expected) in [
            ("code --wait", "code|--wait|--goto|F:12:5"),
            ("/opt/subl", "/opt/subl|F:12:5"),
            ("'/my apps/kate' -n", "/my apps/kate|-n|--line|12|--column|5|F"),
            ("/my apps/zed", "/my apps/zed|F:12:5"),
            ("emacsclient -n", "emacsclient|-n|+12:5|F"),
            ("emacs -nw", "xterm|-e|emacs|-nw|+12:5|F"),
            ("nvim", "xterm|-e|nvim|+call cursor(12,5)|F"),
            ("nano", "xterm|-e|nano|+12,5|F"),
            ("unknown", "unknown|+12|F"),
            ("mine --at={line}.{column} {file}", "mine|--at=12.5|F"),
        ] {
            assert_eq!(line(&[("EDITOR", editor)], &["xterm", "/my apps/zed"]), expected);
        }
    }

    #[test]
    fn the_most_particular_setting_wins_and_otherwise_what_is_installed() {
        assert_eq!(line(&[("EDITOR", "a"), ("VISUAL", "b"), ("VULKILN_EDITOR", "c")], &[]), "c|+12|F");
        assert_eq!(line(&[("EDITOR", "a"), ("VISUAL", "b"), ("VULKILN_EDITOR", " ")], &[]), "b|+12|F");
        assert_eq!(line(&[], &["vi", "zed"]), "zed|F:12:5");
        assert_eq!(line(&[("TERMINAL", "wezterm")], &["vi", "xterm"]), "wezterm|start|--|vi|+12|F");
    }

    #[test]
    fn what_is_missing_is_named() {
        assert!(line(&[], &[]).starts_with("no editor was found"));
        assert!(line(&[("EDITOR", "vim")], &[]).starts_with("vim needs a terminal"));
        assert_eq!(line(&[("VISUAL", "'code")], &[]), "VISUAL is not a whole command");
    }
}
