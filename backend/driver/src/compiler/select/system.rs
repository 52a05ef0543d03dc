//! System values: an invocation's place in its dispatch.

use std::mem::offset_of;

use cranelift_codegen::ir::{InstBuilder, types};
use nir::{BuiltIn, Intrinsic, index};

use super::{Scalar, Selector};
use crate::runtime::{Invocation, SUBGROUP_SIZE};

impl Selector<'_> {
    /// `finalize` has computed the other built-ins from these.
    pub(super) fn system_value(&mut self, load: Intrinsic<'_>) -> Option<Vec<Scalar>> {
        let (built_in, shape) = (load.get(index::BuiltIn)?, load.shape());
        let field = match built_in {
            _ if shape.bit_size() != 32 || shape.components() > 3 => return None,
            BuiltIn::LocalInvocationId => offset_of!(Invocation, local_id),
            BuiltIn::WorkgroupId => offset_of!(Invocation, workgroup_id),
            BuiltIn::NumWorkgroups => offset_of!(Invocation, workgroup_count),
            _ => return Some(vec![self.scalar_system_value(built_in)?; shape.components().into()]),
        };
        let axes = 0..usize::from(shape.components());
        Some(axes.map(|axis| Scalar::Register(self.field(types::I32, field + 4 * axis))).collect())
    }

    /// The subgroups are runs of the local index.
    fn scalar_system_value(&mut self, built_in: BuiltIn) -> Option<Scalar> {
        let index = self.field(types::I32, offset_of!(Invocation, local_index));
        let invocations = self.shader.properties().workgroup_size()?.into_iter().product::<u32>();
        Some(Scalar::Register(match built_in {
            BuiltIn::LocalInvocationIndex => index,
            BuiltIn::SubgroupId => self.cursor.ins().ushr_imm(index, i64::from(SUBGROUP_SIZE.ilog2())),
            BuiltIn::SubgroupLocalInvocationId => {
                self.cursor.ins().band_imm(index, i64::from(SUBGROUP_SIZE - 1))
            }
            BuiltIn::NumSubgroups => {
                return Some(Scalar::Constant(invocations.div_ceil(SUBGROUP_SIZE).into()));
            }
            BuiltIn::DeviceIndex => return Some(Scalar::Constant(0)),
            _ => return None,
        }))
    }
}
