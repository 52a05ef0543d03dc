//! Names, strings and source lines.

use std::collections::HashMap;

use nir::{Location, Name};
use spirv::Op;

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{ExtSet, Kind};
use crate::words::{self, Inst, Text};

/// Instructions of `NonSemantic.Shader.DebugInfo.100`.
const DEBUG_SOURCE: u32 = 35;
const DEBUG_LINE: u32 = 103;
const DEBUG_NO_LINE: u32 = 104;

impl<'a> Translator<'a> {
    /// Reads the names that `run` starts with, and gives the words after them. They go into the shader as they stand,
    /// in one copy, which costs less than picking out those that are used.
    #[inline(never)]
    pub(super) fn read_names(&mut self, run: &'a [u32]) -> Result<&'a [u32]> {
        let (mut rest, keeps_names, first) = (run, self.options.switches.names, self.b.shader().next_text());
        while let Some((inst, after)) = Inst::take(rest) {
            self.at = self.words.len() - rest.len();
            let text_after = |words| {
                if keeps_names { first.after_words(run.len() - rest.len() + words) } else { Name::NONE }
            };
            if inst.is(Op::Name) {
                let [target] = inst.first()?;
                self.ids.get_mut(target)?.name = text_after(2);
            } else if inst.is(Op::MemberName) {
                let [target, member] = inst.first()?;
                self.name_member(target, member, text_after(3))?;
            } else {
                break;
            }
            rest = after;
        }
        if keeps_names {
            self.b.shader_mut().add_packed_text(&run[..run.len() - rest.len()]);
        }
        Ok(rest)
    }

    #[inline(always)]
    pub(crate) fn name_of(&self, id: u32) -> Name {
        self.ids.get(id).name
    }

    /// The text of an `OpString`, which is copied into the shader once.
    pub(crate) fn keep_string(&mut self, id: u32) -> Result<Name> {
        let offset = self.ids.payload(id, Kind::String, "a string")?;
        if let Some(&name) = self.module.strings.get(&id) {
            return Ok(name);
        }
        let (_, text) = Inst::at(self.words, offset as usize)?.split::<1>()?;
        let name = self.b.shader_mut().add_packed_text(text);
        self.module.strings.insert(id, name);
        Ok(name)
    }

    /// Gives what is built from now on the place of the current instruction.
    #[cold]
    pub(crate) fn update_location(&mut self) {
        let offset = if self.options.switches.spirv_offsets { self.at as u32 * 4 } else { 0 };
        self.b.set_location(self.module.location.with_input_offset(offset));
    }

    /// Follows `OpLine`, `OpNoLine` and their non-semantic equivalents. A faulty one only loses the line.
    pub(crate) fn source_line(&mut self, inst: Inst<'a>) {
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
                    .with_file(self.keep_string(file).ok()?)
                    .with_line(line)
                    .with_column(column),
            )
        });
        self.module.location = location.unwrap_or_default();
    }

    fn debug_line(&self, source: u32, line: u32, column: u32) -> Option<(u32, u32, u32)> {
        let offset = self.ids.payload(source, Kind::Other, "a source").ok()?;
        let [_, _, _, DEBUG_SOURCE, file] = Inst::at(self.words, offset as usize).ok()?.first().ok()? else {
            return None;
        };
        Some((file, self.constant_u32(line).ok()?, self.constant_u32(column).ok()?))
    }

    /// Translates an `OpExtInst` that has no semantics. Returns whether it is one.
    #[inline]
    pub(crate) fn non_semantic(&mut self, inst: Inst<'a>) -> Result<bool> {
        let [_, _, set, number] = inst.first()?;
        let set = self.ext_set(set)?;
        if set == ExtSet::ShaderDebugInfo && matches!(number, DEBUG_LINE | DEBUG_NO_LINE) {
            self.source_line(inst);
        }
        Ok(matches!(set, ExtSet::ShaderDebugInfo | ExtSet::Ignored))
    }
}

/// The file and line that the module gives for the instruction at a word offset.
pub(crate) fn source_line_at(words: &[u32], offset: usize) -> Option<(String, u32)> {
    let (mut files, mut numbers, mut debug_set, mut place) = (HashMap::new(), HashMap::new(), None, None);
    for (_, inst) in words::instructions(words).take_while(|&(at, _)| at < offset) {
        match (inst.op().ok()?, inst.operands) {
            (Op::String, [id, text @ ..]) => drop(files.insert(id, Text(text))),
            (Op::Constant, [_, id, number]) => drop(numbers.insert(id, *number)),
            (Op::ExtInstImport, [id, name @ ..]) if Text(name).is("NonSemantic.Shader.DebugInfo.100") => {
                debug_set = Some(id);
            }
            (Op::Line, [file, line, _]) => place = files.get(file).copied().zip(Some(*line)),
            (Op::NoLine | Op::FunctionEnd, _) => place = None,
            (Op::ExtInst, [_, id, set, number, operands @ ..]) if Some(set) == debug_set => {
                match (*number, operands) {
                    (DEBUG_SOURCE, [file, ..]) => files.extend(files.get(file).map(|&text| (id, text))),
                    (DEBUG_LINE, [source, line, ..]) => {
                        place = files.get(source).copied().zip(numbers.get(line).copied())
                    }
                    (DEBUG_NO_LINE, _) => place = None,
                    _ => {}
                }
            }
            (op, _) if words::ends_block(op) => place = None,
            _ => {}
        }
    }
    place.map(|(file, line)| (file.decode(), line))
}
