//! Finds a line of the source text that a compiler embedded in the module.

use std::borrow::Cow;

use spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Op};

use super::{Instruction, Listing, string};

/// A bound on the pieces that are read, since a module could repeat one without end. Full pieces make 64 MiB of source.
const MAX_PIECES: usize = 256;

impl Listing<'_> {
    /// The text of a line of `file`, if the module carries that file.
    pub fn source_line(&self, file: &str, line: u32) -> Option<String> {
        let is_file = |&id: &u32| self.declared_string(id).is_some_and(|name| name == file);
        let mut pieces = self.instructions.iter().filter_map(|instruction| self.source_piece(instruction));
        let mut text = pieces.find(|(file, _)| file.as_ref().is_some_and(is_file))?.1.into_owned();
        text.extend(pieces.map_while(|(file, text)| file.is_none().then_some(text)).take(MAX_PIECES));
        numbered_line(&text, line).map(|text| format!("{:.160}", text.trim().replace('\t', " ")))
    }

    /// The source text in an instruction, with the id of its file's name unless it continues an earlier text.
    fn source_piece(&self, instruction: &Instruction<'_>) -> Option<(Option<u32>, Cow<'_, str>)> {
        const DEBUG_SOURCE: u32 = DebugOp::DebugSource as u32;
        const DEBUG_SOURCE_CONTINUED: u32 = DebugOp::DebugSourceContinued as u32;
        let is_debug_info = |set| self.declared_string(set).is_some_and(|name| name.contains("DebugInfo"));
        match (Op::from_u32(instruction.opcode)?, instruction.operands) {
            (Op::Source, [_, _, file, text @ ..]) if !text.is_empty() => {
                Some((Some(*file), string(text).0.into()))
            }
            (Op::SourceContinued, text) => Some((None, string(text).0.into())),
            (Op::ExtInst, &[_, _, set, DEBUG_SOURCE, file, text]) if is_debug_info(set) => {
                Some((Some(file), self.declared_string(text)?.into()))
            }
            (Op::ExtInst, &[_, _, set, DEBUG_SOURCE_CONTINUED, text]) if is_debug_info(set) => {
                Some((None, self.declared_string(text)?.into()))
            }
            _ => None,
        }
    }
}

/// The line with this number. `#line` counts, because glslang puts one after a preamble of its own.
fn numbered_line(text: &str, wanted: u32) -> Option<&str> {
    let (mut next, mut found) = (1, None);
    for line in text.lines() {
        let directive =
            line.strip_prefix("#line ").and_then(|rest| rest.split_whitespace().next()?.parse().ok());
        if directive.is_none() && next == wanted {
            found = Some(line);
        }
        next = directive.unwrap_or(next.saturating_add(1));
    }
    found
}
