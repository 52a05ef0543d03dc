//! What a driver tells the lowerings.

use super::interface::varyings::Locations;
use crate::passes::Options;
use crate::{Mode, Shader};

/// How `explicit-io` addresses a kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressFormat {
    /// The derefs stay.
    Deref,
    /// A resource and a 32-bit offset, as for `load_ssbo`. Only uniform and storage buffers have resources.
    IndexOffset,
    /// One 32-bit offset: within shared, scratch or push-constant memory, or else into device memory.
    Offset32,
    /// A 64-bit device address, as for `load_global`.
    Address64,
}

#[derive(Clone, Debug)]
pub(in crate::passes) struct LowerOptions {
    /// The last choice for a mode holds.
    formats: Vec<(Mode, AddressFormat)>,
    pub(super) checks_ubo_bounds: bool,
    pub(in crate::passes) checks_ssbo_bounds: bool,
    pub(super) buffer_alignment: u32,
    pub(super) subgroup_size: Option<u32>,
    pub(super) workgroup_size: Option<[u32; 3]>,
    pub(super) local_memory: u32,
    pub(super) is_multiview: bool,
    pub(super) next_stage_reads: Option<Locations>,
}

impl Default for LowerOptions {
    fn default() -> Self {
        Self {
            formats: Vec::new(),
            checks_ubo_bounds: false,
            checks_ssbo_bounds: false,
            buffer_alignment: 16,
            subgroup_size: None,
            workgroup_size: None,
            local_memory: 0,
            is_multiview: false,
            next_stage_reads: None,
        }
    }
}

impl LowerOptions {
    pub(super) fn format(&self, mode: Mode) -> Option<AddressFormat> {
        self.formats.iter().rev().find(|choice| choice.0 == mode).map(|choice| choice.1)
    }
}

/// The settings of the lowerings.
impl Options {
    /// Chooses how `explicit-io` addresses a kind of memory. It refuses a format that the mode cannot have.
    ///
    /// By default buffers have an index and an offset, push constants and shared memory an offset, and global memory
    /// an address. In a kernel, so have constant, function and generic memory. Other derefs stay.
    #[must_use]
    pub fn address_format(mut self, mode: Mode, format: AddressFormat) -> Self {
        self.lower.formats.push((mode, format));
        self
    }

    /// Whether `explicit-io` makes a load outside a uniform buffer's bound range give zeros. Off by default.
    #[must_use]
    pub fn robust_uniform_buffers(mut self, is_robust: bool) -> Self {
        self.lower.checks_ubo_bounds = is_robust;
        self
    }

    /// Whether `explicit-io` makes a load or an atomic outside a storage buffer's bound range give zeros, and a store
    /// there do nothing. Off by default.
    #[must_use]
    pub fn robust_storage_buffers(mut self, is_robust: bool) -> Self {
        self.lower.checks_ssbo_bounds = is_robust;
        self
    }

    /// What the start of every bound range is a multiple of, in bytes. It caps the alignment that `explicit-io`
    /// claims. The default is 16, and 0 promises nothing, as 1 does.
    #[must_use]
    pub fn buffer_alignment(mut self, bytes: u32) -> Self {
        self.lower.buffer_alignment = 1 << bytes.max(1).trailing_zeros();
        self
    }

    /// The subgroup size that the shader will run with, which `lower-system-values` then folds in. It must be a power
    /// of two up to 128.
    #[must_use]
    pub fn subgroup_size(mut self, size: u32) -> Self {
        self.lower.subgroup_size = Some(size);
        self
    }

    /// The workgroup size that `kernel-to-compute` gives a kernel which requires none. The default is its hint, or 1.
    /// A side of 0 counts as 1.
    #[must_use]
    pub fn workgroup_size(mut self, size: [u32; 3]) -> Self {
        self.lower.workgroup_size = Some(size.map(|side| side.max(1)));
        self
    }

    /// The bytes of shared memory that `kernel-to-compute` sets aside for all of a kernel's local pointer arguments.
    #[must_use]
    pub fn local_memory(mut self, bytes: u32) -> Self {
        self.lower.local_memory = bytes;
        self
    }

    /// Whether `lower-input-attachments` takes the layer from the view index, not from the primitive. Off by default.
    #[must_use]
    pub fn multiview(mut self, is_multiview: bool) -> Self {
        self.lower.is_multiview = is_multiview;
        self
    }

    /// The stage that follows, whose reads `remove-unread-varyings` keeps. Until one is given, it keeps all.
    #[must_use]
    pub fn next_stage(mut self, next: &Shader) -> Self {
        self.lower.next_stage_reads = Some(Locations::read_by(next));
        self
    }

    /// Like [`next_stage`](Self::next_stage), by the locations that it reads: none if there is no such stage.
    #[must_use]
    pub fn next_stage_reads(mut self, locations: impl IntoIterator<Item = u32>) -> Self {
        let each = locations.into_iter().map(|location| Locations::span(location, 1, 0, 4));
        self.lower.next_stage_reads = Some(each.fold(Locations::default(), Locations::union));
        self
    }
}
