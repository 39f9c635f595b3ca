//! Curves, blends and posed bounds, against values worked out by hand.

use std::f32::consts::FRAC_PI_2;

use serde_json::json;
use vulkiln_scene::glam::{Quat, Vec3};
use vulkiln_scene::{
    Animation, AnimationId, Animator, Channel, Interpolation, Node, NodeId, Property, Scene, Transform,
};

use crate::assert_near;
use crate::file::File;

fn clip(scene: &mut Scene, node: NodeId, property: Property, how: Interpolation, values: &[f32]) -> AnimationId {
    let channel = Channel::new(node, property, how, vec![1.0, 3.0], values.to_vec()).unwrap();
    scene.add_animation(Animation::new("", vec![channel]))
}

fn pose_at(property: Property, how: Interpolation, values: &[f32], time: f32) -> Transform {
    let mut scene = Scene::new();
    let node = scene.add_node(Node::default());
    clip(&mut scene, node, property, how, values);
    let mut animator = Animator::playing_defaults(&scene);
    animator.seek(time);
    animator.apply(&mut scene);
    scene.node(node).transform
}

#[test]
fn the_three_interpolations() {
    let x_at = |how, values: &[f32], time| pose_at(Property::Translation, how, values, time).translation.x;
    let line = [2.0, 0.0, 0.0, 6.0, 0.0, 0.0];
    assert_eq!([0.0, 2.9, 3.0].map(|time| x_at(Interpolation::Step, &line, time)), [2.0, 2.0, 6.0]);
    assert_eq!([0.5, 1.5, 4.5].map(|time| x_at(Interpolation::Linear, &line, time)), [2.0, 3.0, 3.0]);
    // t³ has the values 1 and 27 and the slopes 3 and 27, and a cubic spline reproduces it.
    let cube = [9.0, 1.0, 3.0, 27.0, 27.0, 9.0].map(|x| [x, 0.0, 0.0]).concat();
    assert_eq!([1.5, 2.0].map(|time| x_at(Interpolation::CubicSpline, &cube, time)), [3.375, 8.0]);
}

#[test]
fn rotations_take_the_shorter_arc_at_an_even_speed() {
    let keys = [Quat::IDENTITY, -Quat::from_rotation_z(FRAC_PI_2)].map(|key| key.to_array()).concat();
    let rotation = pose_at(Property::Rotation, Interpolation::Linear, &keys, 1.5).rotation;
    assert_near(rotation * Vec3::X, Quat::from_rotation_z(FRAC_PI_2 / 4.0) * Vec3::X);
}

#[test]
fn a_cross_fade_blends_to_the_new_clip_and_back_to_rest() {
    let mut scene = Scene::new();
    let node = scene.add_node(Node::default());
    let child = scene.add_node(Node::new(Transform::at(Vec3::Y)).with(|child| child.parent = Some(node)));
    let moved = clip(&mut scene, node, Property::Translation, Interpolation::Step, &[4.0, 0.0, 0.0].repeat(2));
    let grown = clip(&mut scene, node, Property::Scale, Interpolation::Step, &[5.0; 6]);
    let mut animator = Animator::new(&scene);
    animator.play(moved);
    animator.cross_fade(grown, 2.0);
    for (seconds, expected) in [(0.5, [3.0, 2.0, 0.0]), (9.0, [0.0, 5.0, 0.0])] {
        animator.advance(seconds);
        animator.apply(&mut scene);
        assert_near(scene.world_transform(child).translation.into(), expected);
    }
    let before = scene.revisions();
    animator.apply(&mut scene);
    assert_eq!(scene.revisions(), before, "an unchanged pose counts as a change");
}

#[test]
fn bounds_follow_a_fifth_joint_and_morph_weights() {
    let mut file = File::triangle();
    for (set, weight) in [(0, 0.0), (1, 1.0)] {
        file.primitive()["attributes"][format!("JOINTS_{set}")] = file.accessor("VEC4", 5121, &[set; 12]).into();
        file.attribute(&format!("WEIGHTS_{set}"), "VEC4", &[weight, 0.0, 0.0, 0.0].repeat(3));
    }
    file.primitive()["targets"] = json!([{"POSITION": file.floats("VEC3", &[0.0, 0.0, 4.0].repeat(3))}]);
    file.json["skins"] = json!([{"joints": [1, 2]}]);
    file.json["nodes"] =
        json!([{"mesh": 0, "skin": 0, "weights": [0.5], "translation": [7, 7, 7]}, {}, {"translation": [10, 0, 0]}]);
    let bounds = file.scene().bounds();
    assert_near(bounds.min, [10.0, 0.0, 2.0]);
    assert_near(bounds.max, [11.0, 1.0, 2.0]);

    file.json["skins"] = json!([{"joints": [1]}]);
    assert_eq!(file.load().unwrap_err().place(), "nodes[0].skin");
}

#[test]
fn a_crowd_large_enough_for_several_threads_is_posed_like_one_node() {
    let mut scene = Scene::new();
    let nodes: Vec<_> = (0..5000).map(|_| scene.add_node(Node::default())).collect();
    let walk = |node: &NodeId| {
        let values = vec![0.0, 0.0, 0.0, 4.0 * node.index() as f32, 0.0, 0.0];
        Channel::new(*node, Property::Translation, Interpolation::Linear, vec![0.0, 1.0], values).unwrap()
    };
    scene.add_animation(Animation::new("", nodes.iter().map(walk).collect()));
    let mut animator = Animator::playing_defaults(&scene);
    animator.seek(0.25);
    animator.apply(&mut scene);
    assert!(nodes.iter().all(|&node| scene.world_transform(node).translation.x == node.index() as f32));
}

#[test]
fn what_was_posed_since_a_revision_is_listed_once_with_its_children() {
    let mut scene = Scene::new();
    let [a, b, c] = [(); 3].map(|()| scene.add_node(Node::default()));
    let child = scene.add_node(Node::default().with(|node| node.parent = Some(b)));
    let revisions = [a, b, c, a, a, c].map(|node| {
        let before = scene.revisions().pose;
        scene.set_transform(node, Transform::IDENTITY);
        before
    });
    let since = |revision| scene.posed_since(revision).collect::<Vec<_>>();
    assert_eq!(since(revisions[0]), [c, a, child, b]);
    assert_eq!(since(revisions[2]), [c, a]);
    assert_eq!(since(scene.revisions().pose), []);
    assert_ne!(scene.clone().revisions().lineage, scene.revisions().lineage);
}
