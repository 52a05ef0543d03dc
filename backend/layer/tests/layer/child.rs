//! Runs part of a test in a process of its own, through the run script.

use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs, process, thread};

use anyhow::Result;
use tempfile::TempDir;

const IS_CHILD: &str = "SPIRV2NIR_LAYER_TEST_CHILD";

/// What a program left behind.
pub struct Run {
    /// Its working directory.
    pub folder: TempDir,
    pub stderr: String,
    pub log: Vec<String>,
}

impl Run {
    /// The first two words of each line of the log, such as `ok vs`.
    pub fn outcomes(&self) -> Vec<String> {
        self.log.iter().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect()
    }
}

pub fn run_script() -> Command {
    Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("run"))
}

/// Starts the current test again under the layer with these settings. There it runs `program`, and ends.
pub fn under_layer(settings: &[(&str, &str)], program: impl FnOnce() -> Result<()>) -> Run {
    if env::var_os(IS_CHILD).is_some() {
        program().unwrap();
        process::exit(0);
    }
    let test = env::current_exe().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let Output { status, stderr, .. } = run_script()
        .arg(&test)
        .args(["--exact", "--nocapture", thread::current().name().unwrap()])
        .current_dir(&folder)
        .env(IS_CHILD, "1")
        .env("SPIRV2NIR_LAYER_DIR", test.parent().unwrap())
        .env("SPIRV2NIR_LOG", "log")
        .envs(settings.iter().copied())
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&stderr).into_owned();
    assert!(status.success(), "{status}\n{stderr}");
    let log =
        fs::read_to_string(folder.path().join("log")).unwrap_or_default().lines().map(Into::into).collect();
    Run { folder, stderr, log }
}
