//! Strings and source lines, which go into the shader only if the options ask for them or `printf` needs them.

use std::collections::BTreeMap;

use nir::{Location, Name, Shader};
use spirv::Op;

use super::{ExtSet, Kind, Module};
use crate::api::{DEBUG_LINE, DEBUG_NO_LINE, DEBUG_SOURCE};
use crate::error::Result;
use crate::words::Inst;

#[derive(Default)]
pub(super) struct DebugInfo {
    /// The source position that the last line instruction set.
    location: Location,
    /// The strings that are already in the shader, by id.
    strings: BTreeMap<u32, Name>,
}

impl<'a> Module<'a> {
    /// The text of an `OpString`, which is copied into the shader on first use.
    pub(crate) fn keep_string(&mut self, shader: &mut Shader, id: u32) -> Result<Name> {
        let offset = self.ids.payload(id, Kind::String, "a string")?;
        if let Some(&name) = self.debug_info.strings.get(&id) {
            return Ok(name);
        }
        let (_, text) = Inst::at(self.words, offset as usize)?.split::<1>()?;
        let name = shader.add_packed_text(text);
        self.debug_info.strings.insert(id, name);
        Ok(name)
    }

    /// The location for the IR that the current instruction becomes.
    pub(crate) fn location(&self) -> Location {
        let offset = if self.options.switches.spirv_offsets { self.position * size_of::<u32>() } else { 0 };
        self.debug_info.location.with_input_offset(offset as u32)
    }

    /// Applies `OpLine`, `OpNoLine` or a non-semantic equivalent. An invalid one is no error: it clears the line.
    pub(crate) fn source_line(&mut self, shader: &mut Shader, inst: Inst<'a>) {
        if !self.options.switches.source_lines {
            return;
        }
        let place = match *inst.operands {
            [file, line, column] if inst.is(Op::Line) => Some((file, line, column)),
            [_, _, _, DEBUG_LINE, source, line, _, column, ..] => self.debug_line(source, line, column),
            _ => None,
        };
        let location = place.and_then(|(file, line, column)| {
            Some(
                Location::default()
                    .with_file(self.keep_string(shader, file).ok()?)
                    .with_line(line)
                    .with_column(column),
            )
        });
        self.debug_info.location = location.unwrap_or_default();
    }

    /// The file, line and column of a `DebugLine`, whose operands are all ids.
    fn debug_line(&self, source: u32, line: u32, column: u32) -> Option<(u32, u32, u32)> {
        let offset = self.ids.payload(source, Kind::Other, "a source").ok()?;
        let [_, _, _, DEBUG_SOURCE, file] = Inst::at(self.words, offset as usize).ok()?.first().ok()? else {
            return None;
        };
        Some((file, self.constant_u32(line).ok()?, self.constant_u32(column).ok()?))
    }

    /// Handles an `OpExtInst` if its set has no semantics, and returns whether it did.
    #[inline]
    pub(crate) fn non_semantic(&mut self, shader: &mut Shader, inst: Inst<'a>) -> Result<bool> {
        let [_, _, set, number] = inst.first()?;
        let set = self.ext_set(set)?;
        if set == ExtSet::ShaderDebugInfo && matches!(number, DEBUG_LINE | DEBUG_NO_LINE) {
            self.source_line(shader, inst);
        }
        Ok(matches!(set, ExtSet::ShaderDebugInfo | ExtSet::Ignored))
    }
}
