//! The same cases on the CPU.

use vulkiln_shader::reflect::{Dimension, Image, ResourceKind};
use vulkiln_shader::registers::Subject;
use vulkiln_shader::{Compiler, FileIncluder, Options, Source};
use vulkiln_vm::{Buffer, Compare, Error, Extent, Format, Kernel, Sampler, Texture};

use super::{Case, check_all, inputs};

fn texture(image: &Image, is_storage: bool, element: u32) -> Result<Texture, Error> {
    let [height, depth, faces] = match image.dimension {
        Dimension::D1 | Dimension::Buffer => [1, 1, 1],
        Dimension::D3 => [4, 4, 1],
        Dimension::Cube => [4, 1, 6],
        _ => [4, 1, 1],
    };
    let layers = faces * (1 + u32::from(image.arrayed));
    let level = |mip: u32| {
        let [width, height, depth] = [4, height, depth].map(|side: u32| (side >> mip).max(1));
        bytemuck::pod_collect_to_vec::<u32, u8>(&inputs::texels(image, mip, [width, height, depth * layers], element))
    };
    let levels: Vec<_> =
        (0..if is_storage || image.dimension == Dimension::Buffer { 1 } else { 3 }).map(level).collect();
    let format = Format::from_vulkan_number(inputs::format(image).vulkan_number()).unwrap();
    Texture::new(format, Extent::new(4, height, depth).layers(layers), &levels)
}

fn run(case: &Case, options: &Options, traced: bool) -> Result<Vec<String>, Error> {
    let bytes = std::fs::read(&case.path).unwrap();
    let subject = Subject::stage(Source::new(&case.path, &bytes)).traced(traced);
    let kernel = Kernel::new(Compiler::new().compile_registers(subject, options, &mut FileIncluder::new())?);
    let (floats, counted): (Vec<f32>, Vec<u8>) = ((0..256u16).map(f32::from).collect(), (0..=255).collect());
    let contents: [&[u8]; 4] = [&[0; 4 * 4096], &counted, &[0; 4 * 256], bytemuck::cast_slice(&floats)];
    let (buffers, mut bindings) = (contents.map(Buffer::new), kernel.bindings());
    for resource in &kernel.program().reflection().resources {
        let (binding, mut sampler) = (
            resource.binding.min(3) as usize,
            if resource.name.contains("linear") { Sampler::LINEAR } else { Sampler::NEAREST },
        );
        (sampler.mip, sampler.compare) = (Sampler::NEAREST.mip, Compare::Less);
        for element in 0..resource.count.unwrap_or(0) {
            let name = &format!("{}[{element}]", resource.name);
            match &resource.kind {
                ResourceKind::UniformBuffer(_) => bindings.uniforms(name, contents[binding]),
                ResourceKind::StorageBuffer(..) => bindings.buffer(name, &buffers[binding]),
                ResourceKind::StorageImage(image, _) => {
                    bindings.texture(name, &texture(image, true, element)?, sampler)
                }
                ResourceKind::CombinedImageSampler(image) | ResourceKind::SampledImage(image) => {
                    bindings.texture(name, &texture(image, false, element)?, sampler)
                }
                _ => bindings.sampler(name, sampler),
            }?;
        }
    }
    kernel.dispatch(&bindings, [1; 3])?;
    Ok(case.judge(&buffers[0].words(), bytemuck::cast_slice(&buffers[2].words())))
}

#[test]
fn each_case_holds_on_the_cpu_or_is_refused_by_name() {
    check_all(|case| {
        let ([none, speed, size], mut faults) = (crate::LEVELS, Vec::new());
        for (folded, level, traced) in
            [(false, none, false), (false, none, true), (false, speed, false), (true, size, false)]
        {
            let constants = case.directives("constant ").map(|rest| rest.split_once(" is ").unwrap());
            let options = constants.fold(case.options(folded, level), |options, (id, value)| {
                let bits =
                    value.parse::<i32>().map_or_else(|_| value.parse::<f32>().unwrap().to_bits(), i32::cast_unsigned);
                options.specialize(id.parse().unwrap(), bits.into())
            });
            match (run(case, &options, traced), case.directives("the CPU refuses ").next()) {
                (Err(Error::Compile(errors)), Some(name))
                    if errors.to_string().contains(&format!("{name} cannot run")) =>
                {
                    break;
                }
                (Err(error), _) => return Err(error.to_string()),
                (Ok(_), Some(name)) => return Err(format!("{name} was not refused")),
                (Ok(found), None) => faults.extend(found.iter().map(|fault| format!("at {level:?}, {fault}"))),
            }
        }
        Ok(faults)
    });
}
