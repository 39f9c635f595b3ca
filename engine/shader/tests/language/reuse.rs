//! A compiler keeps its buffers for the next shader, but they must not grow with the number of shaders.

use vulkiln_shader::registers::Subject;
use vulkiln_shader::{Compiler, DebugInfo, NoIncludes, Optimization, Options, Source};

use crate::{bytes, compile};

const TEXT: &str = "#version 460
    #define TWICE(x) (x) * 2.0
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    float ring(float radius) { for (int i = 0; i < int(uv.y); i++) radius = TWICE(sin(radius)); return radius; }
    vec4 paint(vec2 at) { return at.x > 0.0 ? vec4(ring(at.x)) : vec4(ring(at.y)); }
    void main() { color = paint(uv); }";

#[test]
fn a_compiler_in_steady_use_holds_no_more_memory() {
    let module = bytes(&compile("a.frag", TEXT, &Options::new()).unwrap());
    let broken = TEXT.replace("paint(uv)", "paint(nothing)");
    let sources = [Source::new("a.frag", TEXT), Source::new("b.frag", &broken), Source::new("a.spv", &module)];
    let options = [Options::new().debug_info(DebugInfo::Lines), Options::new().optimization(Optimization::Speed)];
    type Job = fn(&mut Compiler, Source<'_>, &Options) -> bool;
    let jobs: [Job; 3] = [
        |compiler, source, options| compiler.compile(source, options, &mut NoIncludes).is_ok(),
        |compiler, source, options| compiler.decompile(source, options, &mut NoIncludes).is_ok(),
        |compiler, source, options| {
            compiler.compile_registers(Subject::stage(source), options, &mut NoIncludes).is_ok()
        },
    ];
    for (job_index, job) in jobs.into_iter().enumerate() {
        for (index, source) in sources.into_iter().enumerate() {
            for options in &options {
                let mut compiler = Compiler::new();
                let mut work = || (0..40).for_each(|_| assert_eq!(job(&mut compiler, source, options), index != 1));
                work();
                let kept = allocation_counter::measure(work).bytes_current;
                assert!(kept <= 0, "job {job_index} on source {index} kept {kept} bytes more");
            }
        }
    }
}
