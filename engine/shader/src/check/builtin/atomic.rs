//! Atomic operations and barriers.

use spirv::{ImageFormat, MemorySemantics as Semantics, Op as Core, Scope, StorageClass};

use crate::check::Checker;
use crate::check::call::Signature;
use crate::check::node::Nodes;
use crate::extension::{Extension, Extensions};
use crate::ir::semantics::{
    MODELLED, STORAGE, Verdict, check_comparison, check_execution_scope, check_memory_scope, needs_memory_model,
};
use crate::ir::{Flags, ImageClass, ImageType, Type};
use crate::names::Symbol;
use crate::reflect::{Dimension, Precision, Scalar};
use crate::tree::{Direction, Home, NodeId, NodeKind};
use crate::{Options, Stage};

const ORDERINGS: Semantics = Semantics::ACQUIRE.union(Semantics::RELEASE).union(Semantics::ACQUIRE_RELEASE);

impl Checker<'_> {
    /// `ops` are for floats, signed and unsigned integers.
    pub(super) fn atomic(
        &mut self,
        name: Symbol,
        ops: [Core; 3],
        image: Option<ImageType>,
        arguments: &[NodeId],
    ) -> Option<NodeId> {
        let &target = arguments.first()?;
        let (ty, mut signature) = match image {
            Some(image) if image.class != ImageClass::Storage || image.dimension == Dimension::Subpass => return None,
            Some(image) => (Type::of(image.scalar), self.texel_signature(image, target)),
            None => (self.ty(target), Signature::from_slice(&[(self.ty(target), Direction::InOut)])),
        };
        let scalar = ty.scalar().filter(|scalar| ty.is_scalar() && scalar.size() >= 4)?;
        let op = *ops.get(scalar.class() as usize).filter(|&&op| op != Core::Nop)?;
        let (value_count, semantics_count) = match op {
            Core::AtomicLoad => (0, 1),
            Core::AtomicCompareExchange => (2, 2),
            _ => (1, 1),
        };
        let first_value = signature.len();
        signature.extend(std::iter::repeat_n((ty, Direction::In), value_count));
        let first_scope = signature.len();
        signature.extend(std::iter::repeat_n((Type::INT, Direction::In), 1 + 2 * semantics_count));
        let needs_scope = matches!(op, Core::AtomicLoad | Core::AtomicStore);
        let Some(arguments) =
            self.fit(name, &[&signature[..first_scope], &signature][usize::from(needs_scope)..], arguments)
        else {
            return Some(self.poison());
        };
        self.require_atomic_type(op, scalar, image.is_some());
        let pointer = match image {
            Some(image) => self.texel_pointer(op, image, &arguments[..first_value]),
            None => self.atomic_address(op, target),
        };
        let volatile = self.module.vulkan_memory_model && self.memory_flags(target).contains(Flags::VOLATILE);
        let implied = if volatile { Semantics::VOLATILE } else { Semantics::RELAXED };
        let mut operands = Nodes::from_slice(&[pointer]);
        if let [scope, semantics @ ..] = &arguments[first_scope..] {
            self.require(Extensions::of(&[Extension::KhrMemoryScopeSemantics]), self.at, || "a scope argument".into());
            let scope = self.memory_scope(*scope);
            let pairs = semantics.chunks(2).zip([op, Core::AtomicLoad]);
            let checked = Vec::from_iter(pairs.map(|(pair, user)| self.semantics(user, scope, pair, implied)));
            if let [Some(success), Some(failure)] = checked[..]
                && let Err(rule) = check_comparison(success, failure)
            {
                self.error(self.span(semantics[3]), rule);
            }
            operands.extend(self.ordering(scope, &checked));
        } else {
            operands.push(self.widest_scope());
            operands.extend(std::iter::repeat_n(self.uint(implied.bits()), semantics_count));
        }
        // SPIR-V takes the new value before the one to compare with.
        let values = &arguments[first_value..first_scope];
        operands.extend(values.iter().rev().copied());
        let result = self.effect(op, if op == Core::AtomicStore { Type::VOID } else { ty }, &operands);
        self.tree.nodes[result].precision = Some(Precision::High);
        Some(if let [compare, value] = *values { self.in_order(&[pointer, compare, value], result) } else { result })
    }

    fn require_atomic_type(&mut self, op: Core, scalar: Scalar, on_image: bool) {
        let needs: &[Extension] = match scalar {
            Scalar::F32 if on_image && op == Core::AtomicExchange => return,
            Scalar::F32 | Scalar::F64 => &[Extension::ExtShaderAtomicFloat],
            // glslc asks for no more than the type's own extension.
            _ => return,
        };
        self.require(Extensions::of(needs), self.at, || format!("an atomic operation on `{}`", scalar.names().0));
    }

    fn atomic_address(&mut self, op: Core, target: NodeId) -> NodeId {
        let is_shared = match self.tree.nodes[self.tree.root(target)].kind {
            NodeKind::Dereference(_) => true,
            NodeKind::Variable(variable) => {
                let variable = &self.tree.variables[variable];
                let shared = [StorageClass::Workgroup, StorageClass::TaskPayloadWorkgroupEXT];
                self.is_buffer(variable.ty)
                    || matches!(variable.home, Home::Global(it) if shared.contains(&self.module.globals[it].storage))
            }
            _ => false,
        };
        if !is_shared {
            return self
                .fail(self.span(target), "an atomic operation needs a member of a buffer or a `shared` variable");
        }
        if op != Core::AtomicLoad {
            self.check_writable(target);
        }
        self.address(target)
    }

    fn texel_pointer(&mut self, op: Core, image: ImageType, arguments: &[NodeId]) -> NodeId {
        use ImageFormat::*;
        let (source, span) = (arguments[0], self.span(arguments[0]));
        let is_parameter =
            self.tree.root_variable(source).is_some_and(|it| self.tree.variables[it].home == Home::Parameter);
        if !(matches!(image.format, R32f | R32i | R32ui | R64i | R64ui) || is_parameter && image.format == Unknown) {
            return self
                .fail(span, "an atomic operation needs an image with one component of 32 or 64 bits, such as `r32ui`");
        }
        if op != Core::AtomicLoad && self.memory_flags(source).contains(Flags::READONLY) {
            return self.fail(span, "this image is `readonly`");
        }
        let sample = arguments.get(2).copied().unwrap_or_else(|| self.uint(0));
        let (address, ty) =
            (self.address(source), self.module.types.pointer(StorageClass::Image, Type::of(image.scalar)));
        self.effect(Core::ImageTexelPointer, ty, &[address, arguments[1], sample])
    }

    fn widest_scope(&mut self) -> NodeId {
        self.uint(if self.module.vulkan_memory_model { Scope::QueueFamily } else { Scope::Device } as u32)
    }

    fn known_word(&mut self, node: NodeId) -> Option<u32> {
        let word = self.as_integer(node).map(|value| value as u32);
        if word.is_none() {
            self.error(self.span(node), "scopes and semantics must be constants");
        }
        word
    }

    fn scope(&mut self, node: NodeId, check: fn(Scope, Stage, &Options) -> Verdict) -> Option<Scope> {
        let word = self.known_word(node)?;
        let scope = Scope::from_u32(word).ok_or_else(|| format!("{word} is not a scope"));
        let checked = scope.and_then(|scope| Ok(check(scope, self.stage, self.options).map(|()| scope)?));
        checked.map_err(|message| self.error(self.span(node), message)).ok()
    }

    fn memory_scope(&mut self, node: NodeId) -> Option<Scope> {
        let scope = self.scope(node, check_memory_scope)?;
        self.module.vulkan_memory_model |= scope == Scope::ShaderCallKHR || needs_memory_model(scope, self.stage);
        Some(scope)
    }

    /// The operands for a scope and its semantics, of which any may have been refused.
    fn ordering(&mut self, scope: Option<Scope>, semantics: &[Option<Semantics>]) -> Nodes {
        let semantics = semantics.iter().map(|it| it.map(|it| it.bits()));
        let words = [scope.map(|it| it as u32)].into_iter().chain(semantics);
        words.map(|word| if let Some(word) = word { self.uint(word) } else { self.poison() }).collect()
    }

    /// SPIR-V's one word for GLSL's two, as `user` may have them.
    fn semantics(
        &mut self,
        user: Core,
        scope: Option<Scope>,
        words: &[NodeId],
        implied: Semantics,
    ) -> Option<Semantics> {
        let (storage, given) = (self.known_word(words[0]), self.known_word(words[1]));
        let (storage, given) = (Semantics::from_bits_retain(storage?), Semantics::from_bits_retain(given?));
        let acquires = given.intersects(Semantics::ACQUIRE | Semantics::ACQUIRE_RELEASE);
        let releases = given.intersects(Semantics::RELEASE | Semantics::ACQUIRE_RELEASE);
        let is_barrier = matches!(user, Core::MemoryBarrier | Core::ControlBarrier);
        let rules = [
            (
                !STORAGE.contains(storage) || !(ORDERINGS | (MODELLED - STORAGE)).contains(given),
                "these are not valid semantics",
            ),
            (
                (given & ORDERINGS).bits().count_ones() > 1,
                "semantics take only one of acquire, release and acquire-release",
            ),
            (
                (acquires || releases) && scope == Some(Scope::Invocation),
                "the scope of one invocation cannot acquire or release",
            ),
            (user == Core::AtomicStore && acquires, "a store cannot acquire"),
            (user == Core::AtomicLoad && releases, "a load cannot release"),
            (user == Core::MemoryBarrier && !acquires && !releases, "a memory barrier must acquire or release"),
            ((acquires || releases) && storage.is_empty(), "semantics that acquire or release need storage semantics"),
            (given.contains(Semantics::MAKE_AVAILABLE) && !releases, "`gl_SemanticsMakeAvailable` needs a release"),
            (given.contains(Semantics::MAKE_VISIBLE) && !acquires, "`gl_SemanticsMakeVisible` needs an acquire"),
            (given.contains(Semantics::VOLATILE) && is_barrier, "a barrier cannot be volatile"),
        ];
        if let Some((_, message)) = rules.into_iter().find(|rule| rule.0) {
            self.error(self.span(words[1]), message);
            return None;
        }
        let semantics = given | implied | if acquires || releases { storage } else { Semantics::RELAXED };
        self.module.vulkan_memory_model |= semantics.intersects(MODELLED);
        Some(semantics)
    }

    /// With an execution scope a control barrier, else a memory barrier.
    pub(super) fn barrier(&mut self, execution: Option<Scope>, memory: Scope, storage: Semantics) -> NodeId {
        let mut operands: Nodes = execution.iter().map(|&scope| self.uint(scope as u32)).collect();
        operands.push(if memory == Scope::Device { self.widest_scope() } else { self.uint(memory as u32) });
        let ordering = if storage.is_empty() { Semantics::RELAXED } else { Semantics::ACQUIRE_RELEASE };
        operands.push(self.uint((storage | ordering).bits()));
        self.effect(if execution.is_some() { Core::ControlBarrier } else { Core::MemoryBarrier }, Type::VOID, &operands)
    }

    /// `barrier()`
    pub(super) fn stage_barrier(&mut self) -> NodeId {
        let (memory, storage) = match self.stage {
            Stage::TessellationControl if self.module.vulkan_memory_model => {
                (Scope::Workgroup, Semantics::OUTPUT_MEMORY)
            }
            Stage::TessellationControl => (Scope::Invocation, Semantics::RELAXED),
            _ => (Scope::Workgroup, Semantics::WORKGROUP_MEMORY),
        };
        self.barrier(Some(Scope::Workgroup), memory, storage)
    }

    /// `controlBarrier` and `memoryBarrier`, with their scopes and semantics.
    pub(super) fn scoped_barrier(&mut self, arguments: &[NodeId]) -> NodeId {
        let (execution, rest) = arguments.split_at(arguments.len() - 3);
        let op = if execution.is_empty() { Core::MemoryBarrier } else { Core::ControlBarrier };
        let mut operands = Nodes::new();
        for &node in execution {
            let Some(scope) = self.scope(node, check_execution_scope) else { return self.poison() };
            operands.push(self.uint(scope as u32));
        }
        let scope = self.memory_scope(rest[0]);
        let semantics = self.semantics(op, scope, &rest[1..], Semantics::RELAXED);
        operands.extend(self.ordering(scope, &[semantics]));
        self.effect(op, Type::VOID, &operands)
    }
}
