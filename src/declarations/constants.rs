//! Constants and specialization constants. They are kept as trees, and become instructions only in the functions
//! that use them. Specialization values are applied here, so the IR has only plain constants.

use nir::{BaseType, Literal, Shape, SpecConstant, TypeKind};
use spirv::{Decoration, Op};

use super::Reader;
use crate::api::{SpecValue, Specialization};
use crate::error::Result;
use crate::fast_path::FastPath;
use crate::module::{Entry, Kind, Tree, Type, TypeRef};
use crate::words::Inst;

/// The bits that a specialization value gives a constant of this type, or `None` if it does not fit.
fn specialized_bits(value: SpecValue, base: BaseType) -> Option<u64> {
    let bit_size = base.bit_size();
    let is_ieee = BaseType::float(bit_size) == Some(base);
    let bits = match value {
        SpecValue::Bits(bits) if base == BaseType::Bool => u64::from(bits != 0),
        SpecValue::Bits(bits) => bits,
        SpecValue::Bool(truth) if base == BaseType::Bool => truth.into(),
        SpecValue::Float(number) if is_ieee => Literal::float_bits(number, bit_size),
        SpecValue::Int(number) if is_ieee => Literal::float_bits(number as f64, bit_size),
        SpecValue::Int(number @ (0 | 1)) if base == BaseType::Bool => number as u64,
        SpecValue::Int(number)
            if base.is_integer() && (-1 << (bit_size - 1)..1 << bit_size).contains(&number) =>
        {
            number as u64
        }
        _ => return None,
    };
    Some(bits & u64::MAX >> (64 - bit_size))
}

impl<'a> Reader<'_, 'a> {
    /// Reads the type, the result id and the bits of a scalar constant. `boolean` is the value, if the opcode gives
    /// it.
    fn read_scalar(&self, inst: Inst<'a>, boolean: Option<bool>) -> Result<(TypeRef, u32, u64)> {
        let ([result_type, result], words) = inst.split()?;
        let entry = self.module.type_entry(result_type)?;
        let bits = match (entry.shape.components(), entry.shape.bit_size(), boolean, words) {
            (1, 1, Some(truth), _) => truth.into(),
            (1, size @ (8 | 16 | 32), None, &[word, ..]) => u64::from(word & u32::MAX >> (32 - size)),
            (1, 64, None, &[low, high, ..]) => u64::from(low) | u64::from(high) << 32,
            _ => bail!(result_type => "is not a scalar type that fits the constant's value"),
        };
        Ok((entry.ty, result, bits))
    }

    pub(super) fn scalar_constant(&mut self, inst: Inst<'a>) -> Result {
        if FastPath::WordConstant.is_on(self.module.options)
            && let [result_type, result, word] = *inst.operands
            && let &Entry { ty, shape: Shape::WORD, .. } = self.module.type_entry(result_type)?
        {
            let tree = self.module.trees.add_literal([word.into()]);
            return self.module.ids.define_typed(result, Kind::Constant, tree.to_word(), ty, Shape::WORD);
        }
        let (ty, result, bits) = self.read_scalar(inst, None)?;
        let tree = self.module.trees.add_literal([bits]);
        self.module.define_constant(ty, result, tree)
    }

    pub(super) fn bool_constant(&mut self, inst: Inst<'a>) -> Result {
        let (ty, result, bits) = self.read_scalar(inst, Some(inst.is(Op::ConstantTrue)))?;
        let tree = self.module.trees.add_literal([bits]);
        self.module.define_constant(ty, result, tree)
    }

    pub(super) fn spec_constant(&mut self, inst: Inst<'a>) -> Result {
        let boolean = (!inst.is(Op::SpecConstant)).then_some(inst.is(Op::SpecConstantTrue));
        let (ty, result, mut bits) = self.read_scalar(inst, boolean)?;
        if let Some((id, base)) =
            self.module.decoration_operand(result, Decoration::SpecId).zip(self.module.types.base(ty))
        {
            bits = match self.module.options.specializations.get(&id) {
                None => bits,
                Some(Specialization::Bytes(_)) => {
                    bail!(Specialization, "the entry for constant {id} is not 1, 2, 4 or 8 bytes of its data")
                }
                Some(&Specialization::Value(value)) => specialized_bits(value, base).ok_or_else(|| {
                    error!(Specialization, "constant {id} has type {base}, which cannot hold {value:?}")
                })?,
            };
            let name = self.module.name_of(result);
            self.shader.add_spec_constant(SpecConstant::new(id, base, bits, name));
        }
        let tree = self.module.trees.add_literal([bits]);
        self.module.define_constant(ty, result, tree)
    }

    pub(super) fn null_or_undef(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result] = inst.first()?;
        self.module.define_constant(
            self.module.ty(result_type)?,
            result,
            if inst.is(Op::ConstantNull) { Tree::NULL } else { Tree::UNDEF },
        )
    }

    /// The bits of a scalar constant that is a component of a vector with this base type.
    #[inline(always)]
    fn component_bits(&self, id: u32, base: BaseType) -> Result<u64> {
        ensure!(
            self.module.ids.get(id).shape.bit_size() == base.bit_size(),
            id => "is not a constant of the component type"
        );
        self.module.constant_bits(id)
    }

    pub(super) fn composite_constant(&mut self, inst: Inst<'a>) -> Result {
        let ([result_type, result], parts) = inst.split()?;
        let ty = self.module.ty(result_type)?;
        let tree = match (self.module.types[ty].kind, parts) {
            (Type::Numeric(base, count), [first, rest @ ..]) if parts.len() == count.into() => {
                let tree = self.module.trees.add_literal([self.component_bits(*first, base)?]);
                for &id in rest {
                    self.module.trees.add_literal([self.component_bits(id, base)?]);
                }
                tree
            }
            (Type::CooperativeMatrix(_), [_]) => return self.replicated_constant(inst),
            _ if self.module.types.length(ty) == Some(parts.len() as u32) => {
                let start = self.module.trees.pending_count();
                for (index, &id) in (0..).zip(parts) {
                    let part = self.module.constant_tree(id, self.module.types.part(ty, index))?;
                    self.module.trees.push_pending(part);
                }
                self.module.trees.finish(start)
            }
            _ => bail!(result_type => "is not a composite type with {} parts", parts.len()),
        };
        self.module.define_constant(ty, result, tree)
    }

    pub(super) fn replicated_constant(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result, part] = inst.first()?;
        let ty = self.module.ty(result_type)?;
        let tree = match self.module.types[ty].kind {
            Type::Numeric(base, count) => self
                .module
                .trees
                .add_literal(std::iter::repeat_n(self.component_bits(part, base)?, count.into())),
            Type::CooperativeMatrix(matrix) => {
                let element = self.module.trees.add_literal([self.component_bits(part, matrix.base())?]);
                self.module.trees.add_splat(element)
            }
            _ => {
                let count = self.module.start_replicated(ty)?;
                for index in 0..count {
                    let tree = self.module.constant_tree(part, self.module.types.part(ty, index))?;
                    self.module.trees.push_pending(tree);
                }
                self.module.finish_replicated(ty, count)
            }
        };
        self.module.define_constant(ty, result, tree)
    }

    /// `OpConstantSizeOfEXT`, whose value the driver gives in the options.
    pub(super) fn descriptor_size(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result, descriptor] = inst.first()?;
        let [sampler, image, buffer] = self.module.options.descriptor_sizes;
        let size = match self.shader.type_kind(self.module.types[self.module.ty(descriptor)?].ir) {
            TypeKind::Sampler => sampler,
            TypeKind::Texture(_) | TypeKind::Image(_) => image,
            TypeKind::BufferDescriptor(_) | TypeKind::AccelerationStructure => buffer,
            TypeKind::Tensor(_) => {
                bail!(Unsupported, "the options cannot give the size of a tensor's descriptor")
            }
            _ => bail!(descriptor => "is not a descriptor type"),
        };
        ensure!(size != 0, Unsupported, "the options give this kind of descriptor a size of 0");
        ensure!(
            self.module.scalar_type(result_type)?.bit_size() >= 32,
            result_type => "is not an integer of 32 or 64 bits"
        );
        let tree = self.module.trees.add_literal([size.into()]);
        self.module.define_constant(self.module.ty(result_type)?, result, tree)
    }
}
