//! Models, their nodes and their animation. The model is a square of side 2, whose clip lifts it by 1 and slides it.

use super::*;
use crate::support::eventually;

#[test]
fn what_hangs_from_a_node_follows_its_animation_and_outlasts_a_reload() {
    with_world(|run, folder| {
        add_camera(run);
        folder.write_model("square.gltf", RED, |_| {});
        let model: Handle<Model> = run.context().assets.load("square.gltf");
        let still = world(run).spawn((at(-6.0, 0.0, 0.0), model.clone()));
        let slider = world(run).spawn((model.clone(), Animator::playing("Slide")));
        let square = world(run).node(slider, "Square")?;
        let badge = world(run).spawn_child(square, (at(0.0, 4.0, 0.0), block(Color::BLUE)))?;
        run.play(3.0)?;
        assert_eq!(world(run).node_names(still), ["Stand", "Square"]);
        assert_near(world(run).world_transform(badge)?.translation, [3.0, 5.0, 0.0]);
        assert_colors(run, [([-6.0, 0.0], RED), ([3.0, 1.0], RED), ([3.0, 5.0], BLUE), ([0.0, 0.0], BLACK)]);

        folder.write_texture(GREEN);
        eventually(|| (colors(run, [[-6.0, 0.0]]) == [GREEN]).then_some(()).ok_or("it is not reloaded".to_owned()));
        assert_colors(run, [([3.0, 1.0], GREEN), ([3.0, 5.0], BLUE)]);
        assert_eq!(world(run).node(slider, "Square")?, square);

        let stand = world(run).node(still, "Stand")?;
        world(run).get_mut::<Transform>(stand)?.translation.y = -5.0;
        world(run).set_hidden(square, true);
        assert_colors(run, [([-6.0, -5.0], GREEN), ([3.0, 1.0], BLACK), ([3.0, 5.0], BLACK)]);
        world(run).despawn(slider);
        world(run).despawn(still);
        drop(model);
        assert_colors(run, [([-6.0, -5.0], BLACK)]);
        assert_eq!(
            (world(run).count(), world(run).scene().node_count(), world(run).scene().materials().count()),
            (1, 1, 0)
        );
        Ok(())
    });
}

#[test]
fn one_copy_takes_a_surface_or_another_model_and_the_rest_stay() {
    with_world(|run, folder| {
        add_camera(run);
        folder.write_model("square.gltf", RED, |model| model["materials"][0]["name"] = "Paint".into());
        folder.write_model("raised.gltf", RED, |model| model["nodes"][0]["translation"] = serde_json::json!([0, 6, 0]));
        folder.write("blue.surface", "void surface(inout Surface s) { s.base_color.rgb = vec3(0, 0, 1); }");
        let [square, raised] = ["square.gltf", "raised.gltf"].map(|file| run.context().assets.load::<Model>(file));
        let [left, right] = [-5.0, 5.0].map(|x| world(run).spawn((at(x, 0.0, 0.0), square.clone())));
        assert_colors(run, [([-5.0, 0.0], RED), ([5.0, 0.0], RED)]);
        world(run).insert(left, (Surfaces::only("Paint", "blue.surface"),))?;
        assert_colors(run, [([-5.0, 0.0], BLUE), ([5.0, 0.0], RED)]);
        drop(world(run).remove::<Surfaces>(left)?);
        world(run).insert(right, (raised,))?;
        assert_colors(run, [([-5.0, 0.0], RED), ([5.0, 0.0], BLACK), ([5.0, 6.0], RED)]);
        world(run).insert(left, (block(Color::GREEN),))?;
        world(run).remove::<Handle<Model>>(left)?;
        assert_colors(run, [([-5.0, 0.0], GREEN)]);
        Ok(())
    });
}

#[test]
fn a_node_keeps_the_games_edits_and_takes_the_nodes_beneath_it_when_it_leaves() {
    with_world(|run, folder| {
        add_camera(run);
        folder.write_model("square.gltf", RED, |model| model["nodes"][0]["translation"] = serde_json::json!([0, 3, 0]));
        let model = Handle::<Model>::loading("square.gltf");
        let [first, second] =
            [-5.0, 5.0].map(|x| world(run).spawn((at(x, 0.0, 0.0), model.clone(), Animator::default())));
        let stand = world(run).node(first, "Stand")?;
        world(run).get_mut::<Transform>(stand)?.scale *= 2.0;
        for _load_and_reload in 0..2 {
            model.set(Model::load(folder.path().join("square.gltf"))?);
            assert_colors(run, [([-5.0, 4.7], RED), ([5.0, 4.7], BLACK), ([5.0, 3.0], RED)]);
        }

        let square = world(run).node(first, "Square")?;
        let badge = world(run).spawn_child(square, (block(Color::BLUE),))?;
        world(run).despawn(stand);
        world(run).insert(first, (Animator::playing("Slide"), Surfaces::default()))?;
        assert!(!world(run).contains(square) && !world(run).contains(badge));
        assert_colors(run, [([-5.0, 3.0], BLACK)]);

        let (stand, square) = (world(run).node(second, "Stand")?, world(run).node(second, "Square")?);
        world(run).set_parent(stand, None)?;
        assert_near(world(run).world_transform(square)?.translation, [0.0, 3.0, 0.0]);
        assert_colors(run, [([0.0, 3.0], RED), ([5.0, 3.0], BLACK)]);
        model.set(Model::load(folder.path().join("square.gltf"))?);
        run.play(0.1)?;
        world(run).despawn(stand);
        assert!(!world(run).contains(square));
        assert_colors(run, [([0.0, 3.0], BLACK), ([5.0, 3.0], RED)]);
        Ok(())
    });
}
