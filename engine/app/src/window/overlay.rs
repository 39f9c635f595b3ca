//! egui over the game's frame.

use egui::{Theme, ViewportId};
use vulkiln_device::Texture;
use vulkiln_render::UiPainter;
use winit::event::{DeviceId, WindowEvent};
use winit::window::Window;

use crate::engine::Engine;
use crate::{Context, Control, Game, InputEvent, Key, Result};

pub(super) struct Overlay {
    egui: egui::Context,
    state: egui_winit::State,
    painter: UiPainter,
}

impl Overlay {
    pub fn new(window: &Window, context: &mut Context) -> Self {
        let egui = egui::Context::default();
        // egui times a click by frames, so one slow frame between press and release would lose it.
        egui.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
        egui.set_theme(Theme::Dark);
        let most_texels = context.device.capabilities().limits.texture_size as usize;
        let scale = Some(window.scale_factor() as f32);
        let state = egui_winit::State::new(egui.clone(), ViewportId::ROOT, window, scale, None, Some(most_texels));
        Self { egui, state, painter: UiPainter::new() }
    }

    /// While the mouse is `captured` egui gets only releases, so that nothing stays held in it.
    pub fn handle(&mut self, window: &Window, event: &WindowEvent, captured: bool) {
        let is_players = match event {
            WindowEvent::KeyboardInput { event, .. } => event.state.is_pressed(),
            WindowEvent::MouseInput { state, .. } => state.is_pressed(),
            _ => {
                matches!(event, WindowEvent::CursorMoved { .. } | WindowEvent::MouseWheel { .. } | WindowEvent::Ime(_))
            }
        };
        if captured && is_players {
            return;
        }
        let _ = self.state.on_window_event(window, event);
    }

    /// With no pointer egui neither hovers nor sets the cursor, which would show it again.
    pub fn lose_pointer(&mut self, window: &Window) {
        self.handle(window, &WindowEvent::CursorLeft { device_id: DeviceId::dummy() }, true);
    }

    /// Whether the game must not see the event. It sees every release, so that nothing stays held.
    pub fn takes(&self, event: &InputEvent) -> bool {
        match event {
            InputEvent::Press(Control::Key(Key::Escape)) if egui::Popup::is_any_open(&self.egui) => true,
            InputEvent::Press(Control::Key(_)) => self.egui.egui_wants_keyboard_input(),
            // Asked of the layout, since the pointer may have moved there after egui last ran.
            InputEvent::Press(Control::Button(_)) | InputEvent::Scroll(_) => self.is_under_pointer(),
            _ => false,
        }
    }

    fn is_under_pointer(&self) -> bool {
        let moved_to = self.state.egui_input().events.iter().rev().find_map(|event| match event {
            egui::Event::PointerMoved(position) => Some(*position),
            _ => None,
        });
        match moved_to.and_then(|position| self.egui.layer_id_at(position)) {
            Some(layer) if layer.order != egui::Order::Background => true,
            _ => self.egui.egui_wants_pointer_input(),
        }
    }

    pub fn draw(&mut self, window: &Window, engine: &mut Engine, game: &mut dyn Game, target: Texture) -> Result {
        let mut output = self.egui.run_ui(self.state.take_egui_input(window), |ui| engine.ui(game, ui));
        let context = &mut engine.context;
        self.state.handle_platform_output(window, output.platform_output);
        let uploaded = self.painter.update_textures(&mut context.device, &mut output.textures_delta);
        output.textures_delta.clear();
        uploaded?;
        let scale = output.pixels_per_point;
        let primitives = self.egui.tessellate(output.shapes, scale);
        // The painter's own shaders reload too.
        while let Err(error) =
            self.painter.paint(&mut context.device, &mut context.pipelines, &primitives, scale, target)
        {
            if !context.pipelines.reject_reloaded(&error) {
                return Err(error.into());
            }
        }
        Ok(())
    }
}
