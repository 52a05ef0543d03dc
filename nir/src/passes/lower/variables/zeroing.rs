//! Zeroing shared memory in the shader, like `nir_zero_initialize_shared_memory`.
//!
//! The invocations take turns at the words, so that neighbours store to neighbouring banks, and then meet at a barrier.

use crate::passes::lower::flow::CountedLoop;
use crate::passes::lower::unsupported;
use crate::passes::{AddressFormat, Error, Options, VariableFeatures};
use crate::{
    Access, BaseType, Builder, BuiltIn, Cursor, Instr, MemorySemantics, Mode, Scope, Shader, Shape,
    StageFlags, Value,
};

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let (properties, target) = (*shader.properties(), &options.target);
    let is_needed = properties.flags().contains(StageFlags::ZERO_SHARED_MEMORY)
        && !target.variables.has(VariableFeatures::ZEROED_SHARED_MEMORY);
    let Some(entry_point) = shader.entry_point().filter(|_| is_needed) else { return Ok(false) };
    let invocations =
        properties.workgroup_size().and_then(|sides| sides.into_iter().try_fold(1_u32, u32::checked_mul));
    let (Some(invocations @ 1..), Some(size)) =
        (invocations, properties.shared_size().checked_next_multiple_of(4))
    else {
        return Err(unsupported("shared memory can only be zeroed in a workgroup of a known size"));
    };
    shader.set_properties(
        properties.with_shared_size(size).with_flags(properties.flags() - StageFlags::ZERO_SHARED_MEMORY),
    );

    let b = &mut shader.builder(entry_point);
    b.set_cursor(Cursor::After(Instr::START));
    // Four words at a time, if they fill the memory and still give each invocation something to do.
    let is_wide = size.is_multiple_of(16) && size / 16 >= invocations && target.memory.buffer_alignment >= 16;
    let bytes = if is_wide { 16 } else { 4 };
    let zeros = b.imm_splat(Shape::new(32, bytes as u8 / 4), 0);
    let own = b.load_system_value(Shape::WORD, BuiltIn::LocalInvocationIndex, 0, BaseType::Uint32);
    let store = |b: &mut Builder<'_>, first: Value| {
        let number = b.iadd(first, own);
        let offset = b.imul_imm(number, bytes.into());
        store_shared(b, target.memory.format(Mode::Shared), offset, zeros, bytes);
    };
    let (rounds, rest) = (size / bytes / invocations, size / bytes % invocations);
    if rounds > 0 {
        let each = CountedLoop::push(b, rounds);
        let first = b.imul_imm(each.counter, invocations.into());
        store(b, first);
        each.pop(b);
    }
    if rest > 0 {
        let (has_one, first) = (b.ult_imm(own, rest.into()), b.imm_u32(rounds * invocations));
        let node = b.push_if(has_one);
        store(b, first);
        b.pop_if(node);
    }
    let mut semantics = MemorySemantics::ACQUIRE | MemorySemantics::RELEASE | MemorySemantics::SHARED;
    if properties.flags().contains(StageFlags::VULKAN_MEMORY_MODEL) {
        semantics |= MemorySemantics::MAKE_AVAILABLE | MemorySemantics::MAKE_VISIBLE;
    }
    b.barrier(Scope::Workgroup, Scope::Workgroup, semantics);
    Ok(true)
}

/// The stores are not private, so that the barrier orders them also under Vulkan's memory model.
fn store_shared(
    b: &mut Builder<'_>,
    format: Option<AddressFormat>,
    offset: Value,
    data: Value,
    alignment: u32,
) {
    let has_model = b.shader().properties().flags().contains(StageFlags::VULKAN_MEMORY_MODEL);
    let access = if has_model { Access::NON_PRIVATE } else { Access::empty() };
    if format == Some(AddressFormat::Address64) {
        let (base, offset) = (b.load_base_address(Shape::scalar(64), Mode::Shared), b.u2u(offset, 64));
        let address = b.iadd(base, offset);
        b.store_global(address, data, access, alignment);
    } else {
        b.store_shared(offset, data, access, alignment);
    }
}
