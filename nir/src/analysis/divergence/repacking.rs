//! What *invocation repacking* makes divergent.
//!
//! When a ray-tracing stage calls another shader, its invocations may come back in other subgroups. A value that was
//! uniform before the call, such as a ballot or a loop's counter, then differs, and so does the way by which an
//! invocation came through an if or a loop around the call. Only what is the same for the whole launch stays uniform.

use crate::{Body, Effects, Instr, InstrKind, IntrinsicFamily, IntrinsicOp, Marker, Mode};

/// The values that live across a repacking, and the opening markers of the constructs that hold one.
pub(super) fn seeds(body: &Body) -> Vec<u32> {
    let mut seeds = constructs_around_repacking(body);
    let mut holds_repacking = vec![false; body.bound()];
    for &marker in &seeds {
        holds_repacking[marker as usize] = true;
    }
    // The number of repackings before each instruction. A loop that holds one counts as one more, for its back edge.
    let (mut epochs, mut epoch) = (vec![0; body.bound()], 0_u32);
    let mut is_invariant = vec![false; body.bound()];
    for instr in body.instrs() {
        epochs[instr.index()] = epoch;
        is_invariant[instr.index()] =
            depends_only_on_sources(body, instr) && body.sources(instr).all(|it| is_invariant[it.index()]);
        let enters_loop = holds_repacking[instr.index()] && body.as_marker(instr) == Some(Marker::Loop);
        epoch += u32::from(enters_loop || repacks(body, instr));
    }
    for reader in body.instrs() {
        let crossing = body.sources(reader).filter(|it| epochs[it.index()] != epochs[reader.index()]);
        seeds.extend(crossing.filter(|it| !is_invariant[it.index()]).map(|value| value.0));
    }
    seeds
}

fn constructs_around_repacking(body: &Body) -> Vec<u32> {
    let (mut found, mut open, mut count) = (Vec::new(), Vec::new(), 0_u32);
    for instr in body.instrs() {
        count += u32::from(repacks(body, instr));
        match body.as_marker(instr) {
            Some(Marker::If | Marker::Loop) => open.push((instr, count)),
            Some(Marker::EndIf | Marker::EndLoop) => {
                found.extend(open.pop().filter(|&(_, before)| before != count).map(|(start, _)| start.0));
            }
            _ => {}
        }
    }
    found
}

fn repacks(body: &Body, instr: Instr) -> bool {
    match body.kind(instr) {
        InstrKind::Intrinsic(intrinsic) => intrinsic.op().family() == IntrinsicFamily::RayTracing,
        kind => matches!(kind, InstrKind::Call(_)),
    }
}

fn depends_only_on_sources(body: &Body, instr: Instr) -> bool {
    match body.kind(instr) {
        InstrKind::Const(_) | InstrKind::Undef | InstrKind::Alu(_) | InstrKind::Deref(_) => true,
        InstrKind::Intrinsic(load) if load.op() == IntrinsicOp::LOAD_DEREF => {
            matches!(body.shape(load.src(0)).mode(), Some(Mode::Ubo | Mode::PushConstant))
        }
        InstrKind::Intrinsic(intrinsic) => {
            intrinsic.info().is_some_and(|info| info.effects().contains(Effects::CAN_REORDER))
        }
        _ => false,
    }
}
