//! A program's own global and constant variables, laid out in one buffer.

use std::collections::BTreeMap;

use crate::passes::lower::unsupported;
use crate::passes::{Error, ErrorKind};
use crate::{Constant, ConstantKind, Layouts, Mode, Shader, Type, VariableId};

/// The layout and the initial contents of the buffer.
#[derive(Clone, Debug, Default)]
pub(super) struct Data {
    pub(super) size: u64,
    pub(super) alignment: u64,
    pub(super) places: BTreeMap<VariableId, u64>,
    /// All other bytes are 0, and take no room here.
    scalars: Vec<Scalar>,
}

#[derive(Clone, Copy, Debug)]
struct Scalar {
    offset: u64,
    bytes: u8,
    bits: u64,
    /// Whether the buffer's address is added to it.
    is_address: bool,
}

/// A constant of a type, at an offset in the buffer.
type Part = (u64, Type, Constant);

impl Data {
    pub(super) fn new(shader: &Shader) -> Result<Self, Error> {
        let (layouts, mut data) = (Layouts::new(shader), Self { alignment: 1, ..Self::default() });
        let variables = shader
            .variables()
            .filter(|(_, variable)| matches!(variable.mode(), Mode::Global | Mode::Constant));
        let mut pending = Vec::new();
        for (id, variable) in variables {
            let declared = 1 << variable.decorations().alignment_log2().unwrap_or(0).min(31);
            let alignment = u64::from(layouts.alignment(variable.ty())).max(declared);
            let start = data.size.next_multiple_of(alignment);
            (data.size, data.alignment) =
                (start.saturating_add(layouts.size(variable.ty())), data.alignment.max(alignment));
            if data.size > u32::MAX.into() {
                return Err(unsupported("the program's variables take 4 GiB or more"));
            }
            data.places.insert(id, start);
            pending.extend(variable.initializer().map(|constant| (start, variable.ty(), constant)));
        }
        data.expand(shader, &layouts, pending)?;
        Ok(data)
    }

    /// Notes all scalars. Constants may be shared or repeated, so each part and each scalar counts against the limit.
    fn expand(&mut self, shader: &Shader, layouts: &Layouts, mut pending: Vec<Part>) -> Result<(), Error> {
        let mut parts = 0;
        while let Some(part) = pending.pop() {
            let count = self.add(shader, part)?;
            parts += u64::from(count);
            if parts.max(self.scalars.len() as u64) > shader.instruction_limit().into() {
                let message = "the initializers have more parts than the instruction limit";
                return Err(Error::new(ErrorKind::Limit, message));
            }
            pending.extend((0..count).filter_map(|index| part_of(shader, layouts, part, index)));
        }
        Ok(())
    }

    /// Notes a leaf's scalars, or gives the number of an aggregate's parts.
    fn add(&mut self, shader: &Shader, (offset, ty, constant): Part) -> Result<u32, Error> {
        match shader.constant_kind(constant) {
            ConstantKind::Null => {}
            ConstantKind::Literal(literal) => {
                let bytes = if literal.shape().bit_size() == 1 { 4 } else { literal.shape().bit_size() / 8 };
                let offsets = (offset..).step_by(bytes.into());
                let scalar = |(offset, bits)| Scalar { offset, bytes, bits, is_address: false };
                self.scalars.extend(offsets.zip(literal.components()).map(scalar));
            }
            ConstantKind::Address(variable, distance) => {
                let start = self
                    .places
                    .get(&variable)
                    .ok_or_else(|| unsupported("an initializer points outside global memory"))?;
                self.scalars.push(Scalar {
                    offset,
                    bytes: 8,
                    bits: start.wrapping_add_signed(distance.into()),
                    is_address: true,
                });
            }
            _ => return Ok(shader.type_kind(ty).length().unwrap_or(0)),
        }
        Ok(0)
    }

    pub(super) fn write(&self, address: u64, buffer: &mut [u8]) {
        let size = buffer.len().min(self.size as usize);
        buffer[..size].fill(0);
        for scalar in &self.scalars {
            let bits = scalar.bits.wrapping_add(if scalar.is_address { address } else { 0 });
            let place = buffer.get_mut(scalar.offset as usize..).unwrap_or_default();
            for (byte, value) in place.iter_mut().zip(bits.to_le_bytes()).take(scalar.bytes.into()) {
                *byte = value;
            }
        }
    }
}

fn part_of(shader: &Shader, layouts: &Layouts, (start, ty, constant): Part, index: u32) -> Option<Part> {
    let offset = match shader.element_type(ty) {
        Some(_) => layouts.stride(ty) * u64::from(index),
        None => layouts.member_offset(ty, index),
    };
    Some((start + offset, shader.part_type(ty, index)?, shader.constant_part(constant, index)?))
}
