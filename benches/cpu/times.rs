//! The VM's frame times beside a driver's, and the time to a pixel's trace. Run it with `benches/cpu/run`.

use std::time::Instant;

use vulkiln::app::{CpuViewer, Viewer, ViewerOptions};
use vulkiln::prelude::*;

const TOYS: [&str; 3] = ["examples/toys/vase.frag", "examples/toys/bulb.frag", "examples/toys/clouds.frag"];
const FRAME: [u32; 2] = [1280, 720];
/// A trace in a window waits for one frame. At this size a software driver does not hide the rest.
const TRACED_FRAME: [u32; 2] = [320, 240];
const ROUNDS: usize = 9;
const LARGEST_RATIO: f64 = 5.0;
const LONGEST_TRACE: f64 = 100.0;

/// In milliseconds, after a first round that builds and warms.
fn median_time(mut work: impl FnMut() -> Result) -> Result<f64> {
    work()?;
    let timed = |_| {
        let start = Instant::now();
        work().map(|()| start.elapsed().as_secs_f64() * 1e3)
    };
    let mut times = (0..ROUNDS).map(timed).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[ROUNDS / 2])
}

fn app([width, height]: [u32; 2]) -> App {
    App::new("CPU benchmark").size(width, height).asset_folder("").hot_reload(false)
}

fn options(file: &str, effect: Option<&str>) -> ViewerOptions {
    let mut options = ViewerOptions::default();
    (options.file, options.effects) = (Some(file.into()), effect.into_iter().map(Into::into).collect());
    options
}

fn on_driver(options: ViewerOptions, size: [u32; 2]) -> Result<Headless<Viewer>> {
    let mut run = app(size).headless(|_| Viewer::new(options))?;
    run.update(0.0)?;
    Ok(run)
}

fn frames(toy: &str) -> Result<bool> {
    let mut run = on_driver(options(toy, None), FRAME)?;
    let driver = median_time(|| run.picture().map(drop))?;
    let mut viewer = CpuViewer::new(&app(FRAME), options(toy, None), Vec::new(), 0.0)?;
    let own = median_time(|| viewer.update(0.0).and_then(|()| viewer.picture()).map(drop))?;
    println!("{toy}: {own:.0} ms on the VM, {driver:.0} ms on the driver, ratio {:.2}", own / driver);
    Ok(own <= LARGEST_RATIO * driver)
}

fn trace(file: &str, effect: Option<&str>) -> Result<bool> {
    let (mut run, mut steps) = (on_driver(options(file, effect), TRACED_FRAME)?, 0);
    let whole = median_time(|| {
        let report = run.debug_pixel(TRACED_FRAME.map(|side| side / 2))?;
        let traces = report.traces.iter().map(|run| run.trace.as_ref().map_err(vulkiln::app::Error::new));
        steps = traces.map(|trace| Ok(trace?.steps().len())).sum::<Result<_>>()?;
        Ok(())
    })?;
    let frame = median_time(|| run.picture().map(drop))?;
    let name = effect.map_or(file.to_owned(), |effect| format!("{file} with {effect}"));
    println!("{name}: {steps} steps traced in {whole:.1} ms, of which the driver's frame takes {frame:.1} ms");
    Ok(whole <= LONGEST_TRACE)
}

fn main() -> Result<ExitCode> {
    let surface = "examples/surfaces/toon.surface";
    let traced = TOYS.map(|toy| (toy, None)).into_iter().chain([(surface, Some("examples/effects/outline.post"))]);
    let verdicts = TOYS.into_iter().map(frames).chain(traced.map(|(file, effect)| trace(file, effect)));
    Ok(if verdicts.collect::<Result<Vec<_>>>()?.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
