//! Which shader variant draws what. A variant holds only the code for what its mesh, material and frame use.

use vulkiln_device::{
    Blend, BlendFactor, Compare, Device, Features, Format, GraphicsState, Topology as DeviceTopology, VertexLayout,
};
use vulkiln_live::{Program, ShaderSource};
use vulkiln_scene::{AlphaMode, Geometry, Material, Shading, TextureSlot, Topology};
use vulkiln_shader::program::Outline;

use crate::context::{DEPTH, HDR};
use crate::custom::{PARAMETER_SET, ProgramId};
use crate::resident::{Attributes, SLOTS, filters_anisotropically};
use crate::{DebugView, SHADERS};

pub(crate) const MOTION: Format = Format::Rg16Float;

bitflags::bitflags! {
    /// What a material uses. Each name is a macro in the shaders.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub(crate) struct MaterialFeatures: u32 {
        const UNLIT = 1;
        const SPECULAR_GLOSSINESS = 1 << 1;
        const DOUBLE_SIDED = 1 << 2;
        const TEXTURE_TRANSFORMS = 1 << 3;
        const CLEARCOAT = 1 << 4;
        const SHEEN = 1 << 5;
        const IRIDESCENCE = 1 << 6;
        const ANISOTROPY = 1 << 7;
        const TRANSMISSION = 1 << 8;
        const VOLUME = 1 << 9;
        const DISPERSION = 1 << 10;
        // Last, so that sorting draws them after what can be rejected early.
        const ALPHA_MASK = 1 << 11;
        const ALPHA_BLEND = 1 << 12;
        // These come from a user's surface.
        const CUSTOM = 1 << 13;
        const CUSTOM_VERTEX = 1 << 14;
        const CUSTOM_LIGHT = 1 << 15;
        const READS_SCENE = 1 << 16;
        const ADDITIVE = 1 << 17;
        const DISCARDS = 1 << 18;
        const NO_SHADOW = 1 << 19;
    }

    /// What a frame uses. Each name is a macro in the shaders.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub(crate) struct FrameFeatures: u8 {
        const SUN = 1;
        const SUN_SHADOWS = 1 << 1;
        const CLUSTERED_LIGHTS = 1 << 2;
        const LOCAL_SHADOWS = 1 << 3;
        const AMBIENT_OCCLUSION = 1 << 4;
        const FOG = 1 << 5;
    }
}

impl MaterialFeatures {
    /// Those with which a pass that writes only depth must still run a fragment shader.
    const HOLES: Self = Self::ALPHA_MASK.union(Self::ALPHA_BLEND).union(Self::DISCARDS);
}

/// All that a geometry and a material decide about a pipeline.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Style {
    pub features: MaterialFeatures,
    /// The set of texture coordinates for each of [`SLOTS`] that has a texture.
    uv_sets: [Option<u8>; SLOTS.len()],
    attributes: Attributes,
    topology: Topology,
    /// The user's surface. What its text decides is not in `features` until [`Style::under`].
    pub program: Option<ProgramId>,
}

/// All that a frame decides about the pipelines of its forward pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Look {
    pub features: FrameFeatures,
    pub samples: u32,
    pub debug_view: DebugView,
}

/// How a shadow map stores depth.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ShadowDepth {
    /// In 16 bits over a short range, with what is nearer to the light flattened onto its start.
    Clamped,
    Float,
}

impl ShadowDepth {
    pub fn of_sun(device: &Device) -> Self {
        if device.capabilities().features.contains(Features::DEPTH_CLAMP) { Self::Clamped } else { Self::Float }
    }

    pub fn format(self) -> Format {
        if self == Self::Clamped { Format::Depth16Unorm } else { DEPTH }
    }
}

/// What a GPU decides about how materials read their textures.
#[derive(Clone, Copy)]
pub(crate) struct Sampling {
    isotropic: bool,
    /// How many a fragment shader can read beside the engine's own.
    textures: usize,
}

impl Sampling {
    pub fn of(device: &Device) -> Self {
        const ENGINES_OWN: u32 = 7;
        let limits = &device.capabilities().limits;
        let textures = limits.stage_samplers.min(limits.stage_textures).saturating_sub(ENGINES_OWN) as usize;
        Self { isotropic: !filters_anisotropically(device), textures }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MeshPass {
    Shadow(ShadowDepth),
    /// The depth of what is sure to hide things, in the forward pass's own buffer.
    Occluders {
        samples: u32,
    },
    Depth {
        motion: bool,
    },
    Forward(Look),
}

impl Style {
    pub fn new(geometry: &Geometry, material: &Material, program: Option<ProgramId>) -> Self {
        use MaterialFeatures as F;
        // glTF leaves points and lines with no normals unlit.
        let lit = material.shading != Shading::Unlit && !geometry.normals().is_empty();
        let transmits = lit && material.transmission > 0.0;
        let mut features = F::empty();
        features.set(F::UNLIT, !lit);
        features.set(F::SPECULAR_GLOSSINESS, material.shading == Shading::SpecularGlossiness);
        features.set(F::DOUBLE_SIDED, material.double_sided);
        features.set(F::TEXTURE_TRANSFORMS, material.textures().any(|(_, it)| it.transform != Default::default()));
        features.set(F::CLEARCOAT, lit && material.clearcoat > 0.0);
        features.set(F::SHEEN, lit && material.sheen_color.max_element() > 0.0);
        features.set(F::IRIDESCENCE, lit && material.iridescence > 0.0);
        features.set(F::ANISOTROPY, lit && material.anisotropy > 0.0);
        features.set(F::TRANSMISSION, transmits);
        features.set(F::VOLUME, transmits && material.thickness > 0.0);
        features.set(F::DISPERSION, features.contains(F::VOLUME) && material.dispersion > 0.0);
        features.set(F::ALPHA_MASK, matches!(material.alpha_mode, AlphaMode::Mask(_)));
        features.set(F::ALPHA_BLEND, material.alpha_mode == AlphaMode::Blend);
        let uv_sets = SLOTS.map(|(slot, _)| Some(material.texture(slot)?.uv_set.min(Geometry::MAX_UV_SETS) as u8));
        Self { features, uv_sets, attributes: Attributes::of(geometry), topology: geometry.topology(), program }
    }

    /// With the modes and hooks of a user's surface. A surface that names no alpha mode keeps the material's.
    pub fn under(mut self, outline: &Outline) -> Self {
        use MaterialFeatures as F;
        let (modes, features) = (outline.surface, &mut self.features);
        let blended = modes.blend || modes.additive;
        if blended || modes.mask {
            features.set(F::ALPHA_BLEND, blended);
            features.set(F::ALPHA_MASK, modes.mask);
        }
        if modes.unlit {
            *features = (*features & (F::HOLES | F::DOUBLE_SIDED | F::TEXTURE_TRANSFORMS)) | F::UNLIT;
        }
        let reads_scene = blended && (outline.mentions("scene_color") || outline.mentions("scene_depth"));
        features.insert(F::CUSTOM);
        features.set(F::CUSTOM_VERTEX, outline.defines("vertex"));
        features.set(F::CUSTOM_LIGHT, outline.defines("light"));
        features.set(F::READS_SCENE, reads_scene);
        features.set(F::ADDITIVE, modes.additive);
        features.set(F::DISCARDS, outline.mentions("discard"));
        features.set(F::DOUBLE_SIDED, modes.double_sided || features.contains(F::DOUBLE_SIDED));
        features.set(F::NO_SHADOW, modes.no_shadow || modes.additive || reads_scene);
        self
    }

    /// Without the user's surface.
    pub fn plain(self) -> Self {
        Self { program: None, ..self }
    }

    /// Whether a user's surface decides where it is, or where it has holes.
    pub fn has_custom_shape(&self) -> bool {
        use MaterialFeatures as F;
        self.features.contains(F::CUSTOM) && self.features.intersects(F::CUSTOM_VERTEX | F::HOLES)
    }

    /// Whether it needs a picture of what is behind it.
    pub fn looks_behind(&self) -> bool {
        self.features.intersects(MaterialFeatures::TRANSMISSION | MaterialFeatures::READS_SCENE)
    }

    /// Whether it hides what is behind it.
    pub fn is_opaque(&self) -> bool {
        !self.features.intersects(MaterialFeatures::ALPHA_BLEND | MaterialFeatures::TRANSMISSION)
    }

    /// Whether its depth follows from its mesh alone.
    pub fn occludes(&self) -> bool {
        use MaterialFeatures as F;
        self.topology == Topology::Triangles && !self.features.intersects(F::HOLES | F::TRANSMISSION | F::CUSTOM_VERTEX)
    }

    pub fn casts_shadows(&self) -> bool {
        let lets_light_through = self.features.intersects(MaterialFeatures::TRANSMISSION | MaterialFeatures::NO_SHADOW);
        self.topology == Topology::Triangles && !lets_light_through
    }

    pub fn is_in(&self, pass: MeshPass) -> bool {
        match pass {
            MeshPass::Shadow(_) => self.casts_shadows(),
            MeshPass::Occluders { .. } => self.occludes(),
            MeshPass::Depth { .. } => self.topology == Topology::Triangles && self.is_opaque(),
            MeshPass::Forward(_) => true,
        }
    }

    /// Without what a pass ignores, so that more styles share a pipeline.
    pub fn reduced(mut self, mut pass: MeshPass) -> (Self, MeshPass) {
        use MaterialFeatures as F;
        match &mut pass {
            MeshPass::Forward(look) if look.debug_view != DebugView::None => {}
            MeshPass::Forward(look) if self.features.contains(F::UNLIT) => look.features &= FrameFeatures::FOG,
            MeshPass::Forward(_) if self.is_opaque() => {}
            MeshPass::Forward(look) => look.features -= FrameFeatures::AMBIENT_OCCLUSION,
            _ => self.reduce_to_shape(),
        }
        (self, pass)
    }

    fn reduce_to_shape(&mut self) {
        use MaterialFeatures as F;
        // A blended surface casts the shadow of its mostly opaque parts.
        if self.features.contains(F::ALPHA_BLEND) {
            self.features = (self.features - F::ALPHA_BLEND) | F::ALPHA_MASK;
        }
        match (self.has_custom_shape(), self.features.intersects(F::HOLES)) {
            // A user's holes can depend on anything that the material gives.
            (true, true) => {}
            (true, false) => {
                self.features &= F::CUSTOM | F::CUSTOM_VERTEX | F::READS_SCENE;
                self.uv_sets = Default::default();
            }
            (false, true) => {
                self.features &= F::ALPHA_MASK | F::TEXTURE_TRANSFORMS;
                self.uv_sets[1..].fill(None);
            }
            (false, false) => (self.features, self.uv_sets) = (F::empty(), Default::default()),
        }
    }

    /// The pipeline for a pass. `guest` is the user's surface, which only the stages that run some of it host.
    pub fn recipe(self, pass: MeshPass, guest: Option<ShaderSource>, sampling: Sampling) -> (Program, GraphicsState) {
        const LEFT_FOR_A_SURFACE: usize = 2;
        let ((mut style, pass), Sampling { isotropic, textures }) = (self.reduced(pass), sampling);
        // Where there are too few samplers, as on Apple's GPUs, the finer layers keep only their factors.
        let textures = textures.saturating_sub(if guest.is_some() { LEFT_FOR_A_SURFACE } else { 0 });
        style.uv_sets.iter_mut().filter(|set| set.is_some()).skip(textures).for_each(|set| *set = None);
        let names = style.features.iter_names().map(|(name, _)| name);
        let names = names
            .chain((pass == MeshPass::Depth { motion: true }).then_some("MOTION"))
            .chain((style.topology == Topology::Points).then_some("POINTS"))
            .chain((isotropic && style.uv_sets.iter().any(Option::is_some)).then_some("ISOTROPIC_FILTERING"));
        let program = defining(style.stages(pass, guest), names);
        let program = SLOTS.iter().zip(style.uv_sets).fold(program, |program, ((_, name), set)| match set {
            Some(set) => program.define(format!("{}_UV", name.to_uppercase()), style.coordinates(set)),
            None => program,
        });
        (program, style.state(pass))
    }

    fn stages(&self, pass: MeshPass, guest: Option<ShaderSource>) -> Program {
        use MaterialFeatures as F;
        let stage = |file, hosts| match guest.clone().filter(|_| self.features.contains(hosts)) {
            Some(guest) => SHADERS.file(file).hosting(guest),
            None => SHADERS.file(file),
        };
        let vertex = stage("mesh/mesh.vert", F::CUSTOM_VERTEX);
        let (custom, holes) = (self.features.contains(F::CUSTOM), self.features.intersects(F::HOLES));
        let plain_depth = || SHADERS.file("mesh/depth.frag");
        let program = match pass {
            MeshPass::Forward(look) => {
                looking(self.shaded(Program::graphics(vertex, stage("mesh/forward.frag", F::CUSTOM))), look)
            }
            _ if holes && custom => self.shaded(Program::graphics(vertex, stage("mesh/depth.frag", F::CUSTOM))),
            _ if holes || pass == (MeshPass::Depth { motion: true }) => Program::graphics(vertex, plain_depth()),
            _ => Program::vertex(vertex),
        };
        let inputs = match pass {
            MeshPass::Forward(_) => self.attributes,
            _ if holes && custom => self.attributes,
            _ if holes || custom => self.attributes - Attributes::TANGENTS,
            _ => Attributes::empty(),
        };
        let program = defining(program, inputs.iter_names().map(|(name, _)| name));
        program.options(|options| match pass {
            _ if !custom => options,
            MeshPass::Forward(_) => options.parameter_bindings(PARAMETER_SET, 0),
            // The picture's pixels are the ones that are asked about, and they should be heard once.
            _ => options.parameter_bindings(PARAMETER_SET, 0).messages(false),
        })
    }

    /// For a fragment stage that works out a whole `Surface`.
    fn shaded(&self, program: Program) -> Program {
        let needs_frame =
            |slot| matches!(slot, TextureSlot::Normal | TextureSlot::ClearcoatNormal | TextureSlot::Anisotropy);
        let mapped = SLOTS.iter().zip(self.uv_sets).find_map(|((slot, _), set)| set.filter(|_| needs_frame(*slot)));
        let custom = self.features.contains(MaterialFeatures::CUSTOM) && self.attributes.has_uvs(0);
        let program = program.define("SHADED", "1");
        match mapped.or(custom.then_some(0)) {
            Some(set) => program.define("FRAME_UV", self.coordinates(set)),
            None => program,
        }
    }

    /// The GLSL for a set of texture coordinates.
    fn coordinates(&self, set: u8) -> String {
        let hooked = set == 0 && self.features.contains(MaterialFeatures::CUSTOM_VERTEX);
        if hooked || self.attributes.has_uvs(set.into()) { format!("vertex_uv{set}") } else { "vec2(0.0)".to_owned() }
    }

    fn state(&self, pass: MeshPass) -> GraphicsState {
        let state = GraphicsState::new()
            .vertex_buffer(VertexLayout::new(4).attribute("instance", Format::R32Uint, 0).per_instance())
            .vertex_buffer(self.attributes.layout())
            .depth(DEPTH, Compare::GreaterOrEqual, true)
            .topology(match self.topology {
                Topology::Triangles => DeviceTopology::Triangles,
                Topology::Lines => DeviceTopology::Lines,
                Topology::Points => DeviceTopology::Points,
            });
        match pass {
            MeshPass::Shadow(depth) => {
                state.depth(depth.format(), Compare::GreaterOrEqual, true).depth_clamp(depth == ShadowDepth::Clamped)
            }
            MeshPass::Depth { motion: false } => state,
            MeshPass::Occluders { samples } => state.samples(samples),
            MeshPass::Depth { motion: true } => {
                let previous =
                    VertexLayout::new(self.attributes.stride()).attribute("previous_position", Format::Rgb32Float, 0);
                state.vertex_buffer(previous).color(MOTION, Blend::REPLACE)
            }
            MeshPass::Forward(Look { samples, debug_view: DebugView::Overdraw, .. }) => {
                let count = Blend::ADD.alpha(BlendFactor::Zero, BlendFactor::One);
                state.samples(samples).color(HDR, count).depth(DEPTH, Compare::Always, false)
            }
            MeshPass::Forward(Look { samples, .. }) if self.features.contains(MaterialFeatures::ALPHA_BLEND) => {
                state.samples(samples).color(HDR, Blend::PREMULTIPLIED).depth(DEPTH, Compare::GreaterOrEqual, false)
            }
            MeshPass::Forward(Look { samples, .. }) => state.samples(samples).color(HDR, Blend::REPLACE),
        }
    }
}

fn looking(program: Program, look: Look) -> Program {
    let program = defining(program, look.features.iter_names().map(|(name, _)| name));
    match look.debug_view {
        DebugView::None => program,
        view => program.define("DEBUG_VIEW", format!("show_{}", view.name().replace('-', "_"))),
    }
}

fn defining(program: Program, names: impl Iterator<Item = &'static str>) -> Program {
    names.fold(program, |program, name| program.define(name, "1"))
}
