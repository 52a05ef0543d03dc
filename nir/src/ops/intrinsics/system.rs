//! Launching mesh workgroups, reading a clock, printing, aborting, and hiding values from the optimiser.

intrinsics! {
    group 8;

    /// Ends a task workgroup, which launches a grid of mesh workgroups.
    LAUNCH_MESH_WORKGROUPS: Emit = launch_mesh_workgroups(grid: Bits(32, 3)) [], BARRIER | CONVERGENT | NO_RETURN;
    /// Like `launch_mesh_workgroups`, and passes them the variable `payload`.
    LAUNCH_MESH_WORKGROUPS_WITH_PAYLOAD_DEREF: Emit
        = launch_mesh_workgroups_with_payload_deref(grid: Bits(32, 3), payload: Pointer) [],
        READS_MEMORY | BARRIER | CONVERGENT | NO_RETURN;
    /// The low and the high word of a clock that the subgroup or the device shares.
    SHADER_CLOCK: State = shader_clock() [scope: ExecutionScope] -> Bits(32, 2), CAN_ELIMINATE | DIVERGENT;
    /// Logs scalars and vectors, whose types the format gives. The method takes one argument;
    /// `Builder::intrinsic` takes any number.
    DEBUG_PRINTF: Print = debug_printf(arguments: Rest) [format: Format];
    /// OpenCL's `printf`, which gives 0 or, on failure, -1. A string argument is an address in constant memory.
    PRINTF: Print = printf(arguments: Rest) [format: Format] -> WORD, READS_MEMORY | DIVERGENT;
    /// Reports a message of `size` bytes, which the 32-bit sources hold with the lowest byte first. Earlier stores stay.
    ABORT: Abort = abort(words: Rest) [size: Range], BARRIER | NO_RETURN;
    /// The value, in which each undefined bit is now the same for all uses.
    FREEZE: Opaque = freeze(value: Bits(0, 0)) [] -> Like(0), CAN_ELIMINATE | DIVERGENT;
    /// The floats, whose computation is neither fused nor regrouped with that of their uses.
    ARITHMETIC_FENCE: Opaque = arithmetic_fence(value: Number(0)) [] -> Like(0), CAN_ELIMINATE | CAN_REORDER;
}
