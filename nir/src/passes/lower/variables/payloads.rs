//! Reaching payloads, hit attributes and the shader record by byte offset. Each starts at offset 0 of its own memory.
//!
//! A shader may declare many outgoing payloads, but only the one that a call names is seen by others. So they become
//! private variables, which mostly end in SSA values, and each call copies its own in and out:
//!
//! ```text
//! trace_ray(..., &p)    =>    store_ray_payload(0, p); trace_ray_with_payload(...); p = load_ray_payload(0)
//! ```

use crate::index::{self, Index};
use crate::passes::lower::explicit_io::lower_by_offset;
use crate::passes::lower::types::change_mode;
use crate::passes::lower::{all_or_nothing, unsupported};
use crate::passes::ssa::locals as promotion;
use crate::passes::walk::try_grow_each_function;
use crate::passes::{Error, Options};
use crate::{Access, Builder, Instr, Layouts, Mode, Shader, Shape, Value, Variable};

const OUTGOING: [Mode; 3] = [Mode::RayPayload, Mode::CallableData, Mode::HitObjectAttribute];
const MODES: [Mode; 8] = [
    Mode::TaskPayload,
    Mode::RayPayload,
    Mode::IncomingRayPayload,
    Mode::CallableData,
    Mode::IncomingCallableData,
    Mode::HitAttribute,
    Mode::HitObjectAttribute,
    Mode::ShaderRecord,
];

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    let mut modes = super::declared_modes(shader, options, &MODES);
    if modes.is_empty() {
        return Ok(false);
    }
    all_or_nothing(shader, |shader| {
        let layouts = Layouts::new(shader);
        let passed: Vec<Mode> =
            modes.iter().map(|mode| if OUTGOING.contains(mode) { Mode::Private } else { *mode }).collect();
        for &mode in modes.iter().filter(|mode| OUTGOING.contains(mode)) {
            change_mode(shader, mode, Mode::Private)?;
        }
        let first_new = shader.variable_bound();
        try_grow_each_function(shader, |b| {
            b.try_for_each(|b, instr| pass_by_offset(b, &layouts, &passed, instr))
        })?;
        // An incoming payload may be passed on where no outgoing one is declared.
        modes.extend(
            shader.variables().filter(|(id, _)| id.index() >= first_new).map(|(_, staging)| staging.mode()),
        );
        modes.sort();
        modes.dedup();
        lower_by_offset(shader, options, &modes)?;
        promotion::run_with_dead_code(shader)?;
        Ok(true)
    })
}

/// Rebuilds a call whose payload lies in one of the `passed` modes.
fn pass_by_offset(
    b: &mut Builder<'_>,
    layouts: &Layouts,
    passed: &[Mode],
    instr: Instr,
) -> Result<bool, Error> {
    let Some(call) = b.as_intrinsic(instr) else { return Ok(false) };
    let (mut sources, mut indices): (Vec<Value>, Vec<u32>) =
        (call.srcs().collect(), call.index_words().collect());
    let (Some((op, mode)), Some(payload)) = (call.op().with_payload_by_offset(), sources.pop()) else {
        return Ok(false);
    };
    if !passed.iter().any(|&mode| b.shape(payload).points_into(mode)) {
        return Ok(false);
    }
    let ty = b.shape(payload).pointee();
    indices.extend([layouts.size(ty).try_into().unwrap_or(u32::MAX), index::Type::to_word(ty)]);
    if mode == Mode::TaskPayload {
        // The workgroup shares it, so it is passed where it is.
        b.as_deref(payload)
            .filter(|deref| deref.parent().is_none())
            .ok_or_else(|| unsupported("only a whole task payload can be passed"))?;
        b.intrinsic(op, Shape::NONE, &sources, &indices);
    } else {
        let staging = b.shader_mut().add_variable(Variable::new(mode, ty));
        let staging = b.deref_var(staging);
        b.copy_deref(staging, payload, Access::empty(), Access::empty());
        b.intrinsic(op, Shape::NONE, &sources, &indices);
        b.copy_deref(payload, staging, Access::empty(), Access::empty());
    }
    b.remove(instr);
    Ok(true)
}
