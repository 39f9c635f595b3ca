//! Removing, copying and picking.

use std::sync::Arc;

use vulkiln_scene::glam::{Affine3A, Vec2, Vec3};
use vulkiln_scene::{Camera, Geometry, Light, Material, Node, NodeId, Projection, Ray, Scene, Skin, Transform};

use crate::assert_near;

fn child(scene: &mut Scene, parent: Option<NodeId>, x: f32) -> NodeId {
    scene.add_node(Node::new(Transform::at(Vec3::X * x)).with(|node| node.parent = parent))
}

#[test]
fn a_removed_node_takes_its_family_and_its_id_is_never_seen_again() {
    let mut scene = Scene::new();
    let top = child(&mut scene, None, 1.0);
    let [first, second, third] = [(); 3].map(|()| child(&mut scene, Some(top), 1.0));
    let lamp = child(&mut scene, Some(first), 1.0);
    scene.set_light(lamp, Some(Light::point(1.0)));
    let before = scene.revisions().structure;
    scene.remove_node(first);
    assert_eq!((scene.children(top), scene.node_count(), scene.lights().count()), (&[third, second][..], 3, 0));
    scene.remove_node(third);
    assert_eq!(scene.children(top), [second]);

    let new = child(&mut scene, None, 0.0);
    assert!(new.index() == first.index() && new != first && !scene.has_node(first));
    assert_eq!(Vec::from_iter(scene.restructured_since(before)), [new, third, lamp]);
}

#[test]
fn a_node_follows_its_new_parent_but_never_itself() {
    let mut scene = Scene::new();
    let (early, late) = (child(&mut scene, None, 1.0), child(&mut scene, None, 10.0));
    assert!(scene.set_parent(early, Some(late)) && !scene.set_parent(late, Some(early)));
    scene.set_transforms([(late, Transform::at(Vec3::X * 20.0)), (early, Transform::at(Vec3::X * 2.0))]);
    assert_near(scene.world_transform(early).translation.into(), [22.0, 0.0, 0.0]);
    scene.set_hidden(late, true);
    assert!(!scene.is_shown(early));
    assert!(scene.set_parent(early, None) && scene.is_shown(early));
}

#[test]
fn copies_share_shapes_have_their_own_skins_and_leave_nothing() {
    let (mut source, geometry) = (Scene::new(), Arc::new(Geometry::sphere(1.0)));
    let (material, joint) = (source.add_material(Material::default()), child(&mut source, None, 3.0));
    let ball = source.add_object(Arc::clone(&geometry), material, Transform::IDENTITY);
    let skin = source.add_skin(Skin::new(vec![(joint, Affine3A::IDENTITY)]));
    source.set_skin(ball, Some(skin));

    let mut scene = Scene::new();
    let prefab = scene.add_prefab(&source, |material| material.roughness = 0.5);
    let copies = [10.0, 20.0].map(|x| scene.instantiate(&source, &prefab, Node::new(Transform::at(Vec3::X * x))));
    scene.remove_prefab(prefab);
    for (copy, x) in copies.iter().zip([13.0, 23.0]) {
        let ball = copy.node(ball).unwrap();
        assert_eq!(scene.joint_matrices(scene.node(ball).skin.unwrap()).next().unwrap().translation.x, x);
        assert_eq!(scene.material(scene.primitives(ball)[0].material).roughness, 0.5);
        assert_eq!(Arc::strong_count(&geometry), 3);
    }
    copies.iter().for_each(|copy| scene.remove_node(copy.root()));
    assert_eq!((scene.node_count(), scene.materials().count(), Arc::strong_count(&geometry)), (0, 0, 2));
}

#[test]
fn a_ray_finds_the_nearest_shown_triangle() {
    let mut scene = Scene::new();
    let material = scene.add_material(Material::default());
    let [far, near] = [-9.0, -4.0].map(|z| {
        let at = Transform::at(Vec3::Z * z).scaled(Vec3::new(-2.0, 2.0, 2.0));
        scene.add_object(Geometry::cuboid(Vec3::ONE), material, at)
    });
    let ray = Ray::new(Vec3::new(0.9, 0.2, 0.0), Vec3::NEG_Z * 5.0);
    let hit = scene.pick(ray).unwrap();
    assert_eq!((hit.node, hit.distance, hit.normal), (near, 3.0, Vec3::Z));
    scene.set_hidden(near, true);
    assert_eq!(scene.pick(ray).map(|hit| (hit.node, hit.distance)), Some((far, 8.0)));
    assert_eq!(scene.pick(Ray::new(Vec3::X * 1.1, Vec3::NEG_Z)), None);
}

#[test]
fn pixels_and_rays_agree() {
    let wide = Camera::look_at(Vec3::ZERO, Vec3::X).fov(std::f32::consts::FRAC_PI_2);
    assert_near(wide.ray(Vec2::new(200.0, 0.0), [200, 100]).direction, Vec3::new(1.0, 1.0, 2.0).normalize());
    let flat = Camera::new(Affine3A::IDENTITY, Projection::Orthographic { half_height: 2.0, near: 0.0, far: 9.0 });
    for camera in [wide, flat] {
        let ray = camera.ray(Vec2::new(30.0, 80.0), [200, 100]);
        assert_near(camera.project(ray.at(7.0), [200, 100]).unwrap().extend(0.0) / 100.0, [0.3, 0.8, 0.0]);
        assert_eq!(camera.project(ray.at(-7.0), [200, 100]), None);
    }
}
