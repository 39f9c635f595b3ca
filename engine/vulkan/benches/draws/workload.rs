//! What each API is asked to draw, and how that is timed.

use std::time::{Duration, Instant};

pub const DRAWS: usize = 10_000;
/// Of materials, and of meshes.
pub const COUNT: usize = 256;
pub const SIDE: u32 = 16;
const DRAWS_PER_PIPELINE: usize = 16;
const FRAMES: usize = 100;

/// What changes between draws.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Changes {
    Nothing,
    Material,
    /// The vertex and index buffers too, and now and then the pipeline.
    Everything,
}

/// What to bind before a draw.
pub struct Step {
    pub pipeline: Option<usize>,
    pub material: Option<usize>,
    pub mesh: Option<usize>,
}

impl Changes {
    pub const ALL: [Changes; 3] = [Changes::Nothing, Changes::Material, Changes::Everything];

    pub fn steps(self) -> impl Iterator<Item = Step> {
        (0..DRAWS).map(move |draw| {
            let when = |least, value| (draw == 0 || self >= least).then_some(value);
            let pipeline = when(Changes::Everything, draw / DRAWS_PER_PIPELINE % 2);
            Step {
                pipeline: pipeline.filter(|_| draw % DRAWS_PER_PIPELINE == 0),
                material: when(Changes::Material, draw % COUNT),
                mesh: when(Changes::Everything, draw * 7 % COUNT),
            }
        })
    }
}

pub trait Api {
    /// Records a frame and submits it.
    fn frame(&mut self, changes: Changes);
    fn wait(&mut self);
}

/// For each API, the median of the nanoseconds per draw. They take turns frame by frame, and waiting is not counted.
pub fn measure<const N: usize>(mut apis: [&mut dyn Api; N], changes: Changes) -> [f64; N] {
    let mut times: [Vec<Duration>; N] = std::array::from_fn(|_| Vec::new());
    for _ in 0..FRAMES {
        for (api, times) in apis.iter_mut().zip(&mut times) {
            let start = Instant::now();
            api.frame(changes);
            times.push(start.elapsed());
            api.wait();
        }
    }
    times.map(|mut times| {
        times.sort_unstable();
        times[FRAMES / 2].as_secs_f64() * 1e9 / DRAWS as f64
    })
}
