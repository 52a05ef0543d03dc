//! Lowering loads and stores to the sizes and alignments that the target has, like `nir_lower_mem_access_bit_sizes`.
//!
//! An access is split into [pieces](super::pieces) that cover exactly its bytes. Only where there are none is it
//! [widened](super::widen) to whole words.

use super::bytes::Bytes;
use super::pieces::Span;
use super::widen::{WORD, Words};
use super::{Offset, accesses};
use crate::analysis::{Alignments, MemoryAccess};
use crate::passes::target::memory::Memory;
use crate::passes::walk::{grow_each_function, has_room};
use crate::passes::{Error, Options};
use crate::{Builder, Mode, Shader, Value};

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let memory = &options.target.memory;
    grow_each_function(shader, |b| {
        if accesses(b).all(|access| memory.has_size_of(&access)) {
            return false;
        }
        let alignments = Alignments::new(b);
        b.for_each(|b, instr| {
            let access =
                MemoryAccess::of(b, instr).filter(|access| !memory.has_size_of(access) && has_room(b));
            let Some(span) = access.and_then(|access| span_of(b, memory, &alignments, access)) else {
                return false;
            };
            let result = lower(b, span);
            b.replace_instr(instr, result);
            true
        });
        true
    })
}

fn span_of<'a>(
    b: &Builder<'_>,
    memory: &'a Memory,
    alignments: &Alignments,
    access: MemoryAccess,
) -> Option<Span<'a>> {
    let alignment = alignments.of_access(b, access.instr, memory.buffer_alignment)?;
    let offset = Offset::of(b, &access, memory.max_offset(access.mode) > 0);
    Some(Span { memory, access, offset, alignment, size: access.bytes() })
}

fn lower(b: &mut Builder<'_>, span: Span<'_>) -> Option<Value> {
    let MemoryAccess { data, shape, mode, .. } = span.access;
    let Some(pieces) = span.pieces() else {
        round_to_words(b.shader_mut(), mode);
        let words = Words::around(b, span);
        let Some(data) = data else { return Some(words.load(b, shape)) };
        words.store(b, data);
        return None;
    };
    let Some(data) = data else {
        let loaded = span.load(b, &pieces);
        return Some(Bytes::of(b, loaded).value(b, 0, shape));
    };
    span.store(b, &pieces, &Bytes::of(b, [data]), 0);
    None
}

/// Makes a memory that the shader lays out consist of whole words.
fn round_to_words(shader: &mut Shader, mode: Mode) {
    let (mut old, up) =
        (*shader.properties(), |size: u32| size.checked_next_multiple_of(WORD).unwrap_or(size));
    if let Some(size) = old.payload_size_mut(mode) {
        *size = up(*size);
    }
    shader.set_properties(match mode {
        Mode::Shared => old.with_shared_size(up(old.shared_size())),
        Mode::Function => old.with_scratch_size(up(old.scratch_size())),
        Mode::PushConstant => old
            .with_push_constant_start(old.push_constant_start() / WORD * WORD)
            .with_push_constant_size(up(old.push_constant_size())),
        _ => old,
    });
}
