//! Ray tracing. Traversal belongs to a [`Driver`](super::Driver), and the interpreter only records that it was asked for.
//!
//! A comparison needs no driver for it. There each answer is drawn from the trial's seed, the invocation, the scene and
//! the number of questions so far, so two shaders that ask the same questions get the same answers.

use nir::{
    Access, BaseType, Intrinsic, IntrinsicFamily as Family, IntrinsicOp as Op, RayQueryValue, Shape, Type,
    index,
};

use super::access::Target;
use super::events::deref_form;
use super::pointer::Pointer;
use super::{Lane, Machine, unsupported};
use crate::Descriptor;
use crate::error::Result;
use crate::generator::{Generator, Use};
use crate::random::Random;
use crate::value::{Scalar, Vector};

impl<'a> Machine<'a> {
    pub(super) fn ray_op(
        &mut self,
        lane: &mut Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
    ) -> Result<Option<Vector>> {
        let op = deref_form(intrinsic.op());
        self.check_stage(op)?;
        let scene_position = op.scene_position();
        let scene = match scene_position {
            Some(position) => self.scene(lane, intrinsic, position)?,
            None => None,
        };
        if op == Op::RQ_INITIALIZE || op.family() != Family::RayQuery && op != Op::HIT_OBJECT_LOAD {
            // The scene, the query and the hit object come first, and have no contents to record.
            let skipped = scene_position.map_or(0, |position| position + 1);
            let operands = self.event_operands(lane, intrinsic, skipped)?;
            self.add_event(lane, op, operands)?;
            lane.invocation_mut().rays += 1;
        }
        if matches!(op, Op::IGNORE_RAY_INTERSECTION | Op::TERMINATE_RAY) {
            return Ok(None);
        }
        match (
            self.call_driver(lane, intrinsic, unsupported(self.shader, intrinsic)),
            self.resources.generator().cloned(),
        ) {
            (Err(error), Some(generator)) if error.kind() == crate::ErrorKind::Unsupported => {
                self.generate_answer(lane, intrinsic, scene, &generator)
            }
            (outcome, _) => outcome,
        }
    }

    /// The descriptor of the acceleration structure at a source. One that is given by its address has none.
    fn scene(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
        position: usize,
    ) -> Result<Option<Descriptor>> {
        let source = intrinsic.src(position);
        if !lane.shape(source).is_pointer() && lane.shape(source) != Shape::WORD {
            return Ok(None);
        }
        let is_non_uniform = intrinsic.get(index::Access).unwrap_or_default().contains(Access::NON_UNIFORM);
        Ok(self.checked_handle(lane, (position, source), is_non_uniform)?.and_then(Pointer::descriptor))
    }

    fn generate_answer(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
        scene: Option<Descriptor>,
        generator: &Generator,
    ) -> Result<Option<Vector>> {
        let invocation = lane.invocation();
        let mut random = generator.random((invocation.number, invocation.rays, scene));
        let op = deref_form(intrinsic.op());
        let writes_last = matches!(
            op,
            Op::TRACE_RAY
                | Op::EXECUTE_CALLABLE
                | Op::HIT_OBJECT_TRACE_RAY
                | Op::HIT_OBJECT_EXECUTE_SHADER
                | Op::HIT_OBJECT_GET_ATTRIBUTES
        );
        if let Some(last) = intrinsic.srcs().last().filter(|_| writes_last) {
            let payload = match self.payload_by_offset(intrinsic) {
                Some(payload) => payload,
                None => self.pointee_of(lane, last)?,
            };
            self.for_each_number(payload, |machine, leaf, shape| {
                let usage = Use::Unknown.or_type(machine.base_type(leaf.ty));
                machine.store(invocation, leaf, &draw(generator, &mut random, shape, usage))
            })?;
        }
        match (op, op.family()) {
            (Op::REPORT_RAY_INTERSECTION, _) => Ok(Some(Vector::of(Shape::BOOL, [random.coin()]))),
            (Op::HIT_OBJECT_GET_ATTRIBUTES, _) => Ok(None),
            (Op::HIT_OBJECT_TRACE_RAY, _) | (_, Family::RayQuery | Family::HitObject) => {
                self.generate_query_answer(lane, intrinsic, generator, random.next())
            }
            _ => Ok(None),
        }
    }

    /// The state of a query or a hit object is one word. Each op that changes it draws a new one, and each answer is drawn from it.
    fn generate_query_answer(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
        generator: &Generator,
        first_state: u64,
    ) -> Result<Option<Vector>> {
        let (op, invocation, shape) = (deref_form(intrinsic.op()), lane.invocation(), Shape::scalar(64));
        let query = Target::new(self.require_pointer(lane, intrinsic.src(0))?, Type::VOID);
        let is_fresh =
            op == Op::RQ_INITIALIZE || op.family() != Family::RayQuery && op != Op::HIT_OBJECT_LOAD;
        let state = match is_fresh {
            true => Scalar::new(first_state),
            false => self.load(invocation, query, shape, Default::default())?.at(0),
        };
        let state = self.require_defined(state, "the ray query or hit object")?;
        let (value, hit_value) = (intrinsic.get(index::RayQueryValue), intrinsic.get(index::HitObjectValue));
        let part = (intrinsic.get(index::Flag), intrinsic.get(index::Base));
        let mut random = Random::keyed((state, op.number(), value, hit_value, part));
        let base = value.map(|value| value.column_type().0).or(hit_value.map(|value| value.column_type().0));
        Ok(Some(match base {
            Some(_) if value == Some(RayQueryValue::IntersectionType) => {
                Vector::of(intrinsic.shape(), [random.below(2)])
            }
            Some(BaseType::Bool) => Vector::of(Shape::BOOL, [random.coin()]),
            Some(_) => draw(generator, &mut random, intrinsic.shape(), Use::Unknown.or_type(base)),
            None => {
                self.store(invocation, query, &Vector::of(shape, [random.next()]))?;
                Vector::of(Shape::BOOL, [random.coin()])
            }
        }))
    }
}

fn draw(generator: &Generator, random: &mut Random, shape: Shape, usage: Use) -> Vector {
    Vector::from_fn(shape, |_| Scalar::new(generator.value(random, shape.bit_size() / 8, usage)))
}
