//! A function's instructions, as one linked list in a vector.

use super::record::{Class, Head, Record};
use crate::ops::intrinsic::DeclaredIntrinsics;
use crate::{Instr, Marker, Name, Shape, Value};

record! {
    /// Where an instruction came from.
    #[derive(Default)]
    pub struct Location {
        /// The source file, or [`Name::NONE`].
        file / with_file: Name,
        /// The line, from 1, or 0 if unknown.
        line / with_line: u32,
        /// The column, or 0 if unknown.
        column / with_column: u32,
        /// The byte offset of the instruction in the input module, or 0 if unknown.
        input_offset / with_input_offset: u32,
    }
}

/// The code of a function.
///
/// Instructions form one list in which every definition comes before its uses, except for what a loop
/// carries back to its phis. [`Marker`]s in the list open and close ifs and loops, so a pass needs no
/// recursion, and splitting or joining blocks moves nothing.
///
/// ```
/// # use nir::*;
/// # let mut shader = Shader::new(Stage::Compute);
/// # let function = shader.add_function(Function::new(&[Shape::BOOL]));
/// let mut b = shader.builder(function);
/// let is_done = b.param(0);
/// b.push_if(is_done);
/// b.jump(Jump::Return);
/// drop(b);
///
/// let body = shader.function(function).body();
/// let list = body.instrs().map(|instr| match body.kind(instr) {
///     InstrKind::Marker(marker) => marker.name(),
///     InstrKind::Jump(jump) => jump.name(),
///     _ => "value",
/// });
/// assert!(list.eq(["value", "if", "return", "else", "endif"]));
///
/// let tree: Vec<CfNode> = body.nodes().collect();
/// let [CfNode::Block(_), CfNode::If(node), CfNode::Block(_)] = tree[..] else { panic!() };
/// assert_eq!(body.condition(node), is_done);
/// assert_eq!(body.nodes_after(node.else_marker()).count(), 1);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// Empty, or starts with the records of [`Instr::START`] and [`Instr::END`].
    pub(crate) records: Vec<Record>,
    pub(crate) pool: Vec<u32>,
    /// The location of the records from each index on. Empty unless locations are kept.
    pub(crate) locations: Vec<(u32, Location)>,
    /// Whether a source may name a [`Class::Forward`] record. Never so outside a builder.
    pub(crate) has_forwards: bool,
    /// The shader's own intrinsics, as they were when a builder last took the body or built one of them.
    pub(crate) custom_intrinsics: DeclaredIntrinsics,
}

impl Body {
    /// Adds the two ends of the list, unless they are there.
    #[inline]
    pub(crate) fn open(&mut self) {
        if self.records.is_empty() {
            let end = |marker: Marker| {
                let head = Head::new(Class::Marker, marker as u16, Shape::NONE);
                let mut record = Record::inline(head, [0; 4], 0, 0);
                (record.prev, record.next) = (Instr::START.0, Instr::END.0);
                record
            };
            self.records.extend([end(Marker::Start), end(Marker::End)]);
        }
    }

    #[inline(always)]
    pub(crate) fn record(&self, instr: Instr) -> &Record {
        &self.records[instr.index()]
    }

    /// The raw sources and the attributes of an instruction.
    #[inline(always)]
    pub(crate) fn operands(&self, instr: Instr) -> (&[u32], &[u32]) {
        self.record(instr).operands(&self.pool)
    }

    /// The value that a raw source means.
    #[inline(always)]
    pub(crate) fn resolve(&self, mut source: u32) -> Value {
        while self.has_forwards && self.records[source as usize].class == Class::Forward {
            source = self.records[source as usize].words[0];
        }
        Value(source)
    }

    /// The value that now stands for one that [`Builder::replace`](crate::Builder::replace) may have replaced.
    #[inline]
    pub fn current(&self, value: Value) -> Value {
        self.resolve(value.0)
    }

    /// A number above the `index` of every instruction and value.
    #[inline]
    pub fn bound(&self) -> usize {
        self.records.len().max(2)
    }

    /// Whether the instruction exists and is still in the list.
    #[inline]
    pub fn contains(&self, instr: Instr) -> bool {
        self.records.get(instr.index()).is_some_and(Record::is_live)
    }

    /// All instructions and markers in order, without [`Instr::START`] and [`Instr::END`].
    #[inline]
    pub fn instrs(&self) -> Instrs<'_> {
        self.instrs_between(Instr::START, Instr::END)
    }

    /// The instructions and markers after `after` and before `before`, which must come later.
    #[inline]
    pub fn instrs_between(&self, after: Instr, before: Instr) -> Instrs<'_> {
        Instrs { body: self, after, before }
    }

    /// The next instruction or marker, which is [`Instr::END`] at the end. It works from a removed one too.
    #[inline]
    pub fn next(&self, instr: Instr) -> Instr {
        let mut at = instr.0;
        while let Some(record) = self.records.get(at as usize) {
            at = record.next;
            if self.records[at as usize].is_live() {
                return Instr(at);
            }
        }
        Instr::END
    }

    /// The previous instruction or marker, which is [`Instr::START`] at the start.
    #[inline]
    pub fn prev(&self, instr: Instr) -> Instr {
        self.records.get(instr.index()).map_or(Instr::START, |record| Instr(record.prev))
    }

    /// The shape of a value.
    #[inline]
    pub fn shape(&self, value: Value) -> Shape {
        self.records[value.index()].shape
    }

    /// The value that an instruction gives, if any.
    #[inline]
    pub fn result(&self, instr: Instr) -> Option<Value> {
        (self.record(instr).shape != Shape::NONE).then_some(Value(instr.0))
    }

    /// The values that an instruction reads, whatever its kind. An if's marker reads its condition.
    #[inline(always)]
    pub fn sources(
        &self,
        instr: Instr,
    ) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + '_ {
        self.operands(instr).0.iter().map(|&source| self.resolve(source))
    }

    /// Where an instruction came from, if that was kept.
    pub fn location(&self, instr: Instr) -> Option<Location> {
        let runs = self.locations.partition_point(|&(first, _)| first <= instr.0);
        Some(self.locations[runs.checked_sub(1)?].1).filter(|location| *location != Location::default())
    }

    /// Gives the records that are made from now on this location.
    pub(crate) fn start_location(&mut self, location: Location) {
        let first = self.records.len() as u32;
        self.locations.pop_if(|last| last.0 == first);
        if self.locations.last().map_or(Location::default(), |last| last.1) != location {
            self.locations.push((first, location));
        }
    }

    /// Links a record in before `before`.
    #[inline(always)]
    pub(crate) fn insert(&mut self, mut record: Record, before: Instr) -> Instr {
        let index = self.records.len() as u32;
        record.next = before.0;
        record.prev = std::mem::replace(&mut self.records[before.index()].prev, index);
        self.records[record.prev as usize].next = index;
        self.records.push(record);
        Instr(index)
    }

    /// Takes the run from `first` to `last` out of the list. Its own links stay.
    #[inline]
    pub(crate) fn unlink(&mut self, first: Instr, last: Instr) {
        let (prev, next) = (self.record(first).prev, self.record(last).next);
        self.records[prev as usize].next = next;
        self.records[next as usize].prev = prev;
    }

    /// Takes an instruction out of the list, and makes it a removed or a forwarded record.
    #[inline(always)]
    pub(crate) fn retire(&mut self, instr: Instr, class: Class, target: u32) {
        Record::take_out(&mut self.records, instr.index(), class, target);
    }

    /// Links the run from `first` to `last` in before `before`.
    #[inline]
    pub(crate) fn link(&mut self, first: Instr, last: Instr, before: Instr) {
        let prev = std::mem::replace(&mut self.records[before.index()].prev, last.0);
        self.records[prev as usize].next = first.0;
        self.records[first.index()].prev = prev;
        self.records[last.index()].next = before.0;
    }
}

/// An iterator over a run of instructions.
#[derive(Clone, Debug)]
pub struct Instrs<'a> {
    body: &'a Body,
    after: Instr,
    before: Instr,
}

impl Iterator for Instrs<'_> {
    type Item = Instr;

    #[inline]
    fn next(&mut self) -> Option<Instr> {
        let next = Instr(self.body.records.get(self.after.index())?.next);
        if next == self.before || next == Instr::END {
            return None;
        }
        self.after = next;
        Some(next)
    }
}

impl DoubleEndedIterator for Instrs<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Instr> {
        let prev = self.body.prev(self.before);
        if prev == self.after || prev == Instr::START {
            return None;
        }
        self.before = prev;
        Some(prev)
    }
}
