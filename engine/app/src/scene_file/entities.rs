//! The `entities` of a scene file.

use std::collections::HashMap;

use glam::{EulerRot, Quat, Vec3};
use vulkiln_scene::{Emitter, Handle, Light, Model, Projection, Transform};

use super::looks::{self, Paint};
use super::physical::{BodyPlan, ColliderPlan};
use super::source::suggestion;
use super::table::Table;
use super::uniforms::program;
use super::values::{ANY, LARGEST, NOT_NEGATIVE, POSITIVE};
use super::{Properties, Reader, Result};
use crate::{InstanceValue, Shape, Surfaces, Viewpoint};

const MOST_ENTITIES: usize = 20_000;

/// How many parents an entity may have above it.
const DEEPEST: usize = 64;

/// One entity, as the file has it.
#[derive(Clone, PartialEq)]
pub(crate) struct Plan {
    pub name: String,
    pub parent: Option<String>,
    /// The node of the parent's model that it hangs from.
    pub parent_node: Option<String>,
    pub transform: Transform,
    pub hidden: bool,
    pub model: Option<Handle<Model>>,
    pub shape: Option<Shape>,
    pub surfaces: Option<Surfaces>,
    pub instance: Option<InstanceValue>,
    pub light: Option<Light>,
    pub camera: Option<Viewpoint>,
    pub emitter: Option<Emitter>,
    pub animation: Option<Playing>,
    pub collider: Option<ColliderPlan>,
    pub body: Option<BodyPlan>,
    pub properties: Properties,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Playing {
    pub clip: String,
    pub speed: f32,
    pub once: bool,
}

/// Each comes before those beneath it.
pub(super) fn read(root: &mut Table, materials: &[(&str, Paint)], reader: &mut Reader) -> Result<Vec<Plan>> {
    let mut plans = root.each("entities", MOST_ENTITIES, |name, table| entity(name, table, materials, reader))?;
    // The first camera covers the others, and a game's own covers them all.
    for (camera, rank) in plans.iter_mut().filter_map(|plan| plan.camera.as_mut()).zip(1..) {
        camera.order = -rank;
    }
    let numbers: HashMap<_, _> = plans.iter().enumerate().map(|(number, plan)| (plan.name.as_str(), number)).collect();
    let mut lineages = Vec::new();
    for number in 0..plans.len() {
        lineages.push(lineage(number, &plans, &numbers).or_else(|(blamed, key, cause)| {
            root.section("entities", |all| all.section(all.names()[blamed], |it| Err(it.fault(key, cause))))
        })?);
    }
    let mut sorted = Vec::from_iter(lineages.into_iter().zip(plans));
    sorted.sort_by(|(one, _), (other, _)| one.cmp(other));
    Ok(sorted.into_iter().map(|(_, plan)| plan).collect())
}

/// The numbers of an entity's ancestors from the top, and its own. A fault has the entity and the key to blame.
fn lineage(
    start: usize,
    plans: &[Plan],
    numbers: &HashMap<&str, usize>,
) -> Result<Vec<usize>, (usize, &'static str, String)> {
    let (mut line, mut number) = (vec![start], start);
    while let Some(name) = &plans[number].parent {
        let names = plans.iter().map(|plan| plan.name.as_str());
        let unknown = || (number, "parent", format!("there is no entity {name:?}; {}", suggestion(name, names)));
        let parent = *numbers.get(name.as_str()).ok_or_else(unknown)?;
        if line.contains(&parent) {
            return Err((number, "parent", format!("{name:?} would be beneath itself")));
        } else if line.len() > DEEPEST {
            return Err((start, "parent", format!("entities may be nested {DEEPEST} deep")));
        }
        if let Some(node) = plans[number].parent_node.as_ref().filter(|_| number == start) {
            let model = plans[parent].model.as_ref().and_then(Handle::get);
            let model = model.ok_or_else(|| (number, "parent_node", format!("{name:?} has no `model`")))?;
            if model.scene.find_node(node).is_none() {
                let nodes = model.scene.nodes().map(|(_, node)| node.name.as_str());
                return Err((number, "parent_node", format!("there is no node {node:?}; {}", suggestion(node, nodes))));
            }
        }
        number = *line.push_mut(parent);
    }
    line.reverse();
    Ok(line)
}

fn entity(name: &str, table: &mut Table, materials: &[(&str, Paint)], reader: &mut Reader) -> Result<Plan> {
    let (transform, hidden) = (transform(table)?, table.flag("hidden", false)?);
    table.either("model", "shape")?;
    let model = reader.library.load::<Model>(table, "model")?;
    let shape = table.table("shape", |shape| looks::shape(shape, reader))?;
    let needs = [("parent_node", "parent"), ("material", "shape"), ("surfaces", "model"), ("animation", "model")];
    let drawn = if model.is_some() { "model" } else { "shape" };
    for (key, needed) in needs.into_iter().chain([("surface", drawn), ("instance", drawn)]) {
        if table.get(key).is_some() && !table.has(needed) {
            return Err(table.missing(needed, format_args!("`{key}` needs it")));
        }
    }
    let paint = shape.as_ref().map(|_| looks::paint(table, materials, reader)).transpose()?;
    let (loaded, own_surface) =
        (model.as_ref().and_then(Handle::get), paint.as_ref().and_then(|it| it.surface.clone()));
    Ok(Plan {
        name: name.to_owned(),
        parent: table.text("parent")?.map(str::to_owned),
        parent_node: table.text("parent_node")?.map(str::to_owned),
        transform,
        hidden,
        instance: match table.has("instance") {
            true => Some(InstanceValue(table.vector("instance", [0.0; 4], ANY)?.into())),
            false => None,
        },
        surfaces: looks::surfaces(table, own_surface, loaded.as_deref(), reader)?,
        light: table.table("light", light)?,
        camera: table.table("camera", camera)?,
        emitter: table.table("emitter", |it| emitter(it, reader))?,
        animation: table.table("animation", |it| animation(it, loaded.as_deref()))?,
        collider: table.table("collider", |it| ColliderPlan::read(it, model.as_ref(), shape.as_ref()))?,
        body: table.table("body", BodyPlan::read)?,
        properties: Properties::read(name, table)?,
        model,
        shape: shape.zip(paint).map(|((_, geometry), paint)| Shape::new(geometry, paint.material)),
    })
}

fn transform(table: &mut Table) -> Result<Transform> {
    table.either("rotation", "look_at")?;
    let placed = Transform::at(table.vector("position", [0.0; 3], ANY)?.into());
    let turned = if table.get("look_at").is_some() {
        let target = Vec3::from(table.vector("look_at", [0.0; 3], ANY)?);
        if target == placed.translation {
            return Err(table.fault("look_at", "it is the entity's own position"));
        }
        placed.looking_at(target)
    } else {
        let [pitch, yaw, roll] = table.vector("rotation", [0.0; 3], ANY)?.map(f32::to_radians);
        placed.rotated(Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll))
    };
    Ok(turned.scaled(table.extent("scale", 1.0, ANY)?.into()))
}

fn light(table: &mut Table) -> Result<Light> {
    let kind = table.kind(&["directional", "point", "spot"])?;
    let intensity = table.number("intensity", 1.0, NOT_NEGATIVE)?;
    let mut light = match kind {
        "directional" => Light::directional(intensity),
        "point" => Light::point(intensity),
        _ => {
            let outer = table.number("outer_angle", 45.0, [0.01, 90.0])?;
            Light::spot(intensity, table.number("inner_angle", 0.0, [0.0, outer])?.to_radians(), outer.to_radians())
        }
    };
    light.color = table.color("color", light.color)?;
    if kind != "directional" {
        light.range = table.optional_number("range", 10.0, POSITIVE)?;
    }
    light.shadows = table.flag("shadows", light.shadows)?;
    Ok(light)
}

fn camera(table: &mut Table) -> Result<Viewpoint> {
    table.either("fov", "height")?;
    let (is_flat, mut camera) = (table.get("height").is_some(), Viewpoint::new());
    let near = table.number("near", 0.05, if is_flat { NOT_NEGATIVE } else { POSITIVE })?;
    let far = table.optional_number("far", 1000.0 + near, [near.next_up(), LARGEST])?;
    camera.projection = if is_flat {
        let half_height = table.number("height", 1.0, POSITIVE)? / 2.0;
        Projection::Orthographic { half_height, near, far: far.unwrap_or((1000.0 + near).max(near.next_up())) }
    } else {
        let vertical_fov = table.number("fov", 45.0, [0.1, 179.0])?.to_radians();
        Projection::Perspective { vertical_fov, near, far: far.unwrap_or(f32::INFINITY) }
    };
    Ok(camera)
}

fn emitter(table: &mut Table, reader: &mut Reader) -> Result<Emitter> {
    let mut emitter = Emitter::default();
    emitter.rate = table.number("rate", emitter.rate, NOT_NEGATIVE)?;
    emitter.capacity = table.count("capacity", emitter.capacity, [1, Emitter::MAX_CAPACITY])?;
    emitter.color = table.color_with_alpha("color", Vec3::ONE)?.into();
    if table.get("file").or(table.get("values")).is_some() {
        emitter.shader = Some(program(table, reader)?);
    }
    Ok(emitter)
}

fn animation(table: &mut Table, model: Option<&Model>) -> Result<Playing> {
    let clips = || model.into_iter().flat_map(|model| model.scene.animations()).map(|(_, clip)| clip.name());
    let clip = table.text("clip")?.ok_or_else(|| table.missing("clip", suggestion("", clips())))?;
    if !clips().any(|known| known == clip) {
        return Err(table.fault("clip", format_args!("the model has no clip {clip:?}; {}", suggestion(clip, clips()))));
    }
    Ok(Playing { clip: clip.to_owned(), speed: table.number("speed", 1.0, ANY)?, once: table.flag("once", false)? })
}
