//! Finding the functions and blocks, so that branches and calls can go forward.

use nir::Instr;
use spirv::Op;

use super::function::Function;
use super::structure::Role;
use super::visibility::Region;
use crate::fault::Result;
use crate::translator::Translator;
use crate::values::Kind;

/// An index into the list of blocks.
pub(super) type BlockRef = u32;

#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    pub(super) label: u32,
    /// The offset of the first instruction after the label.
    pub(super) start: u32,
    /// The offset of the `OpLoopMerge`, or 0.
    pub(super) loop_merge: u32,
    /// What a branch to it means in the constructs that are open.
    pub(super) role: Role,
    /// Its last instruction in the IR, once it is translated.
    pub(super) last: Option<Instr>,
    /// The region of its values, once it is translated.
    pub(super) region: Region,
}

/// The offset and the first word of the next instruction that bounds a function or a block, heads a loop or cannot
/// be read.
#[inline(always)]
fn next_landmark(words: &[u32], mut offset: usize) -> Option<(usize, u32)> {
    static IS_LANDMARK: [bool; 256] = {
        let mut table = [false; 256];
        (table[Op::Function as usize], table[Op::FunctionEnd as usize]) = (true, true);
        (table[Op::Label as usize], table[Op::LoopMerge as usize]) = (true, true);
        table
    };
    let mut first = *words.get(offset)?;
    // A larger opcode may share a landmark's low byte. The caller ignores it.
    while !IS_LANDMARK[first as u8 as usize] && first >> 16 != 0 {
        let next = offset + (first >> 16) as usize;
        let Some(&word) = words.get(next) else { break };
        (offset, first) = (next, word);
    }
    Some((offset, first))
}

impl Translator<'_> {
    /// Walks the module from its first function on, unless that is done. It skips what the first block holds before the
    /// current instruction.
    #[inline(always)]
    pub(super) fn outline(&mut self) -> Result {
        self.functions.start.take().map_or(Ok(()), |start| self.find_functions(start))
    }

    #[inline(never)]
    fn find_functions(&mut self, mut offset: usize) -> Result {
        let current = self.at;
        self.flow.blocks.reserve((self.words.len() - offset) / 24 + 2);
        let mut open: Option<Function> = None;
        while let Some((found, first)) = next_landmark(self.words, offset) {
            let size = (first >> 16) as usize;
            offset = found;
            match_opcode! { first as u16;
                Label => self.note_block(offset)?,
                LoopMerge => self.flow.blocks.last_mut().into_iter().for_each(|block| block.loop_merge = offset as u32),
                Function => self.note_function(offset, &mut open)?,
                FunctionEnd => {
                    self.at = offset;
                    let Some(function) = open.take() else { bail!(Invalid, "no function is open") };
                    self.functions.list.push(function.ended(offset, self.flow.blocks.len()));
                },
                _ => {},
            }
            if size == 0 || size > self.words.len() - offset {
                self.skip_padding(offset, open.is_none())?;
                break;
            }
            offset = (offset + size).max(if first as u16 == Op::Label as u16 { current } else { 0 });
        }
        self.at = 0;
        ensure!(open.is_none(), Truncated, "the module ends inside a function");
        self.at = current;
        Ok(())
    }

    #[cold]
    fn skip_padding(&mut self, offset: usize, is_between_functions: bool) -> Result {
        let unreadable = self.go_to(offset).map(drop);
        if !is_between_functions || self.words[offset..].iter().any(|&word| word != 0) {
            return unreadable;
        }
        self.warn("zeros follow the last instruction");
        Ok(())
    }

    #[inline]
    fn note_block(&mut self, offset: usize) -> Result {
        let inst = self.go_to(offset)?;
        let [label] = inst.first()?;
        self.ids.define(label, Kind::Label, self.flow.blocks.len() as u32)?;
        let start = (offset + inst.size()) as u32;
        self.flow.blocks.push(Block {
            label,
            start,
            loop_merge: 0,
            role: Role::Plain,
            last: None,
            region: 0,
        });
        Ok(())
    }

    fn note_function(&mut self, offset: usize, open: &mut Option<Function>) -> Result {
        let [_, id, _, ty] = self.go_to(offset)?.first()?;
        ensure!(open.is_none(), id => "starts inside another function");
        self.ids.define(id, Kind::Function, self.functions.list.len() as u32)?;
        *open = Some(Function::new(id, ty, offset, self.flow.blocks.len()));
        Ok(())
    }

    /// The block of a label, which must be in the current function.
    #[inline(always)]
    pub(super) fn block(&self, label: u32) -> Result<BlockRef> {
        let block = self.ids.payload(label, Kind::Label, "a label")?;
        ensure!(self.flow.own_blocks.contains(&block), label => "is a block of another function");
        Ok(block)
    }
}
