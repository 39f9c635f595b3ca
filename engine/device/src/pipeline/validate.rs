//! Checks that a pipeline's parts fit each other and the GPU.

use spirv::ExecutionMode as Mode;
use vulkiln_shader::reflect::{CapturedBuffer, DataType};
use vulkiln_shader::settings::DestinationRead;
use vulkiln_shader::{Shader, Stage};

use super::layout::destination_of;
use super::module::Facts;
use super::vertex::columns;
use crate::driver::PipelineStage;
use crate::error::ensure;
use crate::pass::{Destinations, MAX_COLORS};
use crate::{Capabilities, Error, Features, GraphicsState, Limits, Result, Topology};

pub(super) fn check_shader(capabilities: &Capabilities, shader: &Shader) -> Result<()> {
    let (reflection, stage, limits) = (shader.reflection(), shader.stage(), &capabilities.limits);
    if let Some(&number) =
        reflection.capabilities.iter().find(|number| !capabilities.shader_capabilities.contains(number))
    {
        let name = spirv::Capability::from_u32(number).map_or(number.to_string(), |known| format!("{known:?}"));
        let gpu = &capabilities.gpu.name;
        return Err(Error::Unsupported(format!("the {stage} shader needs {name}, which the device on {gpu} lacks")));
    }
    if let Some(push) = reflection.push_constants.as_ref().filter(|push| push.used) {
        let (name, size, most) = (&push.name, push.block.size, limits.push_constant_size);
        ensure!(size <= most, Unsupported, "push constants `{name}` take {size} bytes, but this GPU allows {most}");
    }
    for output in reflection.outputs.iter().filter(|_| stage != Stage::Fragment) {
        let end = output.location.saturating_add(columns(&output.data_type).map_or(1, |(_, locations)| locations));
        let (name, most) = (&output.name, limits.varyings);
        ensure!(end <= most, Unsupported, "output `{name}` of the {stage} shader is past this GPU's {most} locations");
    }
    Ok(())
}

/// `shaders` is in the order of the pipeline.
pub(super) fn check_stages(capabilities: &Capabilities, shaders: &[&Shader], topology: Topology) -> Result<()> {
    let has = |stage| shaders.iter().any(|shader| shader.stage() == stage);
    for stage in shaders.iter().map(|shader| shader.stage()) {
        let feature = match stage {
            Stage::Vertex | Stage::Fragment => Features::empty(),
            Stage::TessellationControl | Stage::TessellationEvaluation => Features::TESSELLATION,
            Stage::Geometry => Features::GEOMETRY,
            _ => return Err(Error::Mismatch(format!("a graphics pipeline cannot run a {stage} shader"))),
        };
        ensure!(capabilities.features.contains(feature), Unsupported, "this GPU cannot run {stage} shaders");
    }
    ensure!(has(Stage::Vertex), Mismatch, "a graphics pipeline needs a vertex shader");
    let patches = matches!(topology, Topology::Patches(_));
    ensure!(
        has(Stage::TessellationControl) == patches && has(Stage::TessellationEvaluation) == patches,
        Mismatch,
        "tessellation needs a control shader, an evaluation shader and a topology of patches, all three"
    );
    for pair in shaders.windows(2) {
        ensure!(pair[0].stage() != pair[1].stage(), Mismatch, "there are two {} shaders", pair[0].stage());
        pair[0]
            .reflection()
            .check_feeds(pair[1].reflection())
            .map_err(|mismatch| Error::Mismatch(mismatch.to_string()))?;
    }
    Ok(())
}

/// Returns what is captured. `shaders` is in the order of the pipeline.
pub(super) fn check_feedback<'a>(capabilities: &Capabilities, shaders: &[&'a Shader]) -> Result<&'a [CapturedBuffer]> {
    let declares =
        |shader: &Shader| shader.reflection().capabilities.contains(&(spirv::Capability::TransformFeedback as u32));
    let Some(at) = shaders.iter().position(|shader| declares(shader)) else { return Ok(&[]) };
    let (stage, captured, limits) = (shaders[at].stage(), &shaders[at].reflection().feedback, &capabilities.limits);
    capabilities.check_feedback(true)?;
    let is_last = stage != Stage::Fragment && shaders.get(at + 1).is_none_or(|next| next.stage() == Stage::Fragment);
    ensure!(is_last, Mismatch, "the {stage} shader captures, which only the last stage before rasterisation can");
    let (most, mut total) = (limits.feedback_buffers, 0u32);
    for CapturedBuffer { index, stride, outputs, .. } in captured {
        let end = outputs.iter().map(|output| output.offset.saturating_add(output.size)).max().unwrap_or(0);
        total = total.saturating_add(end);
        ensure!(*index < most, Unsupported, "there is no feedback buffer {index}: this GPU has {most}");
        let (longest, [one, all]) = (limits.feedback_stride, limits.feedback_data);
        ensure!(
            *stride <= longest && end <= one && total <= all,
            Unsupported,
            "feedback buffer {index} has {end} bytes of outputs in a stride of {stride}, but this GPU allows {one} in {longest}, and {all} in all buffers"
        );
    }
    Ok(captured)
}

/// `stages` is in the order of the pipeline.
pub(super) fn check_modules(limits: &Limits, stages: &[PipelineStage<'_>], topology: Option<Topology>) -> Result<()> {
    // The primitive that reaches a geometry shader.
    let mut primitive = match topology {
        Some(Topology::Points) => Mode::InputPoints,
        Some(Topology::Lines | Topology::LineStrip) => Mode::InputLines,
        Some(Topology::LinesWithAdjacency) => Mode::InputLinesAdjacency,
        Some(Topology::TrianglesWithAdjacency) => Mode::InputTrianglesAdjacency,
        _ => Mode::Triangles,
    };
    let has_geometry = stages.iter().any(|stage| stage.shader.stage() == Stage::Geometry);
    for (shader, facts) in stages.iter().map(|stage| (stage.shader, Facts::of(stage))) {
        let stage = shader.stage();
        let within = |amount: Option<u64>, most: u32, what: &str| {
            let amount = amount.unwrap_or(0);
            ensure!(
                amount <= most.into(),
                Unsupported,
                "the {stage} shader has {amount} {what}, but this GPU allows {most}"
            );
            Ok(())
        };
        let mode = |mode| facts.mode(mode).map(u64::from);
        ensure!(
            !facts.has_resized_resources,
            Unsupported,
            "a specialization constant resizes an array of resources in the {stage} shader"
        );
        match stage {
            Stage::Vertex if primitive == Mode::InputPoints && !has_geometry => {
                ensure!(
                    facts.writes_point_size,
                    Mismatch,
                    "a vertex shader that draws points must write `gl_PointSize`"
                );
            }
            Stage::TessellationControl => within(mode(Mode::OutputVertices), limits.patch_size, "output vertices")?,
            Stage::TessellationEvaluation if mode(Mode::PointMode).is_some() => primitive = Mode::InputPoints,
            Stage::TessellationEvaluation if mode(Mode::Isolines).is_some() => primitive = Mode::InputLines,
            Stage::Geometry => {
                ensure!(
                    mode(primitive).is_some(),
                    Mismatch,
                    "the geometry shader is given {primitive:?}, but declares another input"
                );
                within(mode(Mode::OutputVertices), limits.geometry_vertices, "output vertices")?;
                // With the position's four.
                let each: u64 = shader.reflection().outputs.iter().map(|it| components(&it.data_type)).sum();
                let all = mode(Mode::OutputVertices).map(|vertices| vertices.saturating_mul(each + 4));
                within(all, limits.geometry_components, "numbers in its output vertices")?;
                within(mode(Mode::Invocations), limits.geometry_invocations, "invocations")?;
            }
            Stage::Compute => within(Some(facts.shared_bytes), limits.shared_memory, "bytes of shared memory")?,
            _ => {}
        }
    }
    Ok(())
}

fn components(data_type: &DataType) -> u64 {
    match data_type {
        DataType::Vector(_, size) => (*size).into(),
        DataType::Matrix { columns, rows, .. } => u64::from(columns * rows),
        DataType::Array { element, length, .. } => components(element) * u64::from(length.unwrap_or(1)),
        DataType::Struct(block) => block.members.iter().map(|member| components(&member.data_type)).sum(),
        _ => 1,
    }
}

pub(super) fn check_raster(capabilities: &Capabilities, state: &GraphicsState) -> Result<()> {
    let (raster, limits) = (&state.raster, &capabilities.limits);
    let adjacency = matches!(raster.topology, Topology::LinesWithAdjacency | Topology::TrianglesWithAdjacency);
    for (wanted, feature, what) in [
        (raster.wireframe, Features::WIREFRAME, "draw wireframes"),
        (raster.depth_clamp, Features::DEPTH_CLAMP, "clamp depth"),
        (adjacency, Features::GEOMETRY, "draw primitives with adjacency"),
    ] {
        ensure!(!wanted || capabilities.features.contains(feature), Unsupported, "this GPU cannot {what}");
    }
    if let Topology::Patches(points) = raster.topology {
        let most = limits.patch_size;
        ensure!(
            (1..=most).contains(&points),
            Unsupported,
            "patches have {points} points, but this GPU allows 1 to {most}"
        );
    }
    let most = limits.color_targets.min(MAX_COLORS as u32);
    ensure!(state.colors.len() <= most as usize, Unsupported, "this GPU allows {most} colour targets");
    let colors = state.colors.iter().map(|&(format, blend)| (format, false, blend.is_enabled()));
    for (format, depth, blended) in colors.chain(raster.depth_format.map(|format| (format, true, false))) {
        let (support, samples) = (capabilities.format(format), raster.samples);
        ensure!(
            format.has_depth() == depth,
            Misuse,
            "{format:?} cannot be a {} target",
            if depth { "depth" } else { "colour" }
        );
        ensure!(
            support.target && support.samples(samples),
            Unsupported,
            "this GPU cannot render {format:?} with {samples} samples"
        );
        ensure!(support.blend || !blended, Unsupported, "this GPU cannot blend {format:?}");
    }
    let has_stencil = raster.depth_format.is_some_and(|format| format.has_stencil());
    ensure!(raster.stencil.is_none() || has_stencil, Misuse, "a stencil test needs a depth target with stencil");
    Ok(())
}

/// Returns the channels that the fragment shader writes, as a mask for each target.
pub(super) fn check_outputs(fragment: Option<&Shader>, state: &GraphicsState) -> Result<[u8; MAX_COLORS]> {
    let mut written = [0; MAX_COLORS];
    for output in fragment.iter().flat_map(|shader| &shader.reflection().outputs).filter(|output| output.used) {
        let Some((scalar, locations)) = columns(&output.data_type) else { continue };
        let mut element = &output.data_type;
        while let DataType::Array { element: inner, .. } = element {
            element = inner;
        }
        let channels = if let DataType::Vector(_, count) = element { *count } else { 1 };
        let targets = state.colors.iter().zip(&mut written).skip(output.location as usize).take(locations as usize);
        for ((format, _), written) in targets {
            let name = &output.name;
            ensure!(
                format.suits(scalar),
                Mismatch,
                "fragment output `{name}` is made of {scalar:?}, but its target is {format:?}"
            );
            *written |= ((1 << channels) - 1) << output.component;
        }
    }
    let has_alpha = fragment.is_some_and(|shader| {
        shader.reflection().outputs.iter().any(|output| {
            output.location == 0 && !matches!(output.data_type, DataType::Scalar(_) | DataType::Vector(_, 2 | 3))
        })
    });
    ensure!(
        has_alpha || !state.raster.alpha_to_coverage,
        Mismatch,
        "alpha to coverage needs an alpha in fragment output 0"
    );
    Ok(written)
}

/// Returns the colour targets that the fragment shader reads.
pub(super) fn check_destinations(
    features: Features,
    shaders: &[&Shader],
    state: &GraphicsState,
) -> Result<Destinations> {
    let mut destinations = Destinations::default();
    for shader in shaders {
        for resource in shader.reflection().resources.iter().filter(|resource| resource.used) {
            let Some((way, location, image)) = destination_of(resource) else { continue };
            let (samples, texel) = (state.raster.samples, image.texel);
            let place = format_args!("the {} shader reads colour target {location}", shader.stage());
            let Some((format, _)) = state.colors.get(location) else {
                return Err(Error::Mismatch(format!("{place}, but there is no such target")));
            };
            ensure!(format.suits(texel), Mismatch, "{place} as {texel:?}, but it is {format:?}");
            ensure!(
                shader.stage() == Stage::Fragment && resource.count == Some(1) && !image.arrayed,
                Unsupported,
                "{place}, which only a fragment shader can, and not through an array"
            );
            let wanted = if image.multisampled { "several samples" } else { "one sample" };
            ensure!(
                image.multisampled == (samples > 1) && (way == DestinationRead::Attachment || samples == 1),
                Unsupported,
                "{place} as if it had {wanted}, but it has {samples}"
            );
            if way == DestinationRead::Attachment {
                ensure!(
                    features.contains(Features::LOCAL_READ),
                    Unsupported,
                    "{place} in place, which this GPU cannot: compile it to read a copy"
                );
                destinations.in_place |= 1 << location;
            } else {
                destinations.copied |= 1 << location;
            }
        }
    }
    Ok(destinations)
}

pub(super) fn check_workgroup(limits: &Limits, size: [u32; 3]) -> Result<()> {
    let (most, invocations) = (limits.workgroup_size, limits.workgroup_invocations);
    ensure!(
        (0..3).all(|axis| (1..=most[axis]).contains(&size[axis]))
            && size.iter().fold(1u32, |product, &side| product.saturating_mul(side)) <= invocations,
        Unsupported,
        "the workgroup is {size:?}, but this GPU allows {most:?} and {invocations} invocations in all"
    );
    Ok(())
}
