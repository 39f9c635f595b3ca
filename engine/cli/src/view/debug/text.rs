//! A trace for people: each line that ran, with its values.

use std::fmt::Write;

use vulkiln_app::PixelReport;
use vulkiln_render::PixelTrace;
use vulkiln_vm::{StepKind, Trace};

/// In characters. Values start in one column, after lines that are no longer than this.
const CODE_WIDTH: usize = 64;
const LONGEST_CODE: usize = 160;

pub fn text(report: &PixelReport, run: &PixelTrace, trace: &Trace, deepest: u32) -> String {
    let ([x, y], mut text) = (report.pixel, String::new());
    let steps: Vec<_> = trace.steps().filter(|step| step.depth() <= deepest).collect();
    let lines: Vec<Vec<_>> = trace.program().files().iter().map(|file| file.text().lines().collect()).collect();
    let mut file = None;
    let is_same_line = |a: &vulkiln_vm::Step<'_>, b: &vulkiln_vm::Step<'_>| {
        (a.depth(), a.place().file, a.place().line) == (b.depth(), b.place().file, b.place().line)
            && b.kind() != StepKind::Enter
            // A loop that is all on one line gets a line for each pass.
            && !(matches!(b.kind(), StepKind::Pass(2..)) && b.place().line == b.place().end_line)
    };
    for visit in steps.chunk_by(is_same_line) {
        let (place, indent) = (visit[0].place(), 2 * visit[0].depth().saturating_sub(1) as usize);
        if file.replace(place.file) != Some(place.file) {
            _ = writeln!(text, "{}", trace.program().file(place).path().display());
        }
        let says = |step: &&vulkiln_vm::Step<'_>| {
            step.value().is_some() || matches!(step.kind(), StepKind::Pass(_) | StepKind::Print | StepKind::Discard)
        };
        let values: Vec<_> = visit.iter().filter(says).map(|step| format!("{step:.6}")).collect();
        let line = lines[place.file as usize].get(place.line as usize - 1).copied().unwrap_or_default();
        let code: String =
            line.trim().chars().take(LONGEST_CODE).map(|it| if it.is_control() { ' ' } else { it }).collect();
        let code = format!("{:indent$}{code}", "");
        _ = match values.is_empty() {
            true => writeln!(text, "{:5} | {code}", place.line),
            false => writeln!(text, "{:5} | {code:CODE_WIDTH$}  // {}", place.line, values.join("; ")),
        };
    }

    let numbers = |color: [f32; 4]| format!("({})", color.map(|channel| format!("{channel:?}")).join(", "));
    let outcome = match (trace.fault(), run.color()) {
        (Some(fault), _) => format!("did not finish: {fault}"),
        (None, Some(color)) => format!("writes {}", numbers(color)),
        (None, None) => "discards it".to_owned(),
    };
    _ = writeln!(text, "\nAt pixel {x},{y}, {} {outcome}", run.path.display());
    if trace.is_cut() {
        _ = writeln!(text, "Only the first {} steps were recorded", Trace::MOST_STEPS);
    }
    if let Some(gpu) = run.gpu.as_ref().filter(|_| run.differs_from_gpu()) {
        _ = writeln!(
            text,
            "The GPU {}",
            gpu.color.map_or("discarded it".into(), |it| format!("wrote {}", numbers(it)))
        );
    }
    if run.gpu.as_ref().is_some_and(|gpu| gpu.is_hidden) {
        _ = writeln!(text, "Something else is in front of it");
    }
    if let Some([red, green, blue, _]) = report.shown {
        _ = writeln!(text, "The picture has {red}, {green}, {blue} (#{red:02x}{green:02x}{blue:02x})");
    }
    let mut others: Vec<_> =
        report.traces.iter().filter(|it| it.path != run.path).map(|it| it.path.display().to_string()).collect();
    others.dedup();
    if !others.is_empty() {
        _ = writeln!(text, "Also at this pixel, for --program: {}", others.join(", "));
    }
    let infinity = trace.first_non_finite().filter(|&first| trace.first_nan() != Some(first));
    for (name, index) in [("infinity", infinity), ("NaN", trace.first_nan())] {
        if let Some(step) = index.and_then(|index| trace.step(index)) {
            _ = writeln!(text, "The first {name} is at {}: {step:.6}", trace.program().location(step.place()));
        }
    }
    text
}
