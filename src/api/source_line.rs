//! Finds the source line of an instruction for a diagnostic, by reading the module's debug information again.

use std::collections::HashMap;

use spirv::Op;

use crate::words::{self, Text};

/// The numbers of instructions in `NonSemantic.Shader.DebugInfo.100`.
pub(crate) const DEBUG_SOURCE: u32 = 35;
pub(crate) const DEBUG_LINE: u32 = 103;
pub(crate) const DEBUG_NO_LINE: u32 = 104;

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
            (op, _) if words::ends_block(op as u16) => place = None,
            _ => {}
        }
    }
    place.map(|(file, line)| (file.decode(), line))
}
