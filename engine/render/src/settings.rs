//! What a caller can choose about the picture.

use std::fmt;
use std::str::FromStr;

use vulkiln_scene::CustomShader;

use crate::ColorTable;

/// Declares a struct with public fields, their defaults, and a builder method for each.
macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $default:expr,)*) => {
        /// How a scene is turned into a picture. It can change from frame to frame.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        #[must_use]
        pub struct Settings {
            $($(#[$doc])* pub $name: $type,)*
        }

        impl Settings {
            /// The defaults.
            pub fn new() -> Self {
                Self { $($name: $default,)* }
            }

            $($(#[$doc])*
            pub fn $name(self, $name: $type) -> Self {
                Self { $name, ..self }
            })*
        }
    };
}

settings! {
    /// A factor on radiance before tone mapping. With none, the default, it is chosen from the scene's light.
    exposure: Option<f32> = None,
    /// The curve from radiance to what a display can show.
    tone_map: ToneMap = ToneMap::Neutral,
    /// Whether the background is left transparent, with straight alpha. Off by default.
    transparent: bool = false,
    /// Samples in each pixel: 4 by default, and 1 for none. It is lowered to what the GPU has.
    msaa: u32 = 4,
    /// Smoothing for what multisampling cannot reach, such as alpha masks and highlights.
    anti_aliasing: AntiAliasing = AntiAliasing::None,
    /// Whether creases and contacts get less of the environment's light. On by default.
    ambient_occlusion: bool = true,
    /// Whether what is brighter than white glows. On by default.
    bloom: bool = true,
    /// Whether the lights that ask for shadows get them. On by default.
    shadows: bool = true,
    /// The width in texels of each of the sun's cascades: 2048 by default. Other lights' maps are half as wide.
    shadow_size: u32 = 2048,
    /// The most cascades that the sun has, from 1 to the default of 4. It uses fewer where one holds the whole scene.
    shadow_cascades: u32 = 4,
    /// How far from the camera the sun casts shadows. With none, the default, they reach the end of the scene.
    shadow_distance: Option<f32> = None,
    /// How many pixels a mesh's level of detail may be from its full shape: 1 by default. With 0, every triangle is drawn.
    detail_error: f32 = 1.0,
    /// Whether what cannot be seen is left out, as by default. The picture is the same either way.
    culling: bool = true,
    /// Whether the depth of opaque things is kept for passes of your own. See [`Renderer::depth`](crate::Renderer::depth).
    keep_depth: bool = false,
    /// A table that the colours go through after tone mapping.
    grading: Option<ColorTable> = None,
    /// Post effects, applied in order: first those that come before tone mapping, then the others.
    effects: Vec<CustomShader> = Vec::new(),
    /// The seconds that surfaces and effects read as `time`.
    time: f32 = 0.0,
    /// What to show in place of the lit picture.
    debug_view: DebugView = DebugView::None,
}

impl Settings {
    /// With one more post effect.
    pub fn effect(mut self, effect: impl Into<CustomShader>) -> Self {
        self.effects.push(effect.into());
        self
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new()
    }
}

/// A name that is none of a setting's choices.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{found:?} is not one of {}", choices.join(", "))]
pub struct UnknownName {
    found: String,
    choices: &'static [&'static str],
}

/// Declares enums whose values have names for command lines and menus. The first is the default.
macro_rules! choices {
    ($($(#[$doc:meta])* $type:ident { $($(#[$value_doc:meta])* $value:ident = $name:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$value_doc])* $value,)*
        }

        impl $type {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$value),*];
            const NAMES: &[&str] = &[$($name),*];

            /// Its name on the command line.
            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl Default for $type {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(self.name())
            }
        }

        impl FromStr for $type {
            type Err = UnknownName;

            fn from_str(text: &str) -> Result<Self, UnknownName> {
                let found = Self::ALL.iter().find(|choice| choice.name().eq_ignore_ascii_case(text));
                found.copied().ok_or_else(|| UnknownName { found: text.to_owned(), choices: Self::NAMES })
            }
        }
    )*};
}

choices! {
    /// A curve from radiance to what a display can show.
    ToneMap {
        /// Khronos PBR Neutral, the default: base colours stay true, and only highlights are compressed.
        Neutral = "neutral",
        /// The fit of ACES that the Khronos viewer and three.js use, with their exposure scale.
        Aces = "aces",
        /// AgX: soft, and bright colours fade to white without changing hue.
        Agx = "agx",
        /// What is brighter than white is clipped.
        None = "none",
    }

    /// Smoothing that is applied to the shaded picture.
    AntiAliasing {
        /// None, the default.
        None = "none",
        /// Finds and softens edges in each frame.
        Fxaa = "fxaa",
        /// Gathers samples over frames.
        Temporal = "taa",
    }

    /// What to show in place of the lit picture. Numbers come out as they are: 0.5 is a pixel of 128.
    DebugView {
        /// The lit picture.
        None = "none",
        /// The normal in world space, after normal mapping, as `normal / 2 + 0.5`.
        Normals = "normals",
        /// The first texture coordinates, in red and green.
        Uvs = "uvs",
        /// The base colour.
        BaseColor = "base-color",
        /// The metallic channel.
        Metallic = "metallic",
        /// The roughness channel.
        Roughness = "roughness",
        /// The material's occlusion together with ambient occlusion.
        Occlusion = "occlusion",
        /// The light given off.
        Emissive = "emissive",
        /// How many surfaces cover each pixel: red at 4, yellow at 16 and white at 64.
        Overdraw = "overdraw",
        /// The sun's cascades, in red, green, blue and yellow.
        Cascades = "cascades",
        /// The lights in each pixel's cluster: black for none, then from blue to red at 16.
        LightCounts = "light-counts",
    }
}
