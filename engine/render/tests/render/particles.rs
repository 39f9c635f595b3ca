//! Particles. Most are squares that each add a known amount of light, so that a pixel counts them.

use std::path::Path;
use std::time::{Duration, Instant};

use glam::{Quat, Vec2, Vec3};
use vulkiln_device::Format;
use vulkiln_live::{Event, HotReload};
use vulkiln_render::Shot;
use vulkiln_scene::{Camera, Color, CustomShader, Emitter, Fog, Material, NodeId, Transform};
use vulkiln_testing::{Needs, gpu_test};

use crate::studio::{PIXEL, Picture, Studio, assert_color, assert_near, studio, studio_on_each_driver};

const SQUARE: &str = "vec4 look(Particle p, vec2 uv) { return p.color; }";
/// What one particle adds to a pixel.
const SHARE: f32 = 1.0 / 1024.0;

/// `spawn` is on line 2, and `update` on line 3.
fn text(spawn: &str, update: &str, rest: &str) -> String {
    format!(
        "uniform float given;\n\
         void spawn(inout Particle p) {{ p.size = 0.25; p.lifetime = 100.0; p.color.rgb *= {SHARE:?}; {spawn} }}\n\
         void update(inout Particle p) {{ {update} }}\n{rest}"
    )
}

/// It emits nothing yet.
fn squares(spawn: &str, update: &str) -> Emitter {
    Emitter::new(CustomShader::text("test.particles", text(spawn, update, SQUARE))).rate(0.0)
}

/// Adds an emitter, and draws its first frame.
fn start(studio: &mut Studio, emitter: Emitter, at: impl Into<Vec3>) -> NodeId {
    let node = studio.scene.add_emitter(emitter, Transform::at(at.into()));
    studio.picture();
    node
}

fn play(studio: &mut Studio, frames: u32, seconds_each: f32) -> Picture {
    let frame = |_| {
        studio.settings.time += seconds_each;
        studio.picture()
    };
    (0..frames).map(frame).reduce(|_, later| later).unwrap()
}

fn count(picture: &Picture, x: f32, y: f32) -> u32 {
    (picture.at(x, y).x / SHARE).round() as u32
}

/// The centre of the light, and the area that it would have if no particles overlapped.
fn measure(picture: &Picture) -> (Vec2, f32) {
    let (moment, light) =
        picture.pixels().fold((Vec2::ZERO, 0.0), |sum, (place, pixel)| (sum.0 + place * pixel.x, sum.1 + pixel.x));
    (moment / light, light / SHARE * PIXEL * PIXEL)
}

#[track_caller]
fn assert_at(picture: &Picture, expected: [f32; 2]) {
    let (found, _) = measure(picture);
    assert!(found.abs_diff_eq(expected.into(), 0.1 * PIXEL), "found {found}, expected {expected:?}");
}

#[test]
fn the_rate_is_kept_at_any_frame_rate_and_the_old_die() {
    studio_on_each_driver(|mut studio| {
        for frames in [1, 16] {
            studio.clear(0.0);
            let node = start(&mut studio, squares("p.lifetime = 1.0;", "").rate(21.0), Vec3::ZERO);
            let mut half_second = |rate| {
                studio.scene.emitter_mut(node).unwrap().rate = rate;
                count(&play(&mut studio, frames, 0.5 / frames as f32), 0.0, 0.0)
            };
            // The nth is born at n / 21 s. At 1.5 s those from 11 to 31 live, and at 2 s those from 22 on.
            let found = [21.0, 21.0, 21.0].map(&mut half_second);
            assert_eq!((found[0], found[2]), (10, 21));
            assert!((10..=11).contains(&half_second(0.0)));
            assert_eq!(half_second(0.0), 0);
        }
    });
}

#[test]
fn each_burst_happens_once_and_in_its_place() {
    studio_on_each_driver(|mut studio| {
        let node = start(&mut studio, squares("", "").with_burst(7), [0.5, 0.0, 0.0]);
        assert_eq!(count(&play(&mut studio, 2, 0.125), 0.5, 0.0), 7);
        let emitter = studio.scene.emitter_mut(node).unwrap();
        emitter.burst(2);
        emitter.burst_at(Vec3::new(-0.5, 0.5, 0.0), 300);
        emitter.burst(1);
        emitter.burst_at(Vec3::new(-0.5, -0.5, 0.0), 4);
        let picture = play(&mut studio, 2, 0.125);
        assert_eq!([(0.5, 0.0), (-0.5, 0.5), (-0.5, -0.5)].map(|(x, y)| count(&picture, x, y)), [10, 300, 4]);
    });
}

#[test]
fn a_thrown_particle_follows_its_parabola_at_any_frame_rate() {
    studio_on_each_driver(|mut studio| {
        for frames in [1, 3, 32] {
            studio.clear(0.0);
            let thrown = squares("p.velocity = vec3(1.25, 2.0, 0.0);", "p.velocity.y -= given * delta_time;");
            start(&mut studio, thrown.with("given", 3.0).with_burst(1), [-0.75, -0.25, 0.0]);
            // In a second it goes 1.25 across, and 2 - 3 / 2 up.
            assert_at(&play(&mut studio, frames, 1.0 / frames as f32), [0.5, 0.25]);
        }
    });
}

#[test]
fn the_node_places_turns_and_scales_new_particles_and_leaves_the_old_behind() {
    studio(|mut studio| {
        let emitter = squares("p.position.x = 0.125; p.velocity.y = 0.25;", "").with_burst(1);
        let mut place = Transform::at(Vec3::X * 0.25).rotated(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
        place.scale = Vec3::splat(2.0);
        let node = studio.scene.add_emitter(emitter, place);
        let picture = studio.picture();
        assert_at(&picture, [0.25, 0.25]);
        assert_near(measure(&picture).1, 0.5 * 0.5, 0.002);
        studio.scene.set_transform(node, Transform::at(Vec3::NEG_Y));
        assert_at(&play(&mut studio, 1, 1.0), [-0.25, 0.25]);
    });
}

#[test]
fn a_fast_emitter_spreads_a_frames_particles_along_its_way() {
    studio(|mut studio| {
        let node = start(&mut studio, squares("", "").rate(32.0), [-1.25, 0.0, 0.0]);
        studio.scene.set_transform(node, Transform::at(Vec3::X * 0.75));
        let picture = play(&mut studio, 1, 0.125);
        assert_eq!([-0.75, -0.5, -0.25, 0.0, 0.25, 0.75].map(|x| count(&picture, x, 0.0)), [1, 0, 1, 0, 1, 1]);
    });
}

#[test]
fn new_particles_replace_the_oldest_and_a_growing_ring_loses_none() {
    studio(|mut studio| {
        let node = start(&mut studio, squares("", "").capacity(250), Vec3::ZERO);
        let places = [-0.75, -0.25, 0.25, 0.75];
        let mut burst = |index: usize, born, capacity| {
            let emitter = studio.scene.emitter_mut(node).unwrap();
            emitter.capacity = capacity;
            emitter.burst_at(Vec3::X * places[index], born);
            let picture = play(&mut studio, 1, 0.125);
            places.map(|x| count(&picture, x, 0.0))
        };
        assert_eq!(burst(0, 200, 250), [200, 0, 0, 0]);
        assert_eq!(burst(1, 150, 250), [100, 150, 0, 0]);
        assert_eq!(burst(2, 600, 1000), [100, 150, 600, 0]);
        assert_eq!(burst(3, u32::MAX, 20), [0, 0, 0, 20]);
        assert_eq!(burst(0, 5, 0), [0; 4]);
    });
}

#[test]
fn nearer_things_hide_particles_and_emitters_cover_from_back_to_front() {
    studio(|mut studio| {
        studio.card(Material::unlit(Vec3::Z), [-0.5, 0.0, 1.0], [0.5, 0.5]);
        studio.card(Material::unlit(Vec3::Z), [0.5, 0.0, -1.0], [0.5, 0.5]);
        let sheet = squares("p.size = 2.0; p.additive = 0.0; p.color.rgb *= 1024.0;", "").with_burst(1);
        start(&mut studio, sheet.clone().color(Color::RED.with_alpha(0.5)), [0.0, 0.0, 0.5]);
        start(&mut studio, sheet.color(Color::GREEN.with_alpha(0.5)), Vec3::ZERO);
        for samples in [1, 4] {
            studio.settings.msaa = samples;
            let picture = studio.picture();
            assert_color(picture.at(-0.5, 0.0), Vec3::Z, 0.002);
            assert_color(picture.at(0.5, 0.0), [0.5, 0.25, 0.25], 0.002);
        }
    });
}

#[test]
fn a_plain_dot_has_the_light_of_its_profile_and_fog_dims_it() {
    studio_on_each_driver(|mut studio| {
        let dot = CustomShader::text("dot.particles", "void spawn(inout Particle p) { p.size = 1.0; }");
        start(&mut studio, Emitter::new(dot).rate(0.0).with_burst(1), Vec3::ZERO);
        let profile = |place: Vec2| (1.0 - (2.0 * place).length_squared()).max(0.0).powi(2);
        studio.picture().check(0.005, |place| Some(profile(place)));
        studio.scene.fog = Some(Fog::new(0.1, 0.0));
        studio.picture().check(0.005, |place| Some(profile(place) * (-0.1_f32 * 10.0).exp()));
    });
}

#[test]
fn a_look_has_its_coordinates_from_the_top_left_and_stretch_follows_the_velocity() {
    studio(|mut studio| {
        let look = "vec4 look(Particle p, vec2 uv) { return vec4(uv, p.custom.w, 1.0); }";
        let shader = CustomShader::text("uv.particles", text("p.size = 2.0; p.custom.w = 0.5;", "", look));
        start(&mut studio, Emitter::new(shader).rate(0.0).with_burst(1), Vec3::ZERO);
        assert_color(studio.picture().at(0.5, 0.5), [0.75, 0.25, 0.5], PIXEL);

        studio.clear(0.0);
        start(&mut studio, squares("p.velocity.y = 2.0; p.stretch = 0.5;", "").with_burst(1), Vec3::ZERO);
        let inside = |place: Vec2| place.abs().cmplt(Vec2::new(0.125, 0.625)).all();
        studio.picture().check(0.1 * SHARE, |place| Some(if inside(place) { SHARE } else { 0.0 }));
    });
}

#[test]
fn a_particle_shows_its_part_across_the_edge_and_nothing_from_behind_the_eye() {
    studio_on_each_driver(|mut studio| {
        // At Z = 0 this sees what the orthographic camera does.
        let perspective = Camera::look_at(Vec3::Z, Vec3::ZERO).fov(std::f32::consts::FRAC_PI_2);
        for camera in [studio.camera, perspective] {
            studio.clear(0.0);
            studio.camera = camera;
            let mut emitter = squares("p.size = particle_number == 0u ? 16.0 : 0.5;", "");
            for place in [[0.0, 8.75, 0.0], [1.125, 0.0, 0.0], [-1.125, -1.125, 0.0], [3.0, 0.0, 0.0], [0.0, 0.0, 11.0]]
            {
                emitter.burst_at(place.into(), 1);
            }
            studio.scene.lines.line(Vec3::new(-0.5, 0.5 * PIXEL, 0.0), Vec3::new(0.5, 0.5 * PIXEL, 0.0), Color::BLUE);
            start(&mut studio, emitter, Vec3::ZERO);
            let inside = |Vec2 { x, y }| y > 0.75 || (x > 0.875 && y.abs() < 0.25) || x.max(y) < -0.875;
            let picture = studio.picture();
            picture.check(0.1 * SHARE, |place| Some(if inside(place) { SHARE } else { 0.0 }));
            // Lines come next, and have the ordinary viewport.
            assert_eq!([0.45, 0.55].map(|x| picture.at(x, 0.5 * PIXEL).z), [1.0, 0.0]);
        }
    });
}

#[test]
fn random_numbers_are_even() {
    studio(|mut studio| {
        let spawn =
            "p.position.x = floor(random(0.0, 4.0)) * 0.5 - 0.75; p.position.y = sign(random_direction().z) * 0.5;";
        start(&mut studio, squares(spawn, "").with_burst(4000), Vec3::ZERO);
        let picture = studio.picture();
        for (x, y) in [-0.75, -0.25, 0.25, 0.75].into_iter().flat_map(|x| [(x, -0.5), (x, 0.5)]) {
            // Four standard deviations.
            assert_near(count(&picture, x, y) as f32, 500.0, 84.0);
        }
    });
}

#[test]
fn several_shots_see_one_simulation() {
    studio(|mut studio| {
        let stepping = squares("", "p.position.x += 0.5;").with_burst(1);
        start(&mut studio, stepping, [-0.5, 0.0, 0.0]);
        let targets = [(); 2].map(|()| studio.target(Format::Rgba32Float));
        let mut draw = |time| {
            let settings = studio.settings.clone().time(time);
            let shots = targets.map(|target| Shot::new(studio.camera, &settings, target));
            studio.renderer.draw_shots(studio.device, &mut studio.pipelines, &studio.scene, &shots).unwrap();
            assert!(studio.renderer.is_ready());
            targets.map(|target| measure(&studio.read(target)))
        };
        let before = draw(0.0)[0];
        for (center, area) in draw(0.03125) {
            assert_near(center.x - before.0.x, 0.5, 0.002);
            assert_near(area, 0.25 * 0.25, 0.002);
        }
    });
}

#[test]
fn nothing_moves_or_is_born_while_time_stands_or_goes_back() {
    studio(|mut studio| {
        start(&mut studio, squares("", "p.position.x += 0.03125;").rate(16.0), Vec3::ZERO);
        let before = measure(&play(&mut studio, 4, 0.0625));
        assert_near(before.1, 4.0 * 0.25 * 0.25, 0.002);
        for seconds in [0.0, -0.125, f32::NAN] {
            assert_eq!(measure(&play(&mut studio, 2, seconds)), before);
        }
    });
}

#[test]
fn a_hidden_emitter_shows_and_emits_nothing_while_its_particles_age() {
    studio(|mut studio| {
        let node = start(&mut studio, squares("p.velocity.x = 0.5;", "").with_burst(1), Vec3::ZERO);
        studio.scene.set_hidden(node, true);
        studio.scene.emitter_mut(node).unwrap().burst(5);
        play(&mut studio, 1, 1.0).check(0.0, |_| Some(0.0));
        studio.scene.set_hidden(node, false);
        assert_at(&studio.picture(), [0.5, 0.0]);
    });
}

#[test]
fn numbers_that_make_no_sense_spoil_nothing_else() {
    studio(|mut studio| {
        start(&mut studio, squares("", "").with_burst(3), Vec3::ZERO);
        let spawn = "float none = given / given; uint kind = particle_number % 4u;\
            if (kind == 0u) p.position.x = none; if (kind == 1u) p.size = 1.0 / given;\
            if (kind == 2u) p.lifetime = none; if (kind == 3u) p.color = vec4(none);";
        for rate in [f32::NAN, f32::INFINITY, -1.0] {
            start(&mut studio, squares(spawn, "").rate(rate).capacity(64).with_burst(8), Vec3::ZERO);
        }
        let picture = play(&mut studio, 2, 0.125);
        assert_eq!((count(&picture, 0.0, 0.0), count(&picture, 0.5, 0.5)), (3, 0));
    });
}

#[test]
fn memory_is_given_back_when_particles_die_or_their_emitter_goes() {
    studio(|mut studio| {
        let bytes = |studio: &mut Studio| {
            play(studio, 4, 0.125);
            studio.device.finish().unwrap();
            studio.device.object_counts().bytes
        };
        let unseen = squares("p.size = 0.0; p.lifetime = 0.9;", "");
        let node = start(&mut studio, unseen.with_burst(1), Vec3::ZERO);
        // The device's own pools may grow by a megabyte meanwhile.
        let (few, many) = (bytes(&mut studio), 80 << 16);
        for removes in [false, true] {
            studio.scene.emitter_mut(node).unwrap().burst(50_000);
            assert!(bytes(&mut studio) > few + many / 2);
            if removes {
                studio.scene.remove_node(node);
            } else {
                play(&mut studio, 1, 0.5);
            }
            let left = bytes(&mut studio);
            assert!(left < few + many / 2, "{left} bytes, after {few}");
        }
    });
}

#[test]
fn a_steady_stream_makes_no_new_objects() {
    studio(|mut studio| {
        start(&mut studio, Emitter::default(), [0.0, -1.0, 0.0]);
        let target = studio.target(Format::Rgba32Float);
        let [_, early, late] = [(); 3].map(|()| {
            for _ in 0..16 {
                studio.settings.time += 0.125;
                studio.draw(target);
                studio.device.finish().unwrap();
            }
            studio.device.object_counts()
        });
        assert_eq!(early, late);
        let (center, area) = measure(&studio.read(target));
        assert!(center.x.abs() < 0.2 && area > 1.0, "{area} at {center}");
    });
}

/// Saves a program, and draws until that is confirmed or refused. Returns the errors.
fn save(studio: &mut Studio, path: &Path, text: &str) -> String {
    let draft = path.with_extension("draft");
    std::fs::write(&draft, text).unwrap();
    std::fs::rename(draft, path).unwrap();
    let (target, deadline) = (studio.target(Format::Rgba32Float), Instant::now() + Duration::from_secs(60));
    loop {
        studio.pipelines.update();
        studio.draw(target);
        for event in studio.pipelines.take_events() {
            match event {
                Event::Reloaded { .. } => return String::new(),
                Event::Failed(error) => return error.to_string(),
                _ => {}
            }
        }
        assert!(Instant::now() < deadline, "`{text}` was never taken up");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn living_particles_take_up_a_good_save_and_outlast_a_broken_one() {
    gpu_test(Needs::new(), |device| {
        let mut studio = Studio::new(device, HotReload::On);
        let folder = tempfile::Builder::new().prefix("spärks and smoke").tempdir().unwrap();
        let path = folder.path().join("sparks.particles");
        std::fs::write(&path, text("", "p.velocity = vec3(1, 0, 0);", SQUARE)).unwrap();
        start(&mut studio, Emitter::new(&path).rate(0.0).with_burst(8), [-0.5, -0.5, 0.0]);
        assert_at(&play(&mut studio, 1, 0.5), [0.0, -0.5]);

        let rising = "p.velocity = vec3(0.0); p.position.y += delta_time;";
        assert_eq!(save(&mut studio, &path, &text("", rising, SQUARE)), "");
        let mut height = -0.5;
        // The first also takes away `look`, which would change the particles' shape.
        for (broken, place) in [
            (text("", "p.speed = 1.0;", ""), "sparks.particles:3:35"),
            (text("", "", "vec4 look(Particle p, vec2 uv) { return nothing; }"), "sparks.particles:4:41"),
            (text("p.size = dFdx(p.age);", "", ""), "sparks.particles:2:"),
        ] {
            let errors = save(&mut studio, &path, &broken);
            assert!(errors.contains(place) && !errors.contains("simulate.comp"), "{errors}");
            let picture = play(&mut studio, 1, 0.25);
            height += 0.25;
            assert_near(measure(&picture).0.y, height, 0.002);
            assert_near(measure(&picture).1, 8.0 * 0.25 * 0.25, 0.002);
        }

        assert_eq!(save(&mut studio, &path, &text("", "", "")), "");
        // A dot has a third of its disc's light.
        assert_near(measure(&studio.picture()).1, 8.0 * std::f32::consts::PI * 0.125 * 0.125 / 3.0, 0.004);
    });
}

#[test]
fn a_program_that_never_worked_draws_nothing_until_it_is_mended() {
    gpu_test(Needs::new(), |device| {
        let mut studio = Studio::new(device, HotReload::On);
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("late.particles");
        studio.wall(Material::unlit(Vec3::Z));
        studio.picture();
        studio.scene.add_emitter(Emitter::new(&path).rate(0.0).with_burst(6), Transform::at(Vec3::Z));
        assert!(save(&mut studio, &path, "void spawn(").contains("late.particles:1:"));
        let target = studio.target(Format::Rgba32Float);
        assert!(studio.pipelines.wait().is_err());
        studio.draw(target);
        assert_color(studio.read(target).at(0.0, 0.0), Vec3::Z, 0.0);

        studio.pipelines.take_events().for_each(drop);
        image::RgbImage::from_pixel(1, 1, image::Rgb([255, 0, 0])).save(folder.path().join("red.png")).unwrap();
        let look = "uniform sampler2D paint; // @file(\"red.png\")\n\
            vec4 look(Particle p, vec2 uv) { return p.color * texture(paint, uv); }";
        assert_eq!(save(&mut studio, &path, &text("", "", look)), "");
        studio.pipelines.wait().unwrap();
        assert_color(studio.picture().at(0.0, 0.0), [6.0 * SHARE, 0.0, 1.0], 0.1 * SHARE);
    });
}

#[test]
fn the_campfire_burns_red_above_its_emitter() {
    studio_on_each_driver(|mut studio| {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/particles/campfire.particles");
        start(&mut studio, Emitter::new(path).rate(400.0), [0.0, -0.5, 0.0]);
        let picture = play(&mut studio, 4, 0.25);
        let flame = picture.at(0.0, -0.3);
        assert!(flame.x > 0.5 && flame.x > 2.0 * flame.z, "{flame}");
        assert_eq!(picture.at(0.0, -0.95).x, 0.0);
    });
}
