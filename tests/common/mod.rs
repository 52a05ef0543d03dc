//! Runs the `spirv2nir` tool.

use std::io::Write;
use std::process::{Command, Stdio};

/// The exit status and the output of a run.
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Outcome {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }
}

/// The tool, with `spirv-as` on its PATH and no colour settings.
pub fn tool() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spirv2nir"));
    command.env("PATH", testkit::tool("spirv-as").parent().unwrap());
    command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    command
}

/// Runs the command with `input` as its standard input.
pub fn run(command: &mut Command, input: &[u8]) -> Outcome {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The tool reads all of its input before it writes, or ends without reading any.
    child.stdin.take().unwrap().write_all(input).ok();
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    Outcome { status: output.status.code(), stdout: output.stdout, stderr }
}
