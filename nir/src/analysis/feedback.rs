//! The table of the outputs that transform feedback captures, like `nir_gather_xfb_info`.

use super::leaves::{Leaf, leaves};
use crate::{BuiltIn, Mode, Shader, Slot, StageFlags};

record! {
    /// Consecutive components of one output slot, and where each vertex records them.
    pub struct CapturedOutput {
        /// The transform-feedback buffer.
        buffer: u32,
        /// The byte offset within a vertex's record.
        offset: u32,
        /// The bytes from one vertex's record in the buffer to the next.
        stride: u32,
        /// The geometry stream whose vertices are captured.
        stream: u32,
        /// The location or the built-in. A lowered store writes the location `slot` plus `offset`.
        slot: Slot,
        /// The element of a built-in array, which is the `offset` of a lowered store. It is 0 for a location.
        element: u32,
        /// The first component within the slot.
        component: u32,
        /// The number of 32-bit components, from 1 to 4. A 64-bit number takes two.
        components: u32,
    }
}

/// What transform feedback captures of a shader's outputs.
///
/// It follows from the declarations, so it lists outputs that the code never writes, and lowering does not change it.
/// The one exception is that merged cull distances are listed where they then lie, among the clip distances.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TransformFeedback {
    outputs: Vec<CapturedOutput>,
}

impl TransformFeedback {
    /// Builds the table, which is empty without [`StageFlags::TRANSFORM_FEEDBACK`]. Gives `None` if the outputs have
    /// over 65,536 members, elements and columns, which no device allows.
    pub fn new(shader: &Shader) -> Option<Self> {
        if !shader.properties().flags().contains(StageFlags::TRANSFORM_FEEDBACK) {
            return Some(Self::default());
        }
        let leaves = leaves(shader, &[Mode::ShaderOut])?;
        let mut outputs: Vec<_> = leaves.iter().filter_map(|leaf| captured(shader, leaf)).collect();
        outputs.sort_by_key(|output| (output.buffer, output.offset));
        // One declaration may give the stride for all outputs of its buffer.
        for buffer in outputs.chunk_by_mut(|one, other| one.buffer == other.buffer) {
            let stride = buffer.iter().fold(0, |most, output| output.stride.max(most));
            buffer.iter_mut().for_each(|output| output.stride = stride);
        }
        Some(Self { outputs })
    }

    /// The captured outputs, by buffer and offset.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = CapturedOutput> + Clone + '_ {
        self.outputs.iter().copied()
    }
}

fn captured(shader: &Shader, leaf: &Leaf) -> Option<CapturedOutput> {
    let feedback = leaf.feedback?;
    let (slot, element) = match (leaf.slot, shader.properties().output_cull_start()) {
        (Slot::BuiltIn(BuiltIn::CullDistance), Some(start)) => {
            (Slot::BuiltIn(BuiltIn::ClipDistance), leaf.element.saturating_add(start))
        }
        _ => (leaf.slot, leaf.element),
    };
    Some(CapturedOutput {
        buffer: feedback.buffer,
        offset: feedback.offset,
        stride: feedback.stride,
        stream: leaf.stream,
        slot,
        element,
        component: leaf.component,
        components: leaf.words,
    })
}
