//! What a toy can read besides its channels' pictures.

use glam::{Vec3, Vec3A, Vec4};
use vulkiln_device::{Device, Format, Result, Texture, TextureDescription, shader_struct};

pub(super) const KEYS: usize = 256;

/// What a toy can read, besides the size of its target.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ToyInputs {
    /// `iTime`, in seconds.
    pub time: f32,
    /// `iTimeDelta`, in seconds. `iFrameRate` is one over it.
    pub delta: f32,
    /// `iFrame`. Buffers take a step when it changes, and only then.
    pub frame: i32,
    /// `iMouse`, in pixels from the bottom left: where the button was last held, and in ZW where it was pressed.
    pub mouse: Vec4,
    /// `iDate`: the year, the month from 0, the day, and the seconds since midnight.
    pub date: Vec4,
    /// What a `keyboard` channel shows.
    pub keyboard: ToyKeyboard,
}

/// The keys, by JavaScript's key codes: 65 for A, 32 for the space bar, and 37 to 40 for left, up, right and down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ToyKeyboard {
    down: [bool; KEYS],
    /// Counted, so that a press between two frames is not lost.
    presses: [u8; KEYS],
}

impl Default for ToyKeyboard {
    fn default() -> Self {
        Self { down: [false; KEYS], presses: [0; KEYS] }
    }
}

impl ToyKeyboard {
    /// Puts a key down. For one that is down already this does nothing.
    pub fn press(&mut self, code: u8) {
        let code = usize::from(code);
        if !std::mem::replace(&mut self.down[code], true) {
            self.presses[code] = self.presses[code].wrapping_add(1);
        }
    }

    /// Lets a key go.
    pub fn release(&mut self, code: u8) {
        self.down[usize::from(code)] = false;
    }
}

/// A column for each key, and three rows: held, pressed since the frame before, and toggled by each press.
#[derive(Default)]
pub(super) struct KeyboardTexture {
    now: ToyKeyboard,
    frame_before: ToyKeyboard,
    pub texture: Option<Texture>,
}

impl KeyboardTexture {
    /// Keys pressed while a frame stands still count for the next, which is the first that can remember them.
    pub fn begin_frame(&mut self, keyboard: &ToyKeyboard) {
        self.frame_before = std::mem::replace(&mut self.now, *keyboard);
    }

    pub fn upload(&mut self, device: &mut Device) -> Result<()> {
        let description = TextureDescription::new("toy keyboard", Format::R8Unorm, KEYS as u32, 3);
        let texture = self.texture.map_or_else(|| device.create_texture(&description), Ok)?;
        self.texture = Some(texture);
        device.write_texture(texture, &self.texels())
    }

    pub fn texels(&self) -> [u8; KEYS * 3] {
        std::array::from_fn(|at| {
            let (key, presses) = (at % KEYS, self.now.presses[at % KEYS]);
            let rows = [self.now.down[key], presses != self.frame_before.presses[key], presses % 2 == 1];
            if rows[at / KEYS] { u8::MAX } else { 0 }
        })
    }
}

shader_struct! {
    #[expect(non_snake_case, reason = "the names are Shadertoy's")]
    pub(super) struct Block {
        iChannelResolution: [Vec3A; 4],
        iMouse: Vec4,
        iDate: Vec4,
        iResolution: Vec3,
        iTime: f32,
        iTimeDelta: f32,
        iFrameRate: f32,
        iFrame: i32,
    }
}

impl Block {
    pub fn new(inputs: &ToyInputs, size: [u32; 2], channels: [[u32; 2]; 4]) -> Self {
        let resolution = |[width, height]: [u32; 2]| Vec3::new(width as f32, height as f32, width.min(1) as f32);
        Self {
            iChannelResolution: channels.map(|size| resolution(size).into()),
            iMouse: inputs.mouse,
            iDate: inputs.date,
            iResolution: resolution(size),
            iTime: inputs.time,
            iTimeDelta: inputs.delta,
            iFrameRate: if inputs.delta > 0.0 { 1.0 / inputs.delta } else { 60.0 },
            iFrame: inputs.frame,
        }
    }
}
