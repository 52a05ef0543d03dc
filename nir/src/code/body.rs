//! A function's instructions, as one doubly linked list whose nodes lie in a vector.
//!
//! An instruction's handle is its index in the vector, so moving or removing it changes no handle. A removed
//! instruction keeps its room until the body is compacted.

use super::NewInstr;
use super::exactness::InstrSet;
use super::record::{Class, Record};
use super::rewrite::DeferredRewrite;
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
    pub(super) records: Vec<Record>,
    /// How many of the records are out of the list.
    pub(super) removed: usize,
    /// The operands that do not fit in their records.
    pub(super) pool: Vec<u32>,
    /// The location of the records from each index on. Empty unless locations are kept.
    pub(super) locations: Vec<(u32, Location)>,
    /// The instructions that are only [provisionally exact](super::exactness).
    pub(super) provisional: InstrSet,
    pub(super) rewrite: DeferredRewrite,
    /// The shader's own intrinsics, as they were when a builder last took the body or built one of them.
    pub(crate) custom_intrinsics: DeclaredIntrinsics,
}

/// The pool is given room for one word for this many instructions.
const INSTRS_PER_POOL_WORD: usize = 2;

// Storage.
impl Body {
    /// Adds the two ends of the list, unless they are there. A body that is never built allocates nothing.
    #[inline]
    pub(crate) fn open(&mut self) {
        if self.records.is_empty() {
            let end = |marker| {
                let NewInstr(mut record) = NewInstr::marker(marker, 0, []);
                (record.prev, record.next) = (Instr::START.0, Instr::END.0);
                record
            };
            self.records.extend([end(Marker::Start), end(Marker::End)]);
        }
    }

    /// Allocates room for this many instructions, unless the body has been opened.
    #[inline]
    pub(crate) fn preallocate(&mut self, instructions: usize) {
        if self.records.is_empty() {
            self.records = Vec::with_capacity(instructions);
            self.pool = Vec::with_capacity(instructions / INSTRS_PER_POOL_WORD);
        }
    }

    /// Makes room for this many more instructions.
    pub(crate) fn reserve(&mut self, instructions: usize) {
        self.records.reserve(instructions);
        self.pool.reserve(instructions / INSTRS_PER_POOL_WORD);
    }

    /// Frees unused room, if there is enough of it to be worth a reallocation.
    #[inline]
    pub(crate) fn trim(&mut self) {
        const MAX_SPARE_RECORDS: usize = 512;
        if self.records.capacity() - self.records.len() > MAX_SPARE_RECORDS {
            self.records.shrink_to_fit();
            self.pool.shrink_to_fit();
        }
    }

    /// The room that long operand lists take, such as those of phis with many edges, counted in instructions.
    pub(crate) fn extra_operand_size(&self) -> usize {
        size_of_val(&self.pool[..]) / size_of::<Record>()
    }

    /// The handles of all instructions and markers, removed ones too, in the order in which they were made.
    #[inline]
    pub(crate) fn handles(&self) -> impl Iterator<Item = Instr> + use<> {
        (0..self.records.len() as u32).map(Instr)
    }

    #[inline]
    pub(super) fn record(&self, instr: Instr) -> &Record {
        &self.records[instr.index()]
    }

    /// The stored sources and the attributes of an instruction.
    #[inline(always)]
    pub(super) fn operands(&self, instr: Instr) -> (&[u32], &[u32]) {
        self.record(instr).operands(&self.pool)
    }
}

impl Body {
    /// A number above the `index` of every instruction and value.
    #[inline]
    pub fn bound(&self) -> usize {
        self.records.len().max(Instr::FIRST.index())
    }

    /// All instructions and markers in no order, removed ones too. It is quicker than a walk along the list.
    #[inline]
    pub(crate) fn unordered(&self) -> impl Iterator<Item = super::InstrRef<'_>> {
        self.records.iter().map(|record| super::InstrRef { body: self, record })
    }

    /// Whether any instruction passes a test. A pass can ask that before it starts.
    #[inline]
    pub(crate) fn has_any(&self, test: impl Fn(super::InstrRef<'_>) -> bool) -> bool {
        self.unordered().any(test)
    }

    /// The number of instructions and markers in the list.
    #[inline]
    pub(crate) fn live_count(&self) -> usize {
        self.records.len().saturating_sub(self.removed)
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
    #[inline]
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

    /// Whether any instruction has a location.
    #[inline]
    pub(crate) fn has_locations(&self) -> bool {
        !self.locations.is_empty()
    }

    /// The locations of all instructions, for changing them in place.
    pub(crate) fn locations_mut(&mut self) -> impl Iterator<Item = &mut Location> {
        self.locations.iter_mut().map(|(_, location)| location)
    }

    /// Gives the instructions that are made from now on this location.
    pub(crate) fn start_location(&mut self, location: Location) {
        self.start_location_at(self.records.len() as u32, location);
    }

    /// Gives the records from the index `first` on this location. No later run may have been started.
    pub(super) fn start_location_at(&mut self, first: u32, location: Location) {
        self.locations.pop_if(|last| last.0 == first);
        if self.locations.last().map_or(Location::default(), |last| last.1) != location {
            self.locations.push((first, location));
        }
    }

    /// Adds an instruction to the list, before `before`.
    #[inline(always)]
    pub(crate) fn insert(&mut self, NewInstr(mut record): NewInstr, before: Instr) -> Instr {
        let index = self.records.len() as u32;
        record.next = before.0;
        record.prev = std::mem::replace(&mut self.records[before.index()].prev, index);
        self.records[record.prev as usize].next = index;
        self.records.push(record);
        Instr(index)
    }

    /// Puts a new instruction in the place of an old one, whose handle and uses it takes over.
    #[inline]
    pub(crate) fn overwrite(&mut self, instr: Instr, NewInstr(mut record): NewInstr) {
        let old = &mut self.records[instr.index()];
        (record.prev, record.next) = (old.prev, old.next);
        *old = record;
    }

    /// Takes an instruction out of the list. It must be in the list, and no builder's cursor may be before it.
    #[inline]
    pub(crate) fn remove(&mut self, instr: Instr) {
        self.take_out(instr, Class::Removed, 0);
    }

    /// Makes an instruction a removed one, or one that is replaced by `target`.
    #[inline]
    pub(super) fn take_out(&mut self, instr: Instr, class: Class, target: u32) {
        Record::take_out(&mut self.records, instr.index(), class, target);
        self.removed += 1;
    }

    /// Moves the run from `first` to `last` before `before`, which lies outside it.
    #[inline]
    pub(crate) fn move_run(&mut self, first: Instr, last: Instr, before: Instr) {
        let (prev, next) = (self.record(first).prev, self.record(last).next);
        self.records[prev as usize].next = next;
        self.records[next as usize].prev = prev;
        self.link(first, last, before);
    }

    /// Links a run that is not in the list in before `before`.
    #[inline]
    pub(super) fn link(&mut self, first: Instr, last: Instr, before: Instr) {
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
