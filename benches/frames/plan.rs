//! What both engines do in a frame benchmark, and how it is timed. It goes by frames and not by the clock, so both draw
//! the same pictures however long they take.

use std::path::PathBuf;
use std::time::Instant;

pub const SIZE: [u32; 2] = [1280, 720];
pub const SHADOW_SIZE: u32 = 2048;
pub const CASCADES: u32 = 4;
pub const SHADOW_DISTANCE: f32 = 150.0;
const WARM_UP: usize = 10;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Motion {
    Still,
    Camera,
    /// The camera moves too.
    Objects,
}

pub struct Plan {
    pub scene: PathBuf,
    motion: Motion,
    frames: usize,
    starts: Vec<Instant>,
}

impl Plan {
    /// From `SCENE still|camera|objects FRAMES`, or else the process ends.
    pub fn from_arguments() -> Self {
        let mut arguments = std::env::args_os().skip(1);
        let mut parse = || {
            let scene = std::fs::canonicalize(arguments.next()?).ok()?;
            let motion = match arguments.next()?.to_str()? {
                "still" => Motion::Still,
                "camera" => Motion::Camera,
                "objects" => Motion::Objects,
                _ => return None,
            };
            let frames = arguments.next()?.to_str()?.parse().ok().filter(|&frames| frames > WARM_UP)?;
            Some(Self { scene, motion, frames, starts: Vec::with_capacity(frames + 1) })
        };
        parse().unwrap_or_else(|| {
            eprintln!("usage: SCENE.glb still|camera|objects FRAMES, of which the first {WARM_UP} are not measured");
            std::process::exit(2)
        })
    }

    /// Call it once in each frame from the first complete one on. At the end it prints the median and the mean of the
    /// frames' milliseconds, and returns true.
    pub fn count_frame(&mut self) -> bool {
        self.starts.push(Instant::now());
        if self.starts.len() == self.frames + 1 {
            let intervals = self.starts[WARM_UP..].windows(2).map(|pair| (pair[1] - pair[0]).as_secs_f64() * 1e3);
            let mut times: Vec<f64> = intervals.collect();
            times.sort_by(f64::total_cmp);
            println!("{} {}", times[times.len() / 2], times.iter().sum::<f64>() / times.len() as f64);
        }
        self.starts.len() > self.frames
    }

    /// How far the camera has gone along -Z, and the angle by which it has turned about Y: a run at 60 frames a second.
    pub fn camera(&self) -> Option<(f32, f32)> {
        let frame = self.starts.len() as f32;
        (self.motion >= Motion::Camera).then(|| (0.1 * frame, 0.3 * (0.04 * frame).sin()))
    }

    /// Whether the mesh of the glTF node with this index moves.
    pub fn moves(&self, node: usize) -> bool {
        self.motion == Motion::Objects && node % 10 == 5
    }

    /// How far above its own place such a node is.
    pub fn lift(&self, node: usize) -> f32 {
        0.5 + 0.5 * (0.1 * self.starts.len() as f32 + node as f32).sin()
    }
}
