//! Passing constants and duplicates from a stage's outputs to the next stage's inputs.
//!
//! A cell holds a constant if every store to it writes that constant. On a path without a store it is undefined, and so
//! may be that constant too. Two cells are duplicates if their stores write the same values side by side.

use std::collections::BTreeMap;

use super::cells::{self, Access, Cell, Place};
use crate::code::Exactness;
use crate::passes::Error;
use crate::passes::lower::interface::access::IoAccess;
use crate::passes::optimize::fold::origin;
use crate::passes::ssa::dead_code::has_side_effect;
use crate::passes::walk::for_each_function;
use crate::{
    AluFamily, AluOp, AluSrc, BaseType, Body, Instr, IntrinsicOp, Literal, Mode, Qualifiers, Shader, Value,
};

/// One store to a cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Write {
    /// Stores with the same number run together, and nothing can see the outputs between them.
    group: u32,
    vertex: Option<Value>,
    bit_size: u8,
    value: Result<u64, (Value, u8)>,
}

/// Returns whether the consumer changed.
pub(super) fn run(producer: &Shader, consumer: &mut Shader) -> Result<bool, Error> {
    let Some(body) = producer.entry_body() else { return Ok(false) };
    // A folded operation may round differently from the hardware's, which another pipeline still uses.
    let outputs = cells::declared(consumer, Mode::ShaderOut)?;
    if outputs.iter().any(|output| output.qualifiers.contains(Qualifiers::INVARIANT)) {
        return Ok(false);
    }
    let mut stores = Access::all(producer, Mode::ShaderOut);
    stores.retain(|access| access.io.data.is_some());
    let unknown = cells::union(stores.iter().filter(|store| store.lanes.is_none()).map(|store| store.reach));
    let (writes, loads) = (writes_by_cell(body, &stores), Access::all(consumer, Mode::ShaderIn));

    // The first cell that is read in the same way, for each list of writes.
    let mut firsts = BTreeMap::new();
    let mut places = BTreeMap::new();
    for (load, cell) in loads.iter().flat_map(|load| load.cells().map(move |cell| (&load.io, cell))) {
        if places.contains_key(&key(load, cell)) || cell.as_set().intersects(unknown) {
            continue;
        }
        let writes = writes.get(&cell).map_or(&[][..], Vec::as_slice);
        let place = constant(load, writes).map(Place::Constant).unwrap_or_else(|| {
            let first = *firsts.entry((writes, load.base, load.qualifiers.bits())).or_insert(cell);
            Place::Cell(first, load.base, load.qualifiers)
        });
        places.insert(key(load, cell), place);
    }
    Ok(cells::change_each(consumer, &loads, |b, load| {
        let unmoved = |cell| Place::Cell(cell, load.io.base, load.io.qualifiers);
        load.move_lanes(b, |cell| places.get(&key(&load.io, cell)).copied().unwrap_or(unmoved(cell)))
    }))
}

fn key(load: &IoAccess, cell: Cell) -> (Cell, BaseType, u32) {
    (cell, load.base, load.qualifiers.bits())
}

fn writes_by_cell(body: &Body, stores: &[Access]) -> BTreeMap<Cell, Vec<Write>> {
    let (mut writes, mut stores, mut group) =
        (BTreeMap::<Cell, Vec<Write>>::new(), stores.iter().peekable(), 0);
    for instr in body.instrs() {
        let Some(store) = stores.next_if(|store| store.instr == instr) else {
            group += u32::from(has_side_effect(body.at(instr)) && IoAccess::of(body, instr).is_none());
            continue;
        };
        let Some(data) = store.io.data else { continue };
        for (lane, cell) in (0..).zip(store.cells()) {
            let (vertex, value) = (store.io.first, origin(body, AluSrc::component(data, lane)));
            writes.entry(cell).or_default().push(Write {
                group,
                vertex,
                bit_size: store.io.shape.bit_size(),
                value,
            });
        }
    }
    writes
}

/// What a load gives, if that is constant.
fn constant(load: &IoAccess, writes: &[Write]) -> Option<u64> {
    let bit_size = load.shape.bit_size();
    let bits = writes.first().map_or(Ok(0), |write| write.value).ok()?;
    // Interpolating an infinity may give a NaN.
    let survives =
        load.op != IntrinsicOp::LOAD_INTERPOLATED_INPUT || Literal::float_value(bits, bit_size).is_finite();
    (survives && writes.iter().all(|write| write.value == Ok(bits) && write.bit_size == bit_size))
        .then_some(bits)
}

/// Makes exact the arithmetic that is tested for equality with a constant, in a stage that has been given constants.
///
/// A later optimiser may otherwise turn `x + 31.0 == 34.1` into `x == 34.1 - 31.0`, which rounds differently. It could
/// not while 34.1 was a varying, and linking should not change which values are equal.
pub(super) fn keep_equalities(consumer: &mut Shader) {
    for_each_function(consumer, |b| {
        let is_equality = |op: AluOp| matches!(op, AluOp::FEQ | AluOp::FNEU | AluOp::FEQU | AluOp::FNEO);
        let is_constant = |value: Value| b.as_const(value).is_some();
        let has_constant = |instr: Instr| b.sources(instr).any(is_constant);
        let tests = b.instrs().filter(|&it| b.at(it).alu_op().is_some_and(is_equality) && has_constant(it));
        let is_float_arithmetic = |op: AluOp| op.family() == AluFamily::FloatArithmetic;
        let tested: Vec<Instr> = tests
            .flat_map(|test| b.sources(test).map(Value::instr))
            .filter(|&it| b.at(it).alu_op().is_some_and(is_float_arithmetic) && has_constant(it))
            .collect();
        tested.iter().for_each(|&instr| b.body.set_exactness(instr, Exactness::Exact));
        !tested.is_empty()
    });
}
