//! All that is drawn straight on the canvas: stars, the score and the menus.

use vulkiln::prelude::*;

use crate::art::HEART;
use crate::battle::WAVES;
use crate::{Arcade, FIELD, Screen};

const FRONT: i32 = 1;

pub fn draw(game: &Arcade, context: &mut Context) {
    let Context { canvas, clock, .. } = context;
    for star in 0..70 {
        let scatter = |factor: f64| (f64::from(star * star) * factor).fract();
        let nearness = scatter(0.2718);
        let place =
            Vec2::new(scatter(0.7549) as f32, (scatter(0.5698) + clock.elapsed() * nearness / 9.0).fract() as f32);
        canvas
            .rectangle(place * FIELD, [1.0, 1.0])
            .color(Color::WHITE.with_alpha(0.15 + 0.6 * nearness as f32))
            .layer(-1);
    }

    let battle = &game.battle;
    canvas.text(format_args!("SCORE {}", battle.score), [10.0, 5.0]).size(8.0).layer(FRONT);
    let middle = format_args!("WAVE {} OF {WAVES}     BEST {}", battle.fleet.wave, game.best);
    canvas.text(middle, [FIELD.x / 2.0, 5.0]).size(8.0).align(Align::Center).color(Color::hex(0xa9b7d6)).layer(FRONT);
    for life in 0..battle.lives {
        canvas.sprite(&game.art.sheet.sprite(HEART), [FIELD.x - 14.0 - 11.0 * life as f32, 10.0]).scaled(0.625);
    }

    let (heading, color, action) = match game.screen {
        Screen::Playing => return,
        Screen::Title => ("STAR GUARD", 0x7df0ff, "Play"),
        Screen::Paused => ("PAUSED", 0xf6f8ff, "Go on"),
        Screen::Won => ("THE SKY IS CLEAR", 0x5ed657, "Play again"),
        Screen::Lost => ("GAME OVER", 0xf5454f, "Try again"),
    };
    canvas
        .rectangle([60.0, 76.0], [200.0, 78.0])
        .rounded(5.0)
        .color(Color::hex(0x1a1633).with_alpha(0.92))
        .layer(FRONT);
    let mut line = |text: &str, height: f32, size: f32, color: u32| {
        canvas.text(text, [FIELD.x / 2.0, height]).size(size).centered().color(Color::hex(color)).layer(FRONT);
    };
    line(heading, 93.0, 20.0, color);
    for (text, height, is_marked) in [(action, 115.0, !game.would_quit), ("Quit", 128.0, game.would_quit)] {
        line(text, height, 10.0, if is_marked { 0xffe45e } else { 0x5a6794 });
    }
    line("Enter chooses  ·  Arrows move  ·  Space fires", 145.0, 7.0, 0xa9b7d6);
}
