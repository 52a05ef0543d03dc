//! Textures and storage images. The runtime does the work: the code passes it an [`ImageOp`] and the operands.

use cranelift_codegen::ir::{self, InstBuilder, StackSlotData, StackSlotKind, types};
use nir::{BaseType, Instr, Intrinsic, IntrinsicOp, Shape, Tex, TexFlags, TexOp, TexSrc, Value, index};

use super::{Scalar, Selector, call_for, register_type, resize};
use crate::Error;
use crate::compiler::texel_atomics::TEXEL_ADDRESS;
use crate::runtime::{ImageOp, Operands, texels};

/// Each intrinsic on a storage image, as the texture op that names the same texel or size, and the roles of its sources.
/// A source without a role is the sample, which is 0 on this device, or the data.
const AS_TEX: &[(IntrinsicOp, TexOp, &[Option<TexSrc>])] = {
    const COORD: Option<TexSrc> = Some(TexSrc::Coord);
    const LOD: Option<TexSrc> = Some(TexSrc::Lod);
    &[
        (IntrinsicOp::IMAGE_DEREF_LOAD, TexOp::Txf, &[COORD, None, LOD]),
        (IntrinsicOp::IMAGE_DEREF_STORE, TexOp::Txf, &[COORD, None, None, LOD]),
        (IntrinsicOp::IMAGE_DEREF_SIZE, TexOp::Txs, &[LOD]),
        (IntrinsicOp::IMAGE_DEREF_LEVELS, TexOp::QueryLevels, &[]),
        (IntrinsicOp::IMAGE_DEREF_SAMPLES, TexOp::TextureSamples, &[]),
    ]
};

/// The position of the data among the sources of a store.
const DATA: usize = 3;

impl Selector<'_> {
    pub(super) fn tex(&mut self, instr: Instr) -> Result<Vec<Scalar>, Error> {
        let (tex, result) =
            self.body.as_tex(instr).zip(self.body.result(instr)).ok_or("no texture operation")?;
        if !texels::can_read(tex.op()) || tex.flags().contains(TexFlags::SPARSE) {
            return Err(format!("the driver cannot select this {}", tex.op()).into());
        }
        Ok(self.read(tex, self.body.shape(result)))
    }

    pub(super) fn image_access(&mut self, access: Intrinsic<'_>) -> Option<Vec<Scalar>> {
        let is_address = self.shader.intrinsic_info(access.op())?.name() == TEXEL_ADDRESS;
        let row = AS_TEX.iter().find(|row| row.0 == access.op()).map(|&(_, op, roles)| (op, roles));
        let (op, roles) = if is_address { (TexOp::Txf, &[Some(TexSrc::Coord)][..]) } else { row? };
        let texel = access.get(index::DestType).or(access.get(index::SourceType));
        let mut tex = Tex::new(op, access.get(index::Image)?, texel.unwrap_or(BaseType::Uint32));
        tex.set_src(TexSrc::Texture, access.src(0));
        for (role, source) in roles.iter().zip(access.srcs().skip(1)) {
            role.iter().for_each(|&role| tex.set_src(role, source));
        }
        if access.op() == IntrinsicOp::IMAGE_DEREF_STORE {
            self.pass(texels::write, tex, Some(access.src(DATA)));
            Some(Vec::new())
        } else if is_address {
            Some(vec![Scalar::Register(self.pass(texels::locate, tex, None))])
        } else {
            Some(self.read(tex, access.shape()))
        }
    }

    fn read(&mut self, tex: Tex, shape: Shape) -> Vec<Scalar> {
        let results = self.pass(texels::read, tex, None);
        let ty = register_type(shape.bit_size(), tex.result_type().is_float());
        let load = |at| self.cursor.ins().load(ty, ir::MemFlags::trusted(), results, 8 * i32::from(at));
        (0..shape.components()).map(load).map(Scalar::Register).collect()
    }

    /// Calls a function of the runtime with the sources of `tex` and then any data. Gives the address that it returns.
    fn pass(&mut self, function: texels::Function, tex: Tex, data: Option<Value>) -> ir::Value {
        let slot = *self.operand_slot.get_or_insert_with(|| {
            let size = size_of::<Operands>() as u32;
            self.cursor.func.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 3))
        });
        let operands: Vec<(Value, Shape)> =
            tex.srcs().map(|(_, source)| source).chain(data).map(|it| (it, self.body.shape(it))).collect();
        let scalars =
            operands.iter().flat_map(|&(value, shape)| (0..shape.components()).map(move |at| (value, at)));
        for (offset, (value, component)) in (0..).step_by(8).zip(scalars) {
            let scalar = self.integer(value, component);
            let word = resize(&mut self.cursor, scalar, types::I64);
            self.cursor.ins().stack_store(word, slot, offset);
        }
        let op = Box::new(ImageOp { tex, shapes: operands.into_iter().map(|(_, shape)| shape).collect() });
        let op_address = self.cursor.ins().iconst(types::I64, &raw const *op as i64);
        self.selection.image_ops.push(op);
        let arguments = [self.invocation, op_address, self.cursor.ins().stack_addr(types::I64, slot, 0)];
        call_for(&mut self.cursor, function as _, &arguments, types::I64)
    }
}
