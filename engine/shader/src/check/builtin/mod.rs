//! Calls of built-in functions.

mod atomic;
mod image;
mod texture;

use smallvec::SmallVec;
use spirv::{GlslStd450Op as Std, Op as Core, Scope, StorageClass};

use super::Checker;
use super::call::Signature;
use super::node::Nodes;
use crate::SpirvVersion;
use crate::builtins::{Action, Composed, Form, Pattern, Special};
use crate::extension::{Extension, Extensions};
use crate::ir::{Flags, Number, Op, Type, TypeKind};
use crate::names::Symbol;
use crate::reflect::Scalar;
use crate::tree::{Direction, Home, NodeId, NodeKind};

impl Checker<'_> {
    /// The generic type that the arguments suggest, if the form takes its shape.
    #[inline]
    pub(super) fn generic_type(&self, form: &Form, arguments: &[NodeId]) -> Option<Type> {
        if form.is_special() || form.parameters.len() != arguments.len() {
            return None;
        }
        match form.parameters.iter().position(|pattern| matches!(pattern, Pattern::Same | Pattern::Interpolant)) {
            Some(index) => Some(self.ty(arguments[index])).filter(|&ty| form.shapes.admit(ty)),
            None => Some(Type::FLOAT),
        }
    }

    fn pattern_type(&self, pattern: Pattern, ty: Type, arguments: &[NodeId]) -> Type {
        let second_size = || arguments.get(1).map(|&it| self.ty(it)).filter(|ty| ty.is_vector()).map_or(3, Type::rows);
        match pattern {
            Pattern::Same | Pattern::Out | Pattern::Interpolant => ty,
            Pattern::Component | Pattern::Spread => ty.with_size(1),
            Pattern::Like(scalar) | Pattern::OutLike(scalar) => ty.with_scalar(scalar),
            Pattern::Signed => ty.with_scalar(Scalar::integer(ty.scalar().map_or(4, Scalar::size), true)),
            Pattern::Exact(ty) | Pattern::Constant(ty) => ty,
            Pattern::AnyVector => ty.with_size(second_size()),
            Pattern::Transposed => Type::matrix(ty.scalar().unwrap_or(Scalar::F32), ty.rows(), ty.columns()),
            Pattern::Outer => Type::matrix(ty.scalar().unwrap_or(Scalar::F32), second_size(), ty.rows()),
            Pattern::Lane | Pattern::Cluster => Type::UINT,
            Pattern::Query => Type::RAY_QUERY,
            Pattern::Committed => Type::BOOL,
            Pattern::Payload | Pattern::CallableData => Type::INT,
            Pattern::OutTriangle => Type::TRIANGLE,
        }
    }

    pub(super) fn form_signature(&self, form: &Form, ty: Type, arguments: &[NodeId]) -> Signature {
        let direction = |pattern| if is_out(pattern) { Direction::Out } else { Direction::In };
        form.parameters.iter().map(|&pattern| (self.pattern_type(pattern, ty, arguments), direction(pattern))).collect()
    }

    fn is_available(&mut self, name: Symbol, form: &Form) -> bool {
        self.require_stage(form.stages, self.at, name) && self.require_named(form.needs, name, self.at)
    }

    /// Calls a form whose parameters the arguments are known to fit.
    pub(super) fn call_form(&mut self, name: Symbol, form: &Form, ty: Type, arguments: &[NodeId]) -> NodeId {
        if !self.is_available(name, form) || !self.require_arithmetic(ty) {
            return self.poison();
        }
        let (mut operands, mut outputs) = (Nodes::new(), SmallVec::<[NodeId; 2]>::new());
        for (&pattern, &argument) in form.parameters.iter().zip(arguments) {
            if !is_out(pattern) {
                let wanted = self.pattern_type(pattern, ty, arguments);
                let converted = wanted.scalar().map_or(argument, |scalar| self.convert(argument, scalar));
                operands.push(self.operand(pattern, converted, ty));
            } else if self.check_writable(argument) {
                outputs.push(argument);
            } else {
                return self.poison();
            }
        }
        if self.any_poisoned(&operands) {
            return self.poison();
        }
        let (result, scalar) = (self.pattern_type(form.result, ty, arguments), ty.scalar().unwrap_or(Scalar::F32));
        match form.action {
            Action::Pure(ops) if outputs.is_empty() => self.compute(ops[scalar.class() as usize], result, &operands),
            Action::Pure(ops) => self.compute_pair(ops[scalar.class() as usize], ty, &operands, &outputs),
            Action::Effect(op) if form.parameters.first() == Some(&Pattern::Interpolant) => {
                self.interpolate(op, &mut operands)
            }
            Action::Effect(op) => self.pipeline_effect(op, result, operands, &outputs),
            Action::Derivative(_) if !self.require_derivatives(name) => self.poison(),
            Action::Derivative(_) if self.as_constant(operands[0]).is_some() => self.whole(result, 0),
            // Vulkan takes derivatives of 32-bit floats only.
            Action::Derivative(op) => {
                let wide = self.convert(operands[0], Scalar::F32);
                let derivative = self.effect(op, self.ty(wide), &[wide]);
                self.convert(derivative, scalar)
            }
            Action::Group { ops, operation, last } => {
                self.require_subgroup_type(name, scalar);
                operands.insert(0, self.uint(Scope::Subgroup as u32));
                if let Some(operation) = operation {
                    operands.insert(1, self.literal(operation as u32));
                }
                operands.extend(last.map(|last| self.uint(last.into())));
                self.effect(ops[scalar.class() as usize], result, &operands)
            }
            Action::Barrier { scope, storage, waits } => {
                if scope == Scope::Subgroup {
                    self.require_subgroup_type(name, scalar);
                }
                self.barrier(waits.then_some(scope), scope, storage)
            }
            Action::Composed(composed) => self.composed(composed, &operands),
            Action::Special(_) => self.poison(),
        }
    }

    fn operand(&mut self, pattern: Pattern, argument: NodeId, ty: Type) -> NodeId {
        let (span, known) = (self.span(argument), self.as_integer(argument));
        let is_constant = self.as_constant(argument).is_some();
        match pattern {
            Pattern::Spread => self.splat(argument, ty.rows()),
            Pattern::Query => self.opaque_argument(argument, Flags::empty()),
            Pattern::Lane if self.options.spirv() >= SpirvVersion::V1_5 => argument,
            Pattern::Constant(_) | Pattern::Lane | Pattern::Cluster if !is_constant => {
                self.fail(span, "this argument must be a constant")
            }
            Pattern::Cluster if known.is_some_and(|size| size.count_ones() != 1) => {
                self.fail(span, "a cluster's size must be a power of two")
            }
            Pattern::Committed | Pattern::Payload | Pattern::CallableData if known.is_none() => {
                self.fail(span, "this argument must be a constant")
            }
            Pattern::Committed => self.convert(argument, Scalar::U32),
            Pattern::Payload | Pattern::CallableData => {
                let (storages, word) = match pattern {
                    Pattern::Payload => {
                        ([StorageClass::RayPayloadKHR, StorageClass::IncomingRayPayloadKHR], "rayPayloadEXT")
                    }
                    _ => ([StorageClass::CallableDataKHR, StorageClass::IncomingCallableDataKHR], "callableDataEXT"),
                };
                let location = known.unwrap_or(0);
                let found = self.find_global(|it| {
                    storages.contains(&it.storage)
                        && it.decorations.get(Number::Location).map(i128::from) == Some(location)
                });
                found.unwrap_or_else(|| self.fail(span, format!("no `{word}` variable has location {location}")))
            }
            _ => argument,
        }
    }

    /// The address of the first global that fits.
    fn find_global(&mut self, fits: impl Fn(&crate::ir::Global) -> bool) -> Option<NodeId> {
        let &(_, variable) = self.interface.globals.iter().find(|pair| fits(&self.module.globals[pair.0]))?;
        let place = self.variable_node(variable);
        Some(self.address(place))
    }

    fn compute(&mut self, op: Op, result: Type, operands: &[NodeId]) -> NodeId {
        let op = match op {
            Op::Core(Core::Dot) if self.ty(operands[0]).is_scalar() => Core::FMul.into(),
            Op::Std(Std::FMin) if self.options.nan_clamp => Std::NMin.into(),
            Op::Std(Std::FMax) if self.options.nan_clamp => Std::NMax.into(),
            Op::Std(Std::FClamp) if self.options.nan_clamp => Std::NClamp.into(),
            op => op,
        };
        match result.scalar() {
            Some(small) if small.size() < 4 && works_on_bits(op) => self.on_small_bits(op, result, small, operands),
            _ => self.operation(op, result, operands),
        }
    }

    fn on_small_bits(&mut self, op: Op, result: Type, small: Scalar, operands: &[NodeId]) -> NodeId {
        let (source, keeps_sign) = (self.ty(operands[0]), op == Op::Std(Std::FindSMsb));
        let wide = result.with_scalar(if keeps_sign { Scalar::I32 } else { Scalar::U32 });
        let mut widened = Nodes::from_slice(operands);
        for operand in widened.iter_mut() {
            if self.ty(*operand) == source {
                *operand = self.operation(if keeps_sign { Core::SConvert } else { Core::UConvert }, wide, &[*operand]);
            }
        }
        let mut value = self.operation(op, wide, &widened);
        if op == Op::Core(Core::BitReverse) {
            let unused = self.whole(wide, 32 - small.bits() as u8);
            value = self.operation(Core::ShiftRightLogical, wide, &[value, unused]);
        }
        self.convert(value, small)
    }

    /// An instruction with two results, of which the second, or both, go to `out` arguments.
    fn compute_pair(&mut self, op: Op, ty: Type, operands: &[NodeId], outputs: &[NodeId]) -> NodeId {
        let second = if op == Op::Std(Std::FrexpStruct) { ty.with_scalar(Scalar::I32) } else { ty };
        let pair_type = self.module.types.intern(TypeKind::Pair(ty, second));
        let pair = self.effect(op, pair_type, operands);
        let (low, high) = (self.extract(pair, 0), self.extract(pair, 1));
        match *outputs {
            [first, second] => {
                let nothing = self.literal(0);
                self.copy_out(pair, &[(first, high), (second, low)], nothing)
            }
            _ => self.copy_out(pair, &[(outputs[0], high)], low),
        }
    }

    fn interpolate(&mut self, op: Op, operands: &mut [NodeId]) -> NodeId {
        let argument = operands[0];
        let home = self.tree.root_variable(argument).map(|variable| self.tree.variables[variable].home);
        if !matches!(home, Some(Home::Global(global)) if self.module.globals[global].storage == StorageClass::Input) {
            return self.fail(self.span(argument), "only an input, or a part of one, can be interpolated");
        }
        let (place, swizzle) = match self.tree.nodes[argument].kind {
            NodeKind::Swizzle { base, components } => (base, Some(components)),
            _ => (argument, None),
        };
        operands[0] = self.address(place);
        let value = self.effect(op, self.ty(place), operands);
        swizzle.map_or(value, |swizzle| self.swizzled(value, swizzle))
    }

    pub(super) fn note_interlock(&mut self, op: Op) {
        self.modes.interlock |=
            matches!(op, Op::Core(Core::BeginInvocationInterlockEXT | Core::EndInvocationInterlockEXT));
    }

    fn pipeline_effect(&mut self, op: Op, result: Type, mut operands: Nodes, outputs: &[NodeId]) -> NodeId {
        self.note_interlock(op);
        if op == Op::Core(Core::SetMeshOutputsEXT) {
            self.check_mesh_counts(&operands);
        }
        if op == Op::Core(Core::EmitMeshTasksEXT) {
            operands.extend(self.find_global(|global| global.storage == StorageClass::TaskPayloadWorkgroupEXT));
        }
        let &[target] = outputs else { return self.effect(op, result, &operands) };
        let (value, nothing) = (self.effect(op, self.ty(target), &operands), self.literal(0));
        self.copy_out(value, &[(target, value)], nothing)
    }

    fn require_subgroup_type(&mut self, name: Symbol, scalar: Scalar) {
        if self.options.spirv() < SpirvVersion::V1_3 {
            self.error(self.at, format!("`{}` needs SPIR-V 1.3", self.text(name))).help("target Vulkan 1.1 or later");
        }
        let extension = match scalar {
            Scalar::I8 | Scalar::U8 => Extension::ExtShaderSubgroupExtendedTypesInt8,
            Scalar::I16 | Scalar::U16 => Extension::ExtShaderSubgroupExtendedTypesInt16,
            Scalar::I64 | Scalar::U64 => Extension::ExtShaderSubgroupExtendedTypesInt64,
            Scalar::F16 => Extension::ExtShaderSubgroupExtendedTypesFloat16,
            _ => return,
        };
        self.require(Extensions::of(&[extension]), self.at, || {
            format!("a subgroup operation on `{}`", scalar.names().0)
        });
    }

    fn composed(&mut self, composed: Composed, operands: &[NodeId]) -> NodeId {
        match composed {
            Composed::Select => {
                let chosen =
                    self.operation(Core::Select, self.ty(operands[0]), &[operands[2], operands[1], operands[0]]);
                self.in_order(operands, chosen)
            }
            Composed::ComponentProduct => {
                self.componentwise(Core::FMul, operands[0], operands[1]).unwrap_or_else(|| self.poison())
            }
            Composed::Ballot64 => {
                let ballot = self.effect(Core::SubgroupBallotKHR, Type::vector(Scalar::U32, 4), operands);
                self.low_64_bits(ballot)
            }
            Composed::StageBarrier => self.stage_barrier(),
            Composed::ScopedBarrier => self.scoped_barrier(operands),
        }
    }

    /// A call of a function whose parameters depend on its first argument.
    pub(super) fn call_special(&mut self, name: Symbol, form: &Form, arguments: &[NodeId]) -> NodeId {
        let Action::Special(special) = form.action else { return self.poison() };
        if !self.is_available(name, form) {
            return self.poison();
        }
        let image = arguments.first().and_then(|&first| self.module.types.as_image(self.ty(first)));
        let called = match (special, image) {
            (Special::Printf, _) => self.printf(arguments),
            (Special::Atomic { ops, image: false }, _) => self.atomic(name, ops, None, arguments),
            (_, None) => None,
            (Special::Atomic { ops, .. }, Some(_)) => self.atomic(name, ops, image, arguments),
            (Special::Lookup(lookup), Some(image)) => self.lookup(name, lookup, image, arguments),
            (_, Some(image)) => self.image_function(name, special, image, arguments),
        };
        called.unwrap_or_else(|| {
            let reason = match arguments.first() {
                Some(&first) => format!("it does not take `{}` as its first argument", self.type_name(self.ty(first))),
                None => "it needs arguments".into(),
            };
            self.call_failed(name, arguments, vec![(crate::source::Span::NONE, reason)])
        })
    }

    /// Converts the arguments to the first signature that has as many, or says why none fits.
    fn fit(&mut self, name: Symbol, signatures: &[&[(Type, Direction)]], arguments: &[NodeId]) -> Option<Nodes> {
        let fits = |signature: &&[(Type, Direction)]| self.costs(signature, arguments).is_ok();
        let Some(signature) = signatures.iter().copied().find(fits) else {
            let reasons =
                signatures.iter().map(|it| (crate::source::Span::NONE, self.why_not(name, it, arguments))).collect();
            self.call_failed(name, arguments, reasons);
            return None;
        };
        let mut converted = Nodes::new();
        for (&(ty, direction), &argument) in signature.iter().zip(arguments) {
            converted.push(match (direction, ty.scalar()) {
                (Direction::In, Some(scalar)) => self.convert(argument, scalar),
                (Direction::Out, _) => self.check_writable(argument).then_some(argument)?,
                _ => argument,
            });
        }
        Some(converted)
    }

    fn printf(&mut self, arguments: &[NodeId]) -> Option<NodeId> {
        let (_, values) = arguments.split_first().filter(|split| self.ty(*split.0) == Type::STRING)?;
        let printable = |ty: Type| ty.is_scalar_or_vector() || self.module.types.is_reference(ty);
        if let Some(&value) = values.iter().find(|&&value| !printable(self.ty(value))) {
            return Some(self.fail(self.span(value), "only scalars and vectors can be printed"));
        }
        if values.len() > crate::limits::PARAMETERS {
            return Some(
                self.fail(self.at, format!("at most {} values can be printed at once", crate::limits::PARAMETERS)),
            );
        }
        Some(self.effect(Op::Printf, Type::VOID, arguments))
    }
}

fn is_out(pattern: Pattern) -> bool {
    matches!(pattern, Pattern::Out | Pattern::OutLike(_) | Pattern::OutTriangle)
}

/// Whether Vulkan has an instruction for 32-bit integers only.
pub(crate) fn works_on_bits(op: Op) -> bool {
    use Core::{BitCount, BitFieldInsert, BitFieldSExtract, BitFieldUExtract, BitReverse};
    matches!(
        op,
        Op::Core(BitCount | BitFieldInsert | BitFieldSExtract | BitFieldUExtract | BitReverse)
            | Op::Std(Std::FindILsb | Std::FindSMsb | Std::FindUMsb)
    )
}
