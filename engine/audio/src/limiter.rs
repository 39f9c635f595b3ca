//! Turns the mix down while it is too loud, which sounds far better than clipping it.

use kira::Frame;
use kira::effect::Effect;
use kira::info::Info;

const RELEASE_SECONDS: f64 = 0.1;

/// It leaves a mix that stays within full scale exactly as it is.
#[derive(Default)]
pub(crate) struct Limiter {
    peak: f32,
}

impl Effect for Limiter {
    fn process(&mut self, frames: &mut [Frame], seconds: f64, _: &Info) {
        let decay = (-seconds / RELEASE_SECONDS).exp() as f32;
        for frame in frames {
            self.peak = (self.peak * decay).max(frame.left.abs()).max(frame.right.abs()).max(1.0);
            *frame /= self.peak;
        }
    }
}
