//! One view of all the ops that access memory by offset or address.

use crate::{Access, Body, Instr, IntrinsicOp, Mode, Shape, Value, index};

/// A load, a store or an atomic by offset or address, decoded.
#[derive(Clone, Copy)]
pub(crate) struct MemoryAccess {
    pub(crate) instr: Instr,
    /// The op that does the same through a deref.
    pub(crate) form: IntrinsicOp,
    pub(crate) mode: Mode,
    /// The resource or descriptor, in a uniform or storage buffer. It is the source before the offset.
    pub(crate) buffer: Option<Value>,
    /// The offset or address, and its position among the sources.
    pub(crate) offset: Value,
    pub(crate) position: usize,
    /// The source after the offset: what a store writes.
    pub(crate) data: Option<Value>,
    /// The shape in memory. It means nothing for a cooperative matrix.
    pub(crate) shape: Shape,
    pub(crate) flags: Access,
    /// The power of two that the instruction promises its address to be a multiple of.
    pub(crate) alignment: u32,
}

impl MemoryAccess {
    #[inline]
    pub(crate) fn of(body: &Body, instr: Instr) -> Option<Self> {
        Self::of_intrinsic(body, instr, body.as_intrinsic(instr)?)
    }

    fn of_intrinsic(body: &Body, instr: Instr, intrinsic: crate::Intrinsic<'_>) -> Option<Self> {
        let (form, mode) = intrinsic.op().by_deref()?;
        let has_buffer = matches!(mode, Mode::Ubo | Mode::Ssbo);
        let position = usize::from(form == IntrinsicOp::CMAT_LOAD) + usize::from(has_buffer);
        let data = intrinsic.srcs().nth(position + 1);
        let shape = data.map_or(intrinsic.shape(), |data| body.shape(data));
        // An atomic has no such index, and is aligned to its components.
        let alignment = intrinsic.get(index::Alignment).unwrap_or(u32::from(shape.bit_size() / 8));
        Some(Self {
            instr,
            form,
            mode,
            buffer: has_buffer.then(|| intrinsic.src(position - 1)),
            offset: intrinsic.src(position),
            position,
            data,
            shape,
            flags: intrinsic.get(index::Access).unwrap_or_default(),
            alignment: alignment.max(1),
        })
    }

    pub(crate) fn is_load(&self) -> bool {
        self.form == IntrinsicOp::LOAD_DEREF
    }

    pub(crate) fn is_store(&self) -> bool {
        self.form == IntrinsicOp::STORE_DEREF
    }

    pub(crate) fn is_cooperative(&self) -> bool {
        matches!(self.form, IntrinsicOp::CMAT_LOAD | IntrinsicOp::CMAT_STORE)
    }

    /// Whether it must be held to the bound range of its buffer. Robust access does not cover cooperative matrices.
    pub(crate) fn is_bounded(&self) -> bool {
        self.flags.contains(Access::BOUNDS_CHECKED) && self.buffer.is_some() && !self.is_cooperative()
    }

    pub(crate) fn bytes(&self) -> u32 {
        bytes_of(self.shape)
    }
}

/// The size in memory of a scalar or a vector of numbers.
pub(crate) fn bytes_of(shape: Shape) -> u32 {
    u32::from(shape.bit_size() / 8) * u32::from(shape.components())
}
