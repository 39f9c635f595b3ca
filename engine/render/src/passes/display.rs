//! From radiance to the finished picture: bloom, tone mapping, grading and FXAA.

use vulkiln_device::{ColorTarget, Device, Format, Result, Texture, TextureDescription};

use super::bloom;
use crate::context::{Context, Effect, Target, clear_to_black};
use crate::{AntiAliasing, ColorTable, DebugView, Settings, ToneMap};

const BEFORE_FXAA: Format = Format::Rgba8Unorm;

#[derive(Default)]
pub(crate) struct Display {
    /// What the last frame was drawn with, which serves while the pipelines of a new choice are building.
    shown: Option<Choice>,
    table: Option<(ColorTable, Texture)>,
}

#[derive(Clone, Copy)]
struct Choice {
    format: Format,
    tone_map: ToneMap,
    bloom: bool,
    grading: bool,
    fxaa: bool,
}

impl Choice {
    fn effects(self) -> (Effect, Option<Effect>) {
        let effect = match self.fxaa {
            true => Effect::new("post/display.frag", BEFORE_FXAA).flag("PREMULTIPLY", true),
            false => Effect::for_display("post/display.frag", self.format),
        };
        let curve = match self.tone_map {
            ToneMap::Neutral => "tone_map_neutral",
            ToneMap::Aces => "tone_map_aces",
            ToneMap::Agx => "tone_map_agx",
            ToneMap::None => "tone_map_none",
        };
        let effect = effect.define("TONE_MAP", curve).flag("BLOOM", self.bloom).flag("GRADING", self.grading);
        (effect, self.fxaa.then(|| Effect::for_display("post/fxaa.frag", self.format)))
    }

    fn is_built(self, context: &mut Context) -> bool {
        let (first, second) = self.effects();
        context.effect(first).is_some() & second.is_none_or(|effect| context.effect(effect).is_some())
    }
}

impl Display {
    pub fn run(
        &mut self,
        context: &mut Context,
        settings: &Settings,
        source: Option<Texture>,
        target: Texture,
    ) -> Result<()> {
        let info = context.device.texture_info(target)?;
        let (lit, size) = (settings.debug_view == DebugView::None, [info.width, info.height]);
        let wanted = Choice {
            format: info.format,
            tone_map: if lit { settings.tone_map } else { ToneMap::None },
            bloom: lit && settings.bloom,
            grading: lit && settings.grading.is_some(),
            fxaa: settings.anti_aliasing == AntiAliasing::Fxaa,
        };
        if wanted.is_built(context) {
            self.shown = Some(wanted);
        }
        let (Some(shown), Some(source)) = (self.shown.filter(|shown| shown.format == info.format), source) else {
            return clear_to_black(context.device, target);
        };
        if let Some(table) = &settings.grading {
            self.upload_table(context.device, table)?;
        }
        let bloom = if wanted.bloom { bloom::run(context, source, size)? } else { None };
        let no_bloom = (shown.bloom && bloom.is_none()).then(|| context.plain([0.0; 4])).transpose()?;

        let (first, second) = shown.effects();
        let (Some(first), fxaa) = (context.effect(first), second.and_then(|effect| context.effect(effect))) else {
            return clear_to_black(context.device, target);
        };
        let between =
            fxaa.as_ref().map(|_| context.target(Target::new("before FXAA", BEFORE_FXAA, size))).transpose()?;
        let (linear, nearest) = (context.linear, context.nearest);
        context.fill("display", ColorTarget::overwrite(between.unwrap_or(target)), &first, |pass| {
            pass.set("source", source.sampled(nearest));
            if let Some(bloom) = bloom.or(no_bloom.map(Into::into)) {
                pass.set("bloom", bloom.sampled(linear));
            }
            if let Some((_, table)) = &self.table {
                pass.set("color_table", table.sampled(linear));
            }
        })?;
        let (Some(fxaa), Some(between)) = (fxaa, between) else { return Ok(()) };
        context.fill("fxaa", ColorTarget::overwrite(target), &fxaa, |pass| pass.set("source", between.sampled(linear)))
    }

    fn upload_table(&mut self, device: &mut Device, table: &ColorTable) -> Result<()> {
        if self.table.as_ref().is_none_or(|(uploaded, _)| uploaded != table) {
            self.destroy(device);
            let texture = device.create_texture(&TextureDescription::volume(
                "grading",
                Format::Rgb10A2Unorm,
                [table.size(); 3],
            ))?;
            self.table = Some((table.clone(), texture));
            device.write_texture(texture, table.bytes())?;
        }
        Ok(())
    }

    pub fn destroy(&mut self, device: &mut Device) {
        if let Some((_, texture)) = self.table.take() {
            device.destroy_texture(texture);
        }
    }
}
