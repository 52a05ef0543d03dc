//! What a driver tells the lowerings about the pipeline that a shader is part of.

use super::interface::varyings::Locations;
use super::textures::ycbcr::setting::Conversions;
use crate::Shader;
use crate::passes::Options;
use crate::stored::bytes::put_fields;

#[derive(Clone, Debug, Default)]
pub(in crate::passes) struct LowerOptions {
    pub(super) checks_ubo_bounds: bool,
    pub(in crate::passes) checks_ssbo_bounds: bool,
    pub(super) workgroup_size: Option<[u32; 3]>,
    pub(super) local_memory: u32,
    pub(super) is_multiview: bool,
    pub(super) view_mask: u32,
    pub(super) input_clip_distances: Option<u32>,
    pub(super) next_stage_reads: Option<Locations>,
    pub(super) conversions: Conversions,
}

put_fields!(LowerOptions {
    checks_ubo_bounds,
    checks_ssbo_bounds,
    workgroup_size,
    local_memory,
    is_multiview,
    view_mask,
    input_clip_distances,
    next_stage_reads,
    conversions
});

/// The settings of the lowerings.
impl Options {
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

    /// The views of the subpass, with a bit for each, for `lower-multiview`. It also turns
    /// [`multiview`](Self::multiview) on, or off for the default of 0.
    #[must_use]
    pub fn view_mask(mut self, mask: u32) -> Self {
        self.lower.view_mask = mask;
        self.multiview(mask != 0)
    }

    /// The number of clip distances that the stage before writes, after which `merge-distances` looks for the input
    /// cull distances. The default is the number that this shader's own input has, if it reads that.
    #[must_use]
    pub fn input_clip_distances(mut self, count: u32) -> Self {
        self.lower.input_clip_distances = Some(count);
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
