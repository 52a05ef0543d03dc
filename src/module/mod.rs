//! What holds for the whole module, whichever function is being translated.
//!
//! [`Module`] is the counterpart of Cranelift's module environment, and of the part of `vtn_builder` that outlives a
//! function. [`declarations`](crate::declarations) fills it, and the layers above look things up in it. It emits no
//! instructions. Where a look-up has to add a type, a variable or a string to the shader, the caller lends the shader.

mod composites;
mod debug_info;
mod decorations;
mod features;
mod fixups;
mod float_defaults;
mod functions;
mod ids;
mod initializer;
mod kernel;
mod lookup;
mod non_uniform;
mod roles;
mod shared_layout;
mod tree;
mod types;
mod variables;
mod warnings;

use bumpalo::Bump;

use crate::api::{EntryDeclaration, Limit, Options};
use crate::arena::ArenaVec;
use crate::error::Result;
use crate::words::{Header, Inst};

pub(crate) use composites::Part;
pub(crate) use decorations::{DecorationRecord, apply_decoration, fast_math_flags};
pub(crate) use fixups::Fixups;
pub(crate) use functions::{BlockInfo, FunctionInfo};
pub(crate) use ids::{Definition, Entry, ExtSet, Kind, Region};
pub(crate) use non_uniform::MISPLACED_NON_UNIFORM;
pub(crate) use roles::{LayoutType, MAX_DIMENSIONS, Role, ViewType};
pub(crate) use shared_layout::is_block;
pub(crate) use tree::{Node, Tree, Trees};
pub(crate) use types::{PointerType, Type, TypeInfo, TypeRef};
pub(crate) use variables::VariableDeclaration;
pub(crate) use warnings::{WarningSink, Warnings};

/// How much each word of the module adds to [`Limit::Expansion`], so that a long module is not refused for its length.
const EXPANSION_PER_WORD: usize = 16;
/// The budget never exceeds this, which keeps every index in a [`Tree`] below [`Tree::MAX_INDEX`].
const MAX_EXPANSION: usize = 1 << 28;

/// The tables and facts of one module. Each table is a type of its own that guards its contents.
pub(crate) struct Module<'a> {
    pub(crate) ids: ids::Ids<'a>,
    pub(crate) types: types::Types<'a>,
    pub(crate) trees: Trees<'a>,
    pub(crate) functions: functions::Functions<'a>,
    pub(crate) features: features::Features,
    pub(crate) fixups: Fixups,
    pub(crate) words: &'a [u32],
    pub(crate) options: &'a Options,
    pub(crate) arena: &'a Bump,
    /// The word offset of the current instruction, or 0 for none. Errors and warnings are reported there.
    position: usize,
    /// What is left of [`Limit::Expansion`].
    budget: u32,
    decorations: ArenaVec<'a, DecorationRecord<'a>>,
    /// The offsets of the constants that are [deferred](Kind::Deferred), in order.
    deferred: ArenaVec<'a, u32>,
    debug_info: debug_info::DebugInfo,
    globals: variables::Globals<'a>,
    shared_layout: Option<shared_layout::SharedLayout>,
    /// Allocated on first use, so that a graphics or compute shader pays nothing for it.
    kernel: Option<Box<kernel::Kernel>>,
    sink: WarningSink<'a>,
    warnings: Warnings,
}

impl<'a> Module<'a> {
    #[inline(always)]
    pub(crate) fn new(
        words: &'a [u32],
        header: Header,
        entry: &EntryDeclaration<'_>,
        options: &'a Options,
        arena: &'a Bump,
        sink: WarningSink<'a>,
    ) -> Self {
        let ids = header.dense_ids(words);
        let budget = options.limit_of(Limit::Expansion) as usize + EXPANSION_PER_WORD * words.len();
        // What allocates comes first, so that no field with a destructor is live if that panics. See `ArenaVec`.
        Self {
            types: types::Types::new(ids, arena),
            trees: Trees::new(ids, arena),
            decorations: table_for(ids, arena),
            ids: ids::Ids::new(header.bound, ids, arena),
            functions: functions::Functions::new(entry.function, arena),
            features: features::Features::new(header, entry.stage),
            fixups: Fixups::default(),
            words,
            options,
            arena,
            position: 0,
            budget: budget.min(MAX_EXPANSION) as u32,
            deferred: ArenaVec::new_in(arena),
            debug_info: debug_info::DebugInfo::default(),
            globals: variables::Globals::new(arena),
            shared_layout: None,
            kernel: None,
            sink,
            warnings: Warnings::default(),
        }
    }

    /// The word offset of the current instruction, or 0 for none.
    pub(crate) fn position(&self) -> usize {
        self.position
    }

    /// Makes the instruction at a word offset the current one. An offset of 0 leaves errors without a place.
    pub(crate) fn set_position(&mut self, offset: usize) {
        self.position = offset;
    }

    /// Makes the instruction at a word offset the current one, and reads it.
    pub(crate) fn go_to(&mut self, offset: usize) -> Result<Inst<'a>> {
        self.position = offset;
        Inst::at(self.words, offset)
    }

    /// Charges work against [`Limit::Expansion`]. Every loop whose trip count is a number in the module, such as the
    /// length of an array, calls this first.
    pub(crate) fn spend(&mut self, work: u32) -> Result {
        self.budget = self.budget.checked_sub(work).ok_or_else(|| self.options.exceeded(Limit::Expansion))?;
        Ok(())
    }

    /// Warns that the current instruction breaks a rule in a way that is tolerated. Each message is given once.
    #[cold]
    pub(crate) fn warn(&mut self, message: &'static str) {
        self.warnings.report(&mut self.sink, message, self.words, self.position);
    }

    /// Takes out what the steps after translation need.
    pub(crate) fn take_fixups(&mut self) -> (Fixups, Warnings) {
        (std::mem::take(&mut self.fixups), std::mem::take(&mut self.warnings))
    }
}

/// An empty table with room for the types, decorations or constants of a typical module with this many ids.
/// Growing all such tables from nothing would add 5% to translating a small shader.
fn table_for<T>(ids: usize, arena: &Bump) -> ArenaVec<'_, T> {
    const SMALLEST_TABLE: usize = 32;
    const IDS_PER_ROW: usize = 8;
    ArenaVec::with_capacity_in(SMALLEST_TABLE + ids / IDS_PER_ROW, arena)
}
