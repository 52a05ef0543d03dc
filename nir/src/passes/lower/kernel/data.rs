//! A program's own global and constant variables, laid out in one buffer.

use std::collections::BTreeMap;

use crate::passes::Error;
use crate::passes::lower::initializers::{component_size, for_each_leaf};
use crate::passes::lower::unsupported;
use crate::{ConstantKind, Layouts, Mode, Shader, VariableId};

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
        for_each_leaf(shader, &layouts, pending, |(offset, _), leaf| data.add(offset, leaf))?;
        Ok(data)
    }

    /// Notes the scalars of a literal or an address.
    fn add(&mut self, offset: u64, leaf: ConstantKind) -> Result<(), Error> {
        if let ConstantKind::Literal(literal) = leaf {
            let bytes = component_size(&literal);
            let scalar = |(offset, bits)| Scalar { offset, bytes, bits, is_address: false };
            self.scalars.extend((offset..).step_by(bytes.into()).zip(literal.components()).map(scalar));
        } else if let ConstantKind::Address(variable, distance) = leaf {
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
        Ok(())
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
