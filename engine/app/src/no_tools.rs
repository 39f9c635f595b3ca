//! What stands where the on-screen tools would, in a build without them.

use vulkiln_device::Texture;
use vulkiln_shader::program::Messages;

use crate::{App, Context, Game, Result};

pub(crate) struct Inspector;

impl Inspector {
    pub fn new(_: &App, _: &Context) -> Self {
        Self
    }

    pub fn update(&mut self, _: &mut Context) {}

    pub fn let_go_of_device(&mut self, _: &mut Context) {}

    pub fn begin_frame(&mut self, _: &mut Context) -> Result {
        Ok(())
    }

    pub fn draw(&mut self, _: &dyn Game, _: &mut Context, _: Texture) -> Result {
        Ok(())
    }

    pub fn show(&mut self, _: &mut dyn Game, _: &mut Context, _: &egui::Ui) {}

    pub fn hear(&mut self, _: Messages, _patient: bool) {}

    pub fn forget_messages(&mut self) {}

    pub fn has_heard_fault(&self) -> bool {
        false
    }
}
