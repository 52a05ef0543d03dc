//! Launching mesh workgroups, reading a clock, and printing.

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
}
