//! What the target has for memory accesses.

use crate::Mode;
use crate::passes::Options;
use crate::passes::Setting;
use crate::passes::settings::positive;
use crate::{Body, Instr, Shader};

/// How `explicit-io` addresses a kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressFormat {
    /// The derefs stay.
    Deref,
    /// A resource and a 32-bit offset, as for `load_ssbo`. Only uniform and storage buffers have resources.
    IndexOffset,
    /// One 32-bit offset: within shared, scratch or push-constant memory, or else into device memory.
    Offset32,
    /// A 64-bit device address, as for `load_global`.
    Address64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::passes) struct Memory {
    /// The last choice for a mode holds.
    formats: Vec<(Mode, AddressFormat)>,
    pub(in crate::passes) buffer_alignment: u32,
}

impl Memory {
    pub(super) fn minimal() -> Self {
        Self::default()
    }

    pub(super) fn desktop() -> Self {
        Self::default()
    }

    /// What the target lacks to run an instruction, if anything, such as "64-bit iadd".
    pub(super) fn lacks(&self, _shader: &Shader, _body: &Body, _instr: Instr) -> Option<String> {
        None
    }

    pub(in crate::passes) fn format(&self, mode: Mode) -> Option<AddressFormat> {
        self.formats.iter().rev().find(|choice| choice.0 == mode).map(|choice| choice.1)
    }
}

pub(super) const SETTINGS: &[Setting] = &[
    Setting {
        name: "address-format",
        summary: "MODE:FORMAT, such as ssbo:address64. The formats are deref, index-offset, offset32 and address64",
        apply: |options, value| {
            let (mode, format) = value.split_once(':')?;
            let format = match format {
                "deref" => AddressFormat::Deref,
                "index-offset" => AddressFormat::IndexOffset,
                "offset32" => AddressFormat::Offset32,
                "address64" => AddressFormat::Address64,
                _ => return None,
            };
            Some(options.address_format(Mode::all().find(|known| known.name() == mode)?, format))
        },
    },
    Setting {
        name: "buffer-alignment",
        summary: "The bytes that the start of every bound buffer range is a multiple of, at least 1",
        apply: |options, value| Some(options.buffer_alignment(positive(value)?)),
    },
];

impl Default for Memory {
    fn default() -> Self {
        Self { formats: Vec::new(), buffer_alignment: 16 }
    }
}

impl Options {
    /// Chooses how `explicit-io` addresses a kind of memory. It refuses a format that the mode cannot have.
    ///
    /// By default buffers have an index and an offset, push constants and shared memory an offset, and global memory
    /// an address. In a kernel, so have constant, function and generic memory. Other derefs stay.
    #[must_use]
    pub fn address_format(mut self, mode: Mode, format: AddressFormat) -> Self {
        self.target.memory.formats.push((mode, format));
        self
    }

    /// What the start of every bound range is a multiple of, in bytes. It caps the alignment that `explicit-io`
    /// claims. The default is 16, and 0 promises nothing, as 1 does.
    #[must_use]
    pub fn buffer_alignment(mut self, bytes: u32) -> Self {
        self.target.memory.buffer_alignment = 1 << bytes.max(1).trailing_zeros();
        self
    }
}
