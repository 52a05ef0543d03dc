//! Options as `name=value` items in a list of passes.

use std::num::NonZeroU32;

use super::{AddressFormat, Error, ErrorKind, Options};
use crate::{AluOp, Mode};

static SETTINGS: &[Setting] = &[
    Setting {
        name: "without",
        summary: "An ALU operation that the hardware lacks, or several, such as fdiv+flrp",
        apply: |options, value| {
            value.split('+').try_fold(options, |options, name| {
                Some(options.without_op(AluOp::all().find(|op| op.name() == name)?))
            })
        },
    },
    Setting {
        name: "fuse",
        summary: "true or false: whether optimize joins multiplications and additions into ffma",
        apply: |options, value| Some(options.fuse_multiply_add(value.parse().ok()?)),
    },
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
        name: "robust",
        summary: "ubo or ssbo: explicit-io checks the bounds of such buffers",
        apply: |options, value| match value {
            "ubo" => Some(options.robust_uniform_buffers(true)),
            "ssbo" => Some(options.robust_storage_buffers(true)),
            _ => None,
        },
    },
    Setting {
        name: "buffer-alignment",
        summary: "The bytes that the start of every bound buffer range is a multiple of, at least 1",
        apply: |options, value| Some(options.buffer_alignment(positive(value)?)),
    },
    Setting {
        name: "subgroup-size",
        summary: "The subgroup size that lower-system-values folds in",
        apply: |options, value| Some(options.subgroup_size(value.parse().ok()?)),
    },
    Setting {
        name: "workgroup-size",
        summary: "The size, such as 8x8x1, that kernel-to-compute gives a kernel which requires none",
        apply: |options, value| {
            let sides: Vec<u32> = value.split('x').map(positive).collect::<Option<_>>()?;
            // An invocation's index has 32 bits.
            sides.iter().try_fold(1_u32, |invocations, &side| invocations.checked_mul(side))?;
            Some(options.workgroup_size(sides.try_into().ok()?))
        },
    },
    Setting {
        name: "local-memory",
        summary: "The bytes that kernel-to-compute sets aside for a kernel's local pointer arguments",
        apply: |options, value| Some(options.local_memory(value.parse().ok()?)),
    },
    Setting {
        name: "multiview",
        summary: "true or false: whether lower-input-attachments takes the layer from the view index",
        apply: |options, value| Some(options.multiview(value.parse().ok()?)),
    },
    Setting {
        name: "next-stage-reads",
        summary: "The locations that remove-unread-varyings keeps, such as 0+2, or nothing",
        apply: |options, value| {
            let locations: Result<Vec<u32>, _> = value.split_terminator('+').map(str::parse).collect();
            Some(options.next_stage_reads(locations.ok()?))
        },
    },
];

fn positive(text: &str) -> Option<u32> {
    text.parse().ok().map(NonZeroU32::get)
}

/// One of the [`Options`] that a list of passes can set, for the whole list, by an item `name=value`.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    name: &'static str,
    summary: &'static str,
    apply: fn(Options, &str) -> Option<Options>,
}

impl Setting {
    /// The name, such as `subgroup-size`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What its value means, in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }
}

/// Every setting.
pub fn settings() -> impl ExactSizeIterator<Item = Setting> + Clone {
    SETTINGS.iter().copied()
}

/// The options with the settings of a list applied, and the list's other items.
pub(super) fn split(list: &str, options: &Options) -> Result<(Options, String), Error> {
    let (mut options, mut passes) = (options.clone(), Vec::new());
    for item in list.split(',') {
        let Some((name, value)) = item.trim().split_once('=') else {
            passes.push(item);
            continue;
        };
        let refuse = |message| Error::new(ErrorKind::UnknownPass, message);
        let setting = settings().find(|setting| setting.name == name);
        let setting = setting.ok_or_else(|| refuse(format!("there is no setting named {name:?}")))?;
        options = (setting.apply)(options, value)
            .ok_or_else(|| refuse(format!("{value:?} is no value of {name}: {}", setting.summary)))?;
    }
    Ok((options, passes.join(",")))
}
