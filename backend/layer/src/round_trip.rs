//! The round trip of the stages of one call: SPIR-V through the frontend, the passes and the back end to SPIR-V again.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ash::vk;
use nir::Shader;
use nir::passes::VaryingCounts;
use spirv2nir::Options;

use crate::report::{Record, Reporter};
use crate::stage::Source;

/// What the environment asks of the layer. It is read when an instance is created.
pub struct Settings {
    passes: String,
    links_stages: bool,
    reporter: Reporter,
}

impl Settings {
    pub fn from_environment() -> Result<Settings, String> {
        let setting = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        Ok(Settings {
            passes: setting("SPIRV2NIR_PASSES").unwrap_or_default().to_string_lossy().into_owned(),
            links_stages: setting("SPIRV2NIR_LINK").is_some_and(|value| value != "0"),
            reporter: Reporter::new(setting("SPIRV2NIR_LOG"), setting("SPIRV2NIR_DUMP"))?,
        })
    }

    /// The words that the driver gets for each source, with its specialization applied. Every one is tried and logged.
    /// `is_graphics_pipeline` says that they are the consecutive stages of one.
    pub fn round_trip(
        &self,
        sources: &[Source],
        is_graphics_pipeline: bool,
    ) -> Result<Vec<Vec<u32>>, vk::Result> {
        let linked =
            if self.links_stages && is_graphics_pipeline && sources.len() > 1 { sources } else { &[] };
        let records: Vec<_> =
            sources.iter().map(|source| self.reporter.record(source, &self.passes, linked)).collect();
        let each = || sources.iter().zip(&records);
        let mut shaders: Vec<_> =
            each().map(|(source, record)| attempt(|| translate(source, record))).collect();
        let mut counts = if linked.is_empty() { None } else { link(&mut shaders) };
        let finish = |((source, record), shader): ((_, &Record), Result<Shader, String>)| {
            let words = shader.and_then(|shader| attempt(|| self.emit(shader, source, record)));
            record.log(words.as_ref().err().cloned(), counts.take());
            words.or(Err(vk::Result::ERROR_UNKNOWN))
        };
        each().zip(shaders).map(finish).collect::<Vec<_>>().into_iter().collect()
    }

    fn emit(&self, mut shader: Shader, source: &Source, record: &Record) -> Result<Vec<u32>, Box<dyn Error>> {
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

/// A panic would be a bug of ours, and must not unwind into the program. The hook has printed it.
fn attempt<T>(step: impl FnOnce() -> Result<T, Box<dyn Error>>) -> Result<T, String> {
    let outcome = catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| Err("spirv2nir panicked".into()));
    outcome.map_err(|error| error.to_string())
}

fn translate(source: &Source, record: &Record) -> Result<Shader, Box<dyn Error>> {
    record.save_input()?;
    let mut options = Options::new()
        .stage(source.stage.ok_or("the IR has no such stage")?)
        .entry_point(&source.entry_point)
        .specialization_data(source.constants.iter().copied(), &source.data);
    if let Some(sizes) = source.descriptor_sizes {
        options = sizes.apply(options);
    }
    Ok(spirv2nir::translate(&source.words, &options)?)
}

/// Links the stages if all were translated. A failure is one of each.
fn link(shaders: &mut [Result<Shader, String>]) -> Option<VaryingCounts> {
    let mut stages: Vec<&mut Shader> =
        shaders.iter_mut().map(|shader| shader.as_mut().ok()).collect::<Option<_>>()?;
    let counts = attempt(|| Ok(nir::passes::link_stages(&mut stages, &nir::passes::Options::new())?));
    counts.inspect_err(|error| shaders.fill(Err(error.clone()))).ok()
}
