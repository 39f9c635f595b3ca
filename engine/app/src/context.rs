//! What the engine hands to a game.

use std::path::{Path, PathBuf};

use vulkiln_device::{Device, Format};
use vulkiln_live::{HotReload, Pipelines};
use vulkiln_scene::{Camera, Canvas, Ray};

use crate::capture::Capture;
use crate::notices::Notices;
use crate::painter::Painter;
use crate::{App, Assets, Clock, Input, Storage, Window, World, assets};

/// The engine, as a game sees it. The parts are fields so that they can be borrowed together.
#[non_exhaustive]
pub struct Context {
    /// The entities.
    pub world: World,
    /// Models, pictures, sounds and other files.
    pub assets: Assets,
    /// Sprites, shapes and text, over the world. It is emptied before each update.
    pub canvas: Canvas,
    /// The same, over the canvas and its effects.
    pub hud: Canvas,
    /// Sound and music. Before each update the ears are put where the window's camera is.
    #[cfg(feature = "audio")]
    pub audio: vulkiln_audio::Audio,
    /// Pipelines that follow their shader files.
    pub pipelines: Pipelines,
    /// The GPU. The engine submits what a game records on it.
    pub device: Device,
    /// The keyboard, mouse and gamepads.
    pub input: Input,
    /// The game's time.
    pub clock: Clock,
    /// The window.
    pub window: Window,
    /// Saved games and settings.
    pub storage: Storage,
    pub(crate) notices: Notices,
    pub(crate) capture: Option<Capture>,
    /// What the files of captures are named after.
    #[cfg_attr(not(feature = "tools"), expect(dead_code, reason = "only the inspector reads it"))]
    pub(crate) capture_name: String,
    pub(crate) size: [u32; 2],
    pub(crate) exiting: bool,
    pub(crate) painter: Painter,
    pub(crate) format: Format,
    pub(crate) cache_folder: Option<PathBuf>,
}

impl Context {
    pub(crate) fn new(app: &App, device: Device, hot_reload: bool, format: Format, size: [u32; 2]) -> Self {
        let hot_reload = if hot_reload { HotReload::On } else { HotReload::Off };
        let mut pipelines = Pipelines::new(&device, hot_reload);
        let asset_folder = app.asset_folder.clone().unwrap_or_else(assets::default_folder);
        pipelines.set_asset_folder(&asset_folder);
        crate::pack::read_shaders(&mut pipelines);
        pipelines.set_cache_folder(app.cache_folder.clone());
        app.diagnosing.into_iter().for_each(|enabled| pipelines.set_diagnosing(enabled));
        app.loop_budget.into_iter().for_each(|passes| pipelines.set_loop_budget(passes));
        Self {
            world: World::default(),
            assets: Assets::new(asset_folder),
            canvas: Canvas::new(),
            hud: Canvas::new(),
            #[cfg(feature = "audio")]
            audio: vulkiln_audio::Audio::offline(48_000),
            painter: Painter::default(),
            pipelines,
            cache_folder: app.cache_folder.clone(),
            device,
            input: Input::default(),
            clock: Clock::default(),
            notices: Notices::default(),
            capture: None,
            capture_name: "picture".to_owned(),
            size,
            exiting: false,
            window: Window::new(app),
            storage: Storage::new(app.data_folder.clone()),
            format,
        }
    }

    pub(crate) fn begin_update(&mut self) {
        for canvas in [&mut self.canvas, &mut self.hud] {
            canvas.clear();
            canvas.set_target(self.size, self.window.scale_factor());
        }
        self.painter.has_sprites = false;
        self.world.lines().clear();
    }

    pub(crate) fn end_update(&mut self) {
        self.world.place_scenes();
        self.assets.end_update();
        self.world.sync();
        #[cfg(feature = "physics")]
        self.world.end_physics_frame();
        self.world.take_notices().for_each(|text| self.notices.warn_once(text));
        #[cfg(feature = "audio")]
        {
            self.audio.update(self.clock.real_delta());
            self.audio.take_notices().into_iter().for_each(crate::notices::print);
        }
    }

    pub(crate) fn reloads(&self) -> bool {
        self.pipelines.hot_reload() == HotReload::On
    }

    /// The format of the target that [`Game::draw`](crate::Game::draw) gets. It never changes, and is never an sRGB
    /// format: what a shader writes is shown as it is, so encode linear colours once, at the end.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The width and height of the target in pixels. Neither is ever zero.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The target's width over its height.
    pub fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }

    /// The camera of the window. See [`World::camera`].
    pub fn camera(&mut self) -> Camera {
        self.world.camera(self.aspect())
    }

    /// The ray from that camera through the pointer, or through the middle of the window while the mouse is captured.
    /// The camera must fill the window.
    pub fn pointer_ray(&mut self) -> Option<Ray> {
        let middle = glam::UVec2::from(self.size).as_vec2() / 2.0;
        let pixel = if self.window.captures_mouse() { middle } else { self.input.pointer()? };
        Some(self.camera().ray(pixel, self.size))
    }

    /// The folder of [`App::cache_folder`].
    pub fn cache_folder(&self) -> Option<&Path> {
        self.cache_folder.as_deref()
    }

    /// Ends the run after this frame.
    pub fn exit(&mut self) {
        self.exiting = true;
    }
}
