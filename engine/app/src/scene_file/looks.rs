//! Shapes, materials and surfaces.

use glam::{Affine2, Vec3};
use vulkiln_scene::{AlphaMode, CustomShader, Geometry, Handle, Image, Material, Model, Shading, Texture, TextureSlot};

use super::source::suggestion;
use super::table::Table;
use super::uniforms::program;
use super::values::{ANY, NOT_NEGATIVE, POSITIVE, SHARE};
use super::{Reader, Result};
use crate::Surfaces;

/// Each is a mesh of its own, of up to 200 kB.
const MOST_SHAPES: usize = 4096;

const TEXTURES: [(&str, TextureSlot); 5] = [
    ("color", TextureSlot::BaseColor),
    ("metallic_roughness", TextureSlot::MetallicRoughness),
    ("normal", TextureSlot::Normal),
    ("occlusion", TextureSlot::Occlusion),
    ("emissive", TextureSlot::Emissive),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Box { size: Vec3, rounding: f32 },
    Sphere { radius: f32 },
    Plane { size: [f32; 2] },
    Cylinder { radius: f32, height: f32 },
    Torus { radius: f32, tube_radius: f32 },
}

pub(super) fn shape(table: &mut Table, reader: &mut Reader) -> Result<(Form, Handle<Geometry>)> {
    let form = match table.kind(&["box", "sphere", "plane", "cylinder", "torus"])? {
        "box" => Form::Box {
            size: table.extent("size", 1.0, POSITIVE)?.into(),
            rounding: table.number("rounding", 0.0, NOT_NEGATIVE)?,
        },
        "plane" => Form::Plane { size: table.extent("size", 1.0, POSITIVE)? },
        round => match (round, table.number("radius", 0.5, POSITIVE)?) {
            ("sphere", radius) => Form::Sphere { radius },
            ("cylinder", radius) => Form::Cylinder { radius, height: table.number("height", 1.0, POSITIVE)? },
            (_, radius) => Form::Torus { radius, tube_radius: table.number("tube_radius", 0.1, POSITIVE)? },
        },
    };
    let geometry = reader.library.make(format!("{form:?}"), || match form {
        Form::Box { size, rounding } => Geometry::rounded_cuboid(size, rounding),
        Form::Sphere { radius } => Geometry::sphere(radius),
        Form::Plane { size } => Geometry::plane(size.into()),
        Form::Cylinder { radius, height } => Geometry::cylinder(radius, height),
        Form::Torus { radius, tube_radius } => Geometry::torus(radius, tube_radius),
    });
    if reader.library.count::<Geometry>() > MOST_SHAPES {
        let cause = format_args!("a file may have at most {MOST_SHAPES} different shapes; `scale` equal ones instead");
        return Err(table.fault("kind", cause));
    }
    Ok((form, geometry))
}

/// A material. Its surface goes to the entities' [`Surfaces`], where a game can set the uniforms of one.
#[derive(Clone)]
pub(super) struct Paint {
    pub material: Handle<Material>,
    pub surface: Option<CustomShader>,
}

pub(super) fn material(name: &str, table: &mut Table, reader: &mut Reader) -> Result<Paint> {
    let mut material = Material::default();
    material.name = name.to_owned();
    material.base_color = table.color_with_alpha("color", Vec3::ONE)?;
    material.metallic = table.number("metallic", 0.0, SHARE)?;
    material.roughness = table.number("roughness", 0.5, SHARE)?;
    material.emissive = table.color("emissive", Vec3::ZERO)? * table.number("emissive_strength", 1.0, NOT_NEGATIVE)?;
    material.clearcoat = table.number("clearcoat", 0.0, SHARE)?;
    material.transmission = table.number("transmission", 0.0, SHARE)?;
    material.ior = table.number("ior", 1.5, [1.0, 5.0])?;
    material.alpha_mode = match table.choice("alpha", "opaque", &["opaque", "mask", "blend"], |name| name)? {
        "mask" => AlphaMode::Mask(0.5),
        "blend" => AlphaMode::Blend,
        _ => AlphaMode::Opaque,
    };
    material.double_sided = table.flag("double_sided", false)?;
    if table.flag("unlit", false)? {
        material.shading = Shading::Unlit;
    }
    table.table("textures", |textures| {
        let transform = Affine2::from_scale(textures.extent("repeat", 1.0, ANY)?.into());
        for (key, slot) in TEXTURES {
            let mut texture = reader.library.load::<Image>(textures, key)?.map(Texture::from);
            texture.iter_mut().for_each(|texture| texture.transform = transform);
            material.set_texture(slot, texture);
        }
        Ok(())
    })?;
    let surface = table.table("surface", |surface| program(surface, reader))?;
    Ok(Paint { material: reader.library.make(format!("{material:?}"), || material), surface })
}

/// An entity's `material`: a name, a table, or nothing.
pub(super) fn paint(entity: &mut Table, named: &[(&str, Paint)], reader: &mut Reader) -> Result<Paint> {
    let Some(name) = entity.get("material").and_then(|item| item.as_str()) else {
        return entity.section("material", |table| material("", table, reader));
    };
    named.iter().find(|(known, _)| *known == name).map(|(_, paint)| paint.clone()).ok_or_else(|| {
        let names = named.iter().map(|(name, _)| *name);
        entity.fault("material", format_args!("there is no material {name:?}; {}", suggestion(name, names)))
    })
}

/// An entity's `surface` and `surfaces`, which win over the one that its material has.
pub(super) fn surfaces(
    entity: &mut Table,
    own: Option<CustomShader>,
    model: Option<&Model>,
    reader: &mut Reader,
) -> Result<Option<Surfaces>> {
    let general = entity.table("surface", |surface| program(surface, reader))?.or(own).map(Surfaces::all);
    entity.section("surfaces", |all| {
        all.names().into_iter().try_fold(general, |surfaces, name| {
            let materials = || model.into_iter().flat_map(|it| it.scene.materials()).map(|(_, it)| it.name.as_str());
            if !materials().any(|known| known == name) {
                let cause = format_args!("the model has no such material; {}", suggestion(name, materials()));
                return Err(all.fault(name, cause));
            }
            Ok(Some(surfaces.unwrap_or_default().and(name, all.section(name, |it| program(it, reader))?)))
        })
    })
}
