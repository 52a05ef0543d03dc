//! Discarding fragments, and emitting vertices and primitives.

intrinsics! {
    group 1;

    /// Discards the fragment and ends the invocation.
    TERMINATE: Discard = terminate() [], NO_RETURN;
    /// Discards the fragment. The invocation goes on as a helper.
    DEMOTE: Discard = demote() [];
    /// Whether the invocation is a helper now.
    IS_HELPER_INVOCATION: State = is_helper_invocation() [] -> BOOL, CAN_ELIMINATE | DIVERGENT;
    /// Emits the outputs as a vertex of a geometry stream, and leaves them undefined.
    EMIT_VERTEX: Emit = emit_vertex() [stream: Base], BARRIER;
    /// Ends the strip of a geometry stream.
    END_PRIMITIVE: Emit = end_primitive() [stream: Base];
    /// Sets how many vertices and primitives a mesh workgroup emits.
    SET_MESH_OUTPUTS: Emit = set_mesh_outputs(vertices: WORD, primitives: WORD) [], BARRIER | CONVERGENT;
    /// Where the condition holds, discards the fragment and ends the invocation. Only `conditional-discards` makes it.
    TERMINATE_IF: Discard = terminate_if(condition: BOOL) [];
    /// Where the condition holds, does what `demote` does. Only `conditional-discards` makes it.
    DEMOTE_IF: Discard = demote_if(condition: BOOL) [];
}
