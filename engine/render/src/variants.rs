//! Which shader variant draws what. A variant holds only the code for what its mesh, material and frame use.

use std::collections::HashMap;

use vulkiln_device::{
    Blend, BlendFactor, Compare, Format, GraphicsState, Pipeline, Topology as DeviceTopology, VertexLayout,
};
use vulkiln_live::{LivePipeline, Pipelines, Program};
use vulkiln_scene::{AlphaMode, Geometry, Material, Shading, TextureSlot, Topology};

use crate::context::{DEPTH, HDR};
use crate::resident::{Attributes, SLOTS};
use crate::{DebugView, SHADERS};

pub(crate) const MOTION: Format = Format::Rg16Float;

bitflags::bitflags! {
    /// What a material uses. Each name is a macro in the shaders.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub(crate) struct MaterialFeatures: u16 {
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

/// All that a geometry and a material decide about a pipeline.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Surface {
    pub features: MaterialFeatures,
    /// The set of texture coordinates for each of [`SLOTS`] that has a texture.
    uv_sets: [Option<u8>; SLOTS.len()],
    attributes: Attributes,
    topology: Topology,
}

/// All that a frame decides about the pipelines of its forward pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Look {
    pub features: FrameFeatures,
    pub samples: u32,
    pub debug_view: DebugView,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MeshPass {
    Shadow,
    Depth { motion: bool },
    Forward(Look),
}

impl Surface {
    pub fn new(geometry: &Geometry, material: &Material) -> Self {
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
        Self { features, uv_sets, attributes: Attributes::of(geometry), topology: geometry.topology() }
    }

    /// Whether it hides what is behind it.
    pub fn is_opaque(&self) -> bool {
        !self.features.intersects(MaterialFeatures::ALPHA_BLEND | MaterialFeatures::TRANSMISSION)
    }

    pub fn is_in(&self, pass: MeshPass) -> bool {
        let solid = self.topology == Topology::Triangles;
        match pass {
            MeshPass::Shadow => solid && !self.features.contains(MaterialFeatures::TRANSMISSION),
            MeshPass::Depth { .. } => solid && self.is_opaque(),
            MeshPass::Forward(_) => true,
        }
    }

    /// Without what a pass ignores, so that more surfaces share a pipeline.
    fn reduced(mut self, mut pass: MeshPass) -> (Self, MeshPass) {
        use MaterialFeatures as F;
        match &mut pass {
            MeshPass::Forward(look) if look.debug_view != DebugView::None => {}
            MeshPass::Forward(look) if self.features.contains(F::UNLIT) => look.features &= FrameFeatures::FOG,
            MeshPass::Forward(_) if self.is_opaque() => {}
            MeshPass::Forward(look) => look.features -= FrameFeatures::AMBIENT_OCCLUSION,
            // A blended surface casts the shadow of its mostly opaque parts.
            _ if self.features.intersects(F::ALPHA_MASK | F::ALPHA_BLEND) => {
                self.features = F::ALPHA_MASK | (self.features & F::TEXTURE_TRANSFORMS);
                self.uv_sets[1..].fill(None);
            }
            _ => (self.features, self.uv_sets) = (F::empty(), Default::default()),
        }
        (self, pass)
    }

    fn program(&self, pass: MeshPass) -> Program {
        let masked = self.features.contains(MaterialFeatures::ALPHA_MASK);
        let with_fragment = |file| Program::graphics(SHADERS.file("mesh/mesh.vert"), SHADERS.file(file));
        let (program, inputs) = match pass {
            MeshPass::Forward(look) => (self.shaded(with_fragment("mesh/forward.frag"), look), self.attributes),
            _ if masked => (with_fragment("mesh/depth.frag"), self.attributes - Attributes::TANGENTS),
            MeshPass::Depth { motion: true } => (with_fragment("mesh/depth.frag"), Attributes::empty()),
            _ => (Program::vertex(SHADERS.file("mesh/mesh.vert")), Attributes::empty()),
        };
        let names = inputs.iter_names().map(|(name, _)| name).chain(self.features.iter_names().map(|(name, _)| name));
        let names = names
            .chain((pass == MeshPass::Depth { motion: true }).then_some("MOTION"))
            .chain((self.topology == Topology::Points).then_some("POINTS"));
        let program = names.fold(program, |program, name| program.define(name, "1"));
        SLOTS.iter().zip(self.uv_sets).fold(program, |program, ((_, name), set)| match set {
            Some(set) => program.define(format!("{}_UV", name.to_uppercase()), self.coordinates(set)),
            None => program,
        })
    }

    fn shaded(&self, program: Program, look: Look) -> Program {
        let names = look.features.iter_names().map(|(name, _)| name).chain(["SHADED"]);
        let mut program = names.fold(program, |program, name| program.define(name, "1"));
        if look.debug_view != DebugView::None {
            program = program.define("DEBUG_VIEW", format!("show_{}", look.debug_view.name().replace('-', "_")));
        }
        let needs_frame =
            |slot| matches!(slot, TextureSlot::Normal | TextureSlot::ClearcoatNormal | TextureSlot::Anisotropy);
        match SLOTS.iter().zip(self.uv_sets).find_map(|((slot, _), set)| set.filter(|_| needs_frame(*slot))) {
            Some(set) => program.define("FRAME_UV", self.coordinates(set)),
            None => program,
        }
    }

    /// The GLSL for a set of texture coordinates.
    fn coordinates(&self, set: u8) -> String {
        if self.attributes.has_uvs(set.into()) { format!("vertex_uv{set}") } else { "vec2(0.0)".to_owned() }
    }

    fn state(&self, pass: MeshPass) -> GraphicsState {
        let state = GraphicsState::new()
            .vertex_buffer(VertexLayout::new(4).attribute("object", Format::R32Uint, 0).per_instance())
            .vertex_buffer(self.attributes.layout())
            .depth(DEPTH, Compare::GreaterOrEqual, true)
            .topology(match self.topology {
                Topology::Triangles => DeviceTopology::Triangles,
                Topology::Lines => DeviceTopology::Lines,
                Topology::Points => DeviceTopology::Points,
            });
        match pass {
            MeshPass::Shadow | MeshPass::Depth { motion: false } => state,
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

/// Every mesh pipeline that has been asked for. They are kept, so that a reloaded model shows at once.
#[derive(Default)]
pub(crate) struct Variants(HashMap<(Surface, MeshPass), LivePipeline>);

impl Variants {
    /// The pipeline for a surface in a pass, unless it is still building.
    pub fn get<'a>(&mut self, pipelines: &'a mut Pipelines, surface: Surface, pass: MeshPass) -> Option<&'a Pipeline> {
        let (surface, pass) = surface.reduced(pass);
        let request = || pipelines.graphics(surface.program(pass), surface.state(pass));
        let live = self.0.entry((surface, pass)).or_insert_with(request);
        pipelines.get(live)
    }

    /// Asks for the pipelines of all these surfaces in a pass, and says whether they are built.
    pub fn are_built(&mut self, pipelines: &mut Pipelines, surfaces: &[Surface], pass: MeshPass) -> bool {
        let drawn = surfaces.iter().filter(|surface| surface.is_in(pass));
        drawn.filter(|surface| self.get(pipelines, **surface, pass).is_none()).count() == 0
    }

    /// As [`Self::are_built`], but asks for nothing.
    pub fn were_built(&self, pipelines: &Pipelines, surfaces: &[Surface], pass: MeshPass) -> bool {
        surfaces
            .iter()
            .all(|surface| self.0.get(&surface.reduced(pass)).is_some_and(|live| pipelines.get(live).is_some()))
    }
}
