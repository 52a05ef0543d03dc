//! Where invocations wait for each other: barriers, ballots and shuffles. [`workgroup`] explains the points.

use cranelift_codegen::ir::{self, InstBuilder, types};
use nir::{Body, Instr, Intrinsic, IntrinsicFamily, IntrinsicOp, Marker, Scope, Shape, index};

use super::{Scalar, Selector, call, call_for, resize};
use crate::runtime::workgroup;

/// The point of each instruction that has one, and of each marker that starts a loop with one.
pub(super) struct Points(Vec<Option<u32>>);

impl Points {
    pub(super) fn new(body: &Body) -> Self {
        let (mut points, mut next, mut loops) = (vec![None; body.bound()], 0, Vec::new());
        for instr in body.instrs() {
            let intrinsic = body.as_intrinsic(instr);
            let waiting =
                match (body.as_marker(instr), intrinsic.and_then(|it| it.get(index::ExecutionScope))) {
                    (Some(Marker::Loop), _) => {
                        loops.push((instr, next));
                        None
                    }
                    (Some(Marker::EndLoop), _) => {
                        loops.pop().filter(|&(_, first)| first < next).map(|(start, _)| start)
                    }
                    (_, Some(Scope::Subgroup)) => Some(instr),
                    (_, Some(Scope::Workgroup)) => {
                        points[instr.index()] = Some(workgroup::BARRIER);
                        None
                    }
                    _ => intrinsic.filter(|it| it.op().family() == IntrinsicFamily::Subgroup).map(|_| instr),
                };
            if let Some(instr) = waiting {
                points[instr.index()] = Some(next);
                next += 1;
            }
        }
        Self(points)
    }
}

impl Selector<'_> {
    pub(super) fn meeting(&mut self, instr: Instr, intrinsic: Intrinsic<'_>) -> Option<Vec<Scalar>> {
        let function = match intrinsic.op() {
            IntrinsicOp::BARRIER => {
                // A workgroup stays on one thread, so only a wider scope needs the processor's help.
                let scope = intrinsic.get(index::MemoryScope)?;
                if !matches!(scope, Scope::Invocation | Scope::Subgroup | Scope::Workgroup) {
                    self.cursor.ins().fence();
                }
                self.wait_at(instr);
                return Some(Vec::new());
            }
            _ if intrinsic.shape() != Shape::WORD => return None,
            IntrinsicOp::BALLOT_WORD => workgroup::ballot as *const (),
            IntrinsicOp::SHUFFLE => workgroup::shuffle as *const (),
            _ => return None,
        };
        let mut arguments = vec![self.invocation, self.point(instr)?];
        for source in intrinsic.srcs() {
            let value = self.integer(source, 0);
            arguments.push(resize(&mut self.cursor, value, types::I32));
        }
        Some(vec![Scalar::Register(call_for(&mut self.cursor, function, &arguments, types::I32))])
    }

    /// Waits for the others, if an instruction or a marker has a point.
    pub(super) fn wait_at(&mut self, instr: Instr) {
        if let Some(point) = self.point(instr) {
            call(&mut self.cursor, workgroup::wait as _, &[self.invocation, point], None);
        }
    }

    fn point(&mut self, instr: Instr) -> Option<ir::Value> {
        let point = self.points.0[instr.index()]?;
        self.selection.suspends = true;
        Some(self.cursor.ins().iconst(types::I32, i64::from(point)))
    }
}
