//! Writes the IR as GLSL that reads as if a person had written it.
//!
//! [`build`] gives each value a variable and each join a copy, which is correct but unreadable. [`clean`] folds and
//! merges those away, and finds the loops and conditions. [`write`] names and prints what is left.

mod build;
mod clean;
mod shapes;
mod tree;
mod write;

use rustc_hash::FxHashSet;

use crate::arena::{Arena, Id};
use crate::extension::{Extension, Extensions};
use crate::ir::{Function, FunctionId, Module, Op, ValueKind};
use crate::names::Names;
use crate::report::Reports;
use crate::source::Span;
use tree::Routine;

/// What GLSL cannot say.
type Outcome<T = ()> = Result<T, String>;

/// What all parts of the back end share.
struct Unit<'a> {
    module: &'a mut Module,
    names: &'a Names,
    shapes: shapes::Shapes,
    /// `None` until it is built, and for those that nothing calls.
    routines: Arena<FunctionId, Option<Routine>>,
    extensions: Extensions,
    /// The built-in functions that are called, which no variable may hide.
    called: FxHashSet<&'static str>,
}

impl Unit<'_> {
    fn require(&mut self, extension: Extension) {
        self.extensions = self.extensions.or(Extensions::of(&[extension]));
    }

    fn require_any(&mut self, needs: Extensions) {
        needs.preferred().into_iter().for_each(|extension| self.require(extension));
    }
}

/// `None` if an error is reported. The module loses its functions.
pub(crate) fn decompile(module: &mut Module, names: &Names, reports: &mut Reports) -> Option<String> {
    let functions = std::mem::take(&mut module.functions);
    let (order, (shapes, routines, called)) = (callees_first(&functions), Default::default());
    let mut unit = Unit { module, names, shapes, routines, extensions: Extensions::NONE, called };
    functions.ids().for_each(|_| _ = unit.routines.push(None));
    let built = order.iter().try_for_each(|&id| {
        let mut routine = build::build(&mut unit, &functions[id], id.index() == 0)?;
        clean::clean(&mut routine, unit.module);
        unit.routines[id] = Some(routine);
        Ok(())
    });
    let text = built.and_then(|()| write::write(&mut unit, &order, reports));
    text.inspect_err(|what| _ = reports.error(Span::NONE, format!("GLSL cannot express {what}"))).ok()
}

fn callees_first(functions: &Arena<FunctionId, Function>) -> Vec<FunctionId> {
    let callees = |id: FunctionId| {
        let calls = functions[id].instructions.values().iter().filter(|it| it.op == Op::Call);
        calls.map(move |call| functions[id].operands_of(call)[0].kind())
    };
    let (mut order, mut seen, entry) = (Vec::new(), FxHashSet::default(), FunctionId::new(0));
    let mut path = vec![(entry, callees(entry))];
    while let Some((id, rest)) = path.last_mut() {
        match rest.next() {
            Some(ValueKind::Function(callee)) => path.extend(seen.insert(callee).then(|| (callee, callees(callee)))),
            _ => {
                order.push(*id);
                path.pop();
            }
        }
    }
    order
}
