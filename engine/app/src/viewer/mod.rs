//! The viewer: the game behind `vulkiln run` and `vulkiln render`.

mod asset;
mod cpu;
mod file_kind;
mod level;
mod options;
mod panel;
mod rig;
mod scene;
mod shaders;
mod toy;
mod tree;

use std::cell::Cell;
use std::mem;
use std::path::{Path, PathBuf};

use vulkiln_device::{ColorTarget, RenderTargets, Texture};
use vulkiln_render::{ColorTable, Renderer, Settings};
use vulkiln_scene::Environment;
use vulkiln_shader::program::Channel;

use crate::debugger::report::is_same_file;
use crate::notices::{Subject, file_name};
use crate::{Context, Error, Game, Key, NamedTarget, Result};
use asset::{Asset, Loaded, Need};
pub use cpu::CpuViewer;
use file_kind::{FileKind, check_file, refusal};
use level::{Choices, Level};
pub use options::ViewerOptions;
use scene::{Ambience, SceneView, Stage};
use shaders::Assignment;
use toy::ToyView;

const NOT_FOR_TOYS: &str = "surfaces and effects apply to scenes, and not to toys";

/// Shows a glTF model, a scene file, a toy, a surface or the showcase, follows their files, and opens those dropped on
/// the window.
pub struct Viewer {
    content: Content,
    model: Option<Asset<Stage>>,
    environment: Option<Asset<Environment>>,
    grading: Option<Asset<ColorTable>>,
    /// A scene that needed no loading, until the next update shows it.
    staged: Option<Stage>,
    ambience: Ambience,
    surfaces: Vec<Assignment>,
    effects: Vec<PathBuf>,
    /// Whether the scene and the settings have yet to follow those two.
    shaders_changed: bool,
    /// Applies to the first scene only: a file dropped later is framed anew.
    first_view: ViewerOptions,
    settings: Settings,
    overrule: Box<dyn Fn(Settings) -> Settings>,
    /// Made for the first scene, so that a toy starts without it.
    renderer: Option<Renderer>,
    /// Whether the inspector has asked for the targets since the last frame.
    targets_wanted: Cell<bool>,
}

enum Content {
    Nothing,
    Scene(Box<SceneView>),
    Level(Box<Level>),
    Toy(Box<ToyView>),
}

impl Viewer {
    /// Starts loading on worker threads, and returns at once. Make it before the window, and both start together.
    pub fn new(mut options: ViewerOptions) -> Result<Self> {
        let (file, environment, grading) = (options.file.clone(), options.environment.take(), options.grading.take());
        let mut viewer = Self {
            content: Content::Nothing,
            model: None,
            environment: None,
            grading: None,
            staged: None,
            surfaces: mem::take(&mut options.surfaces),
            effects: mem::take(&mut options.effects),
            shaders_changed: true,
            ambience: Ambience { environment: None, fog: options.fog, lamp_shadows: options.lamp_shadows },
            settings: options.settings.clone(),
            first_view: options,
            overrule: Box::new(|settings| settings),
            renderer: None,
            targets_wanted: Cell::new(false),
        };
        if let Some(file) = file {
            viewer.open(FileKind::of(&file)?, file, Need::Required);
        }
        for (kind, file) in [(FileKind::Environment, environment), (FileKind::Grading, grading)] {
            file.into_iter().for_each(|file| viewer.open(kind, file, Need::Required));
        }
        viewer.check_shaders()?;
        if viewer.model.is_none() && viewer.staged.is_none() && matches!(viewer.content, Content::Nothing) {
            viewer.model = Some(Asset::start(PathBuf::new(), Subject::Model, Need::Required, Stage::showcase));
        }
        Ok(viewer)
    }

    /// With a change to the settings that wins over those of a scene file, as a flag does.
    #[must_use]
    pub fn overruling(self, change: impl Fn(Settings) -> Settings + 'static) -> Self {
        Self { overrule: Box::new(change), ..self }
    }

    /// Refuses shaders that would silently do nothing.
    fn check_shaders(&self) -> Result {
        let surfaces =
            self.surfaces.iter().map(|(_, file)| (file, FileKind::Effect, "this is an effect, not a surface"));
        let effects = self.effects.iter().map(|file| (file, FileKind::Surface, "this is a surface, not an effect"));
        for (file, wrong_kind, complaint) in surfaces.chain(effects) {
            check_file(file)?;
            if FileKind::of(file).is_ok_and(|kind| kind == wrong_kind) {
                return Err(refusal(file, complaint));
            }
            if self.shows_toy() {
                return Err(refusal(file, NOT_FOR_TOYS));
            }
        }
        for channel in self.first_view.channels.iter().flatten() {
            if !self.shows_toy() {
                return Err(Error::new("only a toy (.frag, .glsl) has channels"));
            } else if let Channel::File(file) = channel {
                check_file(file)?;
            }
        }
        Ok(())
    }

    fn shows_model(&self) -> bool {
        self.shows_level() || self.model.as_ref().is_some_and(|asset| asset.path() != Path::new(""))
    }

    fn shows_level(&self) -> bool {
        matches!(self.content, Content::Level(_))
    }

    fn shows_toy(&self) -> bool {
        matches!(self.content, Content::Toy(_))
    }

    /// A window title for the viewer of this file.
    pub fn title(file: Option<&Path>) -> String {
        file.and_then(Path::file_name)
            .map_or_else(|| "Vulkiln".to_owned(), |name| format!("{} - Vulkiln", name.display()))
    }

    fn open(&mut self, kind: FileKind, path: PathBuf, need: Need) {
        match kind {
            FileKind::Model => self.model = Some(Asset::start(path, Subject::Model, need, Stage::load)),
            FileKind::Scene => (self.content, self.model) = (Content::Level(Box::new(Level::new(path))), None),
            FileKind::Toy => {
                let toy = ToyView::new(path, &self.first_view.channels);
                (self.content, self.model) = (Content::Toy(Box::new(toy)), None);
            }
            FileKind::Surface if self.shows_model() => {
                (self.surfaces, self.shaders_changed) = (vec![(None, path)], true)
            }
            FileKind::Surface => (self.staged, self.model) = (Some(Stage::preview(path)), None),
            FileKind::Effect => {
                self.effects.retain(|other| !is_same_file(other, &path));
                self.effects.insert(if need == Need::Required { 0 } else { self.effects.len() }, path);
                self.shaders_changed = true;
            }
            FileKind::Environment => {
                let load = |path: &Path, _: &_, _: Option<&_>| Ok(Loaded::alone(Environment::load(path)?));
                self.environment = Some(Asset::start(path, Subject::Environment, need, load));
            }
            FileKind::Grading => {
                let load = |path: &Path, _: &_, _: Option<&_>| Ok(Loaded::alone(ColorTable::load(path)?));
                self.grading = Some(Asset::start(path, Subject::Grading, need, load));
            }
        }
    }

    fn open_dropped(&mut self, path: PathBuf, context: &mut Context) {
        let kind = match FileKind::of(&path) {
            Ok(FileKind::Effect) if self.shows_toy() => {
                return context.notices.fail(Subject::Action, &refusal(&path, NOT_FOR_TOYS));
            }
            Ok(kind) => kind,
            Err(error) => return context.notices.fail(Subject::Action, &error),
        };
        context.notices.clear(Subject::Action);
        if matches!(kind, FileKind::Model | FileKind::Scene | FileKind::Toy)
            || (kind == FileKind::Surface && !self.shows_model())
        {
            context.notices.clear(Subject::Model);
            context.notices.clear(Subject::Surfaces);
            context.window.set_title(Self::title(Some(&path)));
            context.capture_name = capture_name(&path);
            context.clock.set_elapsed(0.0);
            (self.first_view, self.surfaces) = (ViewerOptions::default(), Vec::new());
            if kind != FileKind::Model && kind != FileKind::Surface {
                self.clear(context);
            }
        }
        self.open(kind, path, Need::Optional);
    }

    /// Lets go of what is shown, so that its shaders leave the inspector and the error panel.
    fn clear(&mut self, context: &mut Context) {
        self.replace_content(Content::Nothing, context);
        if let Some(renderer) = self.renderer.take() {
            renderer.destroy(&mut context.device);
        }
    }

    fn replace_content(&mut self, content: Content, context: &mut Context) {
        match mem::replace(&mut self.content, content) {
            Content::Toy(view) => view.toy.destroy(&mut context.device),
            Content::Level(_) => {
                context.world.clear();
                context.end_painting();
            }
            _ => {}
        }
    }

    fn show_stage(&mut self, stage: Stage, context: &mut Context) -> Result {
        let view = SceneView::new(stage, &self.first_view, context)?;
        self.replace_content(Content::Scene(Box::new(view)), context);
        Ok(())
    }

    fn apply_shaders(&mut self, context: &mut Context) -> Result {
        let given = self.first_view.settings.effects.iter().cloned();
        self.settings.effects = given.chain(self.effects.iter().cloned().map(Into::into)).collect();
        let Content::Scene(view) = &mut self.content else { return Ok(()) };
        match view.own_surfaces.replace(&mut view.scene, &self.surfaces) {
            Ok(()) => context.notices.clear(Subject::Surfaces),
            Err(error) if self.renderer.is_none() => return Err(error),
            Err(error) => context.notices.fail(Subject::Surfaces, &error),
        }
        Ok(())
    }

    fn take_loaded(&mut self, context: &mut Context) -> Result {
        if let Some(asset) = &mut self.grading
            && let Some(table) = asset.poll(context)?
        {
            (self.settings.grading, self.shaders_changed) = (Some(table), true);
        }
        let mut relight = false;
        if let Some(asset) = &mut self.environment
            && let Some(environment) = asset.poll(context)?
        {
            (self.ambience.environment, relight) = (Some(environment), true);
        }
        if let Some(asset) = &mut self.model
            && let Some(stage) = asset.poll(context)?
        {
            match &mut self.content {
                Content::Scene(view) if asset.has_reloaded() => view.replace(stage),
                _ => self.show_stage(stage, context)?,
            }
            relight = true;
        }
        if let Some(stage) = self.staged.take() {
            self.show_stage(stage, context)?;
            relight = true;
        }
        if mem::take(&mut self.shaders_changed) || relight {
            self.apply_shaders(context)?;
            if let Content::Level(level) = &mut self.content {
                level.is_stale = true;
            }
        }
        if let (true, Content::Scene(view)) = (relight, &mut self.content) {
            self.ambience.apply(&mut view.scene);
        }
        Ok(())
    }

    fn follow_keys(&mut self, context: &mut Context) {
        if matches!(&self.content, Content::Toy(view) if view.reads_keyboard(context)) {
            return;
        }
        if context.input.pressed(Key::Escape) {
            context.exit();
        }
        if context.input.pressed(Key::Space) {
            context.clock.set_paused(!context.clock.is_paused());
        }
        if context.input.pressed(Key::R) {
            context.clock.set_elapsed(0.0);
        }
    }

    /// The files being loaded, and how far each has come.
    fn progress(&self) -> impl Iterator<Item = (&Path, f32)> {
        fn of<T: Send + 'static>(asset: &Option<Asset<T>>) -> Option<(&Path, f32)> {
            asset.as_ref().and_then(|asset| Some((asset.path(), asset.progress()?)))
        }
        [of(&self.model), of(&self.environment), of(&self.grading)].into_iter().flatten()
    }
}

impl Game for Viewer {
    fn update(&mut self, context: &mut Context) -> Result {
        if let Some(file) = self.first_view.file.take() {
            context.capture_name = capture_name(&file);
        }
        for path in context.input.dropped_files().to_vec() {
            self.open_dropped(path, context);
        }
        self.follow_keys(context);
        match &mut self.content {
            Content::Scene(view) => view.update(context),
            Content::Toy(view) => view.update(context),
            Content::Level(_) | Content::Nothing => {}
        }
        self.take_loaded(context)?;
        let Self { content: Content::Level(level), first_view, ambience, surfaces, settings, overrule, .. } = self
        else {
            return Ok(());
        };
        level.update(context, &Choices { options: first_view, ambience, surfaces, settings, overrule })
    }

    fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        // At the start, a scene under the wrong sky would only be thrown away.
        let unlit = self.renderer.is_none() && self.is_loading();
        self.settings.time = context.clock.elapsed() as f32;
        match &mut self.content {
            Content::Toy(view) => view.draw(context, target)?,
            Content::Level(level) if level.file.is_some() => context.draw_world(target)?,
            Content::Scene(view) if !unlit => {
                let renderer = match &mut self.renderer {
                    Some(renderer) => renderer,
                    None => {
                        let renderer =
                            self.renderer.insert(Renderer::new(&mut context.device, &mut context.pipelines)?);
                        renderer.set_cache_folder(context.cache_folder().map(Path::to_owned));
                        renderer
                    }
                };
                renderer.keep_targets(self.targets_wanted.take());
                let Context { device, pipelines, .. } = context;
                renderer.draw(device, pipelines, &view.scene, &view.camera(), &self.settings, target)?;
            }
            _ => context.device.render_pass(
                &RenderTargets::new("wait").color(ColorTarget::clear(target, [0.0, 0.0, 0.0, 1.0])),
                |_| {},
            )?,
        }
        Ok(())
    }

    fn ui(&mut self, _: &mut Context, ui: &mut egui::Ui) {
        panel::progress(self, ui);
    }

    fn inspect(&mut self, context: &mut Context, ui: &mut egui::Ui) {
        panel::sections(self, context, ui);
    }

    fn targets(&self, context: &Context) -> Vec<NamedTarget> {
        self.targets_wanted.set(true);
        match &self.content {
            Content::Toy(view) => {
                view.toy.buffers().map(|(file, it)| NamedTarget::new(file_name(file), it).bottom_up()).collect()
            }
            Content::Level(_) => NamedTarget::all_of(&context.device),
            _ => NamedTarget::numbered(self.renderer.iter().flat_map(Renderer::targets)),
        }
    }

    fn end(&mut self, context: &mut Context) {
        self.clear(context);
    }

    fn is_loading(&self) -> bool {
        self.staged.is_some()
            || matches!(&self.content, Content::Level(level) if level.is_starting())
            || self.model.as_ref().is_some_and(Asset::is_loading)
            || self.environment.as_ref().is_some_and(Asset::is_loading)
            || self.grading.as_ref().is_some_and(Asset::is_loading)
    }

    fn is_settled(&self) -> bool {
        match &self.content {
            Content::Scene(_) => self.renderer.as_ref().is_some_and(Renderer::is_settled),
            Content::Toy(view) => view.toy.is_ready(),
            Content::Level(_) | Content::Nothing => true,
        }
    }
}

fn capture_name(file: &Path) -> String {
    file.file_stem().unwrap_or_default().display().to_string()
}
