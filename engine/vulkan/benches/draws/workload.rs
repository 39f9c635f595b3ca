//! What each API is asked to draw, and how that is timed.

use std::time::Duration;

pub const DRAWS: usize = 10_000;
/// Of materials, and of meshes.
pub const COUNT: usize = 256;
pub const SIDE: u32 = 16;
pub const IN_FLIGHT: usize = 2;
const DRAWS_PER_PIPELINE: usize = 16;
const FRAMES: usize = 60;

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
    /// Records a frame and submits it. It waits only while the GPU is more than [`IN_FLIGHT`] frames behind.
    fn frame(&mut self, changes: Changes);
}

/// Prints, for each workload, the median of the nanoseconds that the calling thread runs for each draw. That includes
/// freeing the commands of earlier frames, and leaves out waiting.
pub fn measure(api: &mut dyn Api) {
    for changes in Changes::ALL {
        let mut times: [Duration; FRAMES] = std::array::from_fn(|_| {
            let before = thread_time();
            api.frame(changes);
            thread_time() - before
        });
        times.sort_unstable();
        println!("{}", times[FRAMES / 2].as_secs_f64() * 1e9 / DRAWS as f64);
    }
}

/// How long this thread has run.
fn thread_time() -> Duration {
    // The kernel brings the figure up to date only when it schedules.
    std::thread::yield_now();
    let figures = std::fs::read_to_string("/proc/thread-self/schedstat").expect("Linux keeps scheduler statistics");
    Duration::from_nanos(figures.split(' ').next().and_then(|first| first.parse().ok()).expect("they are numbers"))
}
