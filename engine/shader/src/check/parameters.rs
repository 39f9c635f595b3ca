//! A guest's loose uniforms: gathered into one block, and described for the engine.

use spirv::StorageClass;

use super::scope::{Binding, OUTER};
use super::{Checker, Declarator, Qualifiers, Storage};
use crate::ir::layout::{Packing, end_of, round_up};
use crate::ir::{Constant, Decorations, Flags, ImageClass, Length, Member, Number, Role, StructId, Type};
use crate::limits;
use crate::names::Symbol;
use crate::options::Added;
use crate::program::annotations::{self, Annotations};
use crate::program::{self, Initializer, Shape, TextureParameter, Uniform, Value};
use crate::reflect::{self, Scalar};
use crate::source::{self, Span};
use crate::tree::{NodeId, VariableId};

#[derive(Default)]
pub(super) struct Gathered {
    block: Option<(VariableId, StructId)>,
    /// The text whose fingerprint was taken last, and that fingerprint.
    fingerprint: (Span, u64),
}

/// How a uniform's declaration is spelled.
#[derive(Clone, Copy)]
pub(crate) struct Spelling {
    /// The name with its array sizes.
    pub declarator: Span,
    /// The token after that.
    pub next: Span,
    pub initializer: Option<Span>,
}

impl Checker<'_> {
    pub fn is_loose_uniform(&self, qualifiers: &Qualifiers) -> bool {
        self.host.is_some() && qualifiers.storage == Some(Storage::Uniform) && self.memory.scopes.is_global()
    }

    pub fn loose_uniform(&mut self, mut declarator: Declarator, initializer: Option<NodeId>, spelling: Spelling) {
        let Declarator { name, span, .. } = declarator;
        self.at = span;
        self.check_not_reserved(name, span);
        let initializer = initializer.map(|value| self.initial_value(&mut declarator, value));
        if self.is_toy && initializer.is_none() && self.repeats_export(declarator) {
            return;
        }
        let whole = self.sources.trace(spelling.declarator.to(spelling.initializer.unwrap_or(spelling.declarator))).0;
        let annotations = annotations::read(whole, self.sources, self.reports);
        let binding = match initializer {
            _ if declarator.ty == Type::ERROR || initializer.is_some_and(|it| self.ty(it) == Type::ERROR) => None,
            None if self.module.types.contents(declarator.ty).opaque => self.loose_sampler(declarator, annotations),
            _ => self.loose_value(declarator, initializer, annotations, spelling),
        };
        self.declare(name, span, binding.unwrap_or(Binding::Poisoned));
    }

    /// Whether it is one of the host's variables declared again, as toys from elsewhere do with `iTime`.
    fn repeats_export(&mut self, declarator: Declarator) -> bool {
        let entry = self.memory.scopes.get(declarator.name);
        entry.depth == OUTER && matches!(entry.binding, Binding::Variable(_) | Binding::Member(..)) && {
            let exported = self.identifier(declarator.name, declarator.span);
            self.ty(exported) == declarator.ty
        }
    }

    fn full_name(&self, name: Symbol) -> String {
        format!("{}{}", self.host.as_ref().map_or("", |host| &host.prefix), self.names.text(name))
    }

    fn loose_sampler(&mut self, declarator: Declarator, annotations: Annotations) -> Option<Binding> {
        let (span, index) = (declarator.span, self.tree.extras.parameters.textures.len());
        let Some(image) = self.module.types.as_image(declarator.ty).filter(|it| it.class == ImageClass::Combined)
        else {
            self.error(span, format!("a uniform here cannot be `{}`", self.type_name(declarator.ty)))
                .help("use a single `sampler2D`, `samplerCube` or the like");
            return None;
        };
        if index == limits::LOOSE_SAMPLERS {
            self.error(span, format!("a program can have at most {index} samplers"));
            return None;
        }
        let Annotations { file, linear, nearest, clamp, description, .. } = annotations;
        let (name, origin) = (self.full_name(declarator.name), self.sources.origin(span.start));
        let resource = format!("{}.{name}", program::PARAMETERS);
        let global = Declarator { name: self.names.intern(&resource), ..declarator };
        let decorations = self.added_decorations(Added::Texture(index as u32));
        self.tree.extras.parameters.textures.push(TextureParameter {
            name,
            resource,
            image: reflect::image(image),
            file: file.map(|file| self.sources.beside(origin, &file)),
            linear,
            nearest,
            clamp,
            description,
            path: self.sources.real_file_name(origin).to_owned(),
            line: self.sources.position(span).line,
        });
        Some(Binding::Variable(self.add_global(global, StorageClass::UniformConstant, decorations)))
    }

    fn loose_value(
        &mut self,
        declarator: Declarator,
        initializer: Option<NodeId>,
        annotations: Annotations,
        spelling: Spelling,
    ) -> Option<Binding> {
        let Declarator { name, span, ty } = declarator;
        let Some(shape) = self.shape_of(ty) else {
            self.error(span, format!("a uniform here cannot be `{}`", self.type_name(ty))).help(
                "use `float`, `int`, `uint`, `bool`, their vectors and matrices, or an array of those with a size",
            );
            return None;
        };
        let default = initializer.map(|node| self.as_constant(node).filter(|&it| self.module.constants.is_known(it)));
        if let (Some(node), Some(None)) = (initializer, default) {
            self.error(self.span(node), "a uniform's default must be a constant");
            return None;
        }
        let name = self.full_name(name);
        let symbol = self.names.intern(&name);
        let Some((variable, index, offset)) = self.add_parameter(Declarator { name: symbol, span, ty }) else {
            self.error(span, format!("with this one the uniforms take more than {} bytes", limits::PARAMETER_BYTES));
            return None;
        };
        let value =
            Value::new(shape, default.flatten().map(|it| self.numbers_of(it, shape.scalar)).unwrap_or_default());
        let Annotations { range, step, color, description, .. } = annotations;
        let path = self.sources.real_file_name(self.sources.origin(span.start)).to_owned();
        let (line, initializer) = (self.sources.position(span).line, self.editable(spelling));
        let uniform = Uniform { name, value, range, step, color, description, path, line, offset, initializer };
        let parameters = &mut self.tree.extras.parameters;
        uniform.write(&uniform.value, &mut parameters.data);
        parameters.uniforms.push(uniform);
        Some(Binding::Member(variable, index))
    }

    fn shape_of(&self, ty: Type) -> Option<Shape> {
        let (element, length) = match self.module.types.as_array(ty) {
            Some((element, Length::Fixed(length))) => (element, Some(length)),
            _ => (ty, None),
        };
        let scalar =
            element.scalar().filter(|it| matches!(it, Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32))?;
        Some(Shape { scalar, rows: element.rows() as u8, columns: element.columns() as u8, length })
    }

    fn numbers_of(&mut self, constant: Constant, scalar: Scalar) -> Vec<f64> {
        let (types, constants) = (&self.module.types, &mut self.module.constants);
        let elements: Vec<Constant> = match types.as_array(constants.ty(constant)) {
            Some((_, length)) => {
                (0..length.get().unwrap_or(0)).filter_map(|it| constants.part(types, constant, it)).collect()
            }
            None => vec![constant],
        };
        let number = |bits: u64| match scalar {
            Scalar::F32 => f32::from_bits(bits as u32).into(),
            Scalar::I32 => (bits as i32).into(),
            _ => bits as f64,
        };
        let numbers = |element| {
            let mut bits = [0; 16];
            let count = constants.components(element, &mut bits);
            bits.into_iter().take(count).map(number)
        };
        elements.into_iter().flat_map(numbers).collect()
    }

    /// Where the default can be written. The `=`, `,` or `;` after the name must stand in the file itself.
    fn editable(&mut self, spelling: Spelling) -> Option<Initializer> {
        let sources = self.sources;
        let in_file = |span: Span| sources.origin(span.start) == span.start;
        let text = sources.enclosing_text(spelling.next.start);
        let range = match spelling.initializer {
            Some(initializer) => Some(sources.trace(initializer).0).filter(|it| it.start >= spelling.next.end)?,
            None => {
                let end = sources.trace(spelling.declarator).0.end;
                Some(Span { start: end, end }).filter(|_| end <= spelling.next.start)?
            }
        };
        if !in_file(spelling.next) || range.start < text.start || range.end > text.end {
            return None;
        }
        let known = &mut self.host.as_mut()?.parameters.fingerprint;
        if known.0 != text {
            *known = (text, source::fingerprint(&sources.buffer()[text.range()]));
        }
        let range = (range.start - text.start) as usize..(range.end - text.start) as usize;
        Some(Initializer { range, fingerprint: known.1 })
    }

    /// Adds a member to the parameter block, if there is room. Returns the block, the member's index and its offset.
    pub(super) fn add_parameter(&mut self, declarator: Declarator) -> Option<(VariableId, u32, u32)> {
        let (variable, id) = self.parameter_block()?;
        let mut member = [Member::new(declarator.name, declarator.span, declarator.ty, Decorations::NONE)];
        let types = &mut self.module.types;
        let alignment = self.memory.layouts.place(types, &mut member, Packing::Std140, false, &mut Vec::new());
        let [mut member] = member;
        member.offset = round_up(end_of(&types[id].members), alignment);
        let end = member.offset.checked_add(member.size).filter(|&end| end <= limits::PARAMETER_BYTES)?;
        types[id].members.push(member);
        types.remeasure(id);
        self.tree.extras.parameters.data.resize(round_up(end, 16) as usize, 0);
        Some((variable, types[id].members.len() as u32 - 1, member.offset))
    }

    fn parameter_block(&mut self) -> Option<(VariableId, StructId)> {
        if self.host.as_ref()?.parameters.block.is_none() {
            let block = self.added_block(program::PARAMETERS, Vec::new(), Added::Parameters);
            self.host.as_mut()?.parameters.block = Some(block);
        }
        self.host.as_ref()?.parameters.block
    }

    /// Declares a uniform block that the source does not.
    pub(super) fn added_block(&mut self, name: &str, members: Vec<Member>, resource: Added) -> (VariableId, StructId) {
        let name = self.names.intern(name);
        let id = self.module.types.add_struct(name, Span::NONE, Role::UniformBlock, members);
        let block = Declarator { name: Symbol::EMPTY, span: Span::NONE, ty: self.module.types[id].ty };
        (self.add_global(block, StorageClass::Uniform, self.added_decorations(resource)), id)
    }

    pub(super) fn added_decorations(&self, resource: Added) -> Decorations {
        let (slot, mut decorations) = (self.options.slot(resource), Decorations::NONE);
        decorations.set(Number::Set, slot.set);
        decorations.set(Number::Binding, slot.binding);
        let is_parameter = matches!(resource, Added::Parameters | Added::Texture(_));
        decorations.flags = if is_parameter { Flags::PARAMETER } else { Flags::ADDED };
        decorations
    }
}
