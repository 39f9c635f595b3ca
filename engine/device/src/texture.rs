//! Textures, and views of their mips and layers.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::driver::{Object, RawTexture, RawView, Subresources, ViewDescription, ViewKind};
use crate::error::ensure;
use crate::handle::{Key, stale};
use crate::tracking::SubresourceState;
use crate::{Capabilities, Device, Features, Format, Resource, Result, Sampler};

/// A texture in the GPU's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Texture(pub(crate) Key);

impl Texture {
    /// A view of one mip, in all layers.
    pub fn mip(self, mip: u32) -> TextureView {
        TextureView::from(self).mip(mip)
    }

    /// A view of one layer, with all its mips. A cube's faces are layers, in the order +X, -X, +Y, -Y, +Z, -Z.
    pub fn layer(self, layer: u32) -> TextureView {
        TextureView::from(self).layer(layer)
    }

    /// The texture together with a sampler, for a `sampler2D` and its kin.
    pub fn sampled(self, sampler: Sampler) -> Resource {
        TextureView::from(self).sampled(sampler)
    }
}

/// Some mips and layers of a texture. It is a plain value that needs no creating or destroying.
///
/// Whether a shader sees it as a 2D, array or cube texture follows from what that shader declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct TextureView {
    pub(crate) texture: Texture,
    mips: Option<(u32, u32)>,
    layers: Option<(u32, u32)>,
}

impl From<Texture> for TextureView {
    fn from(texture: Texture) -> Self {
        Self { texture, mips: None, layers: None }
    }
}

impl TextureView {
    /// The texture that it shows.
    pub fn texture(self) -> Texture {
        self.texture
    }

    /// Picks one of the texture's mips.
    pub fn mip(self, mip: u32) -> Self {
        self.mips(mip..mip.saturating_add(1))
    }

    /// Picks a range of the texture's mips.
    pub fn mips(self, mips: Range<u32>) -> Self {
        Self { mips: Some((mips.start, mips.end)), ..self }
    }

    /// Picks one of the texture's layers.
    pub fn layer(self, layer: u32) -> Self {
        self.layers(layer..layer.saturating_add(1))
    }

    /// Picks a range of the texture's layers.
    pub fn layers(self, layers: Range<u32>) -> Self {
        Self { layers: Some((layers.start, layers.end)), ..self }
    }

    /// The view together with a sampler, for a `sampler2D` and its kin.
    pub fn sampled(self, sampler: Sampler) -> Resource {
        Resource::Sampled(self, sampler)
    }
}

bitflags::bitflags! {
    /// What a texture is used for. Any texture with one sample can be written, copied and read back.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct TextureUsage: u8 {
        /// Sampling in shaders.
        const SAMPLED = 1;
        /// An `image2D` and its kin.
        const STORAGE = 1 << 1;
        /// A colour, depth or resolve target.
        const TARGET = 1 << 2;
    }
}

/// The kinds of texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureKind {
    /// One or more flat layers.
    D2,
    /// Six layers for each cube.
    Cube,
    /// A volume.
    D3,
}

/// The shape, format and usage of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TextureInfo {
    /// Its kind.
    pub kind: TextureKind,
    /// Its format.
    pub format: Format,
    /// Its width in texels.
    pub width: u32,
    /// Its height in texels.
    pub height: u32,
    /// Its depth in texels: 1 unless it is a volume.
    pub depth: u32,
    /// Its layers, counting six for each cube.
    pub layers: u32,
    /// Its mip levels.
    pub mips: u32,
    /// Samples in each texel.
    pub samples: u32,
    /// What it is used for.
    pub usage: TextureUsage,
}

impl TextureInfo {
    /// The width, height and depth of a mip.
    pub fn mip_size(&self, mip: u32) -> [u32; 3] {
        [self.width, self.height, self.depth].map(|side| side.unbounded_shr(mip).max(1))
    }

    fn most_mips(&self) -> u32 {
        self.width.max(self.height).max(self.depth).max(1).ilog2() + 1
    }
}

/// A texture to be made. Unless changed it is [`SAMPLED`](TextureUsage::SAMPLED), with one mip and one sample.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct TextureDescription<'a> {
    name: &'a str,
    pub(crate) info: TextureInfo,
}

impl<'a> TextureDescription<'a> {
    /// A 2D texture.
    pub fn new(name: &'a str, format: Format, width: u32, height: u32) -> Self {
        let (kind, usage) = (TextureKind::D2, TextureUsage::SAMPLED);
        let info = TextureInfo { kind, format, width, height, depth: 1, layers: 1, mips: 1, samples: 1, usage };
        Self { name, info }
    }

    /// A cube texture.
    pub fn cube(name: &'a str, format: Format, side: u32) -> Self {
        let flat = Self::new(name, format, side, side);
        Self { name, info: TextureInfo { kind: TextureKind::Cube, layers: 6, ..flat.info } }
    }

    /// A 3D texture.
    pub fn volume(name: &'a str, format: Format, [width, height, depth]: [u32; 3]) -> Self {
        let flat = Self::new(name, format, width, height);
        Self { name, info: TextureInfo { kind: TextureKind::D3, depth, ..flat.info } }
    }

    /// Makes it an array of this many layers, or of this many cubes.
    pub fn array(mut self, length: u32) -> Self {
        self.info.layers = length.saturating_mul(if self.info.kind == TextureKind::Cube { 6 } else { 1 });
        self
    }

    /// Sets the number of mips.
    pub fn mips(mut self, mips: u32) -> Self {
        self.info.mips = mips;
        self
    }

    /// Gives it mips down to a single texel.
    pub fn all_mips(self) -> Self {
        self.mips(self.info.most_mips())
    }

    /// Sets the number of samples in a texel.
    pub fn samples(mut self, samples: u32) -> Self {
        self.info.samples = samples;
        self
    }

    /// Replaces the usage.
    pub fn usage(mut self, usage: TextureUsage) -> Self {
        self.info.usage = usage;
        self
    }

    fn check_shape(&self, capabilities: &Capabilities) -> Result<()> {
        let (name, limits) = (self.name, &capabilities.limits);
        let TextureInfo { kind, width, height, depth, layers, mips, .. } = self.info;
        ensure!(width.min(height).min(depth).min(layers) > 0, Misuse, "texture `{name}` is empty");
        let most = self.info.most_mips();
        ensure!(
            (1..=most).contains(&mips),
            Misuse,
            "texture `{name}` has {mips} mips, but its size allows 1 to {most}"
        );
        ensure!(kind != TextureKind::D3 || layers == 1, Misuse, "3D texture `{name}` cannot be an array");
        let most = match kind {
            TextureKind::D2 => limits.texture_size,
            TextureKind::Cube => limits.texture_size_cube,
            TextureKind::D3 => limits.texture_size_3d,
        };
        let side = width.max(height).max(depth);
        ensure!(side <= most, Unsupported, "texture `{name}` is {side} texels across, but this GPU allows {most}");
        let most = limits.texture_layers;
        ensure!(layers <= most, Unsupported, "texture `{name}` has {layers} layers, but this GPU allows {most}");
        Ok(())
    }

    fn check_usage(&self, capabilities: &Capabilities) -> Result<()> {
        let name = self.name;
        let TextureInfo { kind, format, width, height, mips, samples, usage, .. } = self.info;
        let support = capabilities.format(format);
        ensure!(!usage.is_empty(), Misuse, "texture `{name}` has no usage");
        for (flag, supported, verb) in [
            (TextureUsage::SAMPLED, support.sampled, "sample"),
            (TextureUsage::STORAGE, support.storage, "store to"),
            (TextureUsage::TARGET, support.target, "render to"),
        ] {
            ensure!(
                supported || !usage.contains(flag),
                Unsupported,
                "texture `{name}`: this GPU cannot {verb} {format:?}"
            );
        }
        if usage.contains(TextureUsage::TARGET) {
            let [wide, high] = capabilities.limits.target_size;
            ensure!(kind != TextureKind::D3, Misuse, "3D texture `{name}` cannot be a target");
            ensure!(
                width <= wide && height <= high,
                Unsupported,
                "target `{name}` is {width}x{height}, but this GPU allows {wide}x{high}"
            );
        }
        if samples != 1 {
            ensure!(
                kind == TextureKind::D2 && mips == 1 && usage & !TextureUsage::SAMPLED == TextureUsage::TARGET,
                Misuse,
                "multisampled texture `{name}` must be a 2D target with one mip and no storage usage"
            );
            ensure!(
                support.samples(samples),
                Unsupported,
                "texture `{name}`: this GPU cannot render {format:?} with {samples} samples"
            );
        }
        Ok(())
    }
}

pub(crate) struct TextureSlot {
    pub name: Cow<'static, str>,
    pub raw: RawTexture,
    pub info: TextureInfo,
    /// One entry while all subresources agree; else one for each, mip by mip.
    pub states: SmallVec<[SubresourceState; 1]>,
    pub views: SmallVec<[(ViewDescription, RawView); 1]>,
    /// An image of a swapchain, which owns it and its view.
    pub borrowed: bool,
    pub copyable: bool,
    /// Whether it can be read in place as a colour target, on a GPU that can do so at all.
    pub readable: bool,
}

impl TextureSlot {
    pub fn new(name: Cow<'static, str>, raw: RawTexture, info: TextureInfo) -> Self {
        let states = smallvec![SubresourceState::default()];
        Self {
            name,
            raw,
            info,
            states,
            views: SmallVec::new(),
            borrowed: false,
            copyable: info.samples == 1,
            readable: true,
        }
    }

    pub fn whole(&self) -> Subresources {
        Subresources { first_mip: 0, mips: self.info.mips, first_layer: 0, layers: self.info.layers }
    }

    pub fn release(self, garbage: &mut Vec<Object>) {
        if !self.borrowed {
            garbage.extend(self.views.iter().map(|&(_, view)| Object::View(view)));
            garbage.push(Object::Texture(self.raw));
        }
    }
}

impl Device {
    /// Makes a texture. What it holds is undefined until it is written, cleared or rendered to.
    pub fn create_texture(&mut self, description: &TextureDescription<'_>) -> Result<Texture> {
        description.check_shape(self.capabilities())?;
        description.check_usage(self.capabilities())?;
        let &TextureDescription { name, info } = description;
        let raw = self.shared.driver.create_texture(name, &info)?;
        Ok(Texture(self.textures.insert(TextureSlot::new(name.to_owned().into(), raw, info))))
    }

    /// Makes a texture, fills its first mip with `texels` as [`write_texture`](Self::write_texture) does, and
    /// generates any other mips.
    pub fn create_texture_with(&mut self, description: &TextureDescription<'_>, texels: &[u8]) -> Result<Texture> {
        let texture = self.create_texture(description)?;
        let filled = self.write_texture(texture.mip(0), texels).and_then(|()| self.generate_mips(texture));
        filled.inspect_err(|_| self.destroy_texture(texture))?;
        Ok(texture)
    }

    /// A texture's shape, format and usage.
    pub fn texture_info(&self, texture: Texture) -> Result<TextureInfo> {
        Ok(self.texture(texture)?.info)
    }

    /// Each texture that can be both rendered to and sampled, with its name, for tools that show them.
    pub fn render_targets(&self) -> impl Iterator<Item = (Texture, &str)> {
        let shown = TextureUsage::TARGET | TextureUsage::SAMPLED;
        let targets = self.textures.iter().filter(move |(_, slot)| slot.info.usage.contains(shown));
        targets.map(|(key, slot)| (Texture(key), &*slot.name))
    }

    /// Ends the handle now, and frees the memory once the frames that use it have finished.
    /// A swapchain's image is left alone.
    pub fn destroy_texture(&mut self, texture: Texture) {
        if self.texture(texture).is_ok_and(|slot| !slot.borrowed)
            && let Some(slot) = self.textures.remove(texture.0)
        {
            slot.release(&mut self.frame.garbage);
        }
    }

    #[inline]
    pub(crate) fn texture(&self, texture: Texture) -> Result<&TextureSlot> {
        self.textures.get(texture.0).ok_or_else(|| stale("texture"))
    }

    pub(crate) fn resolve_view(&self, view: TextureView, usage: TextureUsage) -> Result<(&TextureSlot, Subresources)> {
        let slot = self.texture(view.texture)?;
        let name = &slot.name;
        ensure!(slot.info.usage.contains(usage), Misuse, "texture `{name}` was made without {usage:?}");
        let pick = |range: Option<(u32, u32)>, count: u32, what: &str| {
            let (start, end) = range.unwrap_or((0, count));
            ensure!(
                start < end && end <= count,
                Misuse,
                "{what} {start}..{end} are not in texture `{name}`, which has {count}"
            );
            Ok((start, end - start))
        };
        let (first_mip, mips) = pick(view.mips, slot.info.mips, "mips")?;
        let (first_layer, layers) = pick(view.layers, slot.info.layers, "layers")?;
        Ok((slot, Subresources { first_mip, mips, first_layer, layers }))
    }

    /// The driver's view, made on first use and kept with the texture.
    pub(crate) fn raw_view(
        &mut self,
        texture: Texture,
        kind: ViewKind,
        range: Subresources,
        target: bool,
    ) -> Result<RawView> {
        ensure!(
            kind != ViewKind::CubeArray || self.capabilities().features.contains(Features::CUBE_ARRAYS),
            Unsupported,
            "this GPU has no arrays of cube textures"
        );
        let slot = self.textures.get_mut(texture.0).ok_or_else(|| stale("texture"))?;
        let format = slot.info.format;
        let description = ViewDescription { kind, format, range, stencil: target && format.has_stencil() };
        if let Some(&(_, view)) = slot.views.iter().find(|(known, _)| *known == description) {
            return Ok(view);
        }
        let view = self.shared.driver.create_view(&slot.name, slot.raw, &description)?;
        slot.views.push((description, view));
        Ok(view)
    }
}
