//! Messages for names that mean nothing, with the nearest name that does.

use super::Checker;
use super::scope::Binding;
use crate::builtins;
use crate::names::Symbol;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Variable,
    Function,
    Type,
}

/// The candidate that `name` is most likely a slip for.
pub(super) fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (lower, allowed) = (name.to_lowercase(), name.len() / 3);
    let close = candidates.filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= allowed);
    let scored =
        close.take_while(|_| name.len() <= 64).map(|it| (strsim::osa_distance(&lower, &it.to_lowercase()), it));
    scored.filter(|&(distance, _)| distance <= allowed).min_by_key(|&(distance, _)| distance).map(|found| found.1)
}

/// What people who come from HLSL or from older GLSL write, and what Vulkan's GLSL calls it.
fn renamed(name: &str) -> Option<&'static str> {
    Some(match name {
        "texture2D" | "texture3D" | "textureCube" | "tex2D" => "texture",
        "texture2DLod" | "textureCubeLod" => "textureLod",
        "gl_VertexID" => "gl_VertexIndex",
        "gl_InstanceID" => "gl_InstanceIndex",
        "lerp" => "mix",
        "frac" => "fract",
        "fmod" => "mod",
        "atan2" => "atan",
        "rsqrt" => "inversesqrt",
        "ddx" => "dFdx",
        "ddy" => "dFdy",
        "half" => "float",
        "float2" => "vec2",
        "float3" => "vec3",
        "float4" => "vec4",
        "float3x3" => "mat3",
        "float4x4" => "mat4",
        _ => return None,
    })
}

impl Checker<'_> {
    #[cold]
    pub fn unknown_type(&mut self, name: Symbol, span: Span) {
        self.unknown(name, span, Wanted::Type);
    }

    /// Keeps the uses of a name whose declaration is broken from bringing more errors.
    #[cold]
    pub fn poison_name(&mut self, name: Symbol, span: Span) {
        if matches!(self.binding(name), Binding::None) {
            self.memory.scopes.bind(name, Binding::Poisoned, span);
        }
    }

    /// Reports a name once per scope.
    #[cold]
    pub(super) fn unknown(&mut self, name: Symbol, span: Span, wanted: Wanted) {
        let noun = ["variable", "function", "type"][wanted as usize];
        let entry = self.memory.scopes.get(name);
        let text = self.text(name);
        let actual = match entry.binding {
            Binding::Poisoned => return,
            Binding::Variable(_) | Binding::Member(..) => "a variable",
            Binding::Routine(_) => "a function",
            Binding::Type(_) => "a type",
            Binding::Block => "the name of a block",
            Binding::None if wanted != Wanted::Function && !builtins::functions_named(&text).is_empty() => "a function",
            Binding::None => {
                let (suggestion, is_guest) = (self.suggestion(&text, wanted), self.host.is_some());
                let report = match text.as_str() {
                    "atomic_uint" | "subroutine" => self.error(span, format!("Vulkan has no `{text}`")),
                    _ => self.error(span, format!("there is no {noun} named `{text}`")),
                };
                if matches!(text.as_str(), "gl_FragColor" | "gl_FragData") && !is_guest {
                    report.help("declare an output: `layout(location = 0) out vec4 color;`");
                } else if is_guest && matches!(text.as_str(), "scene_color" | "scene_depth") {
                    report.help("it is for effects, and for surfaces with `#pragma surface blend` or `additive`");
                } else if let Some(suggestion) = suggestion {
                    report.help(format!("did you mean `{suggestion}`?"));
                }
                if wanted != Wanted::Function {
                    self.memory.scopes.bind(name, Binding::Poisoned, span);
                }
                return;
            }
        };
        self.error(span, format!("`{text}` is {actual}, not a {noun}")).related(entry.span, "declared here");
    }

    fn suggestion(&self, text: &str, wanted: Wanted) -> Option<String> {
        let declared = self.names.symbols().filter(|&symbol| match self.binding(symbol) {
            Binding::Variable(_) | Binding::Member(..) => wanted == Wanted::Variable,
            Binding::Routine(_) => wanted == Wanted::Function,
            Binding::Type(_) => wanted != Wanted::Variable,
            Binding::None | Binding::Block | Binding::Poisoned => false,
        });
        let mut candidates: Vec<&str> = declared.map(|symbol| self.names.text(symbol)).collect();
        let built_in: Vec<&'static str> = match wanted {
            Wanted::Variable => builtins::variable_names(self.stage).collect(),
            Wanted::Function => builtins::function_names().chain(crate::parse::builtin_type_names()).collect(),
            Wanted::Type => crate::parse::builtin_type_names().collect(),
        };
        candidates.extend(built_in);
        renamed(text).or_else(|| nearest(text, candidates.into_iter())).map(str::to_owned)
    }
}
