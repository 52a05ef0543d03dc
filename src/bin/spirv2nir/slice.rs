//! Cuts a module down to what one entry point can reach.
//!
//! A translation takes time linear in the whole module, so translating each of many entry points would take quadratic
//! time. A slice leaves out the other entry points, and the functions, variables and scalar constants that only they
//! reach, with their execution modes, names and decorations. The frontend adds none of those to a shader unless it is
//! used, so the slice translates to the same IR. Types and all other declarations are in every slice.
//!
//! Most operands are not decoded: any word that equals an id counts as a use of it, which can only keep too much.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use spirv::{Op, StorageClass};

const HEADER_WORDS: usize = 5;

/// The words of one instruction or of a run of them, by their start and end.
type Span = (usize, usize);

/// An index of a module.
pub struct Slicer<'a> {
    words: &'a [u32],
    /// The spans that every slice keeps.
    shared: Vec<Span>,
    /// The `OpEntryPoint`s, by name.
    entry_points: HashMap<String, Vec<Span>>,
    /// The spans that a slice keeps only if it uses an id: its definition, execution modes, names and decorations.
    optional: HashMap<u32, Vec<Span>>,
}

impl<'a> Slicer<'a> {
    /// Gives `None` for a module whose instructions or functions are not in order.
    pub fn new(words: &'a [u32]) -> Option<Self> {
        let mut slicer =
            Slicer { words, shared: Vec::new(), entry_points: HashMap::new(), optional: HashMap::new() };
        let mut functions_start = HEADER_WORDS;
        for (op, operands, span) in instructions(words, HEADER_WORDS..words.len()) {
            match (op, owner(op, operands)) {
                (Some(Op::Function), _) => break,
                (Some(Op::EntryPoint), _) => {
                    slicer.entry_points.entry(text(operands.get(2..)?)).or_default().push(span)
                }
                (_, Some(id)) => slicer.optional.entry(id).or_default().push(span),
                (_, None) => slicer.shared.push(span),
            }
            functions_start = span.1;
        }
        // This comes before the functions are added, since no declaration needs one.
        let (mut shared, ids) = slicer.closure(&slicer.shared);
        slicer.optional.retain(|id, _| !ids.contains(id));
        shared.push((0, HEADER_WORDS));
        slicer.shared = joined(shared);
        slicer.add_functions(functions_start)?;
        Some(slicer)
    }

    /// Debug information between two functions goes with the second.
    fn add_functions(&mut self, mut start: usize) -> Option<()> {
        let mut open = None;
        for (op, operands, (_, end)) in instructions(self.words, start..self.words.len()) {
            match (op, open) {
                (Some(Op::Function), None) => open = Some(*operands.get(1)?),
                (Some(Op::FunctionEnd), Some(id)) => {
                    self.optional.entry(id).or_default().push((start, end));
                    (open, start) = (None, end);
                }
                (Some(Op::Line | Op::NoLine | Op::ExtInst), None) | (_, Some(_)) => {}
                (_, None) => return None,
            }
        }
        (start == self.words.len()).then_some(())
    }

    /// The words that every slice has.
    pub fn shared_words(&self) -> usize {
        self.shared.iter().map(|(start, end)| end - start).sum()
    }

    /// The module with only the entry points of this name.
    pub fn slice(&self, name: &str) -> Option<Vec<u32>> {
        let (mut spans, _) = self.closure(self.entry_points.get(name)?);
        spans.extend(&self.shared);
        Some(joined(spans).into_iter().flat_map(|(start, end)| &self.words[start..end]).copied().collect())
    }

    /// The `roots` with all the optional spans that they lead to, and the ids of those.
    fn closure(&self, roots: &[Span]) -> (Vec<Span>, HashSet<u32>) {
        let (mut spans, mut ids, mut next) = (roots.to_vec(), HashSet::new(), 0);
        while let Some(&(start, end)) = spans.get(next) {
            for (op, operands, _) in instructions(self.words, start..end) {
                for &id in possible_ids(op, operands) {
                    spans.extend(self.optional.get(&id).filter(|_| ids.insert(id)).into_iter().flatten());
                }
            }
            next += 1;
        }
        (spans, ids)
    }
}

/// The id that a declaration belongs to, if the declaration has no effect unless that id is used.
fn owner(op: Option<Op>, operands: &[u32]) -> Option<u32> {
    use StorageClass::{
        Input, Output, Private, PushConstant, StorageBuffer, Uniform, UniformConstant, Workgroup,
    };
    let position = match op? {
        Op::ExecutionMode
        | Op::ExecutionModeId
        | Op::Name
        | Op::Decorate
        | Op::DecorateId
        | Op::DecorateString => 0,
        Op::Constant => 1,
        // A ray payload is always kept, because an instruction may name it by its location and not by its id.
        Op::Variable => match StorageClass::from_u32(*operands.get(2)?)? {
            Input | Output | Private | PushConstant | StorageBuffer | Uniform | UniformConstant
            | Workgroup => 1,
            _ => return None,
        },
        _ => return None,
    };
    operands.get(position).copied()
}

/// The operands, without the commonest literals, which would often equal an id by chance.
fn possible_ids(op: Option<Op>, operands: &[u32]) -> &[u32] {
    let count = match op {
        Some(Op::ExecutionMode | Op::Decorate | Op::MemberDecorate | Op::MemberName | Op::Line) => 1,
        Some(Op::Constant) => 2,
        _ => operands.len(),
    };
    operands.get(..count).unwrap_or(operands)
}

/// The opcode, the operands and the span of each instruction, up to the first that is malformed.
fn instructions(words: &[u32], mut rest: Range<usize>) -> impl Iterator<Item = (Option<Op>, &[u32], Span)> {
    std::iter::from_fn(move || {
        let (start, first) = (rest.start, *words.get(rest.clone())?.first()?);
        rest.start += (first >> 16) as usize;
        Some((Op::from_u32(first & 0xffff), words.get(start + 1..rest.start)?, (start, rest.start)))
    })
}

/// The spans in order, with neighbours joined.
fn joined(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort();
    spans.dedup_by(|next, kept| {
        let touches = kept.1 == next.0;
        if touches {
            kept.1 = next.1;
        }
        touches
    });
    spans
}

fn text(words: &[u32]) -> String {
    let bytes: Vec<u8> =
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
