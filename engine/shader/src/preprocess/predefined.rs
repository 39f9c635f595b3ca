//! The macros that exist without a `#define`. Nothing is set up for them: each is looked up when it is met.

use super::piece::Piece;
use super::run::{Run, USUAL_VERSION};
use crate::extension::Extension;
use crate::names::Symbol;
use crate::token::TokenKind;
use crate::{Stage, Version};

#[derive(Clone, Copy)]
pub(super) enum Predefined {
    Line,
    Number(i32),
}

/// Whether a name could be that of a predefined macro.
#[inline]
pub(super) fn is_reserved(name: &[u8]) -> bool {
    name.first_chunk().is_some_and(|start| (start == b"GL") | (start == b"__") | (start == b"VU"))
}

impl Run<'_> {
    pub fn predefined(&self, symbol: Symbol) -> Option<Predefined> {
        let version = self.version.unwrap_or(USUAL_VERSION);
        let is_defined = match self.names.text(symbol) {
            "__LINE__" => return Some(Predefined::Line),
            "__FILE__" => return Some(Predefined::Number(self.source_number)),
            "__VERSION__" => return Some(Predefined::Number(version.number.into())),
            "VULKAN" => return Some(Predefined::Number(100)),
            "GL_ES" => version.is_es(),
            "GL_core_profile" => !version.is_es() && version.number >= 150,
            "GL_FRAGMENT_PRECISION_HIGH" => true,
            name if self.stage.is_some_and(|stage| stage_macro(stage) == name) => !version.is_es(),
            name => Extension::from_name(name).is_some() && is_announced(name, version),
        };
        is_defined.then_some(Predefined::Number(1))
    }

    /// The number that a predefined macro stands for, or else the piece itself.
    pub fn expand_predefined(&mut self, piece: Piece) -> Piece {
        let value = match self.predefined(piece.symbol) {
            None => return piece,
            Some(Predefined::Line) => self.sources.position(piece.span).line.to_string(),
            Some(Predefined::Number(value)) => value.to_string(),
        };
        Piece { kind: TokenKind::Number, symbol: self.names.intern(&value), ..piece }
    }
}

/// Whether an extension has a macro in this dialect. The split is glslang's.
fn is_announced(name: &str, version: Version) -> bool {
    match name.trim_start_matches("GL_EXT_") {
        "device_group"
        | "fragment_shading_rate"
        | "multiview"
        | "null_initializer"
        | "shader_non_constant_global_initializers"
        | "terminate_invocation" => true,
        "geometry_point_size"
        | "geometry_shader"
        | "gpu_shader5"
        | "shader_implicit_conversions"
        | "shader_io_blocks"
        | "tessellation_point_size"
        | "tessellation_shader"
        | "texture_buffer"
        | "texture_cube_map_array" => version.is_es(),
        _ => name.starts_with("GL_GOOGLE_") || name.starts_with("GL_OES_") == version.is_es(),
    }
}

fn stage_macro(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "GL_VERTEX_SHADER",
        Stage::TessellationControl => "GL_TESSELLATION_CONTROL_SHADER",
        Stage::TessellationEvaluation => "GL_TESSELLATION_EVALUATION_SHADER",
        Stage::Geometry => "GL_GEOMETRY_SHADER",
        Stage::Task => "GL_TASK_SHADER_EXT",
        Stage::Mesh => "GL_MESH_SHADER_EXT",
        Stage::Fragment => "GL_FRAGMENT_SHADER",
        Stage::Compute => "GL_COMPUTE_SHADER",
        Stage::RayGeneration => "GL_RAY_GENERATION_SHADER_EXT",
        Stage::Intersection => "GL_INTERSECTION_SHADER_EXT",
        Stage::AnyHit => "GL_ANY_HIT_SHADER_EXT",
        Stage::ClosestHit => "GL_CLOSEST_HIT_SHADER_EXT",
        Stage::Miss => "GL_MISS_SHADER_EXT",
        Stage::Callable => "GL_CALLABLE_SHADER_EXT",
    }
}
