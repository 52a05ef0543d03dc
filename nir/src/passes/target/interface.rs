//! What the target has for inputs and outputs.

use super::Target;
use super::features::features_setting;
use crate::passes::Setting;
use crate::passes::lower::interface::access::IoAccess;
use crate::stored::bytes::put_fields;
use crate::{Body, BuiltIn, Instr, IntrinsicOp, Mode, Shader, Slot, Stage, index};

flags! {
    /// What a machine can do with inputs, outputs and system values.
    pub struct IoFeatures(u16): u32 {
        /// Outputs can be read, and written anywhere. Tessellation-control and mesh shaders always have this.
        const READ_OUTPUTS = 1;
        /// The inputs of a vertex or a fragment shader can have a run-time offset.
        const INDEX_INPUTS = 1 << 1;
        /// Outputs that belong to one invocation can have a run-time offset.
        const INDEX_OUTPUTS = 1 << 2;
        /// What several invocations share can have a run-time offset: the inputs of tessellation and geometry
        /// shaders, and the outputs of tessellation-control and mesh shaders.
        const INDEX_SHARED = 1 << 3;
        /// Inputs and outputs can have 64 bits.
        const VALUES_64 = 1 << 4;
        /// The cull distances are an array apart from the clip distances.
        const CULL_DISTANCES = 1 << 5;
        /// The local invocation id is a system value. A machine needs this or `LOCAL_INDEX`.
        const LOCAL_ID = 1 << 6;
        /// The local invocation index is a system value.
        const LOCAL_INDEX = 1 << 7;
        /// A draw runs once for each view, and the stages before the rasterizer have the view index.
        const VIEW_INDEX = 1 << 8;
        /// Every stage has the view index, and each view reaches its layer without the shader's help.
        const MULTIVIEW = 1 << 9;
        /// A discard takes a condition: `terminate_if` and `demote_if`.
        const CONDITIONAL_DISCARD = 1 << 10;
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::passes) struct Interface {
    features: IoFeatures,
}

put_fields!(Interface { features });

impl Default for Interface {
    fn default() -> Self {
        Self { features: IoFeatures::all() }
    }
}

impl Interface {
    /// It keeps what cannot be lowered without the driver's help.
    pub(super) fn minimal() -> Self {
        use IoFeatures as F;
        Self { features: F::CULL_DISTANCES | F::LOCAL_ID | F::VIEW_INDEX | F::MULTIVIEW }
    }

    pub(super) fn desktop() -> Self {
        use IoFeatures as F;
        Self { features: F::INDEX_SHARED | F::LOCAL_ID | F::VIEW_INDEX | F::CONDITIONAL_DISCARD }
    }

    pub(in crate::passes) fn has(&self, feature: IoFeatures) -> bool {
        self.features.contains(feature)
    }

    /// Whether the inputs or the outputs of a stage can have a run-time offset.
    pub(in crate::passes) fn can_index(&self, stage: Stage, mode: Mode) -> bool {
        self.has(match (mode, stage) {
            (Mode::ShaderIn, Stage::TessControl | Stage::TessEval | Stage::Geometry) => {
                IoFeatures::INDEX_SHARED
            }
            (Mode::ShaderIn, _) => IoFeatures::INDEX_INPUTS,
            _ if stage.shares_outputs() => IoFeatures::INDEX_SHARED,
            _ => IoFeatures::INDEX_OUTPUTS,
        })
    }

    /// What the target lacks to run an instruction, if anything, such as "loads of outputs".
    pub(super) fn lacks(&self, shader: &Shader, body: &Body, instr: Instr) -> Option<String> {
        let lacking = match IoAccess::of(body, instr) {
            Some(access) => self.lacks_for_access(shader.stage(), body, &access)?,
            None if matches!(
                body.as_intrinsic(instr)?.op(),
                IntrinsicOp::TERMINATE_IF | IntrinsicOp::DEMOTE_IF
            ) =>
            {
                (!self.has(IoFeatures::CONDITIONAL_DISCARD)).then_some("conditional discards")?
            }
            None => match body.as_intrinsic(instr)?.get(index::BuiltIn)? {
                BuiltIn::LocalInvocationId if !self.has(IoFeatures::LOCAL_ID) => "the local invocation id",
                BuiltIn::LocalInvocationIndex if !self.has(IoFeatures::LOCAL_INDEX) => {
                    "the local invocation index"
                }
                _ => return None,
            },
        };
        Some(lacking.into())
    }

    fn lacks_for_access(&self, stage: Stage, body: &Body, access: &IoAccess) -> Option<&'static str> {
        let reads_output = access.op == IntrinsicOp::LOAD_OUTPUT && !stage.shares_outputs();
        let is_indexed = body.const_bits(access.offset).is_none();
        let is_cull = access.slot == Slot::BuiltIn(BuiltIn::CullDistance);
        let needs = [
            (reads_output && !self.has(IoFeatures::READ_OUTPUTS), "loads of outputs"),
            (is_indexed && !self.can_index(stage, access.mode()), "run-time offsets of inputs or outputs"),
            (access.shape.bit_size() == 64 && !self.has(IoFeatures::VALUES_64), "64-bit inputs and outputs"),
            (is_cull && !self.has(IoFeatures::CULL_DISTANCES), "separate cull distances"),
        ];
        needs.into_iter().find_map(|(is_lacking, what)| is_lacking.then_some(what))
    }
}

/// Inputs and outputs.
impl Target {
    /// Sets what the machine can do with inputs, outputs and system values.
    #[must_use]
    pub fn with_io_features(mut self, features: IoFeatures) -> Self {
        self.interface.features = features;
        self
    }

    /// What the machine can do with inputs, outputs and system values.
    pub fn io_features(&self) -> IoFeatures {
        self.interface.features
    }
}

pub(super) const SETTINGS: &[Setting] = &[
    features_setting!(
        "io-features",
        "What the machine can do with inputs and outputs, such as index-shared+local-id+view-index",
        IoFeatures,
        io_features,
        with_io_features
    ),
    Setting {
        name: "view-mask",
        summary: "The views of the subpass, as a number with a bit for each, for lower-multiview",
        apply: |options, value| Some(options.view_mask(value.parse().ok()?)),
    },
    Setting {
        name: "input-clip-distances",
        summary: "The number of clip distances that the stage before writes, for merge-distances",
        apply: |options, value| Some(options.input_clip_distances(value.parse().ok()?)),
    },
];
