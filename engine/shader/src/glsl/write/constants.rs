//! Literals, tables and specialization constants.

use std::fmt::Write;

use spirv::Op as Core;

use super::Writer;
use crate::arena::Id;
use crate::evaluate::scalar::{to_float, to_signed};
use crate::extension::Extension;
use crate::glsl::Outcome;
use crate::glsl::tree::{Expression, Kind};
use crate::ir::{Constant, ConstantKind, Type, TypeKind, Value};
use crate::names::Symbol;
use crate::reflect::Scalar;

/// Larger arrays and structs of zeros are written as `{}`.
const MOST_LISTED_ZEROS: u32 = 16;

fn float_literal(scalar: Scalar, bits: u64) -> String {
    let number = to_float(scalar, bits);
    match scalar {
        Scalar::F64 if number.is_finite() => format!("{number:?}lf"),
        Scalar::F64 => format!("packDouble2x32(uvec2({:#x}u, {:#x}u))", bits as u32, bits >> 32),
        Scalar::F16 if number.is_finite() => format!("{:?}hf", number as f32),
        Scalar::F16 => format!("float16_t({})", float_literal(Scalar::F32, (number as f32).to_bits().into())),
        _ if number.is_finite() => format!("{:?}", number as f32),
        _ => format!("uintBitsToFloat({bits:#x}u)"),
    }
}

fn literal(scalar: Scalar, bits: u64) -> String {
    let suffix = match scalar {
        Scalar::Bool => return (bits != 0).to_string(),
        Scalar::F16 | Scalar::F32 | Scalar::F64 => return float_literal(scalar, bits),
        Scalar::I8 => return format!("int8_t({})", to_signed(scalar, bits)),
        Scalar::U8 => return format!("uint8_t({bits})"),
        Scalar::I16 => "s",
        Scalar::U16 => "us",
        Scalar::I32 => "",
        Scalar::U32 => "u",
        Scalar::I64 => "l",
        Scalar::U64 => "ul",
    };
    // Masks and hashes are written in hexadecimal, and the least signed number has no negation.
    match scalar.is_signed() {
        true if bits != 1 << (scalar.bits() - 1) => format!("{}{suffix}", to_signed(scalar, bits)),
        false if bits <= 0xFFFF || bits.is_multiple_of(1000) => format!("{bits}{suffix}"),
        _ => format!("{bits:#x}{suffix}"),
    }
}

impl Writer<'_, '_> {
    /// An array gets a name, so that it is written once and can be indexed.
    pub(super) fn constant(&mut self, constant: Constant) -> String {
        let (types, ty) = (&self.unit.module.types, self.unit.module.constants.ty(constant));
        // glslang crashes at a store through a reference that has no variable.
        let is_reference = types.is_reference(ty);
        if (types.contents(ty).array || is_reference) && !self.constants.contains_key(&constant) {
            let (value, name) =
                (self.initializer(constant), self.namer.take_global("", if is_reference { "null" } else { "TABLE" }));
            let declarator = self.declarator(ty, &name);
            _ = writeln!(
                self.preamble,
                "{}{declarator} = {value};",
                if value == "{}" || is_reference { "" } else { "const " }
            );
            self.constants.insert(constant, name);
        }
        self.spelled(constant)
    }

    pub(super) fn initializer(&mut self, constant: Constant) -> String {
        let module = &self.unit.module;
        let contents = module.types.contents(module.constants.ty(constant));
        let is_large = contents.array && contents.components > MOST_LISTED_ZEROS || contents.specialized_array;
        if is_large && matches!(module.constants.kind(constant), ConstantKind::Null | ConstantKind::Undefined) {
            self.unit.require(Extension::ExtNullInitializer);
            return "{}".into();
        }
        self.spelled(constant)
    }

    fn spelled(&mut self, constant: Constant) -> String {
        if let Some(name) = self.constants.get(&constant) {
            return name.clone();
        }
        let module = &mut *self.unit.module;
        let (ty, kind) = (module.constants.ty(constant), module.constants.kind(constant));
        let mut parts: Vec<_> = match (kind, ty.scalar()) {
            (ConstantKind::Composite(parts), _) => {
                module.constants.operands(parts).iter().filter_map(|it| it.constant()).collect()
            }
            (_, Some(scalar)) if ty.is_scalar() => {
                self.require_for(ty, TypeKind::Numeric);
                return literal(scalar, if let ConstantKind::Scalar(bits) = kind { bits } else { 0 });
            }
            _ if module.types.is_reference(ty) => {
                self.unit.require(Extension::ExtBufferReferenceUvec2);
                return format!("{}(uvec2(0u))", self.type_name(ty));
            }
            _ => (0..module.types.part_count(ty).unwrap_or(0))
                .map(|it| module.constants.zero(module.types.part(ty, it)))
                .collect(),
        };
        if ty.is_vector() && parts.iter().all(|part| *part == parts[0]) {
            parts.truncate(1);
        } else if let Some(diagonal) = self.diagonal(constant) {
            parts = vec![diagonal];
        }
        let is_zero = !matches!(kind, ConstantKind::Composite(_));
        let parts: Vec<_> =
            parts.into_iter().map(|part| if is_zero { self.constant(part) } else { self.spelled(part) }).collect();
        format!("{}({})", self.type_name(ty), if parts.is_empty() { "0".into() } else { parts.join(", ") })
    }

    /// The number along a matrix's diagonal, if it has only that and zeros.
    fn diagonal(&mut self, matrix: Constant) -> Option<Constant> {
        let (constants, mut bits) = (&mut self.unit.module.constants, [0; 16]);
        let ty = Some(constants.ty(matrix)).filter(|ty| ty.is_matrix() && constants.is_known(matrix))?;
        let (count, rows) = (constants.components(matrix, &mut bits), ty.rows() as usize);
        let is_diagonal = (0..count).all(|index| bits[index] == if index / rows == index % rows { bits[0] } else { 0 });
        is_diagonal.then_some(constants.scalar(ty.scalar()?, bits[0]))
    }

    /// Declares them in the order of their ids, in which each follows its operands.
    pub(super) fn specializations(&mut self) -> Outcome {
        let module = &self.unit.module;
        let named: rustc_hash::FxHashMap<Constant, Symbol> =
            module.specializations.iter().map(|it| (it.1, it.0)).rev().collect();
        if let Some(size) = module.workgroup_size.filter(|&size| !module.constants.is_known(size))
            && let ConstantKind::Composite(axes) = module.constants.kind(size)
        {
            let axes = module.constants.operands(axes).iter().filter_map(|axis| axis.constant()).zip(["x", "y", "z"]);
            let open = axes.filter(|(axis, _)| !module.constants.is_known(*axis));
            self.constants.extend(open.map(|(axis, name)| (axis, format!("gl_WorkGroupSize.{name}"))));
            self.constants.insert(size, "gl_WorkGroupSize".into());
        }
        let mut ids = rustc_hash::FxHashMap::<u32, String>::default();
        for constant in (0..self.unit.module.constants.count()).map(Constant::new) {
            let (ty, name) = (self.unit.module.constants.ty(constant), named.get(&constant).copied());
            let (id, value) = match self.unit.module.constants.kind(constant) {
                ConstantKind::Specialization { .. } if name.is_none() && self.constants.contains_key(&constant) => {
                    continue;
                }
                // GLSL has one constant for an id.
                ConstantKind::Specialization { id, .. } if let Some(first) = ids.get(&id).cloned() => {
                    (None, format!("{}({first})", self.type_name(ty)))
                }
                ConstantKind::Specialization { id, bits } => {
                    (Some(id), literal(ty.scalar().unwrap_or(Scalar::U32), bits))
                }
                ConstantKind::Operation { op, operands, .. } => {
                    let operands = self.unit.module.constants.operands(operands).to_vec();
                    (
                        None,
                        self.operation(op, ty, &operands)
                            .ok_or_else(|| format!("a specialization constant from Op{op:?}"))?,
                    )
                }
                _ => continue,
            };
            let name = self.namer.take_global(
                self.unit.names.text(name.unwrap_or(Symbol::EMPTY)),
                if id.is_some() { "OPTION" } else { "DERIVED" },
            );
            let (layout, declarator) =
                (id.map(|id| format!("layout(constant_id = {id}) ")), self.declarator(ty, &name));
            _ = writeln!(self.preamble, "{}const {declarator} = {value};", layout.unwrap_or_default());
            ids.extend(id.map(|id| (id, name.clone())));
            self.constants.insert(constant, name);
        }
        Ok(())
    }

    fn operation(&mut self, op: Core, ty: Type, operands: &[Value]) -> Option<String> {
        let constants = operands.iter().filter_map(|operand| operand.constant());
        let mut values: Vec<_> =
            constants.map(|it| Expression::new(Kind::Constant(it), self.unit.module.constants.ty(it), [])).collect();
        let value = match (op, operands) {
            (Core::CompositeExtract, [_, index]) if values[0].ty.is_vector() => {
                values.swap_remove(0).swizzle(&[index.payload() as u8])
            }
            _ => self.unit.operator(op, ty, values)?,
        };
        Some(self.expression(&value))
    }
}
