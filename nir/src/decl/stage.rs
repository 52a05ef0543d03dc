//! Pipeline stages and the scopes that group their invocations.

use std::{error, fmt, str::FromStr};

numbered_enum! {
    /// The pipeline stage that a shader runs in.
    pub enum Stage {
        Vertex = 0 "vs",
        TessControl = 1 "tcs",
        TessEval = 2 "tes",
        Geometry = 3 "gs",
        Fragment = 4 "fs",
        Compute = 5 "cs",
        Task = 6 "task",
        Mesh = 7 "mesh",
        RayGen = 8 "rgen",
        AnyHit = 9 "rahit",
        ClosestHit = 10 "rchit",
        Miss = 11 "rmiss",
        Intersection = 12 "rint",
        Callable = 13 "rcall",
        Kernel = 14 "cl",
    }
}

const LONG_NAMES: [(&str, Stage); 7] = [
    ("vertex", Stage::Vertex),
    ("tess-ctrl", Stage::TessControl),
    ("tess-eval", Stage::TessEval),
    ("geometry", Stage::Geometry),
    ("fragment", Stage::Fragment),
    ("compute", Stage::Compute),
    ("kernel", Stage::Kernel),
];

fn spellings() -> impl Iterator<Item = (&'static str, Stage)> {
    Stage::all().map(|stage| (stage.name(), stage)).chain(LONG_NAMES)
}

impl Stage {
    /// Whether invocations come in workgroups of a declared size.
    pub const fn has_workgroups(self) -> bool {
        matches!(self, Self::Compute | Self::Task | Self::Mesh | Self::Kernel)
    }

    /// Whether this is one of the six stages of a ray-tracing pipeline.
    pub const fn is_ray_tracing(self) -> bool {
        self.number() >= Self::RayGen.number() && self.number() <= Self::Callable.number()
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
    /// A set of invocations that synchronise or share memory. The numbers are Khronos's and give no order.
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
