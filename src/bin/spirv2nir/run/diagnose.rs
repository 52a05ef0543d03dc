//! Explains why a run failed, or which of its results are undefined, and names the flag that helps.

use nir_interpreter::{Error, ErrorKind};
use spirv2nir::nir::Shader;

use super::Finished;
use super::syntax::Saved;
use crate::problem::Problem;

/// A hint for the errors of a kind whose message has a phrase. The first row that fits counts, and `{}` stands for the
/// word after the phrase.
const HINTS: &[(ErrorKind, &str, &str)] = {
    use ErrorKind::*;
    &[
        (InvalidInputs, "no buffer is bound at ", "bind one with --buffer {}=WORD,..."),
        (
            InvalidInputs,
            "no image is bound at ",
            "bind one with --image {}=FILE.png or =WxH, or texels with --buffer",
        ),
        (InvalidInputs, "no sampler is bound at ", "bind one with --sampler {}=linear"),
        (InvalidInputs, "not linked", "name the library with --link"),
        (InvalidInputs, "of the triangle", "give each corner of --input position=X,Y,Z,W/... a positive W"),
        (OutOfBounds, "push_const", "give enough words with --push-constants WORD,..."),
        (OutOfBounds, "outside uniform ", "give enough words with --uniform {}=WORD,..."),
        (OutOfBounds, "lies in no buffer", "the word &SET.BINDING is the address of a buffer of --buffer"),
        (
            OutOfBounds,
            "outside buffer ",
            "give --buffer {} more words, such as 0*64 for 64 zeros, or ignore such accesses with --robust-access",
        ),
        (OutOfBounds, "outside the buffer", "give the --buffer that the address points into more words"),
        (OutOfBounds, "texel", "give a larger --image, or ignore such accesses with --robust-access"),
        (Limit, "steps", "if the shader is meant to run this long, raise the limit with --step-limit N"),
        (Limit, "the run", "run less, with fewer --groups, a smaller --viewport or smaller resources"),
        (Unsupported, "not linked", "name the library with --link"),
        (
            NonUniformDescriptor,
            "",
            "mark the index nonuniformEXT, or add --non-uniform-textures or --non-uniform-buffers",
        ),
    ]
};

/// `traced` is the invocation of `--trace`.
pub fn failure(error: &Error, shader: &Shader, traced: Option<u32>) -> Problem {
    let message = error.to_string();
    let mut problem = Problem::refusal(format!("the run failed: {message}"));
    if let Some(instruction) = error.quote(shader) {
        problem = problem.note("instruction", instruction);
    }
    let hint = HINTS.iter().filter(|row| row.0 == error.kind()).find_map(|&(_, phrase, hint)| {
        let (_, rest) = message.split_once(phrase)?;
        Some(hint.replace("{}", rest.split([',', ' ']).next().unwrap_or_default()))
    });
    if let Some(hint) = hint {
        problem = problem.hint(hint);
    }
    let depends_on_values = !matches!(error.kind(), ErrorKind::InvalidInputs | ErrorKind::Unsupported);
    match error.invocation().filter(|&invocation| depends_on_values && traced != Some(invocation)) {
        Some(invocation) => problem.hint(format!("--trace {invocation} shows the values that led here")),
        None => problem,
    }
}

/// A warning for each buffer and each saved image that holds undefined bits, which neither a line nor a file can show.
pub fn undefined_results<'a>(run: &'a Finished<'_>) -> impl Iterator<Item = Problem> + 'a {
    let buffers =
        run.resources.buffers.iter().map(|(place, &buffer)| (format!("buffer {place}"), buffer, "word", 4));
    let is_saved = |place| run.flags.save.iter().any(|save| save.source == Saved::Resource(place));
    let images = run.resources.images.iter().filter(move |&(&place, _)| is_saved(place));
    let images = images
        .map(|(place, (buffer, texels))| (format!("image {place}"), *buffer, "texel", texels.format.size()));
    buffers.chain(images).filter_map(|(name, buffer, unit, size)| {
        let mut units: Vec<u64> =
            run.outputs.undefined_bytes(buffer).map(|byte| byte / size as u64).collect();
        units.dedup();
        let message = match units[..] {
            [] => return None,
            [only] => format!("{unit} {only} of {name} is undefined"),
            [first, ..] => format!("{} {unit}s of {name} are undefined, from {unit} {first} on", units.len()),
        };
        Some(
            Problem::warning(message)
                .hint("their values are arbitrary; --trace N shows where they come from"),
        )
    })
}
