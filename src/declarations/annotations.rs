//! Names, decorations and other instructions that describe ids without defining values.

use nir::Name;
use spirv::Op;

use super::Reader;
use crate::error::Result;
use crate::module::{DecorationRecord, ExtSet, Kind};
use crate::words::Inst;

impl<'a> Reader<'_, 'a> {
    pub(super) fn source(&mut self, inst: Inst<'a>) -> Result {
        if let Some(&language) = inst.operands.first() {
            self.module.features.add_source_language(language);
        }
        Ok(())
    }

    /// Reads the run of `OpName` and `OpMemberName` that `run` starts with, and returns the words after it.
    ///
    /// The whole run is copied into the shader's text, opcodes and all, and each name points into that copy. One copy
    /// costs less than picking out the names that are used.
    #[inline(never)]
    pub(super) fn names(&mut self, run: &'a [u32]) -> Result<&'a [u32]> {
        let (mut rest, keeps_names, first) =
            (run, self.module.options.switches.names, self.shader.next_text());
        while let Some((inst, after)) = Inst::take(rest) {
            self.module.set_position(self.module.words.len() - rest.len());
            let text_after = |words| {
                if keeps_names { first.after_words(run.len() - rest.len() + words) } else { Name::NONE }
            };
            if inst.is(Op::Name) {
                let [target] = inst.first()?;
                self.module.ids.set_name(target, text_after(2))?;
            } else if inst.is(Op::MemberName) {
                let [target, member] = inst.first()?;
                self.module.name_member(target, member, text_after(3))?;
            } else {
                break;
            }
            rest = after;
        }
        if keeps_names {
            self.shader.add_packed_text(&run[..run.len() - rest.len()]);
        }
        Ok(rest)
    }

    /// An `OpExtInst` outside a function, which is only allowed for debug information.
    pub(super) fn non_semantic_declaration(&mut self, inst: Inst<'a>) -> Result {
        let [_, result, set, _] = inst.first()?;
        let has_semantics = !matches!(self.module.ext_set(set)?, ExtSet::ShaderDebugInfo | ExtSet::Ignored);
        ensure!(!has_semantics, set => "is a set whose instructions must be in a function");
        self.module.define_other(result, Kind::Other)
    }

    #[inline(always)]
    pub(super) fn decoration_of_id(&mut self, inst: Inst<'a>) -> Result {
        let ([target, number], operands) = inst.split()?;
        self.module.decorate(target, number, operands)
    }

    #[inline(always)]
    pub(super) fn decoration_of_member(&mut self, inst: Inst<'a>) -> Result {
        let ([target, member, number], operands) = inst.split()?;
        self.module.decorate_member(target, member, number, operands)
    }

    /// Copies a group's decorations to each target, which is an id, or an id and a member.
    pub(super) fn group_decorate(&mut self, inst: Inst<'a>) -> Result {
        let ([group], targets) = inst.split()?;
        self.module.ids.payload(group, Kind::Other, "a decoration group")?;
        let start = self.module.decoration_cursor(group);
        for target in targets.chunks(if inst.is(Op::GroupDecorate) { 1 } else { 2 }) {
            let mut cursor = start;
            while let Some(&DecorationRecord { number, operands, .. }) =
                self.module.next_decoration(&mut cursor)
            {
                self.module.spend(1)?;
                match *target {
                    [id, member] => self.module.decorate_member(id, member, number, operands)?,
                    _ => self.module.decorate(target[0], number, operands)?,
                }
            }
        }
        Ok(())
    }
}
