//! The few arrays and structs that stand for something else in the module.

use spirv::TensorClampMode;

/// The most dimensions of a tensor layout or view.
pub(crate) const MAX_DIMENSIONS: usize = 5;

/// What a type stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// A vector of one component or of more than four, which is an array of scalars.
    LongVector,
    TensorLayout(LayoutType),
    TensorView(ViewType),
    /// A block of inputs or outputs that is the task payload of NVIDIA's mesh pipeline.
    TaskMemory,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct LayoutType {
    pub(crate) dimensions: usize,
    pub(crate) clamp: TensorClampMode,
}

impl LayoutType {
    /// Each dimension has a block size, a length, a stride, an offset and a span. The clamp value follows them.
    pub(crate) fn words(self) -> usize {
        5 * self.dimensions + 1
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ViewType {
    pub(crate) dimensions: usize,
    /// Whether it has lengths and strides of its own, and does not take the layout's spans.
    pub(crate) has_dimensions: bool,
    pub(crate) permutation: [usize; MAX_DIMENSIONS],
}

impl ViewType {
    /// Each dimension has a length and a stride. The four numbers of the clip rectangle follow them.
    pub(crate) fn words(self) -> usize {
        2 * self.dimensions + 4
    }
}
