//! A toy on the VM, with no device.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use vulkiln_device::{Format, SamplerDescription, ShaderData, Wrap};
use vulkiln_live::{BuildError, CpuPrograms, HotReload, ParameterError, PictureFile, Program, ShaderSource};
use vulkiln_shader::Diagnostics;
use vulkiln_shader::program::{Channel, Filter, PARAMETERS};
use vulkiln_shader::reflect::Dimension;
use vulkiln_shader::settings::TARGET_SIZE;
use vulkiln_vm::{self as vm, Bindings, Fault, Kernel, Print, Texture};

use super::channel::{Content, Input, ToyFile};
use super::inputs::{Block, KEYS, KeyboardTexture};
use super::pass::{self, Role};
use super::{CHANNELS, ToyInputs};
use crate::SHADERS;
use crate::cpu::{LONGEST_SIDE, PixelTrace, TRACED_LOOP_BUDGET, color_output, textures};

/// Why a toy cannot be drawn on the CPU.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CpuToyError {
    /// One of its files cannot be read or compiled.
    #[error(transparent)]
    Build(#[from] BuildError),
    /// A value was given that no uniform takes.
    #[error(transparent)]
    Parameter(#[from] ParameterError),
    /// It had to stop, as in an endless loop.
    #[error(transparent)]
    Run(#[from] vm::Error),
}

type Result<T> = std::result::Result<T, CpuToyError>;

/// What a [`Toy`](super::Toy) draws, worked out on the CPU. Its files are read once.
pub struct CpuToy {
    programs: CpuPrograms,
    /// In the order that they run.
    passes: Vec<Pass>,
    size: [u32; 2],
    inputs: ToyInputs,
    keyboard: KeyboardTexture,
    loop_budget: u32,
    print_pixel: Option<[u32; 2]>,
    log: CpuToyLog,
}

/// What there is to tell since it was last [taken](CpuToy::take_log).
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CpuToyLog {
    /// The compiler's warnings.
    pub warnings: Vec<Diagnostics>,
    /// Why pictures could not be read.
    pub missing_pictures: Vec<String>,
    /// What was printed at the chosen pixel.
    pub prints: Vec<Print>,
    /// The assertions that failed, each with a pixel from the top left.
    pub failures: Vec<(Fault, [u32; 2])>,
    /// The name and the time of each pass that ran.
    pub times: Vec<(String, Duration)>,
}

struct Pass {
    file: ToyFile,
    name: String,
    program: Program,
    kernel: Kernel,
    inputs: [Input<Texture>; 4],
    uniforms: Vec<u8>,
    /// One for each of its own samplers.
    pictures: Vec<Texture>,
    /// This frame's and the last one's, bottom row first, unless it draws straight to the picture.
    buffer: Option<[Texture; 2]>,
}

impl CpuToy {
    /// Reads and compiles a toy and its buffers. `channels` win over its pragmas, and `presets` set uniforms as
    /// [`Pipelines::preset`](vulkiln_live::Pipelines::preset) does.
    pub fn new(
        path: impl Into<PathBuf>,
        channels: [Option<Channel>; 4],
        presets: Vec<(String, String)>,
        size: [u32; 2],
    ) -> Result<Self> {
        let mut toy = Self {
            programs: CpuPrograms::new(presets, &[&SHADERS]),
            passes: Vec::new(),
            size,
            inputs: ToyInputs::default(),
            keyboard: KeyboardTexture::default(),
            loop_budget: Bindings::LOOP_BUDGET,
            print_pixel: None,
            log: CpuToyLog::default(),
        };
        let (image, role) = (ToyFile::new(path.into()), Role { shown_as: Some(Format::Rgba8Unorm), channels });
        toy.add(image.clone(), "toy".into(), &role)?;
        while let Some(file) = toy.missing() {
            toy.add(file.clone(), pass::buffer_name(&file), &Role::default())?;
        }
        if toy.named().any(|file| file.identity == image.identity) {
            toy.add(image, "toy".into(), &Role { shown_as: None, ..role })?;
            toy.passes.swap_remove(0);
        }
        toy.passes[1..].sort_by_cached_key(|pass| pass::order(&pass.name, &pass.file));
        toy.passes.rotate_left(1);
        toy.programs.check_presets(toy.passes.iter().map(|pass| pass.kernel.program().parameters()))?;
        Ok(toy)
    }

    /// How many passes the 64 pixels that run together may make, through all their loops.
    pub fn set_loop_budget(&mut self, passes: u32) {
        self.loop_budget = passes;
    }

    /// Chooses the pixel whose `printf` is heard, from the top left.
    pub fn set_print_pixel(&mut self, pixel: Option<[u32; 2]>) {
        self.print_pixel = pixel.filter(|&[x, y]| x < self.size[0] && y < self.size[1]);
    }

    /// Begins the next frame, and draws its buffers.
    pub fn step(&mut self, inputs: &ToyInputs) -> Result<()> {
        self.inputs = *inputs;
        self.keyboard.begin_frame(&inputs.keyboard);
        self.passes.iter_mut().filter_map(|pass| pass.buffer.as_mut()).for_each(|buffer| buffer.swap(0, 1));
        for index in 0..self.passes.len() {
            if self.passes[index].buffer.is_some() {
                let drawn = textures::floats(self.run(index, |color| color)?, self.size, self.needs_mips(index))?;
                self.passes[index].buffer.iter_mut().for_each(|[current, _]| *current = drawn.clone());
            }
        }
        Ok(())
    }

    /// The frame's picture: 8-bit RGBA, row by row from the top.
    pub fn picture(&mut self) -> Result<Vec<u8>> {
        let shown = |[red, green, blue, _]: [f32; 4]| [red, green, blue, 1.0].map(|it| (it * 255.0 + 0.5) as u8);
        let image = self.passes.len() - 1;
        let Some([current, _]) = &self.passes[image].buffer else {
            return Ok(self.run(image, shown)?.into_flattened());
        };
        let texels: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&current.bytes());
        Ok(texels.chunks(self.size[0] as usize).rev().flatten().copied().flat_map(shown).collect())
    }

    /// The files of its passes, in the order that they run. The last is the toy's own.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.passes.iter().map(|pass| pass.file.path.as_path())
    }

    /// Traces a pixel of this frame, counted from the top left, in one of the [passes](Self::files).
    ///
    /// # Panics
    /// If there is no such pass or pixel.
    pub fn trace(&self, index: usize, pixel: [u32; 2]) -> Result<PixelTrace> {
        assert!(pixel[0] < self.size[0] && pixel[1] < self.size[1], "the pixel is outside the picture");
        let kernel = Kernel::new(self.programs.compile(&self.passes[index].program, true)?);
        let mut bindings = self.bindings(index, &kernel)?;
        bindings.loop_budget(self.loop_budget.min(TRACED_LOOP_BUDGET));
        let trace = kernel.trace(&bindings, self.in_pass(index, pixel), &|_, _| {})?;
        Ok(PixelTrace { path: self.passes[index].file.path.clone(), trace: Ok(trace), gpu: None })
    }

    /// What has happened since the last call.
    pub fn take_log(&mut self) -> CpuToyLog {
        std::mem::take(&mut self.log)
    }

    fn add(&mut self, file: ToyFile, name: String, role: &Role) -> Result<()> {
        let source = ShaderSource::from(&file.path);
        let outline = self.programs.outline(&source)?;
        let (program, _) = role.plan(&outline, source, HotReload::Off);
        let kernel = Kernel::new(self.programs.compile(&program, false)?);
        self.log.warnings.extend(Some(kernel.program().warnings().clone()).filter(|it| !it.is_empty()));

        let input = |index| Input::new(role.channel(&outline, index), outline.sampling[index], |file| self.load(&file));
        let inputs = std::array::from_fn(input);
        let parameters = kernel.program().parameters();
        let (uniforms, files) = self.programs.values(parameters);
        let pictures =
            files.iter().zip(&parameters.textures).map(|(file, sampler)| match (file, sampler.image.dimension) {
                (Some(file), Dimension::D2 | Dimension::Cube) => self.load(file),
                (_, dimension) => textures::plain([255; 4], dimension == Dimension::Cube),
            });
        let pictures = pictures.collect();
        let zeros =
            || textures::floats(vec![[0.0; 4]; self.size[0] as usize * self.size[1] as usize], self.size, false);
        let buffer = role.direct_format(&outline).is_none().then(zeros).transpose()?.map(|it| [it.clone(), it]);
        self.passes.push(Pass { file, name, program, kernel, inputs, uniforms, pictures, buffer });
        Ok(())
    }

    fn load(&mut self, file: &PictureFile) -> Texture {
        textures::picture(file.load(crate::program::decode, LONGEST_SIDE).unwrap_or_else(|fault| {
            self.log.missing_pictures.push(fault);
            file.stand_in()
        }))
    }

    /// The toys that the passes' channels name.
    fn named(&self) -> impl Iterator<Item = &ToyFile> {
        self.passes.iter().flat_map(|pass| &pass.inputs).filter_map(Input::toy)
    }

    fn missing(&self) -> Option<ToyFile> {
        self.named().find(|file| self.index_of(file).is_none()).cloned()
    }

    fn index_of(&self, file: &ToyFile) -> Option<usize> {
        self.passes.iter().position(|pass| pass.file.identity == file.identity)
    }

    fn source(&self, reader: usize, input: &Input<Texture>) -> Option<usize> {
        if let Content::Own = input.content { Some(reader) } else { self.index_of(input.toy()?) }
    }

    fn needs_mips(&self, index: usize) -> bool {
        let mut inputs =
            self.passes.iter().enumerate().flat_map(|(at, pass)| pass.inputs.iter().map(move |it| (at, it)));
        inputs.any(|(reader, input)| input.filter() == Filter::Mipmap && self.source(reader, input) == Some(index))
    }

    /// From the picture to a pass's target, or back.
    fn in_pass(&self, index: usize, [x, y]: [u32; 2]) -> [u32; 2] {
        [x, if self.passes[index].buffer.is_some() { self.size[1] - 1 - y } else { y }]
    }

    fn channel(&self, reader: usize, input: &Input<Texture>) -> Result<Option<Texture>> {
        Ok(match &input.content {
            Content::Nothing => None,
            Content::Picture(texture) => Some(texture.clone()),
            Content::Keyboard => {
                let texels: Vec<u8> = self.keyboard.texels().into_iter().flat_map(|red| [red, 0, 0, 255]).collect();
                Some(Texture::new(vm::Format::RGBA8_UNORM, vm::Extent::new(KEYS as u32, 3, 1), &[texels])?)
            }
            Content::Own | Content::Toy(_) => self
                .source(reader, input)
                .and_then(|source| Some(self.passes[source].buffer.as_ref()?[usize::from(source >= reader)].clone())),
        })
    }

    fn bindings(&self, index: usize, kernel: &Kernel) -> Result<Bindings> {
        let (pass, program, mut bindings) = (&self.passes[index], kernel.program(), kernel.bindings());
        bindings.robust(true).loop_budget(self.loop_budget);
        let mut sizes = [[0; 2]; 4];
        for ((name, input), size) in CHANNELS.into_iter().zip(&pass.inputs).zip(&mut sizes) {
            let texture = self.channel(index, input)?;
            *size = texture.as_ref().map_or([0; 2], |texture| [0, 1].map(|axis| texture.extent().size[axis]));
            let texture = texture.unwrap_or_else(|| textures::plain([0, 0, 0, 255], input.cube));
            bindings.texture(name, &texture, textures::sampler(&input.sampler(true)))?;
        }
        for (sampler, texture) in program.parameters().textures.iter().zip(&pass.pictures) {
            let filter = if sampler.nearest { SamplerDescription::NEAREST } else { SamplerDescription::LINEAR };
            let description = filter.wrap(if sampler.clamp { Wrap::Clamp } else { Wrap::Repeat });
            bindings.texture(&sampler.resource, texture, textures::sampler(&description))?;
        }
        let (mut block, size) = ([0; size_of::<Block>()], self.size.map(|side| side as f32));
        Block::new(&self.inputs, self.size, sizes).write(&mut block);
        for (name, bytes) in
            [("Inputs", &block[..]), (PARAMETERS, &pass.uniforms), (TARGET_SIZE, bytemuck::bytes_of(&size))]
        {
            if program.reflection().resources.iter().any(|resource| resource.name == name) {
                bindings.uniforms(name, bytes)?;
            }
        }
        Ok(bindings)
    }

    /// Runs a pass for each pixel. One that is discarded keeps what a GPU's target would hold.
    fn run<T>(&mut self, index: usize, store: impl Fn([f32; 4]) -> T) -> Result<Vec<T>> {
        let (began, pass) = (Instant::now(), &self.passes[index]);
        let (kernel, bindings) = (&pass.kernel, self.bindings(index, &pass.kernel)?);
        let outputs = kernel.shade(&bindings, self.size, &|_, _| {})?;
        let output = color_output(kernel.program()).expect("a toy's host has an output");
        let mut before = None;
        let mut kept = |pixel: usize| match &pass.buffer {
            Some([current, _]) => {
                bytemuck::pod_read_unaligned(&before.get_or_insert_with(|| current.bytes())[16 * pixel..][..16])
            }
            None => [0.0; 4],
        };
        let color = |pixel| if outputs.is_discarded(pixel) { kept(pixel) } else { outputs.floats(pixel, output) };
        let colors = (0..self.size[0] as usize * self.size[1] as usize).map(color).map(store).collect();

        let report = outputs.report();
        // The whole picture's prints are cut off long before most pixels.
        if let Some(pixel) = self.print_pixel.filter(|_| !report.prints.is_empty()) {
            let alone = kernel.trace(&bindings, self.in_pass(index, pixel), &|_, _| {})?;
            self.log.prints.extend_from_slice(&alone.outputs().report().prints);
        }
        for failure in &report.failures {
            let [x, y, _] = failure.invocation();
            self.log.failures.push((failure.clone(), self.in_pass(index, [x, y])));
        }
        self.log.times.push((pass.name.clone(), began.elapsed()));
        Ok(colors)
    }
}
