//! The surfaces that the user has put on a scene's materials.

use std::path::PathBuf;

use vulkiln_scene::{CustomShader, MaterialId, Scene};

use super::scene::choose;
use super::tree::name_or_number;
use crate::Result;

/// A surface file, and the name of the materials that get it; with none, all do.
pub(super) type Assignment = (Option<String>, PathBuf);

/// The surfaces that a scene came with.
pub(super) struct OwnSurfaces(Vec<(MaterialId, Option<CustomShader>)>);

impl OwnSurfaces {
    pub fn of(scene: &Scene) -> Self {
        Self(scene.materials().map(|(id, material)| (id, material.surface.clone())).collect())
    }

    /// An assignment by name wins over one to all, and otherwise the later wins. One whose name the scene lacks is
    /// an error, which does not stop the others.
    pub fn replace(&self, scene: &mut Scene, assignments: &[Assignment]) -> Result {
        let names: Vec<_> =
            scene.materials().map(|(id, it)| name_or_number(&it.name, "material", id.index())).collect();
        let (mut chosen, mut result) = (vec![None; names.len()], Ok(()));
        let (general, particular) = assignments.iter().partition::<Vec<_>, _>(|(material, _)| material.is_none());
        for (material, file) in general.into_iter().chain(particular) {
            match choose("material", material.as_deref(), names.iter().map(|name| (name, name.clone()))) {
                Ok(found) => {
                    let matching = chosen.iter_mut().zip(&names).filter(|(_, name)| found.is_none_or(|it| it == *name));
                    matching.for_each(|(slot, _)| *slot = Some(file));
                }
                Err(error) => result = Err(error),
            }
        }
        for ((id, own), file) in self.0.iter().zip(chosen) {
            let surface = file.map(|file| file.clone().into()).or_else(|| own.clone());
            if scene.material(*id).surface != surface {
                scene.material_mut(*id).surface = surface;
            }
        }
        result
    }
}
