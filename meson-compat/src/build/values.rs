//! Building constants, vectors, derefs and calls.

use spirv2nir::nir::{AluSrc, Literal, Shape, Swizzle, Value};

use super::{Builder, Outcome, bits_shape, invalid, mode, numbered};
use crate::pointers::In;
use crate::walk::Handle;
use crate::walk::code::ShapeDesc;

pub(super) fn literal(shape: Shape, bits: &In<u64>) -> Outcome<Literal> {
    Ok(Literal::new(shape, bits.slice(shape.components().into())?.iter().copied()))
}

pub(super) fn swizzle(components: &[u8]) -> Outcome<Swizzle> {
    let checked =
        |&component: &u8| numbered(component, "component", |it| (it < Shape::MAX_COMPONENTS).then_some(it));
    Ok(Swizzle::new(components.iter().map(checked).collect::<Outcome<Vec<u8>>>()?))
}

impl Builder<'_, '_> {
    /// A scalar or a vector, and its shape.
    fn vector(&self, handle: Handle) -> Outcome<(Value, Shape)> {
        let value = self.value(handle)?;
        let shape = self.inner.shape(value);
        if shape.is_bits() {
            Ok((value, shape))
        } else {
            Err(invalid("an operand is a deref, and not a scalar or a vector"))
        }
    }
}

c_api! {
    builder {
        /// A constant with these components. If the shape is a pointer's, it is the null pointer and `bits` is not read.
        fn spirv2nir_build_constant(b, shape: ShapeDesc, bits: In<u64>) -> Handle {
            let literal = literal(b.shape(shape)?, &bits)?;
            b.build(|b| b.constant(&literal))
        }

        /// A scalar constant with the low bits of `bits`.
        fn spirv2nir_imm_int_n(b, bits: u64, bit_size: u32) -> Handle {
            let shape = bits_shape(1, bit_size)?;
            b.build(|b| b.imm(bits, shape.bit_size()))
        }

        /// The nearest float of 16, 32 or 64 bits.
        fn spirv2nir_imm_float_n(b, value: f64, bit_size: u32) -> Handle {
            let bit_size = numbered(bit_size, "size of a float", |bits| matches!(bits, 16 | 32 | 64).then_some(bits as u8))?;
            b.build(|b| b.imm_float(value, bit_size))
        }

        /// An undefined value or deref.
        fn spirv2nir_build_undef(b, shape: ShapeDesc) -> Handle {
            let shape = b.shape(shape)?;
            b.build(|b| b.undef(shape))
        }

        /// The function's parameter at a position.
        fn spirv2nir_build_param(b, position: u32) -> Handle {
            b.build(|b| b.param(position))
        }

        /// A call.
        fn spirv2nir_build_call(b, function: Handle, arguments: In<Handle>, count: usize) -> Handle {
            let (callee, arguments) = (b.view().function(function)?, b.values(&arguments, count)?);
            b.build(|b| b.call(callee, &arguments))
        }

        /// These components of a value, in this order.
        fn spirv2nir_swizzle(b, value: Handle, components: In<u8>, count: usize) -> Handle {
            let (value, shape) = b.vector(value)?;
            let (result, src) = (bits_shape(count, shape.bit_size().into())?, AluSrc::new(value, swizzle(components.slice(count)?)?));
            b.build(|b| b.swizzled(src, result.components()))
        }

        /// A vector of all components of these values, which have at most 16 together.
        fn spirv2nir_vec(b, values: In<Handle>, count: usize) -> Handle {
            let parts = values.slice(count)?.iter().map(|&value| b.vector(value));
            let (values, shapes): (Vec<_>, Vec<_>) = parts.collect::<Outcome<_>>()?;
            let components = shapes.iter().map(|shape| usize::from(shape.components())).sum();
            bits_shape(components, shapes.first().map_or(0, |shape| shape.bit_size().into()))?;
            b.build(|b| b.vec(&values))
        }

        /// The same bits as components of another size, lowest first.
        fn spirv2nir_bitcast(b, value: Handle, bit_size: u32) -> Handle {
            let (value, shape) = b.vector(value)?;
            let total = u32::from(shape.bit_size()) * u32::from(shape.components());
            if shape.bit_size() < 8 || bit_size < 8 || total % bit_size != 0 {
                return Err(invalid(format_args!("{shape} cannot be cast to components of {bit_size} bits")));
            }
            let result = bits_shape((total / bit_size) as usize, bit_size)?;
            b.build(|b| b.bitcast(value, result.bit_size()))
        }

        /// One of two values or derefs of the same shape, by a scalar condition.
        fn spirv2nir_select(b, condition: Handle, if_true: Handle, if_false: Handle) -> Handle {
            let (condition, if_true, if_false) = (b.value(condition)?, b.value(if_true)?, b.value(if_false)?);
            b.build(|b| b.select(condition, if_true, if_false))
        }

        /// A deref of a whole variable.
        fn spirv2nir_build_deref_var(b, variable: Handle) -> Handle {
            let (id, _) = b.view().variable(variable)?;
            b.build(|b| b.deref_var(id))
        }

        /// A deref of an element, a column or a component.
        fn spirv2nir_build_deref_array(b, parent: Handle, index: Handle) -> Handle {
            let (parent, index) = (b.value(parent)?, b.value(index)?);
            b.build(|b| b.deref_array(parent, index))
        }

        /// A deref of a struct's member.
        fn spirv2nir_build_deref_struct(b, parent: Handle, member: u32) -> Handle {
            let parent = b.value(parent)?;
            b.build(|b| b.deref_struct(parent, member))
        }

        /// A deref `index` times `stride` bytes after `parent`.
        fn spirv2nir_build_deref_ptr_as_array(b, parent: Handle, index: Handle, stride: u32) -> Handle {
            let (parent, index) = (b.value(parent)?, b.value(index)?);
            b.build(|b| b.deref_ptr_as_array(parent, index, stride))
        }

        /// A deref or an integer address, seen as a pointer to a type in a spirv2nir_mode.
        fn spirv2nir_build_deref_cast(b, source: Handle, to_mode: u32, r#type: Handle) -> Handle {
            let (source, mode, ty) = (b.value(source)?, mode(to_mode)?, b.view().ty(r#type)?);
            b.build(|b| b.deref_cast(source, mode, ty))
        }
    }
}
