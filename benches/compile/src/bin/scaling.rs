//! How time and memory grow with the size of a shader.
//!
//! It is a program of its own because it counts allocations, which would slow the peers.

use std::fmt::Write;
use std::hint::black_box;
use std::time::{Duration, Instant};

use vulkiln_shader::{Compiler, NoIncludes, Optimization, Options, Source};

/// Statements or functions. The first makes a shader of about 100 lines, and the others are 10 and 100 times that.
const SIZES: [usize; 3] = [100, 1_000, 10_000];

/// A shader's text: what is declared for each index, what `main` does for each, and what it ends with for the last.
struct Shape {
    name: &'static str,
    declaration: fn(usize) -> String,
    statement: fn(usize) -> String,
    ending: fn(usize) -> String,
}

const PLAIN: Shape =
    Shape { name: "", declaration: |_| String::new(), statement: |_| String::new(), ending: |_| String::new() };

const SHAPES: [Shape; 6] = [
    Shape {
        name: "one long function",
        statement: |n| format!("x = sin(x) * {n}.5 + v; if (x.x > {n}.0) x.y = cos(x.z) * asin(x.w);"),
        ..PLAIN
    },
    Shape {
        name: "many functions",
        declaration: |n| format!("vec4 f{n}(vec4 x) {{ if (x.x > {n}.0) return x; return sin(x) + {n}.0; }}"),
        statement: |n| format!("x = f{n}(x);"),
        ..PLAIN
    },
    Shape {
        name: "a deep chain of calls",
        declaration: |n| match n {
            0 => "vec4 f0(vec4 x) { return x; }".into(),
            _ => format!("vec4 f{n}(vec4 x) {{ return sin(f{}(x)) + {n}.0; }}", n - 1),
        },
        ending: |last| format!("x = f{last}(x);"),
        ..PLAIN
    },
    Shape {
        name: "many loops",
        statement: |n| format!("for (int i = 0; i < int(x.x); i++) {{ if (x.y > {n}.0) break; x += v * {n}.0; }}"),
        ..PLAIN
    },
    Shape {
        name: "many globals",
        declaration: |n| format!("vec4 g{n} = vec4({n});"),
        statement: |n| format!("if (v.x > {n}.0) g{n} = asin(g{});", n.saturating_sub(1)),
        ending: |last| format!("x = g{last};"),
        ..PLAIN
    },
    Shape {
        name: "many locals",
        statement: |n| format!("vec4 l{n} = x; if (v.x > {n}.0) l{n} = asin(x); x += l{n};"),
        ..PLAIN
    },
];

impl Shape {
    fn text(&self, size: usize) -> String {
        let lines = |line: fn(usize) -> String| {
            (0..size).map(line).filter(|it| !it.is_empty()).map(|it| it + "\n").collect::<String>()
        };
        format!(
            "#version 450\nlayout(location = 0) in vec4 v;\nlayout(location = 0) out vec4 c;\n{}void main() {{\nvec4 x = v;\n{}{}\nc = x;\n}}\n",
            lines(self.declaration),
            lines(self.statement),
            (self.ending)(size - 1)
        )
    }
}

const ROUNDS: usize = 15;

fn main() {
    println!("| shape | mode | µs | KiB | time, 10x | time, 100x | memory, 10x | memory, 100x |");
    println!("| --- | --- | --: | --: | --: | --: | --: | --: |");
    for shape in SHAPES {
        for (mode, level) in [("", Optimization::None), ("-O", Optimization::Speed)] {
            let costs =
                SIZES.map(|size| cost(Source::new("a.frag", &shape.text(size)), &Options::new().optimization(level)));
            let (time, bytes) = costs[0];
            let mut row = format!("| {} | {mode} | {:.0} | {} |", shape.name, time.as_secs_f64() * 1e6, bytes >> 10);
            let times = costs[1..].iter().map(|cost| cost.0.div_duration_f64(time));
            for ratio in times.chain(costs[1..].iter().map(|cost| cost.1 as f64 / bytes as f64)) {
                let _ = write!(row, " {ratio:.1} |");
            }
            println!("{row}");
        }
    }
    compare_modules();
}

/// A shader that calls one function of a library, which is a module or else part of its text.
fn compare_modules() {
    const MAIN: &str = "void main() { gl_Position = f7(gl_Position); }";
    println!("\n| functions in the library | as text, µs | as a module, µs |\n| --: | --: | --: |");
    for size in SIZES {
        let (library, options): (String, _) = ((0..size).map(SHAPES[1].declaration).collect(), Options::new());
        let module = Compiler::new().compile_module(Source::new("library", &library), &options, &mut NoIncludes);
        let modules = [module.expect("the library is valid")];
        let [as_text, as_module] = [(library.as_str(), &[][..]), ("", &modules)].map(|(text, modules)| {
            let text = format!("#version 450\n{text}{MAIN}");
            cost(Source::new("a.vert", &text).using(modules), &options).0.as_secs_f64() * 1e6
        });
        println!("| {size} | {as_text:.0} | {as_module:.0} |");
    }
}

/// The shortest warm time, and the most bytes that a new compiler holds at once.
fn cost(source: Source<'_>, options: &Options) -> (Duration, usize) {
    let compile = |compiler: &mut Compiler| {
        black_box(compiler.compile(source, options, &mut NoIncludes).expect("the shapes are valid"));
    };
    let mut compiler = Compiler::new();
    let bytes = allocation_counter::measure(|| compile(&mut compiler)).bytes_max as usize;
    let time = |_| {
        let start = Instant::now();
        compile(&mut compiler);
        start.elapsed()
    };
    ((0..ROUNDS).map(time).min().unwrap_or_default(), bytes)
}
