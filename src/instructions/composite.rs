//! Making, taking apart, copying and choosing between composites.

use nir::{Access, AluOp, AluSrc, Shape, Swizzle, Value};
use spirv::Op;

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Entry, Kind, Node, Operand, Tree, Trees, Type, TypeRef};
use crate::words::{Inst, first_word, split};

const MAX_COMPONENTS: usize = Shape::MAX_COMPONENTS as usize;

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
        let (ty, whole) = (self.ty(result_type)?, self.tree(composite)?);
        let part = match self.walk(whole, self.type_of(composite), indices, |_| {})? {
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
    fn inherit_access(&mut self, result: u32, source: u32) -> Result {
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
        let value = match (shape.components(), parts) {
            (0, _) => {
                return self
                    .construct_aggregate(Inst { opcode: Op::CompositeConstruct as u16, operands }, ty);
            }
            (2, &[x, y]) => self.vector_of_scalars(shape, [x, y])?,
            (3, &[x, y, z]) => self.vector_of_scalars(shape, [x, y, z])?,
            (4, &[x, y, z, w]) => self.vector_of_scalars(shape, [x, y, z, w])?,
            _ => self.gather_components(shape, parts)?,
        };
        self.define_unchecked(result, ty, shape, value).map(drop)
    }

    /// A part of a vector: its value, its shape, and the component of the value at which it starts.
    #[inline(always)]
    pub(super) fn vector_part(&mut self, id: u32) -> Result<(Value, Shape, u8)> {
        let entry = self.ids.get(id);
        if entry.kind == Kind::Component && self.flow.visibility.sees(entry.region()) {
            return Ok((entry.value, entry.shape, entry.payload as u8));
        }
        self.operand(id).map(|operand| (operand.value, operand.shape, 0))
    }

    #[inline(always)]
    fn vector_of_scalars<const N: usize>(&mut self, shape: Shape, parts: [u32; N]) -> Result<Value> {
        let (mut values, mut components) = ([Value::from_index(0); N], [0; N]);
        for position in 0..N {
            let entry = self.ids.get(parts[position]);
            if entry.shape != shape.with_components(1) {
                return self.gather_components(shape, &parts);
            }
            if !self.flow.visibility.sees(entry.region()) {
                values[position] = self.operand(parts[position])?.value;
            } else if entry.kind == Kind::Component {
                (values[position], components[position]) = (entry.value, entry.payload as u8);
            } else {
                values[position] = entry.value;
            }
        }
        Ok(self.b.vec_of_components(shape, values, components))
    }

    /// The vector of all components of `parts`.
    #[inline(never)]
    fn gather_components(&mut self, shape: Shape, parts: &[u32]) -> Result<Value> {
        let (mut srcs, mut count) = ([AluSrc::from(Value::from_index(0)); MAX_COMPONENTS], 0);
        for &id in parts {
            let (value, part_shape, first) = self.vector_part(id)?;
            let fits = part_shape.bit_size() == shape.bit_size()
                && count + usize::from(part_shape.components()) <= MAX_COMPONENTS;
            ensure!(fits, id => "does not fit in the vector");
            for at in 0..part_shape.components() {
                srcs[count] = AluSrc::component(value, first + at);
                count += 1;
            }
        }
        ensure!(
            count == shape.components().into(),
            Invalid,
            "the result type does not have {count} components"
        );
        Ok(self.b.vec_of(&srcs[..count]))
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

    #[inline(always)]
    pub(crate) fn vector_shuffle(&mut self, operands: &[u32]) -> Result {
        match *operands {
            [result_type, result, first, second, x, y] if first == second => {
                self.swizzle([result_type, result, first], [x, y], operands)
            }
            [result_type, result, first, second, x, y, z] if first == second => {
                self.swizzle([result_type, result, first], [x, y, z], operands)
            }
            _ => self.shuffle_any(operands),
        }
    }

    /// A shuffle that names one vector twice, as most do.
    #[inline(always)]
    fn swizzle<const N: usize>(
        &mut self,
        [result_type, result, vector]: [u32; 3],
        picks: [u32; N],
        operands: &[u32],
    ) -> Result {
        let (&Entry { ty, shape, .. }, vector) = (self.type_entry(result_type)?, self.ids.get(vector));
        let count = u32::from(vector.shape.components());
        let is_plain = self.flow.visibility.sees(vector.owner)
            && picks.iter().all(|&pick| pick < count)
            && shape == vector.shape.with_components(N as u8);
        if !is_plain {
            return self.shuffle_any(operands);
        }
        let value = self.b.vec_of_components(shape, [vector.value; N], picks.map(|pick| pick as u8));
        self.define_unchecked(result, ty, shape, value).map(drop)
    }

    #[inline(never)]
    fn shuffle_any(&mut self, operands: &[u32]) -> Result {
        let ([result_type, result, first_id, second_id], picks) = split(operands)?;
        let &Entry { ty, shape, .. } = self.type_entry(result_type)?;
        let (first, second) = (self.operand(first_id)?, self.operand(second_id)?);
        let (first_count, count) = (u32::from(first.shape.components()), shape.components());
        let fits = |operand: Operand| operand.shape.bit_size() == shape.bit_size();
        ensure!(
            fits(first) && fits(second) && count != 0 && picks.len() == count.into(),
            Invalid,
            "the vectors do not fit the result type"
        );
        if picks.iter().all(|&pick| pick < first_count) {
            let src = AluSrc::new(first.value, Swizzle::new(picks.iter().map(|&pick| pick as u8)));
            let value = self.b.swizzled(src, count);
            return self.define_unchecked(result, ty, shape, value).map(drop);
        }
        let mut srcs = [AluSrc::component(first.value, 0); MAX_COMPONENTS];
        // Any value serves for an undefined component, so it keeps the one that it has.
        for (src, &pick) in srcs.iter_mut().zip(picks).filter(|&(_, &pick)| pick != u32::MAX) {
            *src = match pick.checked_sub(first_count) {
                None => AluSrc::component(first.value, pick as u8),
                Some(at) if at < second.shape.components().into() => {
                    AluSrc::component(second.value, at as u8)
                }
                Some(_) => bail!(Invalid, "the vectors have no component {pick}"),
            };
        }
        let value = self.b.vec_of(&srcs[..picks.len()]);
        self.define_unchecked(result, ty, shape, value).map(drop)
    }

    /// `OpVectorExtractDynamic` and `OpVectorInsertDynamic`. An index out of range is undefined, not invalid.
    pub(crate) fn vector_dynamic(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result, vector, third] = inst.first()?;
        let vector = self.value(vector)?;
        self.use_flags_of(result, 0);
        let value = if inst.is(Op::VectorExtractDynamic) {
            let index = self.scalar(third)?;
            self.b.extract_dynamic(vector, index)
        } else {
            let component = self.value_shaped(third, self.b.shape(vector).with_components(1))?;
            let index = self.scalar(inst.first::<5>()?[4])?;
            self.b.insert_dynamic(vector, index, component)
        };
        self.define(result_type, result, value)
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
            let tree = if is_alike { self.tree(source)? } else { self.tree_as(source, ty)? };
            self.define_tree(ty, result, tree)?;
        }
        self.add_access(result, self.ids.get(source).access)
    }

    #[inline]
    pub(crate) fn select(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result, condition_id, then, otherwise] = inst.first()?;
        let &Entry { ty, shape, .. } = self.type_entry(result_type)?;
        let condition = self.operand(condition_id)?;
        self.use_flags_of(result, 0);
        if shape.components() != 0 && condition.shape == shape.with_bit_size(1) {
            let sources =
                [condition.value, self.value_shaped(then, shape)?, self.value_shaped(otherwise, shape)?];
            let value = self.b.alu_plain(AluOp::BCSEL, shape, sources);
            return self.define_unchecked(result, ty, shape, value).map(drop);
        }
        ensure!(condition.shape == Shape::BOOL, condition_id => "is not a Boolean that fits the result type");
        let tree = self.select_leaves(ty, condition.value, [then, otherwise])?;
        self.define_tree(ty, result, tree)?;
        self.inherit_access(result, then)?;
        self.inherit_access(result, otherwise)
    }

    #[inline(never)]
    fn select_leaves(&mut self, ty: TypeRef, condition: Value, choices: [u32; 2]) -> Result<Tree> {
        if self.types[ty].ir != self.types[ty].local {
            self.warn("a select chooses between textures, samplers or other handles");
        }
        let start = self.leaves.len();
        for id in choices {
            let tree = self.tree_as(id, ty)?;
            self.push_leaves(tree, ty)?;
        }
        let (mut next, count) = (start, (self.leaves.len() - start) / 2);
        let tree = self.build_tree(ty, |t, leaf_type| {
            let (then, otherwise) = (t.leaves[next], t.leaves[next + count]);
            next += 1;
            Ok(match t.types[leaf_type].kind {
                Type::CooperativeMatrix(_) => t.select_matrix(condition, then, otherwise),
                _ => t.b.select(condition, then, otherwise),
            })
        })?;
        self.leaves.truncate(start);
        Ok(tree)
    }

    /// Copies the chosen matrix, because back ends keep these in registers and cannot point to one.
    fn select_matrix(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let chosen = self.temporary(self.b.shape(then).pointee());
        let node = self.b.push_if(condition);
        self.b.copy_deref(chosen, then, Access::empty(), Access::empty());
        self.b.push_else(node);
        self.b.copy_deref(chosen, otherwise, Access::empty(), Access::empty());
        self.b.pop_if(node);
        chosen
    }
}
