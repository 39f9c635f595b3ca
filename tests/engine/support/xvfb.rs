//! An X server with no screen, and what a window manager and a person would do on it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use image::RgbImage;
use vulkiln_testing::tool;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, ClientMessageEvent, ConfigureWindowAux, ConnectionExt, CreateWindowAux, EventMask, ImageFormat, InputFocus,
    MapState, PropMode, SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::eventually;
use super::process::{Running, can_draw};
use super::screen::Screen;

const SIZE: [u16; 2] = [640, 480];

/// With no window manager, a window opens at the top left, so its pixels are the screen's.
pub struct Xvfb {
    connection: RustConnection,
    name: String,
    pub server: Running,
    held: RefCell<BTreeSet<String>>,
}

impl Xvfb {
    /// `None` if the test is left out, since this machine lacks what windows need.
    pub fn open() -> Option<Xvfb> {
        can_draw()?;
        tool("xdotool")?;
        let mut command = Command::new(tool("Xvfb")?);
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-nocursor", "-screen", "0"]);
        let mut server = Running::start(command.arg(format!("{}x{}x24", SIZE[0], SIZE[1])));
        let name = format!(":{}", server.read_line());
        Some(Xvfb {
            connection: RustConnection::connect(Some(&name)).unwrap().0,
            name,
            server,
            held: RefCell::default(),
        })
    }

    pub fn resize(&self, [width, height]: [u32; 2]) {
        let change = ConfigureWindowAux::new().width(width).height(height);
        self.connection.configure_window(self.window(), &change).unwrap().check().unwrap();
    }

    /// Presses the window's close button.
    pub fn close(&self) {
        self.send("WM_PROTOCOLS", [self.atom("WM_DELETE_WINDOW"), CURRENT_TIME, 0, 0, 0]);
    }

    pub fn set_focus(&self, focused: bool) {
        let window = if focused { self.window() } else { NONE };
        self.connection.set_input_focus(InputFocus::NONE, window, CURRENT_TIME).unwrap().check().unwrap();
    }

    pub fn pointer(&self) -> [i16; 2] {
        let reply = self.connection.query_pointer(self.root()).unwrap().reply().unwrap();
        [reply.root_x, reply.root_y]
    }

    /// Runs xdotool's commands.
    pub fn act(&self, commands: &str) {
        self.start(Command::new("xdotool").args(commands.split(' '))).succeed();
    }

    /// Presses or releases each of these keys, by their names in X11.
    pub fn hold_only(&self, keys: &[(&str, bool)]) {
        let changed = keys.iter().filter(|(name, down)| match down {
            true => self.held.borrow_mut().insert((*name).to_owned()),
            false => self.held.borrow_mut().remove(*name),
        });
        let commands: Vec<_> =
            changed.map(|(name, down)| format!("key{} {name}", if *down { "down" } else { "up" })).collect();
        if !commands.is_empty() {
            self.act(&commands.join(" "));
        }
    }

    /// Drags a file onto the window, as a file manager would, by the XDND protocol.
    pub fn drop_file(&self, path: &Path) {
        let (connection, list) = (&self.connection, self.atom("text/uri-list"));
        let source = connection.generate_id().unwrap();
        connection
            .create_window(0, source, self.root(), 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &CreateWindowAux::new())
            .unwrap();
        connection.set_selection_owner(source, self.atom("XdndSelection"), CURRENT_TIME).unwrap();
        self.send("XdndEnter", [source, 5 << 24, list, 0, 0]);
        self.send("XdndPosition", [source, 0, 0, CURRENT_TIME, self.atom("XdndActionCopy")]);
        let request = eventually(|| match connection.poll_for_event().unwrap() {
            Some(Event::SelectionRequest(request)) => Ok(request),
            _ => Err("the window did not ask for the file".into()),
        });
        let uri = format!("file://{}\r\n", path.display()).replace(' ', "%20");
        connection
            .change_property8(PropMode::REPLACE, request.requestor, request.property, list, uri.as_bytes())
            .unwrap();
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time: request.time,
            requestor: request.requestor,
            selection: request.selection,
            target: request.target,
            property: request.property,
        };
        connection.send_event(false, request.requestor, EventMask::NO_EVENT, answer).unwrap();
        self.send("XdndDrop", [source, 0, CURRENT_TIME, 0, 0]);
    }

    fn root(&self) -> Window {
        self.connection.setup().roots[0].root
    }

    fn window(&self) -> Window {
        let shown = |window: &Window| {
            let attributes = self.connection.get_window_attributes(*window).unwrap().reply();
            attributes.is_ok_and(|attributes| attributes.map_state == MapState::VIEWABLE)
        };
        eventually(|| {
            let windows = self.connection.query_tree(self.root()).unwrap().reply().unwrap().children;
            windows.into_iter().find(shown).ok_or_else(|| "there is no window".into())
        })
    }

    fn atom(&self, name: &str) -> Atom {
        self.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    fn send(&self, kind: &str, data: [u32; 5]) {
        let window = self.window();
        let message = ClientMessageEvent::new(32, window, self.atom(kind), data);
        self.connection.send_event(false, window, EventMask::NO_EVENT, message).unwrap().check().unwrap();
    }
}

impl Screen for Xvfb {
    fn connect<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("DISPLAY", &self.name)
    }

    fn shot(&self) -> RgbImage {
        let [width, height] = SIZE;
        let request = self.connection.get_image(ImageFormat::Z_PIXMAP, self.root(), 0, 0, width, height, !0);
        let mut bytes = Vec::new();
        for &[blue, green, red, _] in request.unwrap().reply().unwrap().data.as_chunks().0 {
            bytes.extend([red, green, blue]);
        }
        RgbImage::from_raw(width.into(), height.into(), bytes).unwrap()
    }
}

impl Drop for Xvfb {
    /// Killed outright, it would leave its socket behind.
    fn drop(&mut self) {
        self.server.stop();
    }
}
