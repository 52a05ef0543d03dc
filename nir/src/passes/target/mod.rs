//! The description of a machine.
//!
//! Each part has a file with its data, its share of the presets and of the check, its setters and its settings.

pub(super) mod arithmetic;
mod features;
pub(super) mod interface;
pub(super) mod memory;
pub(super) mod subgroups;
pub(super) mod textures;
pub(super) mod variables;

pub use arithmetic::AluFeatures;
pub use interface::IoFeatures;
pub use memory::{AddressFormat, MemoryFeatures};
pub use subgroups::SubgroupFeatures;
pub use textures::TextureFeatures;
pub use variables::VariableFeatures;

use super::{Error, ErrorKind, Setting};
use crate::print::Printer;
use crate::stored::bytes::put_fields;
use crate::{Body, Instr, Shader};

/// What a machine has. Every pass honours it, and [`finalize`](super::finalize()) lowers a shader to it.
///
/// Start from a preset, or from [`new`](Self::new), and change what differs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Target {
    pub(super) arithmetic: arithmetic::Arithmetic,
    pub(super) variables: variables::Variables,
    pub(super) memory: memory::Memory,
    pub(super) interface: interface::Interface,
    pub(super) textures: textures::Textures,
    pub(super) subgroups: subgroups::Subgroups,
    pub(super) unrolling: Unrolling,
}

/// How far `unroll-loops` goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Unrolling {
    pub(super) usual: UnrollLimits,
    further: UnrollLimits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct UnrollLimits {
    pub(super) trips: usize,
    /// The most instructions that one loop may become.
    pub(super) size: usize,
}

put_fields! {
    Unrolling { usual, further }
    UnrollLimits { trips, size }
}

impl Default for Unrolling {
    fn default() -> Self {
        Self {
            usual: UnrollLimits { trips: 32, size: 1024 },
            further: UnrollLimits { trips: 256, size: 16384 },
        }
    }
}

impl Unrolling {
    /// The limits for a loop that asks to be unrolled, or that indexes a local array. They are never the lower ones.
    pub(super) fn further(self) -> UnrollLimits {
        let Self { usual, further } = self;
        UnrollLimits { trips: further.trips.max(usual.trips), size: further.size.max(usual.size) }
    }
}

impl Target {
    /// A machine that has everything.
    pub fn new() -> Self {
        Self::default()
    }

    /// The preset `minimal`: a scalar 32-bit machine with as little as the lowerings can do with.
    pub fn minimal() -> Self {
        Self {
            arithmetic: arithmetic::Arithmetic::minimal(),
            variables: variables::Variables::minimal(),
            memory: memory::Memory::minimal(),
            interface: interface::Interface::minimal(),
            textures: textures::Textures::minimal(),
            subgroups: subgroups::Subgroups::minimal(),
            unrolling: Unrolling::default(),
        }
    }

    /// The preset `desktop`: a machine like a current desktop GPU.
    pub fn desktop() -> Self {
        Self {
            arithmetic: arithmetic::Arithmetic::desktop(),
            variables: variables::Variables::desktop(),
            memory: memory::Memory::desktop(),
            interface: interface::Interface::desktop(),
            textures: textures::Textures::desktop(),
            subgroups: subgroups::Subgroups::desktop(),
            unrolling: Unrolling::default(),
        }
    }

    /// The preset with this name.
    pub fn preset(name: &str) -> Option<Self> {
        match name {
            "minimal" => Some(Self::minimal()),
            "desktop" => Some(Self::desktop()),
            _ => None,
        }
    }

    /// The most trips that a loop may have to be unrolled, and the most instructions that it may become. The defaults
    /// are 32 and 1,024.
    #[must_use]
    pub fn unroll_limits(mut self, trips: u32, instructions: u32) -> Self {
        self.unrolling.usual = UnrollLimits { trips: trips as usize, size: instructions as usize };
        self
    }

    /// The higher limits for a loop whose [hint](Body::hint) asks to be unrolled, or whose counter keeps a local array
    /// in memory. The defaults are 256 and 16,384.
    #[must_use]
    pub fn further_unroll_limits(mut self, trips: u32, instructions: u32) -> Self {
        self.unrolling.further = UnrollLimits { trips: trips as usize, size: instructions as usize };
        self
    }

    /// Checks that a valid shader holds only what this machine has. This is the pass `check-target`.
    ///
    /// # Errors
    /// [`ErrorKind::Unsupported`], with a message that quotes the first instruction which the machine cannot run.
    pub fn check(&self, shader: &Shader) -> Result<(), Error> {
        let refuse = |what| Err(Error::new(ErrorKind::Unsupported, format!("the target lacks {what}")));
        let opaque = variables::opaque_types(shader);
        for body in shader.function_ids().map(|function| shader.function(function).body()) {
            for instr in body.instrs() {
                let deref = || self.variables.lacks(&self.memory, &opaque, shader, body, instr);
                if let Some(lacking) = self.lacks(shader, body, instr).or_else(deref) {
                    return refuse(format!(
                        "{lacking}, at `{}`",
                        Printer::new(shader).code(body).line(instr)
                    ));
                }
            }
        }
        self.variables.lacks_for(shader).map_or(Ok(()), refuse)
    }

    fn lacks(&self, shader: &Shader, body: &Body, instr: Instr) -> Option<String> {
        (self.arithmetic.lacks(body, instr))
            .or_else(|| self.memory.lacks(body, instr))
            .or_else(|| self.interface.lacks(shader, body, instr))
            .or_else(|| self.textures.lacks(shader, body, instr))
            .or_else(|| self.subgroups.lacks(body, instr))
    }
}

/// The settings of the target, in groups.
pub(super) const SETTINGS: [&[Setting]; 7] = [
    GENERAL,
    arithmetic::SETTINGS,
    variables::SETTINGS,
    memory::SETTINGS,
    interface::SETTINGS,
    textures::SETTINGS,
    subgroups::SETTINGS,
];

const GENERAL: &[Setting] = &[
    Setting {
        name: "target",
        summary: "minimal or desktop: the machine that the other settings start from",
        apply: |options, value| Some(options.target(Target::preset(value)?)),
    },
    Setting {
        name: "unroll",
        summary: "TRIPS:INSTRUCTIONS, such as 32:1024: the limits for unrolling one loop",
        apply: |options, value| {
            let (trips, instructions) = two_numbers(value)?;
            Some(options.with_target(|target| target.unroll_limits(trips, instructions)))
        },
    },
    Setting {
        name: "unroll-further",
        summary: "TRIPS:INSTRUCTIONS: the limits for a loop that asks to be unrolled, or that indexes a local array",
        apply: |options, value| {
            let (trips, instructions) = two_numbers(value)?;
            Some(options.with_target(|target| target.further_unroll_limits(trips, instructions)))
        },
    },
];

fn two_numbers(text: &str) -> Option<(u32, u32)> {
    let (first, second) = text.split_once(':')?;
    Some((first.parse().ok()?, second.parse().ok()?))
}
