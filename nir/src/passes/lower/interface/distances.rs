//! Merging the cull distances into the array of clip distances, like `nir_lower_clip_cull_distance_arrays`.

use super::access::IoAccess;
use super::indexing;
use crate::passes::lower::all_or_nothing;
use crate::passes::walk::grow_each_function;
use crate::passes::{Error, ErrorKind, IoFeatures, Options};
use crate::{BuiltIn, Mode, Shader, Slot};

const CLIP: Slot = Slot::BuiltIn(BuiltIn::ClipDistance);
const CULL: Slot = Slot::BuiltIn(BuiltIn::CullDistance);

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    if options.target.interface.has(IoFeatures::CULL_DISTANCES)
        || !IoAccess::all(shader).any(|(_, access)| access.slot == CULL)
    {
        return Ok(false);
    }
    all_or_nothing(shader, |shader| {
        Ok(merge(shader, Mode::ShaderIn, options.lower.input_clip_distances)?
            | merge(shader, Mode::ShaderOut, None)?)
    })
}

/// Merges the distances of one direction. The cull distances start at `start`, or else after the clip distances.
fn merge(shader: &mut Shader, mode: Mode, start: Option<u32>) -> Result<bool, Error> {
    let length = |slot| {
        let accesses =
            IoAccess::all(shader).filter(|(_, access)| (access.mode(), access.slot) == (mode, slot));
        accesses.map(|(_, access)| access.range).max()
    };
    let Some(cull_count) = length(CULL) else { return Ok(false) };
    let properties = *shader.properties();
    let start = properties.cull_start(mode).or(start).or(length(CLIP)).unwrap_or(0);
    let too_many =
        || Error::new(ErrorKind::Limit, "there are too many clip and cull distances for one array");
    let range = start.checked_add(cull_count).ok_or_else(too_many)?;
    // With constant offsets, each access still shows which of the two it means.
    let is_distance = |access: &IoAccess| access.mode() == mode && matches!(access.slot, CLIP | CULL);
    indexing::lower(shader, is_distance)?;
    shader.set_properties(match mode {
        Mode::ShaderIn => properties.with_input_cull_start(Some(start)),
        _ => properties.with_output_cull_start(Some(start)),
    });
    let was_merged = properties.cull_start(mode).is_some();
    grow_each_function(shader, |b| {
        b.for_each(|b, instr| {
            let Some(access) = IoAccess::of(b, instr).filter(is_distance) else { return false };
            let element = b.const_bits(access.offset).unwrap_or(0) as u32;
            let merged = match access.slot {
                CULL => Some(element.saturating_add(start)),
                // A clip distance that does not exist must not become a cull distance.
                _ => Some(element).filter(|&element| element < start || was_merged),
            };
            let result = match merged {
                Some(element) => IoAccess { slot: CLIP, range, ..access }.build_at(b, element),
                None => access.data.is_none().then(|| b.undef(access.shape)),
            };
            b.replace_instr(instr, result);
            true
        })
    })
}
