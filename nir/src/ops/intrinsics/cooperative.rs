//! Cooperative matrices. Each is reached through a deref, and `copy_deref` copies one.
//!
//! `target` is wholly overwritten, after the other sources are read.

intrinsics! {
    group 7;

    /// Sets every element to a scalar.
    CMAT_CONSTRUCT: CooperativeMatrix = cmat_construct(target: Pointer, element: SCALAR) [], WRITES_MEMORY;
    /// Loads a matrix that starts at an array element. `stride` counts such elements from one row to the next, or
    /// from one column to the next if the flag says column-major.
    CMAT_LOAD: CooperativeMatrix = cmat_load(target: Pointer, pointer: Pointer, stride: WORD)
        [column_major: Flag, access: Access, alignment: Alignment], READS_MEMORY | WRITES_MEMORY | CONVERGENT;
    /// Stores a matrix, laid out as for `cmat_load`.
    CMAT_STORE: CooperativeMatrix = cmat_store(pointer: Pointer, matrix: Pointer, stride: WORD)
        [column_major: Flag, access: Access, alignment: Alignment], READS_MEMORY | WRITES_MEMORY | CONVERGENT;
    /// The number of elements that each invocation holds of a matrix of this type.
    CMAT_LENGTH: CooperativeMatrix = cmat_length() [matrix: Type] -> WORD, CAN_ELIMINATE | CAN_REORDER;
    /// `a * b + c`.
    CMAT_MULADD: CooperativeMatrix = cmat_muladd(target: Pointer, a: Pointer, b: Pointer, c: Pointer) [flags: MulAdd],
        READS_MEMORY | WRITES_MEMORY | CONVERGENT | ARITHMETIC;
    /// Converts each element. The indices give the signs of integers, and the flag makes a conversion to an 8-bit
    /// float saturate. An accumulator may become an operand of another multiplication.
    CMAT_CONVERT: CooperativeMatrix = cmat_convert(target: Pointer, matrix: Pointer)
        [dest_type: DestType, source_type: SourceType, saturate: Flag],
        READS_MEMORY | WRITES_MEMORY | CONVERGENT | ARITHMETIC;
    /// Transposes an accumulator into the second operand of a multiplication.
    CMAT_TRANSPOSE: CooperativeMatrix = cmat_transpose(target: Pointer, matrix: Pointer) [],
        READS_MEMORY | WRITES_MEMORY | CONVERGENT;
    /// Reads each element's bits as another type of the same size.
    CMAT_BITCAST: CooperativeMatrix = cmat_bitcast(target: Pointer, matrix: Pointer) [], READS_MEMORY | WRITES_MEMORY;
    /// Applies `fneg` or `ineg` to each element.
    CMAT_UNARY_OP: CooperativeMatrix = cmat_unary_op(target: Pointer, matrix: Pointer) [op: AluOp],
        READS_MEMORY | WRITES_MEMORY | ARITHMETIC;
    /// Adds, subtracts, multiplies or divides element by element.
    CMAT_BINARY_OP: CooperativeMatrix = cmat_binary_op(target: Pointer, a: Pointer, b: Pointer) [op: AluOp],
        READS_MEMORY | WRITES_MEMORY | ARITHMETIC;
    /// Multiplies each element by a scalar, with `fmul` or `imul`.
    CMAT_SCALAR_OP: CooperativeMatrix = cmat_scalar_op(target: Pointer, matrix: Pointer, scalar: SCALAR) [op: AluOp],
        READS_MEMORY | WRITES_MEMORY | ARITHMETIC;
    /// One of the elements that this invocation holds.
    CMAT_EXTRACT: CooperativeMatrix = cmat_extract(matrix: Pointer, index: WORD) []
        -> SCALAR, CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
    /// Copies `matrix` with one of this invocation's elements replaced.
    CMAT_INSERT: CooperativeMatrix = cmat_insert(target: Pointer, element: SCALAR, matrix: Pointer, index: WORD) [],
        READS_MEMORY | WRITES_MEMORY;
    /// The row and the column of one of this invocation's elements in a matrix of this type. Several invocations may hold
    /// the same element. One that is only padding has a row past the last.
    CMAT_COORDINATES: CooperativeMatrix = cmat_coordinates(index: WORD) [matrix: Type]
        -> Bits(32, 2), CAN_ELIMINATE | CONVERGENT | DIVERGENT;
    /// Parts an accumulator into blocks of this size, which are 2 by 2, rows, columns or all of it, and combines the
    /// elements of each in any order. Along an axis on which a block is the whole matrix, the target repeats the result.
    /// The op is a sum, a product, a minimum, a maximum, or a bitwise one, which also takes the bits of floats.
    CMAT_REDUCE: CooperativeMatrix = cmat_reduce(target: Pointer, matrix: Pointer) [op: AluOp, rows: Rows, columns: Columns],
        READS_MEMORY | WRITES_MEMORY | CONVERGENT | ARITHMETIC;
}
