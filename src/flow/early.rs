//! Translating the start of the entry point before the functions are outlined.
//!
//! The outline is a walk over all code that only branches and calls need. Half of all shaders have neither, and in the
//! others the walk can skip what is translated already.

use spirv::Op;

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Kind, TypeRef};
use crate::words::first_word;

const FUNCTION: u32 = first_word(Op::Function, 5);
const LABEL: u32 = first_word(Op::Label, 2);
const LAST_WORDS: [u32; 2] = [first_word(Op::Return, 1), first_word(Op::FunctionEnd, 1)];

impl Translator<'_> {
    /// Translates the first block up to its end, if the function at `start` is the entry point. Returns whether that
    /// is the whole module. If not, the walk of the blocks goes on where this has stopped.
    pub(super) fn translate_early(&mut self, start: usize, entry: u32) -> Result<bool> {
        let Some(&[FUNCTION, _, id, _, type_id, LABEL, label]) = self.words[start..].first_chunk() else {
            return Ok(false);
        };
        if id != entry || self.is_kernel() || !matches!(self.signature(type_id), Ok((TypeRef::VOID, []))) {
            return Ok(false);
        }
        self.flow.visibility.start_function();
        self.instructions(start + 7)?;
        if self.words[self.at..] != LAST_WORDS || self.functions.is_outlined() {
            self.flow.resume_at = Some(self.at);
            return Ok(false);
        }
        self.at = start;
        self.define_other(id, Kind::Other)?;
        self.define_other(label, Kind::Other)?;
        self.b.trim();
        Ok(true)
    }
}
