//! The names of memories. They are the same for a shader before and after a pass, which lets a comparison pair them up.

use std::fmt;

use nir::{Mode, Slot, VariableId};

use super::REGION_SIZE;
use crate::Descriptor;

/// The bytes of one location, or of one element of a built-in array: four components of 32 bits.
pub(crate) const SLOT_SIZE: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Space {
    /// Inputs, with a region for each vertex. All locations share the memory of location 0: see [`Space::locate`].
    Input(Slot),
    /// Outputs, likewise. A fragment shader's have a region for each pixel.
    Output(Slot),
    /// A buffer that the caller added, by number.
    Buffer(u32),
    GeneratedBuffer(Descriptor),
    /// The texels of a generated image. A descriptor has one for each type of image that the shader declares there.
    GeneratedImage(Descriptor, u32),
    /// All addresses that lie in no other memory. It exists only among generated inputs.
    DeviceMemory,
    /// The only memory of a mode, such as the push constants, or shared memory that is accessed by offset.
    Block(Mode),
    /// A kernel's argument or one of OpenGL's loose uniforms, by location.
    Uniform(u32),
    Variable(VariableId),
    /// The operands of each invocation's [events](crate::Event), laid out for a comparison.
    Events,
}

impl Space {
    /// The slot that names the memory of `slot`, and the offset of `slot` in it.
    pub fn locate(slot: Slot) -> (Slot, u64) {
        match slot {
            Slot::Location(location) => (Slot::Location(0), u64::from(location) * SLOT_SIZE),
            Slot::SecondSource(location) => (Slot::SecondSource(0), u64::from(location) * SLOT_SIZE),
            built_in => (built_in, 0),
        }
    }

    /// Describes a place in this memory.
    pub fn describe(self, offset: u64) -> String {
        let (region, within) = (offset / REGION_SIZE, offset % REGION_SIZE);
        let (element, component) = (within / SLOT_SIZE, within % SLOT_SIZE / 4);
        let (Self::Input(slot) | Self::Output(slot)) = self else {
            return match self {
                Self::DeviceMemory => format!("address {offset:#x}"),
                Self::Events => format!("word {} of the events of invocation {region}", within / 8),
                _ if region != 0 => format!("byte {within} of {self} of invocation {region}"),
                _ => format!("byte {offset} of {self}"),
            };
        };
        let slot = match slot {
            Slot::Location(_) => format!("location {element}"),
            Slot::SecondSource(_) => format!("the second source at location {element}"),
            built_in if element == 0 => built_in.to_string(),
            built_in => format!("{built_in}[{element}]"),
        };
        format!("{self} {region}, {slot}, component {component}")
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(_) => f.write_str("input vertex"),
            Self::Output(_) => f.write_str("output vertex or pixel"),
            Self::Buffer(_) => f.write_str("the buffer"),
            Self::GeneratedBuffer(descriptor) => write!(f, "buffer {descriptor}"),
            Self::GeneratedImage(descriptor, _) => write!(f, "image {descriptor}"),
            Self::DeviceMemory => f.write_str("device memory"),
            Self::Block(mode) => write!(f, "{mode} memory"),
            Self::Uniform(location) => write!(f, "uniform {location}"),
            Self::Variable(_) => f.write_str("the variable"),
            Self::Events => f.write_str("the events"),
        }
    }
}
