//! The cells of an interface, which of them each lowered access reaches, and moving an access to others.

use crate::analysis::{Leaf, MAX_PARTS, leaves};
use crate::passes::lower::interface::access::IoAccess;
use crate::passes::lower::interface::varyings::Locations;
use crate::passes::optimize::shrink::read_masks;
use crate::passes::{Error, ErrorKind};
use crate::{BaseType, Body, Builder, Cursor, Instr, Mode, Qualifiers, Shader, Slot, Value};

/// [`Locations`] tells no later ones apart, and no device has them.
pub(super) const LOCATIONS: u32 = 127;
pub(super) const COMPONENTS: u32 = 4;

/// One component of one location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cell {
    /// Zink numbers the locations of patches apart from those of vertices.
    pub(super) is_patch: bool,
    pub(super) location: u32,
    pub(super) component: u32,
}

impl Cell {
    pub(super) fn new(qualifiers: Qualifiers, location: u32, component: u32) -> Self {
        Self { is_patch: qualifiers.contains(Qualifiers::PATCH), location, component }
    }

    pub(super) fn as_set(self) -> Locations {
        Locations::span(self.location, 1, self.component, 1)
    }
}

/// An access to an input or an output at a location.
#[derive(Clone)]
pub(super) struct Access {
    pub(super) instr: Instr,
    pub(super) io: IoAccess,
    /// The cell of each lane, if the access has a constant offset and lanes of at most 32 bits. A lane that is loaded but
    /// never read has none.
    pub(super) lanes: Option<Vec<Option<Cell>>>,
    /// All that it may reach.
    pub(super) reach: Locations,
}

impl Access {
    /// The accesses to the inputs or the outputs of a stage, in order.
    pub(super) fn all(shader: &Shader, mode: Mode) -> Vec<Self> {
        let Some(body) = shader.entry_body() else { return Vec::new() };
        let masks = read_masks(body);
        let accesses = body.instrs().filter_map(|instr| Some((instr, IoAccess::of(body, instr)?)));
        let of = |(instr, io): (Instr, IoAccess)| {
            let is_whole = io.data.is_some() || io.shape.components() == 1;
            Self::of(body, instr, io, if is_whole { u16::MAX } else { masks[instr.index()] })
        };
        accesses.filter(|(_, io)| io.mode() == mode).filter_map(of).collect()
    }

    fn of(body: &Body, instr: Instr, io: IoAccess, used_lanes: u16) -> Option<Self> {
        let Slot::Location(first) = io.slot else { return None };
        let (first, count) = (u32::from(first), io.shape.components());
        let offset = body.const_bits(io.offset).filter(|&offset| offset < io.range.into());
        let location = offset.map(|offset| first.saturating_add(offset as u32)).filter(|&it| it < LOCATIONS);
        let lanes = location.filter(|_| io.shape.bit_size() <= 32 && io.position(count) <= COMPONENTS).map(
            |location| {
                let cell = |lane| {
                    (used_lanes >> lane & 1 != 0)
                        .then(|| Cell::new(io.qualifiers, location, io.position(lane)))
                };
                (0..count).map(cell).collect::<Vec<_>>()
            },
        );
        let reach = match &lanes {
            Some(lanes) => union(lanes.iter().flatten().map(|cell| cell.as_set())),
            None => Locations::span(first, io.range, 0, COMPONENTS),
        };
        Some(Self { instr, io, lanes, reach })
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        self.lanes.iter().flatten().flatten().copied()
    }

    /// Builds the access again, with each lane at the place that `place` gives for its cell. Lanes that are then
    /// neighbours share an access. Returns whether anything changed.
    pub(super) fn move_lanes(&self, b: &mut Builder<'_>, place: impl Fn(Cell) -> Place) -> bool {
        let Some(lanes) = &self.lanes else { return false };
        let places: Vec<(u8, Place)> =
            (0..).zip(lanes.iter().map(|cell| cell.map_or(Place::Nowhere, &place))).collect();
        let stays = |(&(_, place), cell): (&(u8, Place), &Option<Cell>)| {
            cell.is_none_or(|cell| place == Place::Cell(cell, self.io.base, self.io.qualifiers))
        };
        if places.iter().zip(lanes).all(stays) && lanes.iter().all(Option::is_some) {
            return false;
        }
        b.set_cursor(Cursor::Before(self.instr));
        let runs = places.chunk_by(|one, next| one.1.next() == Some(next.1));
        let loaded: Vec<Value> =
            runs.filter_map(|run| self.build_run(b, run[0].0, run.len() as u8, run[0].1)).collect();
        let whole = self.io.data.is_none().then(|| b.vec(&loaded));
        b.replace_instr(self.instr, whole);
        true
    }

    /// Builds the part of the access for some lanes. Gives their value if it is a load.
    fn build_run(&self, b: &mut Builder<'_>, first_lane: u8, count: u8, place: Place) -> Option<Value> {
        // An earlier load may have been replaced since this access was read.
        let io = IoAccess::of(b, self.instr)?;
        let shape = io.shape.with_components(count);
        match (place, io.data) {
            (Place::Cell(Cell { location, component, .. }, base, qualifiers), data) => {
                let data = data.map(|data| b.channels(data, first_lane..first_lane + count));
                let slot = Slot::Location(location as u16);
                IoAccess { data, shape, slot, component, range: 1, base, qualifiers, ..io }.build_at(b, 0)
            }
            (_, Some(_)) => None,
            (Place::Constant(bits), None) => Some(b.imm_splat(shape, bits)),
            (Place::Nowhere, None) => Some(b.undef(shape)),
        }
    }
}

/// Where a lane goes to, or comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Cell(Cell, BaseType, Qualifiers),
    Constant(u64),
    Nowhere,
}

impl Place {
    /// The place of the next lane of the same access.
    fn next(self) -> Option<Self> {
        let Self::Cell(cell, base, qualifiers) = self else { return None };
        Some(Self::Cell(Cell { component: cell.component + 1, ..cell }, base, qualifiers))
    }
}

pub(super) fn union(sets: impl Iterator<Item = Locations>) -> Locations {
    sets.fold(Locations::default(), Locations::union)
}

/// Runs `change` on each of a stage's accesses, and returns whether it changed any.
pub(super) fn change_each(
    shader: &mut Shader,
    accesses: &[Access],
    mut change: impl FnMut(&mut Builder<'_>, &Access) -> bool,
) -> bool {
    let Some(entry) = shader.entry_point() else { return false };
    let b = &mut shader.builder(entry);
    accesses.iter().fold(false, |progress, access| change(b, access) | progress)
}

/// What the variables of a mode declare, built-ins too.
pub(super) fn declared(shader: &Shader, mode: Mode) -> Result<Vec<Leaf>, Error> {
    let too_many =
        || Error::new(ErrorKind::Limit, format!("the inputs or outputs have over {MAX_PARTS} parts"));
    leaves(shader, &[mode]).ok_or_else(too_many)
}

/// The cells of a leaf, if it lies at a location.
pub(super) fn span(leaf: &Leaf) -> Option<Locations> {
    let Slot::Location(location) = leaf.slot else { return None };
    Some(Locations::span(location.into(), 1, leaf.component, leaf.words))
}

pub(super) fn declared_components(producer: &Shader) -> Result<u32, Error> {
    Ok(declared(producer, Mode::ShaderOut)?
        .iter()
        .filter(|leaf| span(leaf).is_some())
        .map(|leaf| leaf.words)
        .sum())
}
