//! What a caller can choose about a compile.

use std::fmt;

use crate::Stage;
use crate::probe::Probe;
use crate::settings::{Capability, DESTINATIONS, DestinationRead, FeedbackBuffer};

/// Bounds how far inlining can grow a shader.
const MOST_INLINED: u32 = 100_000;

/// The settings of a compile. The default targets Vulkan 1.3.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Options {
    pub(crate) target: TargetEnv,
    pub(crate) spirv_version: Option<SpirvVersion>,
    /// In the order given; no value means `#undef`.
    pub(crate) macros: Vec<(String, Option<String>)>,
    pub(crate) forced_version: Option<Version>,
    pub(crate) debug_info: DebugInfo,
    pub(crate) optimization: Optimization,
    pub(crate) inline_threshold: Option<u32>,
    pub(crate) preserve_bindings: bool,
    pub(crate) warnings: Warnings,
    pub(crate) warnings_are_errors: bool,
    pub(crate) zero_initialize: bool,
    pub(crate) auto_bind: bool,
    pub(crate) auto_locations: bool,
    pub(crate) combine_samplers: bool,
    pub(crate) binding_bases: [u32; ResourceClass::COUNT],
    pub(crate) invert_y: bool,
    pub(crate) nan_clamp: bool,
    pub(crate) verify: bool,
    pub(crate) flip_frag_y: bool,
    pub(crate) invert_frag_w: bool,
    pub(crate) force_high_precision: bool,
    pub(crate) allow_narrowing: bool,
    /// The bits of an `f32`.
    pub(crate) texture_bias: u32,
    pub(crate) keep_dead_functions: bool,
    /// Sorted.
    pub(crate) capabilities: Vec<(Capability, u32)>,
    /// The latest for each `constant_id` counts.
    pub(crate) specializations: Vec<(u32, u64)>,
    /// With the offset in the block.
    pub(crate) target_size_at: Option<(Slot, u32)>,
    pub(crate) destination_read: DestinationRead,
    pub(crate) added_bindings: Option<Slot>,
    pub(crate) parameter_bindings: Option<Slot>,
    pub(crate) live_numbers: bool,
    pub(crate) guard_loops: bool,
    pub(crate) messages: Option<bool>,
    pub(crate) feedback: Vec<FeedbackBuffer>,
    pub(crate) output: Output,
    /// Whether the lowering notes each step of the source.
    pub(crate) traced: bool,
    pub(crate) probe: Option<Box<Probe>>,
}

/// What a compile makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Output {
    #[default]
    Spirv,
    /// A register program of the stage.
    Stage,
    /// A register program of each function of the guest.
    Functions,
}

/// Where a resource is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub set: u32,
    pub binding: u32,
}

impl Slot {
    fn after(self, count: u32) -> Slot {
        Slot { binding: self.binding.saturating_add(count).min(u32::MAX - 1), ..self }
    }
}

/// The resources that the compiler adds.
#[derive(Clone, Copy)]
pub(crate) enum Added {
    TargetSize,
    Messages,
    /// With the output's location.
    Destination(u32),
    Aim,
    Probe,
    Parameters,
    /// With its index among the guest's samplers.
    Texture(u32),
}

impl Options {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The Vulkan version that the output must run on.
    pub fn target(mut self, target: TargetEnv) -> Self {
        self.target = target;
        self
    }

    /// The SPIR-V version to write, in place of the newest that the target guarantees.
    pub fn spirv_version(mut self, version: SpirvVersion) -> Self {
        self.spirv_version = Some(version);
        self
    }

    /// Defines a macro, as `#define name value` would.
    pub fn define(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.macros.push((name.into(), Some(value.into())));
        self
    }

    /// Removes a macro defined earlier, as `#undef name` would.
    pub fn undefine(mut self, name: impl Into<String>) -> Self {
        self.macros.push((name.into(), None));
        self
    }

    /// Compiles as this GLSL version, whatever `#version` says.
    pub fn force_version(mut self, version: Version) -> Self {
        self.forced_version = Some(version);
        self
    }

    /// How much the output tells a debugger.
    pub fn debug_info(mut self, level: DebugInfo) -> Self {
        self.debug_info = level;
        self
    }

    /// What the optimiser aims for, if it runs. Optimised code tells a debugger of lines but not of local variables.
    pub fn optimization(mut self, goal: Optimization) -> Self {
        self.optimization = goal;
        self
    }

    /// The most instructions of a function that the optimiser inlines in several places. One that is called once is
    /// inlined whatever its size, unless this is 0, which turns inlining off.
    pub fn inline_threshold(mut self, instructions: u32) -> Self {
        self.inline_threshold = Some(instructions.min(MOST_INLINED));
        self
    }

    /// Keeps the resources that optimised code no longer uses.
    pub fn preserve_bindings(mut self, enabled: bool) -> Self {
        self.preserve_bindings = enabled;
        self
    }

    /// Which warnings are reported.
    pub fn warnings(mut self, warnings: Warnings) -> Self {
        self.warnings = warnings;
        self
    }

    /// Makes any reported warning fail the compile.
    pub fn warnings_are_errors(mut self, enabled: bool) -> Self {
        self.warnings_are_errors = enabled;
        self
    }

    /// Fills globals, locals and outputs that have no initialiser with zeros.
    pub fn zero_initialize(mut self, enabled: bool) -> Self {
        self.zero_initialize = enabled;
        self
    }

    /// Gives a free binding to each resource that has none.
    pub fn auto_bind(mut self, enabled: bool) -> Self {
        self.auto_bind = enabled;
        self
    }

    /// Gives a free location to each stage input and output that has none.
    pub fn auto_locations(mut self, enabled: bool) -> Self {
        self.auto_locations = enabled;
        self
    }

    /// Drops each `sampler`, and makes each texture a combined image sampler at its own binding.
    pub fn combine_samplers(mut self, enabled: bool) -> Self {
        self.combine_samplers = enabled;
        self
    }

    /// Adds `base` to the binding of every resource of a class.
    pub fn binding_base(mut self, class: ResourceClass, base: u32) -> Self {
        self.binding_bases[class as usize] = base;
        self
    }

    /// Negates `gl_Position.y` as it leaves the shader.
    pub fn invert_y(mut self, enabled: bool) -> Self {
        self.invert_y = enabled;
        self
    }

    /// Makes `min`, `max` and `clamp` prefer a number to a NaN.
    pub fn nan_clamp(mut self, enabled: bool) -> Self {
        self.nan_clamp = enabled;
        self
    }

    /// Checks the compiler's intermediate form for consistency, as debug builds always do.
    pub fn verify(mut self, enabled: bool) -> Self {
        self.verify = enabled;
        self
    }

    /// Puts the origin of `gl_FragCoord` at the bottom left, as in OpenGL. All else that points along Y turns with it:
    /// `dFdy`, `gl_SamplePosition` and `interpolateAtOffset`. Reading `gl_FragCoord.y` then needs the target's size.
    pub fn flip_frag_y(mut self, enabled: bool) -> Self {
        self.flip_frag_y = enabled;
        self
    }

    /// Makes `gl_FragCoord.w` the W of clip space, as in Direct3D, and not one over it.
    pub fn invert_frag_w(mut self, enabled: bool) -> Self {
        self.invert_frag_w = enabled;
        self
    }

    /// Treats `mediump` and `lowp` as `highp`.
    pub fn force_high_precision(mut self, enabled: bool) -> Self {
        self.force_high_precision = enabled;
        self
    }

    /// Lets a number convert by itself to a narrower type of its kind: `double` to `float`, `float` to `float16_t`,
    /// `int` to `int16_t`. A call takes such an overload only if no other fits.
    pub fn allow_narrowing(mut self, enabled: bool) -> Self {
        self.allow_narrowing = enabled;
        self
    }

    /// Adds a bias to each texture lookup that picks its own mip level, shadow lookups aside. About -0.5 sharpens. It is kept within ±16.
    pub fn texture_bias(mut self, levels: f32) -> Self {
        self.texture_bias = if levels.is_nan() || levels == 0.0 { 0 } else { levels.clamp(-16.0, 16.0).to_bits() };
        self
    }

    /// Writes every function of the source, even one that nothing calls or whose calls are all inlined.
    pub fn keep_dead_functions(mut self, enabled: bool) -> Self {
        self.keep_dead_functions = enabled;
        self
    }

    /// Gives a capability's value, which is then folded like any constant; a flag is set by any but 0. One that is not
    /// given stays a specialization constant.
    pub fn capability(mut self, capability: Capability, value: u32) -> Self {
        self.capabilities.retain(|(other, _)| *other != capability);
        self.capabilities.push((capability, if capability.is_flag() { value.min(1) } else { value }));
        self.capabilities.sort_unstable();
        self
    }

    /// Gives the specialization constant with this `constant_id` another default, by its bits. On the CPU, where there
    /// is no pipeline to replace it, that is its value.
    pub fn specialize(mut self, id: u32, bits: u64) -> Self {
        self.specializations.push((id, bits));
        self
    }

    /// Where the target's size is read, in place of the first of [`Options::added_bindings`]. The offset must be a
    /// multiple of 8. The binding may be that of a uniform block of the shader's own.
    pub fn target_size_at(mut self, set: u32, binding: u32, offset: u32) -> Self {
        self.target_size_at = Some((Slot { set, binding }, offset));
        self
    }

    /// How an `inout` fragment output gets the colour that the target holds.
    pub fn destination_read(mut self, way: DestinationRead) -> Self {
        self.destination_read = way;
        self
    }

    /// Where the resources go that the compiler adds: the target's size, the message buffer, and the eight
    /// destinations, in that order. The default is set 0, from binding 48.
    pub fn added_bindings(mut self, set: u32, first: u32) -> Self {
        self.added_bindings = Some(Slot { set, binding: first });
        self
    }

    /// Where a guest's parameters go: their block, and then each sampler. The default is set 1, from binding 0.
    pub fn parameter_bindings(mut self, set: u32, first: u32) -> Self {
        self.parameter_bindings = Some(Slot { set, binding: first });
        self
    }

    /// Has a guest read its float constants from its parameter block, so that editing them changes only
    /// [`Parameters::data`](crate::program::Parameters::data). Those in the head of a loop and the exponents of `pow`
    /// stay constant.
    pub fn live_numbers(mut self, enabled: bool) -> Self {
        self.live_numbers = enabled;
        self
    }

    /// Makes the loops that have no proven bound share the budget of a [`MessageBuffer`](crate::program::MessageBuffer).
    /// Where there is a guest, only its loops are guarded.
    pub fn guard_loops(mut self, enabled: bool) -> Self {
        self.guard_loops = enabled;
        self
    }

    /// Has `printf` and `assert` write to a [`MessageBuffer`](crate::program::MessageBuffer). With `false` they are
    /// checked but do nothing. Unless this is called, only guests know them, as with `false`.
    pub fn messages(mut self, enabled: bool) -> Self {
        self.messages = Some(enabled);
        self
    }

    /// Lays outputs into up to four buffers for transform feedback, in place of any `xfb_*` qualifiers. It applies to
    /// vertex, tessellation evaluation and geometry shaders, and is meant for the last of them in a pipeline.
    pub fn feedback(mut self, buffers: impl IntoIterator<Item = FeedbackBuffer>) -> Self {
        self.feedback = buffers.into_iter().collect();
        self
    }

    /// Gives a fragment shader a [probe](crate::probe), for a debugger.
    #[doc(hidden)]
    pub fn probe(mut self, probe: Option<Probe>) -> Self {
        self.traced = probe.as_ref().is_some_and(|probe| probe.watch.is_some());
        self.probe = probe.map(Box::new);
        self
    }

    /// Whether [`Options::probe`] has given it one.
    #[doc(hidden)]
    pub fn has_probe(&self) -> bool {
        self.probe.is_some()
    }

    pub(crate) fn specialization(&self, id: u32) -> Option<u64> {
        self.specializations.iter().rfind(|given| given.0 == id).map(|given| given.1)
    }

    pub(crate) fn for_registers(&self, output: Output, has_guest: bool, traced: bool) -> Options {
        Options {
            output,
            traced,
            optimization: if traced { Optimization::None } else { self.optimization },
            messages: self.messages.or(has_guest.then_some(true)),
            guard_loops: false,
            keep_dead_functions: false,
            debug_info: DebugInfo::None,
            ..self.clone()
        }
    }

    pub(crate) fn slot(&self, resource: Added) -> Slot {
        let added = self.added_bindings.unwrap_or(Slot { set: 0, binding: 48 });
        let parameters = self.parameter_bindings.unwrap_or(Slot { set: 1, binding: 0 });
        match resource {
            Added::TargetSize => self.target_size_at.map_or(added, |(slot, _)| slot).after(0),
            Added::Messages => added.after(1),
            Added::Destination(location) => added.after(2 + location),
            Added::Aim => added.after(2 + DESTINATIONS),
            Added::Probe => added.after(3 + DESTINATIONS),
            Added::Parameters => parameters.after(0),
            Added::Texture(index) => parameters.after(1 + index),
        }
    }

    pub(crate) fn spirv(&self) -> SpirvVersion {
        self.spirv_version.unwrap_or(match self.target {
            TargetEnv::Vulkan1_0 => SpirvVersion::V1_0,
            TargetEnv::Vulkan1_1 => SpirvVersion::V1_3,
            TargetEnv::Vulkan1_2 => SpirvVersion::V1_5,
            TargetEnv::Vulkan1_3 | TargetEnv::Vulkan1_4 => SpirvVersion::V1_6,
        })
    }
}

/// A version of Vulkan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum TargetEnv {
    Vulkan1_0,
    Vulkan1_1,
    Vulkan1_2,
    #[default]
    Vulkan1_3,
    Vulkan1_4,
}

/// A version of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum SpirvVersion {
    V1_0,
    V1_1,
    V1_2,
    V1_3,
    V1_4,
    V1_5,
    V1_6,
}

impl SpirvVersion {
    pub(crate) fn least_for(stage: Stage) -> SpirvVersion {
        let is_recent = stage >= Stage::RayGeneration || matches!(stage, Stage::Task | Stage::Mesh);
        if is_recent { SpirvVersion::V1_4 } else { SpirvVersion::V1_0 }
    }
}

impl fmt::Display for SpirvVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "1.{}", *self as u8)
    }
}

/// A version of GLSL, as `#version` states it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    pub(crate) number: u16,
    pub(crate) profile: Profile,
}

impl Version {
    pub(crate) const LATEST: Version = Version { number: 460, profile: Profile::Core };
    /// Only a guest can have it.
    pub(crate) const TOY: Version = Version { number: 300, profile: Profile::Es };

    /// The version with this number and profile, if Vulkan has it: 140 to 460, or 310 and 320 of ES.
    pub fn new(number: u16, profile: Profile) -> Option<Version> {
        let known: &[u16] = match profile {
            Profile::Core => &[140, 150, 330, 400, 410, 420, 430, 440, 450, 460],
            Profile::Es => &[310, 320],
        };
        known.contains(&number).then_some(Version { number, profile })
    }

    pub(crate) fn is_es(self) -> bool {
        self.profile == Profile::Es
    }
}

/// A dialect of GLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Profile {
    /// Desktop GLSL.
    Core,
    /// GLSL ES.
    Es,
}

/// How much the output tells a debugger. Names are always kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum DebugInfo {
    /// Names only.
    #[default]
    None,
    /// The source text, and the line of each instruction.
    Lines,
    /// Lines, and also functions, types and variables, as NonSemantic.Shader.DebugInfo.100.
    Variables,
}

/// What the optimiser aims for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Optimization {
    /// It does not run.
    #[default]
    None,
    /// Fast code.
    Speed,
    /// Few instructions.
    Size,
}

/// Which warnings are reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Warnings {
    /// No warning.
    None,
    /// Only the kinds that glslc reports too.
    #[default]
    Standard,
    /// Also unused variables, reads before a write, and unreachable code.
    All,
}

/// The kinds of resource whose bindings can be shifted together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ResourceClass {
    /// Storage images.
    Image,
    /// Samplers on their own.
    Sampler,
    /// Textures without a sampler, and subpass inputs. As with glslc, combined samplers belong to no class.
    Texture,
    /// Uniform blocks.
    UniformBuffer,
    /// Buffer blocks.
    StorageBuffer,
}

impl ResourceClass {
    const COUNT: usize = 5;
}
