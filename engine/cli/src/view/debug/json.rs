//! A trace for programs.

use serde_json::{Map, Value as Json, json};
use vulkiln_app::PixelReport;
use vulkiln_render::PixelTrace;
use vulkiln_shader::reflect::{DataType, Scalar};
use vulkiln_vm::{Step, StepKind, Trace, Value};

const FORMAT_VERSION: u32 = 1;

pub fn json(report: &PixelReport, run: &PixelTrace, trace: &Trace, deepest: u32) -> Json {
    let color = |color: Option<[f32; 4]>| color.map(|color| color.map(|channel| scalar(Scalar::F32, channel.into())));
    let at = |index: Option<usize>| index.and_then(|index| Some(step(trace, index, &trace.step(index)?)));
    let steps = trace.steps().enumerate().filter(|(_, it)| it.depth() <= deepest);
    let programs: Vec<_> =
        report.traces.iter().map(|it| json!({ "file": it.path.to_string_lossy(), "seen": !it.is_unseen() })).collect();
    let fault = trace.fault().map(|fault| {
        let at = fault.location();
        json!({ "message": fault.cause().to_string(), "file": at.map(|at| at.file.to_string_lossy()), "line": at.map(|at| at.line) })
    });
    json!({
        "version": FORMAT_VERSION,
        "pixel": report.pixel,
        "file": run.path.to_string_lossy(),
        "programs": programs,
        "color": color(run.color()),
        "gpu_color": color(run.gpu.as_ref().and_then(|gpu| gpu.color)),
        "screen": report.shown,
        "discarded": trace.outputs().is_discarded(0),
        "hidden": run.gpu.as_ref().is_some_and(|gpu| gpu.is_hidden),
        "first_nan": at(trace.first_nan()),
        "first_non_finite": at(trace.first_non_finite()),
        "fault": fault,
        "complete": !trace.is_cut(),
        "steps": steps.map(|(index, it)| step(trace, index, &it)).collect::<Vec<_>>(),
    })
}

fn step(trace: &Trace, index: usize, step: &Step<'_>) -> Json {
    let kind = match step.kind() {
        StepKind::Call => "call",
        StepKind::Enter => "enter",
        StepKind::Parameter => "parameter",
        StepKind::Return => "return",
        StepKind::Declaration => "declaration",
        StepKind::Assignment => "assignment",
        StepKind::Condition => "condition",
        StepKind::Loop => "loop",
        StepKind::Pass(_) => "pass",
        StepKind::Discard => "discard",
        StepKind::Print => "print",
        StepKind::FailedAssertion => "failed_assertion",
        StepKind::NonFinite => "non_finite",
        _ => "other",
    };
    let at = trace.program().location(step.place());
    let mut json = json!({
        "step": index, "kind": kind, "file": at.file.to_string_lossy(), "line": at.line, "column": at.column,
        "depth": step.depth(), "name": step.name(),
    });
    let operands: Map<_, _> = step.operands().iter().map(|(text, it)| (text.to_string(), value(it))).collect();
    let optional = [
        ("value", step.value().as_ref().map(value)),
        ("pass", if let StepKind::Pass(pass) = step.kind() { Some(pass.into()) } else { None }),
        ("operands", (!operands.is_empty()).then(|| operands.into())),
        ("message", Some(step.message()).filter(|text| !text.is_empty()).map(Json::from)),
    ];
    optional.into_iter().filter_map(|(key, it)| Some((key, it?))).for_each(|(key, it)| json[key] = it);
    json
}

fn value(value: &Value) -> Json {
    shaped(value.data_type(), &mut value.numbers().into_iter())
}

fn shaped(data_type: &DataType, numbers: &mut dyn Iterator<Item = f64>) -> Json {
    let mut list = |part: &DataType, count: u32| (0..count).map(|_| shaped(part, numbers)).collect();
    match *data_type {
        DataType::Vector(kind, size) => list(&DataType::Scalar(kind), size.into()),
        DataType::Matrix { scalar, columns, rows, .. } => list(&DataType::Vector(scalar, rows), columns.into()),
        DataType::Array { ref element, length, .. } => list(element, length.unwrap_or(0)),
        DataType::Struct(ref block) => {
            block.members.iter().map(|it| (it.name.clone(), shaped(&it.data_type, numbers))).collect()
        }
        DataType::Scalar(kind) => numbers.next().map_or(Json::Null, |number| scalar(kind, number)),
        _ => Json::Null,
    }
}

/// JSON has no NaN or infinity, so those are strings, as JavaScript spells them.
fn scalar(kind: Scalar, number: f64) -> Json {
    match kind {
        Scalar::Bool => (number != 0.0).into(),
        _ if number.is_nan() => "NaN".into(),
        _ if number.is_infinite() => if number < 0.0 { "-Infinity" } else { "Infinity" }.into(),
        // With the fewest digits that give the same float back.
        Scalar::F32 => (number as f32).to_string().parse().unwrap_or(number).into(),
        Scalar::F64 => number.into(),
        Scalar::U64 => (number as u64).into(),
        _ => (number as i64).into(),
    }
}
