//! Shows the instructions of a module as assembly. It never fails: the module is usually a broken one.

mod operands;
mod source;

use std::collections::HashMap;

use spirv::Op;

const HEADER_WORDS: usize = 5;

/// One instruction.
#[derive(Clone, Copy)]
struct Instruction<'a> {
    byte_offset: usize,
    opcode: u32,
    /// The operand words. There are fewer than the word count claims if the module ends early.
    operands: &'a [u32],
}

/// A module, indexed for display.
#[derive(Default)]
pub struct Listing<'a> {
    instructions: Vec<Instruction<'a>>,
    /// How to write each id that has a name.
    names: HashMap<u32, String>,
    /// The instruction that declares each scalar type.
    types: HashMap<u32, Instruction<'a>>,
    /// The text of each `OpString`, and the name of each instruction set.
    strings: HashMap<u32, String>,
}

/// One line of an excerpt.
pub struct Line {
    pub byte_offset: usize,
    pub text: String,
    /// Whether this is the instruction that was asked for.
    pub marked: bool,
}

impl<'a> Listing<'a> {
    pub fn new(words: &'a [u32]) -> Self {
        let mut listing = Listing { instructions: split(words), ..Listing::default() };
        for &instruction in &listing.instructions {
            let Some((&id, rest)) = instruction.operands.split_first() else { continue };
            match Op::from_u32(instruction.opcode) {
                Some(Op::Name) => drop(listing.names.insert(id, identifier(&string(rest).0))),
                Some(Op::TypeInt | Op::TypeFloat) => drop(listing.types.insert(id, instruction)),
                Some(Op::String | Op::ExtInstImport) => drop(listing.strings.insert(id, string(rest).0)),
                _ => {}
            }
        }
        listing
    }

    pub fn instruction_count(&self) -> usize {
        self.instructions.len()
    }

    /// The instruction that holds this byte, as assembly.
    pub fn instruction_at(&self, byte_offset: usize) -> Option<String> {
        Some(operands::render(self, self.instructions[self.index_at(byte_offset)?]))
    }

    /// The instruction that holds this byte, with two neighbours on each side.
    pub fn excerpt(&self, byte_offset: usize) -> Vec<Line> {
        let Some(marked) = self.index_at(byte_offset) else { return Vec::new() };
        let shown = self.instructions.iter().enumerate().take(marked + 3).skip(marked.saturating_sub(2));
        let line = |(index, &instruction): (usize, &Instruction<'_>)| Line {
            byte_offset: instruction.byte_offset,
            text: operands::render(self, instruction),
            marked: index == marked,
        };
        shown.map(line).collect()
    }

    fn index_at(&self, byte_offset: usize) -> Option<usize> {
        self.instructions.partition_point(|instruction| instruction.byte_offset <= byte_offset).checked_sub(1)
    }

    /// An id as `%7`, or with its name as `%7(color)`. The number stays because names need not be unique.
    fn id(&self, id: u32) -> String {
        match self.names.get(&id).filter(|name| !name.is_empty()) {
            Some(name) => format!("%{id}({name})"),
            None => format!("%{id}"),
        }
    }

    fn declared_string(&self, id: u32) -> Option<&str> {
        self.strings.get(&id).map(String::as_str)
    }
}

/// Cuts the words into instructions, up to and including the first whose length is zero or too great.
fn split(words: &[u32]) -> Vec<Instruction<'_>> {
    let mut instructions = Vec::new();
    let mut start = HEADER_WORDS;
    while let Some(&first) = words.get(start) {
        let length = (first >> 16) as usize;
        let operands = &words[start + 1..words.len().min(start + length.max(1))];
        instructions.push(Instruction { byte_offset: start * 4, opcode: first & 0xffff, operands });
        if length == 0 {
            break;
        }
        start += length;
    }
    instructions
}

/// Reads a literal string, and returns the words after it.
fn string(words: &[u32]) -> (String, &[u32]) {
    let bytes: Vec<u8> =
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    (String::from_utf8_lossy(&bytes).into_owned(), words.get(bytes.len() / 4 + 1..).unwrap_or_default())
}

/// A name cut short, and without the parameter types that glslang appends to a function's.
fn identifier(name: &str) -> String {
    name.chars().take_while(|&c| c != '(').take(40).collect()
}
