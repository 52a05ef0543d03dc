//! Constants and specialization constants. They become instructions only in the functions that use them.

use nir::{BaseType, Literal, Shape, SpecConstant, TypeKind};
use spirv::{Decoration, Op};

use crate::SpecValue;
use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Entry, Kind, Node, Tree, Type, TypeRef};
use crate::words::Inst;

/// The bits that a specialization value gives a constant of this type, if it fits.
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

impl<'a> Translator<'a> {
    #[inline(always)]
    pub(super) fn define_constant(&mut self, ty: TypeRef, result: u32, tree: Tree) -> Result {
        let entry = self.ids.define(result, Kind::Constant, tree.to_word())?;
        (entry.ty, entry.shape) = (ty, self.types[ty].shape);
        Ok(())
    }

    /// The type, the result and the default value of a scalar constant of any opcode.
    #[inline(always)]
    fn read_scalar(&self, inst: Inst<'a>, boolean: Option<bool>) -> Result<(TypeRef, u32, u64)> {
        let ([result_type, result], words) = inst.split()?;
        let entry = self.type_entry(result_type)?;
        let bits = match (entry.shape.components(), entry.shape.bit_size(), boolean, words) {
            (1, 1, Some(truth), _) => truth.into(),
            (1, size @ (8 | 16 | 32), None, &[word, ..]) => u64::from(word & u32::MAX >> (32 - size)),
            (1, 64, None, &[low, high, ..]) => u64::from(low) | u64::from(high) << 32,
            _ => bail!(result_type => "is not a scalar type that fits the constant's value"),
        };
        Ok((entry.ty, result, bits))
    }

    #[inline(always)]
    pub(super) fn scalar_constant(&mut self, inst: Inst<'a>) -> Result {
        if let [result_type, result, word] = *inst.operands
            && let &Entry { ty, shape: Shape::WORD, .. } = self.type_entry(result_type)?
        {
            let entry =
                self.ids.define(result, Kind::Constant, self.trees.add_literal([word.into()]).to_word())?;
            (entry.ty, entry.shape) = (ty, Shape::WORD);
            return Ok(());
        }
        self.constant_of_any_size(inst)
    }

    #[inline(never)]
    fn constant_of_any_size(&mut self, inst: Inst<'a>) -> Result {
        let (ty, result, bits) = self.read_scalar(inst, None)?;
        let tree = self.trees.add_literal([bits]);
        self.define_constant(ty, result, tree)
    }

    pub(super) fn bool_constant(&mut self, inst: Inst<'a>) -> Result {
        let (ty, result, bits) = self.read_scalar(inst, Some(inst.is(Op::ConstantTrue)))?;
        let tree = self.trees.add_literal([bits]);
        self.define_constant(ty, result, tree)
    }

    pub(super) fn spec_constant(&mut self, inst: Inst<'a>) -> Result {
        let boolean = (!inst.is(Op::SpecConstant)).then_some(inst.is(Op::SpecConstantTrue));
        let (ty, result, mut bits) = self.read_scalar(inst, boolean)?;
        if let Some((id, base)) = self.decoration_operand(result, Decoration::SpecId).zip(self.types.base(ty))
        {
            bits = match self.options.specializations.get(&id) {
                None => bits,
                Some(None) => {
                    bail!(Specialization, "the entry for constant {id} is not 1, 2, 4 or 8 bytes of its data")
                }
                Some(&Some(value)) => specialized_bits(value, base).ok_or_else(|| {
                    fault!(Specialization, "constant {id} has type {base}, which cannot hold {value:?}")
                })?,
            };
            let name = self.name_of(result);
            self.b.shader_mut().add_spec_constant(SpecConstant::new(id, base, bits, name));
        }
        let tree = self.trees.add_literal([bits]);
        self.define_constant(ty, result, tree)
    }

    pub(crate) fn null_or_undef(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result] = inst.first()?;
        self.define_constant(
            self.ty(result_type)?,
            result,
            if inst.is(Op::Undef) { Tree::UNDEF } else { Tree::NULL },
        )
    }

    /// A constant or a global's address, as a part of a constant that must have type `ty`.
    #[inline]
    pub(crate) fn constant_tree(&mut self, id: u32, ty: TypeRef) -> Result<Tree> {
        let entry = self.ids.get(id);
        let tree = match entry.kind {
            Kind::Constant => entry.tree(),
            Kind::Variable | Kind::UnusedVariable if id < Tree::MAX_INDEX => Tree::new(Node::Global(id)),
            _ => return Err(self.ids.is_not(id, "a constant")),
        };
        let found = entry.ty;
        ensure!(found == ty || self.same_structure(found, ty)?, id => "does not have the type that is needed here");
        Ok(tree)
    }

    /// Whether values of two types have the same parts, whatever their signs, layouts and names.
    pub(crate) fn same_structure(&mut self, a: TypeRef, b: TypeRef) -> Result<bool> {
        let mut pairs = vec![(a, b)];
        while let Some((a, b)) = pairs.pop() {
            let length = self.types.length(a);
            if length != self.types.length(b) || self.types[a].shape != self.types[b].shape {
                return Ok(false);
            }
            let is_array = |ty| matches!(self.types[ty].kind, Type::Array { .. });
            let distinct = if a == b {
                0
            } else if is_array(a) && is_array(b) {
                1
            } else {
                length.unwrap_or(0)
            };
            self.spend(distinct)?;
            pairs.extend((0..distinct).map(|index| (self.types.part(a, index), self.types.part(b, index))));
        }
        Ok(true)
    }

    #[inline(always)]
    fn component_bits(&self, id: u32, base: BaseType) -> Result<u64> {
        ensure!(self.ids.get(id).shape.bit_size() == base.bit_size(), id => "is not a constant of the component type");
        self.constant_bits(id)
    }

    pub(super) fn composite_constant(&mut self, inst: Inst<'a>) -> Result {
        let ([result_type, result], parts) = inst.split()?;
        let ty = self.ty(result_type)?;
        let tree = match (self.types[ty].kind, parts) {
            (Type::Numeric(base, count), [first, rest @ ..]) if parts.len() == count.into() => {
                let tree = self.trees.add_literal([self.component_bits(*first, base)?]);
                for &id in rest {
                    self.trees.add_literal([self.component_bits(id, base)?]);
                }
                tree
            }
            (Type::CooperativeMatrix(_), [_]) => return self.replicated_constant(inst),
            _ if self.types.length(ty) == Some(parts.len() as u32) => {
                let start = self.trees.pending.len();
                for (index, &id) in (0..).zip(parts) {
                    let part = self.constant_tree(id, self.types.part(ty, index))?;
                    self.trees.pending.push(part);
                }
                self.trees.finish(start)
            }
            _ => bail!(result_type => "is not a composite type with {} parts", parts.len()),
        };
        self.define_constant(ty, result, tree)
    }

    pub(super) fn replicated_constant(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result, part] = inst.first()?;
        let ty = self.ty(result_type)?;
        let tree = match self.types[ty].kind {
            Type::Numeric(base, count) => {
                self.trees.add_literal(std::iter::repeat_n(self.component_bits(part, base)?, count.into()))
            }
            Type::CooperativeMatrix(matrix) => {
                let element = self.trees.add_literal([self.component_bits(part, matrix.base())?]);
                self.trees.add_splat(element)
            }
            _ => self.replicate(ty, |t, part_type| t.constant_tree(part, part_type))?,
        };
        self.define_constant(ty, result, tree)
    }

    /// An aggregate whose parts are all what `part` gives for their type.
    pub(crate) fn replicate(
        &mut self,
        ty: TypeRef,
        mut part: impl FnMut(&mut Self, TypeRef) -> Result<Tree>,
    ) -> Result<Tree> {
        match self.types[ty].kind {
            Type::Array { element, .. } | Type::Matrix { column: element, .. } => {
                let part = part(self, element)?;
                Ok(self.trees.add_splat(part))
            }
            Type::Struct { count, .. } => {
                self.spend(count)?;
                let start = self.trees.pending.len();
                for index in 0..count {
                    let member = part(self, self.types.part(ty, index))?;
                    self.trees.pending.push(member);
                }
                Ok(self.trees.finish(start))
            }
            _ => bail!(Invalid, "the result type is not a composite"),
        }
    }

    pub(super) fn descriptor_size(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result, descriptor] = inst.first()?;
        let [sampler, image, buffer] = self.options.descriptor_sizes;
        let size = match self.b.shader().type_kind(self.types[self.ty(descriptor)?].ir) {
            TypeKind::Sampler => sampler,
            TypeKind::Texture(_) | TypeKind::Image(_) => image,
            TypeKind::BufferDescriptor(_) | TypeKind::AccelerationStructure => buffer,
            _ => bail!(descriptor => "is not a descriptor type"),
        };
        ensure!(size != 0, Unsupported, "the options give this kind of descriptor a size of 0");
        ensure!(self.scalar_type(result_type)?.bit_size() >= 32, result_type => "is not an integer of 32 or 64 bits");
        let tree = self.trees.add_literal([size.into()]);
        self.define_constant(self.ty(result_type)?, result, tree)
    }
}
