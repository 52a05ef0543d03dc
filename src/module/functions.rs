//! The module's functions and blocks, and the call graph.
//!
//! Branches and calls may refer forward, so one scan over the code records where each function and block starts, as
//! vtn's CFG prepass does. The scan runs only when a branch or a call first needs it: see [`flow`](crate::flow).

use std::ops::Range;

use bumpalo::Bump;
use nir::{FunctionId, Hint, Linkage};
use spirv::{Decoration, LinkageType, Op};

use super::{Kind, Module};
use crate::arena::ArenaVec;
use crate::error::Result;
use crate::words::Text;

/// A typical module has one block for this many words of code.
const WORDS_PER_BLOCK: usize = 24;

/// Where a function lies in the module.
#[derive(Clone, Debug)]
pub(crate) struct FunctionInfo {
    pub(crate) id: u32,
    pub(crate) type_id: u32,
    pub(crate) hint: Hint,
    /// The offsets from its `OpFunction` to its `OpFunctionEnd`.
    pub(crate) words: Range<usize>,
    /// Its part of the list of all blocks.
    pub(crate) blocks: Range<u32>,
    /// The IR function, once it is known to be needed.
    pub(crate) ir: Option<FunctionId>,
}

impl FunctionInfo {
    /// The number of IR instructions to reserve room for. Real code has about four words for each, and seldom fewer
    /// than three.
    pub(crate) fn expected_instructions(&self) -> usize {
        const WORDS_PER_INSTRUCTION: usize = 3;
        const SPARE_INSTRUCTIONS: usize = 24;
        self.words.len() / WORDS_PER_INSTRUCTION + SPARE_INSTRUCTIONS
    }
}

/// Where a block lies in the module.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BlockInfo {
    pub(crate) label: u32,
    /// The offset of the first instruction after the label.
    pub(crate) start: u32,
    /// The offset of its `OpLoopMerge`, or 0 if it is no loop header.
    pub(crate) loop_merge: u32,
}

pub(crate) struct Functions<'a> {
    entry_point: u32,
    /// The offset of the first function, until the scan has run.
    unscanned: Option<usize>,
    list: ArenaVec<'a, FunctionInfo>,
    /// The blocks of all functions.
    blocks: &'a [BlockInfo],
    /// The indices of the functions to translate after the entry point, in the order of their first calls.
    queue: ArenaVec<'a, u32>,
    calls: ArenaVec<'a, (FunctionId, FunctionId)>,
}

impl<'a> Functions<'a> {
    pub(super) fn new(entry_point: u32, arena: &'a Bump) -> Self {
        Self {
            entry_point,
            unscanned: None,
            list: ArenaVec::new_in(arena),
            blocks: &[],
            queue: ArenaVec::new_in(arena),
            calls: ArenaVec::new_in(arena),
        }
    }

    /// The id of the chosen entry point's function, or 0 in a library.
    pub(crate) fn entry_point(&self) -> u32 {
        self.entry_point
    }

    /// Records the offset at which the declarations end and the functions begin.
    pub(crate) fn set_start(&mut self, offset: usize) {
        self.unscanned = Some(offset);
    }

    pub(crate) fn is_scanned(&self) -> bool {
        self.unscanned.is_none()
    }

    pub(crate) fn all(&self) -> &[FunctionInfo] {
        &self.list
    }

    pub(crate) fn get(&self, index: u32) -> &FunctionInfo {
        &self.list[index as usize]
    }

    pub(crate) fn blocks(&self, function: &FunctionInfo) -> &'a [BlockInfo] {
        &self.blocks[function.blocks.start as usize..function.blocks.end as usize]
    }

    pub(crate) fn set_ir(&mut self, index: u32, function: FunctionId) {
        self.list[index as usize].ir = Some(function);
    }

    pub(crate) fn enqueue(&mut self, index: u32) {
        self.queue.push(index);
    }

    /// Every function that was ever queued. Translating one may append more.
    pub(crate) fn queue(&self) -> &[u32] {
        &self.queue
    }

    pub(crate) fn add_call(&mut self, caller: FunctionId, callee: FunctionId) {
        self.calls.push((caller, callee));
    }

    /// The caller and the callee of each call, sorted by caller.
    pub(crate) fn calls(&self) -> &[(FunctionId, FunctionId)] {
        &self.calls
    }
}

/// Skips to the next instruction that may matter to the scan, or that cannot be read. Returns its offset and its
/// first word.
fn next_boundary(words: &[u32], mut offset: usize) -> Option<(usize, u32)> {
    // Indexed by the opcode's low byte. A larger opcode may match too, and the caller then ignores it.
    static IS_BOUNDARY: [bool; 256] = {
        let mut table = [false; 256];
        (table[Op::Function as usize], table[Op::FunctionEnd as usize]) = (true, true);
        (table[Op::Label as usize], table[Op::LoopMerge as usize]) = (true, true);
        table
    };
    let mut first = *words.get(offset)?;
    while !IS_BOUNDARY[first as u8 as usize] && first >> 16 != 0 {
        let next = offset + (first >> 16) as usize;
        let Some(&word) = words.get(next) else { break };
        (offset, first) = (next, word);
    }
    Some((offset, first))
}

impl<'a> Module<'a> {
    /// Finds all functions and blocks and defines their ids, unless that is already done.
    pub(crate) fn scan_functions(&mut self) -> Result {
        match self.functions.unscanned.take() {
            Some(start) => self.scan_from(start),
            None => Ok(()),
        }
    }

    #[inline(never)]
    fn scan_from(&mut self, mut offset: usize) -> Result {
        let current = self.position;
        let mut blocks =
            ArenaVec::with_capacity_in((self.words.len() - offset) / WORDS_PER_BLOCK + 2, self.arena);
        let mut open: Option<FunctionInfo> = None;
        while let Some((found, first)) = next_boundary(self.words, offset) {
            let size = (first >> 16) as usize;
            offset = found;
            match_opcode! { first as u16;
                Label => {
                    let block = self.read_label(offset, blocks.len())?;
                    blocks.push(block);
                },
                LoopMerge => if let Some(block) = blocks.last_mut() {
                    block.loop_merge = offset as u32;
                },
                Function => open = Some(self.open_function(offset, open.is_some(), blocks.len())?),
                FunctionEnd => self.close_function(offset, open.take(), blocks.len())?,
                _ => {},
            }
            if size == 0 || size > self.words.len() - offset {
                self.skip_padding(offset, open.is_none())?;
                break;
            }
            offset += size;
            if first as u16 == Op::Label as u16 {
                // The first block may be translated up to `current` already, and that part has no boundaries.
                offset = offset.max(current);
            }
        }
        self.functions.blocks = blocks.into_slice();
        self.position = 0;
        ensure!(open.is_none(), Truncated, "the module ends inside a function");
        self.position = current;
        Ok(())
    }

    /// Accepts an unreadable instruction only as the start of zeros that pad the end of the module.
    #[cold]
    fn skip_padding(&mut self, offset: usize, is_between_functions: bool) -> Result {
        let unreadable = self.go_to(offset).map(drop);
        if !is_between_functions || self.words[offset..].iter().any(|&word| word != 0) {
            return unreadable;
        }
        self.warn("zeros follow the last instruction");
        Ok(())
    }

    /// Defines the label at `offset` as the block with this index.
    fn read_label(&mut self, offset: usize, index: usize) -> Result<BlockInfo> {
        let inst = self.go_to(offset)?;
        let [label] = inst.first()?;
        self.ids.define(label, Kind::Label, index as u32)?;
        Ok(BlockInfo { label, start: (offset + inst.size()) as u32, loop_merge: 0 })
    }

    fn open_function(&mut self, offset: usize, is_nested: bool, block_count: usize) -> Result<FunctionInfo> {
        let [_, id, control, type_id] = self.go_to(offset)?.first()?;
        ensure!(!is_nested, id => "starts inside another function");
        self.ids.define(id, Kind::Function, self.functions.list.len() as u32)?;
        let first_block = block_count as u32;
        Ok(FunctionInfo {
            id,
            type_id,
            hint: crate::words::hint(control),
            words: offset..offset,
            blocks: first_block..first_block,
            ir: None,
        })
    }

    fn close_function(&mut self, offset: usize, open: Option<FunctionInfo>, block_count: usize) -> Result {
        self.position = offset;
        let Some(mut function) = open else { bail!(Invalid, "no function is open") };
        (function.words.end, function.blocks.end) = (offset, block_count as u32);
        self.functions.list.push(function);
        Ok(())
    }

    /// The name under which a function is imported or exported. An import must have no body, and an export one.
    pub(crate) fn symbol(&self, function: &FunctionInfo) -> Option<(Text<'a>, Linkage)> {
        let (name, kind) = Text::split(self.decoration(function.id, Decoration::LinkageAttributes)?);
        match (kind == [LinkageType::Import as u32], function.blocks.is_empty()) {
            (true, true) => Some((name, Linkage::Import)),
            (false, false) => Some((name, Linkage::Export)),
            _ => None,
        }
    }
}
