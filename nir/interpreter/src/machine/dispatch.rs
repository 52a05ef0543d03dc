//! Runs one instruction for one invocation: the simple ones here, and the others in the module of their family.

use nir::{Alu, InstrKind, Intrinsic, IntrinsicFamily as Family, IntrinsicOp as Op, Shape, index};

use super::pointer::Pointer;
use super::{Lane, Machine, Purpose, unsupported};
use crate::ErrorKind;
use crate::error::Result;
use crate::value::Vector;

impl<'a> Machine<'a> {
    /// Gives the instruction's result, or `None` if it has none or that is undefined.
    pub(super) fn execute(&mut self, lane: &mut Lane<'_, 'a>, kind: InstrKind<'a>) -> Result<Option<Vector>> {
        let body = lane.subgroup.function().body;
        Ok(match (kind, body.result(lane.instr)) {
            (InstrKind::Alu(alu), _) => Some(self.alu(lane, alu)),
            // These offer themselves to the driver.
            (InstrKind::Intrinsic(ray), _)
                if matches!(ray.op().family(), Family::RayTracing | Family::RayQuery | Family::HitObject) =>
            {
                self.ray_op(lane, ray)?
            }
            (InstrKind::Intrinsic(intrinsic), _) => match self.intrinsic(lane, intrinsic) {
                Err(error) if error.kind() == ErrorKind::Unsupported => {
                    self.call_driver(lane, intrinsic, error)?
                }
                outcome => outcome?,
            },
            (InstrKind::Deref(deref), _) => {
                self.deref(lane, deref)?.map(|pointer| self.pointers.encode(pointer))
            }
            (InstrKind::Tex, Some(result)) => match body.as_tex(result) {
                Some(tex) => self.texture(lane, &tex, body.shape(result))?,
                None => None,
            },
            (InstrKind::Const(_), Some(result)) if body.shape(result).is_pointer() => {
                Some(self.pointers.encode(Pointer::NULL))
            }
            (InstrKind::Const(constant), _) => Some(Vector::from(&constant.literal())),
            // The edge or the call has already set these.
            (InstrKind::Phi(_) | InstrKind::Param(_), Some(result)) => Some(lane.get(result)),
            (InstrKind::Undef, _) => None,
            _ => return Err(error!(Unsupported, "the interpreter does not know this kind of instruction")),
        })
    }

    fn alu(&mut self, lane: &Lane<'_, 'a>, alu: Alu<'_>) -> Vector {
        let swizzled = |(position, source): (usize, nir::AluSrc)| {
            let whole = lane.get(source.value());
            let shape = whole.shape().with_components(alu.src_components(position));
            Vector::from_fn(shape, |at| whole.at(source.swizzle().get(at)))
        };
        let sources: Vec<Vector> = alu.srcs().enumerate().map(swizzled).collect();
        self.arithmetic.evaluate(alu.op(), alu.flags(), alu.shape(), &sources)
    }

    fn intrinsic(&mut self, lane: &mut Lane<'_, 'a>, intrinsic: Intrinsic<'a>) -> Result<Option<Vector>> {
        match intrinsic.op().family() {
            Family::Atomic | Family::Image if intrinsic.get(index::Image).is_some() => {
                self.image_access(lane, intrinsic)
            }
            Family::Memory | Family::Atomic => self.memory_access(lane, intrinsic),
            Family::PointerQuery | Family::Address | Family::Descriptor => {
                self.pointer_query(lane, intrinsic)
            }
            Family::Io | Family::Interpolation | Family::Barycentric | Family::SystemValue => {
                self.interface_access(lane, intrinsic)
            }
            Family::Subgroup => self.subgroup_op(lane, intrinsic),
            Family::Derivative => Ok(self.derivative(lane, intrinsic)),
            Family::CooperativeMatrix => self.cooperative_op(lane, intrinsic),
            Family::Discard | Family::Emit | Family::Print | Family::Abort => self.event_op(lane, intrinsic),
            Family::Barrier => {
                let invocation = lane.invocation_mut();
                invocation.barriers_passed = invocation.barriers_passed.wrapping_add(1);
                Ok(None)
            }
            _ => self.other_intrinsic(lane, intrinsic),
        }
    }

    fn other_intrinsic(
        &mut self,
        lane: &mut Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
    ) -> Result<Option<Vector>> {
        Ok(match intrinsic.op() {
            // A register is the storage of the value that declares it.
            Op::DECL_REG => None,
            // A pass may choose other bits for the undefined ones, so a comparison must not know them.
            Op::FREEZE if self.purpose == Purpose::Result => {
                Some(Vector::from(&lane.get(intrinsic.src(0)).bits()))
            }
            Op::FREEZE | Op::ARITHMETIC_FENCE => Some(lane.get(intrinsic.src(0))),
            Op::LOAD_REG => Some(lane.get(intrinsic.src(0))),
            Op::STORE_REG => {
                let value = lane.get(intrinsic.src(1));
                lane.subgroup.set(lane.index, intrinsic.src(0), &value);
                None
            }
            Op::IS_HELPER_INVOCATION => Some(Vector::of(Shape::BOOL, [lane.invocation().is_helper])),
            // Every texel is resident.
            Op::IS_SPARSE_TEXELS_RESIDENT => {
                Some(Vector::of(Shape::BOOL, [true]).defined_if(lane.get(intrinsic.src(0)).is_defined()))
            }
            // The clock stands still, so that no result depends on how many instructions a pass leaves.
            Op::SHADER_CLOCK => Some(Vector::of(intrinsic.shape(), [1u32, 0])),
            _ => return Err(unsupported(self.shader, intrinsic)),
        })
    }
}
