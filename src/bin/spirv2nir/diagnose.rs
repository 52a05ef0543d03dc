//! Turns the library's errors and warnings into what the user sees.

use spirv2nir::nir::{passes, stored};
use spirv2nir::{Diagnostic, ErrorKind, Limit};

use crate::input::DAMAGED_HINT;
use crate::listing::Listing;
use crate::problem::Problem;
use crate::translation_args::{limit_in, limit_name};

pub fn refusal(error: &Diagnostic, listing: &Listing<'_>) -> Problem {
    let problem = with_position(Problem::refusal(error.message()), error, listing);
    let limit = limit_hint(limit_in(error.message()));
    problem.hint(match error.kind() {
        ErrorKind::Truncated => "the file seems truncated; copy or dump it again",
        ErrorKind::Malformed => DAMAGED_HINT,
        ErrorKind::Unsupported if error.opcode().is_some() && error.opcode_name().is_none() => {
            "the module is damaged, or uses an extension that is newer than this spirv2nir"
        }
        ErrorKind::Unsupported => "compile the shader without this feature; if it is for OpenGL, add -g",
        ErrorKind::EntryPoint => {
            "choose with -s STAGE and -e NAME, or take all with --all; --library needs none"
        }
        ErrorKind::Specialization => {
            "check the values of --spec; --emit json lists the constants with their types"
        }
        ErrorKind::Limit => &limit,
        _ => "the module seems invalid; spirv-val may say more, and its producer is the place for a fix",
    })
}

/// The error of a pass. The instruction limit is the only one that a pass can hit, so the hint names it.
pub fn pass_refusal(error: &passes::Error) -> Problem {
    let problem = Problem::refusal(error.to_string());
    let is_limit = error.kind() == passes::ErrorKind::Limit;
    if is_limit { problem.hint(limit_hint(Some(Limit::Instructions))) } else { problem }
}

pub fn load_refusal(error: &stored::Error) -> Problem {
    Problem::refusal(error.to_string()).hint(match error.kind() {
        stored::ErrorKind::Version => "use a newer spirv2nir, or store it again from its SPIR-V",
        _ => "copy it again in binary mode, or store it again from its SPIR-V",
    })
}

/// The error of the back end. Only the instruction limit gets a hint: the others are SPIR-V's, and no flag raises them.
pub fn back_end_refusal(error: &spirv2nir_backend::Error) -> Problem {
    let problem = Problem::refusal(format!("the back end refuses it: {error}"));
    let names_ours = ["instructions", "instruction limit"].iter().any(|name| error.message().contains(name));
    let is_limit = error.kind() == spirv2nir_backend::ErrorKind::Limit && names_ours;
    if is_limit { problem.hint(limit_hint(Some(Limit::Instructions))) } else { problem }
}

pub fn limit_hint(limit: Option<Limit>) -> String {
    let name = limit.and_then(limit_name).unwrap_or("NAME");
    format!("if the module is meant to be this large, raise the limit with --limit {name}=N")
}

pub fn warning(warning: &Diagnostic, listing: &Listing<'_>) -> Problem {
    with_position(Problem::warning(warning.message()), warning, listing)
}

/// Adds where in the module, and in its source, the problem is.
fn with_position(mut problem: Problem, diagnostic: &Diagnostic, listing: &Listing<'_>) -> Problem {
    if let Some(offset) = diagnostic.byte_offset() {
        let opcode = diagnostic
            .opcode_name()
            .map(str::to_owned)
            .or(diagnostic.opcode().map(|n| format!("opcode {n}")));
        let name = diagnostic.id_name().map_or_else(String::new, |name| format!(" \"{name}\""));
        let parts =
            [Some(format!("byte {offset}")), opcode, diagnostic.id().map(|id| format!("id %{id}{name}"))];
        problem.details.position = Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", "));
        problem.details.opcode = diagnostic.opcode_name().map(str::to_owned);
        problem.details.excerpt = listing.excerpt(offset);
    }
    let Some((file, line)) = diagnostic.source_file().zip(diagnostic.source_line()) else { return problem };
    let text = listing.source_line(file, line).map_or_else(String::new, |text| format!(": {text}"));
    problem.note("source", format!("{file}:{line}{text}"))
}
