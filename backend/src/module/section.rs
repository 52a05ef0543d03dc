//! Runs of encoded instructions.

use spirv::Op;

/// The most words in one instruction.
pub(crate) const MAX_WORDS: usize = u16::MAX as usize;

/// Instructions in their binary form.
#[derive(Default)]
pub(crate) struct Section {
    pub(super) words: Vec<u32>,
    /// Whether an instruction was too long to encode. The module reports that once, at the end.
    pub(super) overflowed: bool,
}

impl Section {
    /// Adds an instruction whose operands are `head` and then `tail`.
    pub(crate) fn push(&mut self, op: Op, head: &[u32], tail: &[u32]) {
        self.push_numbered(op as u32, head, tail);
    }

    /// Like [`push`](Self::push), for an opcode that the `spirv` crate may lack.
    pub(crate) fn push_numbered(&mut self, opcode: u32, head: &[u32], tail: &[u32]) {
        let count = 1 + head.len() + tail.len();
        self.overflowed |= count > MAX_WORDS;
        self.words.push((count as u32) << 16 | opcode);
        self.words.extend(head.iter().chain(tail));
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.words.extend(&other.words);
        self.overflowed |= other.overflowed;
    }

    /// The position of the next word.
    pub(crate) fn position(&self) -> usize {
        self.words.len()
    }

    /// Fills in operands that were not known when their instruction was added.
    pub(crate) fn patch(&mut self, position: usize, operands: &[u32]) {
        self.words[position..][..operands.len()].copy_from_slice(operands);
    }
}

/// The words of a literal string, which ends at its first zero byte.
pub(crate) fn text_words(text: &str) -> Vec<u32> {
    let mut words = vec![0];
    for (position, byte) in text.bytes().take_while(|&byte| byte != 0).enumerate() {
        words[position / 4] |= u32::from(byte) << (position % 4 * 8);
        if position % 4 == 3 {
            words.push(0);
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_always_has_its_terminator() {
        assert_eq!(text_words(""), [0]);
        assert_eq!(text_words("abc"), [0x0063_6261]);
        assert_eq!(text_words("abcd"), [0x6463_6261, 0]);
        assert_eq!(text_words("a\0b"), [0x61]);
    }
}
