//! `OpExtInst`, which passes an instruction on to its set, and the line instructions that one of the sets mirrors.

use super::context::Context;
use super::dispatch::{Action, Row};
use super::{amd, glsl, opencl, stage};
use crate::error::Result;
use crate::module::ExtSet;

pub(super) const HANDLERS: &[Row] = handlers! {
    // The set's own row decides about validation.
    ExtInst | ExtInstWithForwardRefsKHR => SelfChecked(ext_inst),
    Line | NoLine => SelfChecked(line),
};

/// The row of each set. Its handler finds the instruction's number as the next word.
const fn action_of(set: ExtSet) -> Action {
    use Action::{SelfChecked, Validated};
    match set {
        ExtSet::Glsl450 => SelfChecked(glsl::translate),
        ExtSet::OpenCl => Validated(opencl::translate_extended),
        ExtSet::AmdGcnShader => Validated(amd::gcn_shader),
        ExtSet::AmdShaderBallot => Validated(amd::shader_ballot),
        ExtSet::AmdTrinaryMinMax => Validated(amd::trinary_minmax),
        ExtSet::AmdExplicitVertexParameter => Validated(amd::explicit_vertex_parameter),
        ExtSet::DebugPrintf => Validated(stage::debug_printf),
        ExtSet::ShaderDebugInfo | ExtSet::Ignored => SelfChecked(|_| Ok(())),
    }
}

fn ext_inst(cx: &mut Context<'_, '_>) -> Result {
    let inst = cx.unread();
    let [_, _, set, _] = inst.first()?;
    let set = cx.t.module.ext_set(set)?;
    if set == ExtSet::ShaderDebugInfo {
        cx.t.module.non_semantic(cx.t.b.shader_mut(), inst)?;
    }
    cx.result_ids()?;
    cx.word()?;
    action_of(set).run(cx)
}

fn line(cx: &mut Context<'_, '_>) -> Result {
    let inst = cx.unread();
    cx.t.module.source_line(cx.t.b.shader_mut(), inst);
    Ok(())
}
