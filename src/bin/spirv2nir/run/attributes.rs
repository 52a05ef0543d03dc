//! Sets a shader's inputs from `--input`, and gives defaults to the others.
//!
//! The values of one flag go to the components of a variable in order, and are converted to its type. So a `mat2` takes
//! four values although it has two locations, and `1` is 1.0 for a float.

use std::collections::BTreeMap;

use nir_interpreter::Inputs;
use spirv2nir::nir::{BaseType, BuiltIn, Literal, Qualifiers, Slot, Stage};

use super::args::MOST_INVOCATIONS;
use super::syntax::Word;
use super::varyings::{Leaf, SLOT_WORDS, Varyings};
use super::{RunArgs, has_independent_invocations};
use crate::problem::Problem;

/// The vertices of the largest patch, which is more than any primitive has.
const PATCH_VERTICES: u32 = 32;

/// The number of vertices or rays that `--input` lists. The vertices of an arrayed input are those of one patch, and do not count.
pub fn vertex_count(flags: &RunArgs, varyings: &Varyings) -> u32 {
    let is_arrayed = |slot| varyings.inputs.iter().any(|leaf| leaf.slot == slot && leaf.is_arrayed);
    let counts =
        flags.input.iter().filter(|(slot, _)| !is_arrayed(*slot)).map(|(_, vertices)| vertices.len());
    counts.max().unwrap_or(1).min(MOST_INVOCATIONS as usize) as u32
}

pub fn set(
    flags: &RunArgs,
    stage: Stage,
    varyings: &Varyings,
    invocations: u32,
    inputs: &mut Inputs,
) -> Result<(), Problem> {
    let has_corners = flags.input.iter().any(|(slot, _)| *slot == Slot::BuiltIn(BuiltIn::Position));
    let vertices = match stage {
        Stage::Fragment => 3,
        Stage::Vertex => invocations,
        _ if has_independent_invocations(stage) => invocations.max(PATCH_VERTICES),
        _ => PATCH_VERTICES,
    };
    let targets: Vec<_> =
        flags.input.iter().map(|(slot, _)| targets(varyings, *slot)).collect::<Result<_, _>>()?;
    for vertex in 0..vertices {
        let mut words = VertexWords::default();
        for leaf in &varyings.inputs {
            let is_point_coord = leaf.slot == Slot::BuiltIn(BuiltIn::PointCoord);
            if stage == Stage::Fragment && (is_point_coord || is_interpolated(leaf)) {
                words.put(leaf, &mut corner_position(vertex, has_corners).into_iter())?;
            } else if matches!(leaf.slot, Slot::Location(_)) {
                words.put(leaf, &mut std::iter::empty())?;
            }
        }
        for ((_, lists), leaves) in flags.input.iter().zip(&targets) {
            // The last list holds for all later vertices.
            let list = &lists[(vertex as usize).min(lists.len() - 1)];
            let room: usize = leaves.iter().map(|leaf| leaf.components).sum();
            if list.len() > room {
                let (label, given) = (leaves[0].label(), list.len());
                return Err(Problem::refusal(format!(
                    "--input gives {label} {given} values, and it takes {room}"
                ))
                .hint("put / between the values of two vertices"));
            }
            let mut values = list.iter().copied();
            for leaf in leaves {
                words.put(leaf, &mut values)?;
            }
        }
        for (slot, words) in words.0 {
            inputs.set_input(vertex, slot, &words);
        }
    }
    Ok(())
}

/// The leaves that the values for a slot go to: those at the slot, and the later ones of the same variables.
fn targets(varyings: &Varyings, slot: Slot) -> Result<Vec<Leaf>, Problem> {
    let at_slot = varyings.inputs.iter().filter(|leaf| leaf.slot == slot);
    let owners: Vec<usize> = at_slot.map(|leaf| leaf.owner).collect();
    if owners.is_empty() {
        let mut known: Vec<String> = varyings.inputs.iter().map(|leaf| flag_name(leaf.slot)).collect();
        known.dedup();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        return Err(
            Problem::refusal(format!("the shader has no input {}", flag_name(slot))).note("inputs", known)
        );
    }
    Ok(varyings
        .inputs
        .iter()
        .filter(|leaf| owners.contains(&leaf.owner) && leaf.slot >= slot)
        .copied()
        .collect())
}

/// A slot as the flags name it.
pub fn flag_name(slot: Slot) -> String {
    if let Slot::Location(location) = slot { location.to_string() } else { slot.to_string() }
}

fn is_interpolated(leaf: &Leaf) -> bool {
    matches!(leaf.slot, Slot::Location(_))
        && matches!(leaf.base, BaseType::Float16 | BaseType::Float32)
        && !leaf.qualifiers.intersects(Qualifiers::FLAT | Qualifiers::PER_PRIMITIVE)
}

/// The value at a corner of the triangle that makes x and y run from 0 to 1 over what is drawn.
fn corner_position(corner: u32, has_corners: bool) -> [Word; 2] {
    // The triangle that covers the viewport has sides of twice its width and height.
    let far = if has_corners { 1 } else { 2 };
    [1, 2].map(|far_corner| Word::Integer(if corner == far_corner { far } else { 0 }))
}

/// The inputs of one vertex, as [`Inputs::set_input`] takes them.
#[derive(Default)]
struct VertexWords(BTreeMap<Slot, Vec<u32>>);

impl VertexWords {
    /// Takes a leaf's components from `values`. Where those run out, it completes them from (0, 0, 0, 1), as Vulkan does.
    fn put(&mut self, leaf: &Leaf, values: &mut dyn Iterator<Item = Word>) -> Result<(), Problem> {
        let width = leaf.words_per_component();
        let start = leaf.element.unwrap_or(0) as usize * SLOT_WORDS + leaf.component;
        let words = self.0.entry(leaf.slot).or_default();
        words.resize(words.len().max(start + leaf.components * width), 0);
        for (index, target) in words[start..].chunks_exact_mut(width).take(leaf.components).enumerate() {
            let value = values.next().unwrap_or(Word::Integer((index == 3).into()));
            let bits = convert(value, leaf.base).ok_or_else(|| {
                Problem::refusal(format!("--input gives {} a value that is no {}", leaf.label(), leaf.base))
            })?;
            target.copy_from_slice(&[bits as u32, (bits >> 32) as u32][..width]);
        }
        Ok(())
    }
}

fn convert(value: Word, base: BaseType) -> Option<u64> {
    let is_float = BaseType::float(base.bit_size()) == Some(base);
    match value {
        Word::Bits(bits) => Some(bits.into()),
        Word::Integer(value) if is_float => Some(Literal::float_bits(value as f64, base.bit_size())),
        Word::Integer(value) => Some(value as u64),
        Word::Float(single, _) if base == BaseType::Float32 => Some(single.to_bits().into()),
        Word::Float(_, double) if is_float => Some(Literal::float_bits(double, base.bit_size())),
        Word::Float(..) | Word::Address(_) => None,
    }
}
