//! The window, as a game sees and steers it.

/// The game's window. What is asked of it takes effect after the update, and a window manager may refuse.
#[derive(Debug, Default)]
pub struct Window {
    pub(super) minimize: bool,
    pub(super) title: Option<String>,
    size: Option<[u32; 2]>,
}

impl Window {
    /// Asks for another size in pixels.
    pub fn request_size(&mut self, width: u32, height: u32) {
        self.size = Some([width.max(1), height.max(1)]);
    }

    /// Changes the title.
    pub fn set_title(&mut self, title: impl Into<String>) {
        self.title = Some(title.into());
    }

    /// Hides it until the player brings it back. Updates go on.
    pub fn minimize(&mut self) {
        self.minimize = true;
    }

    pub(crate) fn take_requested_size(&mut self) -> Option<[u32; 2]> {
        self.size.take()
    }
}
