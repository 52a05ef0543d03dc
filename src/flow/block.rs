//! Translating the contents of one block, and reading how it ends.

use nir::{Access, Instr, Jump, Shape, Value};
use spirv::Op;

use super::outline::BlockRef;
use crate::fault::Result;
use crate::translator::Translator;
use crate::values::Pointer;
use crate::words::Inst;

/// How control leaves a block.
#[derive(Clone, Copy, Debug)]
pub(super) enum Terminator<'a> {
    Branch(BlockRef),
    Conditional {
        condition: Value,
        targets: [BlockRef; 2],
    },
    /// `pairs` are the literals with their labels.
    Switch {
        selector: Value,
        default: BlockRef,
        pairs: &'a [u32],
    },
    /// It leaves the function by this jump, which is not yet emitted.
    Leave(Jump),
    /// It has demoted the invocation, which goes on as a helper though the block has no successor.
    Demoted,
}

impl<'a> Translator<'a> {
    /// Translates a block at the cursor. Gives its terminator, and the merge block if it heads a selection.
    #[inline(always)]
    pub(super) fn translate_block(&mut self, block: BlockRef) -> Result<(Terminator<'a>, Option<BlockRef>)> {
        let start = self.flow.blocks[block as usize].start as usize;
        let (mut offset, mut merge) = (self.flow.resume_at.take().unwrap_or(start), None);
        self.flow.visibility.start_region();
        let inst = loop {
            self.instructions(offset)?;
            let inst = Inst::at(self.words, self.at)?;
            offset = self.at + inst.size();
            if inst.is(Op::SelectionMerge) {
                merge = Some(self.block(inst.first::<1>()?[0])?);
            } else if !inst.is(Op::LoopMerge) {
                break inst;
            }
        };
        let terminator = self.terminator(inst, offset)?;
        let mut last = self.b.last_built();
        if last == Instr::START && !matches!(terminator, Terminator::Leave(_)) {
            // Constants go to the very start, and a phi's store must be able to follow them.
            last = self.b.undef(Shape::BOOL).instr();
        }
        let block = &mut self.flow.blocks[block as usize];
        (block.last, block.region) = (Some(last), self.flow.visibility.current);
        Ok((terminator, merge))
    }

    #[inline(always)]
    fn terminator(&mut self, inst: Inst<'a>, next: usize) -> Result<Terminator<'a>> {
        Ok(match_opcode! { inst.opcode;
            Branch => Terminator::Branch(self.block(inst.first::<1>()?[0])?),
            BranchConditional => {
                let [condition, then, otherwise] = inst.first()?;
                let targets = [self.block(then)?, self.block(otherwise)?];
                Terminator::Conditional { condition: self.value_shaped(condition, Shape::BOOL)?, targets }
            },
            Switch => {
                let ([selector, default], pairs) = inst.split()?;
                Terminator::Switch { selector: self.scalar(selector)?, default: self.block(default)?, pairs }
            },
            Return | Unreachable => Terminator::Leave(Jump::Return),
            _ => match self.demote_for_discard(inst) {
                true => Terminator::Demoted,
                false => Terminator::Leave(self.leave(inst, next)?),
            },
        })
    }

    /// Emits what a terminator does before it leaves the function. `next` is the offset after it.
    #[inline(never)]
    fn leave(&mut self, inst: Inst<'a>, next: usize) -> Result<Jump> {
        match_opcode! { inst.opcode;
            ReturnValue => {
                let Some((deref, ty)) = self.flow.result else { bail!(Invalid, "the function's type has no result") };
                self.store_as(Pointer { deref, access: Access::empty() }, 0, inst.first::<1>()?[0], ty)?;
                return Ok(Jump::Return);
            },
            Kill | TerminateInvocation => self.b.terminate(),
            IgnoreIntersectionKHR => self.b.ignore_ray_intersection(),
            TerminateRayKHR => self.b.terminate_ray(),
            EmitMeshTasksEXT => self.checked(|t| t.emit_mesh_tasks(inst, next))?,
            _ => bail!(Invalid, "the block before this has no terminator"),
        };
        Ok(Jump::Halt)
    }

    fn emit_mesh_tasks(&mut self, inst: Inst<'a>, next: usize) -> Result<Instr> {
        let ([x, y, z], payload) = inst.split()?;
        if Inst::at(self.words, next).is_ok_and(|next| next.is(Op::Return)) {
            self.warn("OpReturn follows OpEmitMeshTasksEXT, which ends its block");
        }
        let counts = [
            self.value_shaped(x, Shape::WORD)?,
            self.value_shaped(y, Shape::WORD)?,
            self.value_shaped(z, Shape::WORD)?,
        ];
        let counts = self.b.vec(&counts);
        Ok(match *payload {
            [] => self.b.launch_mesh_workgroups(counts),
            [payload, ..] => {
                let payload = self.pointer(payload)?.deref;
                self.b.launch_mesh_workgroups_with_payload_deref(counts, payload)
            }
        })
    }
}
