//! Reads the word stream: the header, instructions and literal strings. It knows only the binary format, and no
//! meanings.

use spirv::Op;

use crate::error::{RawError, Result};
use crate::numbers::NewerOps;

/// The offset of the first instruction.
pub(crate) const HEADER_WORDS: usize = 5;

/// The fields of the module's header that translation needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    /// `tool << 16 | tool's version`.
    pub(crate) generator: u32,
    pub(crate) bound: u32,
}

impl Header {
    #[inline]
    pub(crate) fn read(words: &[u32]) -> Result<Self> {
        let Some(&[magic, version, generator, bound, _]) = words.first_chunk::<HEADER_WORDS>() else {
            bail!(
                Truncated,
                "the module has {} words, and its header alone needs {HEADER_WORDS}",
                words.len()
            );
        };
        ensure!(
            magic.swap_bytes() != spirv::MAGIC_NUMBER,
            Malformed,
            "the words are not in the host's byte order"
        );
        ensure!(magic == spirv::MAGIC_NUMBER, Malformed, "this is not SPIR-V: it starts with {magic:#010x}");
        let [_, major, minor, _] = version.to_be_bytes();
        ensure!(
            major == 1 && minor <= 6,
            Unsupported,
            "SPIR-V {major}.{minor} is not supported; 1.0 to 1.6 are"
        );
        Ok(Self { generator, bound })
    }

    /// How many ids get a place in the array of ids. A module cannot define more ids than it has words, whatever
    /// its bound.
    #[inline]
    pub(crate) fn dense_ids(self, words: &[u32]) -> usize {
        (self.bound as usize).min(words.len())
    }
}

/// The first word of an instruction of this many words.
pub(crate) const fn first_word(op: Op, size: u32) -> u32 {
    size << 16 | op as u32
}

/// One instruction, borrowed from the module.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inst<'a> {
    pub(crate) opcode: u16,
    pub(crate) operands: &'a [u32],
}

impl<'a> Inst<'a> {
    /// Splits off the instruction that `words` start with. Returns `None` if there is no whole instruction.
    pub(crate) fn take(words: &'a [u32]) -> Option<(Self, &'a [u32])> {
        let (&first, rest) = words.split_first()?;
        // A count of 0 wraps to a length that no module has.
        let (operands, rest) = rest.split_at_checked(((first >> 16) as usize).wrapping_sub(1))?;
        Some((Self { opcode: first as u16, operands }, rest))
    }

    /// The instruction at a word offset.
    pub(crate) fn at(words: &'a [u32], offset: usize) -> Result<Self> {
        match words.get(offset..).and_then(Self::take) {
            Some((inst, _)) => Ok(inst),
            None => Err(unreadable(words, offset)),
        }
    }

    /// The number of words, including the first.
    pub(crate) fn size(self) -> usize {
        self.operands.len() + 1
    }

    pub(crate) fn is(self, op: Op) -> bool {
        self.opcode == op as u16
    }

    /// The opcode as an enum. The conversion is a search, so common paths use `match_opcode!` instead.
    pub(crate) fn op(self) -> Result<Op> {
        Op::from_u32(self.opcode.into()).ok_or_else(|| match Op::name_of(self.opcode.into()) {
            Some(name) => error!(Unsupported, "Op{name} is not supported here"),
            None => error!(Unsupported, "opcode {} is unknown", self.opcode),
        })
    }

    /// The first `N` operands.
    pub(crate) fn first<const N: usize>(self) -> Result<[u32; N]> {
        self.operands.first_chunk().copied().ok_or_else(RawError::too_few_operands)
    }

    /// The first `N` operands, and the rest.
    pub(crate) fn split<const N: usize>(self) -> Result<([u32; N], &'a [u32])> {
        split(self.operands)
    }
}

/// The first `N` words, and the rest.
pub(crate) fn split<const N: usize>(words: &[u32]) -> Result<([u32; N], &[u32])> {
    words.split_first_chunk().map(|(first, rest)| (*first, rest)).ok_or_else(RawError::too_few_operands)
}

/// A literal number of one or two words, the low word first.
pub(crate) fn wide_literal(words: &[u32]) -> u64 {
    words.iter().rfold(0, |bits, &word| bits << 32 | u64::from(word))
}

/// The error that says why no instruction can be read at an offset.
#[cold]
pub(crate) fn unreadable(words: &[u32], offset: usize) -> RawError {
    match words.get(offset).map(|first| first >> 16) {
        None => error!(Truncated, "the module ends too early"),
        Some(0) => error!(Malformed, "the instruction claims to have no words"),
        Some(count) => {
            error!(Truncated, "the instruction has {count} words, but only {} remain", words.len() - offset)
        }
    }
}

/// The instructions of a module with their offsets, up to the first that cannot be read.
pub(crate) fn instructions(words: &[u32]) -> impl Iterator<Item = (usize, Inst<'_>)> {
    let mut next = HEADER_WORDS;
    std::iter::from_fn(move || {
        let inst = (next < words.len()).then(|| Inst::at(words, next).ok())??;
        next += inst.size();
        Some((next - inst.size(), inst))
    })
}

/// A literal string, still packed in its words.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Text<'a>(pub(crate) &'a [u32]);

impl<'a> Text<'a> {
    /// The string that `words` start with, and the words after it.
    #[inline]
    pub(crate) fn split(words: &'a [u32]) -> (Self, &'a [u32]) {
        let has_zero_byte = |word: &u32| word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080 != 0;
        let last = words.iter().position(has_zero_byte);
        let (text, rest) = words.split_at(last.map_or(words.len(), |last| last + 1));
        (Self(text), rest)
    }

    fn bytes(self) -> impl Iterator<Item = u8> + 'a {
        self.0.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
    }

    #[inline]
    fn byte(self, at: usize) -> u8 {
        self.0.get(at / 4).map_or(0, |word| word.to_le_bytes()[at % 4])
    }

    #[inline]
    pub(crate) fn starts_with(self, prefix: &str) -> bool {
        prefix.bytes().enumerate().all(|(at, byte)| self.byte(at) == byte)
    }

    #[inline]
    pub(crate) fn is(self, text: &str) -> bool {
        let (whole, rest) = text.as_bytes().as_chunks::<4>();
        whole.len() <= self.0.len()
            && whole.iter().zip(self.0).all(|(&bytes, &word)| u32::from_le_bytes(bytes) == word)
            && (4 * whole.len()..).zip(rest.iter().chain(&[0])).all(|(at, &byte)| self.byte(at) == byte)
    }

    pub(crate) fn decode(self) -> String {
        String::from_utf8_lossy(&self.bytes().collect::<Vec<u8>>()).into_owned()
    }
}

/// Matches a raw number against names from one of SPIR-V's enums, without converting it to the enum first.
macro_rules! match_number {
    ($enum:ident as $raw:ty, $number:expr; $($($name:ident)|+ => $arm:expr,)+ _ => $otherwise:expr $(,)?) => {{
        #[allow(non_upper_case_globals)]
        mod raw {
            #[allow(unused_imports)]
            use $crate::numbers::NewerOps;
            $($(pub(super) const $name: $raw = ::spirv::$enum::$name as $raw;)+)+
        }
        match $number {
            $($(raw::$name)|+ => $arm,)+
            _ => $otherwise,
        }
    }};
}

/// Matches a raw opcode against names of [`Op`].
macro_rules! match_opcode {
    ($opcode:expr; $($arms:tt)+) => { match_number!(Op as u16, $opcode; $($arms)+) };
}

/// Whether an instruction is the last of its block.
pub(crate) fn ends_block(opcode: u16) -> bool {
    match_opcode! { opcode;
        Branch | BranchConditional | Switch | Return | ReturnValue | Unreachable | Kill | TerminateInvocation => true,
        IgnoreIntersectionKHR | TerminateRayKHR | EmitMeshTasksEXT | AbortKHR => true,
        _ => false,
    }
}

/// The hint in a loop, selection or function control. One that asks for both opposites asks for nothing.
#[inline]
pub(crate) fn hint(control: u32) -> nir::Hint {
    nir::Hint::from_number(control & 0b11).unwrap_or_default()
}
