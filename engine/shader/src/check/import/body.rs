//! Imports the body of a function.

use super::LibraryId;
use crate::arena::{Id, List};
use crate::builtins::variables_named;
use crate::check::{Checker, Declarator};
use crate::ir::{Length, ValueKind};
use crate::module::Library;
use crate::source::Span;
use crate::tree::{
    Body, Home, Loop, Node, NodeId, NodeKind, Region, RegionId, Restriction, RoutineId, Statement, StatementId,
    StatementKind, Usage, VariableId,
};

/// One body on its way over. Its variables, writes and statements are runs that keep their order.
struct Copier<'a, 'b> {
    checker: &'a mut Checker<'b>,
    id: LibraryId,
    library: &'a Library,
    body: Body,
    /// Where those runs start in the copy.
    first_variable: usize,
    first_write: u32,
    first_statement: usize,
    nodes: Vec<NodeId>,
}

impl Checker<'_> {
    /// Gives an imported function its body, if its module has one.
    pub(in crate::check) fn import_body(&mut self, copy: RoutineId) {
        let Some(&(id, routine)) = self.imports.routines.origins.get(&copy) else { return };
        let module = self.imports.module(id);
        let Some(body) = module.0.tree.routines[routine].body else { return };
        self.tree.nonuniform |= module.0.tree.nonuniform;
        let (first_variable, first_write) = (self.tree.variables.len(), self.tree.writes.len() as u32);
        let (first_statement, nodes) = (self.tree.statements.len(), Vec::new());
        let copier =
            Copier { checker: self, id, library: &module.0, body, first_variable, first_write, first_statement, nodes };
        let body = copier.copy();
        self.tree.routines[copy].body = Some(body);
    }
}

impl Copier<'_, '_> {
    fn copy(mut self) -> Body {
        let (tree, body) = (&self.library.tree, self.body);
        let (first_node, first_call) = (self.checker.tree.nodes.len(), self.checker.memory.calls.len());
        let first_restriction = self.checker.tree.restrictions.len();
        self.copy_variables();
        for &variable in &tree.writes[body.writes.range()] {
            let variable = self.local(variable);
            self.checker.tree.writes.push(variable);
        }
        for node in &tree.nodes.values()[body.nodes.range()] {
            let copy = self.node(node);
            self.nodes.push(copy);
        }
        for statement in &tree.statements.values()[body.statements.range()] {
            let copy = Statement { kind: self.statement_kind(statement.kind), span: self.span(statement.span) };
            self.checker.tree.statements.push(copy);
        }
        for &Restriction { need, span, name } in &tree.restrictions[body.restrictions.range()] {
            let copy =
                Restriction { need, span: self.span(span), name: self.checker.import_symbol(self.library, name) };
            self.checker.tree.restrictions.push(copy);
        }
        let copied = &self.checker.tree;
        Body {
            statement: self.statement(body.statement),
            variables: List { start: self.first_variable as u32, ..body.variables },
            nodes: List::since(first_node, copied.nodes.values()),
            statements: List::since(self.first_statement, copied.statements.values()),
            writes: List::since(self.first_write as usize, &copied.writes),
            restrictions: List::since(first_restriction, &copied.restrictions),
            calls: List::since(first_call, &self.checker.memory.calls),
            precise: body.precise,
            internal: self.checker.imports.libraries[self.id].shift.is_none(),
        }
    }

    /// A built-in that the body was the first to name lies in the run too. Its copy only keeps the order.
    fn copy_variables(&mut self) {
        for variable in &self.library.tree.variables.values()[self.body.variables.range()] {
            let is_own = matches!(variable.home, Home::Local | Home::Parameter);
            let (home, ty) = if is_own { (variable.home, variable.ty) } else { (Home::Local, crate::ir::Type::BOOL) };
            let Declarator { name, span, ty } =
                self.checker.import_declarator(self.id, variable.name, variable.span, ty);
            self.checker.tree.variables.push(crate::tree::Variable { name, span, ty, home, ..*variable });
        }
    }

    fn span(&self, span: Span) -> Span {
        self.checker.import_span(self.id, span)
    }

    fn local(&self, variable: VariableId) -> VariableId {
        VariableId::new(variable.index() - self.body.variables.start as usize + self.first_variable)
    }

    fn statement(&self, statement: StatementId) -> StatementId {
        StatementId::new(statement.index() - self.body.statements.start as usize + self.first_statement)
    }

    fn operand(&self, node: NodeId) -> NodeId {
        self.nodes[node.index() - self.body.nodes.start as usize]
    }

    fn operands(&mut self, list: List) -> List {
        let (start, nodes, first) = (self.checker.tree.node_lists.len(), &self.nodes, self.body.nodes.start as usize);
        let copies = self.library.tree.node_lists[list.range()].iter().map(|node| nodes[node.index() - first]);
        self.checker.tree.node_lists.extend(copies);
        List::since(start, &self.checker.tree.node_lists)
    }

    fn statements(&mut self, list: List) -> List {
        let copies: Vec<_> =
            self.library.tree.statement_lists[list.range()].iter().map(|&it| self.statement(it)).collect();
        List::push(&mut self.checker.tree.statement_lists, &copies)
    }

    fn region(&mut self, region: RegionId) -> RegionId {
        let Region { writes, first_inner } = self.library.tree.regions[region];
        let writes = List { start: writes.start - self.body.writes.start + self.first_write, ..writes };
        let first_inner = self.local(first_inner);
        self.checker.tree.regions.push(Region { writes, first_inner })
    }

    fn node(&mut self, node: &Node) -> NodeId {
        let span = self.span(node.span);
        self.checker.at = span;
        let kind = match node.kind {
            NodeKind::Value(value) => NodeKind::Value(match value.kind() {
                ValueKind::Constant(constant) => self.checker.import_constant(self.id, constant).into(),
                ValueKind::String(text) => {
                    self.checker.module.strings.push(self.library.ir.strings[text].clone()).into()
                }
                _ => value,
            }),
            NodeKind::Variable(id) => match self.library.tree.variables[id].home {
                Home::Local | Home::Parameter => NodeKind::Variable(self.local(id)),
                Home::Global(global) if self.library.ir.globals[global].decorations.builtin.is_some() => {
                    return self.builtin(id, span);
                }
                _ => NodeKind::Variable(self.checker.import_variable(self.id, id)),
            },
            NodeKind::Part { base, index } => {
                let base = self.operand(base);
                if matches!(self.checker.module.types.as_array(self.checker.ty(base)), Some((_, Length::Unsized))) {
                    self.checker.note_index(base, index + 1);
                }
                NodeKind::Part { base, index }
            }
            NodeKind::Index { base, index } => NodeKind::Index { base: self.operand(base), index: self.operand(index) },
            NodeKind::Swizzle { base, components } => NodeKind::Swizzle { base: self.operand(base), components },
            NodeKind::Dereference(inner) => NodeKind::Dereference(self.operand(inner)),
            NodeKind::Address(inner) => NodeKind::Address(self.operand(inner)),
            NodeKind::Locate(inner) => NodeKind::Locate(self.operand(inner)),
            NodeKind::NonUniform(inner) => NodeKind::NonUniform(self.operand(inner)),
            NodeKind::Operation { op, operands } => {
                self.checker.note_interlock(op);
                NodeKind::Operation { op, operands: self.operands(operands) }
            }
            NodeKind::Equal(left, right) => NodeKind::Equal(self.operand(left), self.operand(right)),
            NodeKind::Call { routine, arguments } => {
                let routine = self.checker.import_routine(self.id, routine);
                self.checker.memory.calls.push((routine, span));
                NodeKind::Call { routine, arguments: self.operands(arguments) }
            }
            NodeKind::Output { call, index } => NodeKind::Output { call: self.operand(call), index },
            NodeKind::Assign { target, value } => {
                NodeKind::Assign { target: self.operand(target), value: self.operand(value) }
            }
            NodeKind::Conditional { condition, arms, region } => {
                let (condition, arms) = (self.operand(condition), arms.map(|arm| self.operand(arm)));
                NodeKind::Conditional { condition, arms, region: self.region(region) }
            }
            NodeKind::Sequence(steps) => NodeKind::Sequence(self.operands(steps)),
            // A module has no errors, and is not instrumented.
            NodeKind::Error | NodeKind::Number { .. } | NodeKind::Message { .. } => NodeKind::Error,
        };
        let ty = self.checker.import_type(self.id, node.ty);
        self.checker.tree.nodes.push(Node { kind, ty, span, ..*node })
    }

    /// The shader's own variable of that name.
    fn builtin(&mut self, id: VariableId, span: Span) -> NodeId {
        let (variable, checker) = (self.library.tree.variables[id], &mut *self.checker);
        let name = checker.import_symbol(self.library, variable.name);
        let row = variables_named(checker.names.text(name)).find(|row| row.stages.contains(checker.stage));
        let node = match row {
            // The variable itself, also where its name stands for a view of it.
            Some(row) if row.block.is_none() => {
                let own = checker.builtin_variable(row, name);
                checker.variable_node(own)
            }
            _ => checker.identifier(name, span),
        };
        if let Some(own) = checker.tree.root_variable(node) {
            checker.tree.variables[own].usage |= variable.usage & Usage::IN_MEMORY;
        }
        node
    }

    fn statement_kind(&mut self, kind: StatementKind) -> StatementKind {
        match kind {
            StatementKind::Expression(node) => StatementKind::Expression(self.operand(node)),
            StatementKind::Declare(variable, value) => {
                StatementKind::Declare(self.local(variable), value.map(|it| self.operand(it)))
            }
            StatementKind::Block(list) => StatementKind::Block(self.statements(list)),
            StatementKind::If { condition, arms, control, region } => {
                let (condition, arms) = (self.operand(condition), arms.map(|arm| self.statement(arm)));
                StatementKind::If { condition, arms, control, region: self.region(region) }
            }
            StatementKind::Loop(it) => {
                let [condition, step, repeat_if] =
                    [it.condition, it.step, it.repeat_if].map(|node| Some(self.operand(node?)));
                let control =
                    List::push(&mut self.checker.tree.literals, &self.library.tree.literals[it.control.range()]);
                let (body, region) = (self.statement(it.body), self.region(it.region));
                StatementKind::Loop(Loop { condition, body, step, repeat_if, control, region, site: None })
            }
            StatementKind::Switch { selector, body, control, region } => {
                let (selector, body) = (self.operand(selector), self.statements(body));
                StatementKind::Switch { selector, body, control, region: self.region(region) }
            }
            StatementKind::Case(label) => {
                StatementKind::Case(label.map(|it| self.checker.import_constant(self.id, it)))
            }
            StatementKind::Return(value) => StatementKind::Return(value.map(|it| self.operand(it))),
            StatementKind::Break | StatementKind::Continue => kind,
        }
    }
}
