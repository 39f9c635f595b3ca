//! What a game finds in its world.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_6};

use vulkiln::app::Asset;
use vulkiln::prelude::*;
use vulkiln::render::{AntiAliasing, ToneMap};
use vulkiln::scene::{AlphaMode, Fog, LightKind, Projection, Shading};
use vulkiln_testing::{DriverKind, with_driver};

use super::folder;
use crate::support::eventually;
use crate::support::files::Folder;
use crate::support::screen::BLUE;

struct Level {
    root: Entity,
    /// How many entities there were in the first update.
    first_count: Option<usize>,
}

impl Game for Level {
    fn update(&mut self, context: &mut Context) -> Result {
        self.first_count.get_or_insert(context.world.count());
        Ok(())
    }
}

struct Run {
    run: Headless<Level>,
    folder: Folder,
}

fn with_level(text: &str, act: impl FnOnce(&mut Run)) {
    with_driver(DriverKind::Lavapipe, || {
        let folder = folder();
        folder.write("same.cube", "LUT_3D_SIZE 2\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n");
        folder.write("level.toml", text);
        let app = App::new("").size(16, 16).hot_reload(true).asset_folder(folder.path()).cache_folder(None);
        let run = app.headless(|context| {
            context.world.settings.msaa = 8;
            Ok(Level {
                root: context.world.spawn((context.assets.load::<SceneFile>("level.toml"),)),
                first_count: None,
            })
        });
        let mut run = Run { run: run.unwrap(), folder };
        run.run.update(0.0).unwrap();
        act(&mut run);
    });
}

impl Run {
    fn world(&mut self) -> &mut World {
        &mut self.run.context().world
    }

    fn find(&mut self, name: &str) -> Option<Entity> {
        let root = self.run.game().root;
        self.world().find_in(root, name)
    }

    #[track_caller]
    fn get<T: Clone + Send + Sync + 'static>(&mut self, name: &str) -> T {
        let entity = self.find(name).unwrap();
        T::clone(&self.world().get(entity).unwrap())
    }

    fn until(&mut self, what: &str, holds: impl Fn(&mut Self) -> bool) {
        eventually(|| {
            self.run.update(0.0).unwrap();
            holds(self).then_some(()).ok_or_else(|| what.to_owned())
        });
    }

    fn placed(&mut self) -> Vec<String> {
        let world = self.world();
        world.take_placed().into_iter().map(|entity| world.get::<Name>(entity).unwrap().0.clone()).collect()
    }
}

#[test]
fn the_stored_sample_of_format_1_means_what_it_did() {
    with_level(include_str!("../../stored/scene-1.toml"), |run| {
        assert_eq!(run.run.game().first_count, Some(15), "the root, 13 entities and the node that one hangs from");
        let world = run.world();
        let Environment::Sky(sky) = *world.environment.get().unwrap() else { panic!("no sky") };
        assert_eq!((sky.sun_direction, sky.ground), (Vec3::new(0.0, 1.0, 1.0), Vec3::new(0.1, 0.2, 0.3)));
        assert_eq!([sky.intensity, sky.haze, sky.clouds], [2.0, 3.0, 0.25]);
        let Fog { density, falloff, height, color, .. } = world.fog.unwrap();
        assert_eq!(([density, falloff, height], color), ([0.02, 0.5, -1.0], Vec3::X));
        let (settings, dim) = (world.settings.clone(), CustomShader::from(run.folder.path().join("dim.post")));
        let expected = Settings::new().exposure(Some(0.5)).tone_map(ToneMap::Agx).msaa(2).shadow_distance(Some(40.0));
        let expected = expected.anti_aliasing(AntiAliasing::Fxaa).ambient_occlusion(false).bloom(false).shadows(false);
        assert!(settings.grading.is_some());
        assert_eq!(settings.grading(None), expected.effect(dim.clone().with("level", 0.5)).effect(dim));

        let glass = run.get::<Shape>("floor").material.get().unwrap();
        assert!(glass.base_color.abs_diff_eq(Vec3::splat(0.2159).extend(0.2), 1e-4), "{glass:?}");
        let factors = [glass.metallic, glass.roughness, glass.clearcoat, glass.transmission, glass.ior];
        assert_eq!((factors, glass.emissive), ([0.25, 0.125, 0.75, 0.5, 1.25], Vec3::new(4.0, 2.0, 0.0)));
        assert_eq!((glass.alpha_mode, glass.double_sided, glass.shading), (AlphaMode::Blend, true, Shading::Unlit));
        let repeats = glass.textures().map(|(_, texture)| texture.transform.transform_point2(Vec2::ONE));
        assert_eq!(Vec::from_iter(repeats), [Vec2::new(2.0, 3.0); 5]);
        let tint = CustomShader::from(run.folder.path().join("tint.surface"));
        assert_eq!(run.get::<Surfaces>("floor"), Surfaces::all(tint.clone().with("tint", Vec3::Y)));
        assert_eq!(run.get::<Surfaces>("actor"), Surfaces::all(tint.clone()).and("Paint", tint.with("tint", Vec3::X)));
        assert_eq!(run.get::<InstanceValue>("actor").0, Vec4::new(1.0, 2.0, 3.0, 4.0));
        for (name, corner) in [("floor", [4., 0.5, 4.]), ("sheet", [1., 0., 2.]), ("pillar", [1., 1.5, 1.])]
            .into_iter()
            .chain([("ball", [0.25; 3]), ("ring", [2.5, 0.5, 2.5])])
        {
            let bounds = run.get::<Shape>(name).geometry.get().unwrap().bounds();
            assert!(bounds.max.abs_diff_eq(corner.into(), 1e-4), "{name}: {bounds:?}");
        }
        // Pitched first, which lifts +Y to +Z, and then turned, which takes that to +X.
        assert!(run.get::<Transform>("ring").to_affine().transform_point3(Vec3::Y).abs_diff_eq(Vec3::X * 2.0, 1e-5));
        let sheet = run.find("sheet").unwrap();
        assert!(!run.world().is_shown(sheet));

        assert!(run.get::<Transform>("sun").forward().abs_diff_eq(Vec3::NEG_Y, 1e-5));
        let sun = Light::directional(3.0).color([1.0, 0.5, 0.0]).shadows(false);
        assert_eq!([run.get::<Light>("sun"), run.get("lamp")], [sun, Light::point(20.0).range(5.0)]);
        let cone = LightKind::Spot { inner_angle: FRAC_PI_6, outer_angle: FRAC_PI_2 };
        assert_eq!(run.get::<Light>("torch").kind, cone);
        let lens = Projection::Perspective { vertical_fov: FRAC_PI_2, near: 0.5, far: 100.0 };
        assert_eq!(run.run.context().camera().projection, lens, "the first camera");
        assert_eq!(run.get::<Viewpoint>("map").projection.half_extent(1.0, 1.0), Vec2::splat(10.0));
        let sparks = Emitter::default().rate(30.0).capacity(500).color(Color::BLUE);
        assert_eq!(run.get::<Emitter>("sparks"), sparks);

        let properties = run.get::<Properties>("actor");
        assert_eq!(Vec::from_iter(properties.tags()), ["player", "blue team"]);
        assert_eq!((properties.get("lives"), properties.get("speed")), (Ok(3_u8), Ok(1.5_f32)));
        assert_eq!((properties.get("title"), properties.get("mood")), (Ok("Zoë".to_owned()), Ok(None::<bool>)));
        assert_eq!(properties.vec3("home"), Ok(Vec3::new(1.0, 2.0, 3.0)));
        assert_eq!(properties.get("stock"), Ok(serde_json::json!({ "keys": [true, false] })));
        assert_eq!(properties.get::<u8>("title").unwrap_err().place(), "line 73: entities.actor.properties.title");

        // The clip has stopped at its end, (4, 1, 0). With the hand's (0, 0, 1), that is doubled and turned.
        run.run.play(3.0).unwrap();
        let hand = run.find("hand").unwrap();
        let hand = run.world().world_transform(hand).unwrap().translation;
        assert!(hand.abs_diff_eq(Vec3::new(12.0, 2.0, -8.0), 1e-4), "{hand}");
        #[cfg(feature = "physics")]
        {
            let rest = run.get::<Transform>("ball").translation;
            assert!(rest.abs_diff_eq(Vec3::Y * 0.25, 0.01), "{rest}");
            let sensor = Collider::capsule(1.0, 4.0).offset(Vec3::Y).sensor().layers(Layers::layer(3));
            assert_eq!(run.get::<Collider>("sheet"), sensor);
        }
    });
}

const FIRST: &str = "format_version = 1
fog.density = 0.1
settings.msaa = 2
[entities]
hero = { position = [1, 0, 0], model = 'square.gltf' }
lamp = { parent = 'pole', light = { kind = 'point', intensity = 5 } }
pole = { shape.kind = 'box' }
coin = { shape.kind = 'box' }
gem = { tags = ['red'] }
";

#[test]
fn a_reload_touches_only_what_changed() {
    with_level(FIRST, |run| {
        assert_eq!(run.placed(), ["hero", "pole", "lamp", "coin", "gem"]);
        assert_eq!(run.get::<Shape>("pole"), run.get("coin"), "equal shapes are drawn together");
        let [hero, lamp, pole, coin, gem] = ["hero", "lamp", "pole", "coin", "gem"].map(|it| run.find(it).unwrap());
        let model = run.get::<Handle<Model>>("hero");
        let world = run.world();
        world.get_mut::<Transform>(hero).unwrap().translation.x = 7.0;
        world.insert(hero, (42_u32,)).unwrap();
        [coin, gem].into_iter().for_each(|entity| world.despawn(entity));
        world.settings.bloom = false;

        let second = "# A comment moves every line.
            format_version = 1
            settings.shadows = false
            [entities]
            gem = { tags = ['blue'] }
            hero = { position = [1, 0, 0], scale = 2, model = 'square.gltf' }
            lamp = { parent = 'hero', light = { kind = 'point', intensity = 5 } }
            coin = { shape.kind = 'box' }
            flag = {}";
        run.folder.write("level.toml", second);
        run.until("the reload", |run| run.find("flag").is_some());
        assert_eq!(run.placed(), ["gem", "hero", "lamp", "flag"]);
        assert_eq!(["hero", "lamp", "pole", "coin"].map(|it| run.find(it)), [Some(hero), Some(lamp), None, None]);
        assert_eq!(run.get::<Transform>("hero"), Transform::at(Vec3::X * 7.0).scaled(Vec3::splat(2.0)));
        assert_eq!((run.get::<u32>("hero"), run.get::<Handle<Model>>("hero")), (42, model.clone()));
        let (root, world) = (run.run.game().root, run.world());
        assert!(world.scene_revision(root) >= 2 && !world.contains(pole) && world.parent(lamp) == Some(hero));
        assert_eq!((world.fog, &world.settings), (None, &Settings::new().msaa(8).bloom(false).shadows(false)));

        run.folder.write_texture(BLUE);
        run.until("the model's new texture", |run| run.get::<Handle<Model>>("hero") != model);
        assert_eq!(run.placed(), ["hero"]);
    });
}

#[test]
fn copies_are_told_apart_and_a_level_takes_its_surroundings_with_it() {
    with_level(FIRST, |run| {
        let first = run.run.game().root;
        let handle = run.run.context().assets.load::<SceneFile>("level.toml");
        let next = run.folder.write("next.toml", "format_version = 1\nfog.density = 0.3\nentities.door = {}");
        let world = run.world();
        let copy = world.spawn((handle, Transform::at(Vec3::Y * 5.0)));
        assert_eq!(world.take_placed().len(), 10);
        let heroes = [first, copy].map(|root| world.world_transform(world.find_in(root, "hero").unwrap()).unwrap());
        assert_eq!(heroes.map(|hero| hero.translation), [Vec3::X, Vec3::new(1.0, 5.0, 0.0)]);

        world.insert(copy, (Handle::from(SceneFile::load(&next).unwrap()),)).unwrap();
        world.despawn(first);
        assert_eq!(run.placed(), ["door"]);
        let world = run.world();
        assert_eq!((world.count(), world.fog.unwrap().density, world.settings.msaa), (2, 0.3, 8));
        world.remove::<Handle<SceneFile>>(copy).unwrap();
        run.run.update(0.0).unwrap();
        assert_eq!((run.world().count(), run.world().fog), (1, None));
    });
}
