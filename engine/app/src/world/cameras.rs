//! What the world's cameras draw.

use glam::{Affine2, UVec2, Vec2, Vec3Swizzles};
use hecs::Entity;
use vulkiln_device::Texture;
use vulkiln_render::Shot;
use vulkiln_scene::{Camera, Canvas, Handle, Image, Scene, Sprite};

use super::{Output, Viewpoint, World};

/// Cameras.
impl World {
    /// The camera of the window, as it is drawn: of the [`Viewpoint`]s that draw there, the largest, and then the last.
    /// With none, it is the first camera of a model, or else one that frames what there first was to see.
    pub fn camera(&mut self, aspect: f32) -> Camera {
        self.sync();
        let largest = self.window_camera();
        largest.unwrap_or_else(|| self.overview(aspect))
    }

    /// As of the last sync.
    pub(crate) fn window_camera(&self) -> Option<Camera> {
        let mut viewpoints = self.query::<(Entity, &Viewpoint)>();
        let shown = viewpoints.iter().filter(|(entity, _)| self.is_shown(*entity));
        let ranked = shown.filter_map(|(entity, viewpoint)| match viewpoint.output {
            Output::Window(from, to) => {
                Some((((to - from).element_product().abs().to_bits(), viewpoint.order, entity), viewpoint))
            }
            Output::Image(_) => None,
        });
        ranked.max_by_key(|(rank, _)| *rank).map(|((.., entity), viewpoint)| self.camera_of(entity, viewpoint))
    }

    fn camera_of(&self, entity: Entity, viewpoint: &Viewpoint) -> Camera {
        Camera::new(self.scene.world_transform(self.records[entity].node), viewpoint.projection)
    }

    fn overview(&mut self, aspect: f32) -> Camera {
        if self.overview.is_none() && !self.scene.bounds().is_empty() {
            self.overview = Some(self.scene.default_camera(aspect));
        }
        self.overview.unwrap_or_default()
    }

    /// Whether there is anything for the renderer to do. A 2D game has nothing.
    fn has_depth(&self) -> bool {
        !self.looks.is_empty() || self.scene.emitters().next().is_some() || !self.scene.lines.is_empty()
    }

    /// Hands the scene and this frame's shots to `draw`, and says whether they cover `target`.
    pub(crate) fn shoot<E>(
        &mut self,
        target: Texture,
        size: [u32; 2],
        time: f32,
        draw: impl FnOnce(&Scene, &[Shot]) -> Result<(), E>,
    ) -> Result<bool, E> {
        self.sync();
        self.settings.time = time;
        let own = self.entities.query_mut::<&mut Viewpoint>().into_iter().filter_map(|it| it.settings.as_mut());
        own.for_each(|settings| settings.time = time);
        let lacks_camera = self.window_camera().is_none() && self.has_depth();
        let overview = lacks_camera.then(|| self.overview(size[0] as f32 / size[1] as f32));

        let mut viewpoints = self.entities.query::<(Entity, &Viewpoint)>();
        let mut shown: Vec<_> = viewpoints.iter().filter(|(entity, _)| self.is_shown(*entity)).collect();
        shown.sort_by_key(|(entity, it)| (matches!(it.output, Output::Window(..)), it.order, *entity));
        let (mut shots, mut covers) = (Vec::new(), overview.is_some());
        let mut first_of_window = None;
        for (entity, viewpoint) in shown {
            let (camera, settings) =
                (self.camera_of(entity, viewpoint), viewpoint.settings.as_ref().unwrap_or(&self.settings));
            let shot = match &viewpoint.output {
                Output::Image(image) => match image.get().filter(|image| image.is_rendered()) {
                    Some(image) => Shot::to_image(camera, settings, image),
                    None => {
                        self.complaints.push("a viewpoint's picture was not made by `Image::rendered`".to_owned());
                        continue;
                    }
                },
                &Output::Window(from, to) => {
                    let Some(region) = region(from, to, size) else { continue };
                    let first = *first_of_window.get_or_insert(shots.len());
                    covers = true;
                    if region[2..] == size && !(settings.transparent && shots.len() > first) {
                        shots.truncate(first);
                        Shot::new(camera, settings, target)
                    } else {
                        Shot::in_region(camera, settings, target, region)
                    }
                }
            };
            shots.push(shot.id(entity.to_bits().get()));
        }
        shots.extend(overview.map(|camera| Shot::new(camera, &self.settings, target)));
        draw(&self.scene, &shots).map(|()| covers)
    }

    /// The pictures that its cameras draw.
    pub(crate) fn rendered_images(&mut self) -> impl Iterator<Item = Handle<Image>> {
        self.entities.query_mut::<&Viewpoint>().into_iter().filter_map(|viewpoint| match &viewpoint.output {
            Output::Image(image) => Some(image.clone()),
            Output::Window(..) => None,
        })
    }

    /// Adds the entities that have a [`Sprite`] to a canvas.
    pub(crate) fn draw_sprites(&mut self, canvas: &mut Canvas) {
        self.sync();
        for (entity, sprite) in self.entities.query_mut::<(Entity, &Sprite)>() {
            let node = self.records[entity].node;
            if self.scene.is_shown(node) {
                let place = self.scene.world_transform(node);
                canvas.sprite_with(
                    sprite,
                    Affine2::from_cols(place.x_axis.xy(), place.y_axis.xy(), place.translation.xy()),
                );
            }
        }
    }
}

/// In pixels, unless it has none. Regions that share an edge share it to the pixel.
fn region(from: Vec2, to: Vec2, size: [u32; 2]) -> Option<[u32; 4]> {
    let pixel = |share: Vec2| (share * UVec2::from(size).as_vec2()).round().as_uvec2().min(size.into());
    let (corner, extent) = (pixel(from), pixel(to).saturating_sub(pixel(from)));
    (extent.min_element() > 0).then_some([corner.x, corner.y, extent.x, extent.y])
}
