//! Options as `name=value` items in a list of passes.

use std::num::NonZeroU32;
use std::sync::LazyLock;

use super::{Error, ErrorKind, Options, target};

static SETTINGS: LazyLock<Vec<Setting>> = LazyLock::new(|| [&target::SETTINGS.concat(), PIPELINE].concat());

/// The settings that describe the pipeline and not the machine.
const PIPELINE: &[Setting] = &[
    Setting {
        name: "registers",
        summary: "true or false: whether finalize ends with from-ssa",
        apply: |options, value| Some(options.registers(value.parse().ok()?)),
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

pub(super) fn positive(text: &str) -> Option<u32> {
    text.parse().ok().map(NonZeroU32::get)
}

/// One of the [`Options`] that a list of passes can set, for the whole list, by an item `name=value`.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub(super) name: &'static str,
    pub(super) summary: &'static str,
    pub(super) apply: fn(Options, &str) -> Option<Options>,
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

impl Options {
    /// Applies a comma-separated list of [`settings`], such as `target=minimal,robust=ssbo`.
    ///
    /// # Errors
    /// [`ErrorKind::UnknownPass`], if an item is no setting or has a wrong value.
    pub fn settings(self, list: &str) -> Result<Self, Error> {
        let (options, others) = split(list, &self)?;
        match others.split(',').map(str::trim).find(|item| !item.is_empty()) {
            Some(item) => Err(Error::new(
                ErrorKind::UnknownPass,
                format!("{item:?} is no setting of the form name=value"),
            )),
            None => Ok(options),
        }
    }
}

/// The options with the settings of a list applied, and the list's other items.
pub(super) fn split(list: &str, options: &Options) -> Result<(Options, String), Error> {
    let (mut options, mut passes) = (options.clone(), Vec::new());
    // A preset replaces the whole target, so it goes first, wherever it stands.
    let (presets, others): (Vec<_>, Vec<_>) =
        list.split(',').partition(|item| item.trim().starts_with("target="));
    for item in presets.into_iter().chain(others) {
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
