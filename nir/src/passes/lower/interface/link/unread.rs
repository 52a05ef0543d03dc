//! Removing the components of stores that nothing reads.

use super::cells::{self, Access, Place};
use crate::passes::Error;
use crate::passes::lower::interface::varyings::Locations;
use crate::{Mode, Shader, StageFlags};

/// What transform feedback captures of a stage's outputs.
pub(super) fn captured(producer: &Shader) -> Result<Locations, Error> {
    let is_on = producer.properties().flags().contains(StageFlags::TRANSFORM_FEEDBACK);
    let outputs = cells::declared(producer, Mode::ShaderOut)?;
    Ok(cells::union(outputs.iter().filter(|leaf| is_on && leaf.feedback.is_some()).filter_map(cells::span)))
}

/// An output is read by the next stage, by transform feedback, or by its own stage. Returns whether the producer changed.
pub(super) fn run(producer: &mut Shader, consumer: &Shader) -> Result<bool, Error> {
    let (stores, own_loads): (Vec<_>, Vec<_>) =
        Access::all(producer, Mode::ShaderOut).into_iter().partition(|access| access.io.data.is_some());
    let loads = Access::all(consumer, Mode::ShaderIn);
    let read = cells::union(loads.iter().chain(&own_loads).map(|load| load.reach)).union(captured(producer)?);
    Ok(cells::change_each(producer, &stores, |b, store| {
        if !store.reach.intersects(read) {
            b.remove(store.instr);
            return true;
        }
        store.move_lanes(b, |cell| match cell.as_set().intersects(read) {
            true => Place::Cell(cell, store.io.base, store.io.qualifiers),
            false => Place::Nowhere,
        })
    }))
}
