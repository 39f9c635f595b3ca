//! Resources under the names that shaders give them.

use std::sync::Arc;

use crate::driver::RawSet;
use crate::handle::Key;
use crate::pipeline::SetLayout;
use crate::tracking::Use;
use crate::{Buffer, BufferSlice, Device, Sampler, Texture, TextureView};

/// The name of a resource in a shader, as a hash. For a block, its instance name or its own name.
///
/// Strings convert to it; a `const` spares even the hashing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub(crate) u64);

impl Name {
    /// The name with this text.
    #[inline]
    pub const fn new(text: &str) -> Self {
        // FNV-1a, which a `const fn` can compute.
        let (bytes, mut hash, mut index) = (text.as_bytes(), 0xcbf2_9ce4_8422_2325_u64, 0);
        while index < bytes.len() {
            hash = (hash ^ bytes[index] as u64).wrapping_mul(0x100_0000_01b3);
            index += 1;
        }
        Self(hash)
    }

    /// An element of an array of resources. The plain name is element 0.
    #[inline]
    pub const fn element(self, index: u32) -> Self {
        Self(self.0 ^ (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }
}

impl From<&str> for Name {
    #[inline]
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

/// Something that a shader's resource can be bound to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Resource {
    /// For a `uniform` or `buffer` block.
    Buffer(BufferSlice),
    /// For a `texture2D`, an `image2D` and their kin.
    Texture(TextureView),
    /// For a `sampler2D` and its kin.
    Sampled(TextureView, Sampler),
    /// For a `sampler` or `samplerShadow`.
    Sampler(Sampler),
}

macro_rules! resources {
    ($($type:ty: $variant:ident),*) => {$(
        impl From<$type> for Resource {
            #[inline]
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
resources!(Buffer: Buffer, BufferSlice: Buffer, Texture: Texture, TextureView: Texture, Sampler: Sampler);

/// Named resources that are bound together, frame after frame, such as a material's.
///
/// They belong to no pipeline: each takes what it names and ignores the rest, so they outlive changes to a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bindings(pub(crate) Key);

pub(crate) struct BindingsSlot {
    pub name: Box<str>,
    pub resources: Box<[(Name, Resource)]>,
    /// One for each layout that these have served.
    pub sets: Vec<CachedSet>,
}

pub(crate) struct CachedSet {
    pub layout: Arc<SetLayout>,
    pub set: RawSet,
    pub uses: Box<[Use]>,
    /// The last scope that `uses` was added to.
    pub scope: u64,
}

impl BindingsSlot {
    pub fn release(self, retired: &mut Vec<(Arc<SetLayout>, RawSet)>) {
        retired.extend(self.sets.into_iter().map(|cached| (cached.layout, cached.set)));
    }
}

impl Device {
    /// Gathers resources. They are checked when they meet a pipeline, and stay the caller's to destroy.
    pub fn create_bindings<N: Into<Name>>(
        &mut self,
        name: &str,
        resources: impl IntoIterator<Item = (N, Resource)>,
    ) -> Bindings {
        let resources = resources.into_iter().map(|(name, resource)| (name.into(), resource)).collect();
        Bindings(self.bindings.insert(BindingsSlot { name: name.into(), resources, sets: Vec::new() }))
    }

    /// Provides a resource to every later pass, for shaders that use this name and are given nothing else under it.
    /// It suits what a tool adds to others' shaders, such as a buffer for their messages.
    pub fn set_fallback(&mut self, name: impl Into<Name>, resource: impl Into<Resource>) {
        let name = name.into();
        self.remove_fallback(name);
        self.binder.fallbacks.push((name, resource.into()));
    }

    /// Undoes [`set_fallback`](Self::set_fallback).
    pub fn remove_fallback(&mut self, name: impl Into<Name>) {
        let name = name.into();
        self.binder.fallbacks.retain(|fallback| fallback.0 != name);
    }

    /// Ends the handle. Frames already recorded are not affected.
    pub fn destroy_bindings(&mut self, bindings: Bindings) {
        if let Some(slot) = self.bindings.remove(bindings.0) {
            slot.release(&mut self.frame.retired_sets);
        }
    }
}
