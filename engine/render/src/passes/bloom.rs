//! The glow around what is brighter than white: a chain of ever smaller pictures, gathered back up.

use vulkiln_device::{Blend, ColorTarget, Result, Texture, TextureView};

use crate::context::{Context, Effect, HDR, Target};

/// The smallest level has at least this many rows, so that the glow has the same reach at any resolution.
const SMALLEST: u32 = 8;

pub(crate) fn run(context: &mut Context, source: Texture, size: [u32; 2]) -> Result<Option<TextureView>> {
    let down = Effect::new("post/bloom_down.frag", HDR);
    let up = Effect::new("post/bloom_up.frag", HDR).blend(Blend::PREMULTIPLIED);
    let [Some(first), Some(down), Some(up)] = [down.flag("FIRST", true), down, up].map(|effect| context.effect(effect))
    else {
        return Ok(None);
    };
    let (size, linear) = (size.map(|side| side.div_ceil(2)), context.linear);
    let mips = (size[0].min(size[1]) / SMALLEST).max(1).ilog2() + 1;
    let chain = context.target(Target { mips, ..Target::new("bloom", HDR, size) })?;
    let mut step = |from: TextureView, to, pipeline| {
        context.fill("bloom", to, pipeline, |pass| pass.set("source", from.sampled(linear)))
    };
    step(source.into(), ColorTarget::overwrite(chain.mip(0)), &first)?;
    for mip in 1..mips {
        step(chain.mip(mip - 1), ColorTarget::overwrite(chain.mip(mip)), &down)?;
    }
    for mip in (1..mips).rev() {
        step(chain.mip(mip), ColorTarget::keep(chain.mip(mip - 1)), &up)?;
    }
    Ok(Some(chain.mip(0)))
}
