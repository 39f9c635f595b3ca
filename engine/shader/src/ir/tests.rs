//! Each file in `tests/ir` is a shader whose comments say what its IR must look like:
//! `// optimize: speed`, `size` or `none`; `// inline threshold: N`; `// N times: TEXT`; `// in order: A, B`.

use std::path::Path;

use super::{FunctionId, InstructionId, Op, Value, text, verify};
use crate::arena::Id;
use crate::{Compiler, NoIncludes, Optimization, Options, Source};

fn compiled(path: &Path, source: &str) -> Compiler {
    let setting = |name: &str| source.lines().find_map(|line| line.strip_prefix(name));
    let mut options = Options::new().verify(true).optimization(match setting("// optimize: ") {
        Some("none") => Optimization::None,
        Some("size") => Optimization::Size,
        _ => Optimization::Speed,
    });
    if let Some(threshold) = setting("// inline threshold: ") {
        options = options.inline_threshold(threshold.parse().unwrap());
    }
    let mut compiler = Compiler::new();
    compiler.compile(Source::new(path, source), &options, &mut NoIncludes).unwrap();
    compiler
}

/// Whether an expectation holds, if the line is one.
fn holds(line: &str, ir: &str) -> Option<bool> {
    let (kind, wanted) = line.strip_prefix("// ")?.split_once(": ")?;
    let lines_with = |wanted: &str| {
        let wanted = format!(" {wanted} ");
        ir.lines().enumerate().filter(move |(_, line)| format!(" {line} ").contains(&wanted)).map(|(index, _)| index)
    };
    if kind == "in order" {
        let firsts: Option<Vec<usize>> = wanted.split(", ").map(|wanted| lines_with(wanted).next()).collect();
        return Some(firsts.is_some_and(|firsts| firsts.is_sorted()));
    }
    Some(lines_with(wanted).count() == kind.strip_suffix(" times")?.parse::<usize>().ok()?)
}

#[test]
fn cases_have_the_ir_that_they_describe() {
    let (mut failures, mut cases) = (String::new(), 0);
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir")).unwrap() {
        let path = entry.unwrap().path();
        let source = std::fs::read_to_string(&path).unwrap();
        let mut compiler = compiled(&path, &source);
        let ir = text(compiler.passes.module(), &compiler.names);
        let verdicts: Vec<_> = source.lines().filter_map(|line| Some((line, holds(line, &ir)?))).collect();
        let broken: Vec<_> = verdicts.iter().filter(|verdict| !verdict.1).map(|verdict| verdict.0).collect();
        if verdicts.is_empty() || !broken.is_empty() {
            failures += &format!("{}: {broken:?} does not hold for\n{ir}\n", path.display());
        }
        cases += 1;
    }
    assert!(cases > 0 && failures.is_empty(), "{failures}");
}

const SUM: &str = "#version 450
// optimize: none
layout(location = 0) in float limit;
layout(location = 0) out float sum;
void main() {
    float total = 0.0;
    while (total < limit) total += 2.0;
    sum = total;
}";

#[test]
fn the_text_form_shows_regions_joins_and_names() {
    let mut compiler = compiled(Path::new("sum.frag"), SUM);
    let expected = "\
@0 limit: Input float
@1 sum: Output float
function main -> void
  loop #1 #0 0.0
    %1: float = join ; total
    %2: float = Load @0
    %3: bool = FOrdLessThan %1 %2
    if %3 #0
      yield
    else
      break %1
    end
    %9: float = FAdd %1 2.0 ; total
    continue %9
  continuing
    %12: float = join ; total
    repeat true %12
  end
  %15: float = join ; total
  Store @1 %15
  return
";
    assert_eq!(text(compiler.passes.module(), &compiler.names), expected);
}

#[test]
fn the_verifier_names_each_broken_rule() {
    fn at(index: usize) -> InstructionId {
        InstructionId::new(index)
    }
    fn first_operand(function: &mut super::Function, index: usize) -> &mut Value {
        &mut function.operands[function.instructions[at(index)].operands.start as usize]
    }
    type Damage = fn(&mut super::Function);
    let cases: [(Damage, &str); 7] = [
        (|it| *first_operand(it, 13) = at(9).into(), "an operand is not visible"),
        (|it| *first_operand(it, 10) = at(3).into(), "jumps and joins disagree"),
        (|it| *first_operand(it, 4) = at(2).into(), "a construct has the wrong operands"),
        (|it| *first_operand(it, 9) = at(3).into(), "operands differ in type"),
        (|it| it.instructions[at(5)].op = Op::Else, "a region ends with one terminator"),
        (|it| it.instructions[at(10)].op = Op::Yield, "a jump cannot leave this region"),
        (|it| it.instructions[at(2)].ty = super::Type::INT, "a load does not fit its pointer"),
    ];
    for (damage, rule) in cases {
        let mut compiler = compiled(Path::new("sum.frag"), SUM);
        let module = compiler.passes.module();
        damage(&mut module.functions[FunctionId::new(0)]);
        assert_eq!(verify(module).map_err(|violation| violation.rule), Err(rule));
    }
}

#[test]
fn hot_types_stay_small() {
    assert_eq!((size_of::<Value>(), size_of::<crate::token::Token>()), (4, 16));
    assert!(size_of::<super::Instruction>() <= 32 && size_of::<crate::tree::Node>() <= 40);
}
