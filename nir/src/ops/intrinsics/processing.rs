//! Image processing: filters and comparisons of whole blocks of 2D textures, as `VK_QCOM_image_processing` defines them.
//!
//! Each texture is followed by its sampler. Both are derefs, or what the driver lowered those to, as in a tex instruction.

intrinsics! {
    group 14;
    /// Filters the texels around `coord` by the weights in an array of 2D textures, or of 1D ones if the flag says so.
    SAMPLE_WEIGHTED: ImageProcessing
        = sample_weighted(texture: Any, sampler: Any, weights: Any, weight_sampler: Any, coord: Bits(32, 2))
        [access: Access, separable: Flag] -> Bits(32, 4), CAN_ELIMINATE | CAN_REORDER;
    /// Averages the texels in a box around `coord`. Its size is in floats.
    BOX_FILTER: ImageProcessing = box_filter(texture: Any, sampler: Any, coord: Bits(32, 2), size: Bits(32, 2))
        [access: Access] -> Bits(32, 4), CAN_ELIMINATE | CAN_REORDER;
    /// Compares a block of the target with one of the reference. The corners and the size are unsigned integers.
    BLOCK_MATCH: ImageProcessing = block_match(
        target: Any, target_sampler: Any, reference: Any, reference_sampler: Any,
        target_coord: Bits(32, 2), reference_coord: Bits(32, 2), size: Bits(32, 2)
    ) [access: Access, how: BlockMatch] -> Bits(32, 4), CAN_ELIMINATE | CAN_REORDER;
}
