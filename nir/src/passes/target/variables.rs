//! What the target has for variables.

use super::features::features_setting;
use super::memory::Memory;
use super::{AddressFormat, Target};
use crate::passes::Setting;
use crate::stored::bytes::put_fields;
use crate::{Body, BuiltIn, DerefKind, Instr, Mode, Shader, StageFlags, TypeKind};

flags! {
    /// What a machine and its back end can do with variables.
    pub struct VariableFeatures(u8): u32 {
        /// The back end takes derefs, so locals, payloads and loose uniforms stay variables.
        const DEREFS = 1;
        /// Shared memory starts as zeros where [`StageFlags::ZERO_SHARED_MEMORY`] asks for that.
        const ZEROED_SHARED_MEMORY = 1 << 1;
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::passes) struct Variables {
    features: VariableFeatures,
    /// The bytes of the largest indexed local that stays in SSA values.
    pub(in crate::passes) select_bytes: u32,
    scratch_bytes: u32,
}

put_fields!(Variables { features, select_bytes, scratch_bytes });

impl Default for Variables {
    fn default() -> Self {
        Self { features: VariableFeatures::all(), select_bytes: 64, scratch_bytes: u32::MAX }
    }
}

impl Variables {
    pub(super) fn minimal() -> Self {
        Self { features: VariableFeatures::empty(), ..Self::default() }
    }

    pub(super) fn desktop() -> Self {
        Self { select_bytes: 128, ..Self::minimal() }
    }

    pub(in crate::passes) fn has(&self, feature: VariableFeatures) -> bool {
        self.features.contains(feature)
    }

    pub(in crate::passes) fn has_unlimited_scratch(&self) -> bool {
        self.scratch_bytes == u32::MAX
    }

    /// What the target lacks for a shader as a whole, if anything.
    pub(super) fn lacks_for(&self, shader: &Shader) -> Option<String> {
        let (needed, flags) = (shader.properties().scratch_size(), shader.properties().flags());
        if needed > self.scratch_bytes {
            return Some(format!("room for {needed} bytes of scratch memory"));
        }
        (flags.contains(StageFlags::ZERO_SHARED_MEMORY) && !self.has(VariableFeatures::ZEROED_SHARED_MEMORY))
            .then(|| "shared memory that starts as zeros".into())
    }

    /// What the target lacks to run an instruction, if anything. Only the root of a chain of derefs is judged.
    pub(super) fn lacks(
        &self,
        memory: &Memory,
        stays: &Opaque,
        shader: &Shader,
        body: &Body,
        instr: Instr,
    ) -> Option<String> {
        let deref = body.as_deref(instr).filter(|_| !self.has(VariableFeatures::DEREFS))?;
        let is_lowerable = match deref.kind() {
            DerefKind::Var(id) => {
                let built_in = shader.variable(id).decorations().built_in();
                !stays.has(deref.ty())
                    && !shader.variable(id).is_per_view(shader)
                    && !matches!(built_in, Some(BuiltIn::ResourceHeap | BuiltIn::SamplerHeap))
            }
            DerefKind::Cast(source) => !body.shape(source).is_pointer() && deref.mode() != Mode::Uniform,
            _ => false,
        };
        (is_lowerable && memory.format(deref.mode()) != Some(AddressFormat::Deref))
            .then(|| format!("derefs of {} memory", deref.mode()))
    }
}

pub(super) type Opaque = crate::passes::lower::types::Containing;

/// The types whose variables stay on every target.
pub(in crate::passes) fn opaque_types(shader: &Shader) -> Opaque {
    Opaque::new(shader, TypeKind::is_opaque_object)
}

/// Variables.
impl Target {
    /// Sets what the machine can do with variables. The default is everything.
    #[must_use]
    pub fn with_variable_features(mut self, features: VariableFeatures) -> Self {
        self.variables.features = features;
        self
    }

    /// What the machine can do with variables.
    pub fn variable_features(&self) -> VariableFeatures {
        self.variables.features
    }

    /// A local with a run-time index becomes selects if it has at most `threshold` bytes, and else goes to scratch
    /// memory, of which an invocation has `most` bytes. The defaults are 64 and no limit.
    #[must_use]
    pub fn scratch_limits(mut self, threshold: u32, most: u32) -> Self {
        (self.variables.select_bytes, self.variables.scratch_bytes) = (threshold, most);
        self
    }
}

pub(super) const SETTINGS: &[Setting] = &[
    features_setting!(
        "variable-features",
        "What the machine can do with variables: derefs+zeroed-shared-memory, or fewer",
        VariableFeatures,
        variable_features,
        with_variable_features
    ),
    Setting {
        name: "scratch",
        summary: "THRESHOLD[:MOST]: the bytes above which an indexed local goes to scratch memory, and the size of that",
        apply: |options, value| {
            let (threshold, most) = match value.split_once(':') {
                Some((threshold, most)) => (threshold.parse().ok()?, most.parse().ok()?),
                None => (value.parse().ok()?, u32::MAX),
            };
            Some(options.with_target(|target| target.scratch_limits(threshold, most)))
        },
    },
];
