//! The machine, as `finalize` needs to know it.

use std::sync::LazyLock;

use nir::passes::{
    AddressFormat, AluFeatures, IoFeatures, MemoryFeatures, SubgroupFeatures, Target, TextureFeatures,
    VariableFeatures,
};
use nir::{AluClass, AluFamily, AluOp, AtomicOp, Mode};

use super::select;
use crate::runtime::{BUFFER_ALIGNMENT, MAX_SCRATCH_SIZE, SUBGROUP_SIZE};

pub static TARGET: LazyLock<Target> = LazyLock::new(|| {
    // The texel rules do everything but divide by a projector and take derivatives.
    let lowered =
        TextureFeatures::PROJECTION | TextureFeatures::IMPLICIT_LOD_ANYWHERE | TextureFeatures::SAMPLER_BIAS;
    // Each invocation runs by itself, so it may use other descriptors than its neighbours.
    let own_descriptors = SubgroupFeatures::DIVERGENT_UBOS
        | SubgroupFeatures::DIVERGENT_SSBOS
        | SubgroupFeatures::DIVERGENT_TEXTURES
        | SubgroupFeatures::DIVERGENT_SAMPLERS
        | SubgroupFeatures::DIVERGENT_IMAGES;
    memory(arithmetic(Target::new()))
        .with_texture_features(TextureFeatures::all() - lowered)
        .with_io_features(IoFeatures::LOCAL_ID | IoFeatures::LOCAL_INDEX)
        // All subgroup operations become ballots and shuffles of one word.
        .subgroup_size(SUBGROUP_SIZE)
        .ballot_bits(32)
        .with_subgroup_features(own_descriptors)
});

/// Scalars of 32 and 64 bits, and exactly the ops that instruction selection has a rule for.
fn arithmetic(target: Target) -> Target {
    let mut target = target
        .vector_width(0, 1)
        .alu_type(AluClass::Int, 8, false)
        .alu_type(AluClass::Int, 16, false)
        .alu_type(AluClass::Float, 16, false)
        .with_alu_features(AluFeatures::all());
    for op in AluOp::all() {
        if !select::has_rule(op) {
            target = target.alu_op(op, 0, false);
        } else if op.family() == AluFamily::Transcendental {
            target = target.alu_op(op, 64, false);
        }
    }
    target
}

/// Buffers are plain addresses, so `finalize` checks their bounds. Every other memory is reached by offset.
fn memory(target: Target) -> Target {
    let float_atomics = [AtomicOp::Fadd, AtomicOp::Fmin, AtomicOp::Fmax];
    (float_atomics.into_iter().fold(target, |target, op| target.atomic_op(op, 0, false)))
        .address_format(Mode::Ubo, AddressFormat::Address64)
        .address_format(Mode::Ssbo, AddressFormat::Address64)
        .buffer_alignment(BUFFER_ALIGNMENT)
        .with_memory_features(MemoryFeatures::NARROW_VECTORS)
        .with_variable_features(VariableFeatures::empty())
        // An indexed load from the cache is cheaper than a chain of selects, unless that is very short.
        .scratch_limits(16, MAX_SCRATCH_SIZE)
}
