//! Where results go. A file appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// An open destination. Dropping it without [`Output::finish`] leaves a regular file as it was.
pub enum Output {
    /// Standard output, a device or a pipe, which cannot be replaced.
    Stream(Box<dyn Write>),
    /// A temporary file beside the one that it will replace.
    Staged(NamedTempFile, PathBuf),
}

impl Output {
    pub fn stdout() -> Output {
        Output::Stream(Box::new(io::stdout()))
    }

    pub fn file(path: &Path) -> io::Result<Output> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Ok(Output::Stream(Box::new(File::create(path)?)));
        }
        // Replace what a symbolic link points to, not the link.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        // Made as any new file is, so that the umask decides who may read it.
        let staged =
            tempfile::Builder::new().prefix(".spirv2nir").make_in(folder, |path| File::create_new(path))?;
        if let Some(metadata) = existing {
            staged.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(Output::Staged(staged, target))
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Output::Stream(stream) => stream.write_all(bytes).and_then(|()| stream.flush()),
            Output::Staged(file, _) => file.as_file_mut().write_all(bytes),
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Output::Stream(_) => Ok(()),
            Output::Staged(file, target) => file.persist(target).map(drop).map_err(|failure| failure.error),
        }
    }
}

/// Writes a whole file, and makes its folder if need be.
pub fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut output = Output::file(path)?;
    output.write(bytes)?;
    output.finish()
}
