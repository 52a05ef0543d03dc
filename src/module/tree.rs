//! Aggregate values as immutable trees that share their parts.
//!
//! The IR has no aggregate values, so the frontend keeps each as a tree whose *leaves* are SSA values or constants,
//! like vtn's `vtn_ssa_value`. A tree does not know its type: the caller passes each aggregate's length.
//!
//! A node has at most 32 children, and a longer aggregate is a trie of such nodes. Replacing element 40 of 100
//! copies the root's 4 children and the 32 of its second child, and shares the other three runs with the original.
//! A null, undefined or replicated aggregate is a single node, however large its type.

use bumpalo::Bump;
use nir::{Literal, Shape, Value};

use crate::arena::ArenaVec;

/// A [`Node`] packed into one word: a tag in the low bits, and an index above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tree(u32);

/// A tree's root, unpacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    Undef,
    Null,
    /// A value of the current function.
    Value(Value),
    /// A constant scalar or vector, by the index of its first component.
    Literal(u32),
    /// An aggregate, by the index of its first child.
    Parts(u32),
    /// An aggregate or a cooperative matrix whose parts are all the tree at this index.
    Splat(u32),
    /// A pointer to the global variable with this id.
    Global(u32),
}

const TAG_BITS: u32 = 3;
const FAN_OUT_BITS: u32 = 5;
const FAN_OUT: usize = 1 << FAN_OUT_BITS;

impl Tree {
    pub(crate) const UNDEF: Self = Self::new(Node::Undef);
    pub(crate) const NULL: Self = Self::new(Node::Null);
    /// Indices and ids in a tree are below this.
    pub(crate) const MAX_INDEX: u32 = 1 << (32 - TAG_BITS);

    pub(crate) const fn new(node: Node) -> Self {
        let (tag, index) = match node {
            Node::Undef => (0, 0),
            Node::Null => (1, 0),
            Node::Value(value) => (2, value.index() as u32),
            Node::Literal(index) => (3, index),
            Node::Parts(index) => (4, index),
            Node::Splat(index) => (5, index),
            Node::Global(id) => (6, id),
        };
        Self(index << TAG_BITS | tag)
    }

    pub(crate) const fn node(self) -> Node {
        let index = self.0 >> TAG_BITS;
        match self.0 % (1 << TAG_BITS) {
            0 => Node::Undef,
            1 => Node::Null,
            2 => Node::Value(Value::from_index(index as usize)),
            3 => Node::Literal(index),
            4 => Node::Parts(index),
            5 => Node::Splat(index),
            _ => Node::Global(index),
        }
    }

    /// The index in this node, if it is the same variant as `like`.
    const fn index_if(self, like: Node) -> Option<u32> {
        if (self.0 ^ Self::new(like).0).is_multiple_of(1 << TAG_BITS) {
            Some(self.0 >> TAG_BITS)
        } else {
            None
        }
    }

    pub(crate) const fn from_word(word: u32) -> Self {
        Self(word)
    }

    pub(crate) const fn to_word(self) -> u32 {
        self.0
    }
}

impl From<Value> for Tree {
    fn from(value: Value) -> Self {
        Self::new(Node::Value(value))
    }
}

/// The storage of all trees. Nothing in it is ever changed or freed, so a [`Tree`] stays valid.
pub(crate) struct Trees<'a> {
    children: ArenaVec<'a, Tree>,
    components: ArenaVec<'a, u64>,
    /// A stack of the parts of aggregates that are being put together.
    pending: ArenaVec<'a, Tree>,
}

/// How far to shift an index to choose among the children of an aggregate's root.
#[inline]
fn root_shift(length: u32) -> u32 {
    if length as usize <= FAN_OUT { 0 } else { (length - 1).ilog2() / FAN_OUT_BITS * FAN_OUT_BITS }
}

impl<'a> Trees<'a> {
    pub(crate) fn new(ids: usize, arena: &'a Bump) -> Self {
        Self {
            children: super::table_for(ids, arena),
            components: super::table_for(2 * ids, arena),
            pending: super::table_for(0, arena),
        }
    }

    /// A constant with these components, whose bits are zero-extended.
    #[inline]
    pub(crate) fn add_literal(&mut self, components: impl IntoIterator<Item = u64>) -> Tree {
        let first = self.components.len() as u32;
        for bits in components {
            self.components.push(bits);
        }
        Tree::new(Node::Literal(first))
    }

    /// One component of a constant scalar or vector. An undefined one reads as 0.
    #[inline]
    pub(crate) fn component(&self, tree: Tree, component: u8) -> Option<u64> {
        match tree.node() {
            Node::Literal(first) => self.components.get(first as usize + usize::from(component)).copied(),
            Node::Null | Node::Undef => Some(0),
            _ => None,
        }
    }

    /// The first component of a tree, if it is a literal.
    pub(crate) fn scalar_literal(&self, tree: Tree) -> Option<u64> {
        self.components.get(tree.index_if(Node::Literal(0))? as usize).copied()
    }

    /// Reads the parts of an aggregate of at most [`FAN_OUT`] parts, and returns whether they are all SSA values.
    pub(crate) fn read_values(&self, tree: Tree, values: &mut [Value]) -> bool {
        let Node::Parts(first) = tree.node() else { return false };
        let Some(parts) = self.children.get(first as usize..first as usize + values.len()) else {
            return false;
        };
        parts.iter().zip(values).all(|(part, slot)| {
            let Node::Value(value) = part.node() else { return false };
            *slot = value;
            true
        })
    }

    /// The components of a literal of this shape.
    #[inline]
    pub(crate) fn components(&self, tree: Tree, shape: Shape) -> Option<&[u64]> {
        let Node::Literal(first) = tree.node() else { return None };
        self.components
            .get(first as usize..)?
            .get(..shape.components().into())
            .filter(|found| !found.is_empty())
    }

    /// A constant scalar or vector of this shape.
    #[inline]
    pub(crate) fn literal(&self, tree: Tree, shape: Shape) -> Option<Literal> {
        self.component(tree, 0).filter(|_| shape.is_bits())?;
        Some(Literal::new(shape, (0..shape.components()).map(|at| self.component(tree, at).unwrap_or(0))))
    }

    /// An aggregate whose parts are all `part`.
    pub(crate) fn add_splat(&mut self, part: Tree) -> Tree {
        self.children.push(part);
        Tree::new(Node::Splat(self.children.len() as u32 - 1))
    }

    /// An aggregate of at most [`FAN_OUT`] values.
    pub(crate) fn add_values(&mut self, values: &[Value]) -> Tree {
        let tree = self.next_parts();
        for &value in values {
            self.push_part(value);
        }
        tree
    }

    /// The aggregate of the values, at most [`FAN_OUT`], that are passed to [`push_part`](Self::push_part) next.
    pub(crate) fn next_parts(&self) -> Tree {
        Tree::new(Node::Parts(self.children.len() as u32))
    }

    pub(crate) fn push_part(&mut self, value: Value) {
        self.children.push(value.into());
    }

    /// The height of the stack of pending parts, to pass to [`finish`](Self::finish) later.
    pub(crate) fn pending_count(&self) -> usize {
        self.pending.len()
    }

    /// Pushes the next part of an aggregate that is being built.
    pub(crate) fn push_pending(&mut self, part: Tree) {
        self.pending.push(part);
    }

    /// Pops the pending parts from `start` on, and returns their aggregate.
    #[inline]
    pub(crate) fn finish(&mut self, start: usize) -> Tree {
        let mut first = self.children.len();
        for &part in &self.pending[start..] {
            self.children.push(part);
        }
        // A long aggregate gets levels of inner nodes, until one node can hold the top level.
        self.pending.truncate(start);
        while self.children.len() - first > FAN_OUT {
            let level = first..self.children.len();
            first = level.end;
            self.children.extend(level.step_by(FAN_OUT).map(|run| Tree::new(Node::Parts(run as u32))));
        }
        Tree::new(Node::Parts(first as u32))
    }

    /// The part at `index` of an aggregate of `length` parts. The parts of a tree that is no aggregate are
    /// undefined.
    pub(crate) fn part(&self, tree: Tree, length: u32, index: u32) -> Tree {
        match tree.index_if(Node::Parts(0)) {
            Some(first) if length as usize <= FAN_OUT => {
                self.children.get((first + index) as usize).copied().unwrap_or(Tree::UNDEF)
            }
            _ => self.part_by_search(tree, length, index),
        }
    }

    /// [`part`](Self::part) for a trie, and for the nodes that stand for all their parts.
    #[inline(never)]
    fn part_by_search(&self, mut tree: Tree, length: u32, index: u32) -> Tree {
        let mut shift = root_shift(length);
        loop {
            let child = match tree.node() {
                Node::Parts(first) => first as usize + (index >> shift) as usize % FAN_OUT,
                Node::Splat(part) => return self.children[part as usize],
                Node::Null => return tree,
                _ => return Tree::UNDEF,
            };
            tree = self.children.get(child).copied().unwrap_or(Tree::UNDEF);
            let Some(lower) = shift.checked_sub(FAN_OUT_BITS) else { return tree };
            shift = lower;
        }
    }

    /// The most children that [`with_part`](Self::with_part) copies.
    pub(crate) fn cost_of_replacing(length: u32) -> u32 {
        root_shift(length) / FAN_OUT_BITS * FAN_OUT as u32 + length.min(FAN_OUT as u32)
    }

    /// A copy of an aggregate of `length` parts, with the part at `index` replaced. Only the nodes above that part
    /// are copied.
    pub(crate) fn with_part(&mut self, mut tree: Tree, length: u32, index: u32, part: Tree) -> Tree {
        let root = Tree::new(Node::Parts(self.children.len() as u32));
        for shift in (0..=root_shift(length)).rev().step_by(FAN_OUT_BITS as usize) {
            let (wanted, last) = ((index >> shift) as usize, ((length - 1) >> shift) as usize);
            let count = (last + 1 - (wanted - wanted % FAN_OUT)).min(FAN_OUT);
            let first = self.children.len();
            for at in 0..count {
                let child = match tree.node() {
                    Node::Parts(old) => self.children.get(old as usize + at).copied().unwrap_or(Tree::UNDEF),
                    Node::Splat(repeated) if shift == 0 => self.children[repeated as usize],
                    _ => tree,
                };
                self.children.push(child);
            }
            let replacement = if shift == 0 { part } else { Tree::new(Node::Parts((first + count) as u32)) };
            tree = std::mem::replace(&mut self.children[first + wanted % FAN_OUT], replacement);
        }
        root
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn leaf(number: u32) -> Tree {
        Value::from_index(number as usize).into()
    }

    #[test]
    fn replacing_a_part_leaves_the_others_and_the_original() {
        let arena = Bump::new();
        let mut trees = Trees::new(0, &arena);
        for length in [1, 2, 32, 33, 1024, 1025, 1500] {
            trees.pending.extend((0..length).map(leaf));
            let original = trees.finish(0);
            for changed in [0, length / 2, length - 1] {
                let copy = trees.with_part(original, length, changed, Tree::NULL);
                for index in 0..length {
                    assert_eq!(trees.part(original, length, index), leaf(index));
                    assert_eq!(
                        trees.part(copy, length, index),
                        if index == changed { Tree::NULL } else { leaf(index) }
                    );
                }
            }
        }
    }

    #[test]
    fn a_huge_splat_stays_small() {
        let arena = Bump::new();
        let mut trees = Trees::new(0, &arena);
        let splat = trees.add_splat(leaf(7));
        let changed = trees.with_part(splat, u32::MAX, 3_000_000_000, leaf(9));
        let parts =
            [0, 2_999_999_999, 3_000_000_000, u32::MAX - 1].map(|index| trees.part(changed, u32::MAX, index));
        assert_eq!(parts, [leaf(7), leaf(7), leaf(9), leaf(7)]);
        assert!(trees.children.len() <= 1 + Trees::cost_of_replacing(u32::MAX) as usize);
    }
}
