//! From radiance to the finished picture: bloom, tone mapping, grading and FXAA, with users' effects on either side.

use vulkiln_device::{ColorTarget, Device, Format, Pipeline, Result, Texture, TextureDescription, TextureView};

use super::bloom;
use super::effects::{Effects, Place};
use super::forward::Shaded;
use crate::context::{Context, Effect, HDR, Target, clear_to_black};
use crate::view::View;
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
    /// Whether effects follow, and so the picture goes to the target by way of them.
    late_effects: bool,
}

/// The pipelines of a choice.
struct Steps {
    tone_map: Pipeline,
    fxaa: Option<Pipeline>,
    output: Option<Pipeline>,
}

impl Choice {
    /// `None` while any is building.
    fn steps(self, context: &mut Context) -> Option<Steps> {
        let format = if self.late_effects { HDR } else { self.format };
        let tone_map = match self.fxaa {
            true => Effect::new("post/display.frag", BEFORE_FXAA).flag("PREMULTIPLY", true),
            false => Effect::for_display("post/display.frag", format),
        };
        let curve = match self.tone_map {
            ToneMap::Neutral => "tone_map_neutral",
            ToneMap::Aces => "tone_map_aces",
            ToneMap::Agx => "tone_map_agx",
            ToneMap::None => "tone_map_none",
        };
        let tone_map =
            context.effect(tone_map.define("TONE_MAP", curve).flag("BLOOM", self.bloom).flag("GRADING", self.grading));
        let fxaa = self.fxaa.then(|| context.effect(Effect::for_display("post/fxaa.frag", format)));
        let output = self.late_effects.then(|| context.effect(Effect::for_display("post/output.frag", self.format)));
        let built = |step: Option<Option<Pipeline>>| step.map_or(Some(None), |pipeline| pipeline.map(Some));
        Some(Steps { tone_map: tone_map?, fxaa: built(fxaa)?, output: built(output)? })
    }
}

impl Display {
    pub fn run(
        &mut self,
        context: &mut Context,
        settings: &Settings,
        effects: &Effects,
        view: &View,
        shaded: Option<Shaded>,
        target: Texture,
    ) -> Result<()> {
        let (format, lit) = (context.device.texture_info(target)?.format, settings.debug_view == DebugView::None);
        let wanted = Choice {
            format,
            tone_map: if lit { settings.tone_map } else { ToneMap::None },
            bloom: lit && settings.bloom,
            grading: lit && settings.grading.is_some(),
            fxaa: settings.anti_aliasing == AntiAliasing::Fxaa,
            late_effects: lit && effects.has_any(Place::AfterToneMap),
        };
        if wanted.steps(context).is_some() {
            self.shown = Some(wanted);
        }
        let shown = self.shown.filter(|shown| shown.format == format);
        let (Some(shown), Some(steps), Some(shaded)) = (shown, shown.and_then(|shown| shown.steps(context)), shaded)
        else {
            return clear_to_black(context.device, target);
        };
        if let Some(table) = &settings.grading {
            self.upload_table(context.device, table)?;
        }
        let source = if lit { effects.run(context, Place::BeforeToneMap, view, shaded)? } else { shaded.radiance };
        let bloom = if wanted.bloom { bloom::run(context, source, view.size)? } else { None };
        let no_bloom = (shown.bloom && bloom.is_none()).then(|| context.plain([0.0; 4])).transpose()?;
        let bloom = bloom.or(no_bloom.map(Into::into));

        let Some(output) = &steps.output else { return self.tone_map(context, &steps, source, bloom, view, target) };
        let radiance = context.transient(Target::new("tone-mapped", HDR, view.size))?;
        self.tone_map(context, &steps, source, bloom, view, radiance)?;
        context.release(source);
        let last =
            effects.run(context, Place::AfterToneMap, view, Shaded { radiance, ..shaded })?.sampled(context.nearest);
        context.fill("output", ColorTarget::overwrite(target), output, |pass| pass.set("source", last))
    }

    fn tone_map(
        &self,
        context: &mut Context,
        steps: &Steps,
        source: Texture,
        bloom: Option<TextureView>,
        view: &View,
        target: Texture,
    ) -> Result<()> {
        let between = steps
            .fxaa
            .as_ref()
            .map(|_| context.transient(Target::new("before FXAA", BEFORE_FXAA, view.size)))
            .transpose()?;
        let (linear, nearest) = (context.linear, context.nearest);
        context.fill("display", ColorTarget::overwrite(between.unwrap_or(target)), &steps.tone_map, |pass| {
            pass.set("source", source.sampled(nearest));
            if let Some(bloom) = bloom {
                pass.set("bloom", bloom.sampled(linear));
            }
            if let Some((_, table)) = &self.table {
                pass.set("color_table", table.sampled(linear));
            }
        })?;
        let (Some(fxaa), Some(between)) = (&steps.fxaa, between) else { return Ok(()) };
        context.fill("fxaa", ColorTarget::overwrite(target), fxaa, |pass| pass.set("source", between.sampled(linear)))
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
