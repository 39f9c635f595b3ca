//! What Cargo knows of a game, and its release build.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use vulkiln_app::{Error, Result};

use crate::ship::{attempt, say};

pub struct Package {
    pub folder: PathBuf,
    pub program: String,
    /// The folder of the program's Rust files.
    pub sources: PathBuf,
    /// The assets, and folders of them, that its manifest says not to check.
    pub unchecked: Vec<PathBuf>,
    /// As `cargo metadata` describes it.
    description: Value,
}

impl Package {
    /// The package that holds a folder, with the program that `cargo run` would choose unless one is named.
    pub fn find(start: &Path, program: Option<&str>) -> Result<Self> {
        let start = attempt("read", start, start.canonicalize())?;
        let folder = start.ancestors().find(|folder| folder.join("Cargo.toml").is_file()).ok_or_else(|| {
            Error::new(format!("there is no Cargo.toml in {} or above it; `vulkiln new` makes a game", start.display()))
        })?;
        let manifest = folder.join("Cargo.toml");
        let refusal = |problem: &str| Error::new(format!("{}: {problem}", manifest.display()));
        let metadata: Value = serde_json::from_str(&cargo(folder, &["metadata", "--no-deps", "--format-version=1"])?)?;
        let is_own = |package: &&Value| {
            Path::new(text(&package["manifest_path"])).parent().and_then(|it| it.canonicalize().ok()).as_deref()
                == Some(folder)
        };
        let description = items(&metadata["packages"]).find(is_own);
        let description = description.ok_or_else(|| refusal("this is a workspace; name the folder of the game"))?;

        let programs: Vec<_> = items(&description["targets"]).filter(|target| target["kind"][0] == "bin").collect();
        let names = Vec::from_iter(programs.iter().map(|target| text(&target["name"]))).join(", ");
        let target = match (program.or(description["default_run"].as_str()), &programs[..]) {
            (_, []) => Err(refusal("the package has no program; name the folder of the game")),
            (None, [only]) => Ok(only),
            (wanted, _) => (programs.iter().find(|target| target["name"].as_str() == wanted))
                .ok_or_else(|| refusal(&format!("choose one of its programs with `--bin`: {names}"))),
        }?;
        let unchecked: Option<_> = serde_json::from_value(description["metadata"]["vulkiln"]["unchecked"].clone())
            .map_err(|_| refusal("`package.metadata.vulkiln.unchecked` must be a list of paths"))?;
        let (main, sources) = (Path::new(text(&target["src_path"])), folder.join("src"));
        Ok(Self {
            folder: folder.to_owned(),
            program: text(&target["name"]).to_owned(),
            sources: if main.starts_with(&sources) { sources } else { main.parent().unwrap_or(folder).to_owned() },
            unchecked: unchecked.unwrap_or_default(),
            description: description.clone(),
        })
    }

    /// Returns the program's path.
    pub fn build(&self, more_features: &[String]) -> Result<PathBuf> {
        let mut features = BTreeSet::from_iter(more_features.iter().map(String::as_str));
        if self.description["features"]["default"].is_array() {
            self.add_without_tools("default", &mut Vec::new(), &mut features);
        }
        let (id, features) = (text(&self.description["id"]), Vec::from_iter(features).join(","));
        let chosen = ["--package", id, "--bin", &self.program, "--no-default-features", "--features", &features];
        let arguments = [&["build", "--release", "--message-format=json-render-diagnostics"][..], &chosen].concat();
        let output = cargo(&self.folder, &arguments)?;
        let messages: Vec<Value> = output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let artifacts = |name| messages.iter().filter(move |message| message["target"]["name"] == name);
        if artifacts("vulkiln_app").any(|engine| items(&engine["features"]).any(|feature| feature == "tools")) {
            say("warning: the development tools are packed too. To leave them out, depend on vulkiln with \
                 `default-features = false`, and give the game a default feature `tools = [\"vulkiln/tools\"]`");
        }
        let program = artifacts(&*self.program).find_map(|message| message["executable"].as_str());
        program.map(PathBuf::from).ok_or_else(|| Error::new(format!("Cargo did not build {}", self.program)))
    }

    /// Adds a feature, or, if it turns the engine's tools on, all else that it turns on. Says whether it does.
    fn add_without_tools<'a>(
        &'a self,
        feature: &'a str,
        above: &mut Vec<&'a str>,
        kept: &mut BTreeSet<&'a str>,
    ) -> bool {
        let engine = items(&self.description["dependencies"]).find(|dependency| dependency["name"] == "vulkiln");
        let engine = engine.and_then(|dependency| dependency["rename"].as_str()).unwrap_or("vulkiln");
        if feature.strip_suffix("/tools").is_some_and(|owner| owner.trim_end_matches('?') == engine) {
            return true;
        }
        if feature.starts_with("dep:") || above.contains(&feature) {
            return false;
        }
        above.push(feature);
        let (mut parts, mut has_tools) = (BTreeSet::new(), false);
        for part in items(&self.description["features"][feature]) {
            has_tools |= self.add_without_tools(text(part), above, &mut parts);
        }
        above.pop();
        kept.extend(if has_tools { parts } else { [feature].into() });
        has_tools
    }
}

/// Runs Cargo, whose messages go to the terminal, and returns its output.
fn cargo(folder: &Path, arguments: &[&str]) -> Result<String> {
    let program = PathBuf::from(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    let mut command = Command::new(&program);
    let ended =
        attempt("run", &program, command.args(arguments).current_dir(folder).stderr(Stdio::inherit()).output())?;
    if !ended.status.success() {
        return Err(Error::new(format!("nothing was packed, because `cargo {}` failed", arguments[0])));
    }
    Ok(String::from_utf8_lossy(&ended.stdout).into_owned())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
