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
use spirv::OpenclStd100Op as Cl;

use super::context::{Context, unsupported};
use super::dispatch::Row;
use crate::error::Result;
use crate::module::Kind;

pub(super) use groups::in_workgroup;

/// Translates an instruction of OpenCL.std.
pub(super) fn translate_extended(cx: &mut Context<'_, '_>) -> Result {
    let number = cx.word()?;
    ensure!(
        cx.t.module.features.kernel_pointer_bits() != 0,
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

pub(super) const HANDLERS: &[Row] = handlers! {
    PtrCastToGeneric | GenericCastToPtr => Validated(|cx| pointers::cast(cx, false)),
    GenericCastToPtrExplicit => Validated(|cx| pointers::cast(cx, true)),
    GenericPtrMemSemantics => Validated(pointers::memory_semantics),
    SizeOf => Validated(pointers::size_of),
    CopyMemorySized => Validated(copies::sized),
    GroupAsyncCopy => Validated(copies::by_group),
    GroupWaitEvents => Validated(copies::wait),
    SubgroupShuffleDownINTEL => Validated(|cx| groups::shuffle_pair(cx, false)),
    SubgroupShuffleUpINTEL => Validated(|cx| groups::shuffle_pair(cx, true)),
    SubgroupBlockReadINTEL => Validated(groups::read_block),
    SubgroupBlockWriteINTEL => Validated(groups::write_block),
};

/// Defines the result of an extended instruction that returns void.
fn no_result(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    cx.t.module.define_other(cx.result, Kind::Other)
}

fn unsigned_type(bit_size: u8) -> nir::Type {
    nir::Type::scalar(BaseType::uint(bit_size).unwrap_or(BaseType::Bool))
}

fn new_variable(b: &mut Builder<'_>, mode: Mode, ty: nir::Type) -> Value {
    let variable = b.shader_mut().add_variable(Variable::new(mode, ty));
    b.deref_var(variable)
}

/// Emits `for (i = first; i < end; i += step) body(i)`, on unsigned scalars of one size.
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
