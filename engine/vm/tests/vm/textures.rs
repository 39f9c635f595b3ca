//! Formats and the corners of sampling, with values worked out from the specification.

use super::*;

/// The colour of the first pixel, with a texture bound to `image`.
fn evaluate(declaration: &str, color: &str, texture: &Texture, sampler: Sampler) -> Result<[f32; 4], Error> {
    let text = format!("layout({declaration} image; layout(location = 0) out vec4 color; void main() {{ {color}; }}");
    let kernel = kernel("frag", &text);
    let outputs = kernel.shade(kernel.bindings().texture("image", texture, sampler)?, [1, 1], &|_, _| {})?;
    Ok(outputs.floats(0, &kernel.program().outputs()[0]))
}

fn floats(extent: Extent, levels: &[&[f32]]) -> Texture {
    let levels: Vec<&[u8]> = levels.iter().map(|level| bytemuck::cast_slice(level)).collect();
    Texture::new(Format::R32_FLOAT, extent, &levels).unwrap()
}

#[test]
fn each_kind_of_format_is_read() {
    let cases: [(u32, &[u8], [f32; 4]); 9] = [
        (9, &[51], [0.2, 0.0, 0.0, 1.0]),
        (17, &[128, 127], [-1.0, 1.0, 0.0, 1.0]),
        (50, &[255, 0, 188, 51], [0.502_886_5, 0.0, 1.0, 0.2]),
        (64, &(1023u32 | 341 << 20 | 2 << 30).to_le_bytes(), [1.0, 0.0, 1.0 / 3.0, 2.0 / 3.0]),
        (83, &[0x00, 0xC1, 0x01, 0x00], [-2.5, 1.0 / 16_777_216.0, 0.0, 1.0]),
        (97, &[0x00, 0x3C, 0x00, 0x38, 0x00, 0x7C, 0xFF, 0x7B], [1.0, 0.5, f32::INFINITY, 65504.0]),
        (122, &(0x3C0u32 | 0x420 << 11 | 0x1C0 << 22).to_le_bytes(), [1.0, 3.0, 0.5, 1.0]),
        (123, &(256u32 | 128 << 9 | 17 << 27).to_le_bytes(), [2.0, 1.0, 0.0, 1.0]),
        (129, &[255, 255, 255, 7], [1.0, 0.0, 0.0, 1.0]),
    ];
    for (number, bytes, expected) in cases {
        let texture =
            Texture::new(Format::from_vulkan_number(number).unwrap(), Extent::new(1, 1, 1), &[bytes]).unwrap();
        let found =
            evaluate("binding = 0) uniform sampler2D", "color = texture(image, vec2(0.5))", &texture, Sampler::LINEAR);
        assert_eq!(found.unwrap(), expected, "format {number}");
    }
    let sizes = (0..200).filter_map(Format::from_vulkan_number).map(Format::bytes);
    assert_eq!((sizes.clone().min(), sizes.max(), Format::from_vulkan_number(145)), (Some(1), Some(16), None));
}

#[test]
fn a_store_rounds_to_the_format_and_one_outside_is_a_fault() {
    let texture = Texture::new(Format::from_vulkan_number(16).unwrap(), Extent::new(2, 1, 1), &[[0; 4]]).unwrap();
    let store = |x| {
        let code = format!("imageStore(image, ivec2({x}, 0), vec4(0.5, 7, 0, 0))");
        evaluate("binding = 0, rg8) uniform image2D", &code, &texture, Sampler::NEAREST)
    };
    store(1).unwrap();
    assert_eq!(texture.bytes(), [0, 0, 128, 255]);
    assert_eq!(fault(store(-1)).cause().to_string(), "the texel (-1, 0) is outside an image of 2x1");
}

#[test]
fn a_cube_blends_across_its_edges_and_corners() {
    let cube = floats(Extent::new(1, 1, 1).layers(6), &[&[3.0, 0.0, 30.0, 0.0, 300.0, 0.0]]);
    let code =
        "color = vec4(texture(image, vec3(1, 1, 0)).r, texture(image, vec3(1)).r, texture(image, vec3(0, 0, 1)).r, 0)";
    assert_eq!(
        evaluate("binding = 0) uniform samplerCube", code, &cube, Sampler::LINEAR).unwrap(),
        [16.5, 111.0, 300.0, 0.0]
    );
}

#[test]
fn anisotropy_keeps_a_finer_level() {
    let texture = floats(Extent::new(4, 4, 1), &[&[0.0; 16], &[1.0; 4], &[2.0]]);
    let level = |anisotropy| {
        let mut sampler = Sampler::LINEAR;
        sampler.anisotropy = anisotropy;
        let code = "color = textureGrad(image, vec2(0.5), vec2(1, 0), vec2(0, 0.25))";
        evaluate("binding = 0) uniform sampler2D", code, &texture, sampler).unwrap()[0]
    };
    assert_eq!([1, 2, 16].map(level), [2.0, 1.0, 0.0]);
}

#[test]
fn samples_and_input_attachments_are_fetched() {
    let texture = floats(Extent::new(1, 1, 1).samples(2), &[&[5.0, 6.0]]);
    let fetch = "color = vec4(texelFetch(image, ivec2(0), 1).r, textureSamples(image), 0, 0)";
    assert_eq!(
        evaluate("binding = 0) uniform sampler2DMS", fetch, &texture, Sampler::NEAREST).unwrap(),
        [6.0, 2.0, 0.0, 0.0]
    );
    let attachment = "binding = 0, input_attachment_index = 0) uniform subpassInputMS";
    assert_eq!(evaluate(attachment, "color = subpassLoad(image, 0)", &texture, Sampler::NEAREST).unwrap()[0], 5.0);
}

#[test]
fn wild_coordinates_read_some_texel() {
    let texture = floats(Extent::new(2, 2, 1).layers(6), &[&[1.0; 24], &[1.0; 6]]);
    for wild in ["1e38", "-1.0 / (gl_FragCoord.x - 0.5)", "sqrt(-gl_FragCoord.x)", "0.0"] {
        for (kind, wrap) in
            [("samplerCube", Wrap::Repeat), ("sampler2DArray", Wrap::Mirror), ("sampler2DArray", Wrap::Repeat)]
        {
            let mut sampler = Sampler::LINEAR;
            (sampler.wrap, sampler.anisotropy) = ([wrap; 3], 16);
            let code = format!("color = texture(image, vec3({wild}), {wild})");
            assert_eq!(
                evaluate(&format!("binding = 0) uniform {kind}"), &code, &texture, sampler).unwrap()[0],
                1.0,
                "{code}"
            );
        }
    }
}
