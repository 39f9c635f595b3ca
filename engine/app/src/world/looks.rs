//! The scene's meshes and materials for the handles that entities hold. They last as long as those handles do, so that
//! a game's next bullet uploads and builds nothing.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use hecs::Entity;
use slab::Slab;
use vulkiln_scene::{Geometry, Handle, HandleId, Material, MaterialId, Mesh, MeshId, Model, Prefab, Scene, WeakHandle};

use super::{Shape, Surfaces};

/// How many looks of one source, each with other surfaces, are kept while no entity has them.
const MOST_SPARE: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct LookId(usize);

/// What an entity asks to be drawn as.
#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    Shape(&'a Shape),
    Model(&'a Handle<Model>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Shape(HandleId, HandleId),
    Model(HandleId),
}

impl Wanted<'_> {
    fn key(self) -> Key {
        match self {
            Self::Shape(shape) => Key::Shape(shape.geometry.id(), shape.material.id()),
            Self::Model(model) => Key::Model(model.id()),
        }
    }
}

enum Source {
    Shape(WeakHandle<Geometry>, WeakHandle<Material>),
    Model(WeakHandle<Model>),
}

pub(super) struct Look {
    key: Key,
    source: Source,
    surfaces: Surfaces,
    users: HashSet<Entity>,
    /// Of the geometry or the model that it was made from: zero until that has loaded.
    pub version: u64,
    pub made: Option<Made>,
}

pub(super) enum Made {
    /// With its material, if surfaces make that its own, and the version that this is a copy of.
    Mesh(MeshId, Option<(MaterialId, u64)>),
    Model(Arc<Model>, Prefab),
}

#[derive(Default)]
pub(super) struct Looks {
    all: Slab<Look>,
    by_key: HashMap<Key, Vec<LookId>>,
    /// Those of shapes with no surfaces.
    materials: HashMap<HandleId, (WeakHandle<Material>, u64, MaterialId)>,
    /// The count of changes to any handle when they were last looked at, unless a look has lost its last user since.
    seen: Option<u64>,
    pub complaints: Vec<String>,
}

impl Looks {
    pub fn is_empty(&self) -> bool {
        self.all.iter().all(|(_, look)| look.users.is_empty())
    }

    pub fn get(&self, id: LookId) -> &Look {
        &self.all[id.0]
    }

    /// The look for an entity that had another, the same, or none.
    pub fn choose(
        &mut self,
        scene: &mut Scene,
        entity: Entity,
        had: Option<LookId>,
        wanted: Wanted,
        surfaces: &Surfaces,
    ) -> LookId {
        let key = wanted.key();
        if let Some(id) = had.filter(|id| self.all[id.0].key == key && self.all[id.0].surfaces == *surfaces) {
            return id;
        }
        had.into_iter().for_each(|id| self.leave(id, entity));
        let kin = self.by_key.entry(key).or_default();
        let equal = kin.iter().copied().find(|id| self.all[id.0].surfaces == *surfaces);
        // A game may set a uniform in every frame, so a look that nothing has now is written over.
        let spare = || {
            let is_spare = |look: &Look| look.users.is_empty() && !look.surfaces.is_empty() && !surfaces.is_empty();
            let own = had.filter(|id| self.all[id.0].key == key);
            let id = own.into_iter().chain(kin.iter().copied()).find(|id| is_spare(&self.all[id.0]))?;
            self.all[id.0].surfaces.clone_from(surfaces);
            self.all[id.0].restyle(scene);
            Some(id)
        };
        let id = equal.or_else(spare).unwrap_or_else(|| {
            let source = match wanted {
                Wanted::Shape(shape) => Source::Shape(shape.geometry.downgrade(), shape.material.downgrade()),
                Wanted::Model(model) => Source::Model(model.downgrade()),
            };
            let look = Look { key, source, surfaces: surfaces.clone(), users: HashSet::new(), version: 0, made: None };
            *kin.push_mut(LookId(self.all.insert(look)))
        });
        self.all[id.0].users.insert(entity);
        if self.all[id.0].made.is_none() {
            self.make(scene, id);
        }
        id
    }

    pub fn leave(&mut self, id: LookId, entity: Entity) {
        let look = &mut self.all[id.0];
        look.users.remove(&entity);
        if look.users.is_empty() {
            self.seen = None;
        }
    }

    /// Follows handles that have loaded, changed or been dropped, and names the entities that must change with them.
    pub fn refresh(&mut self, scene: &mut Scene, mut touch: impl FnMut(Entity)) {
        let changes = Some(HandleId::changes());
        if std::mem::replace(&mut self.seen, changes) == changes {
            return;
        }
        self.materials.retain(|_, (handle, version, id)| match handle.upgrade() {
            Some(handle) => {
                if std::mem::replace(version, handle.version()) != *version {
                    handle.get().into_iter().for_each(|material| scene.material_mut(*id).clone_from(&material));
                }
                true
            }
            None => {
                scene.remove_material(*id);
                false
            }
        });
        self.drop_unused(scene);
        for id in Vec::from_iter(self.all.iter().map(|(index, _)| LookId(index))) {
            if self.make(scene, id) {
                let mut users = Vec::from_iter(self.all[id.0].users.iter().copied());
                users.sort_unstable();
                users.into_iter().for_each(&mut touch);
            }
        }
    }

    fn drop_unused(&mut self, scene: &mut Scene) {
        self.by_key.retain(|_, kin| {
            let mut spare = kin.iter().filter(|id| self.all[id.0].users.is_empty()).count();
            kin.retain(|id| {
                let look = &self.all[id.0];
                let stays = !look.users.is_empty() || look.source.is_alive() && spare <= MOST_SPARE;
                if !stays {
                    spare -= 1;
                    self.all.remove(id.0).made.into_iter().for_each(|made| made.remove(scene));
                }
                stays
            });
            !kin.is_empty()
        });
    }

    /// Brings a look up to date, and says whether that gave it new meshes.
    fn make(&mut self, scene: &mut Scene, id: LookId) -> bool {
        let look = &mut self.all[id.0];
        let (version, made) = match &look.source {
            Source::Model(handle) => {
                let Some((version, model)) = newer(handle, look.version) else { return false };
                let names = Vec::from_iter(model.scene.materials().map(|(_, material)| material.name.as_str()));
                let file = handle.upgrade().map(|handle| handle.path().display().to_string()).unwrap_or_default();
                let unknown = look.surfaces.material_names().filter(|name| !names.contains(name));
                self.complaints
                    .extend(unknown.map(|name| format!("{file}: it has no material {name:?}, but {names:?}")));
                let prefab = scene.add_prefab(&model.scene, |material| look.surfaces.apply(material));
                (version, Made::Model(model, prefab))
            }
            Source::Shape(geometry, handle) => {
                let Some(handle) = handle.upgrade() else { return false };
                let Some((version, geometry)) = newer(geometry, look.version) else {
                    if matches!(look.made, Some(Made::Mesh(_, Some((_, copied)))) if copied != handle.version()) {
                        look.restyle(scene);
                    }
                    return false;
                };
                let (copied, Some(material)) = (handle.version(), handle.get()) else { return false };
                let mut add = || scene.add_material(Material::clone(&material).with(|it| look.surfaces.apply(it)));
                let own = (!look.surfaces.is_empty()).then(|| (add(), copied));
                let shared =
                    || self.materials.entry(handle.id()).or_insert_with(|| (handle.downgrade(), copied, add())).2;
                let material = own.map(|(id, _)| id).unwrap_or_else(shared);
                (version, Made::Mesh(scene.add_mesh(Mesh::new(geometry, material)), own))
            }
        };
        look.version = version;
        look.made.replace(made).into_iter().for_each(|old| old.remove(scene));
        true
    }
}

/// The version is read first, so that a reload between the two is seen again.
fn newer<T>(handle: &WeakHandle<T>, known: u64) -> Option<(u64, Arc<T>)> {
    let handle = handle.upgrade()?;
    Some((Some(handle.version()).filter(|&version| version != known)?, handle.get()?))
}

impl Source {
    fn is_alive(&self) -> bool {
        match self {
            Self::Shape(geometry, material) => geometry.is_alive() && material.is_alive(),
            Self::Model(model) => model.is_alive(),
        }
    }
}

impl Look {
    /// The handle that [`Look::version`] is of.
    #[cfg(feature = "physics")]
    pub fn mesh_source(&self) -> HandleId {
        let (Key::Shape(id, _) | Key::Model(id)) = self.key;
        id
    }

    /// Writes its own materials again.
    fn restyle(&mut self, scene: &mut Scene) {
        let mut write =
            |id, original: &Material| *scene.material_mut(id) = original.clone().with(|it| self.surfaces.apply(it));
        match (&mut self.made, &self.source) {
            (Some(Made::Model(model, prefab)), _) => {
                prefab.materials().for_each(|(original, copy)| write(copy, model.scene.material(original)));
            }
            (Some(Made::Mesh(_, Some((id, copied)))), Source::Shape(_, handle)) => {
                if let Some((version, material)) = newer(handle, 0) {
                    *copied = version;
                    write(*id, &material);
                }
            }
            _ => {}
        }
    }
}

impl Made {
    fn remove(self, scene: &mut Scene) {
        match self {
            Self::Mesh(mesh, own) => {
                scene.remove_mesh(mesh);
                own.into_iter().for_each(|(material, _)| scene.remove_material(material));
            }
            Self::Model(_, prefab) => scene.remove_prefab(prefab),
        }
    }
}
