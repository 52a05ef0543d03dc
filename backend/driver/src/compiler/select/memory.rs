//! Loads, stores and atomics. Each kind of memory differs only in how an offset becomes an address.

use std::mem::offset_of;

use cranelift_codegen::ir::{self, AtomicRmwOp, InstBuilder, MemFlags, types};
use nir::{AtomicOp, Instr, Intrinsic, IntrinsicOp, Mode, Shape, Value, index};

use super::{Scalar, Selector, register_type};
use crate::runtime::{Arguments, Invocation};

/// Promises neither an alignment nor that an access may be moved.
const PLAIN: MemFlags = MemFlags::new().with_notrap();

impl Selector<'_> {
    /// `form` is the op that does the same through a deref.
    pub(super) fn memory_access(
        &mut self,
        instr: Instr,
        access: Intrinsic<'_>,
        form: IntrinsicOp,
        mode: Mode,
    ) -> Option<Vec<Scalar>> {
        let data: Vec<Value> = access.srcs().skip(1).collect();
        let shape = data.first().map_or(access.shape(), |&data| self.body.shape(data));
        let address = self.address(mode, access.src(0), shape)?;
        let offsets = (0..shape.components()).map(|at| i32::from(at) * i32::from(shape.bit_size() / 8));
        match form {
            IntrinsicOp::LOAD_DEREF => {
                let ty = self.result_type(instr);
                Some(
                    offsets
                        .map(|offset| Scalar::Register(self.cursor.ins().load(ty, PLAIN, address, offset)))
                        .collect(),
                )
            }
            IntrinsicOp::STORE_DEREF => {
                for (offset, scalar) in offsets.zip(self.values[data[0].index()].clone()) {
                    let value = match scalar {
                        Scalar::Register(value) => value,
                        constant => self.typed(constant, register_type(shape.bit_size(), false)),
                    };
                    self.cursor.ins().store(PLAIN, value, address, offset);
                }
                Some(Vec::new())
            }
            _ => self.atomic(access, address, &data),
        }
    }

    /// The address of an access of this shape.
    fn address(&mut self, mode: Mode, offset: Value, shape: Shape) -> Option<ir::Value> {
        let (properties, constants) = (self.shader.properties(), &self.selection.constant_data);
        let (size, start) = match mode {
            Mode::Global | Mode::Constant => return Some(self.integer(offset, 0)),
            Mode::Shared => {
                (properties.shared_size(), self.field(types::I64, offset_of!(Invocation, shared)))
            }
            Mode::Function => {
                (properties.scratch_size(), self.field(types::I64, offset_of!(Invocation, scratch)))
            }
            Mode::PushConstant => {
                (size_of::<Arguments>() as u32, self.field(types::I64, offset_of!(Invocation, arguments)))
            }
            Mode::ConstantData => {
                (constants.len() as u32, self.cursor.ins().iconst(types::I64, constants.as_ptr() as i64))
            }
            _ => return None,
        };
        // Vulkan leaves an index outside such memory undefined. Here it must not reach the program's own memory.
        let last = size.checked_sub(u32::from(shape.bit_size() / 8) * u32::from(shape.components()))?;
        if let Some(offset) = self.body.const_bits(offset) {
            return Some(self.cursor.ins().iadd_imm(start, offset.min(last.into()) as i64));
        }
        let (offset, last) = (self.integer(offset, 0), self.cursor.ins().iconst(types::I32, i64::from(last)));
        let offset = self.cursor.ins().umin(offset, last);
        let offset = self.cursor.ins().uextend(types::I64, offset);
        Some(self.cursor.ins().iadd(start, offset))
    }

    /// Cranelift's atomics are sequentially consistent, which covers all scopes and semantics.
    fn atomic(&mut self, atomic: Intrinsic<'_>, address: ir::Value, data: &[Value]) -> Option<Vec<Scalar>> {
        atomic.get(index::Semantics)?;
        let ty = register_type(atomic.shape().bit_size(), false);
        let data: Vec<ir::Value> = data.iter().map(|&value| self.integer(value, 0)).collect();
        let old = match (atomic.get(index::AtomicOp), &data[..]) {
            (Some(op), &[data]) => {
                self.cursor.ins().atomic_rmw(ty, PLAIN, read_modify_write(op)?, address, data)
            }
            (None, &[compare, data]) => self.cursor.ins().atomic_cas(PLAIN, address, compare, data),
            (None, &[]) => self.cursor.ins().atomic_load(ty, PLAIN, address),
            (None, &[data]) => {
                self.cursor.ins().atomic_store(PLAIN, data, address);
                return Some(Vec::new());
            }
            _ => return None,
        };
        Some(vec![Scalar::Register(old)])
    }
}

fn read_modify_write(op: AtomicOp) -> Option<AtomicRmwOp> {
    Some(match op {
        AtomicOp::Iadd => AtomicRmwOp::Add,
        AtomicOp::Imin => AtomicRmwOp::Smin,
        AtomicOp::Umin => AtomicRmwOp::Umin,
        AtomicOp::Imax => AtomicRmwOp::Smax,
        AtomicOp::Umax => AtomicRmwOp::Umax,
        AtomicOp::Iand => AtomicRmwOp::And,
        AtomicOp::Ior => AtomicRmwOp::Or,
        AtomicOp::Ixor => AtomicRmwOp::Xor,
        AtomicOp::Xchg => AtomicRmwOp::Xchg,
        _ => return None,
    })
}
