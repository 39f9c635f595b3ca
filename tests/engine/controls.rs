//! The viewer's controls, clicked by their labels in a headless run, and judged by the picture.

use serde_json::{Value, json};
use vulkiln::app::{App, Headless, InputEvent, Key, Viewer, ViewerOptions};
use vulkiln::egui::{self, Event, Pos2, RawInput, Rect, Shape};
use vulkiln::glam::Vec3;
use vulkiln::render::{Settings, ToneMap};
use vulkiln_testing::{DriverKind, with_driver};

use crate::shaders::COUNTER;
use crate::support::eventually;
use crate::support::files::{Folder, YELLOW, add_camera, add_yellow_variant};
use crate::support::screen::{BLUE, Color, RED, edges};

/// The square of the test model, from 4 metres at 90 degrees, so that 10 pixels are a metre.
const STORED: [u32; 4] = [30, 30, 50, 50];
const ALL_OVER: [u32; 4] = [0, 0, 80, 80];

pub struct User {
    run: Headless<Viewer>,
    egui: egui::Context,
    time: f64,
    pub folder: Folder,
}

fn with_user(edit: impl FnOnce(&mut Value), act: impl FnOnce(&mut User)) {
    with_driver(DriverKind::Lavapipe, || {
        let folder = Folder::new();
        let mut options = ViewerOptions::default();
        options.file = Some(folder.write_model("square.gltf", RED, edit));
        (options.eye, options.target, options.fov) = (Some(Vec3::Z * 4.0), Some(Vec3::ZERO), Some(90f32.to_radians()));
        let plain = Settings::new().msaa(1).ambient_occlusion(false).bloom(false).shadows(false);
        (options.settings, options.stored_pose) = (plain.tone_map(ToneMap::None).exposure(Some(1.0)), true);
        let mut user = User::new(options, folder);
        assert!(user.labels(Vec::new()).iter().any(|(text, _)| text == "Loading square.gltf"));
        assert_eq!(user.sees(RED), STORED);
        act(&mut user);
    });
}

/// The toy reads a buffer that counts frames. Captures go to the working folder, which this process has to itself.
fn with_toy(code: &str, act: impl FnOnce(&mut User)) {
    with_driver(DriverKind::Lavapipe, || {
        let folder = Folder::new();
        std::env::set_current_dir(folder.path()).unwrap();
        folder.write("count.frag", COUNTER);
        let mut options = ViewerOptions::default();
        options.file = Some(folder.write("toy.frag", format!("#pragma channel0 \"count.frag\"\n{code}")));
        act(&mut User::new(options, folder));
    });
}

impl User {
    pub fn new(options: ViewerOptions, folder: Folder) -> User {
        let app = App::new("").size(80, 80).hot_reload(true).inspector(true).cache_folder(None);
        let egui = egui::Context::default();
        egui.enable_accesskit();
        User { run: app.headless(|_| Viewer::new(options)).unwrap(), egui, time: 0.0, folder }
    }

    /// Runs the interface until it has stopped moving, and returns each piece of text with its place.
    pub fn labels(&mut self, mut events: Vec<Event>) -> Vec<(String, Rect)> {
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

    pub fn place_of(&mut self, label: &str) -> Option<Rect> {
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
    pub fn click(&mut self, labels: &[&str]) {
        for label in labels {
            let place = self.place_of(label).unwrap_or_else(|| panic!("no {label:?} in {:?}", self.labels(Vec::new())));
            self.click_at(place.center());
        }
    }

    /// Clicks the number that is shown as `old`, and types over it.
    pub fn retype(&mut self, old: &str, new: &str) {
        self.click(&[old]);
        let (key, modifiers) = (egui::Key::Enter, Default::default());
        self.labels(vec![Event::Text(new.to_owned())]);
        self.labels(vec![Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }]);
    }

    pub fn wait(&mut self, seconds: f32) {
        self.run.update(seconds).unwrap();
    }

    pub fn sees(&mut self, color: Color) -> [u32; 4] {
        self.wait(0.0);
        let picture = self.run.picture().unwrap();
        edges(&image::RgbaImage::from_raw(80, 80, picture.pixels().concat()).unwrap(), color)
    }
}

fn name_and_place(node: &egui::accesskit::Node) -> Option<(String, Rect)> {
    let text = node.value().filter(|_| node.role() == egui::accesskit::Role::Label);
    let (name, place) = (node.label().or(text)?, node.bounds()?);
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

#[test]
fn each_control_edits_the_part_of_the_uniform_that_it_shows() {
    let code = "uniform mat2 matrix = mat2(0, 11, 12, 0);
    uniform ivec2 list[2] = ivec2[](ivec2(21, 22), ivec2(23, 24));
    uniform bool lit;
    uniform sampler2D picture;
    void mainImage(out vec4 c, vec2 p) {
        c = lit ? texture(picture, p) : vec4(matrix[1][0], list[1].x, 0, 255) / 255.0;
    }";
    with_toy(code, |user| {
        assert_eq!(user.sees([12, 23, 0]), ALL_OVER);
        let (upper, lower) = (user.place_of("12").unwrap(), user.place_of("11").unwrap());
        assert!(upper.top() < lower.top() && upper.left() > lower.left(), "a matrix is shown by rows");
        user.retype("12", "200");
        user.retype("23", "99.6");
        assert_eq!(user.sees([200, 100, 0]), ALL_OVER);

        user.folder.write_texture([0, 0, 255]);
        let name = user.place_of("lit").unwrap();
        user.click_at(name.left_center() + egui::vec2(98.0, 0.0));
        user.click(&["none", "paint.png"]);
        assert_eq!(user.sees([0, 0, 255]), ALL_OVER);
        user.click(&["Reset all"]);
        assert_eq!(user.sees([12, 23, 0]), ALL_OVER);
    });
}

#[test]
fn a_buffer_is_shown_the_right_way_up_and_its_pass_is_timed() {
    with_toy("void mainImage(out vec4 c, vec2 p) { c = vec4(0.8, 0.2, 0, 1); }", |user| {
        user.folder
            .write("count.frag", "void mainImage(out vec4 c, vec2 p) { c = vec4(p.y < 20.0, p.y < 20.0, 0, 1); }");
        assert_eq!(user.sees(RED), ALL_OVER);
        user.click(&["Render targets", "count.frag"]);
        assert_eq!(user.sees(YELLOW), [0, 60, 80, 80]);
        user.click(&["The frame", "Timings"]);
        assert_eq!(user.sees(RED), ALL_OVER);
        // The GPU's figures come a few frames late.
        for _ in 0..4 {
            user.wait(0.1);
            user.run.draw().unwrap();
        }
        let labels = user.labels(Vec::new());
        let row = labels.iter().find_map(|(text, _)| text.strip_prefix("toy count.frag: ")?.split_once(", "));
        assert!(row.is_some_and(|(cpu, gpu)| cpu.parse::<f32>().is_ok() && gpu.parse::<f32>().is_ok()), "{labels:?}");
    });
}

#[test]
fn a_sequence_steps_time_evenly_however_its_updates_fall() {
    let code =
        "void mainImage(out vec4 c, vec2 p) { c = vec4(texelFetch(iChannel0, ivec2(0), 0).x / 255.0, iTime, 0, 1); }";
    with_toy(code, |user| {
        assert_eq!(user.sees([1, 0, 0]), ALL_OVER);
        user.click(&["Capture"]);
        user.retype("120", "3");
        user.retype("60", "5");
        user.click(&["Save sequence"]);
        for _ in 0..3 {
            user.wait(0.7);
            user.wait(0.01);
            user.run.draw().unwrap();
        }
        let frame =
            |name: &str| eventually(|| image::open(format!("toy-frames-1/{name}.png")).map_err(|it| it.to_string()));
        assert_eq!(
            ["0000", "0001", "0002"].map(|name| frame(name).into_rgb8()[(0, 0)].0),
            [[1, 0, 0], [2, 51, 0], [3, 102, 0]]
        );
    });
}
