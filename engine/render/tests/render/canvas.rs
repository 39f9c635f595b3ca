//! Sprites, shapes and text on a canvas.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec2;
use vulkiln_device::{Format, GpuKind, TextureDescription};
use vulkiln_scene::{Align, Atlas, Camera2d, Canvas, Color, Font, Handle, Image, Sprite};

use crate::canvas_easel::{BLACK, BLUE, Easel, GREEN, RED, WHITE, easel, easel_on_each_driver, strip};
use crate::studio::assert_near;

#[test]
fn a_sprite_is_placed_turned_mirrored_and_tinted() {
    easel_on_each_driver(|mut easel| {
        let sprite = strip(&[RED, GREEN]).crisp().size([8.0, 4.0]);
        easel.canvas.sprite(&sprite, [2.0, 2.0]);
        easel.canvas.sprite(&sprite, [2.0, 10.0]).flip_x(true);
        easel.canvas.sprite(&sprite, [40.0, 40.0]).anchor([0.5; 2]).rotated(FRAC_PI_2).scaled(2.0);
        easel.canvas.sprite(&strip(&[[200, 100, 50]]), [60.0, 0.0]).color(Color::hex(0x80ff00));
        let picture = easel.picture();
        picture.check(&[
            ([1, 2], BLACK),
            ([2, 2], RED),
            ([5, 5], RED),
            ([6, 2], GREEN),
            ([9, 5], GREEN),
            ([9, 6], BLACK),
        ]);
        picture.check(&[([2, 10], GREEN), ([9, 10], RED), ([60, 0], [100, 100, 0])]);
        picture.check(&[([36, 32], RED), ([43, 47], GREEN), ([35, 32], BLACK), ([43, 48], BLACK)]);
    });
}

#[test]
fn layers_come_before_the_order_of_calls_and_encoded_colours_are_blended() {
    easel(|mut easel| {
        let canvas = &mut easel.canvas;
        canvas.rectangle([0.0, 0.0], [1.0, 1.0]).color(Color::RED).layer(1);
        canvas.sprite(&strip(&[GREEN; 2]), [0.0, 0.0]);
        canvas.rectangle([1.0, 0.0], [1.0, 1.0]).color(Color::BLUE);
        canvas.rectangle([0.0, 0.0], [5.0, 1.0]).color(Color::hex(0x646464)).layer(-1);
        canvas.rectangle([3.0, 0.0], [1.0, 1.0]).color(Color::RED.with_alpha(0.5));
        canvas.sprite(&strip(&[RED]).additive(), [4.0, 0.0]).color(Color::WHITE.with_alpha(0.5));
        let expected = [RED, BLUE, [100; 3], [178, 50, 50], [228, 100, 100]];
        easel.picture().check(&[0, 1, 2, 3, 4].map(|x| ([x, 0], expected[x])));
    });
}

#[test]
fn clear_texels_leave_no_fringe_and_small_sprites_are_averaged() {
    easel(|mut easel| {
        easel.canvas.background = Some(Color::WHITE);
        let edge = Sprite::new(Image::from_fn(2, 1, |x, _| [255 * x as u8; 4]));
        easel.canvas.sprite(&edge, [32.0, 32.0]).size([40.0, 40.0]).rotated(0.3);
        assert!(easel.picture().pixels().all(|(_, color)| color[0] >= 254));

        // One column in eight is red, and no pixel's centre is near one.
        let stripes = Image::from_fn(64, 64, |x, _| [if x % 8 == 0 { 255 } else { 0 }, 0, 0, 255]);
        let stripes = Sprite::new(stripes).size([8.0, 8.0]);
        easel.canvas.sprite(&stripes, [4.0, 4.0]);
        easel.canvas.sprite(&stripes.region([0, 0, 32, 32]), [22.0, 2.0]).scaled(0.5);
        easel.picture().check(&[([3, 3], [32, 0, 0]), ([21, 1], [32, 0, 0])]);
    });
}

#[test]
fn no_cell_bleeds_into_another_at_any_size() {
    easel_on_each_driver(|mut easel| {
        for cell in [16, 21, 37] {
            let color = |x, y| if (x / cell, y / cell) == (1, 1) { [0, 255, 0, 255] } else { [255, 0, 0, 255] };
            let atlas = Atlas::grid(Image::from_fn(3 * cell, 3 * cell, color), [cell; 2], [3, 3]);
            for (step, size) in [50.3, 13.1, 7.7, 4.2, 2.6, 1.5].into_iter().enumerate() {
                let at = Vec2::splat(32.37);
                easel.canvas.sprite(&atlas.sprite(4), at).size([size; 2]).rotated(step as f32 * 0.4);
                easel.canvas.sprite(&atlas.sprite(9), at).size([size; 2]);
                let picture = easel.picture();
                assert_eq!(picture.area(), 0.0, "a cell of {cell} at {size}");
                picture.check(&[([32, 32], GREEN)]);
            }
        }
    });
}

#[test]
fn crisp_cells_show_each_texel_once_at_any_part_of_a_pixel() {
    easel_on_each_driver(|mut easel| {
        let cell = strip(&[WHITE, RED, GREEN, BLUE, WHITE]).crisp().region([1, 0, 3, 1]);
        // A turned one in the same draw takes it to the shader that keeps within bounds.
        for has_turned in [false, true] {
            for (row, x) in [4.51, 5.0, 5.3, 5.5].into_iter().enumerate() {
                easel.canvas.sprite(&cell, [x, row as f32 + 0.5]);
                easel.canvas.sprite(&cell, [x + 26.0, 2.0 * row as f32]).stretched([-2.0, 2.0]);
            }
            if has_turned {
                easel.canvas.sprite(&cell, [40.0, 40.0]).scaled(3.0).rotated(0.4);
            }
            let picture = easel.picture();
            for row in 0..4 {
                let (plain, mirrored) =
                    ([BLACK, RED, GREEN, BLUE, BLACK], [BLACK, BLUE, BLUE, GREEN, GREEN, RED, RED, BLACK]);
                (4..).zip(plain).for_each(|(x, color)| picture.check(&[([x, row], color)]));
                (24..).zip(mirrored).for_each(|(x, color)| picture.check(&[([x, 2 * row + 1], color)]));
            }
            assert!(picture.pixels().all(|(_, color)| color != WHITE));
        }
        easel.canvas.sprite(&cell, [0.0, 0.0]);
        easel.canvas.sprite(&cell, [0.0, 1.0]).color(Color::hex(0x80ffff));
        easel.picture().check(&[([0, 0], RED), ([0, 1], [128, 0, 0])]);
    });
}

#[test]
fn clear_margins_of_crisp_cells_keep_their_room() {
    easel(|mut easel| {
        let pixel = |x, y| if (x, y) == (2, 0) { [255; 4] } else { [255, 0, 0, 0] };
        let atlas = Atlas::grid(Sprite::new(Image::from_fn(8, 3, pixel)).crisp().anchor([0.0; 2]), [4, 3], [2, 1]);
        easel.canvas.sprite(&atlas.sprite(0), [10.0, 10.0]);
        easel.canvas.sprite(&atlas.sprite(0), [20.0, 10.0]).flip_x(true).flip_y(true).scaled(2.0);
        easel.canvas.sprite(&atlas.sprite(0), [40.0, 10.0]).stretched([-1.0, 1.0]);
        easel.canvas.sprite(&atlas.sprite(1), [50.0, 10.0]);
        let picture = easel.picture();
        picture.check(&[([12, 10], WHITE), ([22, 14], WHITE), ([23, 15], WHITE), ([37, 10], WHITE)]);
        assert_eq!(picture.area(), 6.0);
    });
}

/// Sprites that are painted one at a time cannot hide each other from the painter.
#[test]
fn a_crowd_of_pixel_art_looks_as_it_does_when_painted_one_by_one() {
    easel(|mut easel| {
        let mut random = fastrand::Rng::with_seed(1);
        let sheet = Image::from_fn(150, 12, |_, _| {
            [random.u8(..), random.u8(..), random.u8(..), [0, 0, 128, 254, 255, 255, 255, 255][random.usize(..8)]]
        });
        let sheet = Sprite::new(sheet).crisp();
        let draw = |canvas: &mut Canvas, seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            let width = if seed % 50 == 0 { random.u32(115..125) } else { random.u32(1..6) };
            let cell = sheet.clone().region([random.u32(..4), random.u32(..4), width, random.u32(1..6)]);
            let scale = [0; 2].map(|_| [-2.0, -1.0, 1.0, 1.0, 1.0, 3.0][random.usize(..6)]);
            let drawn = canvas.sprite(&cell, [0; 2].map(|_| random.f32() * 40.0 - 8.0)).stretched(scale);
            let drawn = drawn.flip_x(random.bool()).flip_y(random.bool());
            match random.u8(..12) {
                0 => drawn.additive(),
                1 => drawn.color(Color::WHITE.with_alpha(0.5)),
                2 => drawn.color(Color::hex(0x40c080)),
                3 => drawn.rotated(0.3),
                _ => drawn,
            };
        };
        let count = 1500;
        (0..count).for_each(|seed| draw(&mut easel.canvas, seed));
        let together = easel.picture();
        easel.picture();
        easel.canvas.background = None;
        for seed in 0..count {
            draw(&mut easel.canvas, seed);
            easel.paint();
            easel.canvas.clear();
        }
        together.check(&Vec::from_iter(easel.read().pixels()));
    });
}

#[test]
fn a_software_driver_is_not_given_hidden_pixel_art() {
    easel(|mut easel| {
        let [red, green] = [RED, GREEN].map(|color| strip(&[color; 3]).crisp());
        // Each change of picture would take a draw.
        for _ in 0..100 {
            easel.canvas.sprite(&red, [10.0, 10.0]);
            easel.canvas.sprite(&green, [11.0, 10.0]);
        }
        easel.paint();
        let is_software = easel.device.capabilities().gpu.kind == GpuKind::Software;
        assert_eq!(easel.device.draw_count(), if is_software { 2 } else { 200 });
        easel.picture().check(&[([10, 10], RED), ([11, 10], GREEN), ([13, 10], GREEN)]);
    });
}

#[test]
fn a_picture_shows_once_loaded_follows_reloads_and_is_freed() {
    easel(|mut easel| {
        let textures = |easel: &mut Easel| {
            easel.picture();
            easel.device.finish().unwrap();
            easel.device.object_counts().textures
        };
        let (before, handle) = (textures(&mut easel), Handle::loading("late.png"));
        for color in [BLACK, RED, BLUE] {
            if color != BLACK {
                handle.set(strip(&[color]).image.get().unwrap());
            }
            easel.canvas.sprite(&Sprite::new(&handle), [0.5, 0.5]);
            easel.picture().check(&[([0, 0], color)]);
        }
        assert_eq!(textures(&mut easel), before + 1);
        drop(handle);
        assert_eq!(textures(&mut easel), before);

        let screen = Sprite::new(Image::rendered(1, 1));
        let description = TextureDescription::new("drawn", Format::Rgba8Srgb, 1, 1);
        let drawn = easel.device.create_texture_with(&description, &[10, 100, 200, 255]).unwrap();
        easel.painter.fill_picture(easel.device, &screen.image, drawn).unwrap();
        easel.canvas.sprite(&screen, [0.5, 0.5]);
        easel.picture().check(&[([0, 0], [10, 100, 200])]);
    });
}

#[test]
fn shapes_cover_their_true_areas() {
    const ELL: [[f32; 2]; 6] = [[0.0, 0.0], [40.0, 0.0], [40.0, 10.0], [10.0, 10.0], [10.0, 40.0], [0.0, 40.0]];
    const MIDDLE: [f32; 2] = [31.7, 32.2];
    type Case = (f32, fn(&mut Canvas));
    let cases: [Case; 12] = [
        (600.0, |it| _ = it.rectangle(MIDDLE, [30.0, 20.0]).anchor([0.5; 2]).rotated(0.5)),
        (600.0, |it| _ = it.rectangle(MIDDLE, [-30.0, 20.0])),
        (600.0 - (4.0 - PI) * 64.0, |it| _ = it.rectangle(MIDDLE, [30.0, 20.0]).rounded(8.0)),
        (600.0 - 26.0 * 16.0, |it| _ = it.rectangle(MIDDLE, [30.0, 20.0]).outline(2.0)),
        (PI * 400.0, |it| _ = it.circle(MIDDLE, 20.0)),
        (PI * (400.0 - 289.0), |it| _ = it.circle(MIDDLE, 20.0).outline(3.0)),
        (PI * 250.0, |it| _ = it.circle(MIDDLE, 1.0).stretched([25.0, 10.0])),
        (12.5, |it| _ = it.line([5.0, 5.0], [35.0, 45.0], 0.25)),
        (700.0, |it| _ = it.polygon(ELL).at([20.0, 5.0]).rotated(0.3)),
        (700.0, |it| _ = it.polygon(ELL.into_iter().rev()).at([10.0, 10.0])),
        (160.0 * 3.0, |it| _ = it.polygon(ELL).outline(3.0).at([20.0, 5.0]).rotated(0.3)),
        (60.0 * 4.0, |it| _ = it.polyline([[10.0, 10.0], [40.0, 10.0], [40.0, 40.0]], 4.0)),
    ];
    easel(|mut easel| {
        for (index, (area, draw)) in cases.into_iter().enumerate() {
            draw(&mut easel.canvas);
            let found = easel.picture().area();
            assert!((found / area - 1.0).abs() < 0.015, "case {index}: {found} for {area}");
        }
        easel.canvas.rectangle([1.25, 1.0], [2.0, 1.5]);
        easel.canvas.polygon(ELL).at([10.0, 10.5]).color(Color::WHITE.with_alpha(0.5));
        let picture = easel.picture();
        picture.check(&[([0, 1], BLACK), ([1, 1], [191; 3]), ([2, 1], WHITE), ([3, 1], [64; 3]), ([3, 2], [32; 3])]);
        picture.check(&[([30, 10], [64; 3]), ([30, 11], [128; 3]), ([25, 25], BLACK)]);
        assert!(picture.pixels().all(|([x, _], color)| x < 5 || color[0] <= 129), "no triangles overlap");
    });
}

#[test]
fn the_scale_factor_and_a_letterbox_place_things() {
    easel(|mut easel| {
        easel.scale_factor = 2.0;
        easel.canvas.rectangle([1.0, 1.0], [2.0, 2.0]);
        easel.picture().check(&[([1, 1], BLACK), ([2, 2], WHITE), ([5, 5], WHITE), ([6, 6], BLACK)]);

        // Three pixels to a unit, from (2, 17) to (62, 47).
        (easel.canvas.camera, easel.canvas.background) = (Camera2d::whole_pixels([20.0, 10.0]), Some(Color::BLUE));
        easel.canvas.rectangle([-9.0, -9.0], [10.0, 10.0]);
        let picture = easel.picture();
        picture.check(&[([1, 17], BLACK), ([2, 16], BLACK), ([2, 17], WHITE), ([4, 19], WHITE), ([5, 19], BLUE)]);
        picture.check(&[([61, 46], BLUE), ([62, 46], BLACK), ([61, 47], BLACK)]);
    });
}

/// Hack's full block is a rectangle, so its picture follows from its measures.
#[test]
fn text_is_as_large_and_as_sharp_as_the_screen_allows() {
    easel(|mut easel| {
        let hack: Handle<Font> = Font::from_bytes("hack", epaint_default_fonts::HACK_REGULAR).unwrap().into();
        let size = easel.canvas.text("█", [60.0, 4.0]).font(&hack).size(40.0).align(Align::Right).measure();
        let large = easel.picture();
        assert_near(large.area() / size.element_product(), 1.0, 0.1);
        large.check(&[([33, 25], BLACK), ([37, 25], WHITE), ([59, 25], WHITE), ([62, 25], BLACK), ([48, 1], BLACK)]);

        easel.scale_factor = 4.0;
        easel.canvas.text("█", [15.0, 1.0]).font(&hack).size(10.0).align(Align::Right);
        assert!(easel.picture() == large);
        easel.canvas.text("█", [8.0, 8.0]).font(&hack).size(10.0).centered().rotated(1.0);
        assert_near(easel.picture().area() / large.area(), 1.0, 0.02);
    });
}

#[test]
fn text_stays_whole_as_the_atlas_fills_grows_and_evicts() {
    easel(|mut easel| {
        let mut word_after = |sizes: std::ops::Range<u32>| {
            for size in sizes {
                easel.canvas.text("W", [32.0, 32.0]).size(size as f32).centered().color(Color::TRANSPARENT);
            }
            easel.canvas.text("Word", [2.0, 2.0]).size(7.0);
            easel.picture()
        };
        let alone = word_after(0..0);
        assert!(alone.area() > 5.0);
        for sizes in [200..215, 300..330, 330..360, 360..390, 250..400] {
            assert!(word_after(sizes.clone()) == alone, "{sizes:?}");
        }
    });
}

#[test]
fn numbers_that_mean_nothing_spoil_nothing_else() {
    easel(|mut easel| {
        let sprite = strip(&[RED, RED]);
        for number in [f32::NAN, f32::INFINITY, f32::MIN, 1e30, 1e-30, 0.0, -1.0] {
            let (canvas, pair) = (&mut easel.canvas, Vec2::splat(number));
            canvas.sprite(&sprite, pair);
            canvas.sprite(&sprite.clone().region([1, 0, u32::MAX, 9]), Vec2::ONE).scaled(number).rotated(number);
            canvas.rectangle(Vec2::ONE, pair).rounded(number).outline(number);
            canvas.circle(Vec2::ONE, number);
            canvas.line(Vec2::ONE, pair, number);
            canvas.polygon([Vec2::ZERO, pair, Vec2::X * 9.0, Vec2::Y * 9.0, Vec2::splat(9.0), Vec2::ZERO]);
            canvas.polyline([Vec2::ZERO, Vec2::ONE, Vec2::ZERO], number);
            canvas.polygon([pair; 0]);
            canvas.text("a b", Vec2::ONE).size(number).wrap(number).line_spacing(number);
            canvas.rectangle([8.0, 8.0], [1.0, 1.0]).color(Color::GREEN);
            easel.picture().check(&[([8, 8], GREEN)]);
        }
    });
}

#[test]
fn fifty_thousand_sprites_are_one_batch_and_nothing_is_built_or_allocated_in_play() {
    easel(|mut easel| {
        let (sprite, built) = (strip(&[WHITE]), easel.device.pipeline_builder().pipelines_built());
        for index in 0..50_000 {
            let at = [(index % 50) as f32, (index / 1000) as f32];
            easel.canvas.sprite(&sprite, at).layer(index % 3).color(Color::RED);
        }
        easel.paint();
        // A software driver gets a batch in pieces of 170.
        let draws = if easel.device.capabilities().gpu.kind == GpuKind::Software { 295 } else { 1 };
        assert_eq!((easel.device.draw_count(), easel.picture().area()), (draws, 2500.0));

        let frame = |easel: &mut Easel| {
            easel.canvas.clear();
            easel.canvas.sprite(&sprite, Vec2::ONE).layer(1);
            easel.canvas.circle(Vec2::ONE, 9.0);
            easel.canvas.polygon([[0.0, 0.0], [9.0, 0.0], [2.0, 2.0], [0.0, 9.0]]);
            easel.canvas.text(format_args!("Score: {}", 7), Vec2::ONE).wrap(30.0);
            easel.paint();
        };
        (0..8).for_each(|_| frame(&mut easel));
        assert_eq!(allocation_counter::measure(|| frame(&mut easel)).count_total, 0);
        assert_eq!(easel.device.pipeline_builder().pipelines_built(), built);
    });
}
