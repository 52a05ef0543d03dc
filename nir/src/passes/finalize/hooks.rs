//! What a driver adds to `finalize`.

use std::ops::ControlFlow;

use crate::Shader;
use crate::passes::{Error, ImmutableSampler, PipelineLayout, Step, YcbcrConversion};

numbered_enum! {
    /// A point in `finalize` at which the driver runs passes of its own. The shader is one function in SSA form, and
    /// optimised. What the driver's passes build is optimised and lowered in turn.
    pub enum Phase {
        /// Before any lowering: memory, inputs, outputs and descriptors are still reached through derefs.
        Derefs = 0 "derefs",
        /// After the derefs have become offsets, slots and resources. Accesses and arithmetic are not yet legal.
        Offsets = 1 "offsets",
    }
}

/// The driver's part in [`finalize`](super::finalize()). Each method has a default that changes nothing, and `()` has
/// only those.
#[allow(unused_variables)]
pub trait Hooks {
    /// Runs the driver's own passes for a phase, and returns whether they changed the shader. They must leave valid IR.
    ///
    /// # Errors
    /// Any, such as one from [`Error::from_driver`]. It ends `finalize`.
    fn run_passes(&mut self, phase: Phase, shader: &mut Shader) -> Result<bool, Error> {
        Ok(false)
    }

    /// The pipeline layout, which `apply-pipeline-layout` asks for each descriptor. Without one, each `resource_index`
    /// stays for the back end.
    fn pipeline_layout(&mut self) -> Option<&mut dyn PipelineLayout> {
        None
    }

    /// The Y'CbCr conversion of a combined sampler, if the pipeline layout gives it one. See
    /// [`lower_ycbcr`](crate::passes::lower_ycbcr).
    fn ycbcr_conversion(&mut self, sampler: ImmutableSampler) -> Option<YcbcrConversion> {
        None
    }

    /// Is called after each single pass. A break ends `finalize` with [`ErrorKind::Stopped`](crate::passes::ErrorKind).
    fn after_pass(&mut self, step: Step<'_>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl Hooks for () {}
