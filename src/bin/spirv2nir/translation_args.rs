//! The flags that stand for the library's [`Options`].

use spirv2nir::{Environment, Limit, Options, SpecValue};

const LIMITS: [(&str, Limit); 6] = [
    ("module-words", Limit::ModuleWords),
    ("id-bound", Limit::IdBound),
    ("type-nesting", Limit::TypeNesting),
    ("control-flow-nesting", Limit::ControlFlowNesting),
    ("expansion", Limit::Expansion),
    ("instructions", Limit::Instructions),
];

#[derive(clap::Args)]
#[command(next_help_heading = "Translation")]
pub struct Translation {
    /// Read the module as OpenGL does, not as Vulkan does
    #[arg(short = 'g', long)]
    opengl: bool,

    /// Set a specialization constant to true, false, an integer, a float, or raw bits as 0x...
    #[arg(long, value_name = "ID=VALUE", value_parser = specialization)]
    spec: Vec<(u32, SpecValue)>,

    /// Drop the names of variables and functions
    #[arg(long)]
    no_names: bool,

    /// Keep source lines, where the module has them
    #[arg(long)]
    source_lines: bool,

    /// Admit only these capabilities, such as Shader,Float16
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = capability)]
    capabilities: Vec<u32>,

    /// Set a limit: module-words, id-bound, type-nesting, control-flow-nesting, expansion or instructions
    #[arg(long, value_name = "NAME=N", value_parser = limit)]
    limit: Vec<(Limit, u32)>,

    /// The bytes of a sampler's descriptor in a heap
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    sampler_descriptor_size: Option<u32>,

    /// The bytes of an image's descriptor in a heap
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    image_descriptor_size: Option<u32>,

    /// The bytes of a buffer's descriptor in a heap
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    buffer_descriptor_size: Option<u32>,

    /// Compute in 16 bits what is marked RelaxedPrecision
    #[arg(long)]
    relaxed_precision_as_16_bit: bool,

    /// Treat every texture, sampler and image as non-uniform
    #[arg(long)]
    non_uniform_textures: bool,

    /// Treat every buffer as non-uniform
    #[arg(long)]
    non_uniform_buffers: bool,

    /// Translate OpKill and OpTerminateInvocation as a demotion
    #[arg(long)]
    terminate_as_demote: bool,

    /// Make min, max and clamp prefer a number to a NaN
    #[arg(long)]
    nan_preserving_min_max: bool,
}

/// What `--limit` calls a limit.
pub fn limit_name(limit: Limit) -> Option<&'static str> {
    LIMITS.into_iter().find(|row| row.1 == limit).map(|row| row.0)
}

/// The limit that a message of the frontend names.
pub fn limit_in(message: &str) -> Option<Limit> {
    LIMITS.into_iter().map(|row| row.1).find(|limit| message.contains(&format!("limit on {limit}")))
}

impl Translation {
    pub fn limit(&self, limit: Limit) -> u32 {
        self.limit
            .iter()
            .rfind(|setting| setting.0 == limit)
            .map_or(limit.default_value(), |setting| setting.1)
    }

    pub fn specializes(&self) -> bool {
        !self.spec.is_empty()
    }

    pub fn keeps_names(&self) -> bool {
        !self.no_names
    }

    pub fn options(&self) -> Options {
        let mut options = Options::new()
            .environment(if self.opengl { Environment::OpenGl } else { Environment::Vulkan })
            .names(!self.no_names)
            .source_lines(self.source_lines)
            .relaxed_precision_as_16_bit(self.relaxed_precision_as_16_bit)
            .non_uniform_textures(self.non_uniform_textures)
            .non_uniform_buffers(self.non_uniform_buffers)
            .terminate_as_demote(self.terminate_as_demote)
            .nan_preserving_min_max(self.nan_preserving_min_max);
        if !self.capabilities.is_empty() {
            options = options.capabilities(self.capabilities.iter().copied());
        }
        options = self.sampler_descriptor_size.into_iter().fold(options, Options::sampler_descriptor_size);
        options = self.image_descriptor_size.into_iter().fold(options, Options::image_descriptor_size);
        options = self.buffer_descriptor_size.into_iter().fold(options, Options::buffer_descriptor_size);
        options = self.limit.iter().fold(options, |options, &(limit, value)| options.limit(limit, value));
        self.spec.iter().fold(options, |options, &(id, value)| options.specialize(id, value))
    }
}

fn capability(text: &str) -> Result<u32, &'static str> {
    let by_name = text.parse().ok().map(|capability: spirv::Capability| capability as u32);
    by_name
        .or(text.parse().ok())
        .ok_or("write a capability as the SPIR-V specification does, or as its number")
}

fn limit(argument: &str) -> Result<(Limit, u32), String> {
    let (name, value) = argument.split_once('=').ok_or("write NAME=N, such as type-nesting=2000")?;
    let unknown = || format!("the limits are {}", LIMITS.map(|(name, _)| name).join(", "));
    let (_, limit) = LIMITS.into_iter().find(|&(known, _)| known == name).ok_or_else(unknown)?;
    let value = value.parse().ok().filter(|&value| value <= limit.ceiling());
    Ok((limit, value.ok_or_else(|| format!("N is a number up to {}", limit.ceiling()))?))
}

fn specialization(argument: &str) -> Result<(u32, SpecValue), &'static str> {
    let (id, value) = argument.split_once('=').ok_or("write ID=VALUE, such as 0=16")?;
    let id =
        id.trim().parse().map_err(|_| "the ID is the number of a SpecId decoration, GLSL's constant_id")?;
    let value = spec_value(&value.trim().to_ascii_lowercase());
    Ok((id, value.ok_or("the VALUE is true, false, an integer, a float, or at most 64 bits as 0x...")?))
}

fn spec_value(text: &str) -> Option<SpecValue> {
    if let Some(digits) = text.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok().map(SpecValue::Bits);
    }
    let exact = text.parse().map(SpecValue::Bool).or_else(|_| text.parse().map(SpecValue::Int));
    exact.or_else(|_| text.parse().map(SpecValue::Float)).ok()
}
