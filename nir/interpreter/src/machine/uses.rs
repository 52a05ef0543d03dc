//! A guess at what a function does with each component of each value, so that the generator can give a load a value that
//! fits. Declared types are not enough: shaders from Direct3D keep indices and addresses in buffers of floats, and floats
//! in buffers of words.

use nir::{
    Alu, AluClass, AluFamily, AluOp, Body, DerefKind, InstrKind, Intrinsic, IntrinsicOp, Mode, Shader, Shape,
    TexSrc, TypeKind, Value, index,
};

use crate::generator::Use;

pub(super) type ComponentUses = [Use; Shape::MAX_COMPONENTS as usize];

pub(super) struct Uses(Vec<ComponentUses>);

impl Uses {
    /// One backward scan, which sees the uses of a value before its definition, except around a loop.
    pub fn new(shader: &Shader, body: &Body) -> Self {
        let mut uses = Self(vec![ComponentUses::default(); body.bound()]);
        for instr in body.instrs().rev() {
            let of_result = uses.0[instr.index()];
            match body.kind(instr) {
                InstrKind::Alu(alu) => uses.note_alu(alu, of_result),
                InstrKind::Intrinsic(intrinsic) => uses.note_intrinsic(shader, body, intrinsic),
                InstrKind::Phi(phi) => {
                    for (_, source) in phi.incoming() {
                        uses.0[source.index()] =
                            std::array::from_fn(|at| uses.0[source.index()][at].max(of_result[at]));
                    }
                }
                InstrKind::Deref(deref) => match deref.kind() {
                    DerefKind::Array(_, index) | DerefKind::PtrAsArray(_, index, _) => {
                        uses.note(index, Use::Integer)
                    }
                    DerefKind::Cast(address) => uses.note(address, Use::Address),
                    _ => {}
                },
                _ => uses.note_tex(body, instr),
            }
        }
        uses
    }

    pub fn of(&self, instr: nir::Instr) -> ComponentUses {
        self.0[instr.index()]
    }

    fn note(&mut self, value: Value, usage: Use) {
        self.0[value.index()] = self.0[value.index()].map(|known| known.max(usage));
    }

    fn note_alu(&mut self, alu: Alu<'_>, of_result: ComponentUses) {
        let op = alu.op();
        for (position, (source, ty)) in alu.srcs().zip(op.sources()).enumerate() {
            for at in 0..alu.src_components(position) {
                // The use of the result's component that this one goes to.
                let passed_on = match op.is_per_component() {
                    true => of_result[usize::from(at)],
                    false => of_result[position],
                };
                let usage = match (op.family(), op, ty.class()) {
                    (AluFamily::Copy | AluFamily::Select, ..) => passed_on,
                    (AluFamily::BitPacking, ..) if passed_on == Use::Address => Use::Address,
                    (_, AluOp::IADD, _) if passed_on == Use::Address && position == 0 => Use::Address,
                    (_, _, AluClass::Float) => Use::Float,
                    (AluFamily::FloatPacking, ..) => Use::Packed,
                    _ => Use::Integer,
                };
                let known = &mut self.0[source.value().index()][usize::from(source.swizzle().get(at))];
                *known = usage.max(*known);
            }
        }
    }

    fn note_intrinsic(&mut self, shader: &Shader, body: &Body, intrinsic: Intrinsic<'_>) {
        if intrinsic.op() == IntrinsicOp::STORE_DEREF {
            let stored = shader.type_kind(body.shape(intrinsic.src(0)).pointee());
            let stored = stored.element().map_or(stored, |component| shader.type_kind(component));
            if matches!(stored, TypeKind::Scalar(base) if base.is_float()) {
                self.note(intrinsic.src(1), Use::Float);
            }
        } else if let Some((_, Mode::Global | Mode::Constant)) = intrinsic.op().by_deref() {
            self.note(intrinsic.src(0), Use::Address);
        } else if intrinsic.get(index::Image).is_some() && intrinsic.srcs().len() > 1 {
            self.note(intrinsic.src(1), Use::Integer);
        }
    }

    fn note_tex(&mut self, body: &Body, instr: nir::Instr) {
        let Some(tex) = body.as_tex(instr) else { return };
        for (role, source) in tex.srcs() {
            let is_float = tex.op().needs_sampler()
                && !matches!(role, TexSrc::Offset | TexSrc::GatherOffsets | TexSrc::Plane);
            self.note(source, if is_float { Use::Float } else { Use::Integer });
        }
    }
}
