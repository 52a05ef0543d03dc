//! The exact flag of an instruction, and whether it may still be taken back.

use super::record::{Class, Record};
use crate::{AluFlags, Body, Instr};

/// Whether an ALU instruction or an arithmetic intrinsic is exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exactness {
    Inexact,
    /// Exact only because it may feed an invariant output. Its flags read as exact, so whatever a pass builds from it is
    /// exact for good.
    Provisional,
    Exact,
}

/// The bit of an instruction's flag byte that [`AluFlags`] leaves out.
const PROVISIONAL: u8 = 1 << 7;
const EXACT: u8 = AluFlags::EXACT.0;
const _: () = assert!(AluFlags::all().0 & PROVISIONAL == 0);

impl Body {
    fn flag_byte(&self, instr: Instr) -> u8 {
        match self.as_intrinsic(instr) {
            Some(intrinsic) => intrinsic.flag_byte(),
            None => (self.record(instr).op >> 8) as u8,
        }
    }

    pub(crate) fn exactness(&self, instr: Instr) -> Exactness {
        match self.flag_byte(instr) & (EXACT | PROVISIONAL) {
            0 => Exactness::Inexact,
            EXACT => Exactness::Exact,
            _ => Exactness::Provisional,
        }
    }

    pub(crate) fn set_exactness(&mut self, instr: Instr, exactness: Exactness) {
        let bits = match exactness {
            Exactness::Inexact => 0,
            Exactness::Provisional => EXACT | PROVISIONAL,
            Exactness::Exact => EXACT,
        };
        let (byte, old) = (self.flag_byte(instr) & !(EXACT | PROVISIONAL) | bits, *self.record(instr));
        self.records[instr.index()] = match self.as_intrinsic(instr) {
            _ if byte == self.flag_byte(instr) => old,
            Some(intrinsic) => {
                let sources = self.operands(instr).0.to_vec();
                let attributes: Vec<u32> =
                    intrinsic.index_words().chain((byte != 0).then_some(byte.into())).collect();
                let mut new = Record::new(old.head(), &sources, &attributes, &mut self.pool);
                (new.prev, new.next) = (old.prev, old.next);
                new
            }
            None => {
                debug_assert_eq!(old.class, Class::Alu);
                let mut new = old;
                new.op = old.op & 0xff | u16::from(byte) << 8;
                new
            }
        };
    }
}
