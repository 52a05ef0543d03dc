//! Pipeline stages and the scopes that group their invocations.

use std::{error, fmt, str::FromStr};

enum_table! {
    /// The pipeline stage that a shader runs in.
    pub enum Stage {
        Vertex = 0 "vs" => (Some("vertex"), Launch::Rasterization, Outputs::Private),
        TessControl = 1 "tcs" => (Some("tess-ctrl"), Launch::Rasterization, Outputs::Shared),
        TessEval = 2 "tes" => (Some("tess-eval"), Launch::Rasterization, Outputs::Private),
        Geometry = 3 "gs" => (Some("geometry"), Launch::Rasterization, Outputs::Private),
        Fragment = 4 "fs" => (Some("fragment"), Launch::Rasterization, Outputs::Private),
        Compute = 5 "cs" => (Some("compute"), Launch::Workgroups, Outputs::Private),
        Task = 6 "task" => (None, Launch::Workgroups, Outputs::Shared),
        Mesh = 7 "mesh" => (None, Launch::Workgroups, Outputs::Shared),
        RayGen = 8 "rgen" => (None, Launch::RayTracing, Outputs::Private),
        AnyHit = 9 "rahit" => (None, Launch::RayTracing, Outputs::Private),
        ClosestHit = 10 "rchit" => (None, Launch::RayTracing, Outputs::Private),
        Miss = 11 "rmiss" => (None, Launch::RayTracing, Outputs::Private),
        Intersection = 12 "rint" => (None, Launch::RayTracing, Outputs::Private),
        Callable = 13 "rcall" => (None, Launch::RayTracing, Outputs::Private),
        Kernel = 14 "cl" => (Some("kernel"), Launch::Workgroups, Outputs::Private),
    }

    struct StageRow {
        /// The long name that Mesa's tools accept, if there is one.
        long_name: Option<&'static str>,
        launch: Launch,
        outputs: Outputs,
    }
}

/// What starts the invocations of a stage.
enum Launch {
    /// The rasterization pipeline, for each vertex, patch, primitive or fragment.
    Rasterization,
    /// A dispatch of workgroups of a declared size.
    Workgroups,
    /// A ray-tracing pipeline.
    RayTracing,
}

/// Which invocations can access an invocation's outputs.
enum Outputs {
    /// Only that invocation.
    Private,
    /// All those of its patch or workgroup.
    Shared,
}

/// Every name that a stage can be parsed from: the short ones, then the long ones.
fn spellings() -> impl Iterator<Item = (&'static str, Stage)> {
    let long_names = Stage::all().filter_map(|stage| Some((stage.row().long_name?, stage)));
    Stage::all().map(|stage| (stage.name(), stage)).chain(long_names)
}

impl Stage {
    /// Whether invocations come in workgroups of a declared size.
    pub const fn has_workgroups(self) -> bool {
        matches!(self.row().launch, Launch::Workgroups)
    }

    /// Whether this is a stage of a ray-tracing pipeline.
    pub const fn is_ray_tracing(self) -> bool {
        matches!(self.row().launch, Launch::RayTracing)
    }

    /// Whether the invocations of a patch or workgroup can access each other's outputs.
    pub const fn shares_outputs(self) -> bool {
        matches!(self.row().outputs, Outputs::Shared)
    }
}

impl FromStr for Stage {
    type Err = UnknownStage;

    /// Reads a short name (`fs`) or a long one (`fragment`), in any letter case.
    fn from_str(text: &str) -> Result<Self, UnknownStage> {
        let found = spellings().find(|(name, _)| name.eq_ignore_ascii_case(text));
        found.map(|(_, stage)| stage).ok_or_else(|| UnknownStage(text.into()))
    }
}

/// The error of parsing a [`Stage`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownStage(Box<str>);

impl fmt::Display for UnknownStage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown stage {:?}; the stages are", self.0)?;
        spellings().try_for_each(|(name, _)| write!(f, " {name}"))
    }
}

impl error::Error for UnknownStage {}

numbered_enum! {
    /// A set of invocations that synchronise or share memory. The numbers are SPIR-V's, which are not
    /// ordered by the size of the set.
    pub enum Scope {
        CrossDevice = 0 "cross_device",
        Device = 1 "device",
        Workgroup = 2 "workgroup",
        Subgroup = 3 "subgroup",
        Invocation = 4 "invocation",
        QueueFamily = 5 "queue_family",
        ShaderCall = 6 "shader_call",
    }
}
