//! Passes what may have changed of the components on to the scene.

use hecs::Entity;
use vulkiln_scene::{Emitter, Environment, Handle, Light, Model, Transform};

use super::looks::{LookId, Wanted};
use super::{InstanceValue, Shape, Surfaces, World};

type Drawn<'a> = (
    Option<&'a Transform>,
    Option<&'a Shape>,
    Option<&'a Handle<Model>>,
    Option<&'a Surfaces>,
    Option<&'a InstanceValue>,
    Option<&'a Light>,
    Option<&'a Emitter>,
);

impl World {
    pub(crate) fn sync(&mut self) {
        self.sync_surroundings();
        self.looks.refresh(&mut self.scene, |entity| self.records.touch(entity));
        for (archetype, _) in self.entities.archetypes().zip(self.written.drain(..)).filter(|(_, written)| *written) {
            archetype.ids().iter().for_each(|&number| self.records.touch_number(number));
        }
        // A new model changes the entities that stand for its nodes.
        while !self.records.dirty.is_empty() {
            let mut dirty = std::mem::take(&mut self.records.dirty);
            dirty.retain(|&entity| self.records.get_mut(entity).map(|record| record.is_dirty = false).is_some());
            let (mut moved, mut restyled) = (std::mem::take(&mut self.moved), Vec::new());
            self.read_components(&dirty, &mut moved, &mut restyled);
            moved.drain(..).for_each(|entity| self.note_move(entity));
            self.place();
            for (entity, look) in restyled {
                self.wear(entity, look);
                self.give_instance_value(entity);
            }
            #[cfg(feature = "physics")]
            self.sync_physics(&dirty);
            dirty.clear();
            dirty.append(&mut self.records.dirty);
            (self.records.dirty, self.moved) = (dirty, moved);
        }
    }

    fn read_components(
        &mut self,
        dirty: &[Entity],
        moved: &mut Vec<Entity>,
        restyled: &mut Vec<(Entity, Option<LookId>)>,
    ) {
        let (mut components, no_surfaces, mut valued) =
            (self.entities.view_mut::<Drawn>(), Surfaces::default(), Vec::new());
        for &entity in dirty {
            let Some((transform, shape, model, surfaces, value, light, emitter)) = components.get_mut(entity) else {
                continue;
            };
            let record = &mut self.records[entity];
            if record.follow(transform.copied().unwrap_or_default(), self.is_stepping) {
                moved.push(entity);
            }
            let look = match model.map(Wanted::Model).or(shape.map(Wanted::Shape)) {
                Some(wanted) => Some(self.looks.choose(
                    &mut self.scene,
                    entity,
                    record.look,
                    wanted,
                    surfaces.unwrap_or(&no_surfaces),
                )),
                None => record.look.inspect(|&had| self.looks.leave(had, entity)).and(None),
            };
            if look != record.look || look.is_some_and(|look| self.looks.get(look).version != record.worn) {
                restyled.push((entity, look));
            }
            if std::mem::replace(&mut record.has.light, light.is_some()) || light.is_some() {
                self.scene.set_light(record.node, light.copied());
            }
            if std::mem::replace(&mut record.has.emitter, emitter.is_some()) || emitter.is_some() {
                self.scene.set_emitter(record.node, emitter.cloned());
            }
            if std::mem::replace(&mut record.has.instance_value, value.is_some()) || value.is_some() {
                valued.push(entity);
            }
        }
        valued.into_iter().for_each(|entity| self.give_instance_value(entity));
    }

    fn give_instance_value(&mut self, entity: Entity) {
        let (record, value) = (&self.records[entity], self.entities.get::<&InstanceValue>(entity).ok().map(|it| it.0));
        for node in record.instance().into_iter().flat_map(|instance| instance.nodes()).chain([record.node]) {
            let known = self.scene.has_node(node).then(|| self.scene.node(node));
            if known.is_some_and(|it| it.mesh.is_some() && it.instance_values != value.as_slice()) {
                self.scene.set_instance_values(node, value.as_slice());
            }
        }
    }

    fn sync_surroundings(&mut self) {
        self.scene.fog = self.fog;
        let wanted = Some((self.environment.id(), self.environment.version()));
        if self.shown_environment != wanted
            && let Some(environment) = self.environment.get()
        {
            (self.scene.environment, self.shown_environment) = (Environment::clone(&environment), wanted);
            if let Environment::Sky(sky) = &mut self.scene.environment {
                sky.keeps_sun = true;
            }
        }
    }
}
