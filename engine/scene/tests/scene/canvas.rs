//! The 2D camera, atlases, animations and the measures of text.

use vulkiln_scene::glam::Vec2;
use vulkiln_scene::{Atlas, Camera2d, Canvas, Fit, Font, Handle, Image, SpriteAnimation, TextStyle};

#[track_caller]
fn assert_at(found: Vec2, expected: [f32; 2]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-3), "found {found}, expected {expected:?}");
}

/// Every letter of Hack is 1,233 units wide, in an em of 2,048.
fn monospaced() -> TextStyle {
    TextStyle::new(2048.0 / 1233.0).font(Font::from_bytes("hack", epaint_default_fonts::HACK_REGULAR).unwrap())
}

#[test]
fn a_camera_maps_pixels_to_the_world_and_back() {
    let mut camera = Camera2d::new();
    let view = camera.view([300, 150], 1.5);
    assert_at(view.to_pixel([10.0, 20.0]), [15.0, 30.0]);
    assert_at(view.size(), [200.0, 100.0]);

    camera.look_at([5.0, 5.0]);
    (camera.zoom, camera.rotation) = (2.0, std::f32::consts::FRAC_PI_2);
    let view = camera.view([300, 150], 1.0);
    assert_at(view.to_pixel([15.0, 5.0]), [150.0, 55.0]);
    assert_at(view.to_world([150.0, 55.0]), [15.0, 5.0]);
    assert_at(view.bounds()[0], [-32.5, -70.0]);

    (camera.center, camera.zoom, camera.rotation) = (Some(Vec2::NAN), 0.0, f32::NAN);
    assert_at(camera.view([0, 0], f32::NAN).to_world([3.0, 4.0]), [3.0, 4.0]);
}

#[test]
fn a_design_size_fits_any_window() {
    let design = Vec2::new(320.0, 180.0);
    for (fit, window, viewport, origin) in [
        (Fit::Letterbox(design), [800, 600], [0, 75, 800, 450], [0.0, 75.0]),
        (Fit::WholePixels(design), [800, 600], [80, 120, 640, 360], [80.0, 120.0]),
        (Fit::WholePixels(design), [160, 100], [0, 5, 160, 90], [0.0, 5.0]),
        (Fit::Expand(design), [800, 600], [0, 0, 800, 600], [0.0, 75.0]),
    ] {
        let mut camera = Camera2d::new();
        camera.fit = fit;
        let view = camera.view(window, 2.0);
        assert_eq!(view.viewport(), viewport, "{fit:?}");
        assert_at(view.to_pixel(Vec2::ZERO), origin);
    }
}

#[test]
fn cells_are_counted_along_rows_and_frames_by_time() {
    let atlas = Atlas::padded_grid(Image::from_fn(1, 1, |_, _| [0; 4]), [16, 8], [3, 2], 2, 1);
    assert_eq!([atlas.region(0), atlas.region(5), atlas.region(6)], [Some([1, 1, 16, 8]), Some([37, 11, 16, 8]), None]);

    let (walk, times) = (SpriteAnimation::new(4..7, 10.0), [-1.0, 0.05, 0.15, 0.25, 0.35, f64::NAN]);
    assert_eq!(times.map(|time| walk.frame(time)), [4, 4, 5, 6, 4, 4]);
    let fall = walk.once();
    assert_eq!(times.map(|time| fall.frame(time)), [4, 4, 5, 6, 6, 4]);
    assert_eq!(times.map(|time| fall.is_finished(time)), [false, false, false, false, true, false]);
    assert_eq!(SpriteAnimation::new([], f32::NAN).frame(1.0), 0);
}

#[test]
fn lines_break_at_newlines_spaces_and_hyphens_and_within_long_words() {
    let (canvas, style) = (Canvas::new(), monospaced());
    let row = canvas.measure_text("", &style).y;
    for (text, wrap, columns, rows) in [
        ("\u{feff}abc\r\nde\n", f32::NAN, 3.0, 3.0),
        ("one two three", 13.0, 13.0, 1.0),
        ("one two   three", 7.0, 7.0, 2.0),
        ("well-known", 8.0, 5.0, 2.0),
        ("a b\u{a0}cd", 4.0, 4.0, 2.0),
        ("a abcdefghij", 4.0, 4.0, 4.0),
        ("ab", 0.0, 1.0, 2.0),
        ("\tx", 9.0, 5.0, 1.0),
    ] {
        assert_at(canvas.measure_text(text, &style.clone().wrap(wrap)), [columns, rows * row]);
    }
    assert_at(canvas.measure_text("a\nb", &style.line_spacing(2.0)), [1.0, 3.0 * row]);
}

#[test]
fn pairs_are_kerned_and_the_default_font_stands_in() {
    let (mut canvas, plain) = (Canvas::new(), TextStyle::new(100.0));
    let width = |text, style: &TextStyle| canvas.measure_text(text, style).x;
    assert!(width("AV", &plain) < width("A", &plain) + width("V", &plain) - 1.0);

    let (font, expected) = (Handle::loading("late.ttf"), width("Score", &plain));
    let late = plain.clone().font(&font);
    assert_eq!(width("Score", &late), expected);
    font.set(Font::from_bytes("icons", epaint_default_fonts::EGUI_ICONS).unwrap());
    assert_eq!(width("Score", &late), expected, "it has no letters");
    font.set(Font::from_bytes("hack", epaint_default_fonts::HACK_REGULAR).unwrap());
    let found = canvas.text("Score", Vec2::ZERO).style(&late).measure().x;
    assert!((found - 500.0 * 1233.0 / 2048.0).abs() < 1e-2, "{found}");
}

#[test]
fn a_bad_font_file_is_named_with_its_fault() {
    let folder = tempfile::tempdir().unwrap();
    let (path, whole) = (folder.path().join("é font.TTF"), epaint_default_fonts::HACK_REGULAR);
    for (bytes, cause) in [(&b""[..], "not a TrueType"), (b"wOF2....", "WOFF"), (&whole[..100_000], "cut short")] {
        std::fs::write(&path, bytes).unwrap();
        let error = Font::load(&path).unwrap_err();
        assert!(error.file() == path && error.cause().contains(cause), "{error}");
    }
    std::fs::write(&path, whole).unwrap();
    Font::load(&path).unwrap();
}
