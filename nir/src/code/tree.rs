//! A body seen as NIR's control-flow tree of blocks, ifs and loops.
//!
//! The tree is not stored. Its nodes are read off the markers in the list, which name each other.

use crate::{Body, Instr, Marker, Value};

impl Body {
    /// The opening, middle and end markers of a construct of this kind. A loop without a continue list has
    /// [`Instr::START`] for its middle.
    #[inline(always)]
    fn construct(&self, marker: Instr, kind: Marker) -> Option<(Instr, Instr, Instr)> {
        let opening = match self.as_marker(marker)? {
            Marker::Start | Marker::End => return None,
            Marker::If | Marker::Loop => marker,
            _ => Instr(self.record(marker).words[0]),
        };
        // An if's links follow its condition.
        let (words, first) = (self.record(opening).words, usize::from(kind == Marker::If));
        self.at(opening).is_marker(kind).then_some((opening, Instr(words[first]), Instr(words[first + 1])))
    }

    /// The if that any of its three markers belongs to.
    #[inline]
    pub fn as_if(&self, marker: Instr) -> Option<If> {
        let (start, else_marker, end) = self.construct(marker, Marker::If)?;
        Some(If { start, else_marker, end })
    }

    /// The loop that any of its markers belongs to.
    #[inline]
    pub fn as_loop(&self, marker: Instr) -> Option<Loop> {
        let (start, middle, end) = self.construct(marker, Marker::Loop)?;
        Some(Loop { start, continuing: (middle != Instr::START).then_some(middle), end })
    }

    /// The Boolean that an if tests.
    #[inline]
    pub fn condition(&self, node: If) -> Value {
        self.resolve(self.record(node.start).words[0])
    }

    /// The nodes at the top of the tree.
    pub fn nodes(&self) -> CfNodes<'_> {
        self.nodes_after(Instr::START)
    }

    /// The nodes from a marker to the end of the list that it opens or lies in. Blocks come first, last and
    /// between any two constructs. So `nodes_after(node.else_marker())` is an if's else list.
    pub fn nodes_after(&self, marker: Instr) -> CfNodes<'_> {
        CfNodes { body: self, at: marker, block_is_next: true }
    }

    /// The block that a marker starts. Linear in the size of the block.
    pub fn block_after(&self, start: Instr) -> Block {
        let mut rest = self.instrs_between(start, Instr::END);
        Block { start, end: rest.find(|&instr| self.as_marker(instr).is_some()).unwrap_or(Instr::END) }
    }

    /// The edge by which control leaves the block before a marker: its jump, or else that marker.
    #[inline]
    pub fn edge_before(&self, marker: Instr) -> Instr {
        Some(self.prev(marker)).filter(|&last| self.as_jump(last).is_some()).unwrap_or(marker)
    }

    /// The phis of the block that a marker starts.
    pub fn phis_after(&self, marker: Instr) -> impl Iterator<Item = Value> + Clone + '_ {
        let rest = self.instrs_between(marker, Instr::END);
        rest.map_while(|instr| self.as_phi(instr).map(|_| Value(instr.0)))
    }
}

record! {
    /// A run of instructions between two markers. [`Body::instrs_between`] lists them.
    pub struct Block {
        /// The marker before it.
        start: Instr,
        /// The marker after it.
        end: Instr,
    }
}

record! {
    /// An if, by its markers. The invocations that enter it and do not jump reconverge at its end.
    pub struct If {
        /// The marker before the then list.
        start: Instr,
        /// The marker before the else list.
        else_marker: Instr,
        /// The marker after the else list.
        end: Instr,
    }
}

record! {
    /// A loop, by its markers. Invocations reconverge at its continue list in each iteration, and after its end.
    pub struct Loop {
        /// The marker before the body.
        start: Instr,
        /// The marker before the continue list, if there is one.
        continuing: Option<Instr>,
        /// The marker after the loop.
        end: Instr,
    }
}

/// A node of the control-flow tree. There will never be another kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CfNode {
    /// Straight-line code.
    Block(Block),
    /// A choice between two lists.
    If(If),
    /// A repeated list.
    Loop(Loop),
}

/// An iterator over one list of the control-flow tree.
#[derive(Clone, Debug)]
pub struct CfNodes<'a> {
    body: &'a Body,
    at: Instr,
    block_is_next: bool,
}

impl Iterator for CfNodes<'_> {
    type Item = CfNode;

    fn next(&mut self) -> Option<CfNode> {
        let (node, end) = match self.body.as_marker(self.at) {
            _ if self.block_is_next => {
                let block = self.body.block_after(self.at);
                (CfNode::Block(block), block.end)
            }
            Some(Marker::If) => self.body.as_if(self.at).map(|node| (CfNode::If(node), node.end))?,
            Some(Marker::Loop) => self.body.as_loop(self.at).map(|node| (CfNode::Loop(node), node.end))?,
            _ => return None,
        };
        (self.at, self.block_is_next) = (end, !self.block_is_next);
        Some(node)
    }
}

#[test]
fn a_handle_beyond_the_body_belongs_to_no_construct() {
    let body = Body::default();
    for marker in [Instr::END, Instr::from_index(1000)] {
        assert!(body.as_if(marker).is_none() && body.as_loop(marker).is_none());
    }
}
