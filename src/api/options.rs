//! What a driver sets for a translation.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use nir::Stage;

use crate::error::RawError;

/// The client API whose rules a shader follows. A kernel follows OpenCL's whatever this says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Environment {
    /// Vulkan.
    #[default]
    Vulkan,
    /// OpenGL with `ARB_gl_spirv`.
    OpenGl,
}

/// The value of a specialization constant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SpecValue {
    /// A Boolean.
    Bool(bool),
    /// A number for a constant of any type. It must fit the type's size, as a signed or an unsigned number.
    Int(i128),
    /// A number for a floating-point constant, which is rounded to nearest.
    Float(f64),
    /// The constant's bits, of which those beyond its size are ignored. A Boolean is true unless all are 0.
    Bits(u64),
}

/// A bound on the work that a module can ask for. Going past one gives [`ErrorKind::Limit`](crate::ErrorKind::Limit).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// The words in the module.
    ModuleWords,
    /// The id bound in the header.
    IdBound,
    /// The depth of arrays and structs inside each other.
    TypeNesting,
    /// The depth of selections, switches and loops inside each other.
    ControlFlowNesting,
    /// The parts of aggregates that are loaded, stored, passed or rebuilt one by one, in the whole module.
    /// Each word of the module adds 16 to it.
    Expansion,
    /// The instructions that inlining and unrolling may grow a function to. It becomes the shader's
    /// [`instruction_limit`](nir::Shader::instruction_limit).
    Instructions,
}

const DEFAULT_DESCRIPTOR_SIZE: u32 = 64;

struct LimitRow {
    name: &'static str,
    default: u32,
    /// Indices have 32 bits, and some lend a few to a tag.
    ceiling: u32,
}

const LIMITS: [LimitRow; 6] = [
    LimitRow { name: "module words", default: 1 << 24, ceiling: 1 << 26 },
    LimitRow { name: "the id bound", default: 1 << 24, ceiling: u32::MAX },
    LimitRow { name: "type nesting", default: 1024, ceiling: 1 << 16 },
    LimitRow { name: "control-flow nesting", default: 4096, ceiling: 1 << 24 },
    LimitRow { name: "expanded aggregates", default: 1 << 19, ceiling: 1 << 27 },
    LimitRow { name: "instructions", default: nir::Shader::DEFAULT_INSTRUCTION_LIMIT, ceiling: 1 << 30 },
];

impl Limit {
    /// The value that [`Options::new`] gives it. A later release may raise it.
    pub const fn default_value(self) -> u32 {
        LIMITS[self as usize].default
    }

    /// The largest value that it can be set to.
    pub const fn ceiling(self) -> u32 {
        LIMITS[self as usize].ceiling
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(LIMITS[*self as usize].name)
    }
}

/// The settings of a translation. Each is optional.
///
/// ```
/// use spirv2nir::{ErrorKind, Limit, Options, SpecValue, nir::Stage, translate};
///
/// # let bytes = std::fs::read("examples/shaders/blur.comp.spv")?;
/// # let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
/// let options = Options::new()
///     .stage(Stage::Compute)
///     .specialize(0, SpecValue::Int(64))
///     .limit(Limit::ModuleWords, 1 << 20);
/// translate(&words, &options)?;
///
/// let error = translate(&words, &options.stage(Stage::Vertex)).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::EntryPoint);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) stage: Option<Stage>,
    pub(crate) entry_point: Option<Box<str>>,
    pub(crate) environment: Environment,
    /// `None` marks an entry that lies outside its data.
    pub(crate) specializations: BTreeMap<u32, Specialization>,
    pub(crate) capabilities: Option<Box<[u32]>>,
    /// The sizes of sampler, image and buffer descriptors.
    pub(crate) descriptor_sizes: [u32; 3],
    limits: [u32; LIMITS.len()],
    pub(crate) switches: Switches,
    /// A bit for each [`FastPath`](crate::fast_path::FastPath) that is switched off.
    #[cfg(test)]
    pub(crate) disabled_fast_paths: u32,
}

/// Declares the options that are on or off.
macro_rules! switches {
    ($($(#[$meta:meta])* $name:ident = $default:literal,)*) => {
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct Switches {
            $(pub(crate) $name: bool,)*
        }

        impl Switches {
            fn all(self) -> impl Iterator<Item = bool> {
                [$(self.$name),*].into_iter()
            }
        }

        const DEFAULT_SWITCHES: Switches = Switches { $($name: $default,)* };

        impl Options {$(
            $(#[$meta])*
            #[doc = concat!("\n\nThe default is `", $default, "`.")]
            pub fn $name(mut self, on: bool) -> Self {
                self.switches.$name = on;
                self
            }
        )*}
    };
}

switches! {
    /// Translates the module's exported functions instead of an entry point.
    library = false,
    /// Keeps the names of variables, functions, structs and members.
    names = true,
    /// Keeps the source file, line and column of each instruction, for [`nir::Body::location`].
    source_lines = false,
    /// Keeps the byte offset of the SPIR-V that each instruction came from, for [`nir::Location::input_offset`].
    spirv_offsets = false,
    /// Computes in 16 bits what is marked `RelaxedPrecision`.
    relaxed_precision_as_16_bit = false,
    /// Treats every texture, sampler and image as non-uniform, for games that forget to say so.
    non_uniform_textures = false,
    /// Treats every uniform and storage buffer as non-uniform, for games that forget to say so.
    non_uniform_buffers = false,
    /// Translates `OpKill` and `OpTerminateInvocation` as a demotion, for games that take derivatives afterwards.
    terminate_as_demote = false,
    /// Makes `FMin`, `FMax` and `FClamp` prefer a number to a NaN, as Direct3D's do.
    nan_preserving_min_max = false,
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl Options {
    /// The defaults: the module's only entry point, for Vulkan, with every capability that is implemented.
    pub fn new() -> Self {
        Self {
            stage: None,
            entry_point: None,
            environment: Environment::Vulkan,
            specializations: BTreeMap::new(),
            capabilities: None,
            descriptor_sizes: [DEFAULT_DESCRIPTOR_SIZE; 3],
            limits: LIMITS.map(|limit| limit.default),
            switches: DEFAULT_SWITCHES,
            #[cfg(test)]
            disabled_fast_paths: 0,
        }
    }

    /// Chooses among entry points by stage.
    pub fn stage(self, stage: Stage) -> Self {
        Self { stage: Some(stage), ..self }
    }

    /// Chooses among entry points by name.
    pub fn entry_point(self, name: impl AsRef<str>) -> Self {
        Self { entry_point: Some(name.as_ref().into()), ..self }
    }

    /// Sets the client API.
    pub fn environment(self, environment: Environment) -> Self {
        Self { environment, ..self }
    }

    /// Sets the specialization constant with this `SpecId`. An id that the module lacks is ignored.
    pub fn specialize(mut self, id: u32, value: SpecValue) -> Self {
        self.specializations.insert(id, Specialization::Value(value));
        self
    }

    /// Sets specialization constants as `VkSpecializationInfo` does: each entry is an id, and the offset and size of
    /// its value in `data`. An entry that reaches beyond the data is an error if the module has that constant.
    /// The entry for an `OpSpecConstantDataKHR` holds all its bytes.
    pub fn specialization_data(
        mut self,
        entries: impl IntoIterator<Item = (u32, usize, usize)>,
        data: &[u8],
    ) -> Self {
        let read = |offset: usize, size: usize| {
            let bits = match *data.get(offset..).and_then(|rest| rest.get(..size)).unwrap_or_default() {
                [a] => a.into(),
                [a, b] => u16::from_ne_bytes([a, b]).into(),
                [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
                [a, b, c, d, e, f, g, h] => u64::from_ne_bytes([a, b, c, d, e, f, g, h]),
                ref bytes => return Specialization::Bytes(bytes.into()),
            };
            Specialization::Value(SpecValue::Bits(bits))
        };
        self.specializations.extend(entries.into_iter().map(|(id, offset, size)| (id, read(offset, size))));
        self
    }

    /// Admits only these capabilities, by their SPIR-V numbers. A module that declares another is refused.
    pub fn capabilities(self, numbers: impl IntoIterator<Item = u32>) -> Self {
        Self { capabilities: Some(numbers.into_iter().collect()), ..self }
    }

    /// Sets the bytes that a sampler's descriptor takes in a heap, which `OpConstantSizeOfEXT` gives. The default
    /// is 64.
    pub fn sampler_descriptor_size(mut self, bytes: u32) -> Self {
        self.descriptor_sizes[0] = bytes;
        self
    }

    /// Sets the bytes that an image's descriptor takes in a heap, which `OpConstantSizeOfEXT` gives. The default is 64.
    pub fn image_descriptor_size(mut self, bytes: u32) -> Self {
        self.descriptor_sizes[1] = bytes;
        self
    }

    /// Sets the bytes that a buffer's descriptor takes in a heap, which `OpConstantSizeOfEXT` gives. The default is 64.
    pub fn buffer_descriptor_size(mut self, bytes: u32) -> Self {
        self.descriptor_sizes[2] = bytes;
        self
    }

    /// Sets a limit, to at most its [`ceiling`](Limit::ceiling).
    pub fn limit(mut self, limit: Limit, value: u32) -> Self {
        self.limits[limit as usize] = value.min(limit.ceiling());
        self
    }

    #[inline]
    pub(crate) fn limit_of(&self, limit: Limit) -> u32 {
        self.limits[limit as usize]
    }

    /// Fails if `amount` exceeds a limit.
    #[inline]
    pub(crate) fn check(&self, limit: Limit, amount: usize) -> crate::error::Result {
        if amount <= self.limit_of(limit) as usize { Ok(()) } else { Err(self.exceeded(limit)) }
    }

    #[cold]
    pub(crate) fn exceeded(&self, limit: Limit) -> RawError {
        error!(Limit, "the limit on {limit} ({}) is exceeded", self.limit_of(limit))
    }
}

impl Options {
    /// Bytes that tell these options, the specialization included, from any others, for a cache key. They do not depend on
    /// the host or on the order in which the options were set. A later release may give others, and may translate
    /// differently: hash a build id too.
    pub fn cache_key(&self) -> Vec<u8> {
        let Self {
            stage,
            entry_point,
            environment,
            specializations,
            capabilities,
            descriptor_sizes,
            limits,
            switches,
            #[cfg(test)]
                disabled_fast_paths: _,
        } = self;
        // A list that may be absent is preceded by its length plus one, or is a lone 0.
        let length = |length: Option<usize>| length.map_or(0, |length| length as u32 + 1);
        let capabilities: Option<BTreeSet<u32>> =
            capabilities.as_ref().map(|all| all.iter().copied().collect());
        let mut words = vec![stage.map_or(u32::MAX, Stage::number), *environment as u32];
        words.extend(switches.all().map(u32::from).chain(*descriptor_sizes).chain(*limits));
        words.push(length(capabilities.as_ref().map(BTreeSet::len)));
        words.extend(capabilities.into_iter().flatten());
        words.push(specializations.len() as u32);
        for (&id, value) in specializations {
            let (kind, bits) = match *value {
                Specialization::Bytes(ref bytes) => (0, bytes.len() as u128),
                Specialization::Value(SpecValue::Bool(value)) => (1, value.into()),
                Specialization::Value(SpecValue::Int(value)) => (2, value as u128),
                Specialization::Value(SpecValue::Float(value)) => (3, value.to_bits().into()),
                Specialization::Value(SpecValue::Bits(bits)) => (4, bits.into()),
            };
            words.extend([id, kind].into_iter().chain([0, 32, 64, 96].map(|shift| (bits >> shift) as u32)));
            if let Specialization::Bytes(bytes) = value {
                words.extend(bytes.iter().copied().map(u32::from));
            }
        }
        words.push(length(entry_point.as_deref().map(str::len)));
        words
            .into_iter()
            .flat_map(u32::to_le_bytes)
            .chain(entry_point.iter().flat_map(|name| name.bytes()))
            .collect()
    }
}

/// What the options give for one specialization constant.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Specialization {
    Value(SpecValue),
    /// An entry of a size that no scalar has, which only constant data can take. It is empty if it lay outside its data.
    Bytes(Box<[u8]>),
}
