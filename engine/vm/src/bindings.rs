//! What a kernel's resources hold during a run.

use vulkiln_shader::program::PARAMETERS;
use vulkiln_shader::reflect::{Dimension, ResourceKind, Scalar};
use vulkiln_shader::registers::code::File;

use crate::buffer::words_of;
use crate::{Buffer, Error, Kernel, Sampler, Texture};

/// The resources of one [`Kernel`], by their names in reflection. An element of an array is `name[2]`.
///
/// Uniforms start as zeros, and a guest's loose ones as their defaults. Binding what the program declares but does not
/// use does nothing; a name that it does not declare is an error.
#[derive(Clone, Debug)]
pub struct Bindings {
    pub(crate) kernel: Kernel,
    pub(crate) uniforms: Vec<u32>,
    pub(crate) buffers: Vec<Option<Buffer>>,
    pub(crate) textures: Vec<(Option<Texture>, Sampler)>,
    pub(crate) loop_budget: u32,
    pub(crate) robust: bool,
}

impl Bindings {
    /// The default of [`Bindings::loop_budget`].
    pub const LOOP_BUDGET: u32 = 1 << 22;

    pub(crate) fn new(kernel: &Kernel) -> Bindings {
        let size = |file: File| kernel.program().code().sizes[file as usize] as usize;
        let mut bindings = Bindings {
            kernel: kernel.clone(),
            uniforms: vec![0; 4 * size(File::Uniform)],
            buffers: vec![None; size(File::Buffer)],
            textures: vec![(None, Sampler::NEAREST); size(File::Sampler)],
            loop_budget: Self::LOOP_BUDGET,
            robust: false,
        };
        // A program without parameters has no such block.
        _ = bindings.uniforms(PARAMETERS, &kernel.program().parameters().data);
        bindings
    }

    /// The first register of an element and how many it has, if the program uses it. `fits` judges its kind.
    fn find(
        &self,
        full_name: &str,
        wanted: &str,
        fits: impl Fn(Option<&ResourceKind>) -> bool,
    ) -> Result<Option<(usize, usize)>, Error> {
        let indexed = full_name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
        let (name, element) =
            indexed.and_then(|(name, index)| Some((name, index.parse().ok()?))).unwrap_or((full_name, 0));
        let (program, reflection) = (self.kernel.program(), self.kernel.program().reflection());
        let kind = reflection.resources.iter().find(|resource| resource.name == name).map(|resource| &resource.kind);
        if kind.is_none() && reflection.push_constants.as_ref().is_none_or(|block| block.name != name) {
            return Err(Error::Mismatch(format!("the shader has no resource `{name}`")));
        } else if !fits(kind) {
            return Err(Error::Mismatch(format!("`{name}` cannot take {wanted}")));
        }
        match program.code().resources.iter().find(|resource| resource.name == name) {
            Some(it) if element >= it.count => Err(Error::Mismatch(format!("`{name}` has no element {element}"))),
            found => Ok(found.map(|it| ((it.first.index + element * it.stride) as usize, it.stride as usize))),
        }
    }

    /// Fills a uniform block or the push constants. Bytes that are missing are zeros, and those past its end are ignored.
    pub fn uniforms(&mut self, name: &str, bytes: &[u8]) -> Result<&mut Self, Error> {
        let fits = |kind: Option<&ResourceKind>| matches!(kind, None | Some(ResourceKind::UniformBuffer(_)));
        if let Some((first, count)) = self.find(name, "uniforms", fits)? {
            let given = words_of(bytes).chain(std::iter::repeat(0));
            self.uniforms[4 * first..][..4 * count].iter_mut().zip(given).for_each(|(word, given)| *word = given);
        }
        Ok(self)
    }

    /// Binds a storage buffer.
    pub fn buffer(&mut self, name: &str, buffer: &Buffer) -> Result<&mut Self, Error> {
        if let Some((index, _)) =
            self.find(name, "a buffer", |kind| matches!(kind, Some(ResourceKind::StorageBuffer(..))))?
        {
            self.buffers[index] = Some(buffer.clone());
        }
        Ok(self)
    }

    /// Binds a texture, a storage image or an input attachment. The sampler counts only if the resource has one.
    pub fn texture(&mut self, name: &str, texture: &Texture, sampler: Sampler) -> Result<&mut Self, Error> {
        use ResourceKind::*;
        let fits = |kind: Option<&ResourceKind>| match kind {
            Some(
                CombinedImageSampler(image) | SampledImage(image) | StorageImage(image, _) | InputAttachment(image, _),
            ) => {
                (image.texel == Scalar::F32) != texture.format().is_integer()
                    && (image.dimension != Dimension::Cube || texture.extent().is_cube())
            }
            _ => false,
        };
        if let Some((index, _)) = self.find(name, "a texture of this format and shape", fits)? {
            self.textures[index] = (Some(texture.clone()), sampler);
        }
        Ok(self)
    }

    /// Binds a `sampler` or `samplerShadow`.
    pub fn sampler(&mut self, name: &str, sampler: Sampler) -> Result<&mut Self, Error> {
        let fits =
            |kind: Option<&ResourceKind>| matches!(kind, Some(ResourceKind::Sampler | ResourceKind::ComparisonSampler));
        if let Some((index, _)) = self.find(name, "a sampler alone", fits)? {
            self.textures[index].1 = sampler;
        }
        Ok(self)
    }

    /// How many passes the 64 invocations that run together may make, through all their loops.
    pub fn loop_budget(&mut self, passes: u32) -> &mut Self {
        self.loop_budget = passes;
        self
    }

    /// Has an access out of bounds be no error, as on a GPU with robust access: an index is kept inside its array, a
    /// fetch outside an image gives zeros, and a store there does nothing.
    pub fn robust(&mut self, enabled: bool) -> &mut Self {
        self.robust = enabled;
        self
    }
}
