//! Clips by name, masked layers and events.

use vulkiln_scene::glam::Vec3;
use vulkiln_scene::{Animation, Animator, Channel, Interpolation, Node, NodeId, Property, Scene};

/// A body, an arm and a hand. Over one second `Walk` moves each from X = 0 to 1, and `Wave` from 10 to 20.
fn figure() -> (Scene, [NodeId; 3]) {
    let (mut scene, mut parent) = (Scene::new(), None);
    let nodes = ["Body", "Arm", "Hand"].map(|name| {
        let node = Node::default().with(|node| (node.name, node.parent) = (name.into(), parent));
        *parent.insert(scene.add_node(node))
    });
    for (name, ends) in [("Walk", [0.0, 1.0]), ("Wave", [10.0, 20.0])] {
        let values = ends.map(|x| (Vec3::X * x).to_array()).concat();
        let channel =
            |node| Channel::new(node, Property::Translation, Interpolation::Linear, vec![0.0, 1.0], values.clone());
        scene.add_animation(Animation::new(name, nodes.into_iter().filter_map(channel).collect()));
    }
    (scene, nodes)
}

fn pose(animator: &mut Animator, scene: &mut Scene, nodes: [NodeId; 3], seconds: f32) -> [f32; 3] {
    animator.advance(seconds);
    animator.apply(scene);
    nodes.map(|node| scene.node(node).transform.translation.x)
}

#[test]
fn a_layer_covers_only_what_is_beneath_its_mask() {
    let (mut scene, nodes) = figure();
    let mut animator = Animator::new(&scene);
    animator.play("Walk");
    animator.layer("arm").mask(&["Arm"]).play("Wave").once();
    assert_eq!(pose(&mut animator, &mut scene, nodes, 0.5), [0.5, 15.0, 15.0]);
    animator.layer("arm").weight(0.5);
    assert_eq!(pose(&mut animator, &mut scene, nodes, 0.75), [0.25, 10.125, 10.125]);
    assert!(animator.layer("arm").playback("Wave").unwrap().has_finished());
    animator.layer("arm").weight(1.0).fade_out(0.5);
    assert_eq!(pose(&mut animator, &mut scene, nodes, 0.25), [0.5, 10.25, 10.25]);
    assert_eq!(pose(&mut animator, &mut scene, nodes, 0.25), [0.75; 3]);
}

#[test]
fn asking_for_a_fade_in_every_update_is_the_same_as_asking_once() {
    let (mut scene, nodes) = figure();
    let mut animator = Animator::new(&scene);
    animator.play("Walk").speed(0.0);
    let seen = [(); 5].map(|()| {
        animator.cross_fade("Wave", 1.0).speed(0.0);
        pose(&mut animator, &mut scene, nodes, 0.25)[0]
    });
    assert_eq!(seen, [2.5, 5.0, 7.5, 10.0, 10.0]);
}

#[test]
fn each_moment_is_told_once_a_loop_whatever_the_steps() {
    for step in [0.125, 0.3, 1.0, 2.5, -0.3] {
        let mut animator = Animator::new(&figure().0);
        animator.add_event("Walk", 0.0, "left");
        animator.add_event("Walk", 0.55, "right");
        animator.add_event("Wave", 0.5, "not playing");
        animator.play("Walk").seek(0.01);
        let mut told = Vec::new();
        for _ in 0..(15.0 / f32::abs(step)).round() as usize {
            animator.advance(step);
            told.extend(animator.events().map(str::to_owned));
        }
        let count = |name| told.iter().filter(|it| *it == name).count();
        assert_eq!([count("left"), count("right"), told.len()], [15, 15, 30], "in steps of {step}");
    }
}

#[test]
fn clips_named_before_the_model_is_there_play_on_its_copy() {
    let (source, nodes) = figure();
    let (mut scene, mut animator) = (Scene::new(), Animator::playing("Wave"));
    animator.layer("typo").mask(&["Leg"]).play("Wink");
    let prefab = scene.add_prefab(&source, |_| {});
    let [other, own] = [(); 2].map(|()| scene.instantiate(&source, &prefab, Node::default()));
    animator.attach(&own);
    assert_eq!(pose(&mut animator, &mut scene, nodes.map(|node| own.node(node).unwrap()), 0.5), [15.0; 3]);
    assert_eq!(scene.node(other.node(nodes[0]).unwrap()).transform.translation, Vec3::ZERO);
    assert_eq!(animator.take_notices(), [r#"it has no node "Leg""#, r#"it has no clip "Wink", but ["Walk", "Wave"]"#]);
}
