//! A Wayland compositor with no screen.

use std::fs;
use std::os::unix::net::UnixStream;
use std::process::Command;

use image::RgbImage;
use tempfile::TempDir;
use vulkiln_testing::tool;

use super::eventually;
use super::process::{Running, can_draw};
use super::screen::Screen;

const SOCKET: &str = "wayland-test";

pub struct Weston {
    pub server: Running,
    folder: TempDir,
}

impl Weston {
    /// `None` if the test is left out, since this machine lacks what windows need.
    pub fn open(scale: u32) -> Option<Weston> {
        can_draw()?;
        tool("weston-screenshooter")?;
        let folder = tempfile::tempdir().unwrap();
        // A black desktop with no panel, so that only the window has colours.
        let settings =
            "[core]\nidle-time=0\n[shell]\npanel-position=none\nbackground-color=0xff000000\nstartup-animation=none\n";
        fs::write(folder.path().join("weston.ini"), settings).unwrap();
        let mut command = Command::new(tool("weston")?);
        command.args(["--backend=headless-backend.so", "--use-pixman", "--debug", "--width=480", "--height=360"]);
        command.args([format!("--socket={SOCKET}"), format!("--scale={scale}")]);
        command.arg(format!("--config={}", folder.path().join("weston.ini").display()));
        let mut server = Running::start(command.env("XDG_RUNTIME_DIR", folder.path()));
        eventually(|| {
            server.assert_alive();
            UnixStream::connect(folder.path().join(SOCKET)).map_err(|error| format!("{error}\n{}", server.errors()))
        });
        Some(Weston { server, folder })
    }
}

impl Screen for Weston {
    fn connect<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("XDG_RUNTIME_DIR", self.folder.path()).env("WAYLAND_DISPLAY", SOCKET)
    }

    fn shot(&self) -> RgbImage {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("weston-screenshooter");
        self.start(command.current_dir(&folder).env("XDG_PICTURES_DIR", folder.path())).succeed();
        let file = fs::read_dir(&folder).unwrap().next().expect("no screenshot was written").unwrap();
        image::open(file.path()).unwrap().into_rgb8()
    }
}
