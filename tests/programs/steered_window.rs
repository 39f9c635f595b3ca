//! A game with a text field that takes orders on standard input, and answers each with its state as JSON.
//!
//! The orders are `capture`, `vsync` and `fullscreen`, which switch those, `save`, `stall`, which holds
//! the next frame until one more line comes, and `tell`, which does nothing.

use std::sync::mpsc::{self, Receiver};

use vulkiln::app::Control;
use vulkiln::egui;
use vulkiln::prelude::*;

struct Steered {
    orders: Receiver<String>,
    motion: Vec2,
    presses: Vec<Control>,
    text: String,
    frames: u64,
    stalls: bool,
}

impl Game for Steered {
    fn update(&mut self, context: &mut Context) -> Result {
        let Context { input, window, storage, .. } = context;
        self.motion += input.motion();
        self.presses.extend(input.any_pressed());
        for order in self.orders.try_iter() {
            match order.as_str() {
                "capture" => window.capture_mouse(!window.captures_mouse()),
                "vsync" => window.set_vsync(!window.vsync()),
                "fullscreen" => window.set_fullscreen(!window.is_fullscreen()),
                "save" => storage.save("slot 1", &self.text)?,
                "stall" => self.stalls = true,
                _ => assert_eq!(order, "tell"),
            }
            let state = serde_json::json!({
                "motion": self.motion.to_array(), "presses": self.presses, "text": self.text, "frames": self.frames,
                "focused": window.is_focused(), "scale": window.scale_factor(), "held": input.down(Key::W),
            });
            println!("{state}");
        }
        Ok(())
    }

    fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        self.frames += 1;
        if std::mem::take(&mut self.stalls) {
            eprintln!("stalled");
            self.orders.recv()?;
        }
        let targets = RenderTargets::new("clear").color(ColorTarget::clear(target, [0.8, 0.2, 0.0, 1.0]));
        Ok(context.device.render_pass(&targets, |_| {})?)
    }

    fn ui(&mut self, _: &mut Context, ui: &mut egui::Ui) {
        ui.text_edit_singleline(&mut self.text).request_focus();
    }
}

fn main() -> ExitCode {
    let (sender, orders) = mpsc::channel();
    std::thread::spawn(move || std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let game =
        Steered { orders, motion: Vec2::ZERO, presses: Vec::new(), text: String::new(), frames: 0, stalls: false };
    App::new("Steered: Window").size(200, 100).decorations(false).run(|_| Ok(game))
}
