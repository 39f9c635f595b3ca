//! Tells the register back end what the source is doing: the steps of a trace, prints and assertions.

use rustc_hash::FxHashMap;
use spirv::{Op as Core, StorageClass};

use super::{Lowerer, Values};
use crate::arena::{Id, List};
use crate::ir::{Name, Note, NoteId, Op, Type, Value};
use crate::names::Symbol;
use crate::options::Output;
use crate::program::MessageKind;
use crate::reflect::Scalar;
use crate::registers::code::NoteKind;
use crate::source::Span;
use crate::tree::{Home, Node, NodeId, NodeKind, SiteId, VariableId};

/// A value with more numbers than this is named but not recorded.
const MOST_COMPONENTS: u32 = 256;

#[derive(Default)]
pub(super) struct Notes {
    /// Whether the code being lowered is traced.
    pub traced: bool,
    /// Whether an assertion's condition is being lowered.
    pub asserting: bool,
    declarations: FxHashMap<VariableId, NoteId>,
    /// The declarations of the blocks that are open.
    open: Vec<NoteId>,
}

impl Lowerer<'_> {
    /// Whether a global's initialiser is traced. A host's never is.
    pub(super) fn traces(&self, node: NodeId) -> bool {
        self.options.traced && node.index() >= self.tree.extras.host_nodes
    }

    /// Every noted value passes through here.
    fn note(&mut self, mut note: Note, value: Option<(Value, Type)>, operands: &[Value]) -> NoteId {
        let value = value.filter(|&(_, ty)| self.can_record(ty));
        note.value = value.map(|(_, ty)| ty);
        if note.kind == NoteKind::Enter {
            self.notes.open.clear();
        }
        if self.options.output == Output::Spirv {
            self.watch_step(&note, value);
            return self.module.notes.push(note);
        }
        let id = self.module.notes.push(note);
        let mut all = Values::from_slice(&[Value::literal(id.index() as u32)]);
        all.extend(value.map(|(value, _)| value).into_iter().chain(operands.iter().copied()));
        self.emit(Op::Note, Type::VOID, &all);
        id
    }

    /// The local variables whose declarations are open, in order.
    pub(super) fn variables_in_scope(&self) -> Vec<VariableId> {
        let variable = |open| self.notes.declarations.iter().find(|(_, note)| *note == open).map(|(id, _)| *id);
        self.notes.open.iter().filter_map(variable).collect()
    }

    fn can_record(&self, ty: Type) -> bool {
        let contents = self.module.types.contents(ty);
        (ty.is_numeric() || contents.depth > 0) && !contents.opaque && contents.components <= MOST_COMPONENTS
    }

    /// A step at the current span.
    #[inline]
    pub(super) fn note_step(&mut self, kind: NoteKind, name: Symbol, value: Option<(Value, Type)>) -> Option<NoteId> {
        self.notes.traced.then(|| self.note(Note::new(kind, self.span, Name::Symbol(name)), value, &[]))
    }

    #[inline]
    pub(super) fn note_declaration(&mut self, kind: NoteKind, id: VariableId, value: Option<Value>) {
        if self.notes.traced {
            let variable = &self.tree.variables[id];
            let note = Note::new(kind, variable.span, Name::Symbol(variable.name));
            let note = self.note(note, value.map(|value| (value, variable.ty)), &[]);
            self.notes.declarations.insert(id, note);
            self.notes.open.push(note);
        }
    }

    /// Lowers a block, whose declarations end with it.
    #[inline]
    pub(super) fn in_scope(&mut self, lower: impl FnOnce(&mut Self)) {
        let outer = self.notes.open.len();
        lower(self);
        let end = self.module.notes.next_id();
        self.notes.open.drain(outer..).for_each(|note| self.module.notes[note].scope_end = Some(end));
    }

    /// The condition of a branch or loop, or the selector of a switch.
    #[inline]
    pub(super) fn note_condition(&mut self, node: NodeId, value: Value) {
        if self.notes.traced {
            let Node { span, ty, .. } = self.tree.nodes[node];
            self.note(Note::new(NoteKind::Condition, span, Name::Text(span)), Some((value, ty)), &[]);
        }
    }

    #[inline]
    pub(super) fn note_pass(&mut self, owner: Option<NoteId>) {
        if let Some(owner) = owner {
            let note = Note::new(NoteKind::Pass, self.module.notes[owner].span, Name::Symbol(Symbol::EMPTY));
            self.note(Note { owner: Some(owner), ..note }, None, &[]);
        }
    }

    /// Shows the whole vector or matrix of which a part was written, unless others may write to it too.
    pub(super) fn note_assignment(&mut self, target: NodeId, mut value: Value) {
        let (tree, span, mut whole) = (self.tree, self.span, target);
        let variable = tree.root_variable(target);
        let is_own = variable.is_some_and(|variable| match tree.variables[variable].home {
            Home::Global(id) => matches!(self.module.globals[id].storage, StorageClass::Private | StorageClass::Output),
            _ => true,
        });
        while let Some(base) = tree.base(whole).filter(|&base| is_own && tree.nodes[base].ty.is_numeric()) {
            whole = base;
        }
        let node = &tree.nodes[whole];
        if whole != target {
            let place = self.place(whole);
            value = self.load(place, node.ty);
        }
        let name = match node.kind {
            NodeKind::Variable(variable) => Name::Symbol(tree.variables[variable].name),
            _ => Name::Text(node.span),
        };
        let owner = variable.and_then(|variable| self.notes.declarations.get(&variable).copied());
        self.note(Note { owner, ..Note::new(NoteKind::Assignment, span, name) }, Some((value, node.ty)), &[]);
    }

    /// Follows each node that has been evaluated while tracing or asserting.
    #[inline(never)]
    pub(super) fn note_evaluated(&mut self, node: &Node, value: Value) {
        let computes = match node.kind {
            NodeKind::Operation { op, .. } => !rearranges(op),
            kind => matches!(kind, NodeKind::Call { .. } | NodeKind::Equal(..)),
        };
        let Some(scalar) = node.ty.scalar().filter(|_| computes && self.reachable) else { return };
        if scalar == Scalar::Bool && self.notes.asserting {
            // A bool that is an operand shows its own operands, if it has any.
            for (span, ty, value) in self.shown_operands(node).into_iter().filter(|it| it.1.scalar() != Some(scalar)) {
                self.note(Note::new(NoteKind::Operand, span, Name::Text(span)), Some((value, ty)), &[]);
            }
        } else if scalar.is_float() && self.notes.traced {
            let (operands, mut note) =
                (self.shown_operands(node), Note::new(NoteKind::Result, node.span, Name::Text(node.span)));
            note.operands = operands.iter().map(|&(span, ty, _)| (span, ty)).collect();
            self.note(note, Some((value, node.ty)), &operands.iter().map(|it| it.2).collect::<Values>());
        }
    }

    fn shown_operands(&self, node: &Node) -> Vec<(Span, Type, Value)> {
        self.tree.operands(node.kind).into_iter().filter_map(|operand| self.as_written(operand, node.span)).collect()
    }

    /// An evaluated operand without the conversions that the checker put around it, which have the span of `whole`.
    fn as_written(&self, mut id: NodeId, whole: Span) -> Option<(Span, Type, Value)> {
        while self.tree.nodes[id].span == whole {
            id = *self.tree.operands(self.tree.nodes[id].kind).first()?;
        }
        let node = &self.tree.nodes[id];
        let value = if let NodeKind::Value(value) = node.kind { value } else { self.memory.nodes[id]? };
        self.can_record(node.ty).then_some((node.span, node.ty, value))
    }

    /// A print with its words, or an assertion with its condition and perhaps the operands to show.
    pub(super) fn note_message(&mut self, site: SiteId, operands: List, span: Span) {
        let (site, nodes) = (&self.tree.extras.sites[site], &self.tree.node_lists[operands.range()]);
        let is_assertion = site.kind == MessageKind::Assertion;
        self.notes.asserting = is_assertion && nodes.len() == 1;
        let values: Values = nodes.iter().map(|&node| self.value(node)).collect();
        (self.notes.asserting, self.span) = (false, span);
        let kind = if is_assertion { NoteKind::Assertion } else { NoteKind::Print };
        let mut note = Note { format: Some(site.format.clone()), ..Note::new(kind, span, Name::Text(span)) };
        if !is_assertion {
            note.operands = values.iter().map(|_| (Span::NONE, Type::UINT)).collect();
            self.note(note, None, &values);
            return;
        }
        let shown: Vec<_> = nodes[1..].iter().filter_map(|&node| self.as_written(node, span)).collect();
        note.operands = shown.iter().map(|&(span, ty, _)| (span, ty)).collect();
        self.note(note, Some((values[0], Type::BOOL)), &shown.iter().map(|it| it.2).collect::<Values>());
    }
}

fn rearranges(op: Op) -> bool {
    use Core::*;
    matches!(op, Op::Core(CompositeConstruct | CompositeExtract | VectorShuffle | Transpose | FNegate | Select))
}
