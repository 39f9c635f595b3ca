//! Lowers the checked tree to the IR, building SSA as it goes. Only what `main` reaches is lowered.

mod aggregate;
mod control;
mod expression;
mod live;
mod notes;
mod place;
mod probe;
mod settings;
mod watch;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{BuiltIn, Op as Core, StorageClass};

use crate::arena::{Arena, Id};
use crate::check::Context;
use crate::ir::{
    Constant, Declared, Function, FunctionId, Global, GlobalId, InstructionId, Local, Marks, Module, Op, Type, Value,
};
use crate::names::{Names, Symbol};
use crate::options::Output;
use crate::registers::code::NoteKind;
use crate::report::Reports;
use crate::settings::Dependencies;
use crate::source::{SourceMap, Span};
use crate::tree::{Direction, NodeId, RoutineId, SiteId, Tree, Usage, VariableId};
use crate::{DebugInfo, Optimization, Options, Stage, evaluate};

type Values = SmallVec<[Value; 16]>;

/// Vectors that outlive a lowering.
#[derive(Default)]
pub(crate) struct Memory {
    /// What each node has evaluated to.
    nodes: Arena<NodeId, Option<Value>>,
    /// Each local variable's value now, or its address if it is in memory or opaque.
    variables: Arena<VariableId, Option<Value>>,
    /// The variables that have an address in the current function.
    addressed: Vec<VariableId>,
    /// Marks variables while a list of them is made distinct.
    seen: Arena<VariableId, bool>,
    instances: Arena<FunctionId, Instance>,
    /// The latest instance of each routine.
    latest: Arena<RoutineId, Option<FunctionId>>,
    /// The read-only copies of constants that are indexed at run time.
    tables: FxHashMap<Constant, GlobalId>,
    /// The loops and switches that are open.
    breakables: Vec<control::Breakable>,
    /// The loops of the current function that are to be guarded, in order.
    guarded: Vec<SiteId>,
    /// Those that could be but are not, each with where its code starts.
    unguarded: Vec<(InstructionId, SiteId)>,
}

/// A routine, for one set of types of its opaque arguments: a parameter may leave an image's format open, but a
/// SPIR-V function cannot.
struct Instance {
    routine: RoutineId,
    opaque: SmallVec<[Type; 2]>,
    previous: Option<FunctionId>,
}

struct Lowerer<'a> {
    tree: &'a Tree,
    module: &'a mut Module,
    names: &'a Names,
    sources: &'a SourceMap,
    reports: &'a mut Reports,
    options: &'a Options,
    memory: &'a mut Memory,
    function: Function,
    /// The `out` and `inout` parameters of the current function.
    outputs: SmallVec<[VariableId; 4]>,
    is_entry: bool,
    /// False after a jump, until the next marker that something jumps to.
    reachable: bool,
    precise: bool,
    internal: bool,
    dependencies: Dependencies,
    span: Span,
    /// For debuggers: the innermost block of the source, and the one that they last heard of.
    scopes: [Value; 2],
    notes: notes::Notes,
}

/// Lowers the roots, of which the first is the entry point, and all that they call.
pub(crate) fn lower(context: Context<'_>, memory: &mut Memory, roots: &[RoutineId]) -> Dependencies {
    let Context { names, sources, reports, options, module, tree } = context;
    memory.nodes.reset(tree.nodes.len(), None);
    memory.variables.reset(tree.variables.len(), None);
    memory.seen.reset(tree.variables.len(), false);
    memory.latest.reset(tree.routines.len(), None);
    memory.addressed.clear();
    memory.instances.clear();
    memory.tables.clear();
    memory.breakables.clear();
    let tree = &*tree;
    let mut lowerer = Lowerer {
        tree,
        module,
        names,
        sources,
        reports,
        options,
        memory,
        function: Function::default(),
        outputs: SmallVec::new(),
        is_entry: true,
        reachable: true,
        precise: false,
        internal: false,
        dependencies: tree.extras.dependencies.clone(),
        span: Span::NONE,
        scopes: [Value::NONE; 2],
        notes: notes::Notes::default(),
    };
    roots.iter().for_each(|&root| lowerer.add_root(root));
    if options.output == Output::Functions {
        // The entry point runs the globals' initialisers, and they may call the same function.
        lowerer.memory.latest[roots[0]] = None;
    }
    tree.extras.probe.into_iter().for_each(|runtime| lowerer.add_probe_roots(runtime));
    // Calls add to the list as it is walked, so a deep chain of them needs no stack.
    let mut next = 0;
    while next < lowerer.memory.instances.len() {
        lowerer.lower_function(FunctionId::new(next));
        next += 1;
    }
    tree.extras.probe.into_iter().for_each(|runtime| lowerer.add_probe(runtime));
    lowerer.settle_precision();
    lowerer.dependencies
}

impl Lowerer<'_> {
    /// With no call to tell, opaque parameters have the types that they are declared with.
    fn add_root(&mut self, routine: RoutineId) {
        let (types, mut opaque) = (&mut self.module.types, SmallVec::new());
        for parameter in self.tree.parameters_of(routine) {
            if types.contents(parameter.ty).opaque {
                let is_query = types.innermost(parameter.ty) == Type::RAY_QUERY;
                opaque.push(types.pointer(
                    if is_query { StorageClass::Private } else { StorageClass::UniformConstant },
                    parameter.ty,
                ));
            }
        }
        self.instance(routine, opaque);
    }

    fn instance(&mut self, routine: RoutineId, opaque: SmallVec<[Type; 2]>) -> FunctionId {
        let (instances, previous) = (&self.memory.instances, self.memory.latest[routine]);
        let mut earlier = std::iter::successors(previous, |&id| instances[id].previous);
        earlier.find(|&id| instances[id].opaque == opaque).unwrap_or_else(|| {
            let id = self.memory.instances.push(Instance { routine, opaque, previous });
            self.memory.latest[routine] = Some(id);
            id
        })
    }

    fn lower_function(&mut self, id: FunctionId) {
        self.memory.guarded.clear();
        self.lower_body(id);
        if self.choose_guards() {
            self.lower_body(id);
            self.memory.unguarded.clear();
        }
        self.module.functions.push(std::mem::take(&mut self.function));
    }

    fn lower_body(&mut self, id: FunctionId) {
        let (tree, instance) = (self.tree, &self.memory.instances[id]);
        let (routine, parameters) = (&tree.routines[instance.routine], tree.parameters_of(instance.routine));
        let Some(body) = routine.body else { return };
        // A body can be lowered more than once, and so can the initialisers with `main`.
        let stale =
            if id.index() == 0 && !self.memory.guarded.is_empty() { 0..tree.nodes.len() } else { body.nodes.range() };
        stale.for_each(|node| self.memory.nodes[NodeId::new(node)] = None);
        let mut opaque = instance.opaque.clone().into_iter();
        self.function = self.module.empty_function();
        (self.function.name, self.function.span, self.function.result) = (routine.name, routine.span, routine.result);
        (self.is_entry, self.reachable, self.precise, self.span) = (id.index() == 0, true, body.precise, routine.span);
        (self.scopes, self.internal) = ([Value::NONE; 2], body.internal);
        self.outputs.clear();

        let mut arguments = SmallVec::<[Option<Value>; 8]>::new();
        for parameter in parameters {
            let is_opaque = self.module.types.contents(parameter.ty).opaque;
            let ty = if is_opaque { opaque.next().unwrap_or(Type::ERROR) } else { parameter.ty };
            self.function.declared.push(Declared {
                name: parameter.name,
                direction: if is_opaque { Direction::In } else { parameter.direction },
            });
            arguments.push((parameter.direction != Direction::Out).then(|| {
                let instruction = self.function.push(Op::Parameter, ty, &[], parameter.span);
                self.function.names.push((instruction, parameter.name));
                instruction.into()
            }));
        }
        let traced = self.options.traced && body.statement.index() >= tree.extras.host_statements && !body.internal;
        self.notes.traced = traced;
        self.note_step(NoteKind::Enter, routine.name, None);
        for (index, (parameter, argument)) in parameters.iter().zip(arguments).enumerate() {
            let variable = VariableId::new(body.variables.start as usize + index);
            if self.module.types.contents(parameter.ty).opaque {
                self.memory.variables[variable] = argument;
                continue;
            }
            self.declare(variable, argument, Some(index as u8 + 1));
            self.note_declaration(NoteKind::Parameter, variable, argument);
            if parameter.direction != Direction::In {
                self.outputs.push(variable);
                self.function.outputs.push(parameter.ty);
            }
        }
        if self.is_entry {
            if self.options.zero_initialize {
                self.zero_globals();
            }
            self.read_destinations();
            for &initializer in &tree.initializers {
                self.notes.traced = self.traces(initializer);
                self.value(initializer);
            }
            self.notes.traced = traced;
        }
        self.statements_of(body.statement);
        let end = tree.statements[body.statement].span.end;
        self.span = Span { start: end.saturating_sub(1), end };
        let result = (routine.result != Type::VOID).then(|| self.initial_value(routine.result));
        self.leave_function(result);

        self.memory.addressed.drain(..).for_each(|variable| self.memory.variables[variable] = None);
    }

    fn leave_function(&mut self, result: Option<Value>) {
        self.note_step(NoteKind::Return, self.function.name, result.map(|value| (value, self.function.result)));
        let mut operands: Values = result.into_iter().collect();
        for index in 0..self.outputs.len() {
            operands.push(self.read_variable(self.outputs[index]));
        }
        if self.is_entry && self.module.stage != Stage::Geometry {
            self.invert_position();
        }
        self.emit(Op::Return, Type::VOID, &operands);
    }

    /// Negates `gl_Position.y`, if that is asked for and this stage has one position to write.
    fn invert_position(&mut self) {
        if !self.options.invert_y {
            return;
        }
        let position = self.module.globals.iter().find_map(|(id, global)| {
            let block = self.module.types.as_struct(global.ty).filter(|_| global.storage == StorageClass::Output)?;
            let members = &self.module.types[block].members;
            Some((id, members.iter().position(|member| member.decorations.builtin == Some(BuiltIn::Position))?))
        });
        let Some((block, member)) = position else { return };
        let ty = self.module.types.pointer(StorageClass::Output, Type::FLOAT);
        let [member, y] = [member as i32, 1].map(|index| self.module.constants.int(index).into());
        let pointer = self.emit(Core::AccessChain, ty, &[block.into(), member, y]);
        let value = self.emit(Core::Load, Type::FLOAT, &[pointer]);
        let negated = self.emit(Core::FNegate, Type::FLOAT, &[value]);
        self.emit(Core::Store, Type::VOID, &[pointer, negated]);
    }

    fn can_be_zero(&self, ty: Type) -> bool {
        let contents = self.module.types.contents(ty);
        !contents.reference && !contents.opaque
    }

    fn zero_globals(&mut self) {
        for id in self.module.globals.ids() {
            let global = &self.module.globals[id];
            // Outputs that invocations share have no single owner to fill them.
            let is_own_output = global.storage == StorageClass::Output
                && !matches!(self.module.stage, Stage::TessellationControl | Stage::Mesh)
                && global.decorations.builtin.is_none();
            if global.initializer.is_none()
                && self.can_be_zero(global.ty)
                && (global.storage == StorageClass::Private || is_own_output)
            {
                self.zero_global(id);
            }
        }
    }

    fn zero_global(&mut self, id: GlobalId) {
        let Global { ty, storage, .. } = self.module.globals[id];
        if self.is_filled_by_loop(ty) {
            self.module.globals[id].used = true;
            self.fill_with_zeros(&[id.into()], storage, ty);
        } else {
            self.module.globals[id].initializer = Some(self.module.constants.zero(ty));
        }
    }

    /// What a variable holds before it is written.
    fn initial_value(&mut self, ty: Type) -> Value {
        let is_zero = self.options.zero_initialize && self.can_be_zero(ty);
        if is_zero { self.module.constants.zero(ty) } else { self.module.constants.undefined(ty) }.into()
    }

    fn has_debug_variables(&self) -> bool {
        self.options.debug_info >= DebugInfo::Variables && self.options.optimization == Optimization::None
    }

    fn is_in_memory(&self, variable: VariableId) -> bool {
        self.tree.variables[variable].usage.contains(Usage::IN_MEMORY) || self.has_debug_variables()
    }

    fn declare(&mut self, variable: VariableId, value: Option<Value>, parameter: Option<u8>) {
        let ty = self.tree.variables[variable].ty;
        if !self.is_in_memory(variable) {
            let value = value.unwrap_or_else(|| self.initial_value(ty));
            return self.write_variable(variable, value);
        }
        let address = self.address_of(variable, parameter);
        if self.has_debug_variables() {
            self.emit(Op::Declare, Type::VOID, &[address]);
        }
        if let Some(value) = value {
            self.emit(Core::Store, Type::VOID, &[address, value]);
        } else if self.options.zero_initialize && self.can_be_zero(ty) {
            self.fill_with_zeros(&[address], StorageClass::Function, ty);
        }
    }

    /// The address of a local variable that is in memory.
    fn address_of(&mut self, id: VariableId, parameter: Option<u8>) -> Value {
        self.memory.variables[id].unwrap_or_else(|| {
            let variable = &self.tree.variables[id];
            let local = self.function.locals.push(Local {
                name: variable.name,
                ty: variable.ty,
                span: variable.span,
                parameter,
            });
            self.memory.variables[id] = Some(local.into());
            self.memory.addressed.push(id);
            local.into()
        })
    }

    fn temporary(&mut self, ty: Type) -> Value {
        self.function.locals.push(Local { name: Symbol::EMPTY, ty, span: self.span, parameter: None }).into()
    }

    fn read_variable(&mut self, variable: VariableId) -> Value {
        if !self.is_in_memory(variable) {
            return self.current(variable);
        }
        let address = self.address_of(variable, None);
        self.emit(Core::Load, self.tree.variables[variable].ty, &[address])
    }

    /// The value of a variable that is not in memory.
    #[inline]
    fn current(&mut self, variable: VariableId) -> Value {
        self.memory.variables[variable].unwrap_or_else(|| self.initial_value(self.tree.variables[variable].ty))
    }

    #[inline]
    fn write_variable(&mut self, variable: VariableId, value: Value) {
        self.memory.variables[variable] = Some(value);
        // The first variable that a value goes to names it.
        if let Some(instruction) = value.instruction()
            && self.function.names.last().is_none_or(|last| last.0 < instruction)
        {
            self.function.names.push((instruction, self.tree.variables[variable].name));
        }
    }

    /// Adds an instruction, unless nothing reaches it.
    #[inline]
    fn emit(&mut self, op: impl Into<Op>, ty: Type, operands: &[Value]) -> Value {
        let op = op.into();
        if !self.reachable {
            return Value::NONE;
        }
        if self.scopes[0] != self.scopes[1] {
            self.scopes[1] = self.scopes[0];
            self.function.push(Op::ResumeScope, Type::VOID, &self.scopes[..1], self.span);
        }
        let id = self.function.push(op, ty, operands, self.span);
        if self.tree.nonuniform && ty != Type::VOID && operands.iter().any(|&operand| self.is_nonuniform(operand)) {
            self.mark(id.into(), Marks::NONUNIFORM);
        }
        self.reachable = ty != Type::VOID || !op.is_terminator();
        id.into()
    }

    /// An operation without effects, folded if its operands are constant.
    fn compute(&mut self, op: Core, ty: Type, operands: &[Value]) -> Value {
        evaluate::fold_known(self.module, op.into(), ty, operands).unwrap_or_else(|| self.emit(op, ty, operands))
    }

    fn is_nonuniform(&self, value: Value) -> bool {
        value.instruction().is_some_and(|id| self.function.instructions[id].marks.contains(Marks::NONUNIFORM))
    }

    fn mark(&mut self, value: Value, marks: Marks) {
        if let Some(id) = value.instruction() {
            self.function.instructions[id].marks |= marks;
        }
    }

    fn next_instruction(&self) -> InstructionId {
        self.function.instructions.next_id()
    }
}
