//! The layers of one array of shadow maps. Each is drawn again only when its view, or something in it, has changed.

use glam::{Mat4, Vec3};
use vulkiln_device::{DepthTarget, RenderTargets, Result, Texture};
use vulkiln_scene::{Bounds, Camera};

use super::Casters;
use super::receivers::{Receivers, Region};
use crate::context::{Context, Target};
use crate::draws::{DrawList, MeshPipelines, Recorder};
use crate::resident::Resident;
use crate::style::{MeshPass, ShadowDepth};
use crate::variants::Variants;
use crate::view::{Frustum, View};

/// The share of its width by which a cascade reaches past its receivers, so that it lasts while the camera moves.
const ROOM: f32 = 1.0 / 32.0;

#[derive(Default)]
pub(super) struct Maps {
    pub wanted: Vec<Wanted>,
    meshes: MeshPipelines,
    layers: Vec<Map>,
    target: Target,
    /// What all layers were drawn with.
    state: Option<State>,
}

pub(super) struct Wanted {
    pub camera: Camera,
    /// With none, all that the camera sees is drawn.
    pub receivers: Option<Receivers>,
}

/// What all layers of an array have in common.
pub(super) struct Layout {
    pub name: &'static str,
    pub size: u32,
    pub depth: ShadowDepth,
}

#[derive(PartialEq)]
struct State {
    texture: Texture,
    generation: u64,
    detail_error: f32,
    culling: bool,
}

pub(crate) struct Map {
    /// Its frustum holds what is drawn.
    view: View,
    scissor: [u32; 4],
    list: DrawList,
    is_drawn: bool,
}

impl Map {
    fn new(view: View) -> Self {
        Self { view, scissor: [0; 4], list: DrawList::default(), is_drawn: false }
    }

    fn aim(&mut self, mut view: View, receivers: Option<&Receivers>, culling: bool) {
        let was_disturbed = !self.is_drawn;
        self.is_drawn &=
            self.view.camera == view.camera && receivers.is_none_or(|it| it.are_within(&self.view.frustum));
        let whole = |casters| Region { casters, scissor: [0, 0, view.size[0], view.size[1]] };
        // What has just moved will most likely move again, and room would go to waste.
        let room = view.pixel_width(1.0) * if was_disturbed { 1.0 } else { view.size[0] as f32 * ROOM };
        let region = match receivers {
            _ if self.is_drawn => Region { casters: self.view.frustum, scissor: self.scissor },
            Some(receivers) if culling && was_disturbed => receivers.region(&view, room),
            Some(receivers) if culling => receivers.uncut().region(&view, room),
            Some(_) => whole(Frustum::default()),
            None => whole(view.frustum),
        };
        view.frustum = region.casters;
        (self.view, self.scissor) = (view, region.scissor);
    }

    pub fn gather(&mut self, scene: &Resident, culling: bool) {
        if !self.is_drawn {
            self.list.gather_casters(scene, &self.view, culling);
        }
    }

    /// What has been gathered, unless the map is kept from an earlier frame.
    pub fn list_to_draw(&self) -> Option<&DrawList> {
        (!self.is_drawn).then_some(&self.list)
    }

    /// About how many objects gathering will visit.
    pub fn work(&self) -> usize {
        if self.is_drawn { 0 } else { self.list.instances.len() }
    }
}

impl Maps {
    pub fn disturb(&mut self, boxes: &[Bounds]) {
        for map in self.layers.iter_mut().filter(|map| map.is_drawn) {
            map.is_drawn = !boxes.iter().any(|&bounds| map.view.may_see(bounds));
        }
    }

    /// Fills `matrices` with those from the world to each map's texture coordinates and depth.
    pub fn plan(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        &Casters { scene, settings, .. }: &Casters,
        Layout { name, size, depth }: Layout,
        matrices: &mut [Mat4],
    ) -> Result<()> {
        if !self.wanted.is_empty() && self.meshes.fetch(context, variants, scene, MeshPass::Shadow(depth)) {
            self.state = None;
        }
        // Layers are only ever added while there are any, so that a moving camera does not make textures.
        let layers = if self.wanted.is_empty() { 0 } else { self.wanted.len().max(self.layers.len()) };
        let size = if layers == 0 { [1, 1] } else { [size; 2] };
        self.target = Target { layers: layers.max(1) as u32, ..Target::new(name, depth.format(), size) };
        let (texture, culling) = (context.target(self.target)?, settings.culling);
        // The bias allows for one texel.
        let detail_error = settings.detail_error.min(1.0);
        if self.state.replace(State { texture, generation: scene.generation, detail_error, culling }) != self.state {
            self.layers.truncate(layers);
            self.layers.iter_mut().for_each(|map| map.is_drawn = false);
        }
        let to_texture = Mat4::from_translation(Vec3::new(0.5, 0.5, 0.0)) * Mat4::from_scale(Vec3::new(0.5, 0.5, 1.0));
        for (layer, (wanted, matrix)) in self.wanted.iter().zip(matrices).enumerate() {
            let view = View::new(wanted.camera, size).at(settings.time, settings.time).allowing(detail_error);
            *matrix = to_texture * view.block.clip_from_world;
            if layer == self.layers.len() {
                self.layers.push(Map::new(View::new(wanted.camera, size)));
            }
            self.layers[layer].aim(view, wanted.receivers.as_ref(), culling);
        }
        Ok(())
    }

    pub fn planned(&mut self) -> &mut [Map] {
        &mut self.layers[..self.wanted.len()]
    }

    pub fn draw(&mut self, context: &mut Context, scene: &Resident) -> Result<Texture> {
        let (texture, name) = (context.target(self.target)?, self.target.name);
        for (layer, map) in (0..).zip(&mut self.layers[..self.wanted.len()]).filter(|(_, map)| !map.is_drawn) {
            let recorder = Recorder { scene, view: &map.view, list: &map.list, indirect: None };
            let targets = RenderTargets::new(name).depth(DepthTarget::clear(texture.layer(layer), 0.0));
            context.device.render_pass(&targets, |pass| {
                pass.set_scissor(map.scissor);
                recorder.record_all(pass, context.pipelines, &self.meshes);
            })?;
            map.is_drawn = true;
        }
        Ok(texture)
    }
}
