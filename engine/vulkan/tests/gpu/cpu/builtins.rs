//! Each built-in function that computes, on random arguments. The bounds are those of Vulkan's table "Precision of
//! GLSL.std.450 Instructions"; where it gives a formula, they follow from that for the range that is tried.

use std::fmt::Write;

use ash::vk;
use vulkiln_shader::registers::Subject;
use vulkiln_shader::{Compiler, NoIncludes, Options, Source};
use vulkiln_testing::{DriverKind, with_driver};
use vulkiln_vm::{Buffer, Kernel};

use crate::plain::{Binding, Vulkan};

const TRIALS: usize = 256;

/// How far a result may be from the true one.
#[derive(Clone, Copy)]
enum Bound {
    SameBits,
    Ulps(f64),
    /// So many ULPs, and two more for each unit of the argument.
    Exponential(f64),
    Absolute(f64),
    /// 3 ULPs, or near 1 an absolute error.
    Logarithmic,
}

use Bound::*;

type Truth = fn(f64, f64) -> f64;

/// The expression, the range of each component of `a`, `b` and `c`, the bound, and the true result for `a.x` and `b.x`.
const FUNCTIONS: &[(&str, [f32; 2], Bound, Truth)] = &[
    ("radians(a)", [-720.0, 720.0], Ulps(2.0), |x, _| x.to_radians()),
    ("degrees(a)", [-10.0, 10.0], Ulps(2.0), |x, _| x.to_degrees()),
    ("sin(a)", [-3.15, 3.15], Absolute(1.0 / 2048.0), |x, _| x.sin()),
    ("cos(a)", [-3.15, 3.15], Absolute(1.0 / 2048.0), |x, _| x.cos()),
    // Vulkan promises nothing out here, but shaders count on it.
    ("sin(a)", [-1000.0, 1000.0], Absolute(1e-6), |x, _| x.sin()),
    ("tan(a)", [-1.0, 1.0], Absolute(2e-3), |x, _| x.tan()),
    ("asin(a)", [-1.0, 1.0], Ulps(4096.0), |x, _| x.asin()),
    ("acos(a)", [-1.0, 1.0], Ulps(4096.0), |x, _| x.acos()),
    ("atan(a)", [-20.0, 20.0], Ulps(4096.0), |x, _| x.atan()),
    ("atan(a, b)", [-4.0, 4.0], Ulps(4096.0), f64::atan2),
    ("sinh(a)", [0.5, 8.0], Exponential(8.0), |x, _| x.sinh()),
    ("cosh(a)", [-8.0, 8.0], Exponential(4.0), |x, _| x.cosh()),
    ("tanh(a)", [-8.0, 8.0], Absolute(2e-6), |x, _| x.tanh()),
    ("asinh(a)", [0.0, 50.0], Absolute(2e-6), |x, _| x.asinh()),
    ("acosh(a)", [1.1, 50.0], Absolute(2e-6), |x, _| x.acosh()),
    ("atanh(a)", [-0.9, 0.9], Absolute(2e-6), |x, _| x.atanh()),
    ("pow(a, b)", [0.1, 4.0], Ulps(64.0), f64::powf),
    ("exp(a)", [-80.0, 80.0], Exponential(3.0), |x, _| x.exp()),
    ("exp2(a)", [-125.0, 127.9], Exponential(3.0), |x, _| x.exp2()),
    ("exp2(a)", [-1.0, 1.0], Exponential(3.0), |x, _| x.exp2()),
    ("log(a)", [1e-3, 4.0], Logarithmic, |x, _| x.ln()),
    ("log2(a)", [1e-3, 4.0], Logarithmic, |x, _| x.log2()),
    ("log2(a)", [1.0, 1e30], Logarithmic, |x, _| x.log2()),
    ("sqrt(a)", [0.0, 1e6], Ulps(4.5), |x, _| x.sqrt()),
    ("inversesqrt(a)", [1e-3, 1e3], Ulps(2.0), |x, _| 1.0 / x.sqrt()),
    ("a / b", [-9.0, 9.0], Ulps(2.5), |x, y| x / y),
    ("abs(a)", [-9.0, 9.0], SameBits, |x, _| x.abs()),
    ("sign(a)", [-9.0, 9.0], SameBits, |x, _| x.signum()),
    ("floor(a)", [-9.0, 9.0], SameBits, |x, _| x.floor()),
    ("ceil(a)", [-9.0, 9.0], SameBits, |x, _| x.ceil()),
    ("trunc(a)", [-9.0, 9.0], SameBits, |x, _| x.trunc()),
    ("round(a)", [-9.0, 9.0], SameBits, |x, _| x.round()),
    ("roundEven(floor(a) + 0.5)", [-9.0, 9.0], SameBits, |x, _| (x.floor() + 0.5).round_ties_even()),
    ("fract(a)", [-9.0, 9.0], Ulps(1.0), |x, _| x - x.floor()),
    ("mod(a, b)", [1.0, 9.0], Absolute(2e-6), |x, y| x % y),
    ("min(a, b)", [-9.0, 9.0], SameBits, f64::min),
    ("max(a, b)", [-9.0, 9.0], SameBits, f64::max),
    ("step(a, b)", [-9.0, 9.0], SameBits, |edge, x| if x < edge { 0.0 } else { 1.0 }),
    ("vec4(ivec4(a))", [-2e9, 2e9], SameBits, |x, _| x.trunc()),
    ("vec4(uvec4(a))", [0.0, 4e9], SameBits, |x, _| x.trunc()),
];

/// These are only compared with the driver, on components from -1 to 1. `m` is a matrix that is far from singular.
const FORMULAS: &[&str] = &[
    "clamp(a, b - 1.0, c + 1.0)",
    "mix(a, b, c)",
    "mix(a, b, lessThan(c, b))",
    "smoothstep(a - 1.5, b + 1.5, c)",
    "fma(a, b, c)",
    "modf(a * 9.0, c) + c * 0.5",
    "frexp(a, i) + vec4(i)",
    "ldexp(a, i >> 30)",
    "vec4(length(a), distance(a, b), dot(a, b), length(a.x))",
    "cross(a.xyz, b.xyz).xyzz",
    "normalize(a)",
    "faceforward(a, b, c)",
    "reflect(a, normalize(b))",
    "refract(normalize(a), normalize(b), 1.0 + c.x)",
    "matrixCompMult(m, outerProduct(a, c)) * b",
    "a * m + transpose(m) * b + (m * m)[2] * 0.1 + outerProduct(a, b.xy) * c.xy",
    "vec4(determinant(m) / 256.0, determinant(mat3(m)) / 64.0, determinant(mat2(m)) / 16.0, 0)",
    "inverse(m) * a + vec4(inverse(mat3(m)) * b.xyz, 0) + vec4(inverse(mat2(m)) * c.xy, 0, 0)",
    "unpackUnorm4x8(u.x) + unpackSnorm4x8(u.y) + vec4(unpackUnorm2x16(u.z), unpackSnorm2x16(u.w))",
    "unpackHalf2x16(u.x & 0xBFFFBFFFu).xyxy",
    "unpackHalf2x16(packHalf2x16(round(a.xy * 512.0))).xyxy",
    "vec4(sqrt(abs(dvec4(a))) * dvec4(b) / (2.0 + dvec4(c)) + floor(dvec4(a)) + normalize(dvec4(b)))",
];

/// These must give the same bits as the driver. `u`, `v`, `i` and `j` are random words.
const INTEGERS: &[&str] = &[
    "uvec4(abs(i)) ^ uvec4(sign(j))",
    "uvec4(min(i, j)) ^ max(u, v) ^ min(u, v) * 3u ^ uvec4(max(i, j)) * 5u",
    "uvec4(clamp(i, -(1 << 30), 1 << 29)) ^ clamp(u, 1u << 29, 3u << 30)",
    "u / (v >> 16 | 1u) ^ u % (v >> 20 | 1u) ^ uvec4(i / (j >> 16 | 1)) ^ uvec4(abs(i >> 1) % ivec4(v >> 20 | 1u))",
    "uaddCarry(u, v, v) + v",
    "usubBorrow(u, v, v) + v",
    "(umulExtended(u, v, u, v), u ^ v)",
    "(imulExtended(i, j, i, j), uvec4(i ^ j))",
    "bitfieldExtract(u, j.x & 15, j.y & 15) ^ uvec4(bitfieldExtract(i, j.z & 15, j.w & 15))",
    "bitfieldInsert(u, v, j.x & 15, j.y & 15)",
    "bitfieldReverse(u) + bitCount(v)",
    "uvec4(findLSB(u << (v & 31u)) + 64 * findMSB(u >> (v & 31u)) + 4096 * findMSB(i >> (j & 31)))",
    "uvec4(packUnorm4x8(a), packSnorm4x8(b * 1.2), packUnorm2x16(c.xy), packSnorm2x16(c.zw))",
    "unpackDouble2x32(packDouble2x32(u.xy >> 2)).xyxy",
    "uvec4(isnan(uintBitsToFloat(u | 0x7F000000u))) + 2u * uvec4(isinf(intBitsToFloat(i & 0xFF800000 | 0x7F000000)))",
    "uvec4(lessThan(a, b)) + 2u * uvec4(lessThanEqual(i, j)) + 4u * uvec4(greaterThan(u, v))",
    "uvec4(greaterThanEqual(a, c)) + 2u * uvec4(equal(i & 1, j & 1)) + 4u * uvec4(not(notEqual(u & 1u, v & 1u)))",
    "uvec4(any(lessThan(a, vec4(-0.7))), all(lessThan(a, vec4(0.7))), floatBitsToInt(a.x), floatBitsToUint(a.y))",
];

fn shader() -> String {
    let floats = FUNCTIONS.iter().map(|row| row.0).chain(FORMULAS.iter().copied());
    let expressions = floats.map(|text| format!("floatBitsToUint({text})")).chain(INTEGERS.iter().map(|&it| it.into()));
    let mut text = String::from(
        "#version 460
        layout(local_size_x = 64) in;
        struct Trial { vec4 a, b, c; uvec4 u, v; };
        layout(binding = 0) buffer Data { Trial trials[]; };
        #define TRY(index, expression) { \\
            Trial t = trials[index + gl_GlobalInvocationID.x]; \\
            vec4 a = t.a, b = t.b, c = t.c; uvec4 u = t.u, v = t.v; ivec4 i = ivec4(u), j = ivec4(v); \\
            mat4 m = mat4(a, b, c, a.wzyx) + mat4(4); \\
            trials[index + gl_GlobalInvocationID.x].u = expression; }
        void main() {\n",
    );
    expressions
        .enumerate()
        .for_each(|(index, it): (_, String)| writeln!(text, "TRY({}, ({it}))", index * TRIALS).unwrap());
    text + "}"
}

impl Bound {
    fn at(self, argument: f64, result: f64) -> f64 {
        let ulp = f64::from((result as f32).abs().next_up()) - f64::from((result as f32).abs());
        match self {
            SameBits => 0.0,
            Ulps(count) => count * ulp,
            Exponential(count) => (count + 2.0 * argument.abs()) * ulp,
            Absolute(error) => error,
            Logarithmic if (0.5..=2.0).contains(&argument) => 0.5f64.powi(21),
            Logarithmic => 3.0 * ulp,
        }
    }
}

#[test]
fn built_in_functions_agree_with_lavapipe_and_with_the_truth() {
    with_driver(DriverKind::NewLavapipe, || {
        let (text, mut random, mut data) = (shader(), fastrand::Rng::with_seed(1), Vec::<[u32; 20]>::new());
        let ranges =
            FUNCTIONS.iter().map(|row| row.1).chain(std::iter::repeat_n([-1.0, 1.0], FORMULAS.len() + INTEGERS.len()));
        for [least, most] in ranges.flat_map(|range| [range; TRIALS]) {
            let mut word =
                |index| if index < 12 { (least + (most - least) * random.f32()).to_bits() } else { random.u32(..) };
            data.push(std::array::from_fn(&mut word));
        }
        let (source, options, vulkan) = (Source::new("all.comp", &text), Options::new(), Vulkan::open());
        let on_driver = vulkan.buffer(data.as_flattened());
        let bound = vulkan.bind(&[(0, vk::DescriptorType::STORAGE_BUFFER, vec![Binding::Buffer(on_driver.buffer)])]);
        let shader = Compiler::new().compile(source, &options, &mut NoIncludes).unwrap();
        vulkan.dispatch(shader.spirv(), &Default::default(), bound, 0, TRIALS as u32 / 64);
        let kernel =
            Kernel::new(Compiler::new().compile_registers(Subject::stage(source), &options, &mut NoIncludes).unwrap());
        let on_cpu = Buffer::new(bytemuck::cast_slice(data.as_flattened()));
        kernel.dispatch(kernel.bindings().buffer("Data", &on_cpu).unwrap(), [TRIALS as u32 / 64, 1, 1]).unwrap();

        let (ours, theirs, mut faults) = (on_cpu.words(), on_driver.read::<u32>(), std::collections::BTreeMap::new());
        for (trial, component) in (0..data.len()).flat_map(|trial| (0..4).map(move |component| (trial, component))) {
            let (row, at) = (trial / TRIALS, 20 * trial + 12 + component);
            let number = |bits: u32| f64::from(f32::from_bits(bits));
            let [x, y] = [component, 4 + component].map(|index| number(data[trial][index]));
            let (found, given) = (number(ours[at]), number(theirs[at]));
            let (name, is_right) = match (FUNCTIONS.get(row), FORMULAS.get(row.wrapping_sub(FUNCTIONS.len()))) {
                (Some(&(name, _, bound, truth)), _) => {
                    let most = bound.at(x, truth(x, y));
                    (name, (found - truth(x, y)).abs() <= most && (found - given).abs() <= 2.0 * most)
                }
                (_, Some(name)) => (*name, (found - given).abs() <= 1e-5),
                _ => (INTEGERS[row - FUNCTIONS.len() - FORMULAS.len()], ours[at] == theirs[at]),
            };
            if !is_right {
                faults.insert(
                    name,
                    format!("at {x}, {y}: {found} ({:#x}), and the driver {given} ({:#x})", ours[at], theirs[at]),
                );
            }
        }
        assert!(faults.is_empty(), "{faults:#?}");
    });
}
