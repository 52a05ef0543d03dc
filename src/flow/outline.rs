//! Finding the functions and blocks, so that branches and calls can go forward.

use nir::Instr;

use super::function::Function;
use super::structure::Role;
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
}

impl Translator<'_> {
    /// Walks the module from its first function on.
    pub(crate) fn find_functions(&mut self, mut offset: usize) -> Result {
        self.flow.blocks.reserve((self.words.len() - offset) / 32 + 1);
        let mut open: Option<Function> = None;
        while let Some(&first) = self.words.get(offset) {
            let size = (first >> 16) as usize;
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
            offset += size;
        }
        self.at = 0;
        ensure!(open.is_none(), Truncated, "the module ends inside a function");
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
        self.flow.blocks.push(Block { label, start, loop_merge: 0, role: Role::Plain, last: None });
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
