//! The blocks of the current function: translating the contents of one, and reading how it ends.

use nir::{Hint, Instr, Jump, Shape, Value};
use spirv::Op;

use super::parameters::ResultSlot;
use crate::error::{RawError, Result};
use crate::function::{FunctionTranslator, Pointer};
use crate::module::{BlockInfo, FunctionInfo, Kind, Module, Region};
use crate::words::Inst;
use crate::{instructions, memory};

/// The index of a block within its function. The first block is 0.
pub(super) type BlockRef = u32;

/// How control leaves a block.
#[derive(Clone, Copy, Debug)]
pub(super) enum Terminator<'a> {
    Branch(BlockRef),
    Conditional {
        condition: Value,
        targets: [BlockRef; 2],
    },
    /// `pairs` are the case literals, each followed by its label.
    Switch {
        selector: Value,
        default: BlockRef,
        pairs: &'a [u32],
    },
    /// Control leaves the function by this jump, which the caller still has to emit.
    Leave(Jump),
    /// A discard has demoted the invocation, which goes on as a helper although the block has no successor.
    Demoted,
}

/// Where a translated block ends.
#[derive(Clone, Copy)]
pub(super) struct BlockEnd {
    /// Its last instruction in the IR.
    pub(super) last: Instr,
    /// The region of its values.
    pub(super) region: Region,
}

pub(super) struct Blocks<'a> {
    infos: &'a [BlockInfo],
    /// `None` for a block that is not translated yet.
    ends: &'a mut [Option<BlockEnd>],
    /// The index of the first block among those of all functions.
    first: u32,
    result: Option<ResultSlot>,
    resume_at: Option<usize>,
    demotions: Vec<Instr>,
    /// The hint of the selection that the last translated block heads.
    selection_hint: Hint,
}

impl<'a> Blocks<'a> {
    /// `resume_at` is the offset at which the first block goes on, if its start is already translated.
    pub(super) fn new(
        t: &mut FunctionTranslator<'a>,
        function: &FunctionInfo,
        result: Option<ResultSlot>,
        resume_at: Option<usize>,
    ) -> Self {
        let infos = t.module.functions.blocks(function);
        let ends = t.module.arena.alloc_slice_fill_copy(infos.len(), None);
        t.dominators().reserve(infos.len());
        Self {
            infos,
            ends,
            first: function.blocks.start,
            result,
            resume_at,
            demotions: Vec::new(),
            selection_hint: Hint::None,
        }
    }

    pub(super) fn selection_hint(&self) -> Hint {
        self.selection_hint
    }

    pub(super) fn count(&self) -> usize {
        self.infos.len()
    }

    pub(super) fn info(&self, block: BlockRef) -> BlockInfo {
        self.infos[block as usize]
    }

    /// Where a block ends in the IR, if it is translated.
    pub(super) fn end(&self, block: BlockRef) -> Option<BlockEnd> {
        self.ends[block as usize]
    }

    /// Whether the first block is partly translated, and waits for the rest.
    pub(super) fn is_begun(&self) -> bool {
        self.resume_at.is_some()
    }

    /// The `demote` instructions that stand for discards.
    pub(super) fn demotions(&self) -> &[Instr] {
        &self.demotions
    }

    /// The block of a label, which must be in this function.
    pub(super) fn find(&self, module: &Module<'_>, label: u32) -> Result<BlockRef> {
        let block = module.ids.payload(label, Kind::Label, "a label")?.wrapping_sub(self.first);
        if block as usize >= self.infos.len() {
            return Err(RawError::of_id(label, "is a block of another function"));
        }
        Ok(block)
    }

    /// Translates a block at the cursor. Returns its terminator, and its merge block if it heads a selection.
    #[inline(always)]
    pub(super) fn translate(
        &mut self,
        t: &mut FunctionTranslator<'a>,
        block: BlockRef,
    ) -> Result<(Terminator<'a>, Option<BlockRef>)> {
        let (mut offset, mut merge) =
            (self.resume_at.take().unwrap_or(self.info(block).start as usize), None);
        let region = t.dominators().start_region();
        self.selection_hint = Hint::None;
        let inst = loop {
            instructions::translate_straight_line(t, offset)?;
            let inst = Inst::at(t.module.words, t.module.position())?;
            offset = t.module.position() + inst.size();
            if inst.is(Op::SelectionMerge) {
                let [label, control] = inst.first()?;
                (merge, self.selection_hint) =
                    (Some(self.find(&t.module, label)?), crate::words::hint(control));
            } else if !inst.is(Op::LoopMerge) {
                break inst;
            }
        };
        let terminator = self.terminator(t, inst, offset)?;
        let mut last = t.b.last_built();
        if last == Instr::START && !matches!(terminator, Terminator::Leave(_)) {
            // Constants are inserted at the very start, and a phi's store needs a place after them.
            last = t.b.undef(Shape::BOOL).instr();
        }
        self.ends[block as usize] = Some(BlockEnd { last, region });
        Ok((terminator, merge))
    }

    /// Reads a terminator. `next` is the offset after it.
    #[inline(always)]
    fn terminator(
        &mut self,
        t: &mut FunctionTranslator<'a>,
        inst: Inst<'a>,
        next: usize,
    ) -> Result<Terminator<'a>> {
        Ok(match_opcode! { inst.opcode;
            Branch => Terminator::Branch(self.find(&t.module, inst.first::<1>()?[0])?),
            BranchConditional => {
                let [condition, then, otherwise] = inst.first()?;
                let targets = [self.find(&t.module, then)?, self.find(&t.module, otherwise)?];
                Terminator::Conditional { condition: t.value_shaped(condition, Shape::BOOL)?, targets }
            },
            Switch => {
                let ([selector, default], pairs) = inst.split()?;
                let (selector, default) = (t.scalar(selector)?, self.find(&t.module, default)?);
                Terminator::Switch { selector, default, pairs }
            },
            Return | Unreachable => Terminator::Leave(Jump::Return),
            _ => self.leave(t, inst, next)?,
        })
    }

    /// Emits what a terminator does before it leaves the function.
    #[inline(never)]
    fn leave(
        &mut self,
        t: &mut FunctionTranslator<'a>,
        inst: Inst<'a>,
        next: usize,
    ) -> Result<Terminator<'a>> {
        if super::discard::is_demotion(&t.module, inst) {
            self.demotions.push(t.b.demote());
            return Ok(Terminator::Demoted);
        }
        match_opcode! { inst.opcode;
            ReturnValue => {
                let Some(ResultSlot { deref, ty }) = self.result else {
                    bail!(Invalid, "the function's type has no result")
                };
                memory::store_operand(t, Pointer::plain(deref), 0, inst.first::<1>()?[0], ty)?;
                return Ok(Terminator::Leave(Jump::Return));
            },
            Kill | TerminateInvocation => t.b.terminate(),
            IgnoreIntersectionKHR => t.b.ignore_ray_intersection(),
            TerminateRayKHR => t.b.terminate_ray(),
            EmitMeshTasksEXT => t.validated(|t| emit_mesh_tasks(t, inst, next))?,
            AbortKHR => t.validated(|t| instructions::abort(t, inst))?,
            _ => bail!(Invalid, "the block before this has no terminator"),
        };
        Ok(Terminator::Leave(Jump::Halt))
    }
}

fn emit_mesh_tasks(t: &mut FunctionTranslator<'_>, inst: Inst<'_>, next: usize) -> Result<Instr> {
    let ([x, y, z], payload) = inst.split()?;
    if Inst::at(t.module.words, next).is_ok_and(|next| next.is(Op::Return)) {
        t.module.warn("OpReturn follows OpEmitMeshTasksEXT, which ends its block");
    }
    let counts =
        [t.value_shaped(x, Shape::WORD)?, t.value_shaped(y, Shape::WORD)?, t.value_shaped(z, Shape::WORD)?];
    let counts = t.b.vec(&counts);
    Ok(match *payload {
        [] => t.b.launch_mesh_workgroups(counts),
        [payload, ..] => {
            let payload = t.pointer(payload)?.deref;
            t.b.launch_mesh_workgroups_with_payload_deref(counts, payload)
        }
    })
}
