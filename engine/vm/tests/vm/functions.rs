//! Calls from Rust.

use glam::*;

use super::*;

#[test]
fn arguments_and_results_of_every_shape_arrive() {
    let file = functions(
        "struct Hit { vec3 place; bool inside; };
        vec3 apply(mat3 m, vec3 v) { return m * v; }
        int apply(int a, uint b) { return a * int(b); }
        Hit trace(Hit hit, float weights[2]) { return Hit(hit.place * weights[1], !hit.inside); }
        bvec2 split(inout ivec2 whole, out uvec3 rest, float limit) {
            rest = uvec3(whole, 9);
            whole = whole.yx;
            return lessThan(vec2(whole), vec2(limit));
        }
        void nothing() {}",
    );
    let turn = Mat3::from_cols(Vec3::Y, Vec3::Z, Vec3::X);
    assert_eq!(file.call::<_, Vec3>("apply", (turn, vec3(1.0, 2.0, 3.0))).unwrap(), vec3(3.0, 1.0, 2.0));
    assert_eq!(file.call::<_, i32>("apply", (-3, 4u32)).unwrap(), -12);
    assert_eq!(
        file.call::<_, (Vec3, bool)>("trace", ((Vec3::ONE, true), [1.0, 2.0])).unwrap(),
        (Vec3::splat(2.0), false)
    );
    let split: (BVec2, IVec2, UVec3) = file.call("split", (ivec2(1, 5), 3.0)).unwrap();
    assert_eq!(split, (bvec2(false, true), ivec2(5, 1), uvec3(1, 5, 9)));
    file.call::<_, ()>("nothing", ()).unwrap();
}

#[test]
fn a_slice_gives_what_single_calls_would_whatever_the_lanes_do() {
    let file = functions(
        "uint calls = 0u;
        uint next(uint n) { calls++; return n % 2u == 0u ? n / 2u : 3u * n + 1u; }
        uint steps(uint n) { while (true) { if (n == 1u) return calls; n = next(n); } }",
    );
    let steps = |n: u32| {
        std::iter::successors(Some(n), |&n| (n > 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 })).count()
    };
    for count in [0, 1, 63, 64, 65, 20_001] {
        let numbers: Vec<u32> = (1..=count).collect();
        let expected: Vec<u32> = numbers.iter().map(|&n| steps(n) as u32 - 1).collect();
        assert_eq!(file.map::<_, u32>("steps", &numbers).unwrap(), expected);
    }
}

#[test]
fn a_global_may_be_initialised_by_the_function_that_is_called() {
    let file = functions(
        "float twice(float x) { return 2.0 * x; } float base = twice(4.0); float sum(float x) { return base + x; }",
    );
    assert_eq!([file.call::<_, f32>("twice", 1.0).unwrap(), file.call("sum", 1.0).unwrap()], [2.0, 9.0]);
}

#[test]
fn uniforms_have_their_defaults_until_a_clone_sets_them() {
    let file = functions(
        "uniform float scale = 2.0; uniform sampler2D ramp;
        float scaled(float x) { return scale * x + dFdx(x); }
        float looked_up(float u) { return texture(ramp, vec2(u, 0.5)).r; }",
    );
    let mut other = file.clone();
    other.set("scale", 5.0).unwrap();
    assert_eq!([&file, &other].map(|it| it.map::<_, f32>("scaled", &[1.0, 3.0]).unwrap()), [[2.0, 6.0], [5.0, 15.0]]);
    assert_eq!(other.set("scale", [1.0, 2.0]).unwrap_err().to_string(), "`scale`: `float` takes 1 number, not 2");
    assert!(
        matches!(fault(other.call::<_, f32>("looked_up", 0.5)).cause(), Cause::Unbound(name) if name.ends_with("ramp"))
    );
    let ramp =
        Texture::new(Format::R32_FLOAT, Extent::new(2, 1, 1), &[bytemuck::cast_slice::<f32, u8>(&[1.0, 3.0])]).unwrap();
    other.set_texture("ramp", &ramp, Sampler::LINEAR).unwrap();
    assert_eq!(other.call::<_, f32>("looked_up", 0.5).unwrap(), 2.0);
}

#[test]
fn a_call_that_fits_nothing_names_what_there_is() {
    let file = functions(
        "#extension GL_KHR_shader_subgroup_vote : require
        float half_of(float x) { return x / 2.0; }
        bool vote(bool x) { return subgroupAll(x); }",
    );
    let message = |result: Result<f32, Error>| result.unwrap_err().to_string();
    assert_eq!(
        message(file.call("half_of", Vec2::ONE)),
        "no `half_of` takes (vec2) and gives (float)\ntest.glsl:2:15: `half_of` takes (float) and gives (float)"
    );
    assert_eq!(message(file.call("third_of", 1.0)), "there is no function `third_of` that Rust can call");
    assert!(message(file.call("vote", true)).contains("`subgroupAll` cannot run on the CPU"));
    assert_eq!(file.call::<_, f32>("half_of", 3.0).unwrap(), 1.5);
    assert!(Functions::load("missing.glsl").unwrap_err().to_string().contains("missing.glsl"));
}

#[test]
fn zeros_infinities_and_nans_come_out_as_ieee_has_them() {
    let file = functions("vec4 each(float x) { return vec4(exp2(x), log2(x), sin(x), atan(x)); }");
    let (infinity, quarter) = (f32::INFINITY, std::f32::consts::FRAC_PI_2);
    let cases = [
        (0.0, [1.0, -infinity, 0.0, 0.0]),
        (infinity, [infinity, infinity, f32::NAN, quarter]),
        (-infinity, [0.0, f32::NAN, f32::NAN, -quarter]),
        (f32::NAN, [f32::NAN; 4]),
        (f32::from_bits(1), [1.0, -149.0, f32::from_bits(1), f32::from_bits(1)]),
    ];
    for (x, expected) in cases {
        assert_eq!(format!("{:?}", file.call::<_, Vec4>("each", x).unwrap().to_array()), format!("{expected:?}"));
    }
    let far: Vec4 = file.call("each", 1e20).unwrap();
    assert!(far.x == infinity && far.z.abs() <= 1.0, "{far}");
}
