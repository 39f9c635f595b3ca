//! Uploads, copies and clears.

use crate::buffer::{RawRange, Slice};
use crate::driver::{Command, Region, Subresources, Uses};
use crate::error::ensure;
use crate::tracking::Use;
use crate::{Buffer, BufferSlice, BufferUsage, Device, Filter, Result, ShaderData, Texture, TextureUsage, TextureView};

/// A multiple of every format's block size, as a copy's offset must be.
const TEXEL_ALIGNMENT: u64 = 48;

impl Device {
    /// Copies `data` to memory that lasts until this frame is submitted, and that the GPU can read in any way.
    pub fn transient<T: ShaderData + ?Sized>(&mut self, data: &T) -> Result<BufferSlice> {
        let (limits, size) = (&self.shared.capabilities.limits, size_of_val(data) as u64);
        ensure!(size <= limits.buffer_size, Unsupported, "{size} bytes of transient data are too many for this GPU");
        let alignment = limits.uniform_alignment.max(limits.storage_alignment).max(16);
        let (range, bytes) = self.frame.transient.allocate(&*self.shared.driver, size, alignment)?;
        data.write(bytes);
        Ok(BufferSlice(Slice::Transient { frame: self.frame.id, range, shape: T::SHAPE }))
    }

    /// Writes `data` to a buffer. Passes recorded earlier see the old contents, and later ones the new.
    pub fn write_buffer<T: ShaderData + ?Sized>(&mut self, buffer: Buffer, offset: u64, data: &T) -> Result<()> {
        let size = size_of_val(data) as u64;
        let to = self.resolve_slice(buffer.slice(offset..offset.saturating_add(size)), BufferUsage::empty())?.range;
        if size > 0 {
            let (from, bytes) = self.frame.staging.allocate(&*self.shared.driver, size, 16)?;
            data.write(bytes);
            self.before_copy_into(buffer, offset..offset + size)?;
            self.record_copy(from, to);
        }
        Ok(())
    }

    /// Copies a range of one buffer to an offset in another, or elsewhere in the same.
    pub fn copy_buffer(&mut self, from: impl Into<BufferSlice>, to: Buffer, offset: u64) -> Result<()> {
        let source = self.resolve_slice(from.into(), BufferUsage::empty())?;
        let (from, name) = (source.range, &self.buffer(to)?.name);
        let target =
            self.resolve_slice(to.slice(offset..offset.saturating_add(from.size)), BufferUsage::empty())?.range;
        ensure!(
            from.buffer != target.buffer || from.offset.abs_diff(offset) >= from.size,
            Misuse,
            "a copy within buffer `{name}` overlaps itself"
        );
        let write = Use::Buffer(to, Uses::COPY_TO);
        self.barrier_for(&[write, source.tracked.map_or(write, |buffer| Use::Buffer(buffer, Uses::COPY_FROM))])?;
        self.record_copy(from, target);
        Ok(())
    }

    pub(crate) fn record_copy(&mut self, from: RawRange, to: RawRange) {
        const STEP: u64 = 1 << 30;
        for done in (0..from.size).step_by(STEP as usize) {
            self.record(Command::CopyBuffer {
                from: from.buffer,
                from_offset: from.offset + done,
                to: to.buffer,
                to_offset: to.offset + done,
                size: (from.size - done).min(STEP) as u32,
            });
        }
    }

    /// Fills the view's first mip. `texels` is tightly packed: row by row, then slice by slice or layer by layer.
    pub fn write_texture(&mut self, view: impl Into<TextureView>, texels: &[u8]) -> Result<()> {
        let view = view.into();
        self.write_texture_region(view, [0; 3], self.region(view)?.size, texels)
    }

    /// Fills a box in the view's first mip, in each of its layers.
    pub fn write_texture_region(
        &mut self,
        view: impl Into<TextureView>,
        origin: [u32; 3],
        size: [u32; 3],
        texels: &[u8],
    ) -> Result<()> {
        let view = view.into();
        let (whole, name) = (self.region(view)?, &self.texture(view.texture)?.name);
        let region = Region { origin, size, ..whole };
        ensure!(
            region.lies_in(whole.size),
            Misuse,
            "a box of {size:?} at {origin:?} is not made of whole blocks of texture `{name}`, whose mip is {:?}",
            whole.size
        );
        ensure!(
            !region.format.has_depth(),
            Misuse,
            "depth texture `{name}` can be cleared or rendered to, but not written"
        );
        let (wanted, given) = (region.bytes(), texels.len() as u64);
        ensure!(given == wanted, Misuse, "the write to texture `{name}` needs {wanted} bytes, but has {given}");
        if wanted > 0 {
            let (from, bytes) = self.frame.staging.allocate(&*self.shared.driver, wanted, TEXEL_ALIGNMENT)?;
            bytes.copy_from_slice(texels);
            self.barrier_for(&[Use::Texture(view.texture, region.range, Uses::COPY_TO)])?;
            let region = self.add_region(region);
            self.record(Command::CopyBufferToTexture { buffer: from.buffer, offset: from.offset, region });
        }
        Ok(())
    }

    /// Sets every texel of the view. A depth texture takes the first value; integer formats take them rounded.
    pub fn clear_texture(&mut self, view: impl Into<TextureView>, value: [f32; 4]) -> Result<()> {
        let view = view.into();
        let first = self.region(view)?;
        let (slot, range) = self.resolve_view(view, TextureUsage::empty())?;
        let name = &slot.name;
        ensure!(first.format.block_side() == 1, Misuse, "compressed texture `{name}` cannot be cleared");
        ensure!(
            !first.format.has_depth() || (0.0..=1.0).contains(&value[0]),
            Misuse,
            "texture `{name}` cannot be cleared to a depth outside 0 to 1"
        );
        self.barrier_for(&[Use::Texture(view.texture, range, Uses::COPY_TO)])?;
        let region = self.add_region(Region { range, ..first });
        self.record(Command::ClearTexture { region, value });
        Ok(())
    }

    /// Copies the first mip of one view to that of another with the same size and format, bit for bit.
    /// An sRGB format and its UNORM twin count as the same.
    pub fn copy_texture(&mut self, from: impl Into<TextureView>, to: impl Into<TextureView>) -> Result<()> {
        self.copy_between(from.into(), to.into(), None)
    }

    /// Copies the first mip of one view to that of another, scaling it and converting between formats.
    pub fn blit(&mut self, from: impl Into<TextureView>, to: impl Into<TextureView>, filter: Filter) -> Result<()> {
        self.copy_between(from.into(), to.into(), Some(filter))
    }

    /// Fills every mip but the first by scaling down the one before it.
    pub fn generate_mips(&mut self, texture: Texture) -> Result<()> {
        let info = self.texture(texture)?.info;
        let smooth = self.capabilities().format(info.format).filtered && !info.format.has_depth();
        let filter = if smooth { Filter::Linear } else { Filter::Nearest };
        (1..info.mips).try_for_each(|mip| self.blit(texture.mip(mip - 1), texture.mip(mip), filter))
    }

    fn copy_between(&mut self, from: TextureView, to: TextureView, filter: Option<Filter>) -> Result<()> {
        let (source, target) = (self.region(from)?, self.region(to)?);
        let (from_slot, to_slot) = (self.texture(from.texture)?, self.texture(to.texture)?);
        let names = format_args!("from texture `{}` to `{}`", from_slot.name, to_slot.name);
        let volumes = [from_slot, to_slot].map(|slot| slot.info.kind == crate::TextureKind::D3);
        ensure!(
            source.range.layers == target.range.layers && volumes[0] == volumes[1],
            Misuse,
            "a copy {names} needs the same layers and dimensions on both sides"
        );
        let (formats, alike) = ([source.format, target.format], source.format == target.format);
        if let Some(filter) = filter {
            let support = formats.map(|format| self.capabilities().format(format));
            let depth = formats.iter().any(|format| format.has_depth());
            ensure!(
                formats[0].scalar() == formats[1].scalar() && (!depth || (alike && filter == Filter::Nearest)),
                Misuse,
                "a blit {names} cannot turn {:?} into {:?} with {filter:?} filtering",
                formats[0],
                formats[1]
            );
            ensure!(
                support[0].blit && support[1].blit && (support[0].filtered || filter == Filter::Nearest),
                Unsupported,
                "this GPU cannot blit {names}, whose formats are {formats:?}"
            );
        } else {
            let same_bits = formats[0].linear() == formats[1].linear();
            ensure!(same_bits && source.size == target.size, Misuse, "a copy {names} needs the same size and format");
        }
        self.barrier_for(&[
            Use::Texture(from.texture, source.range, Uses::COPY_FROM),
            Use::Texture(to.texture, target.range, Uses::COPY_TO),
        ])?;
        let region = self.add_region(source);
        self.add_region(target);
        self.record(filter.map_or(Command::CopyTexture { region }, |filter| Command::Blit { region, filter }));
        Ok(())
    }

    /// The whole of a view's first mip.
    pub(crate) fn region(&self, view: TextureView) -> Result<Region> {
        let (slot, range) = self.resolve_view(view, TextureUsage::empty())?;
        ensure!(slot.copyable, Misuse, "texture `{}` can only be rendered to, not copied", slot.name);
        let (range, size) = (Subresources { mips: 1, ..range }, slot.info.mip_size(range.first_mip));
        Ok(Region { texture: slot.raw, format: slot.info.format, range, origin: [0; 3], size })
    }

    pub(crate) fn add_region(&mut self, region: Region) -> u32 {
        self.frame.list.regions.push(region);
        self.frame.list.regions.len() as u32 - 1
    }
}

impl Region {
    pub(crate) fn bytes(&self) -> u64 {
        self.format.image_bytes(self.size) * u64::from(self.range.layers)
    }

    /// Whether it is inside a mip of this size, and cuts no block except at the mip's edge.
    fn lies_in(&self, mip: [u32; 3]) -> bool {
        (0..3).all(|axis| {
            let (start, block) = (self.origin[axis], if axis < 2 { self.format.block_side() } else { 1 });
            let ends_well = |end: u32| end == mip[axis] || (end < mip[axis] && end.is_multiple_of(block));
            start.is_multiple_of(block) && start.checked_add(self.size[axis]).is_some_and(ends_well)
        })
    }
}
