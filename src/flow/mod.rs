//! Functions and their control flow.
//!
//! [`outline`] finds the functions and blocks, where [`early`] does not make that needless. [`structure`] then walks one
//! function's blocks in the order in which the IR nests them, with [`switch`] for switches. A branch out of a construct
//! is a jump that [`exits`] aims once all constructs are known. [`phi`]s go through locals, and so does any value that
//! [`repair`] finds to be used where its definition no longer dominates. Without merge information, [`unstructured`]
//! finds the nesting itself.

mod block;
mod call;
mod discard;
mod early;
mod exits;
mod function;
mod linkage;
mod outline;
mod phi;
mod repair;
mod structure;
mod switch;
mod unstructured;
mod visibility;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use nir::{FunctionId, Instr, Value};

pub(crate) use function::Functions;

use crate::memory::LargeValue;
use crate::values::TypeRef;

/// The state of the function that is being translated.
pub(crate) struct Flow<'a> {
    pub(crate) visibility: visibility::Visibility<'a>,
    /// The blocks of all functions.
    blocks: BumpVec<'a, outline::Block>,
    /// This function's part of `blocks`.
    own_blocks: std::ops::Range<u32>,
    /// Where the first block goes on, if its start was translated [`early`].
    resume_at: Option<usize>,
    /// Where the function stores its result, and its type.
    result: Option<(Value, TypeRef)>,
    /// The constants 0 to 3, once something needs them.
    pub(crate) small_indices: [Option<Value>; 4],
    /// Every construct that was opened so far. The first is the function itself.
    scopes: BumpVec<'a, structure::Scope>,
    innermost: u32,
    /// The cases of the open switches.
    cases: BumpVec<'a, switch::Case>,
    exits: BumpVec<'a, exits::Exit>,
    phis: BumpVec<'a, phi::Phi>,
    /// The large aggregates of all functions that were left in memory.
    pub(crate) large_values: BumpVec<'a, LargeValue>,
    /// The demotions of all functions that stand for discards.
    discards: Vec<(FunctionId, Instr)>,
}

impl<'a> Flow<'a> {
    #[inline(always)]
    pub(crate) fn new(arena: &'a Bump) -> Self {
        Self {
            visibility: visibility::Visibility::new(arena),
            blocks: BumpVec::new_in(arena),
            own_blocks: 0..0,
            resume_at: None,
            result: None,
            small_indices: [None; 4],
            scopes: BumpVec::new_in(arena),
            innermost: 0,
            cases: BumpVec::new_in(arena),
            exits: BumpVec::new_in(arena),
            phis: BumpVec::new_in(arena),
            large_values: BumpVec::new_in(arena),
            discards: Vec::new(),
        }
    }
}
