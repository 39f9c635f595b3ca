//! The viewer of `vulkiln run`, taking orders on standard input. A headless compositor has no mouse with which the
//! tests could resize or close a window.
//!
//! The orders are `size W H`, `hide`, `close`, and `count`, which prints the numbers of updates and frames so far.

use std::sync::mpsc::{self, Receiver};

use vulkiln::app::{Viewer, ViewerOptions};
use vulkiln::prelude::*;

struct Steered {
    viewer: Viewer,
    orders: Receiver<String>,
    updates: u64,
    frames: u64,
}

impl Game for Steered {
    fn update(&mut self, context: &mut Context) -> Result {
        self.updates += 1;
        for order in self.orders.try_iter() {
            match order.split(' ').collect::<Vec<_>>()[..] {
                ["size", width, height] => context.window.request_size(width.parse()?, height.parse()?),
                ["hide"] => context.window.minimize(),
                ["close"] => context.exit(),
                ["count"] => println!("{} {}", self.updates, self.frames),
                _ => panic!("unknown order: {order}"),
            }
        }
        self.viewer.update(context)
    }

    fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        self.frames += 1;
        self.viewer.draw(context, target)
    }
}

fn main() -> ExitCode {
    let (sender, orders) = mpsc::channel();
    std::thread::spawn(move || std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    // Weston 10 can crash when the memory behind a title bar grows.
    App::new("Steered").size(440, 320).decorations(false).hot_reload(true).run(|_| {
        let mut options = ViewerOptions::default();
        options.file = std::env::args_os().nth(1).map(Into::into);
        Ok(Steered { viewer: Viewer::new(options)?, orders, updates: 0, frames: 0 })
    })
}
