//! A fragment shader that has no host, as one from another compiler, at one pixel.

use std::path::Path;

use vulkiln_device::SamplerDescription;
use vulkiln_live::PictureFile;
use vulkiln_shader::program::Value;
use vulkiln_shader::reflect::{Block, DataType, Dimension, ResourceKind, Scalar};
use vulkiln_shader::registers::{Program, Subject};
use vulkiln_shader::{Compiler, NoIncludes, Options, Source, Stage};
use vulkiln_vm::{Bindings, Buffer, Kernel};

use super::{LONGEST_SIDE, PixelTrace, TRACED_LOOP_BUDGET, textures};

type Fault = Box<dyn std::error::Error + Send + Sync>;

/// The bytes that a buffer has after its fixed members.
const BUFFER_ROOM: usize = 1 << 16;
/// No more of a block than this is given values.
const LARGEST_BLOCK: usize = 1 << 24;

/// Traces a pixel of a fragment shader in SPIR-V. The steps are those of its decompiled text.
///
/// `values` gives inputs, blocks' members and textures by name. Without one, a `vec2` input runs from 0 to 1 over the
/// picture, a texture is white, and all else is zero.
pub fn trace_spirv(
    path: &Path,
    pixel: [u32; 2],
    size: [u32; 2],
    values: &[(String, String)],
) -> Result<PixelTrace, Fault> {
    let bytes = vulkiln_files::read(path, 64).map_err(|cause| format!("{}: {cause}", path.display()))?;
    let (mut compiler, options) = (Compiler::new(), Options::new());
    let text = compiler.decompile(Source::new(path, &bytes).stage(Stage::Fragment), &options, &mut NoIncludes)?.text;
    let name = path.with_added_extension("frag");
    let kernel = Kernel::new(compiler.compile_registers(
        Subject::stage(Source::new(&name, &text)).traced(true),
        &options,
        &mut NoIncludes,
    )?);

    let (mut given, mut inputs) = (Given { values, known: Vec::new() }, Vec::new());
    let bindings = given.bindings(&kernel)?;
    for input in kernel.program().inputs() {
        let mut bytes = vec![0; 4 * input.words().len()];
        let is_given = given.write([&input.name; 2], &input.data_type, true, &mut bytes)?;
        if is_given || input.location.is_some() && input.data_type == DataType::Vector(Scalar::F32, 2) {
            inputs.push((input, is_given.then(|| bytemuck::pod_collect_to_vec::<u8, u32>(&bytes))));
        }
    }
    if let Some((name, _)) = values.iter().find(|(name, _)| !given.known.iter().any(|known| known.contains(name))) {
        let known: Vec<_> = given.known.iter().map(|[full, _]| full.as_str()).collect();
        return Err(format!("{} has no `{name}`; what it has: {}", path.display(), known.join(", ")).into());
    }
    let trace = kernel.trace(&bindings, pixel, &|at, varyings| {
        for (input, words) in &inputs {
            match words {
                Some(words) => varyings.set_words(input, words),
                None => varyings.set_floats(input, &[0, 1].map(|axis| (at[axis] as f32 + 0.5) / size[axis] as f32)),
            }
        }
    })?;
    Ok(PixelTrace { path: path.to_owned(), trace: Ok(trace), gpu: None })
}

struct Given<'a> {
    values: &'a [(String, String)],
    /// The full and the short name of all that has been looked for.
    known: Vec<[String; 2]>,
}

impl Given<'_> {
    fn find(&mut self, names: [&str; 2]) -> Option<&str> {
        self.known.push(names.map(str::to_owned));
        self.values.iter().rfind(|(name, _)| names.contains(&name.as_str())).map(|(_, text)| text.as_str())
    }

    fn bindings(&mut self, kernel: &Kernel) -> Result<Bindings, Fault> {
        let (mut bindings, reflection) = (kernel.bindings(), Program::reflection(kernel.program()));
        let sampler = textures::sampler(&SamplerDescription::LINEAR);
        bindings.robust(true).loop_budget(TRACED_LOOP_BUDGET);
        if let Some(pushed) = &reflection.push_constants {
            bindings.uniforms(&pushed.name, &self.block(&pushed.name, &pushed.block, 0)?)?;
        }
        for resource in &reflection.resources {
            let elements = resource.count.filter(|&count| count > 1).map_or(0..0, |count| 1..count.min(1 << 12));
            for name in [resource.name.clone()].into_iter().chain(elements.map(|at| format!("{}[{at}]", resource.name)))
            {
                match &resource.kind {
                    ResourceKind::UniformBuffer(block) => bindings.uniforms(&name, &self.block(&name, block, 0)?)?,
                    ResourceKind::StorageBuffer(block, _) => {
                        bindings.buffer(&name, &Buffer::new(&self.block(&name, block, BUFFER_ROOM)?))?
                    }
                    ResourceKind::Sampler | ResourceKind::ComparisonSampler => bindings.sampler(&name, sampler)?,
                    ResourceKind::CombinedImageSampler(image)
                    | ResourceKind::SampledImage(image)
                    | ResourceKind::StorageImage(image, _)
                    | ResourceKind::InputAttachment(image, _) => {
                        let is_cube = image.dimension == Dimension::Cube;
                        let load =
                            |file| PictureFile::new(file).cube(is_cube).load(crate::program::decode, LONGEST_SIDE);
                        let texels = self.find([&name; 2]).map(load).transpose()?;
                        bindings.texture(
                            &name,
                            &texels.map_or_else(|| textures::plain([255; 4], is_cube), textures::picture),
                            sampler,
                        )?
                    }
                    _ => continue,
                };
            }
        }
        Ok(bindings)
    }

    fn block(&mut self, name: &str, block: &Block, room: usize) -> Result<Vec<u8>, Fault> {
        let mut bytes = vec![0; (block.size as usize).min(LARGEST_BLOCK) + room];
        self.write([name; 2], &DataType::Struct(block.clone()), false, &mut bytes).map(|_| bytes)
    }

    /// Returns whether there was a value. In registers the numbers follow each other closely.
    fn write(&mut self, names: [&str; 2], ty: &DataType, in_registers: bool, bytes: &mut [u8]) -> Result<bool, Fault> {
        if let DataType::Struct(block) = ty {
            return block.members.iter().try_fold(false, |any, member| {
                let (full, rest) = (format!("{}.{}", names[0], member.name), bytes.get_mut(member.offset as usize..));
                Ok(self.write([&full, &member.name], &member.data_type, in_registers, rest.unwrap_or_default())? || any)
            });
        }
        let Some(text) = self.find(names) else { return Ok(false) };
        let value = Value::parse(text).map_err(|fault| format!("`{}`: {fault}", names[0]))?;
        let (mut places, numbers) = (Vec::new(), value.components());
        list_places(ty, 0, numbers.len() + 1, &mut places);
        let is_array = matches!(ty, DataType::Array { .. });
        if numbers.len() > places.len() || !is_array && numbers.len() < places.len() {
            return Err(format!("`{}` is `{ty}`, which {} numbers do not fit", names[0], numbers.len()).into());
        }
        for (index, ((offset, scalar), &number)) in places.into_iter().zip(numbers).enumerate() {
            let word = match scalar {
                Scalar::F32 => (number as f32).to_bits(),
                Scalar::I32 => (number as i32).cast_unsigned(),
                Scalar::U32 => number as u32,
                Scalar::Bool => u32::from(number != 0.0).wrapping_neg(),
                _ => return Err(format!("`{}` is `{ty}`; only 32-bit numbers can be set", names[0]).into()),
            };
            let offset = if in_registers { 4 * index } else { offset };
            bytes.get_mut(offset..offset + 4).into_iter().for_each(|place| place.copy_from_slice(&word.to_le_bytes()));
        }
        Ok(true)
    }
}

/// The offset of each number, column by column and element by element, until there are about `most`.
fn list_places(ty: &DataType, start: usize, most: usize, places: &mut Vec<(usize, Scalar)>) {
    match *ty {
        DataType::Scalar(scalar) => places.push((start, scalar)),
        DataType::Vector(scalar, rows) => places.extend((0..usize::from(rows)).map(|row| (start + 4 * row, scalar))),
        DataType::Matrix { scalar, columns, rows, stride, row_major } => {
            let [across, down] = if row_major { [4, stride as usize] } else { [stride as usize, 4] };
            for column in 0..usize::from(columns) {
                places.extend((0..usize::from(rows)).map(|row| (start + column * across + row * down, scalar)));
            }
        }
        DataType::Array { ref element, length, stride } => {
            for index in 0..length.map_or(most, |length| most.min(length as usize)) {
                if places.len() < most {
                    list_places(element, start + index * stride as usize, most, places);
                }
            }
        }
        DataType::Struct(ref block) => {
            block.members.iter().for_each(|it| list_places(&it.data_type, start + it.offset as usize, most, places));
        }
        _ => {}
    }
}
