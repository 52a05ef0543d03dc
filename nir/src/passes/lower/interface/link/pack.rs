//! Packing the cells that are in use into the lowest locations, and declaring variables for them.
//!
//! Vulkan lets cells share a location only if they have the same type and interpolation, so each [`Class`] fills
//! locations of its own. Some locations are *pinned*: their variables stay in both stages, and their cells do not move.

use std::collections::BTreeMap;

use super::cells::{self, Access, COMPONENTS, Cell, LOCATIONS, Place};
use super::unread;
use crate::analysis::Leaf;
use crate::passes::Error;
use crate::passes::lower::interface::varyings::Locations;
use crate::{
    ArrayType, BaseType, Decorations, Mode, Qualifiers, Shader, Slot, Stage, StageFlags, Type, TypeKind,
    Variable, VariableId,
};

/// The qualifiers that both stages must agree on.
const STRUCTURAL: Qualifiers = Qualifiers::PATCH.union(Qualifiers::PER_PRIMITIVE);

/// How one stage declares a cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Declaration {
    base: BaseType,
    qualifiers: u32,
    /// The length of its array of vertices or primitives.
    vertices: Option<u32>,
}

/// How the producer declares a cell, and the consumer if it reads it.
type Class = [Option<Declaration>; 2];

/// The outputs of the producer, or the inputs of the consumer.
struct Side {
    mode: Mode,
    leaves: Vec<Leaf>,
    accesses: Vec<Access>,
    declarations: BTreeMap<Cell, Declaration>,
    /// The whole locations of each variable that has any.
    variables: BTreeMap<VariableId, Locations>,
}

pub(super) fn run(producer: &mut Shader, consumer: &mut Shader) -> Result<(), Error> {
    let sides = [Side::new(producer, Mode::ShaderOut)?, Side::new(consumer, Mode::ShaderIn)?];
    let mut classes = BTreeMap::new();
    let mut pinned =
        sides[0].pinned(producer).union(sides[1].pinned(consumer)).union(unread::captured(producer)?);
    for cell in sides.iter().flat_map(|side| &side.accesses).flat_map(Access::cells) {
        match class_of(sides.each_ref().map(|side| side.declarations.get(&cell).copied()), consumer.stage()) {
            Some(class) => drop(classes.insert(cell, class)),
            None => pinned = pinned.union(cell.as_set()),
        }
    }
    let pinned = with_their_variables(pinned, &sides);
    classes.retain(|cell, _| !cell.as_set().intersects(pinned));
    let moves = place(&classes, pinned).unwrap_or_else(|| classes.keys().map(|&cell| (cell, cell)).collect());
    for (position, (shader, side)) in [producer, consumer].into_iter().zip(&sides).enumerate() {
        cells::change_each(shader, &side.accesses, |b, access| {
            access.move_lanes(b, |cell| match classes.get(&cell).and_then(|class| class[position]) {
                Some(new) => {
                    Place::Cell(moves[&cell], new.base, Qualifiers::from_bits_truncate(new.qualifiers))
                }
                None => Place::Cell(cell, access.io.base, access.io.qualifiers),
            })
        });
        side.variables
            .iter()
            .filter(|(_, span)| !span.intersects(pinned))
            .for_each(|(&id, _)| shader.remove_variable(id));
        declare(
            shader,
            side.mode,
            classes.iter().map(|(cell, class)| (moves[cell], *class)).collect(),
            position,
        );
    }
    Ok(())
}

impl Side {
    fn new(shader: &Shader, mode: Mode) -> Result<Self, Error> {
        let (leaves, accesses) = (cells::declared(shader, mode)?, Access::all(shader, mode));
        let (mut declarations, mut variables) = (BTreeMap::new(), BTreeMap::<_, Locations>::new());
        for leaf in &leaves {
            let (Slot::Location(location), variable) = (leaf.slot, shader.variable(leaf.variable)) else {
                continue;
            };
            let span = variables.entry(leaf.variable).or_default();
            *span = span.union(Locations::span(location.into(), 1, 0, COMPONENTS));
            let vertices = shader.type_kind(variable.ty()).length().filter(|_| variable.is_arrayed(shader));
            let declaration = Declaration { base: leaf.base, qualifiers: leaf.qualifiers.bits(), vertices };
            let components = leaf.component..leaf.component + leaf.words;
            declarations
                .extend(components.map(|at| (Cell::new(leaf.qualifiers, location.into(), at), declaration)));
        }
        Ok(Self { mode, leaves, accesses, declarations, variables })
    }

    /// What this side alone keeps in place.
    fn pinned(&self, shader: &Shader) -> Locations {
        let has_feedback = shader.properties().flags().contains(StageFlags::TRANSFORM_FEEDBACK);
        let must_stay = |leaf: &&Leaf| {
            let variable = shader.variable(leaf.variable);
            // An output that is not captured may still give the stride of a buffer, also by a member.
            let may_give_stride = variable.decorations().xfb_stride().is_some()
                || shader.members(shader.without_arrays(variable.ty())).len() > 0;
            !matches!(leaf.slot, Slot::Location(_)) || leaf.stream != 0 || has_feedback && may_give_stride
        };
        let variables =
            self.leaves.iter().filter(must_stay).filter_map(|leaf| self.variables.get(&leaf.variable));
        let is_undeclared = |access: &&Access| {
            access.lanes.is_none()
                || access
                    .cells()
                    .any(|cell| self.declarations.get(&cell).is_none_or(|it| it.base != access.io.base))
        };
        cells::union(
            variables.copied().chain(self.accesses.iter().filter(is_undeclared).map(|access| access.reach)),
        )
    }
}

/// The declarations that a cell gets once it is packed, unless the two stages disagree on it.
fn class_of([output, input]: Class, consumer: Stage) -> Option<Class> {
    let qualifiers = |declaration: Declaration| Qualifiers::from_bits_truncate(declaration.qualifiers);
    let (output, given) = (output?, qualifiers(output?));
    let (base, taken) = input.map_or((output.base, given), |input| (input.base, qualifiers(input)));
    if base.bit_size() != output.base.bit_size() || given & STRUCTURAL != taken & STRUCTURAL {
        return None;
    }
    let is_fragment = consumer == Stage::Fragment && input.is_some();
    // Words that are not interpolated all pass as integers, so that they can share locations.
    let is_opaque = !is_fragment || taken.intersects(Qualifiers::FLAT | Qualifiers::PER_PRIMITIVE);
    let relaxed = given & taken & Qualifiers::RELAXED_PRECISION;
    let base = if is_opaque && base.bit_size() == 32 && relaxed.is_empty() { BaseType::Uint32 } else { base };
    let shared = given & STRUCTURAL | relaxed;
    let interpolation = match is_fragment {
        true if is_opaque => Qualifiers::FLAT | taken & Qualifiers::PER_VERTEX,
        true => taken - Qualifiers::RELAXED_PRECISION - Qualifiers::INVARIANT,
        false => Qualifiers::empty(),
    };
    let output = Declaration { base, qualifiers: (shared | given & Qualifiers::INVARIANT).bits(), ..output };
    Some([
        Some(output),
        input.map(|input| Declaration { base, qualifiers: (shared | interpolation).bits(), ..input }),
    ])
}

/// Adds the locations of each variable that has a pinned one, until nothing changes.
fn with_their_variables(mut pinned: Locations, sides: &[Side; 2]) -> Locations {
    let mut free: Vec<Locations> = sides.iter().flat_map(|side| side.variables.values().copied()).collect();
    loop {
        let reached: Vec<Locations> = free.extract_if(.., |span| span.intersects(pinned)).collect();
        if reached.is_empty() {
            return pinned;
        }
        pinned = pinned.union(cells::union(reached.into_iter()));
    }
}

/// The new cell of each. Gives `None` if that would take a higher location than any of them has now.
fn place(classes: &BTreeMap<Cell, Class>, pinned: Locations) -> Option<BTreeMap<Cell, Cell>> {
    let highest = classes.keys().map(|cell| cell.location).max()?;
    let is_free = |&location: &u32| !Locations::span(location, 1, 0, COMPONENTS).intersects(pinned);
    let (mut free, mut last_of) =
        ((0..LOCATIONS.min(highest + 1)).filter(is_free), BTreeMap::<Class, Cell>::new());
    let next = |(&cell, class): (&Cell, &Class)| {
        let new = match last_of.get(class).filter(|last| last.component + 1 < COMPONENTS) {
            Some(&last) => Cell { component: last.component + 1, ..last },
            None => Cell { location: free.next()?, component: 0, ..cell },
        };
        last_of.insert(*class, new);
        Some((cell, new))
    };
    classes.iter().map(next).collect()
}

/// Declares a variable for each run of neighbouring cells of one class. `side` is 0 in the producer.
fn declare(shader: &mut Shader, mode: Mode, mut cells: Vec<(Cell, Class)>, side: usize) {
    cells.sort_unstable();
    let adjoins = |one: &(Cell, Class), next: &(Cell, Class)| {
        (Cell { component: one.0.component + 1, ..one.0 }, one.1) == *next
    };
    for run in cells.chunk_by(adjoins) {
        let (first, Some(Declaration { base, qualifiers, vertices })) = (run[0].0, run[0].1[side]) else {
            continue;
        };
        let vector = Type::vector(base, run.len() as u8);
        let ty = vertices
            .map_or(vector, |length| shader.add_type(TypeKind::Array(ArrayType::new(vector, length))));
        let decorations = Decorations::new()
            .with_location(first.location)
            .with_component(if first.component == 0 { u32::MAX } else { first.component })
            .with_qualifiers(Qualifiers::from_bits_truncate(qualifiers));
        shader.add_variable(Variable::new(mode, ty).with_decorations(decorations));
    }
}
