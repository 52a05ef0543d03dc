//! The names of descriptors.

use std::fmt;

/// The place of one descriptor: an element of a binding, or an offset in a descriptor heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Descriptor {
    table: Table,
    index: u32,
    plane: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Table {
    Binding(u32, u32),
    ResourceHeap,
    SamplerHeap,
}

impl Descriptor {
    /// The first descriptor of a binding.
    pub const fn new(set: u32, binding: u32) -> Self {
        Self { table: Table::Binding(set, binding), index: 0, plane: 0 }
    }

    /// The first descriptor of the resource heap.
    pub const fn resource_heap() -> Self {
        Self { table: Table::ResourceHeap, index: 0, plane: 0 }
    }

    /// The first descriptor of the sampler heap.
    pub const fn sampler_heap() -> Self {
        Self { table: Table::SamplerHeap, index: 0, plane: 0 }
    }

    /// The descriptor at this index of the same binding, or at this byte offset of the same heap. Arrays of arrays are
    /// flattened.
    #[must_use]
    pub const fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    /// One plane of this descriptor's Y'CbCr image, which has an image and a sampler of its own. Plane 0 is the
    /// descriptor itself.
    #[must_use]
    pub const fn plane(self, plane: u32) -> Self {
        Self { plane, ..self }
    }

    pub(crate) const fn index(self) -> u32 {
        self.index
    }
}

impl fmt::Display for Descriptor {
    /// Writes `0.1`, `0.1[2]`, `0.1 plane 2` or `resource_heap[64]`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.table, self.index) {
            (Table::Binding(set, binding), 0) => write!(f, "{set}.{binding}"),
            (Table::Binding(set, binding), index) => write!(f, "{set}.{binding}[{index}]"),
            (Table::ResourceHeap, offset) => write!(f, "resource_heap[{offset}]"),
            (Table::SamplerHeap, offset) => write!(f, "sampler_heap[{offset}]"),
        }?;
        if self.plane == 0 { Ok(()) } else { write!(f, " plane {}", self.plane) }
    }
}
