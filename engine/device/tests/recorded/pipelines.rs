//! Pipelines that cannot work are refused before a driver sees them.

use super::*;

fn build(files: &[(&str, &str)], state: &GraphicsState) -> String {
    let shaders: Vec<_> = files.iter().map(|(name, text)| shader(name, &format!("#version 450\n{text}"))).collect();
    let result = open().1.pipeline_builder().graphics("p", &shaders.iter().collect::<Vec<_>>(), state);
    message(result).strip_prefix("pipeline `p`: ").unwrap().into()
}

#[test]
fn stages_that_do_not_fit() {
    let vertex = ("a.vert", "layout(location = 0) out vec2 uv; void main() { uv = vec2(0.0); }");
    let fragment = (
        "a.frag",
        "layout(location = 0) flat in ivec3 cell; layout(location = 0) out vec4 o; void main() { o = vec4(cell, 1); }",
    );
    assert_eq!(
        build(&[fragment, vertex], &flat_state()),
        "the fragment shader reads `ivec3 cell` at location 0, but the vertex shader writes `vec2 uv` there"
    );
    assert_eq!(build(&[fragment], &flat_state()), "a graphics pipeline needs a vertex shader");
    assert_eq!(build(&[vertex, vertex], &flat_state()), "there are two vertex shaders");
    assert!(build(&[vertex], &flat_state().topology(Topology::Patches(3))).starts_with("tessellation needs"));

    let camera = ("a.vert", "layout(binding = 0) uniform Camera { vec4 eye; }; void main() { gl_Position = eye; }");
    let albedo = (
        "a.frag",
        "layout(binding = 0) uniform sampler2D albedo; layout(location = 0) out vec4 o; void main() { o = texture(albedo, vec2(0)); }",
    );
    let clash = build(&[camera, albedo], &flat_state());
    assert!(
        ["set 0, binding 0", "`Camera` in the vertex", "`albedo` in the fragment"]
            .iter()
            .all(|side| clash.contains(side)),
        "{clash}"
    );
    let renamed = (
        "a.frag",
        "layout(binding = 0) uniform Sun { vec4 sun; }; layout(location = 0) out vec4 o; void main() { o = sun; }",
    );
    assert!(build(&[camera, renamed], &flat_state()).contains("`Camera`"));
}

#[test]
fn vertex_inputs_and_fragment_outputs_that_do_not_fit() {
    let vertex = ("a.vert", "layout(location = 0) in vec3 position; void main() { gl_Position = vec4(position, 1); }");
    let with = |name, format, offset| flat_state().vertex_buffer(VertexLayout::new(16).attribute(name, format, offset));
    assert_eq!(
        build(&[vertex], &with("point", Format::Rgb32Float, 0)),
        "the vertex shader reads `position`, but the attributes are `point`"
    );
    assert_eq!(
        build(&[vertex], &with("position", Format::Rgb32Uint, 0)),
        "vertex input `position` is made of F32, but its attribute is Rgb32Uint"
    );
    assert_eq!(
        build(&[vertex], &with("position", Format::Rgb32Float, 8)),
        "attribute `position` at offset 8 does not fit in a vertex of 16 bytes"
    );
    let ids = ("a.frag", "layout(location = 0) out uint id; void main() { id = 1u; }");
    assert_eq!(
        build(&[vertex, ids], &with("position", Format::Rgb32Float, 0)),
        "fragment output `id` is made of U32, but its target is Rgba8Unorm"
    );
}

#[test]
fn shaders_that_ask_more_than_the_gpu_has() {
    let refusal = |declarations: &str, position: &str| {
        build(
            &[("a.vert", &format!("{declarations}\nvoid main() {{ gl_Position = vec4({position}); }}"))],
            &flat_state(),
        )
    };
    for (declarations, position, expected) in [
        (
            "layout(binding = 0) uniform U { double x; };",
            "x",
            "the vertex shader needs Float64, which the device on the recording driver lacks",
        ),
        ("layout(set = 4, binding = 0) uniform U { float x; };", "x", "`U` is in set 4, but this GPU has 4 sets"),
        (
            "layout(push_constant) uniform P { vec4 x[9]; };",
            "x[0]",
            "push constants `P` take 144 bytes, but this GPU allows 128",
        ),
        (
            "layout(binding = 0) buffer B { float x; };",
            "x",
            "this GPU cannot write to `B` in that stage: declare it `readonly`",
        ),
        (
            "layout(binding = 0) uniform sampler2D t[17];",
            "texture(t[0], vec2(0))",
            "the vertex shader uses 17 textures, but this GPU allows 16",
        ),
        (
            "layout(location = 16) out float x;",
            "x = 1.0",
            "output `x` of the vertex shader is past this GPU's 16 locations",
        ),
    ] {
        assert_eq!(refusal(declarations, position), expected);
    }
    let geometry = ("a.geom", "layout(points) in; layout(points, max_vertices = 1) out; void main() {}");
    assert_eq!(build(&[("a.vert", "void main() {}"), geometry], &flat_state()), "this GPU cannot run geometry shaders");
}

#[test]
fn primitives_and_sizes_that_only_the_module_states() {
    let mut capabilities = RecordingDriver::least_capabilities();
    capabilities.features |= Features::GEOMETRY;
    capabilities.shader_capabilities.push(spirv::Capability::Geometry as u32);
    let builder = RecordingDriver::new(capabilities).device().pipeline_builder();
    let stage = |name, text: &str| shader(name, &format!("#version 450\n{text}"));
    let (plain, sized) = (shader("a.vert", VERTEX), stage("a.vert", "void main() { gl_PointSize = 2.0; }"));
    let geometry = stage("a.geom", "layout(lines) in; layout(line_strip, max_vertices = 2) out; void main() {}");
    let draw = |shaders: &[_], topology| builder.graphics("p", shaders, &flat_state().topology(topology));
    assert!(draw(&[&sized], Topology::Points).is_ok() && draw(&[&plain, &geometry], Topology::LineStrip).is_ok());
    assert!(message(draw(&[&plain], Topology::Points)).ends_with("must write `gl_PointSize`"));
    assert!(
        message(draw(&[&plain, &geometry], Topology::Triangles))
            .ends_with("is given Triangles, but declares another input")
    );

    let compute = |declaration: &str, body: &str, length: i32| {
        let text = format!("layout(constant_id = 0) const int N = 2; {declaration} void main() {{ {body} }}");
        builder.compute("p", &stage("a.comp", &text), &ComputeState::new().constant("N", length))
    };
    let tile = |length| compute("shared mat4 tile[N];", "tile[0] = mat4(0);", length);
    assert!(tile(256).is_ok());
    assert!(message(tile(257)).ends_with("has 16448 bytes of shared memory, but this GPU allows 16384"));
    let blocks = |length| compute("layout(binding = 0) buffer B { int x; } blocks[N];", "blocks[0].x = 1;", length);
    assert!(blocks(2).is_ok() && message(blocks(3)).contains("resizes an array of resources"));
}

#[test]
fn specialization_constants_are_typed_and_size_the_workgroup() {
    let text = "#version 450\nlayout(local_size_x_id = 0, local_size_y = 2) in;\nlayout(constant_id = 1) const float GAIN = 1.0;\n\
        layout(binding = 0) buffer B { float x; };\nvoid main() { x *= GAIN; }";
    let (shader, builder) = (shader("a.comp", text), open().1.pipeline_builder());
    let build = |name, value: Constant| builder.compute("p", &shader, &ComputeState::new().constant(name, value));
    assert_eq!(build("gl_WorkGroupSize.x", 64.into()).unwrap().workgroup_size(), Some([64, 2, 1]));
    assert!(message(build("gl_WorkGroupSize.x", 65.into())).contains("[65, 2, 1], but this GPU allows"));
    assert_eq!(
        message(build("GAIN", 2.into())),
        "pipeline `p`: specialization constant `GAIN` is F32 in the compute shader, but its value is I32"
    );
    assert!(build("REMOVED_IN_AN_EDIT", true.into()).is_ok());
    assert_eq!(builder.pipelines_built(), 2);
}

#[test]
fn passes_move_on_to_the_optimised_link_and_both_end_with_the_pipeline() {
    let mut capabilities = RecordingDriver::least_capabilities();
    capabilities.linking = Linking::QuickThenOptimized;
    let driver = RecordingDriver::new(capabilities);
    let mut device = driver.device();
    let (target, pipeline) = (device.create_texture(&picture("target")).unwrap(), painter(&device, "", "vec4(1.0)"));
    let optimised = (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        paint(&mut device, target, &pipeline, |_| {}).unwrap();
        device.submit().unwrap();
        driver.take_submissions()[0].commands.iter().any(|command| {
            matches!(command, driver::Command::BindPipeline { pipeline, .. } if driver.name(pipeline.pipeline).unwrap() == "painter, optimised")
        })
    });
    assert!(optimised);
    drop((pipeline, device));
    assert_eq!(driver.device().object_counts().pipelines, 0);
}

const INOUT: &str = "#version 450\nlayout(location = 1) inout vec4 o; void main() { o *= 0.5; }";

#[test]
fn a_destination_that_cannot_be_read_is_refused_with_its_reason() {
    use vulkiln_shader::settings::DestinationRead::{Attachment, Copy};
    use vulkiln_shader::{Compiler, NoIncludes, Options, Source};
    let mut capabilities = RecordingDriver::least_capabilities();
    capabilities.features |= Features::INDEPENDENT_BLEND;
    capabilities.shader_capabilities.push(spirv::Capability::InputAttachment as u32);
    let builder = RecordingDriver::new(capabilities).device().pipeline_builder();
    let both = flat_state().color(Format::Rgba8Unorm, Blend::REPLACE);
    for (way, state, reason) in [
        (Copy, flat_state(), ", but there is no such target"),
        (Copy, both.clone().samples(4), " as if it had one sample, but it has 4"),
        (Attachment, both, " in place, which this GPU cannot: compile it to read a copy"),
    ] {
        let options = Options::new().destination_read(way);
        let fragment = Compiler::new().compile(Source::new("a.frag", INOUT), &options, &mut NoIncludes).unwrap();
        let refusal = message(builder.graphics("fade", &[&shader("a.vert", VERTEX), &fragment], &state));
        assert_eq!(refusal, format!("pipeline `fade`: the fragment shader reads colour target 1{reason}"));
    }
}

#[test]
fn the_copy_of_a_target_is_freed_when_it_has_long_been_idle() {
    let (_, mut device) = open();
    let shaders = [&shader("a.vert", VERTEX), &shader("a.frag", &INOUT.replace("= 1", "= 0"))];
    let pipeline = device.pipeline_builder().graphics("fade", &shaders, &flat_state()).unwrap();
    let [flat, layered] = [1, 2].map(|layers| device.create_texture(&picture("scene").array(layers)).unwrap());
    let refusal = message(paint(&mut device, layered, &pipeline, |_| {}));
    assert_eq!(refusal, "pass `paint`: a shader cannot read target `scene`, which has layers");
    paint(&mut device, flat, &pipeline, |_| {}).unwrap();
    for (frames, textures) in [(100, 3), (300, 2)] {
        (0..frames).for_each(|_| device.submit().unwrap());
        assert_eq!(device.object_counts().textures, textures);
    }
}
