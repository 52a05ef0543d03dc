//! `spirv2nir_target`: the description of a machine.

use spirv2nir::nir::passes::{
    self, AluFeatures, IoFeatures, MemoryFeatures, SubgroupFeatures, TextureFeatures, VariableFeatures,
};
use spirv2nir::nir::{AluClass, AluOp, AtomicOp, Mode};

use crate::diagnostic::{Diagnostic, ErrorOut, reporting};
use crate::pointers::{Char, In, Object, Out};
use crate::shader::Shader;
use crate::status::{Result, Status};

/// A machine, and the driver's own algebraic rules for it.
pub(crate) struct Target(passes::Target, Vec<passes::Rules>);

/// The options of the passes for a target and a list of settings. Either may be null.
pub(crate) fn pass_options(
    target: &In<Target>,
    settings: &In<Char>,
) -> std::result::Result<passes::Options, Diagnostic> {
    Ok(options_for(target.optional()?).settings(settings.text_or_empty()?)?)
}

pub(crate) fn options_for(target: Option<&Target>) -> passes::Options {
    let Some(Target(machine, rules)) = target else { return passes::Options::new() };
    rules.iter().cloned().fold(passes::Options::new().target(machine.clone()), passes::Options::rules)
}

/// Applies a setter. It gives `None` if an argument is out of range, and the target then stays as it is.
fn change(target: Object<Target>, set: impl FnOnce(passes::Target) -> Option<passes::Target>) -> Result {
    target.with(|target| {
        target.0 = set(target.0.clone()).ok_or(Status::OutOfRange)?;
        Ok(())
    })
}

fn bit_size(number: u32) -> Option<u8> {
    matches!(number, 0 | 1 | 8 | 16 | 32 | 64).then_some(number as u8)
}

/// By the numbers of [`Preset`].
const PRESETS: [fn() -> passes::Target; Preset::ALL.len()] =
    [passes::Target::new, passes::Target::minimal, passes::Target::desktop];

/// By the numbers of [`Format`].
const FORMATS: [passes::AddressFormat; Format::ALL.len()] = {
    use passes::AddressFormat::{Address64, Deref, IndexOffset, Offset32};
    [Deref, IndexOffset, Offset32, Address64]
};

fn set_features(target: passes::Target, area: Area, flags: u32, has: bool) -> Option<passes::Target> {
    macro_rules! edit {
        ($ty:ty, $get:ident, $set:ident) => {{
            let (mut features, flags) = (target.$get(), <$ty>::from_bits(flags)?);
            features.set(flags, has);
            target.$set(features)
        }};
    }
    Some(match area {
        Area::Alu => edit!(AluFeatures, alu_features, with_alu_features),
        Area::Variable => edit!(VariableFeatures, variable_features, with_variable_features),
        Area::Memory => edit!(MemoryFeatures, memory_features, with_memory_features),
        Area::Io => edit!(IoFeatures, io_features, with_io_features),
        Area::Texture => edit!(TextureFeatures, texture_features, with_texture_features),
        Area::Subgroup => edit!(SubgroupFeatures, subgroup_features, with_subgroup_features),
    })
}

c_api! {
    enums {
        /// The machine that a target starts as.
        Preset "spirv2nir_preset" "Preset" {
            /// It has everything.
            Everything = 0,
            /// A scalar 32-bit machine with as little as the lowerings can do with.
            Minimal = 1,
            /// A machine like a current desktop GPU.
            Desktop = 2,
        }

        /// A set of features. The flags of SPIRV2NIR_AREA_ALU are spirv2nir_alu_features, and so on.
        Area "spirv2nir_area" "Area" {
            Alu = 0,
            Variable = 1,
            Memory = 2,
            Io = 3,
            Texture = 4,
            Subgroup = 5,
        }

        /// How a kind of memory is addressed.
        Format "spirv2nir_address_format" "AddressFormat" {
            /// The derefs stay.
            Deref = 0,
            /// A resource and a 32-bit offset. Only uniform and storage buffers have resources.
            IndexOffset = 1,
            /// One 32-bit offset.
            Offset32 = 2,
            /// A 64-bit device address.
            Address64 = 3,
        }
    }
    functions {
        /// Creates a target from a spirv2nir_preset. docs/target.md explains what its setters set.
        fn spirv2nir_target_create(preset: u32, target: Out<Object<Target>>) {
            target.set(Object::NULL)?;
            let preset = PRESETS.get(preset as usize).ok_or(Status::OutOfRange)?;
            target.set(Object::new(Target(preset(), Vec::new())))
        }

        /// Frees a target. Null is allowed.
        fn spirv2nir_target_destroy(target: Object<Target>) {
            target.destroy()
        }

        /// Says whether the machine has some features of a spirv2nir_area. The others stay as they are.
        fn spirv2nir_target_set_features(target: Object<Target>, area: u32, flags: u32, has: bool) {
            change(target, |target| set_features(target, Area::from_number(area)?, flags, has))
        }

        /// Says whether the machine has a spirv2nir_alu_op at a bit size, or at every size for 0.
        fn spirv2nir_target_set_alu_op(target: Object<Target>, op: u32, bits: u32, has: bool) {
            change(target, |target| Some(target.alu_op(AluOp::from_number(op)?, bit_size(bits)?, has)))
        }

        /// The same for all ops of a spirv2nir_alu_class.
        fn spirv2nir_target_set_alu_type(target: Object<Target>, alu_class: u32, bits: u32, has: bool) {
            change(target, |target| Some(target.alu_type(AluClass::from_number(alu_class)?, bit_size(bits)?, has)))
        }

        /// Says whether the machine has a spirv2nir_atomic_op on memory at a bit size, or at every size for 0.
        fn spirv2nir_target_set_atomic_op(target: Object<Target>, op: u32, bits: u32, has: bool) {
            change(target, |target| Some(target.atomic_op(AtomicOp::from_number(op)?, bit_size(bits)?, has)))
        }

        /// Sets the most components of a spirv2nir_alu_op at a bit size, or of all ops and phis for SPIRV2NIR_NONE.
        fn spirv2nir_target_set_vector_width(target: Object<Target>, op: u32, bits: u32, components: u32) {
            change(target, |target| {
                let components = matches!(components, 1..=16).then_some(components as u8)?;
                Some(match op {
                    u32::MAX => target.vector_width(bit_size(bits)?, components),
                    op => target.op_vector_width(AluOp::from_number(op)?, bit_size(bits)?, components),
                })
            })
        }

        /// Sets the spirv2nir_address_format of a spirv2nir_mode. Scratch memory is SPIRV2NIR_MODE_FUNCTION_TEMP.
        fn spirv2nir_target_set_address_format(target: Object<Target>, mode: u32, format: u32) {
            change(target, |target| Some(target.address_format(Mode::from_number(mode)?, *FORMATS.get(format as usize)?)))
        }

        /// Sets the loads and stores of a mode: the union of their bit sizes, the size of the largest, and the most
        /// alignment that one needs.
        fn spirv2nir_target_set_access_sizes(
            target: Object<Target>,
            mode: u32,
            bit_sizes: u32,
            max_bytes: u32,
            max_alignment: u32,
        ) {
            change(target, |target| Some(target.access_sizes(Mode::from_number(mode)?, bit_sizes, max_bytes, max_alignment)))
        }

        /// Sets the largest constant that an access to a mode can add to its offset.
        fn spirv2nir_target_set_max_constant_offset(target: Object<Target>, mode: u32, bytes: u32) {
            change(target, |target| Some(target.max_constant_offset(Mode::from_number(mode)?, bytes)))
        }

        /// Sets what the start of every bound buffer range is a multiple of.
        fn spirv2nir_target_set_buffer_alignment(target: Object<Target>, bytes: u32) {
            change(target, |target| Some(target.buffer_alignment(bytes)))
        }

        /// Sets the invocations in a subgroup, or 0 if that varies, and the width of a ballot: 32, 64 or 128.
        fn spirv2nir_target_set_subgroup_size(target: Object<Target>, size: u32, ballot_bits: u32) {
            change(target, |target| Some(target.subgroup_size(size).ballot_bits(ballot_bits)))
        }

        /// Says whether the driver reports Vulkan's quadDivergentImplicitLod.
        fn spirv2nir_target_set_quad_divergent_lod(target: Object<Target>, is_reported: bool) {
            change(target, |target| Some(target.quad_divergent_lod(is_reported)))
        }

        /// Sets the most trips of a loop that is unrolled, and the most instructions that it may become.
        fn spirv2nir_target_set_unroll_limits(target: Object<Target>, trips: u32, instructions: u32) {
            change(target, |target| Some(target.unroll_limits(trips, instructions)))
        }

        /// Sets the same limits for a loop that asks to be unrolled, or whose unrolling frees an indexed array.
        fn spirv2nir_target_set_further_unroll_limits(target: Object<Target>, trips: u32, instructions: u32) {
            change(target, |target| Some(target.further_unroll_limits(trips, instructions)))
        }

        /// Adds algebraic rules, in the form that docs/optimization.md describes.
        fn spirv2nir_target_add_rules(target: Object<Target>, text: In<Char>, error: ErrorOut) {
            reporting(&error, || {
                let rules = text.text()?.parse::<passes::Rules>()?;
                Ok(target.with(|target| {
                    target.1.push(rules);
                    Ok(())
                })?)
            })
        }

        /// Sets the most bytes of an indexed local that becomes selects, and the scratch memory of an invocation.
        fn spirv2nir_target_set_scratch_limits(target: Object<Target>, threshold: u32, most: u32) {
            change(target, |target| Some(target.scratch_limits(threshold, most)))
        }

        /// Gives SPIRV2NIR_UNSUPPORTED, and names the instruction, if the shader holds what the machine lacks.
        fn spirv2nir_target_check(target: In<Target>, shader: In<Shader>, error: ErrorOut) {
            reporting(&error, || Ok(target.get()?.0.check(shader.get()?.get()?)?))
        }
    }
}
