//! Finds the loops, from the outside in. One with several entries gets a header that picks among them.

use super::graph::{Graph, Kind, Node, NodeId};
use crate::arena::Arena;

/// Deeper loops merge into one that dispatches. That bounds the time, and keeps within SPIR-V's limit on nesting.
const MOST_LOOP_DEPTH: u32 = 64;
/// The same for loops with several entries, which tangled graphs can nest as deep as they are long.
const MOST_DISPATCH_DEPTH: u32 = 3;

type IsEntry<'a> = &'a dyn Fn(NodeId, NodeId, &[NodeId], bool) -> bool;

/// The nodes of a loop, or of the whole function.
struct Region {
    members: Vec<NodeId>,
    enter: Option<NodeId>,
    depth: u32,
    dispatch_depth: u32,
}

/// What is known of a node while its region is searched.
#[derive(Clone, Copy, Default)]
struct Mark {
    /// In the order of discovery, from 1.
    number: u32,
    lowest: u32,
    is_on_stack: bool,
    cycle: Option<u32>,
    /// Its index among the entries of its cycle.
    entry: Option<u32>,
}

pub(super) fn find(graph: &mut Graph) {
    let (members, mut rank, mut marks) = (graph.reverse_postorder(), graph.table(0), Arena::default());
    members.iter().enumerate().for_each(|(index, &node)| rank[node] = index);
    let mut regions = vec![Region { members, enter: None, depth: 0, dispatch_depth: 0 }];
    while let Some(region) = regions.pop() {
        marks.grow(graph.nodes.len(), Mark::default());
        let cycles = cycles(graph, &region, &mut marks);
        let mut entries = vec![Vec::new(); cycles.len()];
        let mut add_entries = |is_entry: IsEntry<'_>| {
            for (&from, &to) in
                region.members.iter().flat_map(|from| graph.nodes[*from].targets.iter().map(move |to| (from, to)))
            {
                if let (Some(cycle), None) = (marks[to].cycle, marks[to].entry)
                    && let entries = &mut entries[cycle as usize]
                    && is_entry(from, to, entries, marks[from].cycle == Some(cycle))
                {
                    marks[to].entry = Some(entries.len() as u32);
                    entries.push(to);
                }
            }
        };
        add_entries(&|_, _, _, is_inner| !is_inner);
        // Added nodes lead only to headers, so none is in a cycle here.
        add_entries(&|from, to, entries, _| {
            let is_too_deep =
                region.depth >= MOST_LOOP_DEPTH || entries.len() > 1 && region.dispatch_depth >= MOST_DISPATCH_DEPTH;
            is_too_deep && rank[to] <= rank[from]
        });
        let first = regions.len();
        regions
            .extend(cycles.into_iter().zip(&entries).map(|(members, entries)| open(graph, &region, members, entries)));
        redirect(graph, &region, &marks, &mut regions[first..]);
        region.members.iter().for_each(|&node| marks[node] = Mark::default());
    }
}

/// Adds the nodes that begin a loop.
fn open(graph: &mut Graph, outer: &Region, mut members: Vec<NodeId>, entries: &[NodeId]) -> Region {
    let header = match *entries {
        [only] => only,
        _ => {
            let kind = Kind::Dispatch(graph.variables.push(entries.len() as u32 - 1));
            *members.push_mut(graph.nodes.push(Node { kind, block: None, targets: entries.into(), within: None }))
        }
    };
    let enter = Some(graph.add(Kind::Enter, graph.nodes[header].block, header, outer.enter));
    members.iter().for_each(|&member| graph.nodes[member].within = enter);
    Region {
        members,
        enter,
        depth: outer.depth + 1,
        dispatch_depth: outer.dispatch_depth + u32::from(entries.len() > 1),
    }
}

/// Leads each edge to an entry through its loop's new nodes.
fn redirect(graph: &mut Graph, outer: &Region, marks: &Arena<NodeId, Mark>, loops: &mut [Region]) {
    for &from in &outer.members {
        for index in 0..graph.nodes[from].targets.len() {
            let to = graph.nodes[from].targets[index];
            let Some((cycle, entry)) = marks[to].cycle.zip(marks[to].entry) else { continue };
            let (inner, is_back) = (&mut loops[cycle as usize], marks[from].cycle == Some(cycle));
            let Some((enter, header)) = inner.enter.map(|enter| (enter, graph.nodes[enter].targets[0])) else {
                continue;
            };
            let mut target = if is_back { header } else { enter };
            if let Kind::Dispatch(variable) = graph.nodes[header].kind {
                let within = if is_back { inner.enter } else { outer.enter };
                target = graph.add(Kind::Set(variable, entry), graph.nodes[to].block, target, within);
                inner.members.extend(is_back.then_some(target));
            }
            graph.nodes[from].targets[index] = target;
        }
    }
}

/// The region's strongly connected components that have a cycle, without its own back edges: Tarjan's algorithm.
fn cycles(graph: &Graph, region: &Region, marks: &mut Arena<NodeId, Mark>) -> Vec<Vec<NodeId>> {
    let (mut cycles, mut stack, mut path, mut count) = (Vec::new(), Vec::new(), Vec::new(), 0);
    let is_inside = |node: NodeId| graph.nodes[node].within == region.enter && !graph.is_header(node);
    for &root in &region.members {
        path.extend((marks[root].number == 0).then_some((root, 0)));
        while let Some((node, next)) = path.pop() {
            if next == 0 {
                count += 1;
                marks[node] = Mark { number: count, lowest: count, is_on_stack: true, ..Mark::default() };
                stack.push(node);
            }
            if let Some(&target) = graph.nodes[node].targets.get(next) {
                path.push((node, next + 1));
                if is_inside(target) && marks[target].number == 0 {
                    path.push((target, 0));
                } else if is_inside(target) && marks[target].is_on_stack {
                    marks[node].lowest = marks[node].lowest.min(marks[target].number);
                }
                continue;
            }
            if let Some(&(parent, _)) = path.last() {
                marks[parent].lowest = marks[parent].lowest.min(marks[node].lowest);
            }
            if marks[node].lowest == marks[node].number {
                let start = stack.iter().rposition(|other| *other == node).unwrap_or(0);
                let is_cycle = stack.len() - start > 1 || is_inside(node) && graph.nodes[node].targets.contains(&node);
                let cycle = is_cycle.then_some(cycles.len() as u32);
                stack[start..].iter().for_each(|&it| (marks[it].is_on_stack, marks[it].cycle) = (false, cycle));
                cycles.extend(is_cycle.then(|| stack[start..].to_vec()));
                stack.truncate(start);
            }
        }
    }
    cycles
}
