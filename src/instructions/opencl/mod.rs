//! The instructions of OpenCL kernels: the OpenCL.std set, and the opcodes that shaders do not use.

mod copies;
mod float;
mod groups;
mod integer;
mod libclc;
mod pointers;
mod printf;
mod vectors;

use nir::{Access, BaseType, Builder, Jump, Mode, Value, Variable};
use spirv::{Op, OpenclStd100Op as Cl};

pub(super) use groups::in_workgroup;

use super::context::{Context, unsupported};
use crate::fault::Result;

/// Translates an instruction of OpenCL.std.
pub(super) fn translate_extended(cx: &mut Context<'_, '_>, number: u32) -> Result {
    ensure!(
        cx.t.module.kernel_pointer_bits != 0,
        Unsupported,
        "OpenCL.std needs a kernel with physical addressing"
    );
    let unknown = || unsupported("this OpenCL.std instruction");
    match Cl::from_u32(number).ok_or_else(unknown)? {
        Cl::printf => printf::translate(cx),
        Cl::prefetch => no_result(cx),
        op => [float::translate, integer::translate, vectors::translate, libclc::translate]
            .into_iter()
            .find_map(|translate| translate(cx, op))
            .unwrap_or_else(|| Err(unknown())),
    }
}

pub(super) fn translate(cx: &mut Context<'_, '_>, op: Op) -> Option<Result> {
    Some(match op {
        Op::PtrCastToGeneric | Op::GenericCastToPtr => pointers::cast(cx, false),
        Op::GenericCastToPtrExplicit => pointers::cast(cx, true),
        Op::GenericPtrMemSemantics => pointers::memory_semantics(cx),
        Op::SizeOf => pointers::size_of(cx),
        Op::CopyMemorySized => copies::sized(cx),
        Op::GroupAsyncCopy => copies::by_group(cx),
        Op::GroupWaitEvents => copies::wait(cx),
        Op::SubgroupShuffleDownINTEL | Op::SubgroupShuffleUpINTEL => {
            groups::shuffle_pair(cx, op == Op::SubgroupShuffleUpINTEL)
        }
        Op::SubgroupBlockReadINTEL => groups::read_block(cx),
        Op::SubgroupBlockWriteINTEL => groups::write_block(cx),
        _ => return None,
    })
}

/// Ends an extended instruction whose result is void.
fn no_result(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    cx.t.define_other(cx.result, crate::values::Kind::Other)
}

fn unsigned_type(bit_size: u8) -> nir::Type {
    nir::Type::scalar(BaseType::uint(bit_size).unwrap_or(BaseType::Bool))
}

fn new_variable(b: &mut Builder<'_>, mode: Mode, ty: nir::Type) -> Value {
    let variable = b.shader_mut().add_variable(Variable::new(mode, ty));
    b.deref_var(variable)
}

/// `for (i = first; i < end; i += step) body(i)`, on unsigned scalars of one size.
fn count_up(b: &mut Builder<'_>, [first, end, step]: [Value; 3], body: impl FnOnce(&mut Builder<'_>, Value)) {
    let counter = new_variable(b, Mode::Function, unsigned_type(b.shape(first).bit_size()));
    b.store(counter, first, Access::empty());
    let node = b.push_loop();
    let index = b.load(counter, Access::empty());
    let is_done = b.uge(index, end);
    only_if(b, is_done, |b| _ = b.jump(Jump::Break));
    body(b, index);
    let next = b.iadd(index, step);
    b.store(counter, next, Access::empty());
    b.pop_loop(node);
}

fn only_if(b: &mut Builder<'_>, condition: Value, body: impl FnOnce(&mut Builder<'_>)) {
    let node = b.push_if(condition);
    body(b);
    b.pop_if(node);
}
