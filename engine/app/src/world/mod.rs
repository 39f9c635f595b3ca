//! Entities and their components, and the scene that is kept in step with them.

mod cameras;
mod components;
mod error;
mod family;
mod looks;
mod models;
mod motion;
#[cfg(feature = "physics")]
mod physics;
mod records;
mod scenes;
mod sync;

use std::any::type_name;

use hecs::{Access, Component, DynamicBundle, Entity, Query, QueryBorrow, QueryMut, QueryShared, Ref};
use vulkiln_render::Settings;
use vulkiln_scene::{Camera, Environment, Fog, Handle, HandleId, Lines, Node, NodeId, Scene, Transform};

#[cfg(feature = "physics")]
pub use self::components::FittedCollider;
pub use self::components::{InstanceValue, Name, Output, Shape, Surfaces, Viewpoint};
pub use self::error::EntityError;
use self::looks::Looks;
use self::records::{Record, Records};

/// A game's entities. Any `Send + Sync` value is a component, and the engine acts on those that it knows:
///
/// | Component | Makes an entity |
/// | --- | --- |
/// | [`Transform`] | stand somewhere, relative to its parent |
/// | [`Shape`], `Handle<Model>` | be drawn; [`Surfaces`] and [`InstanceValue`] change how |
/// | [`Animator`](vulkiln_scene::Animator) | play its model's clips |
/// | [`Light`](vulkiln_scene::Light), [`Emitter`](vulkiln_scene::Emitter) | shine, and give off particles |
/// | [`Sprite`](vulkiln_scene::Sprite) | be drawn on the canvas, by the X and Y of its place |
/// | [`Viewpoint`] | a camera |
/// | `Body`, `Collider`, `Character`, `Joint` | part of the physics |
/// | `Handle<SceneFile>` | the parent of all that a [scene file](crate::SceneFile) has |
/// | [`Name`] | easy to [find](World::find) |
///
/// Only entities that have been borrowed mutably are looked at again, so what stands still costs nothing.
pub struct World {
    /// The light from far away, and the background. A sky's sun shines until there is a directional light.
    pub environment: Handle<Environment>,
    /// The air.
    pub fog: Option<Fog>,
    /// How it is drawn. The engine sets the time.
    pub settings: Settings,
    /// Whether colliders, joints and contacts are drawn as lines.
    #[cfg(feature = "physics")]
    pub draws_physics: bool,
    entities: hecs::World,
    records: Records,
    /// For each archetype, whether a query may have written to it.
    written: Vec<bool>,
    scene: Scene,
    looks: Looks,
    shown_environment: Option<(HandleId, u64)>,
    /// The entities whose last step moved them, or that have been moved since.
    moving: Vec<Entity>,
    /// How far the picture is from the state before the last step to the present one.
    share_of_step: f32,
    is_stepping: bool,
    /// Kept so that a sync allocates nothing.
    moved: Vec<Entity>,
    /// Transforms on their way to the scene.
    placements: Vec<(NodeId, Transform)>,
    /// The camera that stands in while there is no viewpoint.
    overview: Option<Camera>,
    #[cfg(feature = "physics")]
    simulation: physics::Simulation,
    scenes: scenes::Scenes,
    complaints: Vec<String>,
}

impl Default for World {
    fn default() -> Self {
        Self {
            environment: Environment::default().into(),
            fog: None,
            settings: Settings::new(),
            #[cfg(feature = "physics")]
            draws_physics: false,
            entities: hecs::World::new(),
            records: Records::default(),
            written: Vec::new(),
            scene: Scene::new(),
            looks: Looks::default(),
            shown_environment: None,
            moving: Vec::new(),
            share_of_step: 1.0,
            is_stepping: false,
            moved: Vec::new(),
            placements: Vec::new(),
            overview: None,
            #[cfg(feature = "physics")]
            simulation: Default::default(),
            scenes: Default::default(),
            complaints: Vec::new(),
        }
    }
}

/// Entities and components.
impl World {
    /// Makes an entity from a tuple of components. It gets a [`Transform`] if it has none.
    pub fn spawn(&mut self, components: impl DynamicBundle) -> Entity {
        let entity = self.entities.spawn(components);
        self.enrol(entity);
        entity
    }

    fn enrol(&mut self, entity: Entity) {
        if !self.has::<Transform>(entity) {
            let _ = self.entities.insert_one(entity, Transform::IDENTITY);
        }
        self.records.insert(Record::new(entity, self.scene.add_node(Node::default())));
    }

    /// Removes an entity and all beneath it, unless it is gone already.
    pub fn despawn(&mut self, entity: Entity) {
        let Some(node) = self.records.get(entity).map(|record| record.node) else { return };
        self.leave_model(entity);
        self.leave_parent(entity);
        self.scene.remove_node(node);
        let mut waiting = vec![entity];
        while let Some(record) = waiting.pop().and_then(|entity| self.records.remove(entity)) {
            waiting.extend(record.children());
            record.look.into_iter().for_each(|look| self.looks.leave(look, record.entity));
            #[cfg(feature = "physics")]
            self.simulation.remove(&record);
            let _ = self.entities.despawn(record.entity);
            self.scene.remove_node(record.node);
        }
    }

    /// Removes every entity.
    pub fn clear(&mut self) {
        Vec::from_iter(self.records.iter().map(|record| record.entity)).into_iter().for_each(|it| self.despawn(it));
        self.overview = None;
    }

    /// Whether an entity has not been despawned.
    pub fn contains(&self, entity: Entity) -> bool {
        self.records.get(entity).is_some()
    }

    /// How many entities there are.
    pub fn count(&self) -> usize {
        self.entities.len() as usize
    }

    /// Gives an entity a tuple of components, in place of any of the same types.
    pub fn insert(&mut self, entity: Entity, components: impl DynamicBundle) -> Result<(), EntityError> {
        self.entities.insert(entity, components).map_err(|_| EntityError::Gone(entity))?;
        self.records.touch(entity);
        Ok(())
    }

    /// Takes a component from an entity.
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Result<T, EntityError> {
        self.records.touch(entity);
        self.entities.remove_one(entity).map_err(|_| self.refusal(entity, type_name::<T>()))
    }

    /// Whether an entity has a component.
    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.entities.satisfies::<&T>(entity)
    }

    /// A component of an entity.
    pub fn get<T: Component>(&self, entity: Entity) -> Result<Ref<'_, T>, EntityError> {
        self.entities.get::<&T>(entity).map_err(|_| self.refusal(entity, type_name::<T>()))
    }

    /// A component of an entity, to change it.
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Result<&mut T, EntityError> {
        let refusal = self.refusal(entity, type_name::<T>());
        self.records.touch(entity);
        self.entities.query_one_mut::<&mut T>(entity).map_err(|_| refusal)
    }

    /// Reads the entities that have some components: `for (entity, at) in &mut world.query::<(Entity, &Transform)>()`.
    pub fn query<Q: Query + QueryShared>(&self) -> QueryBorrow<'_, Q> {
        self.entities.query()
    }

    /// Changes the entities that have some components: `for (at, spin) in world.query_mut::<(&mut Transform, &Spin)>()`.
    pub fn query_mut<Q: Query>(&mut self) -> QueryMut<'_, Q> {
        self.written.resize(self.entities.archetypes().len(), false);
        for (written, archetype) in self.written.iter_mut().zip(self.entities.archetypes()) {
            *written |= archetype.access::<Q>() == Some(Access::Write);
        }
        self.entities.query_mut()
    }

    fn refusal(&self, entity: Entity, component: &'static str) -> EntityError {
        if self.contains(entity) { EntityError::Lacks(entity, component) } else { EntityError::Gone(entity) }
    }
}

/// What is drawn.
impl World {
    /// Leaves an entity and all beneath it out of the picture, or puts them back. Physics and animation go on.
    pub fn set_hidden(&mut self, entity: Entity, hidden: bool) {
        if let Some(record) = self.records.get(entity) {
            self.scene.set_hidden(record.node, hidden);
        }
    }

    /// Whether an entity exists, and neither it nor any above it is hidden.
    pub fn is_shown(&self, entity: Entity) -> bool {
        self.records.get(entity).is_some_and(|record| self.scene.is_shown(record.node))
    }

    /// Lines to draw in this frame, for debugging.
    pub fn lines(&mut self) -> &mut Lines {
        &mut self.scene.lines
    }

    /// The entities as the renderer sees them.
    pub fn scene(&mut self) -> &Scene {
        self.sync();
        &self.scene
    }

    /// What has been found amiss since the last call.
    pub(crate) fn take_notices(&mut self) -> impl Iterator<Item = String> {
        #[cfg(feature = "physics")]
        self.complaints.extend(self.simulation.physics.take_notices().iter().map(ToString::to_string));
        self.complaints.drain(..).chain(self.looks.complaints.drain(..))
    }
}
