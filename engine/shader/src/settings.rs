//! What the settings of a compile add to a shader, and which of them made a difference.

use crate::Options;
pub use crate::feedback::{FEEDBACK_BUFFERS, FeedbackBuffer};

/// The name of the uniform block that holds the target's size in pixels, as two floats. A shader reads it by that name
/// too.
pub const TARGET_SIZE: &str = "vulkiln_TargetSize";

/// How many colour outputs can be `inout`.
pub const DESTINATIONS: u32 = 8;

/// The name of the resource from which the `inout` output at a location is read.
pub fn destination_name(location: u32) -> String {
    format!("vulkiln_Destination{location}")
}

/// How an `inout` fragment output gets the colour that the target holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DestinationRead {
    /// From a `texture2D` that holds a copy of the target.
    #[default]
    Copy,
    /// From an input attachment whose index is the output's location.
    Attachment,
}

macro_rules! capabilities {
    ($($(#[$attribute:meta])* $variant:ident = $name:literal $least:literal,)*) => {
        /// A fact about the device that a shader can read as a constant. Those that count something are `uint`, and
        /// the others `bool`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
        #[non_exhaustive]
        pub enum Capability {
            $($(#[$attribute])* $variant,)*
        }

        impl Capability {
            /// All of them.
            pub const ALL: &[Capability] = &[$(Capability::$variant),*];

            /// Its name in a shader.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            /// What every device has, which is the default of its specialization constant.
            pub(crate) fn least(self) -> u32 {
                [$($least),*][self as usize]
            }
        }
    };
}

// New ones go last, since the order gives the constants' ids.
capabilities! {
    /// `shaderFloat16`
    Float16 = "vulkiln_HasFloat16" 0,
    /// `shaderFloat64`
    Float64 = "vulkiln_HasFloat64" 0,
    /// `shaderInt8`
    Int8 = "vulkiln_HasInt8" 0,
    /// `shaderInt16`
    Int16 = "vulkiln_HasInt16" 0,
    /// `shaderInt64`
    Int64 = "vulkiln_HasInt64" 0,
    /// Arrays of textures sized at run time, with indices that differ between invocations.
    DescriptorIndexing = "vulkiln_HasDescriptorIndexing" 0,
    /// `inout` outputs are read in place, with no copy.
    LocalRead = "vulkiln_HasLocalRead" 0,
    /// `meshShader`
    MeshShaders = "vulkiln_HasMeshShaders" 0,
    /// `rayQuery`
    RayQueries = "vulkiln_HasRayQueries" 0,
    /// The driver runs on the CPU.
    Software = "vulkiln_IsSoftware" 0,
    /// `subgroupSize`
    SubgroupSize = "vulkiln_SubgroupSize" 1,
    /// `maxImageDimension2D`
    MaxTextureSize = "vulkiln_MaxTextureSize" 4096,
    /// `maxComputeSharedMemorySize`, in bytes.
    MaxSharedMemory = "vulkiln_MaxSharedMemory" 16384,
    /// `maxComputeWorkGroupInvocations`
    MaxWorkgroupInvocations = "vulkiln_MaxWorkgroupInvocations" 128,
}

impl Capability {
    const FIRST_ID: u32 = 2000;

    /// The capability that a shader reads by this name.
    pub fn from_name(name: &str) -> Option<Capability> {
        Self::ALL.iter().copied().find(|capability| capability.name() == name)
    }

    /// Its `constant_id`, where [`Options::capability`] has not given its value.
    pub fn constant_id(self) -> u32 {
        Self::FIRST_ID + self as u32
    }

    /// Whether it is a `bool`.
    pub fn is_flag(self) -> bool {
        self.least() == 0
    }
}

/// Which settings and facts a compiled shader depends on. Each flag says whether changing that setting would change the
/// shader, whatever the setting was.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Dependencies {
    /// [`Options::flip_frag_y`]
    pub flip_frag_y: bool,
    /// [`Options::invert_frag_w`]
    pub invert_frag_w: bool,
    /// [`Options::force_high_precision`]
    pub precision: bool,
    /// [`Options::texture_bias`]
    pub texture_bias: bool,
    /// [`Options::destination_read`]
    pub destination: bool,
    /// Whether the shader, as compiled, declares the block [`TARGET_SIZE`].
    pub target_size: bool,
    /// The capabilities that it names, in order.
    pub capabilities: Vec<Capability>,
}

impl Dependencies {
    /// The options, with each of these settings that makes no difference put back to its default. If two options agree
    /// in this form, the source gives the same shader for both, so a cache needs to keep only one.
    pub fn relevant(&self, options: &Options) -> Options {
        let (mut options, default) = (options.clone(), Options::default());
        options.flip_frag_y &= self.flip_frag_y;
        options.invert_frag_w &= self.invert_frag_w;
        options.force_high_precision &= self.precision;
        if !self.texture_bias {
            options.texture_bias = default.texture_bias;
        }
        if !self.destination {
            options.destination_read = default.destination_read;
        }
        if !self.target_size {
            options.target_size_at = default.target_size_at;
        }
        options.capabilities.retain(|(capability, _)| self.capabilities.contains(capability));
        options
    }
}
