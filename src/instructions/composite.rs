//! Making, taking apart and copying composites.

use nir::{Access, AluSrc, Shape};
use spirv::Op;

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Entry, Kind, Node, Tree, Trees, Type, TypeRef};
use crate::words::{Inst, first_word, split};

/// The first word of an extract with one index.
const EXTRACT_ONE: u32 = first_word(Op::CompositeExtract, 5);

/// One step of a walk into an aggregate: its tree, its length, and the index that is taken.
type Step = (Tree, u32, u32);

impl<'a> Translator<'a> {
    /// Follows literal indices into a composite. Gives the part and its type, and the index of a component if
    /// the last one goes into a vector or a cooperative matrix.
    #[inline(always)]
    pub(crate) fn walk(
        &self,
        mut tree: Tree,
        mut ty: TypeRef,
        indices: &[u32],
        mut visit: impl FnMut(Step),
    ) -> Result<(Tree, TypeRef, Option<u32>)> {
        for (position, &index) in indices.iter().enumerate() {
            let is_last = position + 1 == indices.len();
            match (self.types.length(ty), self.types[ty].kind) {
                (Some(length), _) if index < length => {
                    visit((tree, length, index));
                    (tree, ty) = (self.trees.part(tree, length, index), self.types.part(ty, index));
                }
                (_, Type::Numeric(_, count)) if is_last && index < count.into() => {
                    return Ok((tree, ty, Some(index)));
                }
                (_, Type::CooperativeMatrix(_)) if is_last => return Ok((tree, ty, Some(index))),
                _ => bail!(Invalid, "the composite has no part at index {index}"),
            }
        }
        Ok((tree, ty, None))
    }

    /// A copy of a composite in which the part that [`walk`](Self::walk) finds is what `replace` gives for it.
    pub(crate) fn replace_part(
        &mut self,
        tree: Tree,
        ty: TypeRef,
        indices: &[u32],
        replace: impl FnOnce(&mut Self, Tree, TypeRef, Option<u32>) -> Result<Tree>,
    ) -> Result<Tree> {
        let (mut last, mut outer) = (None, Vec::new());
        let (old, part_type, component) =
            self.walk(tree, ty, indices, |step| outer.extend(last.replace(step)))?;
        let mut part = replace(self, old, part_type, component)?;
        for (aggregate, length, index) in outer.into_iter().chain(last).rev() {
            // A copied child takes an eighth of the room of an instruction.
            self.spend(Trees::cost_of_replacing(length).div_ceil(8))?;
            part = self.trees.with_part(aggregate, length, index, part);
        }
        Ok(part)
    }

    /// Most extracts take a component of a vector, or a part of an aggregate. `rest` are the words after it.
    #[inline(always)]
    pub(crate) fn composite_extract(&mut self, operands: &[u32], rest: &mut &[u32]) -> Result {
        let [result_type, result, composite, index] = *operands else { return self.extract_any(operands) };
        let (&Entry { ty, shape, .. }, source) = (self.type_entry(result_type)?, self.ids.get(composite));
        let count = u32::from(source.shape.components());
        if !self.flow.visibility.sees(source.owner)
            || index >= count
            || source.shape.with_components(1) != shape
        {
            let is_part = self.extract_part(ty, shape, [result, composite, index])?;
            return if is_part { Ok(()) } else { self.extract_any(operands) };
        }
        let (vector, owner) = (source.value, self.flow.visibility.current | Entry::INDIRECT);
        let fill = |entry: &mut Entry, index| {
            (entry.kind, entry.payload) = (Kind::Component, index);
            (entry.ty, entry.shape, entry.value, entry.owner) = (ty, shape, vector, owner);
        };
        fill(self.ids.define(result, Kind::Component, index)?, index);
        // The other components often follow at once, and need none of those checks again.
        while let Some((&[EXTRACT_ONE, next_type, result, next_composite, index], after)) =
            rest.split_first_chunk()
            && (next_type, next_composite) == (result_type, composite)
            && index < count
            && let Some(entry) = self.ids.dense_mut(result).filter(|entry| entry.kind == Kind::Undefined)
        {
            fill(entry, index);
            *rest = after;
        }
        Ok(())
    }

    /// Returns whether the composite is an aggregate with a part of this very type that needs no instruction.
    #[inline(always)]
    fn extract_part(
        &mut self,
        ty: TypeRef,
        shape: Shape,
        [result, composite, index]: [u32; 3],
    ) -> Result<bool> {
        let source = self.ids.get(composite);
        let is_plain = source.kind == Kind::Aggregate
            && source.access.is_empty()
            && self.flow.visibility.sees(source.region());
        let length = self.types.length(source.ty).filter(|&length| is_plain && index < length);
        let Some(length) = length.filter(|_| self.types.part(source.ty, index) == ty) else {
            return Ok(false);
        };
        let part = self.trees.part(source.tree(), length, index);
        match part.node() {
            Node::Value(value) if self.b.shape(value) == shape => {
                self.define_unchecked(result, ty, shape, value)?
            }
            Node::Parts(_) if shape == Shape::NONE => self.define_aggregate(ty, result, part)?,
            _ => return Ok(false),
        };
        Ok(true)
    }

    #[inline(never)]
    fn extract_any(&mut self, operands: &[u32]) -> Result {
        let ([result_type, result, composite], indices) = split(operands)?;
        let ty = self.ty(result_type)?;
        let (whole, whole_type, indices) = match self.large_value(composite) {
            Some(large) => match self.extract_from_large([result, composite], ty, large, indices)? {
                Some(rest) => rest,
                None => return Ok(()),
            },
            None => (self.tree(composite)?, self.type_of(composite), indices),
        };
        let part = match self.walk(whole, whole_type, indices, |_| {})? {
            (part, part_type, None) => self.convert_tree(part, part_type, ty)?,
            (part, part_type, Some(component)) => {
                let (vector, shape) = (self.leaf_value(part, part_type)?, self.types[ty].shape);
                if self.b.shape(vector).is_pointer() {
                    let index = self.b.imm_u32(component);
                    self.checked(|t| Ok(t.b.cmat_extract(shape, vector, index)))?.into()
                } else {
                    self.b.channel(vector, component as u8).into()
                }
            }
        };
        self.define_tree(ty, result, part)?;
        self.inherit_access(result, composite)
    }

    /// Passes on the flags of the handles and pointers that a result is made from.
    #[inline]
    pub(super) fn inherit_access(&mut self, result: u32, source: u32) -> Result {
        match self.ids.get(source).access & (Access::NON_UNIFORM | Access::COHERENT | Access::VOLATILE) {
            access if access.is_empty() => Ok(()),
            access => self.add_access(result, access),
        }
    }

    #[inline(never)]
    pub(crate) fn composite_insert(&mut self, inst: Inst<'a>) -> Result {
        let ([result_type, result, object, composite], indices) = inst.split()?;
        let ty = self.ty(result_type)?;
        let whole = self.tree_as(composite, ty)?;
        let tree = self.replace_part(whole, ty, indices, |t, old, part_type, component| {
            let Some(component) = component else { return t.tree_as(object, part_type) };
            let (vector, info) = (t.leaf_value(old, part_type)?, t.types[part_type]);
            let bit_size = t.types.base(part_type).map_or(0, nir::BaseType::bit_size);
            let scalar = t.value_shaped(object, Shape::scalar(bit_size))?;
            if info.shape.is_bits() {
                return Ok(t.b.insert_channel(vector, component as u8, scalar).into());
            }
            let (copy, index) = (t.temporary(info.local), t.b.imm_u32(component));
            t.checked(|t| Ok(t.b.cmat_insert(copy, scalar, vector, index))).map(|_| copy.into())
        })?;
        self.define_tree(ty, result, tree)?;
        self.inherit_access(result, composite)?;
        self.inherit_access(result, object)
    }

    #[inline(never)]
    pub(crate) fn composite_construct(&mut self, operands: &'a [u32]) -> Result {
        let ([result_type, result], parts) = split(operands)?;
        let &Entry { ty, shape, .. } = self.type_entry(result_type)?;
        if shape.components() == 0 {
            return self.construct_aggregate(Inst { opcode: Op::CompositeConstruct as u16, operands }, ty);
        }
        let value = self.construct_vector(shape, parts)?;
        self.define_unchecked(result, ty, shape, value).map(drop)
    }

    #[inline(never)]
    fn construct_aggregate(&mut self, inst: Inst<'a>, ty: TypeRef) -> Result {
        let ([result_type, result], parts) = inst.split()?;
        if matches!(self.types[ty].kind, Type::CooperativeMatrix(_)) {
            return self.construct_replicated(inst);
        }
        let has_these_parts = self.types.length(ty) == Some(parts.len() as u32);
        ensure!(has_these_parts, result_type => "is not a composite type with {} parts", parts.len());
        if parts.len() <= 4
            && (0..).zip(parts).all(|(index, &id)| self.is_plain_part(id, self.types.part(ty, index)))
        {
            let tree = self.trees.next_parts();
            parts.iter().for_each(|&id| self.trees.push_part(self.ids.get(id).value));
            return self.define_aggregate(ty, result, tree).map(drop);
        }
        let start = self.trees.pending.len();
        for (index, &id) in (0..).zip(parts) {
            let part = self.tree_as(id, self.types.part(ty, index))?;
            self.trees.pending.push(part);
            self.inherit_access(result, id)?;
        }
        let tree = self.trees.finish(start);
        self.define_aggregate(ty, result, tree).map(drop)
    }

    /// Whether an operand is a scalar or a vector of this very type, whose value is ready.
    #[inline(always)]
    fn is_plain_part(&self, id: u32, ty: TypeRef) -> bool {
        let entry = self.ids.get(id);
        entry.ty == ty
            && ty.as_numeric().is_some()
            && entry.access.is_empty()
            && self.flow.visibility.sees(entry.owner)
    }

    pub(crate) fn construct_replicated(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result, part] = inst.first()?;
        let ty = self.ty(result_type)?;
        let tree = match self.types[ty].kind {
            Type::Numeric(base, count) => {
                let scalar = self.value_shaped(part, Shape::scalar(base.bit_size()))?;
                self.b.swizzled(AluSrc::component(scalar, 0), count).into()
            }
            Type::CooperativeMatrix(matrix) => {
                let element = self.value_shaped(part, Shape::scalar(matrix.base().bit_size()))?;
                let target = self.temporary(self.types[ty].local);
                self.b.cmat_construct(target, element);
                target.into()
            }
            _ => self.replicate(ty, |t, part_type| t.tree_as(part, part_type))?,
        };
        self.define_tree(ty, result, tree)
    }

    /// `OpCopyObject`, `OpCopyLogical` and `OpExpectKHR`.
    #[inline(never)]
    pub(crate) fn copy_object(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result, source] = inst.first()?;
        let (ty, original) = (self.ty(result_type)?, *self.ids.get(source));
        if original.kind == Kind::TexelPointer || original.kind == Kind::Constant && original.ty == ty {
            // A copy of a constant still serves where only a constant may stand.
            let copy = self.ids.define(result, original.kind, original.payload)?;
            (copy.ty, copy.shape) = (ty, original.shape);
        } else {
            let is_alike = original.ty == ty || self.same_structure(original.ty, ty)?;
            if let Some(large) = self.large_value(source).filter(|_| is_alike && self.is_large(ty)) {
                return self.define_large(ty, result, large);
            }
            let tree = if is_alike { self.tree(source)? } else { self.tree_as(source, ty)? };
            self.define_tree(ty, result, tree)?;
        }
        self.add_access(result, self.ids.get(source).access)
    }
}
