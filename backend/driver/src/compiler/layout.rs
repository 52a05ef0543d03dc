//! The pipeline layout: the code by which a shader finds its descriptors.
//!
//! A set is an array of [`runtime::Descriptor`]s. Its address is in the [`Arguments`], which shaders read as
//! push constants.

use std::collections::BTreeMap;
use std::mem::offset_of;

use nir::passes::{Descriptor, DescriptorPart, Error, PipelineLayout};
use nir::{Access, Builder, Shape, Value};

use crate::runtime::{self, Arguments, MAX_DYNAMIC_BUFFERS};

/// Where a binding's descriptors lie in their set.
#[derive(Clone, Copy)]
pub struct Binding {
    pub first: u32,
    pub count: u32,
    /// For dynamic buffers, the position of the first among the set's dynamic offsets.
    pub first_dynamic: Option<u32>,
}

/// The bindings of a set, by number.
#[derive(Clone, Default)]
pub struct SetLayout(pub BTreeMap<u32, Binding>);

impl SetLayout {
    /// All of it, for a cache key.
    pub(super) fn words(&self) -> Vec<u32> {
        let words =
            |(&number, it): (_, &Binding)| [number, it.first, it.count, it.first_dynamic.unwrap_or(u32::MAX)];
        self.0.iter().flat_map(words).collect()
    }
}

pub(super) struct Layout<'a>(pub &'a [SetLayout]);

const ADDRESS: Shape = Shape::scalar(64);

impl PipelineLayout for Layout<'_> {
    fn build(
        &mut self,
        b: &mut Builder<'_>,
        of: Descriptor,
        part: DescriptorPart,
    ) -> Result<Option<Value>, Error> {
        let (set, number) = (of.set() as usize, of.binding());
        let binding = self.0.get(set).and_then(|set| set.0.get(&number)).filter(|binding| binding.count > 0);
        let binding = binding.ok_or_else(|| {
            Error::from_driver(format!("the pipeline layout lacks set {set}, binding {number}"))
        })?;
        // Vulkan leaves a larger index undefined. Here it must not reach the program's own memory.
        let last = b.imm_u32(binding.count - 1);
        let index = b.umin(of.index(), last);

        let (shape, field) = match part {
            DescriptorPart::Address => (ADDRESS, offset_of!(runtime::Descriptor, address)),
            DescriptorPart::Size => (Shape::WORD, offset_of!(runtime::Descriptor, size)),
            DescriptorPart::Handle => (ADDRESS, offset_of!(runtime::Descriptor, texture)),
            DescriptorPart::Sampler => (ADDRESS, offset_of!(runtime::Descriptor, sampler)),
            DescriptorPart::DynamicOffset => {
                return Ok(binding.first_dynamic.map(|first| dynamic_offset(b, set, first, index)));
            }
            _ => return Ok(None),
        };
        let slot = b.imm_u32((offset_of!(Arguments, sets) + set * size_of::<usize>()) as u32);
        let table = b.load_push_constant(ADDRESS, slot, Access::empty(), 8);
        let position = b.iadd_imm(index, binding.first.into());
        let offset = element(b, field, position, size_of::<runtime::Descriptor>());
        let offset = b.u2u(offset, 64);
        let address = b.iadd(table, offset);
        Ok(Some(b.load_global_constant(shape, address, Access::empty(), 8)))
    }
}

fn dynamic_offset(b: &mut Builder<'_>, set: usize, first: u32, index: Value) -> Value {
    let position = b.iadd_imm(index, (set * MAX_DYNAMIC_BUFFERS) as u64 + u64::from(first));
    let offset = element(b, offset_of!(Arguments, dynamic_offsets), position, size_of::<u32>());
    b.load_push_constant(Shape::WORD, offset, Access::empty(), 4)
}

/// The offset of an element of an array.
fn element(b: &mut Builder<'_>, start: usize, position: Value, stride: usize) -> Value {
    let distance = b.imul_imm(position, stride as u64);
    b.iadd_imm(distance, start as u64)
}
