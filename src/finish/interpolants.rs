//! Traces an interpolated copy of an input back to the input.
//!
//! Where a module interpolates a copy, the handler stores the copy to a new local and interpolates that. In SSA
//! form the stored value is made of loads of inputs, and those inputs are interpolated instead.

use nir::{AluOp, AluSrc, Builder, Instr, IntrinsicOp, Mode, Shader, Value};

use crate::error::Result;
use crate::expand::interpolation::{interpolate, loaded_input};

/// Replaces each interpolation of a local by interpolations of the inputs that the local holds a copy of.
pub(super) fn trace_copies(shader: &mut Shader) -> Result {
    let run = |shader: &mut Shader, passes| {
        nir::passes::run(shader, passes).map_err(|error| error!(Limit, "{error}"))
    };
    run(shader, "ssa")?;
    for function in shader.function_ids() {
        if shader.function(function).linkage() != nir::Linkage::Import {
            trace_in_function(&mut shader.builder(function))?;
        }
    }
    run(shader, "dead-code").map(drop)
}

fn trace_in_function(b: &mut Builder<'_>) -> Result {
    const OPS: [IntrinsicOp; 4] = [
        IntrinsicOp::INTERP_DEREF_AT_CENTROID,
        IntrinsicOp::INTERP_DEREF_AT_SAMPLE,
        IntrinsicOp::INTERP_DEREF_AT_OFFSET,
        IntrinsicOp::INTERP_DEREF_AT_VERTEX,
    ];
    // The last store through each deref. Each of the locals has one deref, one store and one interpolation.
    let mut stores: Vec<Option<Instr>> = vec![None; b.bound()];
    let visit = |b: &mut Builder<'_>, instr: Instr| {
        let Some(intrinsic) = b.as_intrinsic(instr) else { return Ok(false) };
        let (op, place) = (intrinsic.op(), intrinsic.srcs().nth(1));
        let Some(local) =
            intrinsic.srcs().next().filter(|&first| b.shape(first).mode() == Some(Mode::Function))
        else {
            return Ok(false);
        };
        if op == IntrinsicOp::STORE_DEREF {
            stores[local.index()] = Some(instr);
        } else if OPS.contains(&op) {
            let traced = stores[local.index()].and_then(|store| interpolate_stored(b, op, store, place));
            ensure!(
                traced.is_some(),
                Invalid,
                "the operand is neither a pointer to an input nor a copy of one"
            );
            b.replace_instr(instr, traced);
        }
        Ok(false)
    };
    b.try_for_each(visit).map(drop)
}

/// Interpolates the inputs whose components `store` writes, and removes the store. Returns `None` if a component does
/// not come from an input.
fn interpolate_stored(
    b: &mut Builder<'_>,
    op: IntrinsicOp,
    store: Instr,
    place: Option<Value>,
) -> Option<Value> {
    let copy = b.as_intrinsic(store)?.src(1);
    let (mut parts, mut last) = (Vec::new(), None);
    for component in 0..b.shape(copy).components() {
        let (load, component) = origin(b, copy, component);
        let input = loaded_input(b, load)?;
        let value = last
            .filter(|&(known, _)| known == input)
            .map_or_else(|| interpolate(b, op, input, place), |(_, value)| value);
        last = Some((input, value));
        parts.push(AluSrc::component(value, component));
    }
    b.remove(store);
    Some(b.vec_of(&parts))
}

/// Follows one component of a value back through moves and vector constructors.
fn origin(b: &Builder<'_>, mut value: Value, mut component: u8) -> (Value, u8) {
    loop {
        let (src, position) = match b.as_alu(value) {
            Some(alu) if alu.op() == AluOp::MOV => (alu.src(0), component),
            Some(alu) if alu.op().is_vec() => (alu.src(component.into()), 0),
            _ => return (value, component),
        };
        (value, component) = (src.value(), src.swizzle().get(position));
    }
}
