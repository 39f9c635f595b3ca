//! Plays a game in a window for a long time, with reloads, resizes and levels that come and go: `soak MINUTES`.
//!
//! It prints what the process holds after each round, and fails if that grows after the first third of the run.

#[path = "../../tests/programs/busy.rs"]
mod busy;

use std::alloc::System;
use std::fs;
use std::time::{Duration, Instant};

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use vulkiln::app::Error;
use vulkiln::prelude::*;

use crate::busy::Busy;

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const LEVEL: &str = "scenes/courtyard.toml";
const SIZES: [[u32; 2]; 4] = [[200, 120], [97, 143], [256, 64], [160, 120]];

/// What allocators and drivers keep for reuse comes and goes within this.
const SLACK: f64 = 1.03;

/// Frames between two steps of a round, once all is built.
const SETTLING: u32 = 6;

#[derive(Clone, Copy, Debug, Default)]
struct Held {
    /// Without mapped files, which the system may drop at any time and so hide a leak.
    resident_kilobytes: u64,
    /// What Rust code has allocated, and so without the driver and the layer.
    heap_bytes: u64,
    gpu_bytes: u64,
    objects: u64,
    files: u64,
    threads: u64,
}

struct Soak {
    game: Busy,
    level: Option<Entity>,
    step: usize,
    quiet_frames: u32,
    frames: u64,
    rounds: Vec<Held>,
    end: Instant,
}

impl Soak {
    fn act(&mut self, context: &mut Context) -> Result {
        let (round, folder) = (self.rounds.len(), context.assets.folder().to_owned());
        let save = |color: &str| fs::write(folder.join(busy::SURFACE), busy::surface(color));
        match self.step {
            0 => self.level = Some(context.world.spawn((context.assets.load::<SceneFile>(LEVEL),))),
            // Code that has never been seen, a mistake, and new numbers.
            1 => save(&format!("tint * float(ivec2(s.uv * 9.0).x == {round} || s.uv.y > s.position[{}])", round % 3))?,
            2 => save(&format!("mistake{round}"))?,
            3 => save(&format!("tint * 0.{round}"))?,
            4 => {
                let level = folder.join(LEVEL);
                let text = fs::read_to_string(&level)?;
                let own = text.split("[entities.added").next().unwrap_or_default();
                fs::write(
                    level,
                    format!("{own}[entities.added{round}]\nshape = {{ kind = \"sphere\", radius = 0.1{round} }}\n"),
                )?;
            }
            5 => self.level.take().into_iter().for_each(|level| context.world.despawn(level)),
            6 => {}
            _ => return self.end_round(context),
        }
        let [width, height] = SIZES[if self.step < 6 { (round + self.step) % SIZES.len() } else { 3 }];
        context.window.request_size(width, height);
        self.step += 1;
        Ok(())
    }

    fn end_round(&mut self, context: &mut Context) -> Result {
        let (status, counts) = (fs::read_to_string("/proc/self/status")?, context.device.object_counts());
        let field = |name| status.lines().find_map(|it| it.strip_prefix(name)?.split_whitespace().next()?.parse().ok());
        let kinds = [counts.buffers, counts.textures, counts.views, counts.samplers, counts.set_layouts, counts.sets];
        let heap = HEAP.stats();
        let held = Held {
            resident_kilobytes: field("RssAnon:").unwrap_or(0),
            heap_bytes: (heap.bytes_allocated - heap.bytes_deallocated) as u64,
            gpu_bytes: counts.bytes,
            objects: kinds.into_iter().chain([counts.pipelines, counts.pipeline_libraries]).sum(),
            files: fs::read_dir("/proc/self/fd")?.count() as u64,
            threads: field("Threads:").unwrap_or(0),
        };
        println!("round {}, frame {}: {held:?}", self.rounds.len(), self.frames);
        self.rounds.push(held);
        self.step = 0;
        if Instant::now() < self.end || self.rounds.len() < 6 {
            return Ok(());
        }
        context.exit();
        self.judge()
    }

    /// Compares the most in the second third with the most in the last.
    fn judge(&self) -> Result {
        let (earlier, later) = self.rounds[self.rounds.len() / 3..].split_at(self.rounds.len() / 3);
        type Measure = (&'static str, fn(&Held) -> u64, f64);
        let measures: [Measure; 6] = [
            ("resident kB", |it| it.resident_kilobytes, SLACK),
            ("heap bytes", |it| it.heap_bytes, SLACK),
            ("GPU bytes", |it| it.gpu_bytes, SLACK),
            ("Vulkan objects", |it| it.objects, SLACK),
            ("open files", |it| it.files, 1.0),
            ("threads", |it| it.threads, 1.0),
        ];
        let mut grown = Vec::new();
        for (name, measure, slack) in measures {
            let [before, after] = [earlier, later].map(|rounds| rounds.iter().map(measure).max().unwrap_or(0));
            println!("{name}: {before}, then {after}");
            grown.extend((after as f64 > before as f64 * slack).then_some(name));
        }
        if grown.is_empty() { Ok(()) } else { Err(Error::new(format!("these have grown: {}", grown.join(", ")))) }
    }
}

impl Game for Soak {
    fn update(&mut self, context: &mut Context) -> Result {
        if self.quiet_frames >= SETTLING {
            self.quiet_frames = 0;
            self.act(context)?;
        }
        self.game.update(context)
    }

    fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        let is_quiet = context.pipelines.is_idle() && !context.assets.is_loading();
        (self.quiet_frames, self.frames) = (if is_quiet { self.quiet_frames + 1 } else { 0 }, self.frames + 1);
        self.game.draw(context, target)
    }
}

fn main() -> Result {
    let minutes: u64 = std::env::args().nth(1).unwrap_or_default().parse()?;
    let folder = tempfile::tempdir()?;
    busy::write_assets(folder.path());
    let app = App::new("Soak").size(160, 120).hot_reload(true).inspector(true).asset_folder(folder.path());
    app.cache_folder(Some(folder.path().join("cache"))).try_run(|context| {
        let (game, end) = (Busy::start(context)?, Instant::now() + Duration::from_secs(60 * minutes));
        Ok(Soak { game, level: None, step: 0, quiet_frames: 0, frames: 0, rounds: Vec::new(), end })
    })
}
