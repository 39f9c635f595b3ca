//! The tree of nodes, with its cameras, lights, instances and skins.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Mat4, Quat, Vec3};

use super::{Import, Place, schema};
use crate::animation::rotation;
use crate::error::Result;
use crate::{Light, MeshId, Node, NodeId, Projection, Scene, Skin, SkinId, Transform};

const NODES: Place = Place::Root("nodes");

impl Import<'_> {
    /// Adds every node, since a skin or an animation may name any; only those of the default scene show anything.
    /// Returns the id of each.
    pub(super) fn add_nodes(&self, scene: &mut Scene, meshes: &[MeshId]) -> Result<Vec<NodeId>> {
        let nodes = &self.root.nodes;
        let parents = self.parents()?;
        let listed = self.default_scene()?;
        let mut ids: Vec<Option<NodeId>> = vec![None; nodes.len()];
        let roots = (0..nodes.len()).rev().filter(|&index| parents[index].is_none());
        let mut stack: Vec<_> = roots.map(|index| (index, None, false)).collect();
        while let Some((index, parent, under_listed)) = stack.pop() {
            let (source, shown) = (&nodes[index], under_listed || listed[index]);
            let mut node =
                Node { name: source.name.clone(), parent, ..Node::new(transform(source, NODES.index(index))?) };
            if shown {
                self.attach(source, &mut node, meshes, NODES.index(index))?;
            }
            ids[index] = Some(scene.add_node(node));
            stack.extend(source.children.iter().rev().map(|&child| (child, ids[index], shown)));
        }
        if let Some(unreached) = ids.iter().position(Option::is_none) {
            // What no root reaches is in a cycle or hangs from one; going up for long enough ends inside it.
            let inside = (0..nodes.len()).fold(unreached, |index, _| parents[index].unwrap_or(index));
            return NODES.index(inside).fault("the node is its own ancestor: the nodes form a cycle");
        }
        let ids: Vec<NodeId> = ids.into_iter().flatten().collect();
        self.add_skins(scene, &ids)?;
        Ok(ids)
    }

    fn parents(&self) -> Result<Vec<Option<usize>>> {
        let mut parents = vec![None; self.root.nodes.len()];
        for (index, node) in self.root.nodes.iter().enumerate() {
            let place = NODES.index(index);
            for &child in &node.children {
                if let (_, Some(other)) = place.key("children").follow(child, &parents, "nodes")? {
                    let cause = format_args!(
                        "node {child} is already a child of node {other}, so the nodes form a cycle or share a child"
                    );
                    return place.key("children").fault(cause);
                }
                parents[child] = Some(index);
            }
        }
        Ok(parents)
    }

    /// Whether the default scene lists each node. A file with no scenes shows them all.
    fn default_scene(&self) -> Result<Vec<bool>> {
        let scenes = &self.root.scenes;
        let mut listed = vec![scenes.is_empty(); self.root.nodes.len()];
        if !scenes.is_empty() {
            let (index, scene) = Place::Root("scene").follow(self.root.scene.unwrap_or(0), scenes, "scenes")?;
            for &node in &scene.nodes {
                Place::Root("scenes").index(index).key("nodes").follow(node, &listed, "nodes")?;
                listed[node] = true;
            }
        }
        Ok(listed)
    }

    fn attach(&self, source: &schema::Node, node: &mut Node, meshes: &[MeshId], place: Place) -> Result<()> {
        if let Some(index) = source.mesh {
            node.mesh = Some(*place.key("mesh").follow(index, meshes, "meshes")?.1);
            node.morph_weights.clone_from(source.weights.as_ref().unwrap_or(&self.root.meshes[index].weights));
            let instancing = place.key("extensions.EXT_mesh_gpu_instancing.attributes");
            node.instances = self.instances(&source.extensions.instancing.attributes, instancing)?;
        }
        if let Some(index) = source.camera {
            node.camera = projection(place.key("camera").follow(index, &self.root.cameras, "cameras")?.1);
            if node.camera.is_none() {
                self.warn(Place::Root("cameras").index(index), "its projection is not valid, and it is left out");
            }
        }
        if let Some(index) = source.extensions.punctual.light {
            let lights = &self.root.extensions.punctual.lights;
            let (_, source) = place.key("extensions.KHR_lights_punctual.light").follow(index, lights, "lights")?;
            node.light = Some(light(source, Place::Root("extensions.KHR_lights_punctual.lights").index(index))?);
        }
        Ok(())
    }

    fn instances(&self, attributes: &schema::Attributes, place: Place) -> Result<Vec<Affine3A>> {
        let read = |name, width| {
            attributes.get(name).map_or(Ok(Vec::new()), |&index| {
                self.data.floats(Some(index), &[width], place.key(name)).map(|numbers| numbers.values)
            })
        };
        let (moves, turns, scales) = (read("TRANSLATION", 3)?, read("ROTATION", 4)?, read("SCALE", 3)?);
        let counts = [moves.len() / 3, turns.len() / 4, scales.len() / 3];
        let count = counts.into_iter().fold(0, usize::max);
        if counts.iter().any(|&other| other != 0 && other != count) {
            return place.fault("the attributes differ in their counts");
        }
        if !moves.iter().chain(&scales).all(|number| number.is_finite()) {
            return place.fault("an instance's placement is not a finite number");
        }
        self.data.reserve(count, size_of::<Affine3A>(), place)?;
        let instance = |index: usize| {
            Affine3A::from_scale_rotation_translation(
                scales.get(index * 3..index * 3 + 3).map_or(Vec3::ONE, Vec3::from_slice),
                turns.get(index * 4..index * 4 + 4).map_or(Quat::IDENTITY, rotation),
                moves.get(index * 3..index * 3 + 3).map_or(Vec3::ZERO, Vec3::from_slice),
            )
        };
        Ok((0..count).map(instance).collect())
    }

    fn add_skins(&self, scene: &mut Scene, ids: &[NodeId]) -> Result<()> {
        let skins = self.root.skins.iter().enumerate();
        let skins =
            skins.map(|(index, skin)| Ok(scene.add_skin(self.skin(skin, ids, Place::Root("skins").index(index))?)));
        let skins = skins.collect::<Result<Vec<SkinId>>>()?;
        for (index, (source, &id)) in self.root.nodes.iter().zip(ids).enumerate() {
            let (place, Some(skin)) = (NODES.index(index), source.skin) else { continue };
            let (_, &skin) = place.key("skin").follow(skin, &skins, "skins")?;
            let needed = scene.primitives(id).iter().map(|part| part.geometry.joint_count()).max().unwrap_or(0);
            let joints = scene.skin(skin).joints.len();
            if needed > joints {
                let cause =
                    format_args!("the mesh's joint {} is out of range: the skin has {joints} joints", needed - 1);
                return place.key("skin").fault(cause);
            }
            scene.set_skin(id, Some(skin));
        }
        Ok(())
    }

    fn skin(&self, skin: &schema::Skin, ids: &[NodeId], place: Place) -> Result<Skin> {
        let at_matrices = place.key("inverseBindMatrices");
        let matrices: Vec<[f32; 16]> = match skin.inverse_bind_matrices {
            Some(index) => self.data.vectors(index, at_matrices)?,
            None => vec![Mat4::IDENTITY.to_cols_array(); skin.joints.len()],
        };
        if matrices.len() < skin.joints.len() {
            return at_matrices.fault(format_args!("there are {} for {} joints", matrices.len(), skin.joints.len()));
        }
        let joints = skin.joints.iter().zip(&matrices).map(|(&joint, matrix)| {
            Ok((*place.key("joints").follow(joint, ids, "nodes")?.1, affine(matrix, at_matrices)?))
        });
        Ok(Skin::new(joints.collect::<Result<_>>()?))
    }
}

fn affine(matrix: &[f32; 16], place: Place) -> Result<Affine3A> {
    let matrix = Affine3A::from_mat4(Mat4::from_cols_array(matrix));
    if matrix.is_finite() { Ok(matrix) } else { place.fault("a matrix holds a number that is not finite") }
}

fn transform(node: &schema::Node, place: Place) -> Result<Transform> {
    let transform = match &node.matrix {
        Some(matrix) => Transform::from_affine(affine(matrix, place)?),
        None => Transform {
            translation: node.translation.into(),
            rotation: rotation(&node.rotation),
            scale: node.scale.into(),
        },
    };
    if transform.to_affine().is_finite() { Ok(transform) } else { place.fault("its placement is not a finite number") }
}

fn projection(camera: &schema::Camera) -> Option<Projection> {
    if let Some(schema::Perspective { yfov, znear: near, zfar }) = camera.perspective {
        let far = zfar.unwrap_or(f32::INFINITY);
        let valid = yfov > 0.0 && yfov < PI && near > 0.0 && far > near;
        return valid.then_some(Projection::Perspective { vertical_fov: yfov, near, far });
    }
    let &schema::Orthographic { ymag, znear: near, zfar: far } = camera.orthographic.as_ref()?;
    let valid = ymag.is_normal() && far > near && (far - near).is_finite();
    valid.then_some(Projection::Orthographic { half_height: ymag.abs(), near, far })
}

fn light(source: &schema::Light, place: Place) -> Result<Light> {
    let outer_angle = source.spot.outer_cone_angle.clamp(1e-3, FRAC_PI_2);
    let light = match source.r#type.as_str() {
        "directional" => Light::directional(source.intensity),
        "point" => Light::point(source.intensity),
        "spot" => Light::spot(source.intensity, source.spot.inner_cone_angle.clamp(0.0, outer_angle), outer_angle),
        kind => return place.key("type").fault(format_args!("{kind:?} is not directional, point or spot")),
    };
    Ok(Light { color: source.color.into(), range: source.range.filter(|&range| range > 0.0), ..light })
}
