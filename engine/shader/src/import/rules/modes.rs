//! Execution modes.

use spirv::ExecutionMode::{self, *};

use crate::Stage::{self, *};
use crate::check::{DEPTHS, DERIVATIVES, INTERLOCKS, ORDERS, SPACINGS};
use crate::import::{Outcome, ensure, refuse};
use crate::ir::Module;

const INPUTS: &[ExecutionMode] =
    &[InputPoints, InputLines, InputLinesAdjacency, Triangles, InputTrianglesAdjacency, Quads, Isolines];
const OUTPUTS: &[ExecutionMode] =
    &[OutputPoints, OutputLineStrip, OutputTriangleStrip, OutputLinesEXT, OutputTrianglesEXT];

fn stages(mode: ExecutionMode) -> &'static [Stage] {
    match mode {
        Xfb => &[Vertex, TessellationControl, TessellationEvaluation, Geometry],
        Invocations | InputPoints | InputLines | InputLinesAdjacency | InputTrianglesAdjacency => &[Geometry],
        OutputLineStrip | OutputTriangleStrip => &[Geometry],
        Triangles => &[Geometry, TessellationControl, TessellationEvaluation],
        OutputPoints => &[Geometry, Mesh],
        OutputVertices => &[Geometry, TessellationControl, TessellationEvaluation, Mesh],
        OutputLinesEXT | OutputTrianglesEXT | OutputPrimitivesEXT => &[Mesh],
        PointMode | Quads | Isolines => &[TessellationControl, TessellationEvaluation],
        _ if SPACINGS.contains(&mode) || ORDERS.contains(&mode) => &[TessellationControl, TessellationEvaluation],
        _ if DERIVATIVES.contains(&mode) => &[Compute, Task, Mesh],
        _ => &[Fragment],
    }
}

pub(super) fn check(module: &Module) -> Outcome {
    for (index, &(mode, operand)) in module.modes.iter().enumerate() {
        let group = [INPUTS, OUTPUTS, SPACINGS, ORDERS, DEPTHS, DERIVATIVES, INTERLOCKS];
        let rivals = group.into_iter().find(|group| group.contains(&mode)).unwrap_or_default();
        if !stages(mode).contains(&module.stage) {
            return refuse(format!("the execution mode {mode:?} does not apply to {} shaders", module.stage));
        } else if let Some((other, _)) = module.modes[..index].iter().find(|it| it.0 == mode || rivals.contains(&it.0))
        {
            return refuse(format!("the execution mode {mode:?} comes after {other:?}"));
        } else if operand == Some(0) && (mode, module.stage) != (OutputVertices, Geometry) {
            return refuse(format!("{mode:?} must be at least 1"));
        }
    }
    let needed: &[&[ExecutionMode]] = match module.stage {
        Fragment => &[&[OriginUpperLeft]],
        Geometry => &[INPUTS, OUTPUTS],
        Mesh => &[OUTPUTS, &[OutputVertices], &[OutputPrimitivesEXT]],
        _ => &[],
    };
    if let Some(group) = needed.iter().find(|group| !group.iter().any(|&mode| module.has_mode(mode))) {
        return refuse(format!("a {} shader needs an execution mode such as {:?}", module.stage, group[0]));
    }
    let Some(size) = crate::reflect::workgroup_size(module) else { return Ok(()) };
    let [x, y, z] = size.map(|it| u128::from(it.size));
    ensure(x * y * z > 0, "the workgroup is empty")?;
    ensure(!module.has_mode(DerivativeGroupQuadsKHR) || (x | y) % 2 == 0, "quads need an even width and height")?;
    ensure(!module.has_mode(DerivativeGroupLinearKHR) || x * y * z % 4 == 0, "derivatives need groups of four")
}
