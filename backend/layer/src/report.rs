//! Writes the log (`SPIRV2NIR_LOG`) and the dumps (`SPIRV2NIR_DUMP`).

use std::ffi::OsString;
use std::fmt::Display;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::heap::DescriptorSizes;
use crate::stage::Source;

/// Prints a message to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn complain(message: impl Display) {
    let _ = writeln!(io::stderr(), "spirv2nir layer: {message}");
}

/// Where the log and the dumps go.
pub struct Reporter {
    log: Option<File>,
    dump_folder: Option<PathBuf>,
}

impl Reporter {
    pub fn new(log: Option<OsString>, dump_folder: Option<OsString>) -> Result<Reporter, String> {
        let dump_folder = dump_folder.map(PathBuf::from);
        if let Some(folder) = &dump_folder {
            fs::create_dir_all(folder).map_err(cannot_write(folder))?;
        }
        let open = |path: PathBuf| {
            File::options().create(true).append(true).open(&path).map_err(cannot_write(&path))
        };
        Ok(Reporter { log: log.map(PathBuf::from).map(open).transpose()?, dump_folder })
    }

    /// `linked` has the stages that this one is linked with, itself too, or none.
    pub fn record<'a>(&'a self, source: &'a Source, passes: &'a str, linked: &[Source]) -> Record<'a> {
        let mut hasher = DefaultHasher::new();
        (source, passes, linked).hash(&mut hasher);
        Record { reporter: self, source, passes, key: hasher.finish() }
    }
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> String + use<> {
    let path = path.to_owned();
    move |error| format!("cannot write {}: {error}", path.display())
}

/// The log line and the dumps of one stage.
pub struct Record<'a> {
    reporter: &'a Reporter,
    source: &'a Source,
    passes: &'a str,
    /// Ties the line to the files. Equal translations share it.
    key: u64,
}

impl Record<'_> {
    pub fn log(&self, error: Option<String>, linked: Option<nir::passes::VaryingCounts>) {
        let (stage, name) = (self.source.stage_name(), self.source.entry_point.escape_debug());
        let mut line = match &error {
            None => format!("ok {stage} {name} {:016x}", self.key),
            Some(error) => {
                format!("failed {stage} {name} {:016x}: {}", self.key, error.replace(['\n', '\r'], " "))
            }
        };
        if error.is_some() {
            complain(&line);
        }
        line.extend(
            linked.map(|counts| format!(" (varyings: {} linked to {})", counts.before(), counts.after())),
        );
        line.push('\n');
        // One write to a file that is open for appending keeps the lines of threads and processes apart.
        if let Some(mut log) = self.reporter.log.as_ref()
            && let Err(error) = log.write_all(line.as_bytes())
        {
            complain(format_args!("cannot write the log: {error}"));
        }
    }

    pub fn save_input(&self) -> Result<(), String> {
        self.save("in.spv", || bytes_of(&self.source.words))?;
        self.save("args", || self.tool_arguments().into_bytes())
    }

    pub fn save_ir(&self, shader: &nir::Shader) -> Result<(), String> {
        self.save("nir", || shader.to_string().into_bytes())
    }

    pub fn save_output(&self, words: &[u32]) -> Result<(), String> {
        self.save("out.spv", || bytes_of(words))
    }

    fn save(&self, suffix: &str, contents: impl FnOnce() -> Vec<u8>) -> Result<(), String> {
        let Some(folder) = &self.reporter.dump_folder else { return Ok(()) };
        let path = folder.join(format!("{:016x}.{}.{suffix}", self.key, self.source.stage_name()));
        fs::write(&path, contents()).map_err(cannot_write(&path))
    }

    /// The options that make the command-line tool repeat this translation.
    fn tool_arguments(&self) -> String {
        let Source { entry_point, constants, data, .. } = self.source;
        let mut text = format!("--stage {} --entry {entry_point}", self.source.stage_name());
        if !self.passes.is_empty() {
            text += &format!(" --passes {}", self.passes);
        }
        for &(id, offset, size) in constants {
            let bytes = data.iter().skip(offset).take(size);
            let bits = bytes.rfold(0, |bits: u64, &byte| bits << 8 | u64::from(byte));
            text += &format!(" --spec {id}={bits:#x}");
        }
        text.extend(self.source.descriptor_sizes.map(DescriptorSizes::tool_arguments));
        text + "\n"
    }
}

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
