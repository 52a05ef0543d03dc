//! Finds what the variables declare at the place of a lowered access.

use std::collections::BTreeMap;

use super::access::IoAccess;
use crate::analysis::{MAX_PARTS, leaves};
use crate::passes::{Error, ErrorKind};
use crate::{AluOp, BaseType, Body, Mode, Qualifiers, Shader, Slot, Value};

/// No device has more locations, so a run-time offset has no more cases.
const MAX_CASES: u32 = 256;

/// One component of one slot, whichever first slot and offset name it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    slot: Slot,
    /// The element of a built-in array.
    element: u32,
    component: u32,
}

impl Position {
    /// Where a component of an access lies, if the access has this offset.
    pub(super) fn of(access: &IoAccess, offset: u32, lane: u8) -> Self {
        let moved = |first: u16| first.saturating_add(offset.try_into().unwrap_or(u16::MAX));
        let (slot, element) = match access.slot {
            Slot::Location(first) => (Slot::Location(moved(first)), 0),
            Slot::SecondSource(first) => (Slot::SecondSource(moved(first)), 0),
            built_in => (built_in, offset),
        };
        Self { slot, element, component: access.position(lane) }
    }
}

/// The scalar or vector of a variable that holds a position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Holder {
    /// Tells it from all others.
    number: usize,
    pub(super) stream: u32,
}

/// Whether it is an output, the position, and the numbers of the type and the qualifiers. Vertex attributes may alias.
type Key = (bool, Position, u32, u32);

fn key(mode: Mode, position: Position, base: BaseType, qualifiers: Qualifiers) -> Key {
    // An access to a built-in has qualifiers that its variable only implies.
    let qualifiers = if matches!(position.slot, Slot::BuiltIn(_)) { 0 } else { qualifiers.bits() };
    (mode == Mode::ShaderOut, position, base.number(), qualifiers)
}

pub(super) struct Declared(BTreeMap<Key, Holder>);

impl Declared {
    pub(super) fn new(shader: &Shader) -> Result<Self, Error> {
        let too_many =
            || Error::new(ErrorKind::Limit, format!("the inputs and outputs have over {MAX_PARTS} parts"));
        let leaves = leaves(shader, &[Mode::ShaderIn, Mode::ShaderOut]).ok_or_else(too_many)?;
        let mut holders = BTreeMap::new();
        for (number, leaf) in leaves.iter().enumerate() {
            // A 64-bit number may already be reached as a pair of words.
            let as_pair = (leaf.base.bit_size() == 64).then_some(BaseType::Uint32);
            for base in as_pair.into_iter().chain([leaf.base]) {
                holders.extend((leaf.component..leaf.component + leaf.words).map(|component| {
                    let position = Position { slot: leaf.slot, element: leaf.element, component };
                    (key(leaf.mode, position, base, leaf.qualifiers), Holder { number, stream: leaf.stream })
                }));
            }
        }
        Ok(Self(holders))
    }

    /// What holds a component of an access at this offset, if it has the access's type and qualifiers.
    pub(super) fn holder(&self, access: &IoAccess, offset: u32, lane: u8) -> Option<Holder> {
        let position = Position::of(access, offset, lane);
        self.0.get(&key(access.mode(), position, access.base, access.qualifiers)).copied()
    }

    /// The values that a run-time offset can have, in order. There is at least one.
    ///
    /// In an array of structs or matrices only some slots hold what the access means. The others are ruled out by the
    /// offset's low bits, and by what is declared there.
    pub(super) fn cases(&self, body: &Body, access: &IoAccess) -> Result<Vec<u32>, Error> {
        if access.range > MAX_CASES {
            let message = format!("a run-time index chooses from over {MAX_CASES} slots");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let (mask, low_bits) = known_low_bits(body, access.offset);
        let possible = (0..access.range).filter(|offset| offset & mask == low_bits);
        let is_declared = |&offset: &u32| {
            (0..access.shape.components()).all(|lane| self.holder(access, offset, lane).is_some())
        };
        let choices = [possible.clone().filter(is_declared).collect::<Vec<_>>(), possible.collect()];
        Ok(choices.into_iter().find(|cases| !cases.is_empty()).unwrap_or(vec![0]))
    }
}

/// For an offset of the form `index * stride + constant`, a mask of the low bits that are known, and those bits.
fn known_low_bits(body: &Body, offset: Value) -> (u32, u32) {
    let with_constant = |value: Value, op| {
        let alu = body.as_alu(value).filter(|alu| alu.op() == op && alu.shape().components() == 1)?;
        Some((alu.src(0).value, body.const_splat(alu.src(1), 1)? as u32))
    };
    let (product, constant) = with_constant(offset, AluOp::IADD).unwrap_or((offset, 0));
    let by_product = with_constant(product, AluOp::IMUL).map(|(_, stride)| stride.trailing_zeros());
    let zeros = by_product
        .or(with_constant(product, AluOp::ISHL).map(|(_, shift)| shift))
        .filter(|&zeros| zeros < 32);
    let mask = (1 << zeros.unwrap_or(0)) - 1;
    (mask, constant & mask)
}
