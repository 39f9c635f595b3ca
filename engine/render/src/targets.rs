//! The textures that a frame draws to. They are made on demand, and go when a frame no longer asks for them.

use vulkiln_device::{Device, Format, Result, Texture, TextureDescription, TextureUsage};

use crate::context::DEPTH;
use crate::shot::ShotId;

/// A texture that passes draw to and read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Target {
    pub name: &'static str,
    pub format: Format,
    pub size: [u32; 2],
    pub samples: u32,
    pub mips: u32,
    pub layers: u32,
}

impl Target {
    pub fn new(name: &'static str, format: Format, size: [u32; 2]) -> Self {
        Self { name, format, size, samples: 1, mips: 1, layers: 1 }
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::new("", DEPTH, [1, 1])
    }
}

#[derive(Default)]
pub(crate) struct Targets {
    pooled: Vec<Pooled>,
    /// Whether each target has a texture of its own, so that all can be looked at after the frame.
    pub keep_apart: bool,
    /// The shot that lasting targets are now for, or none for those that all share.
    owner: Option<ShotId>,
}

struct Pooled {
    /// A transient one has the name of its latest use.
    target: Target,
    texture: Texture,
    state: State,
    used: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Lasting(Option<ShotId>),
    Taken,
    Free,
}

impl Targets {
    /// Frees every transient target.
    pub fn begin(&mut self, owner: Option<ShotId>) {
        self.owner = owner;
        self.pooled.iter_mut().filter(|it| it.state == State::Taken).for_each(|it| it.state = State::Free);
    }

    pub fn lasting(&mut self, device: &mut Device, target: Target) -> Result<Texture> {
        let state = State::Lasting(self.owner);
        let found = self.pooled.iter().position(|it| it.state == state && it.target == target);
        self.take(device, found, target, state)
    }

    pub fn transient(&mut self, device: &mut Device, target: Target) -> Result<Texture> {
        let fits = |it: &Pooled| it.state == State::Free && Target { name: target.name, ..it.target } == target;
        self.take(device, self.pooled.iter().position(fits), target, State::Taken)
    }

    fn take(&mut self, device: &mut Device, found: Option<usize>, target: Target, state: State) -> Result<Texture> {
        if let Some(pooled) = found.map(|index| &mut self.pooled[index]) {
            (pooled.target, pooled.state, pooled.used) = (target, state, true);
            return Ok(pooled.texture);
        }
        let Target { name, format, size: [width, height], samples, mips, layers } = target;
        let description =
            TextureDescription::new(name, format, width, height).samples(samples).mips(mips).array(layers);
        let texture = device.create_texture(&description.usage(TextureUsage::TARGET | TextureUsage::SAMPLED))?;
        self.pooled.push(Pooled { target, texture, state, used: true });
        Ok(texture)
    }

    pub fn release(&mut self, texture: Texture) {
        let taken = self.pooled.iter_mut().find(|it| it.texture == texture && it.state == State::Taken);
        taken.filter(|_| !self.keep_apart).into_iter().for_each(|it| it.state = State::Free);
    }

    /// Destroys the targets that nothing has asked for since the last call.
    pub fn drop_unused(&mut self, device: &mut Device) {
        for unused in self.pooled.extract_if(.., |pooled| !std::mem::take(&mut pooled.used)) {
            device.destroy_texture(unused.texture);
        }
    }

    /// Without the single texels that stand in for what is off.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, Texture)> {
        let drawn = self.pooled.iter().filter(|pooled| pooled.target.size != [1, 1]);
        drawn.map(|pooled| (pooled.target.name, pooled.texture))
    }

    pub fn destroy(self, device: &mut Device) {
        self.pooled.into_iter().for_each(|pooled| device.destroy_texture(pooled.texture));
    }
}
