//! The round trip of one stage: SPIR-V through the frontend, the passes and the back end to SPIR-V again.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ash::vk;
use spirv2nir::Options;

use crate::report::{Record, Reporter};
use crate::stage::Source;

/// What the environment asks of the layer. It is read when an instance is created.
pub struct Settings {
    passes: String,
    reporter: Reporter,
}

impl Settings {
    pub fn from_environment() -> Result<Settings, String> {
        let setting = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        Ok(Settings {
            passes: setting("SPIRV2NIR_PASSES").unwrap_or_default().to_string_lossy().into_owned(),
            reporter: Reporter::new(setting("SPIRV2NIR_LOG"), setting("SPIRV2NIR_DUMP"))?,
        })
    }

    /// The words that the driver gets for `source`, with its specialization applied. Logs the outcome.
    pub fn round_trip(&self, source: &Source) -> Result<Vec<u32>, vk::Result> {
        let record = self.reporter.record(source, &self.passes);
        // A panic would be a bug of ours, and must not unwind into the program. The hook has printed it.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.convert(source, &record)))
            .unwrap_or_else(|_| Err("spirv2nir panicked".into()));
        record.log(outcome.as_ref().err().map(|error| error.to_string()));
        outcome.or(Err(vk::Result::ERROR_UNKNOWN))
    }

    fn convert(&self, source: &Source, record: &Record) -> Result<Vec<u32>, Box<dyn Error>> {
        record.save_input()?;
        let mut options = Options::new()
            .stage(source.stage.ok_or("the IR has no such stage")?)
            .entry_point(&source.entry_point)
            .specialization_data(source.constants.iter().copied(), &source.data);
        if let Some(sizes) = source.descriptor_sizes {
            options = sizes.apply(options);
        }
        let mut shader = spirv2nir::translate(&source.words, &options)?;
        if !self.passes.is_empty() {
            nir::passes::run(&mut shader, &self.passes)?;
        }
        record.save_ir(&shader)?;
        shader.validate()?;
        // The output keeps the version of the input, because from 1.6 on it lets the subgroup size vary.
        let [_, major, minor, _] = source.words.get(1).copied().unwrap_or_default().to_be_bytes();
        let options =
            spirv2nir_backend::Options::new().spirv_version(major, minor).entry_point(&source.entry_point);
        let words = spirv2nir_backend::emit(&shader, &options)?;
        record.save_output(&words)?;
        Ok(words)
    }
}
