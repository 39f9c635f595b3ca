//! `vulkiln run` and `vulkiln render`, and the flags that they share with `vulkiln debug`.

mod debug;
mod sequence;
mod shaders;
mod trace;
mod values;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use vulkiln_app::{App, Context, CpuViewer, Headless, Result, Viewer, ViewerOptions};
use vulkiln_render::{AntiAliasing, DebugView, Settings, ToneMap};
use vulkiln_scene::Fog;
use vulkiln_scene::glam::Vec3;

pub use debug::Debug;
use shaders::Shaders;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    shared: Shared,
    /// Draw as fast as possible, not once for each refresh of the screen
    #[arg(long, help_heading = "Running")]
    no_vsync: bool,
    /// Draw no inspector, error panel or reload confirmation
    #[arg(long, help_heading = "Running")]
    no_ui: bool,
}

#[derive(Args)]
pub struct Render {
    /// The picture to write; with %d or %04d in its name, each of the --frames is written
    #[arg(short, long, value_name = "OUT.png", value_parser = values::png_path())]
    output: PathBuf,
    /// Draw a toy on the CPU, with no Vulkan
    #[arg(long, conflicts_with = "gpu")]
    cpu: bool,
    #[command(flatten)]
    pace: Pace,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args)]
struct Pace {
    /// How many of the --frames make a second
    #[arg(long, value_name = "RATE", default_value = "60", value_parser = values::rate)]
    fps: f32,
}

#[derive(Args)]
struct Shared {
    /// A glTF model (.gltf, .glb), a scene file (.toml), a toy (.frag, .glsl), a .surface or a .post [default: the showcase]
    file: Option<PathBuf>,
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    shaders: Shaders,
    #[command(flatten)]
    running: Running,
}

#[derive(Args)]
#[command(next_help_heading = "View")]
struct View {
    /// The size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Where the camera is [default: the scene's own camera, or one that frames it]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// What the camera looks at [default: the middle of the scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    target: Option<Vec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = values::angle, allow_negative_numbers = true)]
    fov: Option<f32>,
    /// Look through this camera of the scene, named by its node
    #[arg(long, value_name = "NAME", conflicts_with = "eye")]
    camera: Option<String>,
    /// Play this clip [default: the first]
    #[arg(long, value_name = "NAME")]
    animation: Option<String>,
    /// The moment to show; a window starts paused there
    #[arg(long, value_name = "SECONDS", value_parser = values::number, allow_negative_numbers = true)]
    time: Option<f32>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Look")]
struct Look {
    /// A panorama that lights the scene and surrounds it [default: a sky with a sun]
    #[arg(long, value_name = "FILE.hdr")]
    environment: Option<PathBuf>,
    /// What radiance is multiplied by before tone mapping [default: chosen from the lights]
    #[arg(long, value_name = "FACTOR", value_parser = values::positive, allow_negative_numbers = true)]
    exposure: Option<f32>,
    /// How radiance becomes colour
    #[arg(long, value_name = "NAME", value_parser = values::one_of(ToneMap::ALL, ToneMap::name), ignore_case = true)]
    tonemap: Option<ToneMap>,
    /// A table that grades the colours after tone mapping
    #[arg(long, value_name = "FILE.cube")]
    grading: Option<PathBuf>,
    /// Leave the background clear, with straight alpha
    #[arg(long)]
    transparent: bool,
    /// Samples in a pixel; the GPU's nearest lower count is used
    #[arg(long, value_name = "N", value_parser = values::samples)]
    msaa: Option<u32>,
    /// Smoothing for what MSAA leaves
    #[arg(long, value_name = "NAME", value_parser = values::one_of(AntiAliasing::ALL, AntiAliasing::name), ignore_case = true)]
    antialias: Option<AntiAliasing>,
    /// Turn ambient occlusion off
    #[arg(long)]
    no_ao: bool,
    /// Turn bloom off
    #[arg(long)]
    no_bloom: bool,
    /// Turn shadows off
    #[arg(long)]
    no_shadows: bool,
    /// Give point and spot lights shadows too
    #[arg(long, conflicts_with = "no_shadows")]
    light_shadows: bool,
    /// How far from the camera the sun's shadows reach [default: the whole scene]
    #[arg(long, value_name = "METRES", value_parser = values::positive)]
    shadow_distance: Option<f32>,
    /// How many pixels a mesh's level of detail may be from its full shape; 0 draws every triangle [default: 1]
    #[arg(long, value_name = "PIXELS", value_parser = values::not_negative, allow_negative_numbers = true)]
    detail_error: Option<f32>,
    /// Draw everything, seen or not; the picture stays the same
    #[arg(long)]
    no_culling: bool,
    /// Fog: its extinction per metre at height 0, and the rate per metre at which it thins upwards
    #[arg(long, value_name = "DENSITY[,FALLOFF]", value_parser = values::fog)]
    fog: Option<Fog>,
    /// Show this material variant
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Show one quantity in place of the lit picture
    #[arg(long, value_name = "NAME", value_parser = values::one_of(DebugView::ALL, DebugView::name), ignore_case = true)]
    debug_view: Option<DebugView>,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
struct Running {
    /// Use the GPU with this text in its name; `vulkiln doctor` lists them
    #[arg(long, value_name = "NAME")]
    gpu: Option<String>,
    /// End after this many complete frames
    #[arg(long, value_name = "N", value_parser = values::count)]
    frames: Option<u64>,
    /// Write frame times and counts to this file at the end
    #[arg(long, value_name = "FILE.json")]
    stats: Option<PathBuf>,
    /// Write what each thread did to this file, for Perfetto or chrome://tracing
    #[arg(long, value_name = "FILE.json")]
    trace: Option<PathBuf>,
    /// Neither read nor write the caches of shaders, pipelines and environments
    #[arg(long)]
    no_cache: bool,
}

pub fn status(result: Result) -> ExitCode {
    result.map_or_else(|error| error.report(), |()| ExitCode::SUCCESS)
}

impl Run {
    pub fn execute(self) -> Result {
        let _trace = self.shared.running.trace.as_deref().map(trace::start).transpose()?;
        let viewer = self.shared.viewer(false)?;
        let app = self.shared.app().hot_reload(true).inspector(true).vsync(!self.no_vsync).ui(!self.no_ui);
        app.try_run(|context| {
            self.shared.start(context);
            context.clock.set_paused(self.shared.view.time.is_some());
            Ok(viewer)
        })
    }
}

impl Render {
    pub fn execute(self) -> Result {
        self.shared.check_pixel();
        let _trace = self.shared.running.trace.as_deref().map(trace::start).transpose()?;
        if self.cpu { self.on_cpu() } else { self.on_gpu() }
    }

    fn on_gpu(&self) -> Result {
        let mut run = self.shared.headless()?;
        for frame in 0..self.shared.frames() {
            run.update(self.pace.seconds_before(frame))?;
            match self.file_of(frame) {
                Some(file) => run.picture()?.save(file)?,
                None => run.draw()?,
            }
        }
        run.finish()
    }

    fn on_cpu(&self) -> Result {
        let mut viewer = self.shared.on_cpu()?;
        for frame in 0..self.shared.frames() {
            viewer.update(self.pace.seconds_before(frame))?;
            let picture = viewer.picture()?;
            self.file_of(frame).map_or(Ok(()), |file| picture.save(file))?;
        }
        viewer.finish()
    }

    fn file_of(&self, frame: u64) -> Option<PathBuf> {
        sequence::numbered(&self.output, frame)
            .or_else(|| (frame + 1 == self.shared.frames()).then(|| self.output.clone()))
    }
}

impl Pace {
    fn seconds_before(&self, frame: u64) -> f32 {
        if frame == 0 { 0.0 } else { 1.0 / self.fps }
    }
}

impl Shared {
    /// Of a run with no window.
    fn frames(&self) -> u64 {
        self.running.frames.unwrap_or(1)
    }

    fn check_pixel(&self) {
        let [width, height] = self.view.size.unwrap_or(App::DEFAULT_SIZE);
        if self.shaders.pixel.is_some_and(|[x, y]| x >= width || y >= height) {
            conflict(&format!("--pixel is outside the picture of {width}x{height}"));
        }
    }

    fn headless(&self) -> Result<Headless<Viewer>> {
        let viewer = self.viewer(self.view.time.is_none() && self.frames() == 1)?;
        self.app().diagnosing(true).headless(|context| {
            self.start(context);
            Ok(viewer)
        })
    }

    fn on_cpu(&self) -> Result<CpuViewer> {
        CpuViewer::new(&self.app(), self.options(false), self.shaders.set.clone(), self.view.time.unwrap_or(0.0).into())
    }

    fn app(&self) -> App {
        // Paths on the command line start from the working directory.
        let mut app = App::new(Viewer::title(self.file.as_deref())).asset_folder("");
        if let Some([width, height]) = self.view.size {
            app = app.size(width, height);
        }
        if self.running.no_cache {
            app = app.cache_folder(None);
        }
        app = self.shaders.configure(app);
        app = self.running.gpu.iter().fold(app, App::gpu);
        app = self.running.frames.into_iter().fold(app, App::frames);
        self.running.stats.iter().fold(app, App::stats)
    }

    fn viewer(&self, stored_pose: bool) -> Result<Viewer> {
        let look = self.look.clone();
        Ok(Viewer::new(self.options(stored_pose))?.overruling(move |settings| look.change(settings)))
    }

    fn options(&self, stored_pose: bool) -> ViewerOptions {
        let View { eye, target, fov, .. } = self.view;
        if eye.is_some() && eye == target {
            conflict("--eye and --target are the same point");
        }
        let mut options = ViewerOptions::default();
        options.file.clone_from(&self.file);
        options.environment.clone_from(&self.look.environment);
        options.grading.clone_from(&self.look.grading);
        options.variant.clone_from(&self.look.variant);
        options.camera.clone_from(&self.view.camera);
        options.animation.clone_from(&self.view.animation);
        (options.fog, options.lamp_shadows) = (self.look.fog, self.look.light_shadows);
        (options.eye, options.target, options.fov) = (eye, target, fov.map(f32::to_radians));
        (options.stored_pose, options.settings) = (stored_pose, self.look.change(Settings::new()));
        self.shaders.choose(&mut options);
        options
    }

    fn start(&self, context: &mut Context) {
        self.shaders.preset(context);
        context.clock.set_elapsed(self.view.time.unwrap_or(0.0).into());
    }
}

fn conflict(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}

impl Look {
    /// What no flag speaks of stays.
    fn change(&self, mut settings: Settings) -> Settings {
        settings.exposure = self.exposure.or(settings.exposure);
        settings.shadow_distance = self.shadow_distance.or(settings.shadow_distance);
        settings.transparent |= self.transparent;
        settings.ambient_occlusion &= !self.no_ao;
        settings.bloom &= !self.no_bloom;
        settings.shadows &= !self.no_shadows;
        settings.culling &= !self.no_culling;
        settings = self.detail_error.into_iter().fold(settings, Settings::detail_error);
        settings = self.tonemap.into_iter().fold(settings, Settings::tone_map);
        settings = self.msaa.into_iter().fold(settings, Settings::msaa);
        settings = self.antialias.into_iter().fold(settings, Settings::anti_aliasing);
        self.debug_view.into_iter().fold(settings, Settings::debug_view)
    }
}
