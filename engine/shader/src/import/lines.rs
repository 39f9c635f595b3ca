//! Debug lines, from `OpLine` or from NonSemantic.Shader.DebugInfo.100.

use rustc_hash::FxHashMap;
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op as Core};

use super::words::{Binary, Raw, Word, text};
use crate::source::{SourceMap, Span};

const SET: &str = "NonSemantic.Shader.DebugInfo.100";
/// A file without its text is made of empty lines, up to this many for all files together.
const MOST_EMPTY_LINES: usize = 1 << 22;

/// For each file, by the id of its name, the addresses at which its lines start.
pub(super) struct Lines(FxHashMap<Word, Vec<u32>>);

fn debug_operands<'a>(binary: &Binary<'_>, raw: &Raw<'a>, op: Debug) -> Option<&'a [Word]> {
    let is_it = raw.op == Core::ExtInst && raw.operands[1] == op as u32 && binary.set_of(raw)? == SET;
    is_it.then(|| &raw.operands[2..])
}

/// The file and the line that an instruction says the next ones come from.
fn line_of(binary: &Binary<'_>, raw: &Raw<'_>) -> Option<(Word, usize)> {
    if raw.op == Core::Line {
        return Some((raw.operands[0], raw.operands[1] as usize));
    }
    let &[source, line, ..] = debug_operands(binary, raw, Debug::DebugLine)? else { return None };
    let file = debug_operands(binary, binary.definition(source)?, Debug::DebugSource)?.first()?;
    Some((*file, binary.definition(line).filter(|it| it.op == Core::Constant)?.operands[0] as usize))
}

impl Lines {
    pub fn new(binary: &Binary<'_>, sources: &mut SourceMap) -> Self {
        let string =
            |id: &Word| binary.definition(*id).filter(|it| it.op == Core::String).map(|it| text(it.operands).0);
        let (mut texts, mut latest) = (FxHashMap::<Word, String>::default(), 0);
        for raw in binary.declarations() {
            let more = match (raw.op, raw.operands, debug_operands(binary, raw, Debug::DebugSource)) {
                (Core::Source, [_, _, file, rest @ ..], _) => (*file, Some(text(rest).0)),
                (Core::SourceContinued, rest, _) => (latest, Some(text(rest).0)),
                (_, _, Some([file, content])) => (*file, string(content)),
                _ if let Some([content]) = debug_operands(binary, raw, Debug::DebugSourceContinued) => {
                    (latest, string(content))
                }
                _ => continue,
            };
            latest = more.0;
            texts.entry(latest).or_default().extend(more.1);
        }
        let mut last_lines = std::collections::BTreeMap::<Word, usize>::new();
        for (file, line) in binary.instructions.iter().filter_map(|raw| line_of(binary, raw)) {
            last_lines.entry(file).and_modify(|last| *last = line.max(*last)).or_insert(line);
        }
        let mut spare = MOST_EMPTY_LINES;
        let add = |(file, last_line): (Word, usize)| {
            let mut content = texts.remove(&file).unwrap_or_default();
            let missing = last_line.saturating_sub(content.lines().count());
            spare = spare.checked_sub(missing)?;
            content.extend(std::iter::repeat_n('\n', missing));
            // As if it were included, so that messages still name the module.
            let span = sources.add_file(string(&file)?.as_ref(), content.as_bytes(), Span { start: 1, end: 1 }).ok()?;
            let breaks = memchr::memchr_iter(b'\n', sources.buffer()[span.range()].as_bytes());
            Some((file, [span.start].into_iter().chain(breaks.map(|at| span.start + at as u32 + 1)).collect()))
        };
        Lines(last_lines.into_iter().filter_map(add).collect())
    }

    /// The place of the instructions that follow, if this one states it.
    pub fn span(&self, binary: &Binary<'_>, raw: &Raw<'_>) -> Option<Span> {
        let (file, line) = line_of(binary, raw)?;
        self.0.get(&file)?.get(line.checked_sub(1)?).map(|&start| Span { start, end: start })
    }
}
