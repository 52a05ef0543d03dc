//! `OpConstantDataKHR` and `OpSpecConstantDataKHR`: an array of integers, packed into bytes.

use spirv::{Decoration, Op};

use super::Reader;
use crate::api::{SpecValue, Specialization};
use crate::error::Result;
use crate::module::Type;
use crate::numbers::NewerOps;
use crate::words::Inst;

impl<'a> Reader<'_, 'a> {
    pub(super) fn constant_data(&mut self, inst: Inst<'a>) -> Result {
        let ([result_type, result], words) = inst.split()?;
        let ty = self.module.ty(result_type)?;
        let (size, length) = match self.module.types[ty].kind {
            Type::Array { element, length: length @ 1.. } => match element.as_numeric() {
                Some((base, 1)) if base.is_integer() => (usize::from(base.bit_size() / 8), length),
                _ => bail!(result_type => "is not an array of integers"),
            },
            _ => bail!(result_type => "is not an array of integers"),
        };
        let id = self.module.decoration_operand(result, Decoration::SpecId);
        let id = id.filter(|_| u32::from(inst.opcode) == Op::SpecConstantDataKHR);
        let (given, needed) =
            (id.and_then(|id| self.module.options.specializations.get(&id)), size as u64 * u64::from(length));
        let mut bytes: Vec<u8> = match given {
            None => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
            Some(Specialization::Value(SpecValue::Bits(bits))) if needed <= 8 => bits.to_le_bytes().into(),
            Some(Specialization::Bytes(bytes)) if bytes.len() as u64 >= needed => bytes.to_vec(),
            Some(_) => bail!(Specialization, "constant {} needs {needed} bytes of data", id.unwrap_or(0)),
        };
        self.module.spend(length)?;
        if (bytes.len() as u64) < needed {
            self.module.warn("constant data is shorter than its array");
            bytes.resize(needed as usize, 0);
        }
        let start = self.module.trees.pending_count();
        for element in bytes.chunks(size).take(length as usize) {
            let bits = element.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let part = self.module.trees.add_literal([bits]);
            self.module.trees.push_pending(part);
        }
        let tree = self.module.trees.finish(start);
        self.module.define_constant(ty, result, tree)
    }
}
