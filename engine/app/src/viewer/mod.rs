//! The viewer: the game behind `vulkiln run` and `vulkiln render`.

mod asset;
mod options;
mod panel;
mod rig;
mod scene;
mod toy;
mod tree;

use std::path::{Path, PathBuf};

use vulkiln_device::{ColorTarget, RenderTargets, Texture};
use vulkiln_render::{ColorTable, Renderer, Settings};
use vulkiln_scene::Environment;

use crate::notices::Subject;
use crate::system::cache_folder;
use crate::{Context, Error, Game, Key, Result};
use asset::{Asset, Loaded, Need};
pub use options::ViewerOptions;
use scene::{Ambience, SceneView, Stage};
use toy::ToyView;

/// Shows a glTF model, a toy or the showcase, follows their files, and opens those dropped on the window.
pub struct Viewer {
    content: Content,
    model: Option<Asset<Stage>>,
    environment: Option<Asset<Environment>>,
    grading: Option<Asset<ColorTable>>,
    ambience: Ambience,
    /// Applies to the first scene only: a file dropped later is framed anew.
    first_view: ViewerOptions,
    settings: Settings,
    /// Made for the first scene, so that a toy starts without it.
    renderer: Option<Renderer>,
}

enum Content {
    Nothing,
    Scene(Box<SceneView>),
    Toy(ToyView),
}

#[derive(Clone, Copy)]
enum FileKind {
    Model,
    Toy,
    Environment,
    Grading,
}

impl FileKind {
    fn of(path: &Path) -> Result<FileKind> {
        let fail = |cause: &dyn std::fmt::Display| Error::new(format!("{}: {cause}", path.display()));
        if path.metadata().map_err(|cause| fail(&cause))?.is_dir() {
            return Err(fail(&"this is a folder; name a file in it"));
        }
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("gltf" | "glb") => Ok(FileKind::Model),
            Some("frag" | "glsl") => Ok(FileKind::Toy),
            Some("hdr") => Ok(FileKind::Environment),
            Some("cube") => Ok(FileKind::Grading),
            _ => {
                Err(fail(&"not a model (.gltf, .glb), toy (.frag, .glsl), environment (.hdr) or colour table (.cube)"))
            }
        }
    }
}

impl Viewer {
    /// Starts loading on worker threads, and returns at once. Make it before the window, and both start together.
    pub fn new(mut options: ViewerOptions) -> Result<Self> {
        let (file, environment, grading) = (options.file.take(), options.environment.take(), options.grading.take());
        let mut viewer = Self {
            content: Content::Nothing,
            model: None,
            environment: None,
            grading: None,
            ambience: Ambience { environment: None, fog: options.fog, lamp_shadows: options.lamp_shadows },
            settings: options.settings.clone(),
            first_view: options,
            renderer: None,
        };
        if let Some(file) = file {
            viewer.open(FileKind::of(&file)?, file, Need::Required);
        }
        for (kind, file) in [(FileKind::Environment, environment), (FileKind::Grading, grading)] {
            file.into_iter().for_each(|file| viewer.open(kind, file, Need::Required));
        }
        if viewer.model.is_none() && matches!(viewer.content, Content::Nothing) {
            viewer.model = Some(Asset::start(PathBuf::new(), Subject::Model, Need::Required, Stage::showcase));
        }
        Ok(viewer)
    }

    /// A window title for the viewer of this file.
    pub fn title(file: Option<&Path>) -> String {
        file.and_then(Path::file_name)
            .map_or_else(|| "Vulkiln".to_owned(), |name| format!("{} - Vulkiln", name.display()))
    }

    fn open(&mut self, kind: FileKind, path: PathBuf, need: Need) {
        match kind {
            FileKind::Model => self.model = Some(Asset::start(path, Subject::Model, need, Stage::load)),
            FileKind::Toy => (self.content, self.model) = (Content::Toy(ToyView::new(path)), None),
            FileKind::Environment => {
                let load = |path: &Path, _: &_| Ok(Loaded::alone(Environment::load(path)?));
                self.environment = Some(Asset::start(path, Subject::Environment, need, load));
            }
            FileKind::Grading => {
                let load = |path: &Path, _: &_| Ok(Loaded::alone(ColorTable::load(path)?));
                self.grading = Some(Asset::start(path, Subject::Grading, need, load));
            }
        }
    }

    fn open_dropped(&mut self, path: PathBuf, context: &mut Context) {
        let kind = match FileKind::of(&path) {
            Ok(kind) => kind,
            Err(error) => return context.notices.fail(Subject::Action, &error),
        };
        context.notices.clear(Subject::Action);
        if matches!(kind, FileKind::Model | FileKind::Toy) {
            context.notices.clear(Subject::Model);
            context.set_title(Self::title(Some(&path)));
            context.clock.set_elapsed(0.0);
            self.first_view = ViewerOptions::default();
        }
        self.open(kind, path, Need::Optional);
    }

    fn take_loaded(&mut self, context: &mut Context) -> Result {
        if let Some(asset) = &mut self.grading
            && let Some(table) = asset.poll(context)?
        {
            self.settings.grading = Some(table);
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
                _ => self.content = Content::Scene(Box::new(SceneView::new(stage, &self.first_view, context)?)),
            }
            relight = true;
        }
        if let (true, Content::Scene(view)) = (relight, &mut self.content) {
            self.ambience.apply(&mut view.scene);
        }
        Ok(())
    }

    fn follow_keys(&mut self, context: &mut Context) {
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
        for path in context.input.dropped_files().to_vec() {
            self.open_dropped(path, context);
        }
        self.follow_keys(context);
        match &mut self.content {
            Content::Scene(view) => view.update(context),
            Content::Toy(view) => view.update(context),
            Content::Nothing => {}
        }
        self.take_loaded(context)
    }

    fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        // At the start, a scene under the wrong sky would only be thrown away.
        let unlit = self.renderer.is_none() && self.is_loading();
        let Context { device, pipelines, .. } = context;
        match &mut self.content {
            Content::Toy(view) => view.draw(context, target)?,
            Content::Scene(view) if !unlit => {
                let renderer = match &mut self.renderer {
                    Some(renderer) => renderer,
                    None => {
                        let renderer = self.renderer.insert(Renderer::new(device, pipelines)?);
                        renderer.set_cache_folder(cache_folder());
                        renderer
                    }
                };
                renderer.draw(device, pipelines, &view.scene, &view.camera(), &self.settings, target)?;
            }
            _ => device.render_pass(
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

    fn end(&mut self, context: &mut Context) {
        if let Some(renderer) = self.renderer.take() {
            renderer.destroy(&mut context.device);
        }
    }

    fn is_loading(&self) -> bool {
        self.model.as_ref().is_some_and(Asset::is_loading)
            || self.environment.as_ref().is_some_and(Asset::is_loading)
            || self.grading.as_ref().is_some_and(Asset::is_loading)
    }

    fn is_settled(&self) -> bool {
        !matches!(self.content, Content::Scene(_)) || self.renderer.as_ref().is_some_and(Renderer::is_settled)
    }
}
