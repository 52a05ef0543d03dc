//! SPIR-V assembly text, which `spirv-as` turns into words.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};

use crate::problem::Problem;

/// Whether the first line that is not a comment starts as an instruction does.
pub fn is_assembly(text: &str) -> bool {
    let mut code = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(';'));
    let Some(line) = code.next() else { return false };
    let result = line.strip_prefix('%').and_then(|line| line.split_once('='));
    let instruction = result.map_or(line, |(_, instruction)| instruction.trim_start());
    instruction.strip_prefix("Op").is_some_and(|name| name.starts_with(|c: char| c.is_ascii_uppercase()))
}

/// Assembles the text for the SPIR-V version in its header comment, and else for the newest.
pub fn assemble(text: &str) -> Result<Vec<u32>, Problem> {
    let output = run_assembler(text).map_err(|error| {
        Problem::refusal(format!("this is SPIR-V assembly, and spirv-as cannot be run: {error}"))
            .hint("install SPIRV-Tools and put spirv-as on PATH, or give the binary module")
    })?;
    if !output.status.success() {
        let reason = String::from_utf8_lossy(&output.stderr);
        let reason = reason.trim().trim_start_matches("error: ");
        return Err(Problem::refusal(format!("spirv-as refuses this assembly: {reason}")));
    }
    Ok(output.stdout.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect())
}

fn run_assembler(text: &str) -> io::Result<Output> {
    let mut command = Command::new("spirv-as");
    if let Some(minor) = minor_version(text) {
        command.args(["--target-env", &format!("spv1.{minor}")]);
    }
    command.args(["--preserve-numeric-ids", "-o", "-", "-"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // `spirv-as` reads all input before it writes, so this cannot deadlock. If it ends early, its message says why.
        stdin.write_all(text.as_bytes()).ok();
    }
    child.wait_with_output()
}

/// The N of the `; Version: 1.N` line that `spirv-dis` writes.
fn minor_version(text: &str) -> Option<u8> {
    let mut header = text.lines().map(str::trim).take_while(|line| line.is_empty() || line.starts_with(';'));
    header.find_map(|line| line.strip_prefix("; Version: 1.")?.parse().ok())
}
