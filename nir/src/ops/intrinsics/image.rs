//! Storage images, input attachments and tile images.
//!
//! Source 0 of every `image_deref_*` is a deref of the image, or what the driver lowered that to.
//! `coord` has the image's [`texel_coordinates`](crate::ImageType::texel_coordinates), as integers. `sample` is 0
//! unless the image is multisampled, and `lod` is the constant 0 unless the shader names a level.

intrinsics! {
    group 4;

    /// Reads the first components of a texel. An input attachment's `coord` is relative to the fragment.
    IMAGE_DEREF_LOAD: Image = image_deref_load(image: Any, coord: Bits(32, 0), sample: WORD, lod: WORD)
        [image_type: Image, access: Access, dest_type: DestType] -> Number(0), CAN_ELIMINATE | READS_MEMORY;
    /// Like `image_deref_load`, with one more component at the end: a residency code.
    IMAGE_DEREF_SPARSE_LOAD: Image = image_deref_sparse_load(image: Any, coord: Bits(32, 0), sample: WORD, lod: WORD)
        [image_type: Image, access: Access, dest_type: DestType] -> Number(0), CAN_ELIMINATE | READS_MEMORY;
    /// Writes a texel of 1 to 4 components.
    IMAGE_DEREF_STORE: Image
        = image_deref_store(image: Any, coord: Bits(32, 0), sample: WORD, texel: Number(0), lod: WORD)
        [image_type: Image, access: Access, source_type: SourceType], WRITES_MEMORY;
    /// Like `deref_atomic`, on a texel.
    IMAGE_DEREF_ATOMIC: Atomic = image_deref_atomic(image: Any, coord: Bits(32, 0), sample: WORD, data: Number(0))
        [image_type: Image, op: AtomicOp, access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(3), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT | ARITHMETIC;
    /// Like `deref_atomic_swap`, on a texel.
    IMAGE_DEREF_ATOMIC_SWAP: Atomic
        = image_deref_atomic_swap(image: Any, coord: Bits(32, 0), sample: WORD, compare: SCALAR, data: Like(3))
        [image_type: Image, access: Access, scope: MemoryScope, semantics: Semantics]
        -> Like(3), READS_MEMORY | WRITES_MEMORY | BARRIER | DIVERGENT;
    /// Like `deref_atomic_load`, on a texel.
    IMAGE_DEREF_ATOMIC_LOAD: Atomic = image_deref_atomic_load(image: Any, coord: Bits(32, 0), sample: WORD)
        [image_type: Image, access: Access, scope: MemoryScope, semantics: Semantics]
        -> SCALAR, READS_MEMORY | BARRIER | DIVERGENT;
    /// Like `deref_atomic_store`, on a texel.
    IMAGE_DEREF_ATOMIC_STORE: Atomic
        = image_deref_atomic_store(image: Any, coord: Bits(32, 0), sample: WORD, data: SCALAR)
        [image_type: Image, access: Access, scope: MemoryScope, semantics: Semantics], WRITES_MEMORY | BARRIER;
    /// The size of a level in texels, then the number of layers if the image has them.
    IMAGE_DEREF_SIZE: Image = image_deref_size(image: Any, lod: WORD) [image_type: Image, access: Access]
        -> Bits(32, 0), CAN_ELIMINATE | CAN_REORDER;
    /// The number of samples in a texel.
    IMAGE_DEREF_SAMPLES: Image = image_deref_samples(image: Any) [image_type: Image, access: Access]
        -> WORD, CAN_ELIMINATE | CAN_REORDER;
    /// The number of levels.
    IMAGE_DEREF_LEVELS: Image = image_deref_levels(image: Any) [image_type: Image, access: Access]
        -> WORD, CAN_ELIMINATE | CAN_REORDER;
    /// The channel data type of a kernel's image, counted from 0 in OpenCL's order.
    IMAGE_DEREF_FORMAT: Image = image_deref_format(image: Any) [image_type: Image, access: Access]
        -> WORD, CAN_ELIMINATE | CAN_REORDER;
    /// The channel order of a kernel's image, counted from 0 in OpenCL's order.
    IMAGE_DEREF_ORDER: Image = image_deref_order(image: Any) [image_type: Image, access: Access]
        -> WORD, CAN_ELIMINATE | CAN_REORDER;
    /// The map from samples to fragments of a compressed multisampled input attachment.
    IMAGE_DEREF_FRAGMENT_MASK_LOAD_AMD: Image = image_deref_fragment_mask_load_amd(image: Any, coord: Bits(32, 0))
        [image_type: Image, access: Access] -> WORD, CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// One fragment of a compressed multisampled input attachment.
    IMAGE_DEREF_FRAGMENT_LOAD_AMD: Image = image_deref_fragment_load_amd(image: Any, coord: Bits(32, 0), fragment: WORD)
        [image_type: Image, access: Access, dest_type: DestType] -> Number(0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// A sample of a colour attachment at this fragment, from tile memory.
    IMAGE_DEREF_TILE_LOAD: Image = image_deref_tile_load(image: Any, sample: WORD)
        [image_type: Image, access: Access, dest_type: DestType] -> Number(0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// A sample of the depth attachment at this fragment, as a float.
    LOAD_TILE_DEPTH: Image = load_tile_depth(sample: WORD) [] -> WORD, CAN_ELIMINATE | DIVERGENT;
    /// A sample of the stencil attachment at this fragment.
    LOAD_TILE_STENCIL: Image = load_tile_stencil(sample: WORD) [] -> WORD, CAN_ELIMINATE | DIVERGENT;
    /// Whether all texels of the sparse access that gave this residency code are backed by memory.
    IS_SPARSE_TEXELS_RESIDENT: Image = is_sparse_texels_resident(code: WORD) [] -> BOOL, CAN_ELIMINATE | CAN_REORDER;
    /// Like `image_deref_size`, but counts six layers for each cube of an array.
    IMAGE_DEREF_FACE_SIZE: Image = image_deref_face_size(image: Any, lod: WORD) [image_type: Image, access: Access]
        -> Bits(32, 0), CAN_ELIMINATE | CAN_REORDER;
}
