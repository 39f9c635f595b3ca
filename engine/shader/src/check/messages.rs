//! `printf`, `assert` and the loop guard: their sites, and the module that they call.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use rustc_hash::FxBuildHasher;
use spirv::{GlslStd450Op as Std, Op as Core};

use super::node::Nodes;
use super::scope::Binding;
use super::{BinaryOperator, Checker};
use crate::arena::{Id, List};
use crate::ir::{Op, Type, ValueKind};
use crate::limits;
use crate::names::Symbol;
use crate::options::{Added, Output};
use crate::program::{Argument, Format, MessageKind, Site, layout};
use crate::reflect::Scalar;
use crate::source::Span;
use crate::tree::{Home, NodeId, NodeKind, RoutineId, Runtime, SiteId, Traits};
use crate::{Compiler, Module, NoIncludes, Options, Source, Stage, TargetEnv};

/// `messages.glsl`, checked once for each process.
fn runtime_module(has_pixels: bool) -> &'static Module {
    static MODULES: [OnceLock<Module>; 2] = [OnceLock::new(), OnceLock::new()];
    MODULES[usize::from(has_pixels)].get_or_init(|| {
        let constants = [
            ("FAULTS", layout::FAULTS),
            ("FAULT_SLOTS", layout::FAULT_SLOTS),
            ("FAULT_WORDS", layout::FAULT_WORDS),
            ("PRINT_HEADER", layout::PRINT_HEADER),
            ("NO_PIXEL", layout::NO_PIXEL as usize),
        ];
        let options = Options::new().target(TargetEnv::Vulkan1_0);
        let options = constants.into_iter().fold(options, |options, (name, it)| options.define(name, format!("{it}u")));
        let options = if has_pixels { options.define("HAS_PIXELS", "") } else { options };
        let source = Source::new("messages.glsl", include_str!("messages.glsl"));
        Compiler::new().compile_module(source, &options, &mut NoIncludes).expect("the tests compile this text")
    })
}

impl Checker<'_> {
    pub(super) fn knows_messages(&self) -> bool {
        self.host.is_some() || self.is_instrumented && self.options.messages.is_some()
    }

    /// The call, if the name is `printf`, `assert` or `assert_near` and this source has them.
    pub(super) fn message_call(&mut self, name: Symbol, arguments: &[NodeId]) -> Option<NodeId> {
        match self.names.text(name) {
            _ if !self.knows_messages() => None,
            "printf" | "assert" | "assert_near" if self.any_poisoned(arguments) => Some(self.poison()),
            "printf" => Some(self.print(arguments)),
            "assert" => Some(self.assertion(arguments)),
            "assert_near" => Some(self.nearness(arguments)),
            _ => None,
        }
    }

    fn as_string(&self, node: NodeId) -> Option<&str> {
        let NodeKind::Value(value) = self.tree.nodes[node].kind else { return None };
        if let ValueKind::String(id) = value.kind() { Some(&self.module.strings[id]) } else { None }
    }

    fn print(&mut self, arguments: &[NodeId]) -> NodeId {
        let Some((&text, values)) = arguments.split_first().filter(|split| self.as_string(*split.0).is_some()) else {
            return self.fail(self.at, "`printf` takes a format in quotes first, as in `printf(\"x = %f\", x)`");
        };
        let (mut shapes, mut words) = (Vec::new(), Nodes::new());
        for &value in values {
            let ty = self.ty(value);
            let scalar = match ty.scalar() {
                None => return self.fail(self.span(value), "only numbers, bools, vectors and matrices can be printed"),
                Some(scalar) if scalar.size() == 8 && !scalar.is_float() => {
                    return self.fail(self.span(value), "a 64-bit integer is printed as `unpack32(...)` of it");
                }
                Some(Scalar::Bool) => Scalar::U32,
                Some(scalar) => super::convert::widened(scalar),
            };
            shapes.push(Argument { scalar, rows: ty.rows() as u8, columns: ty.columns() as u8 });
            let value = self.convert(value, scalar);
            for index in 0..ty.components() {
                let column = if ty.is_matrix() { self.extract(value, index / ty.rows()) } else { value };
                let number = self.extract(column, index % ty.rows());
                words.push(if scalar == Scalar::U32 {
                    number
                } else {
                    self.unfolded(Core::Bitcast.into(), Type::UINT, Traits::empty(), &[number])
                });
            }
        }
        if words.len() > limits::PARAMETERS {
            return self.fail(self.at, format!("at most {} numbers can be printed at once", limits::PARAMETERS));
        }
        match Format::parse(self.as_string(text).unwrap_or_default(), &shapes) {
            Ok(format) => self.message(MessageKind::Print, format, &words),
            Err(fault) => self.fail(self.span(text), fault),
        }
    }

    fn assertion(&mut self, arguments: &[NodeId]) -> NodeId {
        let text = match *arguments {
            [_] => Some(self.failure()),
            [_, text] => self.as_string(text).map(str::to_owned),
            _ => None,
        };
        let Some(text) = text else {
            return self.fail(self.at, "`assert` takes a `bool`, and perhaps a text in quotes");
        };
        let condition = self.coerce(arguments[0], Type::BOOL, |_| "`assert`".into());
        self.message(MessageKind::Assertion, Format::plain(text), &[condition])
    }

    fn failure(&self) -> String {
        format!("`{}` failed", self.sources.text(self.at).split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// Asserts that no two components differ by more than the tolerance. A NaN is near nothing.
    fn nearness(&mut self, arguments: &[NodeId]) -> NodeId {
        const USAGE: &str = "`assert_near` takes two floats, vectors or matrices of one shape, and a tolerance";
        let (span, shape) = (self.at, |ty: Type| ty.is_numeric().then(|| ty.with_scalar(Scalar::F32)));
        let &[left, right, tolerance] = arguments else { return self.fail(span, USAGE) };
        if shape(self.ty(left)).is_none_or(|left| Some(left) != shape(self.ty(right))) {
            return self.fail(span, USAGE);
        }
        let difference = self.binary(BinaryOperator::Subtract, left, right, span);
        let ty = self.ty(difference);
        if !ty.scalar().is_some_and(Scalar::is_float) {
            return if ty == Type::ERROR { difference } else { self.fail(span, USAGE) };
        }
        let most = self.coerce(tolerance, ty.with_size(1), |_| "the tolerance".into());
        if self.any_poisoned(&[most]) {
            return self.poison();
        }
        let mut all = None;
        for index in 0..ty.components() {
            let column = if ty.is_matrix() { self.extract(difference, index / ty.rows()) } else { difference };
            let component = self.extract(column, index % ty.rows());
            let distance = self.operation(Std::FAbs, ty.with_size(1), &[component]);
            let near = self.operation(Core::FOrdLessThanEqual, Type::BOOL, &[distance, most]);
            all = Some(all.map_or(near, |all| self.operation(Core::LogicalAnd, Type::BOOL, &[all, near])));
        }
        let operands: Nodes = all.into_iter().chain([left, right, tolerance]).collect();
        self.message(MessageKind::Assertion, Format::plain(self.failure()), &operands)
    }

    /// With messages off, the operands are still evaluated, so that their effects stay.
    fn message(&mut self, kind: MessageKind, format: Format, operands: &[NodeId]) -> NodeId {
        if self.options.messages != Some(true) {
            let has_effect = |operand: &NodeId| self.tree.nodes[*operand].traits.contains(Traits::WRITES);
            let mut steps: Nodes = operands.iter().copied().filter(has_effect).collect();
            steps.push(self.literal(0));
            return self.sequence(&steps);
        }
        let (site, list) = (self.add_site(kind, format, self.at), List::push(&mut self.tree.node_lists, operands));
        self.push(NodeKind::Message { site, operands: list }, Type::VOID, Traits::all(), operands)
    }

    /// The site of a loop, if loops here are guarded.
    #[inline]
    pub fn loop_site(&mut self, span: Span) -> Option<SiteId> {
        (self.options.guard_loops && self.is_instrumented)
            .then(|| self.add_site(MessageKind::EndlessLoop, Format::default(), span))
    }

    fn add_site(&mut self, kind: MessageKind, format: Format, span: Span) -> SiteId {
        let (position, path) = (self.sources.position(span), self.sources.file_name(span).to_owned());
        // A guest is the same text in each stage and variant; another shader is not.
        let variant = self.host.is_none().then_some((self.stage, &self.options.macros));
        let base = FxBuildHasher.hash_one((self.sources.file_name(Span::NONE), variant)) >> 33;
        let id = base as u32 + self.tree.extras.sites.next_id().index() as u32 + 1;
        self.tree.extras.sites.push(Site { id, kind, path, line: position.line, column: position.column, format })
    }

    /// Imports what the sites call, and returns those functions.
    pub(super) fn import_runtime(&mut self) -> Vec<RoutineId> {
        if self.tree.extras.sites.values().is_empty() || self.options.output != Output::Spirv {
            return Vec::new();
        }
        let library = self.add_internal(runtime_module(self.stage == Stage::Fragment));
        if let Binding::Member(block, _) = self.import_name(library, "claimed")
            && let Home::Global(block) = self.tree.variables[block].home
        {
            self.module.globals[block].decorations = self.added_decorations(Added::Messages);
        }
        let names = ["check", "begin_loop", "may_go_on", "end_loop", "begin_print", "print_word"];
        let routines = names.map(|name| match self.import_name(library, name) {
            Binding::Routine(routine) => routine,
            _ => unreachable!("messages.glsl defines `{name}`"),
        });
        let [check, begin_loop, may_go_on, end_loop, begin_print, print_word] = routines;
        // Invocations that wait for each other must all leave a loop after as many passes.
        let waits = |node: &crate::tree::Node| {
            matches!(node.kind, NodeKind::Operation { op: Op::Core(Core::ControlBarrier), .. })
        };
        let may_give_up = !self.tree.nodes.values().iter().any(waits);
        self.tree.extras.runtime =
            Some(Runtime { check, begin_loop, may_go_on, end_loop, begin_print, print_word, may_give_up });
        routines.into()
    }
}
