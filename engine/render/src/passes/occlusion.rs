//! Ambient occlusion from the depth buffer, at half the resolution.

use glam::IVec2;
use vulkiln_device::{ColorTarget, Format, Result, Texture};

use crate::context::{Context, Effect, Target};
use crate::view::View;

const FORMAT: Format = Format::Rg16Float;

pub(crate) fn run(context: &mut Context, view: &View, depth: Texture) -> Result<Option<Texture>> {
    let effects =
        ["post/occlusion.frag", "post/occlusion_blur.frag"].map(|file| context.effect(Effect::new(file, FORMAT)));
    let [Some(trace), Some(blur)] = effects else { return Ok(None) };
    let (size, nearest) = (view.size.map(|side| side.div_ceil(2)), context.nearest);
    let result = context.transient(Target::new("occlusion", FORMAT, size))?;
    let half_blurred = context.transient(Target::new("half-blurred occlusion", FORMAT, size))?;
    context.fill("occlusion", ColorTarget::overwrite(result), &trace, |pass| {
        pass.set_data("view", &view.block);
        pass.set("depth_buffer", depth.sampled(nearest));
    })?;
    for (from, to, axis) in [(result, half_blurred, IVec2::X), (half_blurred, result, IVec2::Y)] {
        context.fill("occlusion", ColorTarget::overwrite(to), &blur, |pass| {
            pass.push_constants(&axis);
            pass.set("source", from.sampled(nearest));
        })?;
    }
    Ok(Some(result))
}
