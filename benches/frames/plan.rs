//! What both engines do in a frame benchmark, and how it is timed. It goes by frames and not by the clock, so both draw
//! the same pictures however long they take.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

pub const SIZE: [u32; 2] = [1280, 720];
pub const SHADOW_SIZE: u32 = 2048;
pub const CASCADES: u32 = 4;
pub const SHADOW_DISTANCE: f32 = 150.0;
/// The seconds of the game that a frame stands for.
pub const STEP: f32 = 1.0 / 60.0;
const WARM_UP: usize = 10;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Motion {
    Still,
    Camera,
    /// The camera moves too.
    Objects,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Load {
    Scene,
    Sprites,
    Characters,
    Bodies,
    Particles,
}

pub struct Plan {
    pub load: Load,
    /// The scene, the sprites' sheet or the character.
    pub file: PathBuf,
    /// The folders in `/proc` of the threads whose CPU time is the engine's own.
    pub engine_threads: Vec<PathBuf>,
    motion: Motion,
    frames: usize,
    starts: Vec<Instant>,
    cpu_when_warm: [f64; 2],
}

impl Plan {
    /// From `LOAD still|camera|objects FRAMES`, or else the process ends. `root` is that of the checkout.
    pub fn from_arguments(root: &str) -> Self {
        let mut arguments = std::env::args_os().skip(1);
        let mut parse = || {
            let (name, root) = (arguments.next()?, Path::new(root));
            let (load, file) = match name.to_str() {
                Some("sprites") => (Load::Sprites, root.join("examples/arcade/assets/sprites.png")),
                Some("characters") => (Load::Characters, root.join("examples/platformer/assets/robot.glb")),
                Some("bodies") => (Load::Bodies, root.into()),
                Some("particles") => (Load::Particles, root.into()),
                _ => (Load::Scene, name.into()),
            };
            let motion = match arguments.next()?.to_str()? {
                "still" => Motion::Still,
                "camera" => Motion::Camera,
                "objects" => Motion::Objects,
                _ => return None,
            };
            let frames = arguments.next()?.to_str()?.parse().ok().filter(|&frames| frames > WARM_UP)?;
            let (file, starts) = (fs::canonicalize(file).ok()?, Vec::with_capacity(frames + 1));
            Some(Self { load, file, engine_threads: Vec::new(), motion, frames, starts, cpu_when_warm: [0.0; 2] })
        };
        parse().unwrap_or_else(|| {
            eprintln!("usage: SCENE.glb|sprites|characters|bodies|particles still|camera|objects FRAMES");
            eprintln!("The first {WARM_UP} frames are not measured.");
            std::process::exit(2)
        })
    }

    /// Call it once in each frame from the first complete one on. At the end it returns true, and prints a frame's
    /// milliseconds: the median, the mean, the CPU time of all threads, and that of the engine's.
    pub fn count_frame(&mut self) -> bool {
        if self.starts.len() == WARM_UP {
            self.cpu_when_warm = self.cpu_milliseconds();
        }
        self.starts.push(Instant::now());
        if self.starts.len() == self.frames + 1 {
            let intervals = self.starts[WARM_UP..].windows(2).map(|pair| (pair[1] - pair[0]).as_secs_f64() * 1e3);
            let mut times: Vec<f64> = intervals.collect();
            times.sort_by(f64::total_cmp);
            let (count, cpu) = (times.len() as f64, self.cpu_milliseconds());
            let [all, engine] = [0, 1].map(|index| (cpu[index] - self.cpu_when_warm[index]) / count);
            println!("{:.3} {:.3} {all:.3} {engine:.3}", times[times.len() / 2], times.iter().sum::<f64>() / count);
        }
        self.starts.len() > self.frames
    }

    /// How long all threads, and the engine's, have run. Unlike a clock it leaves out their waits for a core.
    fn cpu_milliseconds(&self) -> [f64; 2] {
        let of = |thread: &Path| {
            let figures = fs::read_to_string(thread.join("schedstat")).unwrap_or_default();
            figures.split(' ').next().and_then(|nanoseconds| nanoseconds.parse().ok()).unwrap_or(0.0) / 1e6
        };
        let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        [threads.map(|thread| of(&thread.path())).sum(), self.engine_threads.iter().map(|thread| of(thread)).sum()]
    }

    /// Whether sprites, characters, bodies and particles move.
    pub fn is_playing(&self) -> bool {
        self.motion == Motion::Objects
    }

    /// How far the camera has gone along -Z, and the angle by which it has turned about Y: a run at 60 frames a second.
    pub fn camera(&self) -> Option<(f32, f32)> {
        let frame = self.starts.len() as f32;
        (self.motion >= Motion::Camera).then(|| (0.1 * frame, 0.3 * (0.04 * frame).sin()))
    }

    /// Whether the mesh of the glTF node with this index moves.
    pub fn moves(&self, node: usize) -> bool {
        self.is_playing() && node % 10 == 5
    }

    /// How far above its own place such a node is.
    pub fn lift(&self, node: usize) -> f32 {
        0.5 + 0.5 * (0.1 * self.starts.len() as f32 + node as f32).sin()
    }
}
