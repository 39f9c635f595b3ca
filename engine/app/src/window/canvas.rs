//! Gives games one kind of target, whatever the window offers.

use vulkiln_device::{Device, Filter, Format, Result, Texture, TextureDescription, TextureUsage};

/// The target of a frame: the window's image, or a texture that is copied to it.
///
/// Toys, egui and tone mappers write colours that are already encoded, and egui blends them so. An sRGB image would
/// encode them again, so on a window that offers no other they are drawn aside and copied bit for bit.
pub(super) struct Canvas {
    pub format: Format,
    aside: Option<Texture>,
}

impl Canvas {
    pub fn new(window_format: Format) -> Self {
        Self { format: window_format.linear(), aside: None }
    }

    /// A frame that is `read_back` is drawn aside too, since a window's image may not be readable.
    pub fn target(&mut self, device: &mut Device, image: Texture, read_back: bool) -> Result<Texture> {
        let wanted = device.texture_info(image)?;
        let direct = wanted.format == self.format && !read_back;
        let fits = |texture| device.texture_info(texture).is_ok_and(|info| info.mip_size(0) == wanted.mip_size(0));
        if let Some(stale) = self.aside.take_if(|texture| direct || !fits(*texture)) {
            device.destroy_texture(stale);
        }
        if !direct && self.aside.is_none() {
            let description = TextureDescription::new("canvas", self.format, wanted.width, wanted.height);
            self.aside = Some(device.create_texture(&description.usage(TextureUsage::TARGET))?);
        }
        Ok(self.aside.unwrap_or(image))
    }

    pub fn show(&self, device: &mut Device, image: Texture) -> Result<()> {
        let Some(aside) = self.aside else { return Ok(()) };
        if device.texture_info(image)?.format.is_srgb() {
            device.copy_texture(aside, image)
        } else {
            device.blit(aside, image, Filter::Nearest)
        }
    }
}

#[cfg(test)]
mod tests {
    use vulkiln_device::{ColorTarget, RenderTargets};
    use vulkiln_testing::{Needs, gpu_test};

    use super::*;

    #[test]
    fn a_colour_is_stored_alike_in_every_kind_of_window() {
        gpu_test(Needs::new(), |device| {
            for format in [Format::Rgba8Srgb, Format::Rgba8Unorm] {
                let mut canvas = Canvas::new(format);
                for side in [4, 8] {
                    let description = TextureDescription::new("window", format, side, side).usage(TextureUsage::TARGET);
                    let image = device.create_texture(&description).unwrap();
                    let target = ColorTarget::clear(canvas.target(device, image, false).unwrap(), [0.2, 0.4, 0.6, 1.0]);
                    device.render_pass(&RenderTargets::new("clear").color(target), |_| {}).unwrap();
                    canvas.show(device, image).unwrap();
                    assert_eq!(device.read_texture(image).unwrap(), [51, 102, 153, 255].repeat((side * side) as usize));
                }
            }
        });
    }
}
