//! The viewer's controls, clicked by their labels in a headless run, and judged by the picture.

use serde_json::{Value, json};
use vulkiln::app::{App, Headless, InputEvent, Key, Viewer, ViewerOptions};
use vulkiln::egui::{self, Event, Pos2, RawInput, Rect, Shape};
use vulkiln::glam::Vec3;
use vulkiln::render::{Settings, ToneMap};
use vulkiln_testing::{DriverKind, with_driver};

use crate::support::eventually;
use crate::support::files::{Folder, YELLOW, add_camera, add_yellow_variant};
use crate::support::screen::{BLUE, Color, RED, edges};

/// The square of the test model, from 4 metres at 90 degrees, so that 10 pixels are a metre.
const STORED: [u32; 4] = [30, 30, 50, 50];

struct User {
    run: Headless<Viewer>,
    egui: egui::Context,
    time: f64,
    folder: Folder,
}

fn with_user(edit: impl FnOnce(&mut Value), act: impl FnOnce(&mut User)) {
    with_driver(DriverKind::Lavapipe, || {
        let folder = Folder::new();
        let mut options = ViewerOptions::default();
        options.file = Some(folder.write_model("square.gltf", RED, edit));
        (options.eye, options.target, options.fov) = (Some(Vec3::Z * 4.0), Some(Vec3::ZERO), Some(90f32.to_radians()));
        let plain = Settings::new().msaa(1).ambient_occlusion(false).bloom(false).shadows(false);
        (options.settings, options.stored_pose) = (plain.tone_map(ToneMap::None).exposure(Some(1.0)), true);
        let run = App::new("")
            .size(80, 80)
            .hot_reload(true)
            .inspector(true)
            .cache_folder(None)
            .headless(|_| Viewer::new(options))
            .unwrap();
        let mut user = User { run, egui: egui::Context::default(), time: 0.0, folder };
        user.egui.enable_accesskit();
        assert!(user.labels(Vec::new()).iter().any(|(text, _)| text == "Loading square.gltf"));
        assert_eq!(user.sees(RED), STORED);
        act(&mut user);
    });
}

impl User {
    /// Runs the interface until it has stopped moving, and returns each piece of text with its place.
    fn labels(&mut self, mut events: Vec<Event>) -> Vec<(String, Rect)> {
        let mut labels = Vec::new();
        for _ in 0..12 {
            self.time += 0.1;
            let screen_rect = Some(Rect::from_min_max(Pos2::ZERO, Pos2::new(800.0, 900.0)));
            let input = RawInput {
                screen_rect,
                time: Some(self.time),
                events: std::mem::take(&mut events),
                ..Default::default()
            };
            let mut output = self.egui.run_ui(input, |ui| self.run.ui(ui));
            output.textures_delta.clear();
            labels.clear();
            output.shapes.iter().for_each(|clipped| collect_text(&clipped.shape, &mut labels));
            let nodes = output.platform_output.accesskit_update.iter().flat_map(|update| &update.nodes);
            // Icons have their names only for screen readers.
            labels.splice(..0, nodes.filter_map(|(_, node)| name_and_place(node)));
        }
        labels
    }

    fn place_of(&mut self, label: &str) -> Option<Rect> {
        self.labels(Vec::new()).into_iter().rev().find(|(text, _)| text == label).map(|(_, place)| place)
    }

    fn click_at(&mut self, pos: Pos2) {
        let button = |pressed| Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: Default::default(),
        };
        self.labels(vec![Event::PointerMoved(pos)]);
        self.labels(vec![button(true), button(false)]);
    }

    #[track_caller]
    fn click(&mut self, labels: &[&str]) {
        for label in labels {
            let place = self.place_of(label).unwrap_or_else(|| panic!("no {label:?} in {:?}", self.labels(Vec::new())));
            self.click_at(place.center());
        }
    }

    fn wait(&mut self, seconds: f32) {
        self.run.update(seconds).unwrap();
    }

    fn sees(&mut self, color: Color) -> [u32; 4] {
        self.wait(0.0);
        let picture = self.run.picture().unwrap();
        edges(&image::RgbaImage::from_raw(80, 80, picture.pixels().concat()).unwrap(), color)
    }
}

fn name_and_place(node: &egui::accesskit::Node) -> Option<(String, Rect)> {
    let (name, place) = (node.label()?, node.bounds()?);
    let corner = |x: f64, y: f64| Pos2::new(x as f32, y as f32);
    Some((name.to_owned(), Rect::from_min_max(corner(place.x0, place.y0), corner(place.x1, place.y1))))
}

fn collect_text(shape: &Shape, labels: &mut Vec<(String, Rect)>) {
    match shape {
        Shape::Text(text) => labels.push((text.galley.text().to_owned(), text.visual_bounding_rect())),
        Shape::Vec(shapes) => shapes.iter().for_each(|shape| collect_text(shape, labels)),
        _ => {}
    }
}

#[test]
fn a_clip_is_played_paused_restarted_and_stopped() {
    with_user(
        |_| {},
        |user| {
            user.click(&["Animation", "Slide"]);
            user.wait(1.0);
            assert_eq!(user.sees(RED), [40, 20, 60, 40]);
            user.click(&["Pause"]);
            user.wait(1.0);
            assert_eq!(user.sees(RED), [40, 20, 60, 40]);
            user.click(&["Restart"]);
            assert_eq!(user.sees(RED), [30, 20, 50, 40]);
            user.click(&["Stored pose"]);
            assert_eq!(user.sees(RED), STORED);
        },
    );
}

#[test]
fn a_reload_keeps_the_camera_and_the_clip_at_its_time() {
    with_user(
        |_| {},
        |user| {
            user.click(&["Animation", "Slide"]);
            user.wait(1.0);
            user.folder.write_texture(BLUE);
            eventually(|| {
                (user.sees(BLUE) == [40, 20, 60, 40]).then_some(()).ok_or("the blue square is not there".into())
            });
        },
    );
}

#[test]
fn a_node_is_found_in_the_tree_and_framed() {
    let add_far_square = |model: &mut Value| {
        model["nodes"]
            .as_array_mut()
            .unwrap()
            .push(json!({ "name": "Far", "mesh": 0, "translation": [90, 0, 0], "scale": [1, 2, 1] }));
        model["nodes"][0]["children"] = json!([1, 2]);
    };
    with_user(add_far_square, |user| {
        user.click(&["Nodes"]);
        assert_eq!(user.place_of("Far"), None);
        user.click(&["Stand", "Far", "Camera", "Frame"]);
        let labels = user.labels(Vec::new());
        assert!(labels.iter().any(|(text, _)| text.ends_with("vertices of material 0")), "{labels:?}");
        // Twice as high as wide, with a margin of 8% on its height.
        assert_eq!(user.sees(RED), [21, 3, 59, 77]);
    });
}

#[test]
fn the_scenes_camera_and_the_fly_camera_can_be_chosen() {
    with_user(
        |model| add_camera(model, "Close", 2.0),
        |user| {
            user.click(&["Camera", "Close"]);
            assert_eq!(user.sees(RED), [20, 20, 60, 60]);
            user.click(&["Fly"]);
            user.run.send(InputEvent::Press(Key::D.into()));
            // It flies half the scene's radius in a second, so this is half a metre.
            user.wait(0.5f32.sqrt());
            assert_eq!(user.sees(RED), [10, 20, 50, 60]);
        },
    );
}

#[test]
fn a_variant_and_a_debug_view_are_chosen_from_their_menus() {
    with_user(add_yellow_variant, |user| {
        user.click(&["Look", "default", "Yellow"]);
        assert_eq!(user.sees(YELLOW), STORED);
        let menu = user.place_of("View").unwrap();
        user.click_at(menu.left_center() + egui::vec2(130.0, 0.0));
        user.click(&["normals"]);
        assert_eq!(user.sees([128, 128, 255]), STORED);
    });
}
