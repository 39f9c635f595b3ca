//! Calls: picks among overloads, and passes arguments in and out.

use smallvec::SmallVec;

use super::Checker;
use super::convert::Cost;
use super::node::Nodes;
use super::scope::Binding;
use super::suggest::Wanted;
use crate::arena::List;
use crate::builtins::{self, Form};
use crate::ir::{Flags, Type};
use crate::names::Symbol;
use crate::reflect::Scalar;
use crate::source::Span;
use crate::tree::{Direction, NodeId, NodeKind, RoutineId, Traits};

pub(super) type Signature = SmallVec<[(Type, Direction); 12]>;
type Costs = SmallVec<[Cost; 16]>;

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Routine(RoutineId),
    /// A form, with the type that its generic parameters take.
    Builtin(&'static Form, Type),
}

/// How many failed candidates a message lists.
const LISTED: usize = 8;

impl Checker<'_> {
    pub fn call(&mut self, name: Symbol, name_span: Span, arguments: &[NodeId], span: Span) -> NodeId {
        self.at = span;
        let latest = match self.binding(name) {
            Binding::Routine(routine) => Some(routine),
            Binding::None | Binding::Block => None,
            _ => {
                self.unknown(name, name_span, Wanted::Function);
                return self.poison();
            }
        };
        let forms = self.builtin_forms(name);
        if latest.is_none() && forms.is_empty() {
            return self.message_call(name, arguments).unwrap_or_else(|| {
                self.unknown(name, name_span, Wanted::Function);
                self.poison()
            });
        }
        if self.any_poisoned(arguments) {
            return self.poison();
        }
        let mut viable = SmallVec::<[(Callee, Costs); 8]>::new();
        let exact = self.visit_candidates(latest, forms, arguments, |callee, signature| {
            let costs = self.costs(signature, arguments).ok()?;
            if costs.iter().all(|&cost| cost == 0) {
                return Some(callee);
            }
            viable.push((callee, costs));
            None
        });
        let beats = |a: &Costs, b: &Costs| a.iter().zip(b).all(|(a, b)| a <= b);
        let best = || viable.iter().find(|one| viable.iter().all(|other| beats(&one.1, &other.1))).map(|found| found.0);
        match exact.or_else(best) {
            Some(Callee::Routine(routine)) => self.call_routine(routine, arguments),
            Some(Callee::Builtin(form, ty)) => self.call_form(name, form, ty, arguments),
            None if !viable.is_empty() => self.ambiguous(name, &viable, arguments),
            None => match forms.iter().find(|form| form.is_special()) {
                Some(form) => self.call_special(name, form, arguments),
                None => self.no_overload(name, latest, forms, arguments),
            },
        }
    }

    #[inline]
    fn builtin_forms(&mut self, name: Symbol) -> &'static [Form] {
        let known = &mut self.memory.scopes.builtins[name.index()];
        known.unwrap_or_else(|| {
            let forms = builtins::functions_named(self.names.text(name));
            *known = Some(forms).filter(|forms| !forms.is_empty());
            forms
        })
    }

    fn signature(&self, callee: Callee, arguments: &[NodeId]) -> Signature {
        match callee {
            Callee::Routine(routine) => {
                self.tree.parameters_of(routine).iter().map(|it| (it.ty, it.direction)).collect()
            }
            Callee::Builtin(form, ty) => self.form_signature(form, ty, arguments),
        }
    }

    /// Visits the source's overloads and then the built-in ones, likeliest first, until `visit` returns something.
    fn visit_candidates<T>(
        &self,
        latest: Option<RoutineId>,
        forms: &'static [Form],
        arguments: &[NodeId],
        mut visit: impl FnMut(Callee, &Signature) -> Option<T>,
    ) -> Option<T> {
        let mut visit = |callee| visit(callee, &self.signature(callee, arguments));
        let routines = self.tree.overloads(latest);
        if let Some(found) = routines.map(Callee::Routine).find_map(&mut visit) {
            return Some(found);
        }
        let shaped = forms.iter().filter_map(|form| Some((form, self.generic_type(form, arguments)?)));
        let given = |form: &Form, ty: Type| ty.scalar().filter(|&scalar| form.scalars.contains(scalar));
        let as_given = shaped.clone().filter(|&(form, ty)| given(form, ty).is_some());
        let converted = shaped.flat_map(|(form, ty)| {
            let others = form.scalars.and(self.arithmetic).iter().filter(move |&it| Some(it) != given(form, ty));
            others.map(move |scalar: Scalar| (form, ty.with_scalar(scalar)))
        });
        as_given.chain(converted).find_map(|(form, ty)| visit(Callee::Builtin(form, ty)))
    }

    /// The cost of each argument, or the index of one that does not fit; no index if their number is wrong.
    pub(super) fn costs(&self, signature: &[(Type, Direction)], arguments: &[NodeId]) -> Result<Costs, Option<usize>> {
        if signature.len() != arguments.len() {
            return Err(None);
        }
        let mut costs = Costs::new();
        for (index, (&(ty, direction), &argument)) in signature.iter().zip(arguments).enumerate() {
            let given = self.ty(argument);
            let cost = match direction {
                _ if ty == Type::ERROR => Some(0),
                Direction::In => self.cost(given, ty),
                Direction::Out => self.cost(ty, given),
                Direction::InOut => self.cost(given, ty).filter(|&cost| cost == 0),
            };
            costs.push(cost.ok_or(Some(index))?);
        }
        Ok(costs)
    }

    pub(super) fn argument_types(&self, arguments: &[NodeId]) -> String {
        arguments.iter().map(|&argument| self.type_name(self.ty(argument))).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn describe(&self, name: Symbol, signature: &[(Type, Direction)]) -> String {
        let parameter = |&(ty, direction): &(Type, Direction)| {
            ["", "out ", "inout "][direction as usize].to_owned() + &self.type_name(ty)
        };
        format!("{}({})", self.names.text(name), signature.iter().map(parameter).collect::<Vec<_>>().join(", "))
    }

    /// One candidate, and why it fails.
    pub(super) fn why_not(&self, name: Symbol, signature: &[(Type, Direction)], arguments: &[NodeId]) -> String {
        let described = self.describe(name, signature);
        match self.costs(signature, arguments) {
            Err(Some(index)) => {
                let (given, wanted) = (self.type_name(self.ty(arguments[index])), self.type_name(signature[index].0));
                format!("`{described}`: argument {} is `{given}`, not `{wanted}`", index + 1)
            }
            _ => format!(
                "`{described}` takes {} argument{}",
                signature.len(),
                if signature.len() == 1 { "" } else { "s" }
            ),
        }
    }

    #[cold]
    fn no_overload(
        &mut self,
        name: Symbol,
        latest: Option<RoutineId>,
        forms: &'static [Form],
        arguments: &[NodeId],
    ) -> NodeId {
        let mut reasons: Vec<(Span, String)> = Vec::new();
        self.visit_candidates(latest, forms, arguments, |callee, signature| {
            let span = match callee {
                Callee::Routine(routine) => self.tree.routines[routine].span,
                // Variants in doubles would only repeat the reason.
                Callee::Builtin(_, ty) if ty.scalar() == Some(Scalar::F64) && !reasons.is_empty() => return None::<()>,
                Callee::Builtin(..) => Span::NONE,
            };
            let reason = (span, self.why_not(name, signature, arguments));
            if !reasons.contains(&reason) {
                reasons.push(reason);
            }
            None
        });
        for form in forms.iter().filter(|form| self.generic_type(form, arguments).is_none()) {
            let reason = (Span::NONE, self.why_not(name, &self.form_signature(form, form.example(), &[]), arguments));
            if !reasons.contains(&reason) {
                reasons.push(reason);
            }
        }
        self.call_failed(name, arguments, reasons)
    }

    #[cold]
    pub(super) fn call_failed(&mut self, name: Symbol, arguments: &[NodeId], reasons: Vec<(Span, String)>) -> NodeId {
        let message = format!("`{}` cannot be called with ({})", self.text(name), self.argument_types(arguments));
        let (report, more) = (self.reports.error(self.at, message), reasons.len().saturating_sub(LISTED));
        for (span, reason) in reasons.into_iter().take(LISTED) {
            if span == Span::NONE {
                report.note(reason)
            } else {
                report.related(span, reason)
            };
        }
        if more > 0 {
            report.note(format!("and {more} more"));
        }
        self.poison()
    }

    #[cold]
    fn ambiguous(&mut self, name: Symbol, viable: &[(Callee, Costs)], arguments: &[NodeId]) -> NodeId {
        let describe = |(callee, _): &(Callee, Costs)| self.describe(name, &self.signature(*callee, arguments));
        let described: Vec<String> = viable.iter().take(LISTED).map(describe).collect();
        let message = format!("calling `{}` with ({}) is ambiguous", self.text(name), self.argument_types(arguments));
        let report = self.reports.error(self.at, message).help("convert the arguments to the types that you mean");
        for candidate in described {
            report.note(format!("it could be `{candidate}`"));
        }
        self.poison()
    }

    fn call_routine(&mut self, id: RoutineId, arguments: &[NodeId]) -> NodeId {
        let routine = self.tree.routines[id];
        let (mut passed, mut outputs) = (Nodes::new(), SmallVec::<[(NodeId, Type); 4]>::new());
        for (index, &argument) in routine.parameters.range().zip(arguments) {
            let parameter = self.tree.parameters[index];
            if self.module.types.contents(parameter.ty).opaque {
                if parameter.ty == Type::RAY_QUERY && self.tree.base(argument).is_some() {
                    return self.fail(
                        self.span(argument),
                        "SPIR-V cannot pass an element of an array of ray queries; pass the array",
                    );
                }
                passed.push(self.opaque_argument(argument, parameter.flags));
                continue;
            }
            if parameter.direction != Direction::In {
                if !self.check_writable(argument) {
                    return self.poison();
                }
                outputs.push((argument, parameter.ty));
            }
            passed.push(match (parameter.direction, parameter.ty.scalar()) {
                (Direction::Out, _) => self.locate(argument),
                (_, Some(scalar)) => self.convert(argument, scalar),
                (_, None) => argument,
            });
        }
        self.memory.calls.push((id, self.at));
        if self.function.is_none() {
            self.interface.initializer_calls.push((id, self.at));
        }
        let list = List::push(&mut self.tree.node_lists, &passed);
        let call = self.push(NodeKind::Call { routine: id, arguments: list }, routine.result, Traits::all(), &passed);
        self.tree.nodes[call].precision = routine.precision;
        let results = (0..).zip(&outputs).map(|(index, &(target, ty))| {
            (target, self.push(NodeKind::Output { call, index }, ty, Traits::all(), &[]))
        });
        let results: SmallVec<[_; 4]> = results.collect();
        self.copy_out(call, &results, call)
    }

    /// Evaluates `first`, assigns each value to its target, and has the value of `result`.
    pub(super) fn copy_out(&mut self, first: NodeId, outputs: &[(NodeId, NodeId)], result: NodeId) -> NodeId {
        if outputs.is_empty() {
            return result;
        }
        let mut steps = Nodes::from_slice(&[first]);
        for &(target, value) in outputs {
            let value = self.ty(target).scalar().map_or(value, |scalar| self.convert(value, scalar));
            steps.push(self.assign(target, value));
        }
        steps.push(result);
        self.sequence(&steps)
    }

    /// The address of a sampler, image or ray query.
    pub(super) fn opaque_argument(&mut self, argument: NodeId, allowed: Flags) -> NodeId {
        let mut place = argument;
        while let NodeKind::NonUniform(inner) = self.tree.nodes[place].kind {
            place = inner;
        }
        if self.tree.root_variable(place).is_none() {
            let message = format!(
                "this `{}` must be made where it is used; pass its parts instead",
                self.type_name(self.ty(argument))
            );
            return self.fail(self.span(argument), message);
        }
        let lost = self.memory_flags(place)
            & (Flags::READONLY | Flags::WRITEONLY | Flags::VOLATILE | Flags::COHERENT)
            & !allowed;
        if let Some((flag, _)) = lost.iter_names().next() {
            let flag = flag.to_lowercase();
            return self
                .fail(self.span(argument), format!("this image is `{flag}`, so the parameter must be `{flag}` too"));
        }
        self.address(argument)
    }
}
