//! Render and compute passes.

mod binder;
mod capture;
mod compute;
mod descriptor;
mod destination;
mod render;
mod targets;

pub(crate) use binder::Binder;
pub use compute::ComputePass;
pub(crate) use destination::{Destinations, TargetCopy};
pub use render::{DrawIndexedIndirect, DrawIndirect, IndexFormat, RenderPass};
pub(crate) use targets::TargetFormats;
pub use targets::{ColorTarget, DepthTarget, Load, RenderTargets};

pub(crate) const MAX_COLORS: usize = 8;
pub(crate) const MAX_SETS: usize = 8;

/// The methods that both kinds of pass have.
macro_rules! binding_methods {
    () => {
        /// Takes the resources of a descriptor set from `bindings`, for this and later pipelines in the pass.
        #[inline]
        pub fn bind(&mut self, set: u32, bindings: $crate::Bindings) {
            let result = self.device.binder.bind(set, bindings);
            self.device.note(result);
        }

        /// Provides one resource, in whichever set a shader has it, unless the bindings of that set have the name.
        /// It holds until it is set again or the pass ends.
        #[inline]
        pub fn set(&mut self, name: impl Into<$crate::Name>, resource: impl Into<$crate::Resource>) {
            self.device.binder.set(name.into(), resource.into());
        }

        /// Provides a block's contents, as [`set`](Self::set) does with a transient copy of `data`.
        pub fn set_data<T: $crate::ShaderData + ?Sized>(&mut self, name: impl Into<$crate::Name>, data: &T) {
            let result = self.device.transient(data).map(|slice| self.set(name, slice));
            self.device.note(result);
        }

        /// Sets the push constants, for this and later pipelines in the pass.
        #[inline]
        pub fn push_constants<T: $crate::ShaderData + ?Sized>(&mut self, data: &T) {
            let result = self.device.push_constants(data);
            self.device.note(result);
        }

        /// See [`Device::transient`](crate::Device::transient).
        pub fn transient<T: $crate::ShaderData + ?Sized>(&mut self, data: &T) -> $crate::Result<$crate::BufferSlice> {
            self.device.transient(data)
        }
    };
}
use binding_methods;
