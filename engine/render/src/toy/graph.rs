//! A toy's passes: which there are, in what order they run, and which frame of each other they read.

use vulkiln_device::{Device, Result, Texture};
use vulkiln_live::{Pipelines, ShaderSource};
use vulkiln_shader::program::Filter;

use super::buffer::{self, Buffer, Copier};
use super::channel::{Content, Input};
use super::pass::{Pass, Role, order};

#[derive(Default)]
pub(super) struct Graph {
    /// In the order that they run: the buffers by their files' names, as Shadertoy has A to D, and then the image.
    pub passes: Vec<Pass>,
    /// Carries buffers over a change of size.
    keeper: Option<Copier>,
    /// Shows an image that is drawn to a buffer, because it is read back.
    presenter: Option<Copier>,
    /// Of passes that are gone.
    garbage: Vec<Buffer>,
}

impl Graph {
    /// Adds and removes passes, as the latest good saves say.
    pub fn follow(&mut self, pipelines: &mut Pipelines, source: &ShaderSource, role: &Role) {
        if self.passes.is_empty() {
            crate::program::install(pipelines);
            self.passes.push(Pass::image(pipelines.program(source.clone())));
        }
        while self.follow_passes(pipelines, role) {
            self.gather(pipelines);
        }
        let is_read_back = self.passes.last().is_some_and(|image| image.direct_format().is_none());
        self.presenter.take_if(|presenter| presenter.shown_as != role.shown_as);
        if is_read_back {
            self.presenter.get_or_insert_with(|| Copier::new(pipelines, role.shown_as));
        }
        if is_read_back || self.passes.len() > 1 {
            self.keeper.get_or_insert_with(|| Copier::new(pipelines, None));
        }
    }

    /// Says whether the channels of any may have changed.
    fn follow_passes(&mut self, pipelines: &mut Pipelines, role: &Role) -> bool {
        let image = self.passes.len() - 1;
        let is_named =
            self.passes.iter().flat_map(Pass::toys).any(|it| it.identity == self.passes[image].file.identity);
        let read_back = is_named.then(|| Role { shown_as: None, ..role.clone() });
        let mut changed = self.passes[image].follow(pipelines, read_back.as_ref().unwrap_or(role));
        for pass in &mut self.passes[..image] {
            changed |= pass.follow(pipelines, &Role::default());
        }
        changed
    }

    /// Keeps the passes that the image reads, directly or through others, and adds those that are missing.
    fn gather(&mut self, pipelines: &mut Pipelines) {
        let mut others = std::mem::take(&mut self.passes);
        self.passes.extend(others.pop());
        let mut visited = 0;
        while let Some(pass) = self.passes.get(visited) {
            for file in pass.toys().cloned().collect::<Vec<_>>() {
                if self.passes.iter().all(|pass| pass.file.identity != file.identity) {
                    let known = others.extract_if(.., |pass| pass.file.identity == file.identity).next();
                    self.passes.push(known.unwrap_or_else(|| Pass::buffer(pipelines, file)));
                }
            }
            visited += 1;
        }
        self.garbage.extend(others.into_iter().filter_map(|pass| pass.buffer));
        self.passes[1..].sort_by_cached_key(|pass| order(&pass.name, &pass.file));
        self.passes.rotate_left(1);
    }

    pub fn is_ready(&self, pipelines: &Pipelines) -> bool {
        let copiers = self.keeper.iter().chain(&self.presenter);
        // Each is asked, since that is what counts it as on screen.
        let all = self.passes.iter().map(|pass| pass.is_ready(pipelines));
        all.chain(copiers.map(|copier| pipelines.is_built(&copier.pipeline))).filter(|ready| !ready).count() == 0
    }

    /// Gives each pass that needs one a buffer of this size, with what it held before unless `empty`.
    pub fn fit_buffers(
        &mut self,
        device: &mut Device,
        pipelines: &Pipelines,
        size: [u32; 2],
        empty: bool,
    ) -> Result<()> {
        self.garbage.drain(..).for_each(|buffer| buffer.destroy(device));
        let can_filter = device.capabilities().format(buffer::FORMAT).filtered;
        for index in 0..self.passes.len() {
            let mips = can_filter && self.needs_mips(index);
            let pass = &mut self.passes[index];
            let needed = pass.direct_format().is_none();
            self.garbage.extend(pass.buffer.take_if(|_| empty || !needed));
            if needed && pass.buffer.as_ref().is_none_or(|buffer| !buffer.fits(size, mips)) {
                let old = pass.buffer.replace(Buffer::new(device, &pass.name, size, mips)?);
                if let (Some(old), Some(new), Some(keeper)) = (&old, &pass.buffer, &self.keeper) {
                    new.inherit(device, pipelines, keeper, old)?;
                }
                self.garbage.extend(old);
            }
        }
        self.garbage.drain(..).for_each(|buffer| buffer.destroy(device));
        Ok(())
    }

    pub fn step(&mut self) {
        self.passes.iter_mut().filter_map(|pass| pass.buffer.as_mut()).for_each(Buffer::step);
    }

    pub fn reads_keyboard(&self) -> bool {
        self.passes.iter().flat_map(|pass| &pass.inputs).any(|input| matches!(input.content, Content::Keyboard))
    }

    /// This frame of a pass that runs before the reader, and otherwise the last one.
    pub fn texture(&self, reader: usize, input: &Input) -> Option<Texture> {
        let source = self.source(reader, input)?;
        self.passes[source].buffer.as_ref().map(|buffer| if source < reader { buffer.current } else { buffer.previous })
    }

    /// Copies the image to the target, unless it was drawn there.
    pub fn show(&self, device: &mut Device, pipelines: &Pipelines, target: Texture) -> Result<()> {
        let image = self.passes.last().and_then(|image| image.buffer.as_ref());
        image
            .zip(self.presenter.as_ref())
            .map_or(Ok(()), |(image, by)| by.run(device, pipelines, image.current, target))
    }

    pub fn destroy(self, device: &mut Device) {
        self.passes.into_iter().filter_map(|pass| pass.buffer).chain(self.garbage).for_each(|it| it.destroy(device));
    }

    fn source(&self, reader: usize, input: &Input) -> Option<usize> {
        match &input.content {
            Content::Own => Some(reader),
            Content::Toy(file) => self.passes.iter().position(|pass| pass.file.identity == file.identity),
            _ => None,
        }
    }

    fn needs_mips(&self, index: usize) -> bool {
        let wants =
            |reader, input: &Input| input.filter() == Filter::Mipmap && self.source(reader, input) == Some(index);
        self.passes.iter().enumerate().any(|(reader, pass)| pass.inputs.iter().any(|input| wants(reader, input)))
    }
}
