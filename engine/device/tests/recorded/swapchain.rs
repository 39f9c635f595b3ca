//! The swapchain against surfaces that behave as real window systems have been seen to.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use vulkiln_device::driver::*;
use vulkiln_device::testing::{Fault, Faults};

use super::*;

const PATIENCE: Duration = Duration::from_secs(60);

/// What the window system will answer, and what it has been asked.
struct Script {
    offer: SurfaceCapabilities,
    /// Answers that come before the ordinary ones.
    acquires: VecDeque<Result<Acquired>>,
    presents: VecDeque<Result<Presented>>,
    always_suboptimal: bool,
    blocked: bool,
    acquire_blocked: bool,
    faults: Faults,
    free: VecDeque<u32>,
    configs: Vec<SwapchainConfig>,
    shown: Vec<u32>,
    callers: Vec<ThreadId>,
    calls: u32,
    recreations: u32,
    dropped: bool,
}

#[derive(Clone)]
struct Window(Arc<Mutex<Script>>);

impl Window {
    fn script(&self) -> MutexGuard<'_, Script> {
        self.0.lock().unwrap()
    }

    fn call(&self) -> MutexGuard<'_, Script> {
        let mut script = self.script();
        script.calls += 1;
        script
    }

    fn wait_until(&self, done: impl Fn(&Script) -> bool) {
        let started = Instant::now();
        while !done(&self.script()) {
            assert!(started.elapsed() < PATIENCE, "it never happened");
            thread::sleep(Duration::from_millis(1));
        }
    }
}

struct ScriptedSurface(Window);

impl Surface for ScriptedSurface {
    fn capabilities(&mut self) -> Result<SurfaceCapabilities> {
        Ok(self.0.call().offer.clone())
    }

    fn configure(&mut self, config: &SwapchainConfig) -> Result<Option<Vec<SwapchainImage>>> {
        let mut script = self.0.call();
        script.configs.push(*config);
        script.free = (0..config.images).collect();
        let handle = |index: u32| (1 << 40) + u64::from(index);
        let image = |index| SwapchainImage {
            texture: RawTexture(handle(index)),
            view: RawView(handle(index)),
            rendered: RawSemaphore(index.into()),
        };
        Ok(Some((0..config.images).map(image).collect()))
    }

    fn acquire(&mut self, _: Duration) -> Result<Acquired> {
        self.0.script().callers.push(thread::current().id());
        self.0.wait_until(|script| !script.acquire_blocked);
        let mut script = self.0.call();
        let suboptimal = script.always_suboptimal;
        let answer = script.acquires.pop_front();
        answer.unwrap_or_else(|| {
            Ok(script.free.pop_front().map_or(Acquired::Timeout, |index| Acquired::Image { index, suboptimal }))
        })
    }

    fn present(&mut self, index: u32) -> Result<Presented> {
        self.0.wait_until(|script| !script.blocked);
        let mut script = self.0.call();
        script.callers.push(thread::current().id());
        assert!(!script.free.contains(&index), "an image was presented that was not acquired");
        // Images come back in no fixed order.
        if script.shown.len().is_multiple_of(3) {
            script.free.push_front(index)
        } else {
            script.free.push_back(index)
        }
        script.shown.push(index);
        let ordinary = if script.always_suboptimal { Presented::Suboptimal } else { Presented::Shown };
        script.presents.pop_front().unwrap_or(Ok(ordinary))
    }

    fn release(&mut self) {}

    fn recreate(&mut self) -> Result<()> {
        self.0.call().recreations += 1;
        Ok(())
    }
}

impl Drop for ScriptedSurface {
    fn drop(&mut self) {
        self.0.script().dropped = true;
    }
}

struct Game {
    swapchain: Swapchain,
    device: Device,
    driver: RecordingDriver,
    window: Window,
}

fn try_start(options: SwapchainOptions, prepare: impl FnOnce(&mut Script)) -> Result<Game> {
    let offer = SurfaceCapabilities {
        current_size: [640, 480],
        min_size: [1, 1],
        max_size: [4096, 4096],
        min_images: 2,
        max_images: 8,
        formats: vec![Format::Bgra8Srgb, Format::Bgra8Unorm],
        present_modes: vec![PresentMode::Fifo],
        copyable: true,
        readable: true,
    };
    let (acquires, presents, free, configs, shown, callers) = Default::default();
    let (always_suboptimal, blocked, acquire_blocked, faults, calls, recreations, dropped) = Default::default();
    let mut script = Script {
        offer,
        acquires,
        presents,
        always_suboptimal,
        blocked,
        acquire_blocked,
        faults,
        free,
        configs,
        shown,
        callers,
        calls,
        recreations,
        dropped,
    };
    prepare(&mut script);
    let (window, (driver, device)) = (Window(Arc::new(Mutex::new(script))), open());
    let surface = window.script().faults.surface(Box::new(ScriptedSurface(window.clone())));
    let swapchain = Swapchain::new(&device, surface, options)?;
    Ok(Game { swapchain, device, driver, window })
}

fn start(prepare: impl FnOnce(&mut Script)) -> Game {
    try_start(SwapchainOptions::new([640, 480]), prepare).unwrap()
}

impl Game {
    /// Draws a frame, if an image comes in time, and returns its size.
    fn try_frame(&mut self, timeout: Duration) -> Result<Option<[u32; 2]>> {
        let Some(image) = self.swapchain.next_image(&mut self.device, timeout)? else { return Ok(None) };
        let info = self.device.texture_info(image)?;
        self.device.render_pass(&RenderTargets::new("frame").color(ColorTarget::clear(image, [0.0; 4])), |_| {})?;
        self.swapchain.present(&mut self.device)?;
        Ok(Some([info.width, info.height]))
    }

    fn frames(&mut self, count: usize) -> Vec<[u32; 2]> {
        (0..count).map(|_| self.try_frame(PATIENCE).unwrap().expect("an image comes")).collect()
    }

    fn configs(&self) -> Vec<SwapchainConfig> {
        self.window.script().configs.clone()
    }
}

#[test]
fn frames_are_shown_from_another_thread_and_wait_on_their_own_images_semaphore() {
    let mut game = start(|_| {});
    game.frames(20);
    game.window.wait_until(|script| script.shown.len() == 20);
    let script = game.window.script();
    assert!(!script.callers.contains(&thread::current().id()));
    assert_eq!(game.driver.signals(), script.shown.iter().map(|&index| RawSemaphore(index.into())).collect::<Vec<_>>());
    assert_eq!(script.configs.len(), 1);
    let last = *game.driver.take_submissions()[19].texture_barriers.last().unwrap();
    assert_eq!((last.before, last.after), (Uses::COLOR_TARGET, Uses::PRESENT));
}

#[test]
fn a_surface_with_no_size_of_its_own_takes_the_windows_within_its_bounds() {
    let mut game = start(|script| script.offer.current_size = [u32::MAX; 2]);
    assert_eq!(game.frames(1), [[640, 480]]);
    // A scale factor of 1.25.
    game.swapchain.resize([800, 600]);
    assert_eq!(game.frames(1), [[800, 600]]);
    game.swapchain.resize([9000, 600]);
    assert_eq!(game.frames(1), [[4096, 600]]);
}

#[test]
fn the_image_count_respects_a_maximum_unless_it_is_zero() {
    for (least, most, expected) in [(2, 0, 3), (4, 0, 5), (2, 2, 2), (1, 8, 3)] {
        let mut game = start(|script| (script.offer.min_images, script.offer.max_images) = (least, most));
        game.frames(4);
        assert_eq!(game.configs()[0].images, expected);
    }
}

#[test]
fn a_rebuild_reads_the_capabilities_again_even_if_no_resize_was_reported() {
    let mut game = start(|_| {});
    game.frames(2);
    let mut script = game.window.script();
    (script.offer.current_size, script.offer.min_images) = ([100, 50], 5);
    script.presents.push_back(Ok(Presented::OutOfDate));
    drop(script);
    assert_eq!(game.frames(4)[3], [100, 50]);
    assert_eq!(game.configs().iter().map(|config| config.images).collect::<Vec<_>>(), [3, 6]);
}

#[test]
fn a_request_that_changes_nothing_rebuilds_nothing_and_loses_no_image() {
    let mut game = start(|script| script.offer.max_images = 2);
    for round in 0..6 {
        game.frames(1);
        game.swapchain.set_vsync(round % 2 == 1);
    }
    assert_eq!(game.configs().len(), 1);
}

#[test]
fn a_new_swapchain_can_be_out_of_date_at_once() {
    let mut game = start(|script| script.acquires.extend(vec![Ok(Acquired::OutOfDate); 3]));
    game.frames(3);
    assert_eq!(game.configs().len(), 4);
}

#[test]
fn a_surface_that_is_always_out_of_date_is_not_rebuilt_in_a_spin() {
    let started = Instant::now();
    let mut game = start(|script| script.acquires.extend(vec![Ok(Acquired::OutOfDate); 100_000]));
    assert_eq!(game.try_frame(Duration::from_millis(200)), Ok(None));
    let rebuilds = game.configs().len() as u128;
    assert!(rebuilds <= 2 + started.elapsed().as_millis() / 16, "{rebuilds} rebuilds");
}

#[test]
fn suboptimal_frames_are_shown_and_rebuild_only_what_would_differ() {
    let mut game = start(|script| script.always_suboptimal = true);
    game.frames(20);
    game.window.wait_until(|script| script.shown.len() == 20);
    assert_eq!(game.configs().len(), 1);
    game.window.script().offer.current_size = [320, 200];
    assert_eq!(game.frames(20)[19], [320, 200]);
    assert_eq!(game.configs().len(), 2);
}

#[test]
fn a_window_of_no_size_gets_no_frames_and_no_calls() {
    let mut game = try_start(SwapchainOptions::new([0, 480]), |_| {}).unwrap();
    for _ in 0..2 {
        let calls = game.window.script().calls;
        assert_eq!(game.try_frame(Duration::from_millis(150)), Ok(None));
        assert!(game.window.script().calls <= calls + 5);
        game.swapchain.resize([640, 480]);
        assert_eq!(game.frames(2), [[640, 480]; 2]);
        game.swapchain.resize([0, 0]);
    }
}

#[test]
fn a_minimised_surface_is_waited_out() {
    let mut game = start(|script| script.offer.current_size = [0, 0]);
    assert_eq!(game.try_frame(Duration::from_millis(50)), Ok(None));
    assert!(game.configs().is_empty());
    game.window.script().offer.current_size = [640, 480];
    assert_eq!(game.frames(1), [[640, 480]]);
}

#[test]
fn an_acquire_that_times_out_only_skips_a_frame() {
    let mut game = start(|script| script.acquires.extend(vec![Ok(Acquired::Timeout); 5]));
    game.frames(3);
    assert_eq!(game.configs().len(), 1);
}

#[test]
fn a_blocked_present_stops_neither_the_game_nor_its_end() {
    let mut game = start(|script| script.blocked = true);
    game.frames(2);
    for _ in 0..10 {
        assert_eq!(game.try_frame(Duration::from_millis(1)), Ok(None));
        game.swapchain.resize([640, 480]);
    }
    game.window.script().blocked = false;
    game.frames(3);
    game.window.wait_until(|script| script.shown.len() == 5);

    game.window.script().blocked = true;
    game.frames(1);
    let window = game.window.clone();
    drop(game);
    assert!(!window.script().dropped, "the surface is in use");
    window.script().blocked = false;
    window.wait_until(|script| script.dropped);
}

#[test]
fn work_behind_a_blocked_present_is_freed_only_by_the_presenting_thread() {
    let mut game = start(|script| script.blocked = true);
    game.frames(1);
    game.device.finish().unwrap();
    game.driver.stall(true);
    game.device.create_buffer(&BufferDescription::new("late", BufferUsage::VERTEX, 4)).unwrap();
    game.device.submit().unwrap();
    let (window, driver) = (game.window.clone(), game.driver.clone());
    drop(game);

    driver.stall(false);
    thread::sleep(Duration::from_millis(100));
    assert_eq!(driver.object_counts().buffers, 1, "something called the driver after the device was dropped");
    window.script().blocked = false;
    window.wait_until(|_| driver.object_counts().buffers == 0);
}

#[test]
fn an_acquire_that_ignores_its_timeout_does_not_stop_the_games_end() {
    let game = start(|script| script.acquire_blocked = true);
    let window = game.window.clone();
    window.wait_until(|script| !script.callers.is_empty());
    drop(game);
    window.script().acquire_blocked = false;
    window.wait_until(|script| script.dropped);
}

#[test]
fn a_fault_at_any_call_of_the_surface_ends_in_its_error() {
    for call in 0..16 {
        let game = try_start(SwapchainOptions::new([640, 480]), |script| {
            script.offer.current_size = [u32::MAX; 2];
            script.faults.at(call, Fault::OutOfHostMemory);
        });
        let played = game.and_then(|mut game| {
            (1..20).try_for_each(|frame| {
                game.swapchain.resize([100 + frame / 2, 100]);
                game.try_frame(PATIENCE).map(drop)
            })
        });
        assert_eq!(played, Err(Error::OutOfHostMemory), "at call {call}");
    }
}

#[test]
fn a_gpu_that_is_behind_skips_frames_and_wakes_the_game_when_it_catches_up() {
    for (low_latency, queued) in [(false, FRAMES_IN_FLIGHT), (true, 1)] {
        let wakes = Arc::new(AtomicU32::new(0));
        let counter = wakes.clone();
        let options = SwapchainOptions::new([640, 480])
            .low_latency(low_latency)
            .on_ready(move || _ = counter.fetch_add(1, Ordering::SeqCst));
        let mut game = try_start(options, |_| {}).unwrap();
        game.driver.stall(true);
        game.frames(queued);
        game.window.wait_until(|_| wakes.load(Ordering::SeqCst) == queued as u32 + 1);
        assert_eq!(game.try_frame(Duration::ZERO), Ok(None));
        game.driver.stall(false);
        game.window.wait_until(|_| wakes.load(Ordering::SeqCst) == queued as u32 + 2);
        assert_eq!(game.try_frame(Duration::ZERO), Ok(Some([640, 480])));
    }
}

#[test]
fn any_one_ordinary_format_will_do() {
    let format = |formats: &[Format]| {
        try_start(SwapchainOptions::new([1, 1]), |script| script.offer.formats = formats.into())
            .map(|game| game.swapchain.format())
    };
    assert_eq!(format(&[Format::Bgra8Srgb, Format::Rgba8Unorm]), Ok(Format::Rgba8Unorm));
    assert_eq!(format(&[Format::Rgba16Float, Format::Rgba8Srgb]), Ok(Format::Rgba8Srgb));
    assert_eq!(message(format(&[])), "the window offers no colour format for sRGB pictures");
}

#[test]
fn turning_vsync_off_falls_back_to_fifo() {
    use PresentMode::*;
    for (offered, expected) in
        [(vec![Fifo], Fifo), (vec![Fifo, Mailbox], Mailbox), (vec![Fifo, Mailbox, Immediate], Immediate)]
    {
        let mut game = start(|script| script.offer.present_modes = offered);
        game.swapchain.set_vsync(false);
        game.frames(1);
        let configs = game.configs();
        assert_eq!((configs[0].present_mode, configs[configs.len() - 1].present_mode), (Fifo, expected));
    }
}

#[test]
fn a_lost_surface_is_made_anew_but_not_for_ever() {
    let mut game = start(|script| script.presents.push_back(Err(Error::SurfaceLost)));
    game.frames(5);
    assert_eq!(game.window.script().recreations, 1);

    let mut game = start(|script| script.acquires.extend(vec![Err(Error::SurfaceLost); 1000]));
    assert_eq!(game.try_frame(PATIENCE), Err(Error::SurfaceLost));
    assert_eq!(game.window.script().recreations, 3);
}

#[test]
fn a_lost_device_is_reported_and_nothing_is_tried_again() {
    let mut game = start(|script| script.presents.push_back(Err(Error::DeviceLost)));
    let failure = (0..5).find_map(|_| game.try_frame(PATIENCE).err());
    assert_eq!(failure, Some(Error::DeviceLost));
    let (window, calls) = (game.window.clone(), game.window.script().calls);
    assert_eq!(game.try_frame(PATIENCE), Err(Error::DeviceLost));
    drop(game);
    let script = window.script();
    assert_eq!((script.calls, script.dropped), (calls, true));
}

#[test]
fn an_image_lives_as_long_as_its_handle() {
    let mut game = start(|_| {});
    assert_eq!(message(game.swapchain.present(&mut game.device)), "there is no image to present");
    let shown = game.swapchain.next_image(&mut game.device, PATIENCE).unwrap().unwrap();
    game.device.destroy_texture(shown);
    game.swapchain.present(&mut game.device).unwrap();
    assert!(game.device.texture_info(shown).is_err());

    let held = game.swapchain.next_image(&mut game.device, PATIENCE).unwrap().unwrap();
    drop(game.swapchain);
    game.device.clear_texture(held, [0.0; 4]).unwrap();
    assert!(!game.window.script().dropped);
    drop(game.device);
    assert!(game.window.script().dropped);
}
