//! The layers of one array of shadow maps. Each is drawn again only when its view, or something in it, has changed.

use glam::{Mat4, Vec3};
use vulkiln_device::{DepthTarget, RenderTargets, Result, Texture};
use vulkiln_scene::{Bounds, Camera};

use super::Casters;
use crate::context::{Context, DEPTH, Target};
use crate::draws::{DrawList, MeshPipelines, Recorder};
use crate::resident::Resident;
use crate::view::View;

#[derive(Default)]
pub(super) struct Maps {
    pub wanted: Vec<Camera>,
    layers: Vec<Map>,
    target: Target,
    /// What all layers were drawn with.
    state: Option<State>,
}

#[derive(PartialEq)]
struct State {
    texture: Texture,
    generation: u64,
    detail_error: f32,
    culling: bool,
}

pub(crate) struct Map {
    view: View,
    list: DrawList,
    is_drawn: bool,
}

impl Map {
    pub fn gather(&mut self, scene: &Resident, culling: bool) {
        if !self.is_drawn {
            self.list.gather_casters(scene, &self.view, culling);
        }
    }

    /// About how many objects gathering will visit.
    pub fn work(&self) -> usize {
        if self.is_drawn { 0 } else { self.list.instances.len() }
    }
}

impl Maps {
    pub fn forget(&mut self) {
        self.state = None;
    }

    pub fn disturb(&mut self, boxes: &[Bounds]) {
        for map in self.layers.iter_mut().filter(|map| map.is_drawn) {
            map.is_drawn = !boxes.iter().any(|&bounds| map.view.may_see(bounds));
        }
    }

    /// Fills `matrices` with those from the world to each map's texture coordinates and depth.
    pub fn plan(
        &mut self,
        context: &mut Context,
        &Casters { scene, settings, .. }: &Casters,
        name: &'static str,
        size: u32,
        matrices: &mut [Mat4],
    ) -> Result<()> {
        // Layers are only ever added while there are any, so that a moving camera does not make textures.
        let layers = if self.wanted.is_empty() { 0 } else { self.wanted.len().max(self.layers.len()) };
        let size = if layers == 0 { [1, 1] } else { [size; 2] };
        self.target = Target { layers: layers.max(1) as u32, ..Target::new(name, DEPTH, size) };
        let (texture, culling) = (context.target(self.target)?, settings.culling);
        // The bias allows for one texel.
        let detail_error = settings.detail_error.min(1.0);
        if self.state.replace(State { texture, generation: scene.generation, detail_error, culling }) != self.state {
            self.layers.truncate(layers);
            self.layers.iter_mut().for_each(|map| map.is_drawn = false);
        }
        let to_texture = Mat4::from_translation(Vec3::new(0.5, 0.5, 0.0)) * Mat4::from_scale(Vec3::new(0.5, 0.5, 1.0));
        for (layer, (&camera, matrix)) in self.wanted.iter().zip(matrices).enumerate() {
            let view = View::new(camera, size).at(settings.time, settings.time).allowing(detail_error);
            *matrix = to_texture * view.block.clip_from_world;
            match self.layers.get_mut(layer) {
                Some(map) => (map.is_drawn, map.view) = (map.is_drawn && map.view.camera == camera, view),
                None => self.layers.push(Map { view, list: DrawList::default(), is_drawn: false }),
            }
        }
        Ok(())
    }

    pub fn planned(&mut self) -> &mut [Map] {
        &mut self.layers[..self.wanted.len()]
    }

    pub fn draw(&mut self, context: &mut Context, scene: &Resident, meshes: &MeshPipelines) -> Result<Texture> {
        let (texture, name) = (context.target(self.target)?, self.target.name);
        for (layer, map) in (0..).zip(self.planned()).filter(|(_, map)| !map.is_drawn) {
            let recorder = Recorder { scene, view: &map.view, list: &map.list, indirect: None };
            let targets = RenderTargets::new(name).depth(DepthTarget::clear(texture.layer(layer), 0.0));
            context.device.render_pass(&targets, |pass| recorder.record_all(pass, context.pipelines, meshes))?;
            map.is_drawn = true;
        }
        Ok(texture)
    }
}
