//! A scene file with edits that have not been saved. They are kept as single values, and laid over whatever text the
//! file has, so that an editor can save it meanwhile.

use std::sync::Arc;

use toml_edit::Document;
use vulkiln_scene::LoadError;
use vulkiln_shader::program::Value;
use vulkiln_shader::reflect::Scalar;

use super::library::Library;
use super::source::{dotted, read_text};
use super::splice::{self, Found, Literal};
use super::{Field, Result, SceneFile};

pub(crate) struct Draft {
    /// As it is on the disk.
    base: Arc<SceneFile>,
    edits: Vec<Edit>,
    /// With the edits.
    shown: Arc<SceneFile>,
    focus: Vec<String>,
    fields: Vec<Field>,
    complaints: Vec<String>,
}

#[derive(Clone)]
struct Edit {
    keys: Vec<String>,
    literal: Literal,
    /// What the file had there.
    over: Found,
}

impl Draft {
    pub fn new(base: Arc<SceneFile>) -> Self {
        let shown = Arc::clone(&base);
        Self { base, edits: Vec::new(), shown, focus: Vec::new(), fields: Vec::new(), complaints: Vec::new() }
    }

    pub fn shown(&self) -> &Arc<SceneFile> {
        &self.shown
    }

    pub fn has_edits(&self) -> bool {
        !self.edits.is_empty()
    }

    pub fn is_edited(&self, keys: &[String]) -> bool {
        self.edits.iter().any(|edit| edit.keys.starts_with(keys))
    }

    pub fn focus(&self) -> &[String] {
        &self.focus
    }

    /// Those of the table in focus.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// About the edits that have had to give way.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.complaints)
    }

    pub fn set_focus(&mut self, keys: Vec<String>) {
        self.focus = keys;
        self.fields = self.read(&self.shown.text).map(|(_, fields)| fields).unwrap_or_default();
    }

    pub fn set_value(&mut self, keys: &[String], value: &Value, is_color: bool) -> Result {
        let written = |&number: &f64| match value.shape().scalar {
            Scalar::Bool => (number != 0.0).to_string(),
            Scalar::F32 => format!("{:?}", number as f32),
            _ => number.to_string(),
        };
        let literal = match value.components() {
            [one] => Literal::One(written(one)),
            all @ ([_, _, _] | [_, _, _, _]) if is_color => Literal::Color(all.iter().map(|&it| it as f32).collect()),
            all => Literal::List(all.iter().map(written).collect()),
        };
        self.set(keys, literal)
    }

    pub fn set_choice(&mut self, keys: &[String], name: &str) -> Result {
        self.set(keys, Literal::One(format!("\"{name}\"")))
    }

    /// Changes nothing if the file would not load with it.
    fn set(&mut self, keys: &[String], literal: Literal) -> Result {
        // One more change to the text that is shown costs the same however many came before it.
        (self.shown, self.fields) = self.read(&self.spliced(&self.shown.text, keys, &literal)?)?;
        match self.edits.iter_mut().find(|edit| edit.keys == keys) {
            Some(known) => known.literal = literal,
            None => {
                let over = splice::find(&self.parse(&self.base.text)?, keys);
                self.edits.push(Edit { keys: keys.to_owned(), literal, over });
            }
        }
        Ok(())
    }

    /// Takes back the edits at these keys or beneath them.
    pub fn revert(&mut self, keys: &[String]) {
        self.edits.retain(|edit| !edit.keys.starts_with(keys));
        self.rebase(Arc::clone(&self.base));
    }

    /// Lays the edits over a newer version. Where that has changed the same value, or has no place for it, it wins.
    pub fn rebase(&mut self, base: Arc<SceneFile>) {
        (self.shown, self.base) = (Arc::clone(&base), Arc::clone(&base));
        let (mut kept, mut lost) = (Vec::new(), Vec::new());
        if let Some(Ok(document)) = self.has_edits().then(|| Document::parse(base.text.as_str())) {
            for mut edit in self.edits.drain(..) {
                let (now, before) = (splice::find(&document, &edit.keys), &edit.over);
                let stands = now.depth >= before.depth && now.value == before.value && now.files == before.files;
                edit.over = now;
                if stands { kept.push(edit) } else { lost.push(edit) }
            }
        }
        if kept.is_empty() {
            self.set_focus(self.focus.clone());
        } else if self.adopt(kept.clone()).is_err() {
            self.set_focus(self.focus.clone());
            lost.extend(kept.into_iter().filter(|edit| self.set(&edit.keys, edit.literal.clone()).is_err()));
        }
        let told = lost.iter().map(|edit| {
            format!("{}: {}: the inspector's edit gave way to the file", base.path.display(), dotted(&edit.keys))
        });
        self.complaints.extend(told);
    }

    /// Writes the edits into the text that the file has now.
    pub fn save(&mut self) -> Result {
        let path = self.base.path.clone();
        let text = read_text(&path)?;
        if text != self.base.text {
            self.rebase(self.read(&text)?.0);
        }
        vulkiln_files::edit(&path, text.as_bytes(), self.shown.text.as_bytes())
            .map_err(|cause| LoadError::new(&path, "", cause))?;
        (self.base, self.edits) = (Arc::clone(&self.shown), Vec::new());
        Ok(())
    }

    fn adopt(&mut self, edits: Vec<Edit>) -> Result {
        let text = self.base.text.clone();
        let text = edits.iter().try_fold(text, |text, edit| self.spliced(&text, &edit.keys, &edit.literal))?;
        ((self.shown, self.fields), self.edits) = (self.read(&text)?, edits);
        Ok(())
    }

    fn spliced(&self, text: &str, keys: &[String], literal: &Literal) -> Result<String> {
        let refusal = || LoadError::new(&self.base.path, dotted(keys), "it can be changed only in a text editor");
        splice::set(&self.parse(text)?, keys, literal).ok_or_else(refusal)
    }

    fn parse<'a>(&self, text: &'a str) -> Result<Document<&'a str>> {
        Document::parse(text).map_err(|error| LoadError::new(&self.base.path, "", error.message()))
    }

    fn read(&self, text: &str) -> Result<(Arc<SceneFile>, Vec<Field>)> {
        let library = Library::trusting(&self.shown.shelves);
        SceneFile::read(&self.base.path, text, library, &self.focus).map(|(file, fields)| (file.into(), fields))
    }
}
