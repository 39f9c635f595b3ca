//! Keeps the entities of scene files in step with those files.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use hecs::{Component, Entity};
use vulkiln_live::UserProgram;
use vulkiln_scene::{Animator, Handle, HandleId, Transform};

use super::{Name, World};
use crate::SceneFile;
use crate::scene_file::{Overlay, Plan, Playing};

#[derive(Default)]
pub(super) struct Scenes {
    /// By the entity that has the handle.
    placed: HashMap<Entity, Placed>,
    /// How many have been placed for the first time.
    count: u64,
    /// What the inspector shows in place of a handle's own file.
    drafts: HashMap<HandleId, Arc<SceneFile>>,
    /// For [`World::take_placed`].
    fresh: Vec<Entity>,
    overlay: Overlay,
    /// What the programs' uniforms were when the files' values were last held against them.
    checked: Option<usize>,
}

struct Placed {
    handle: Handle<SceneFile>,
    file: Arc<SceneFile>,
    /// With those that the game has despawned.
    entities: HashMap<String, Entity>,
    number: u64,
    revision: u64,
}

/// Scene files.
impl World {
    /// The entities that [scene files](SceneFile) have made or changed since the last call, parents first. Give them
    /// the game's own components here, and a level works alike after its first load and after each save.
    pub fn take_placed(&mut self) -> Vec<Entity> {
        self.place_scenes();
        let mut fresh = std::mem::take(&mut self.scenes.fresh);
        fresh.retain(|&entity| self.contains(entity));
        fresh
    }

    /// How often the [scene file](SceneFile) of an entity has been placed: 0 while it loads, then 1, and one more with
    /// each reload.
    pub fn scene_revision(&self, scene: Entity) -> u64 {
        self.scenes.placed.get(&scene).map_or(0, |placed| placed.revision)
    }

    /// The entity with this name in the [scene file](SceneFile) of another. Unlike [`World::find`] it tells copies of a
    /// scene apart, and visits nothing else.
    pub fn find_in(&self, scene: Entity, name: &str) -> Option<Entity> {
        self.scenes.placed.get(&scene)?.entities.get(name).copied().filter(|&entity| self.contains(entity))
    }

    /// Follows the handles that have come, gone or reloaded.
    pub(crate) fn place_scenes(&mut self) {
        let Scenes { placed, drafts, .. } = &self.scenes;
        let mut gone = Vec::from_iter(placed.keys().copied().filter(|&root| !self.has::<Handle<SceneFile>>(root)));
        let mut due = Vec::new();
        for (root, handle) in self.entities.query_mut::<(Entity, &Handle<SceneFile>)>() {
            let file = drafts.get(&handle.id()).cloned().or_else(|| handle.get());
            let is_new = |file: &Arc<_>| placed.get(&root).is_none_or(|placed| !Arc::ptr_eq(&placed.file, file));
            due.extend(file.filter(is_new).map(|file| (root, handle.clone(), file)));
        }
        if gone.is_empty() && due.is_empty() {
            return;
        }
        gone.sort_unstable();
        gone.into_iter().for_each(|root| self.unplace(root));
        due.sort_by_key(|(root, ..)| *root);
        due.into_iter().for_each(|(root, handle, file)| self.place_scene(root, handle, file));

        let mut seen = HashSet::new();
        self.scenes.fresh.retain(|&entity| self.records.get(entity).is_some() && seen.insert(entity));
        let (files, mut overlay) = (self.scene_files(), std::mem::take(&mut self.scenes.overlay));
        overlay.apply(self, files.into_iter().map(|(_, file)| file).collect());
        (self.scenes.overlay, self.scenes.checked) = (overlay, None);
    }

    /// Each file that is placed, as it is shown, oldest first.
    pub(crate) fn scene_files(&self) -> Vec<(Handle<SceneFile>, Arc<SceneFile>)> {
        let (mut all, mut seen) = (Vec::from_iter(self.scenes.placed.values()), HashSet::new());
        all.sort_by_key(|placed| placed.number);
        all.retain(|placed| seen.insert(placed.handle.id()));
        all.into_iter().map(|placed| (placed.handle.clone(), Arc::clone(&placed.file))).collect()
    }

    #[cfg(feature = "tools")]
    pub(crate) fn scene_drafts(&mut self) -> &mut HashMap<HandleId, Arc<SceneFile>> {
        &mut self.scenes.drafts
    }

    /// What is amiss with the values that the files give to uniforms, when either side has changed.
    pub(crate) fn check_scene_values(&mut self, programs: &[UserProgram]) -> Vec<String> {
        if self.scenes.placed.is_empty() {
            return Vec::new();
        }
        let builds = programs.iter().filter_map(UserProgram::parameters).map(|it| Arc::as_ptr(&it).addr());
        let state = Some(builds.fold(0, usize::wrapping_add));
        if std::mem::replace(&mut self.scenes.checked, state) == state {
            return Vec::new();
        }
        self.scene_files().iter().flat_map(|(_, file)| file.idle_values(programs)).collect()
    }

    fn unplace(&mut self, root: Entity) {
        let Some(Placed { file, entities, .. }) = self.scenes.placed.remove(&root) else { return };
        // An entity that the game has taken out of the scene, as a sword that is picked up, is the game's.
        for &entity in file.plans.iter().rev().filter_map(|plan| entities.get(&plan.name)) {
            if self.parent(entity) == Some(root) {
                self.despawn(entity);
            }
        }
    }

    fn place_scene(&mut self, root: Entity, handle: Handle<SceneFile>, file: Arc<SceneFile>) {
        let revision = self.scene_revision(root) + 1;
        if self.scenes.placed.get(&root).is_some_and(|placed| placed.handle != handle) {
            self.unplace(root);
        }
        if !self.contains(root) {
            return;
        }
        let (before, mut left, number) = match self.scenes.placed.remove(&root) {
            Some(placed) => (Some(placed.file), placed.entities, placed.number),
            None => (None, HashMap::new(), self.scenes.count),
        };
        self.scenes.count += 1;
        let old_plans = before.iter().flat_map(|file| &file.plans);
        let by_name: HashMap<_, _> = old_plans.clone().map(|plan| (plan.name.as_str(), plan)).collect();
        let (mut entities, mut made) = (HashMap::<String, Entity>::new(), HashSet::new());
        for plan in &file.plans {
            let (known, old) = (left.remove(&plan.name), by_name.get(plan.name.as_str()).copied());
            let parent = plan.parent.as_ref().map_or(root, |name| entities[name]);
            let entity = match known {
                Some(entity) if self.contains(entity) => {
                    self.follow_plan(entity, parent, old, plan);
                    entity
                }
                // What the game has despawned comes back only with an edit of its own, or with its parent.
                Some(entity) if old == Some(plan) && !made.contains(&parent) => entity,
                _ if !self.contains(parent) => Entity::DANGLING,
                _ => {
                    let entity = self.spawn((Name::new(&plan.name),));
                    self.follow_plan(entity, parent, None, plan);
                    made.insert(entity);
                    entity
                }
            };
            entities.insert(plan.name.clone(), entity);
        }
        // Last, since what was beneath them may have had to move out.
        old_plans.filter_map(|plan| left.get(&plan.name)).for_each(|&entity| self.despawn(entity));
        self.scenes.placed.insert(root, Placed { handle, file, entities, number, revision });
    }

    /// Touches only what differs between two plans, so what the game has made of the rest stays.
    fn follow_plan(&mut self, entity: Entity, parent: Entity, old: Option<&Plan>, new: &Plan) {
        // Always, as its messages have line numbers.
        let _ = self.entities.insert_one(entity, new.properties.clone());
        if old == Some(new) {
            return;
        }
        self.scenes.fresh.push(entity);
        if old.is_none_or(|old| (&old.parent, &old.parent_node) != (&new.parent, &new.parent_node)) {
            let above = new.parent_node.as_ref().map_or(Ok(parent), |node| self.node(parent, node));
            let _ = above.and_then(|above| self.set_parent(entity, Some(above)));
            if !self.contains(parent) {
                return self.despawn(entity);
            }
        }
        if old.is_none_or(|old| old.transform != new.transform) {
            let now = self.get(entity).map_or(new.transform, |it| *it);
            let _ = self.teleport(entity, old.map_or(new.transform, |old| merged(now, old.transform, new.transform)));
        }
        if old.is_some_and(|old| old.hidden) != new.hidden {
            self.set_hidden(entity, new.hidden);
        }
        macro_rules! follow {
            ($($field:ident),*) => {$(
                self.follow_part(entity, old.and_then(|old| old.$field.as_ref()), &new.$field, |it| Some(it.clone()));
            )*};
        }
        follow!(model, shape, surfaces, instance, light, camera, emitter);
        #[cfg(feature = "physics")]
        {
            self.follow_part(entity, old.and_then(|old| old.collider.as_ref()), &new.collider, |it| it.component());
            self.follow_part(entity, old.and_then(|old| old.body.as_ref()), &new.body, |it| Some(it.component()));
        }
        if old.and_then(|old| old.animation.as_ref()) != new.animation.as_ref() {
            self.play_plan(entity, new.animation.as_ref());
        }
    }

    fn follow_part<T: PartialEq, C: Component>(
        &mut self,
        entity: Entity,
        old: Option<&T>,
        new: &Option<T>,
        component: impl FnOnce(&T) -> Option<C>,
    ) {
        if old != new.as_ref() {
            let _ = match new.as_ref().and_then(component) {
                Some(component) => self.insert(entity, (component,)),
                None => self.remove::<C>(entity).map(drop),
            };
        }
    }

    /// An animator that is there stays, with the game's events.
    fn play_plan(&mut self, entity: Entity, playing: Option<&Playing>) {
        if !self.has::<Animator>(entity) {
            let _ = self.insert(entity, (Animator::default(),));
        }
        let Ok(animator) = self.get_mut::<Animator>(entity) else { return };
        animator.base().stop();
        if let Some(Playing { clip, speed, once }) = playing {
            let playback = animator.play(clip.as_str()).speed(*speed);
            if *once {
                playback.once();
            }
        }
    }
}

/// `now`, with the parts in which `new` differs from `old`.
fn merged(now: Transform, old: Transform, new: Transform) -> Transform {
    Transform {
        translation: if old.translation == new.translation { now.translation } else { new.translation },
        rotation: if old.rotation == new.rotation { now.rotation } else { new.rotation },
        scale: if old.scale == new.scale { now.scale } else { new.scale },
    }
}
