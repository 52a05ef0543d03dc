//! Loading both sides of a select between pointers to inputs, which some producers write although Vulkan forbids it.
//! A slot or a system value has no address, so the other lowerings must see the variable of each load.

use crate::passes::Error;
use crate::passes::walk::grow_each_function;
use crate::{Access, Builder, DerefKind, IntrinsicOp, Mode, Shader, Value, index};

/// Each level doubles the loads, so deeper selects stay.
const MAX_DEPTH: u32 = 4;

pub(in crate::passes) fn run(shader: &mut Shader) -> Result<bool, Error> {
    grow_each_function(shader, |b| {
        b.rewrite(|b, instr| {
            let load = b.as_intrinsic(instr).filter(|load| load.op() == IntrinsicOp::LOAD_DEREF)?;
            let (pointer, access) = (load.src(0), load.get(index::Access)?);
            as_select(b, pointer).map(|_| load_each(b, pointer, access, MAX_DEPTH))
        })
    })
}

fn as_select(b: &Builder<'_>, pointer: Value) -> Option<(Value, [Value; 2])> {
    match b.as_deref(pointer).filter(|deref| deref.mode() == Mode::ShaderIn)?.kind() {
        DerefKind::Select(condition, then, otherwise) => Some((condition, [then, otherwise])),
        _ => None,
    }
}

fn load_each(b: &mut Builder<'_>, pointer: Value, access: Access, depth: u32) -> Value {
    let Some((condition, sides)) = as_select(b, pointer).filter(|_| depth > 0) else {
        return b.load(pointer, access);
    };
    let [then, otherwise] = sides.map(|side| load_each(b, side, access, depth - 1));
    b.select(condition, then, otherwise)
}
