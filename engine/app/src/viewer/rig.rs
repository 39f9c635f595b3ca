//! Which camera the viewer looks through, and what moves it.

use glam::Vec3;
use vulkiln_scene::{Bounds, Camera, NodeId, Scene};

use crate::{Context, FlyCamera, OrbitCamera, ViewerOptions};

#[derive(Clone, Copy)]
pub(super) enum Rig {
    Orbit(OrbitCamera),
    Fly(FlyCamera),
    /// One of the scene's cameras, which its animations may move, with another field of view if one was chosen.
    Node(NodeId, Option<f32>),
}

impl Rig {
    /// `suggested` is the camera and target of a scene that comes with them.
    pub fn new(
        scene: &Scene,
        chosen: Option<NodeId>,
        suggested: Option<(Camera, Vec3)>,
        view: &ViewerOptions,
        aspect: f32,
    ) -> Rig {
        let suggested = suggested.filter(|_| chosen.is_none());
        let own =
            scene.cameras().find(|(id, _)| chosen.is_none_or(|chosen| chosen == *id)).filter(|_| suggested.is_none());
        if let (Some((node, _)), None, None) = (own, view.eye, view.target) {
            return Rig::Node(node, view.fov);
        }
        let with_fov = |camera: Camera| view.fov.map_or(camera, |angle| camera.fov(angle));
        let (camera, centre) = suggested.unwrap_or_else(|| {
            let bounds = scene.subject_bounds();
            let framing = || with_fov(scene.overview(aspect)).framed(bounds, aspect);
            (own.map_or_else(framing, |(_, camera)| camera), centre_of(bounds))
        });
        let target = view.target.unwrap_or(centre);
        let camera = match (view.eye, view.target) {
            (None, None) => camera,
            (Some(eye), _) => Camera::look_at(eye, target),
            (None, Some(_)) => Camera::look_at(camera.position, target),
        };
        Rig::Orbit(OrbitCamera::new(with_fov(camera), target))
    }

    pub fn camera(&self, scene: &Scene) -> Camera {
        match *self {
            Rig::Orbit(orbit) => *orbit.camera(),
            Rig::Fly(fly) => *fly.camera(),
            Rig::Node(node, fov) => {
                let placed = |projection| Camera::new(scene.world_transform(node), projection);
                let camera = scene.node(node).camera.map(placed).unwrap_or_default();
                fov.map_or(camera, |angle| camera.fov(angle))
            }
        }
    }

    pub fn update(&mut self, scene: &Scene, context: &Context) {
        if matches!(self, Rig::Node(..)) && (context.input.drag() != glam::Vec2::ZERO || context.input.scroll() != 0.0)
        {
            self.orbit(scene);
        }
        self.steer(context);
    }

    /// Follows the mouse and the keys, unless it is one of the scene's cameras.
    pub fn steer(&mut self, context: &Context) {
        match self {
            Rig::Orbit(orbit) => orbit.update(context),
            Rig::Fly(fly) => fly.update(context),
            Rig::Node(..) => {}
        }
    }

    /// Changes to an orbit from the same point of view.
    pub fn orbit(&mut self, scene: &Scene) {
        if !matches!(self, Rig::Orbit(_)) {
            *self = Rig::orbit_from(self.camera(scene), scene);
        }
    }

    pub fn orbit_from(camera: Camera, scene: &Scene) -> Rig {
        Rig::Orbit(OrbitCamera::new(camera, centre_of(scene.bounds())))
    }

    /// Changes to flight from the same point of view, at a speed that crosses the scene in a few seconds.
    pub fn fly(&mut self, scene: &Scene) {
        let radius = Some(scene.bounds()).filter(|bounds| !bounds.is_empty()).map_or(0.0, Bounds::radius);
        *self = Rig::Fly(FlyCamera::new(self.camera(scene), if radius > 0.0 { radius / 2.0 } else { 1.0 }));
    }

    /// Changes to an orbit around `bounds`, looking the same way.
    pub fn frame(&mut self, scene: &Scene, bounds: Bounds, aspect: f32) {
        *self = Rig::Orbit(OrbitCamera::new(self.camera(scene).framed(bounds, aspect), centre_of(bounds)));
    }
}

fn centre_of(bounds: Bounds) -> Vec3 {
    if bounds.is_empty() { Vec3::ZERO } else { bounds.center() }
}
