//! Fragment shaders, drawn by the driver and by the VM from the same made-up uniforms, varyings and textures.
//!
//! `VULKILN_FRAGMENTS` may list other shaders, as `PATH` lists folders. Each then gets a line with its verdict.

use vulkiln_shader::reflect::{Block, DataType, Dimension, Image, Reflection, ResourceKind, Scalar};
use vulkiln_shader::registers::Subject;
use vulkiln_testing::{DriverKind, with_driver};
use vulkiln_vm as vm;

use crate::*;

const SIDE: u32 = 32;
const TEXELS: u32 = 16;

/// Small positive numbers. RetroArch's sizes have their usual form.
fn fill(data_type: &DataType, name: &str, words: &mut [u32], random: &mut fastrand::Rng) {
    let mut vector = |words: &mut [u32], scalar: Scalar, size: u8| {
        for (index, word) in words[..size.into()].iter_mut().enumerate() {
            *word = match scalar {
                Scalar::F32 if name.ends_with("Size") => (TEXELS as f32).powi(if index < 2 { 1 } else { -1 }).to_bits(),
                Scalar::F32 => (0.15 + 0.8 * random.f32()).to_bits(),
                _ => random.u32(1..4),
            };
        }
    };
    match *data_type {
        DataType::Scalar(scalar) => vector(words, scalar, 1),
        DataType::Vector(scalar, size) => vector(words, scalar, size),
        DataType::Matrix { scalar, columns, rows, stride, .. } => {
            (0..columns as usize).for_each(|column| vector(&mut words[column * stride as usize / 4..], scalar, rows));
        }
        DataType::Array { ref element, length, stride } => {
            (0..length.unwrap_or(0))
                .for_each(|it| fill(element, name, &mut words[(it * stride / 4) as usize..], random));
        }
        DataType::Struct(ref block) => {
            block
                .members
                .iter()
                .for_each(|it| fill(&it.data_type, &it.name, &mut words[it.offset as usize / 4..], random));
        }
        _ => {}
    }
}

fn block_bytes(block: &Block, random: &mut fastrand::Rng) -> Vec<u8> {
    let mut words = vec![0; block.size as usize / 4];
    fill(&DataType::Struct(block.clone()), "", &mut words, random);
    bytemuck::pod_collect_to_vec(&words)
}

/// The same noise on both. Words in the sampler's name choose how it is read.
fn texture(
    device: &mut Device,
    name: &str,
    image: &Image,
    random: &mut fastrand::Rng,
) -> (Resource, vm::Texture, vm::Sampler) {
    let (format, flat) = (Format::Rgba32Float, vm::Extent::new(TEXELS, TEXELS, 1));
    let (description, extent) = match image.dimension {
        Dimension::Cube => (TextureDescription::cube(name, format, TEXELS), flat.layers(6)),
        Dimension::D3 => {
            (TextureDescription::volume(name, format, [TEXELS; 3]), vm::Extent::new(TEXELS, TEXELS, TEXELS))
        }
        _ => (TextureDescription::new(name, format, TEXELS, TEXELS), flat),
    };
    let texels: Vec<f32> =
        (0..4 * TEXELS * TEXELS * extent.size[2] * extent.layers).map(|_| 0.05 + 0.9 * random.f32()).collect();
    let (description, count) =
        if name.contains("mips") { (description.all_mips(), TEXELS.ilog2() + 1) } else { (description, 1) };
    let texture = device.create_texture_with(&description, bytemuck::cast_slice(&texels)).unwrap();
    let levels: Vec<_> = (0..count).map(|mip| device.read_texture(texture.mip(mip)).unwrap()).collect();
    let (mut theirs, mut ours) = match name.contains("nearest") {
        true => (SamplerDescription::NEAREST, vm::Sampler::NEAREST),
        false => (SamplerDescription::LINEAR, vm::Sampler::LINEAR),
    };
    let wraps = [
        ("mirror", Wrap::Mirror, vm::Wrap::Mirror),
        ("clamp", Wrap::Clamp, vm::Wrap::Clamp),
        ("border", Wrap::Border, vm::Wrap::Border),
    ];
    if let Some((_, their_wrap, our_wrap)) = wraps.into_iter().find(|wrap| name.contains(wrap.0)) {
        (theirs, ours.wrap) = (theirs.wrap(their_wrap), [our_wrap; 3]);
    }
    let sampled = texture.sampled(device.sampler(&theirs).unwrap());
    (sampled, vm::Texture::new(vm::Format::RGBA32_FLOAT, extent, &levels).unwrap(), ours)
}

/// Feeds each location a gradient of its own. Its numbers are exact in floats, so interpolation rounds nothing.
fn vertex_stage(fragment: &Reflection) -> String {
    fn leaves(data_type: &DataType, location: &mut u32, all: &mut Vec<(u32, DataType)>) {
        match *data_type {
            DataType::Array { ref element, length, .. } => {
                (0..length.unwrap()).for_each(|_| leaves(element, location, all))
            }
            DataType::Matrix { scalar, columns, rows, .. } => {
                (0..columns).for_each(|_| leaves(&DataType::Vector(scalar, rows), location, all));
            }
            _ => all.push((std::mem::replace(location, *location + 1), data_type.clone())),
        }
    }
    let (mut head, mut body) = (String::new(), String::new());
    for (index, input) in fragment.inputs.iter().enumerate().filter(|(_, input)| input.used) {
        let (mut parts, kind) = (Vec::new(), &input.data_type);
        leaves(kind, &mut input.location.clone(), &mut parts);
        let parts: Vec<_> = parts.iter().map(|(location, leaf)| format!("{leaf}(GRADIENT({location}))")).collect();
        head +=
            &format!("layout(location = {}, component = {}) out {kind} v{index};\n", input.location, input.component)
                .replace(", component = 0", "");
        body += &format!("v{index} = {kind}({});\n", parts.join(", "));
    }
    let gradient = "#define GRADIENT(n) (vec4(p, 0.25 + 0.5 * p.yx) * (1.0 - n / 64.0) + (2 * n + 1) / 256.0)";
    let start =
        "vec2 p = vec2(gl_VertexIndex & 2, (gl_VertexIndex & 1) * 2); gl_Position = vec4(p * 2.0 - 1.0, 0.0, 1.0);";
    format!("{gradient}\n{head}void main() {{ {start}\n{body} }}")
}

/// Runs the vertex stage at the three corners, and interpolates as a rasteriser would. Integers are the first corner's.
fn shade(
    kernel: &vm::Kernel,
    bindings: &vm::Bindings,
    vertex: &str,
    flat: impl Fn(&str) -> bool + Sync,
) -> vm::Outputs {
    let program = Compiler::new().compile_registers(
        Subject::stage(Source::new("a.vert", vertex)),
        &Options::new(),
        &mut NoIncludes,
    );
    let vertex = vm::Kernel::new(program.unwrap());
    let corners = vertex.run(&vertex.bindings(), 3, &|_, _| {}).unwrap();
    let varyings = |[x, y]: [u32; 2], inputs: &mut vm::Inputs<'_>| {
        let [right, down] = [x, y].map(|pixel| (pixel as f32 + 0.5) / (2 * SIDE) as f32);
        for input in kernel.program().inputs().iter().filter(|input| input.location.is_some()) {
            let Some(output) = vertex.program().outputs().iter().find(|output| output.location == input.location)
            else {
                continue;
            };
            let [first, below, beside] =
                [0, 1, 2].map(|corner| bytemuck::cast_slice::<u32, f32>(corners.words(corner, output)));
            let at = |it: usize| first[it] + right * (beside[it] - first[it]) + down * (below[it] - first[it]);
            inputs.set_floats(
                input,
                &if flat(&input.name) { first.to_vec() } else { (0..first.len()).map(at).collect() },
            );
        }
    };
    kernel.shade(bindings, [SIDE; 2], &varyings).unwrap_or_else(|error| panic!("{error}"))
}

/// The first output of each pixel, from the driver and from the VM.
fn draw_twice(device: &mut Device, source: Source<'_>, text: &str) -> std::result::Result<[Vec<f32>; 2], String> {
    let (options, mut random) = (Options::new().zero_initialize(true), fastrand::Rng::with_seed(7));
    let shader = Compiler::new().compile(source, &options, &mut NoIncludes).map_err(|_| "invalid")?;
    let program = Compiler::new().compile_registers(
        Subject::stage(source),
        &options.optimization(Optimization::Speed),
        &mut NoIncludes,
    );
    let (kernel, reflection) =
        (vm::Kernel::new(program.map_err(|errors| format!("refused: {errors}"))?), shader.reflection());
    let (mut bindings, mut resources, mut blocks) = (kernel.bindings(), Vec::new(), Vec::new());
    bindings.robust(true);
    for resource in reflection.resources.iter().filter(|resource| resource.used) {
        match &resource.kind {
            ResourceKind::UniformBuffer(block) => blocks.push((&resource.name, block_bytes(block, &mut random))),
            ResourceKind::CombinedImageSampler(image) if image.texel == Scalar::F32 && resource.count == Some(1) => {
                let (theirs, ours, sampler) = texture(device, &resource.name, image, &mut random);
                bindings.texture(&resource.name, &ours, sampler).unwrap();
                resources.push((Name::new(&resource.name), theirs));
            }
            _ => return Err(format!("unsupported: this test cannot make `{}`", resource.name)),
        }
    }
    let pushed = reflection
        .push_constants
        .as_ref()
        .filter(|it| it.used)
        .map(|it| (&it.name, block_bytes(&it.block, &mut random)));
    blocks.iter().chain(&pushed).for_each(|(name, bytes)| _ = bindings.uniforms(name, bytes).unwrap());

    let (vertex, picture) = (vertex_stage(reflection), target(device, Format::Rgba32Float, SIDE, SIDE));
    let state = GraphicsState::new().color(Format::Rgba32Float, Blend::REPLACE);
    let built = device.pipeline_builder().graphics("test", &[&stage("vert", &vertex), &shader], &state);
    let pipeline = built.map_err(|error| format!("unsupported: {error}"))?;
    let draw = |pass: &mut RenderPass<'_>| {
        pass.set_pipeline(&pipeline);
        resources.iter().for_each(|(name, resource)| pass.set(*name, *resource));
        blocks.iter().for_each(|(name, bytes)| pass.set_data(Name::new(name), &bytes[..]));
        pushed.iter().for_each(|(_, bytes)| pass.push_constants(&bytes[..]));
        pass.draw(0..3, 0..1);
    };
    let targets = RenderTargets::new("test").color(ColorTarget::clear(picture, [0.0; 4]));
    device.render_pass(&targets, draw).map_err(|error| format!("unsupported: {error}"))?;

    let declares =
        |line: &str, name: &str| line.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == name);
    let flat_lines: Vec<_> = text.lines().filter(|line| declares(line, "flat") && declares(line, "in")).collect();
    let outputs = shade(&kernel, &bindings, &format!("#version 460\n{vertex}"), |name| {
        flat_lines.iter().any(|it| declares(it, name))
    });
    let color =
        kernel.program().outputs().iter().find(|output| output.location == Some(0)).ok_or("unsupported: no output")?;
    let pixel = |index| if outputs.is_discarded(index) { [0.0; 4] } else { outputs.floats(index, color) };
    let (ours, written) = ((0..(SIDE * SIDE) as usize).flat_map(pixel).collect(), color.words().len());
    let only_written = |all: Vec<f32>| all.chunks(4).flat_map(|pixel| &pixel[..written]).copied().collect();
    Ok([read_floats(device, picture), ours].map(only_written))
}

/// The share of the driver's finite values that the VM matches, to about one step of eight bits.
fn agreement([expected, found]: &[Vec<f32>; 2]) -> f32 {
    let judged: Vec<_> = expected.iter().zip(found).filter(|pair| pair.0.is_finite()).collect();
    let near = judged.iter().filter(|(expected, found)| (*expected - *found).abs() <= 4e-3 + 5e-3 * expected.abs());
    if judged.is_empty() { 1.0 } else { near.count() as f32 / judged.len() as f32 }
}

/// The name of a 2D sampler that is `image` in the expression, and the expression.
const LOOKUPS: &[(&str, &str)] = &[
    ("plain", "texture(image, uv * 3.1 - 1.0)"),
    ("nearest_mirror", "texture(image, uv * 4.7 - 2.0)"),
    ("clamp_", "textureOffset(image, uv * 2.0 - 0.5, ivec2(-2, 3))"),
    ("border", "textureProj(image, vec3(uv * 3.0 - 0.5, 2.0))"),
    ("mips", "texture(image, uv * vec2(6.0, 1.0))"),
    ("mips", "texture(image, uv * 4.0, 1.5)"),
    ("mips_nearest", "textureLod(image, uv * 1.3, uv.x * 5.0)"),
    ("mips", "textureGrad(image, uv, vec2(0.3, 0.0), vec2(0.0, 0.01))"),
    ("mips", "textureQueryLod(image, uv * 8.0).xyxy"),
    ("mirror", "textureGather(image, uv * 2.9, 2)"),
    ("mips", "texelFetch(image, ivec2(uv * 3.9), 2)"),
];

const OTHERS: &[&str] = &[
    "layout(binding = 0) uniform samplerCube sky;
    void main() { color = texture(sky, vec3(cos(uv.x * 6.3), uv.y * 3.0 - 1.5, sin(uv.x * 6.3))); }",
    "layout(binding = 0) uniform samplerCube mips;
    void main() { color = textureLod(mips, vec3(uv * 2.6 - 1.3, -1.0), 2.5); }",
    "layout(binding = 0) uniform sampler3D mirror;
    void main() { color = texture(mirror, vec3(uv * 1.7, uv.x + uv.y)); }",
    "void main() { vec2 p = uv * uv.yx * uv * 32.0; color = vec4(dFdxFine(p.x), dFdyFine(p.y), fwidthFine(p)); }",
    "void main() { color = vec4(gl_FragCoord.xy, gl_FragCoord.w, dFdy(uv.y) * 32.0); if (uv.x > uv.y) discard; }",
    "layout(binding = 0) uniform Block { vec4 colors[3]; mat3 turn; int count; };
    void main() {
        vec3 p = vec3(uv, 1.0);
        for (int i = 0; i < count + int(uv.x * 5.0); i++) { if (p.x > 2.0) break; p = turn * p; }
        color = colors[int(uv.y * 2.9)] + p.xyzz;
    }",
];

#[test]
fn fragment_shaders_agree_with_lavapipe() {
    with_driver(DriverKind::NewLavapipe, || {
        let device = &mut vulkiln_vulkan::open(&Default::default()).unwrap();
        if let Some(paths) = std::env::var_os("VULKILN_FRAGMENTS") {
            for path in std::env::split_paths(&paths) {
                let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
                let verdict = draw_twice(device, Source::new(&path, &text), &text).map(|both| match agreement(&both) {
                    share if share < 0.97 => format!("differs: {share}"),
                    _ if both[0].chunks(4).all(|pixel| both[0].starts_with(pixel)) => "flat".to_owned(),
                    _ => "same".to_owned(),
                });
                println!("verdict: {} {}", path.display(), verdict.unwrap_or_else(|why| why).replace('\n', " "));
            }
            return;
        }
        let lookup = |(name, color)| {
            format!(
                "layout(binding = 0) uniform sampler2D {name};\n#define image {name}\nvoid main() {{ color = {color}; }}"
            )
        };
        for body in LOOKUPS.iter().copied().map(lookup).chain(OTHERS.iter().map(|&body| body.to_owned())) {
            let text =
                format!("#version 460\nlayout(location = 0) in vec2 uv;\nlayout(location = 0) out vec4 color;\n{body}");
            let both = draw_twice(device, Source::new("test.frag", &text), &text).unwrap();
            assert!(agreement(&both) >= 0.99, "only {} agree in\n{body}", agreement(&both));
        }
    });
}
