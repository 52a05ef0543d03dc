//! Making vectors of the components of others.

use nir::{AluSrc, Shape, Swizzle, Value};
use spirv::Op;

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Entry, Kind, Operand};
use crate::words::{Inst, split};

const MAX_COMPONENTS: usize = Shape::MAX_COMPONENTS as usize;

impl<'a> Translator<'a> {
    /// The vector of an `OpCompositeConstruct`.
    #[inline(always)]
    pub(super) fn construct_vector(&mut self, shape: Shape, parts: &[u32]) -> Result<Value> {
        match (shape.components(), parts) {
            (2, &[x, y]) => self.vector_of_scalars(shape, [x, y]),
            (3, &[x, y, z]) => self.vector_of_scalars(shape, [x, y, z]),
            (4, &[x, y, z, w]) => self.vector_of_scalars(shape, [x, y, z, w]),
            _ => self.gather_components(shape, parts),
        }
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
        self.use_flags_of(result);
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
}
