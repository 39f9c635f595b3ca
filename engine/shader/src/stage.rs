//! The pipeline stages that a shader can be written for.

use std::fmt;
use std::path::Path;

/// A programmable stage of a Vulkan pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Stage {
    /// `.vert`
    Vertex,
    /// `.tesc`
    TessellationControl,
    /// `.tese`
    TessellationEvaluation,
    /// `.geom`
    Geometry,
    /// `.task`
    Task,
    /// `.mesh`
    Mesh,
    /// `.frag`
    Fragment,
    /// `.comp`
    Compute,
    /// `.rgen`
    RayGeneration,
    /// `.rint`
    Intersection,
    /// `.rahit`
    AnyHit,
    /// `.rchit`
    ClosestHit,
    /// `.rmiss`
    Miss,
    /// `.rcall`
    Callable,
}

/// Each stage with its file extension, glslc's long name for it, and its name in messages.
pub(crate) const STAGES: [(Stage, &str, &str, &str); 14] = [
    (Stage::Vertex, "vert", "vertex", "vertex"),
    (Stage::TessellationControl, "tesc", "tesscontrol", "tessellation control"),
    (Stage::TessellationEvaluation, "tese", "tesseval", "tessellation evaluation"),
    (Stage::Geometry, "geom", "geometry", "geometry"),
    (Stage::Task, "task", "task", "task"),
    (Stage::Mesh, "mesh", "mesh", "mesh"),
    (Stage::Fragment, "frag", "fragment", "fragment"),
    (Stage::Compute, "comp", "compute", "compute"),
    (Stage::RayGeneration, "rgen", "raygen", "ray generation"),
    (Stage::Intersection, "rint", "intersect", "intersection"),
    (Stage::AnyHit, "rahit", "anyhit", "any-hit"),
    (Stage::ClosestHit, "rchit", "closest", "closest-hit"),
    (Stage::Miss, "rmiss", "miss", "miss"),
    (Stage::Callable, "rcall", "callable", "callable"),
];

impl Stage {
    /// The stage called `name`: a file extension (`frag`) or glslc's long name (`fragment`), in any letter case.
    pub fn from_name(name: &str) -> Option<Stage> {
        let matches = |word: &str| word.eq_ignore_ascii_case(name);
        STAGES.iter().find(|row| matches(row.1) || matches(row.2)).map(|row| row.0)
    }

    /// The stage that a file's extension names, as in `sky.frag` or `sky.frag.glsl`.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Stage> {
        let path = path.as_ref();
        let mut extension = path.extension()?;
        if extension.eq_ignore_ascii_case("glsl") {
            extension = Path::new(path.file_stem()?).extension()?;
        }
        STAGES.iter().find(|row| extension.eq_ignore_ascii_case(row.1)).map(|row| row.0)
    }

    /// The usual file extension, without the dot.
    pub fn extension(self) -> &'static str {
        STAGES[self as usize].1
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(STAGES[*self as usize].3)
    }
}

/// A set of stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stages(u16);

impl Stages {
    pub const ALL: Stages = Stages((1 << STAGES.len()) - 1);

    pub const fn of(stages: &[Stage]) -> Stages {
        let (mut bits, mut index) = (0, 0);
        while index < stages.len() {
            bits |= 1 << stages[index] as u16;
            index += 1;
        }
        Stages(bits)
    }

    pub const fn or(self, other: Stages) -> Stages {
        Stages(self.0 | other.0)
    }

    pub const fn contains(self, stage: Stage) -> bool {
        self.0 & (1 << stage as u16) != 0
    }
}

impl fmt::Display for Stages {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = STAGES.iter().filter(|row| self.contains(row.0)).map(|row| row.3).collect();
        match names.split_last() {
            Some((last, [])) => formatter.write_str(last),
            Some((last, rest)) => write!(formatter, "{} and {last}", rest.join(", ")),
            None => Ok(()),
        }
    }
}
