//! What all users' programs have, tried on toys: values, pictures, live numbers, messages and the loop guard.

use vulkiln_live::{Event, HotReload, Printing};
use vulkiln_shader::program::{MessageKind, Messages};
use vulkiln_testing::{DriverKind, Needs, gpu_test, with_driver};

use crate::playground::{BLUE, GREEN, IMAGE, Playground, RED, WHITE, playground, toy};

fn pipelines_built(play: &Playground) -> u64 {
    play.device.pipeline_builder().pipelines_built()
}

fn ignored(play: &Playground, part: &str) -> bool {
    play.events.iter().any(|event| matches!(event, Event::Ignored(text) if text.contains(part)))
}

/// The messages of a frame drawn from now on, as they arrive with no waiting.
fn next_messages(play: &mut Playground) -> Messages {
    (0..2).for_each(|_| play.draw());
    play.device.finish().unwrap();
    play.draw();
    play.pipelines.take_messages().unwrap()
}

#[test]
fn values_reach_the_shader_wherever_a_reload_moves_them() {
    playground(|mut play| {
        play.start(&toy("uniform vec3 tint = vec3(1, 0, 0);", "tint, 1"));
        assert_eq!(play.pixel(0, 0), RED);
        play.program().set("tint", [0.0, 1.0, 0.0]).unwrap();
        play.draw();
        assert_eq!(play.pixel(0, 0), GREEN);
        let moved = "uniform float gains[2] = float[](0.0, 0.2);\nuniform vec4 tint = vec4(1.0);";
        play.save(IMAGE, &toy(moved, "tint.rg, tint.a * gains[1], 1"));
        assert_eq!(play.pixel(0, 0), [0, 255, 51]);
    });
}

#[test]
fn numbers_change_with_no_pipeline_and_draw_what_the_ordinary_build_does() {
    let text = |a: f32, b: f32| {
        let before = format!(
            "const float SCALE = {a:?};\n#define TURN(a) mat2(cos(a), sin(a), -sin(a), cos(a))\n\
             float waves(vec2 p) {{ float sum = 0.0; for (int i = 0; i < 3; i++) {{ p = TURN({b:?}) * p * 1.7; \
             sum += pow(abs(sin(p.x * SCALE)), 2.0) / 3.0; }} return sum; }}"
        );
        toy(&before, &format!("waves(p), smoothstep(0.0, {a:?} * 9.0, p.x), mix({b:?}, -0.25, p.y / 4.0), 1.0"))
    };
    gpu_test(Needs::new(), |device| {
        let mut play = Playground::new(device, HotReload::On);
        play.start(&text(0.3, 0.5));
        let (first, built) = (play.picture(), pipelines_built(&play));
        play.save(IMAGE, &text(0.7, 1.0));
        assert_eq!(pipelines_built(&play), built);
        let live = play.picture();
        assert_ne!(live, first);

        drop(play);
        let mut play = Playground::new(device, HotReload::Off);
        play.start(&text(0.7, 1.0));
        assert!(play.program().parameters().unwrap().data.is_empty());
        let ordinary = play.picture();
        assert!(live.as_flattened().iter().zip(ordinary.as_flattened()).all(|(one, other)| one.abs_diff(*other) <= 1));
    });
}

#[test]
fn pictures_are_decoded_as_their_comments_say() {
    playground(|mut play| {
        play.paint("a.png", [2, 1], |x, _| if x == 0 { [188; 3] } else { [0; 3] });
        let before = "uniform sampler2D color; // @file(\"a.png\")\n\
            uniform sampler2D data; // @file(\"a.png\") @linear @nearest @clamp\nuniform samplerCube none;";
        let reads = "texture(color, vec2(0.25)).r, texture(data, vec2(-0.1)).r, textureLod(color, p, 1.0).r";
        play.start(&toy(before, &format!("vec3({reads}) * texture(none, vec3(1)).rgb, 1")));
        let (found, expected) = (play.pixel(0, 0), [128, 188, 64]);
        assert!(found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 1), "{found:?}");
    });
}

#[test]
fn a_picture_follows_its_file_from_missing_to_broken() {
    playground(|mut play| {
        play.start(&toy("uniform sampler2D map; // @file(\"a.png\") @nearest", "texture(map, vec2(0.01))"));
        assert!(play.pixel(0, 0) == [255, 0, 255] && ignored(&play, "a.png"), "{:?}", play.events);
        for color in [RED, GREEN] {
            let version = play.program().version();
            play.paint("a.png", [3, 3], |_, _| color);
            play.draw_until(|play| play.pixel(0, 0) == color);
            assert!(play.program().version() > version);
        }
        play.write("a.png", "not a picture");
        play.draw_until(|play| ignored(play, "not a PNG"));
        assert_eq!(play.pixel(0, 0), GREEN);

        play.paint("b.png", [1, 1], |_, _| BLUE);
        let other = play.path("b.png");
        play.program().set_texture("map", other).unwrap();
        play.draw_until(|play| {
            assert_ne!(play.pixel(0, 0), WHITE, "the old picture stays until the new one is there");
            play.pixel(0, 0) == BLUE
        });
    });
}

#[test]
fn printf_is_heard_for_one_pixel_of_the_image_and_its_buffers() {
    let text = |before, name| format!("{before}\nvoid mainImage(out vec4 c, vec2 p) {{ printf(\"{name} %.1f\", p); }}");
    playground(|mut play| {
        play.write("a.glsl", text("\n", "buffer"));
        play.pipelines.set_printing(Printing::Pixel([2, 0]));
        play.start(&text("#pragma channel0 \"a.glsl\"", "image"));
        let heard = next_messages(&mut play);
        let found: Vec<_> = heard.list.iter().map(|it| (it.path.clone(), it.line, &*it.text, it.pixel)).collect();
        let at = |file, line, text| (play.path(file), line, text, Some([2, 0]));
        assert_eq!(found, [at("a.glsl", 3, "buffer (2.5, 3.5)"), at(IMAGE, 2, "image (2.5, 3.5)")]);
        assert_eq!(play.pipelines.wait_for_messages(play.device).unwrap(), heard);

        play.pipelines.set_printing(Printing::Nowhere);
        assert_eq!(next_messages(&mut play), Messages::default());
    });
}

#[test]
fn a_flood_of_prints_is_cut_short_and_hides_no_assertion() {
    let text =
        "void mainImage(out vec4 c, vec2 p) {\nprintf(\"%f\", p);\nassert(p != vec2(60.5, 0.5));\nc = vec4(1); }";
    gpu_test(Needs::new(), |device| {
        let mut play = Playground::new(device, HotReload::On);
        play.resize([64, 64]);
        play.start(text);
        let Messages { list, dropped, .. } = next_messages(&mut play);
        assert!(dropped && (100..1000).contains(&list.len()));
        assert_eq!((list[0].kind, list[0].line, list[0].pixel), (MessageKind::Assertion, 3, Some([60, 63])));
        play.save(IMAGE, &toy("", "1.0"));
        assert_eq!(play.pipelines.take_messages(), Some(Messages::default()));

        drop(play);
        let mut play = Playground::new(device, HotReload::Off);
        play.start(text);
        assert!(play.pixel(0, 0) == WHITE && play.pipelines.wait_for_messages(play.device).unwrap().list.is_empty());
    });
}

#[test]
fn a_games_own_compute_shader_is_heard_too() {
    playground(|mut play| {
        play.write(
            "a.comp",
            "#version 460\nlayout(local_size_x = 1) in;\nvoid main() { printf(\"%u\", gl_WorkGroupID.x); }",
        );
        let program = vulkiln_live::Program::compute(play.path("a.comp"));
        let live = play.pipelines.compute(program, vulkiln_device::ComputeState::new());
        play.pipelines.wait().unwrap();
        play.pipelines.prepare(play.device).unwrap();
        let dispatch = |pass: &mut vulkiln_device::ComputePass| {
            pass.set_pipeline(play.pipelines.get(&live).unwrap());
            pass.dispatch([2, 1, 1]);
        };
        play.device.compute_pass("own", dispatch).unwrap();
        let heard = play.pipelines.wait_for_messages(play.device).unwrap().list;
        let mut texts: Vec<_> = heard.iter().map(|message| (message.line, message.text.as_str())).collect();
        texts.sort_unstable();
        assert_eq!(texts, [(3, "0"), (3, "1")]);
    });
}

/// lavapipe ends loops by itself, so it would prove nothing.
#[test]
fn an_endless_loop_ends_and_is_named_and_the_budget_can_be_set() {
    let text =
        |condition| format!("void mainImage(out vec4 c, vec2 p) {{\nfor (; {condition}; ) c += 1.0 / 255.0;\n}}");
    with_driver(DriverKind::SwiftShader, || {
        let mut device = vulkiln_vulkan::open(&vulkiln_vulkan::Options::new()).unwrap();
        let mut play = Playground::new(&mut device, HotReload::On);
        play.start(&text(""));
        let places = |play: &mut Playground| -> Vec<_> {
            next_messages(play).list.iter().map(|message| (message.kind, message.line)).collect()
        };
        assert_eq!(places(&mut play), [(MessageKind::EndlessLoop, 2)]);
        play.save(IMAGE, &text("c.x < 99.5 / 255.0"));
        assert_eq!((places(&mut play), play.pixel(0, 0)), (vec![], [100; 3]));
        play.pipelines.set_loop_budget(50);
        assert_eq!(places(&mut play), [(MessageKind::EndlessLoop, 2)]);
    });
}

/// `VULKILN_RELOADS` says how many. The heap is counted exactly in `vulkiln-live`, on a driver that needs no GPU.
#[test]
fn reloads_leave_vulkans_objects_flat() {
    let count: u32 = std::env::var("VULKILN_RELOADS").map_or(4, |count| count.parse().unwrap());
    playground(|mut play| {
        play.paint("a.png", [4, 4], |_, _| RED);
        play.write("a.glsl", toy("#pragma channel0 \"self\"", "texture(iChannel0, p)"));
        // A frame may or may not be drawn before the picture has loaded, so the blank texture gets its view here.
        play.start(&toy("uniform sampler2D unset;", "texture(unset, p)"));
        let mut reload = |numbers: std::ops::Range<u32>| {
            for number in numbers {
                let code = format!("int(p.x) * {number}");
                let text = match number % 4 {
                    0 => toy("#pragma channel0 \"a.glsl\"", &format!("texture(iChannel0, p) * float({code})")),
                    1 => toy("uniform sampler2D map; // @file(\"a.png\")", &format!("texture(map, vec2({code}))")),
                    2 => toy("oops", &code),
                    _ => toy("float f(float x) { while (x > 1.0) x *= 0.5; return x; }", &format!("f(float({code}))")),
                };
                assert_eq!(play.save(IMAGE, &text), number % 4 != 2);
            }
            (0..8).for_each(|_| play.draw());
            play.device.finish().unwrap();
            let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
            let counts = play.device.object_counts();
            println!("{counts:?} {}", status.lines().find(|line| line.starts_with("RssAnon")).unwrap_or_default());
            counts
        };
        let (before, after) = (reload(0..(count / 40).max(1) * 4), reload(4000..4000 + count.next_multiple_of(4)));
        let exact =
            |it: vulkiln_device::ObjectCounts| [it.textures, it.views, it.samplers, it.set_layouts, it.pipelines];
        assert_eq!(exact(before), exact(after));
        // These are pooled, so there are as many as were ever in flight at once.
        assert!(after.buffers <= before.buffers + 8 && after.sets <= before.sets + 8);
    });
}
