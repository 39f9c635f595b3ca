//! Any control flow computes the same once it is structured, optimised, or written as GLSL and compiled again.
//!
//! `VULKILN_GRAPHS` sets how many graphs are tried.

mod graph;

use std::io::Write;
use std::process::{Command, Stdio};

use graph::{Graph, INVOCATIONS};

use crate::*;

fn results(source: Source<'_>, optimization: Optimization) -> Vec<u32> {
    let options = Options::new().optimization(optimization).verify(true);
    let kernel =
        Kernel::new(Compiler::new().compile_registers(Subject::stage(source), &options, &mut NoIncludes).unwrap());
    let (results, mut bindings) = (Buffer::zeros(4 * INVOCATIONS as usize), kernel.bindings());
    bindings.buffer("results", &results).unwrap();
    kernel.dispatch(&bindings, [1; 3]).unwrap();
    results.words()
}

fn decompiled(spirv: &[u8], optimization: Optimization) -> String {
    let options = Options::new().optimization(optimization);
    Compiler::new().decompile(Source::new("graph.spv", spirv), &options, &mut NoIncludes).unwrap().text
}

fn structured(spirv: &[u8]) -> Vec<u8> {
    let shader = Compiler::new().compile(Source::new("graph.spv", spirv), &Options::new(), &mut NoIncludes).unwrap();
    bytemuck::cast_slice(shader.spirv()).to_vec()
}

#[track_caller]
fn assert_valid(spirv: &[u8], what: &str) {
    let Some(validator) = vulkiln_testing::tool("spirv-val") else { return };
    let mut child =
        Command::new(validator).args(["--target-env", "vulkan1.3", "-"]).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(spirv).unwrap();
    assert!(child.wait().unwrap().success(), "spirv-val refuses {what}");
}

fn check(graph: &Graph, what: &str, optimization: Optimization) {
    let (spirv, expected) =
        (graph.spirv(), (0..INVOCATIONS).map(|invocation| graph.run(invocation)).collect::<Vec<_>>());
    assert_eq!(results(Source::new("graph.spv", &spirv), optimization), expected, "{what}, structured");
    let text = decompiled(&spirv, optimization);
    assert_eq!(results(Source::new("graph.comp", &text), Optimization::None), expected, "{what}, as\n{text}");
}

#[test]
fn random_graphs_compute_the_same_before_and_after() {
    for seed in 0..std::env::var("VULKILN_GRAPHS").map_or(400, |count| count.parse().unwrap()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let graph = Graph::new(seed, random.usize(2..48), random.usize(1..12), seed % 2 == 0);
        check(&graph, &format!("graph {seed}"), if seed % 3 == 0 { Optimization::Speed } else { Optimization::None });
        if seed % 8 < 2 {
            let again = structured(&graph.spirv());
            assert_valid(&again, &format!("graph {seed}"));
            assert_eq!(
                results(Source::new("again.spv", &again), Optimization::None)[5],
                graph.run(5),
                "graph {seed}, with merges"
            );
        }
    }
}

#[test]
fn large_graphs_stay_right_and_grow_in_proportion() {
    for (reach, is_reducible) in [(3, true), (3, false), (60, true), (60, false)] {
        let [small, large] = [300, 3000].map(|blocks| Graph::new(1, blocks, reach, is_reducible));
        let what = format!("a graph of reach {reach}, reducible: {is_reducible}");
        check(&small, &what, Optimization::None);
        let expected: Vec<_> = (0..INVOCATIONS).map(|invocation| large.run(invocation)).collect();
        assert_eq!(results(Source::new("graph.spv", &large.spirv()), Optimization::None), expected, "{what}");
        assert_valid(&structured(&small.spirv()), &what);
        for spirv in [small.spirv(), large.spirv()] {
            let growth = structured(&spirv).len() as f64 / spirv.len() as f64;
            assert!(growth < 2.5, "{what} has grown {growth} times");
        }
    }
}

#[test]
fn only_an_irreducible_graph_needs_a_loop_that_dispatches() {
    // The graphs' own switches compute their selector.
    let dispatches = |seed, is_reducible| {
        let text = decompiled(&Graph::new(seed, 30, 6, is_reducible).spirv(), Optimization::None);
        text.lines().any(|line| {
            line.trim_start().starts_with("switch") && !line.contains(['%', '?']) && line.trim() != "switch (0) {"
        })
    };
    assert!((0..60).all(|seed| !dispatches(seed, true)) && (0..60).any(|seed| dispatches(seed, false)));
}
