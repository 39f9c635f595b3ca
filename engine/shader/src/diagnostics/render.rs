//! Diagnostics as text.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Label, Location, MessageStyle, Severity, printable};

/// Of a longer chain of includes, only the ends are shown.
const MOST_INCLUDES_SHOWN: usize = 10;

impl Diagnostic {
    /// The diagnostic as text that ends with a newline.
    pub fn render(&self, style: MessageStyle) -> String {
        let renderer = match style {
            MessageStyle::Plain => Renderer::plain(),
            MessageStyle::Colored => Renderer::styled(),
            MessageStyle::Short => return format!("{}: {}: {}\n", self.location(), self.severity, self.message()),
        };
        renderer.render(&[self.group()]) + "\n"
    }

    fn group(&self) -> Group<'_> {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut sheets = vec![Sheet { labels: vec![&self.primary] }];
        for label in self.expansions.iter().chain(&self.related) {
            if !sheets.iter_mut().any(|sheet| sheet.try_add(label)) {
                sheets.push(Sheet { labels: vec![label] });
            }
        }
        let includes = self.include_notes().into_iter().map(|note| Level::NOTE.message(note));
        Group::with_title(level.primary_title(self.message()))
            .elements(sheets.into_iter().flat_map(|sheet| sheet.elements(&self.primary)))
            .elements(includes.chain(self.notes.iter().map(|note| Level::NOTE.message(note))))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)))
    }

    fn include_notes(&self) -> Vec<String> {
        let mut notes: Vec<_> = self.included_from.iter().map(|place| format!("included from {place}")).collect();
        if notes.len() > MOST_INCLUDES_SHOWN {
            let hidden = MOST_INCLUDES_SHOWN / 2..notes.len() - MOST_INCLUDES_SHOWN / 2;
            notes.splice(hidden.clone(), [format!("and so on, through {} more includes", hidden.len())]);
        }
        notes
    }
}

/// Labels that are shown under one file name.
struct Sheet<'a> {
    labels: Vec<&'a Label>,
}

impl<'a> Sheet<'a> {
    /// Adds a label unless its lines and the others' disagree, as `#line` can make them.
    fn try_add(&mut self, label: &'a Label) -> bool {
        let fits = |other: &&Label| {
            let is_whole = |label: &Label| label.excerpt.as_ref().is_some_and(|excerpt| !excerpt.is_cut);
            is_whole(label)
                && is_whole(other)
                && label.location.file == other.location.file
                && lines(label).all(|(number, text)| lines(other).all(|line| line.0 != number || line.1 == text))
        };
        let accepted = self.labels.iter().all(fits);
        if accepted {
            self.labels.push(label);
        }
        accepted
    }

    fn elements(self, primary: &Label) -> Vec<Element<'a>> {
        let Location { file, line, column } = &self.labels[0].location;
        let path = printable(&file.to_string_lossy());
        let Some(excerpt) = &self.labels[0].excerpt else { return vec![Origin::path(path).into()] };
        let mut known: Vec<_> = self.labels.iter().flat_map(|label| lines(label)).collect();
        known.sort_unstable();
        known.dedup();
        // Lines between the excerpts are unknown. Left blank they would pass for the source's own, so each run of
        // adjacent lines is a snippet of its own.
        let mut runs: Vec<_> = known.chunk_by(|above, below| above.0 + 1 == below.0).collect();
        let holds = |run: &[(usize, &str)], label: &Label| run.iter().any(|at| at.0 == label.location.line as usize);
        runs.sort_by_key(|run| !holds(run, self.labels[0]));
        let mut elements = Vec::new();
        if excerpt.is_cut {
            elements.push(Origin::path(path.clone()).line(*line as usize).char_column(*column as usize).into());
        }
        for run in runs {
            let text = run.iter().map(|line| line.1).collect::<Vec<_>>().join("\n") + "\n";
            let annotations = self.labels.iter().filter(|label| holds(run, label)).filter_map(|&label| {
                let above = run.iter().take_while(|line| line.0 < label.location.line as usize);
                let offset: usize = above.map(|line| line.1.len() + 1).sum();
                let underlined = &label.excerpt.as_ref()?.underlined;
                let range = offset + underlined.start..offset + underlined.end;
                Some(if std::ptr::eq(label, primary) {
                    AnnotationKind::Primary.span(range)
                } else {
                    AnnotationKind::Context.span(range).label(&label.message)
                })
            });
            let path = (!excerpt.is_cut).then(|| path.clone());
            elements.push(Snippet::source(text).line_start(run[0].0).path(path).annotations(annotations).into());
        }
        elements
    }
}

/// The lines of a label's excerpt, with their numbers.
fn lines(label: &Label) -> impl Iterator<Item = (usize, &str)> {
    (label.location.line as usize..).zip(label.excerpt.iter().flat_map(|excerpt| excerpt.text.split('\n')))
}
