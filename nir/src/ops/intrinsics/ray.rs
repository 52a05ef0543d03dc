//! Ray-tracing pipelines and ray queries.
//!
//! `scene` is a deref of an acceleration structure: part of a variable, or a cast of a 64-bit address. A driver
//! may lower it to an integer.

intrinsics! {
    group 6;

    /// Traces a ray and runs its shaders, which read and write the variable `payload`.
    TRACE_RAY: RayTracing = trace_ray(
        scene: Any, flags: WORD, cull_mask: WORD, sbt_offset: WORD, sbt_stride: WORD, miss_index: WORD,
        origin: Bits(32, 3), tmin: WORD, direction: Bits(32, 3), tmax: WORD, payload: Pointer
    ) [access: Access], READS_MEMORY | WRITES_MEMORY | BARRIER;
    /// Runs a callable shader, which reads and writes the variable `data`.
    EXECUTE_CALLABLE: RayTracing = execute_callable(sbt_index: WORD, data: Pointer) [],
        READS_MEMORY | WRITES_MEMORY | BARRIER;
    /// Reports a hit at distance `t` with the current hit attributes, and tells whether it was accepted.
    REPORT_RAY_INTERSECTION: RayTracing = report_ray_intersection(t: WORD, kind: WORD) [] -> BOOL, BARRIER | DIVERGENT;
    /// Rejects the hit and ends the any-hit shader. Its writes to the payload stay.
    IGNORE_RAY_INTERSECTION: RayTracing = ignore_ray_intersection() [], BARRIER | NO_RETURN;
    /// Accepts the hit, stops the search and ends the any-hit shader. Its writes to the payload stay.
    TERMINATE_RAY: RayTracing = terminate_ray() [], BARRIER | NO_RETURN;

    /// Starts a ray query.
    RQ_INITIALIZE: RayQuery = rq_initialize(
        query: Pointer, scene: Any, flags: WORD, cull_mask: WORD,
        origin: Bits(32, 3), tmin: WORD, direction: Bits(32, 3), tmax: WORD
    ) [access: Access], READS_MEMORY | WRITES_MEMORY;
    /// Goes on to the next candidate, and tells whether there is one.
    RQ_PROCEED: RayQuery = rq_proceed(query: Pointer) [] -> BOOL, READS_MEMORY | WRITES_MEMORY | DIVERGENT;
    /// Stops the search.
    RQ_TERMINATE: RayQuery = rq_terminate(query: Pointer) [], READS_MEMORY | WRITES_MEMORY;
    /// Commits a hit at distance `t` in the candidate box.
    RQ_GENERATE_INTERSECTION: RayQuery = rq_generate_intersection(query: Pointer, t: WORD) [],
        READS_MEMORY | WRITES_MEMORY;
    /// Commits the candidate triangle.
    RQ_CONFIRM_INTERSECTION: RayQuery = rq_confirm_intersection(query: Pointer) [], READS_MEMORY | WRITES_MEMORY;
    /// A value of the query, or one column of it. The flag picks the committed hit, not the candidate.
    RQ_LOAD: RayQuery = rq_load(query: Pointer) [value: RayQueryValue, committed: Flag, column: Base]
        -> Bits(0, 0), CAN_ELIMINATE | READS_MEMORY | DIVERGENT;
}

impl crate::IntrinsicOp {
    /// Which source is an acceleration structure, if any is.
    pub fn scene_position(self) -> Option<usize> {
        self.info()?.source_names.iter().take(2).position(|&name| name == "scene")
    }
}
