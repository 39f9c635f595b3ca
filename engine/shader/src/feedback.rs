//! Transform feedback: a layout that is given from outside, and what a module captures.

use spirv::{ExecutionMode, StorageClass};

use crate::Stage;
use crate::ir::layout::round_up;
use crate::ir::{Decorations, GlobalId, Module, Number, Type, TypeKind, Types};
use crate::names::{Names, Symbol};
use crate::reflect::{self, CapturedBuffer, CapturedOutput};

/// How many buffers transform feedback can fill at once.
pub const FEEDBACK_BUFFERS: usize = 4;
/// As for `xfb_stride`.
const LONGEST_STRIDE: u32 = (1 << 14) - 4;

/// What transform feedback writes to one buffer for each vertex: see [`Options::feedback`](crate::Options::feedback).
///
/// Outputs follow each other in the order that they are added, each aligned to its largest scalar.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct FeedbackBuffer {
    entries: Vec<Entry>,
    stride: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Entry {
    Named(String),
    At(u32),
    Gap(u32),
}

impl FeedbackBuffer {
    /// A buffer to which nothing is written.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an output by its name: `speed`, `gl_Position`, or `block.member` with the block's or its instance's name.
    pub fn output(self, name: impl Into<String>) -> Self {
        self.with(Entry::Named(name.into()))
    }

    /// Adds the outputs that start at a location, in the order of their components.
    pub fn location(self, location: u32) -> Self {
        self.with(Entry::At(location))
    }

    /// Leaves some bytes as they are.
    pub fn skip(self, bytes: u32) -> Self {
        self.with(Entry::Gap(bytes))
    }

    /// Sets the bytes from one vertex to the next. Without it they follow each other closely.
    pub fn stride(mut self, bytes: u32) -> Self {
        self.stride = Some(bytes);
        self
    }

    fn with(mut self, entry: Entry) -> Self {
        self.entries.push(entry);
        self
    }
}

/// Size and alignment in a feedback buffer. Sizes saturate.
pub(crate) fn captured_size(types: &Types, ty: Type) -> (u32, u32) {
    match (types.kind(ty), ty.scalar()) {
        (_, Some(scalar)) => (scalar.size() * ty.rows() * ty.columns(), scalar.size()),
        (TypeKind::Array { element, length, .. }, _) => {
            let (size, alignment) = captured_size(types, element);
            (size.saturating_mul(length.get().unwrap_or(0)), alignment)
        }
        (TypeKind::Struct(id), _) => {
            let parts = types[id].members.iter().map(|member| captured_size(types, member.ty));
            let (end, largest) = parts.fold((0, 1), |(end, largest), (size, alignment)| {
                (round_up(end, alignment).saturating_add(size), alignment.max(largest))
            });
            (round_up(end, largest), largest)
        }
        _ => (8, 8),
    }
}

/// An output that is not a block, or a member of one that is.
struct Output {
    global: GlobalId,
    member: Option<usize>,
    /// The first is the one in reflection.
    names: Vec<String>,
    ty: Type,
    /// With those that it has from its block.
    decorations: Decorations,
    /// Each element of an array of blocks goes to a buffer of its own.
    buffers: u32,
}

fn outputs(module: &Module, names: &Names) -> Vec<Output> {
    let (types, mut all) = (&module.types, Vec::new());
    for (id, global) in module.globals.iter().filter(|(_, global)| global.storage == StorageClass::Output) {
        let (own, decorations) = (names.text(global.name), global.decorations);
        let Some(block) = types.as_block(global.ty).map(|block| &types[block]) else {
            all.push(Output {
                global: id,
                member: None,
                names: vec![own.into()],
                ty: global.ty,
                decorations,
                buffers: 1,
            });
            continue;
        };
        let arrays = std::iter::successors(types.as_array(global.ty), |(element, _)| types.as_array(*element));
        let buffers = arrays.fold(1, |count: u32, (_, length)| count.saturating_mul(length.get().unwrap_or(1)));
        let mut location = decorations.get(Number::Location);
        for (index, member) in block.members.iter().enumerate() {
            let (name, mut merged) = (names.text(member.name), member.decorations);
            location = merged.get(Number::Location).or(location);
            merged.set(Number::Location, location);
            location = location.map(|first| first.saturating_add(types.locations(member.ty)));
            for number in [Number::XfbBuffer, Number::XfbStride, Number::Stream] {
                merged.set(number, merged.get(number).or(decorations.get(number)));
            }
            let [instance, of_block] = [own, names.text(block.name)].map(|outer| format!("{outer}.{name}"));
            let names = match () {
                () if merged.builtin.is_some() => vec![name.into()],
                () if global.name == Symbol::EMPTY => vec![of_block, name.into()],
                () => vec![instance, of_block],
            };
            all.push(Output { global: id, member: Some(index), names, ty: member.ty, decorations: merged, buffers });
        }
    }
    all
}

/// In the order of their numbers.
pub(crate) fn captured(module: &Module, names: &Names) -> Vec<CapturedBuffer> {
    if !module.has_mode(ExecutionMode::Xfb) {
        return Vec::new();
    }
    let mut buffers: [Option<CapturedBuffer>; FEEDBACK_BUFFERS] = Default::default();
    for Output { names: known, ty, decorations, buffers: count, .. } in outputs(module, names) {
        let Some(offset) = decorations.get(Number::XfbOffset) else { continue };
        let [first, stride, stream] =
            [Number::XfbBuffer, Number::XfbStride, Number::Stream].map(|it| decorations.get(it).unwrap_or(0));
        let (size, data_type) = (captured_size(&module.types, ty).0, reflect::data_type(module, names, ty));
        for (index, buffer) in (0..).zip(&mut buffers).skip(first as usize).take(count as usize) {
            let outputs =
                &mut buffer.get_or_insert(CapturedBuffer { index, stride, stream, outputs: Vec::new() }).outputs;
            outputs.push(CapturedOutput { name: known[0].clone(), offset, size, data_type: data_type.clone() });
            outputs.sort_by_key(|output| output.offset);
        }
    }
    buffers.into_iter().flatten().collect()
}

/// Puts `layout` in the place of the module's own, if its stage can be the last before rasterisation.
pub(crate) fn apply(module: &mut Module, names: &Names, layout: &[FeedbackBuffer]) -> Result<(), String> {
    if layout.is_empty() || !matches!(module.stage, Stage::Vertex | Stage::TessellationEvaluation | Stage::Geometry) {
        return Ok(());
    } else if layout.len() > FEEDBACK_BUFFERS {
        return Err(format!("it has {} buffers, but at most {FEEDBACK_BUFFERS} are allowed", layout.len()));
    }
    let outputs = outputs(module, names);
    for output in &outputs {
        for member in [None, output.member] {
            let decorations = decorations_of(module, output.global, member);
            [Number::XfbBuffer, Number::XfbStride, Number::XfbOffset]
                .into_iter()
                .for_each(|it| _ = decorations.take(it));
        }
    }
    for (index, buffer) in (0..).zip(layout) {
        fill(module, &outputs, index, buffer).map_err(|fault| format!("in buffer {index}, {fault}"))?;
    }
    if !module.has_mode(ExecutionMode::Xfb) {
        module.modes.push((ExecutionMode::Xfb, None));
    }
    Ok(())
}

fn decorations_of(module: &mut Module, global: GlobalId, member: Option<usize>) -> &mut Decorations {
    match module.types.as_block(module.globals[global].ty).zip(member) {
        Some((block, member)) => &mut module.types[block].members[member].decorations,
        None => &mut module.globals[global].decorations,
    }
}

fn fill(module: &mut Module, outputs: &[Output], index: u32, buffer: &FeedbackBuffer) -> Result<(), String> {
    let (mut end, mut largest, mut placed) = (0u32, 4, Vec::<&Output>::new());
    for entry in &buffer.entries {
        if let Entry::Gap(bytes) = entry {
            end = end.saturating_add(*bytes);
        }
        for output in chosen(outputs, entry)? {
            let (name, stream) = (&output.names[0], |it: &Output| it.decorations.get(Number::Stream).unwrap_or(0));
            let (size, alignment) = captured_size(&module.types, output.ty);
            if decorations_of(module, output.global, output.member).has(Number::XfbOffset) {
                return Err(format!("`{name}` is captured a second time"));
            } else if module.globals[output.global].decorations.get(Number::XfbBuffer).is_some_and(|it| it != index) {
                return Err(format!("`{name}` is in a block that goes to another buffer"));
            } else if output.buffers > 1 || alignment < 4 {
                return Err(format!("`{name}` is in an array of blocks, or has fewer than 32 bits"));
            } else if let Some(other) = placed.first().filter(|other| stream(other) != stream(output)) {
                return Err(format!("`{name}` is in another stream than `{}`", other.names[0]));
            }
            let offset = round_up(end, alignment);
            (end, largest) = (offset.saturating_add(size), largest.max(alignment));
            decorations_of(module, output.global, output.member).set(Number::XfbOffset, offset);
            module.globals[output.global].decorations.set(Number::XfbBuffer, index);
            placed.push(output);
        }
    }
    let stride = buffer.stride.unwrap_or(round_up(end, largest));
    if stride < end || stride > LONGEST_STRIDE || !stride.is_multiple_of(largest) {
        return Err(format!(
            "the stride is {stride}, and must be a multiple of {largest} from {end} to {LONGEST_STRIDE}"
        ));
    }
    placed.iter().for_each(|output| module.globals[output.global].decorations.set(Number::XfbStride, stride));
    Ok(())
}

fn chosen<'a>(outputs: &'a [Output], entry: &Entry) -> Result<Vec<&'a Output>, String> {
    let (mut found, wanted): (Vec<_>, _) = match entry {
        Entry::Gap(_) => return Ok(Vec::new()),
        Entry::Named(name) => {
            (outputs.iter().filter(|it| it.names.contains(name)).take(1).collect(), format!("`{name}`"))
        }
        Entry::At(location) => {
            let is_there = |output: &&Output| output.decorations.get(Number::Location) == Some(*location);
            (outputs.iter().filter(is_there).collect(), format!("at location {location}"))
        }
    };
    found.sort_by_key(|output| output.decorations.get(Number::Component).unwrap_or(0));
    if found.is_empty() {
        let known: Vec<_> = outputs.iter().map(|output| format!("`{}`", output.names[0])).collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        return Err(format!("there is no output {wanted}; the shader has {known}"));
    }
    Ok(found)
}
