//! Derivatives, and inputs interpolated at a chosen position.

intrinsics! {
    group 2;

    /// The change of a float along x, fine or coarse as the hardware chooses.
    DDX: Derivative = ddx(value: Number(0)) [] -> Like(0), CAN_ELIMINATE | CONVERGENT | ARITHMETIC;
    /// The change of a float along y, fine or coarse as the hardware chooses.
    DDY: Derivative = ddy(value: Number(0)) [] -> Like(0), CAN_ELIMINATE | CONVERGENT | ARITHMETIC;
    /// The change along x in this invocation's row of the quad.
    DDX_FINE: Derivative = ddx_fine(value: Number(0)) [] -> Like(0), CAN_ELIMINATE | CONVERGENT | ARITHMETIC;
    /// The change along y in this invocation's column of the quad.
    DDY_FINE: Derivative = ddy_fine(value: Number(0)) [] -> Like(0), CAN_ELIMINATE | CONVERGENT | ARITHMETIC;
    /// The change along x, which the whole quad may share.
    DDX_COARSE: Derivative = ddx_coarse(value: Number(0)) [] -> Like(0), CAN_ELIMINATE | CONVERGENT | ARITHMETIC;
    /// The change along y, which the whole quad may share.
    DDY_COARSE: Derivative = ddy_coarse(value: Number(0)) [] -> Like(0), CAN_ELIMINATE | CONVERGENT | ARITHMETIC;
    /// An input, or a part of one, at the centroid of the covered samples.
    INTERP_DEREF_AT_CENTROID: Interpolation = interp_deref_at_centroid(input: Pointer) []
        -> PointeeOf(0), CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// An input at the position of a sample.
    INTERP_DEREF_AT_SAMPLE: Interpolation = interp_deref_at_sample(input: Pointer, sample: WORD) []
        -> PointeeOf(0), CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// An input at an offset from the pixel's centre, given as two floats in pixels.
    INTERP_DEREF_AT_OFFSET: Interpolation = interp_deref_at_offset(input: Pointer, offset: Bits(32, 2)) []
        -> PointeeOf(0), CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// An explicitly interpolated input as vertex 0, 1 or 2 of the primitive gave it.
    INTERP_DEREF_AT_VERTEX: Interpolation = interp_deref_at_vertex(input: Pointer, vertex: WORD) []
        -> PointeeOf(0), CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
}
