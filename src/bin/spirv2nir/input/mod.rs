//! Turns a file, in any form that people keep SPIR-V in, into words, or loads a stored shader.

mod assembly;
mod foreign;
mod search;
mod word_list;

pub use search::{Input, Inputs, collect};

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use spirv2nir::Limit;
use spirv2nir::nir::{Shader, stored};

use crate::diagnose;
use crate::problem::Problem;
use crate::translation_args::Translation;

/// How much of a file decides whether it is binary, and whether a search of a folder takes it.
const HEAD_BYTES: u64 = 1 << 16;

/// How far into a text its module must start.
const TEXT_HEAD_BYTES: u64 = 1 << 22;

/// The bytes of text allowed for each word of [`Limit::ModuleWords`]. The longest form, that of `xxd -i`, takes 25.
const TEXT_BYTES_PER_WORD: u64 = 32;

/// What to do about a binary whose bytes were changed on the way.
pub const DAMAGED_HINT: &str =
    "copy or dump it again in binary mode; converting line ends, as Git may, damages a module";

/// A decoded file.
pub enum Contents {
    Module(Module),
    Stored(Box<Shader>),
}

pub struct Module {
    pub words: Vec<u32>,
    pub warning: Option<Problem>,
}

/// Reads and decodes the file at `path`, or standard input for `-`. A module of over `max_words` is refused early.
pub fn read(path: &Path, translation: &Translation) -> Result<Contents, Problem> {
    let bytes = if path == Path::new("-") {
        read_bytes(io::stdin(), 0, translation.limit(Limit::ModuleWords))?
    } else {
        let file = File::open(path).map_err(cannot_read)?;
        let length = file.metadata().map_err(cannot_read)?.len();
        read_bytes(file, length, translation.limit(Limit::ModuleWords))?
    };
    if stored::is_stored(&bytes) { load(&bytes, translation) } else { decode(&bytes).map(Contents::Module) }
}

fn load(bytes: &[u8], translation: &Translation) -> Result<Contents, Problem> {
    if translation.specializes() {
        let problem = Problem::refusal(
            "this is a stored shader, whose specialization constants have their values already",
        );
        return Err(problem.hint("give --spec along with the SPIR-V that it was made from"));
    }
    let mut shader = stored::load(bytes).map_err(|error| diagnose::load_refusal(&error))?;
    shader.set_instruction_limit(translation.limit(Limit::Instructions));
    Ok(Contents::Stored(shader.into()))
}

/// Reads a file of text.
pub fn read_text(path: &Path) -> Result<String, Problem> {
    Ok(to_text(&std::fs::read(path).map_err(cannot_read)?).into_owned())
}

/// Reads no further than it takes to refuse the file. `length` is its size, or 0 if that is unknown.
fn read_bytes(mut source: impl Read, length: u64, max_words: u32) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    let mut read_up_to = |bytes: &mut Vec<u8>, end: u64| {
        let missing = end.saturating_sub(bytes.len() as u64);
        source.by_ref().take(missing).read_to_end(bytes).map_err(cannot_read)
    };
    read_up_to(&mut bytes, HEAD_BYTES)?;
    let max_bytes = if starts_as_binary(&bytes) {
        // Up to three bytes of padding may follow the last word.
        u64::from(max_words) * 4 + 3
    } else {
        read_up_to(&mut bytes, TEXT_HEAD_BYTES)?;
        if bytes.len() as u64 == TEXT_HEAD_BYTES && !is_spirv_text(&to_text(&bytes)) {
            // This is no module, and its first bytes are enough for the error to say what it is.
            bytes.truncate(HEAD_BYTES as usize);
            return Ok(bytes);
        }
        (u64::from(max_words) * TEXT_BYTES_PER_WORD).max(TEXT_HEAD_BYTES)
    };
    if length <= max_bytes {
        read_up_to(&mut bytes, max_bytes + 1)?;
    }
    if length.max(bytes.len() as u64) > max_bytes {
        let limit = Limit::ModuleWords;
        let message = format!("the file is too large for the limit on {limit} ({max_words})");
        return Err(Problem::refusal(message).hint(diagnose::limit_hint(Some(limit))));
    }
    Ok(bytes)
}

fn cannot_read(error: io::Error) -> Problem {
    Problem::refusal(format!("cannot read it: {error}"))
}

fn starts_as_binary(bytes: &[u8]) -> bool {
    byte_order(bytes).is_some() || stored::is_stored(bytes)
}

/// Whether the file starts as a binary module does.
pub fn is_binary(path: &Path) -> bool {
    let mut first = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut first)).is_ok() && byte_order(&first).is_some()
}

/// Whether the file starts as some form of SPIR-V or a stored shader does. An unreadable file counts, so that its error is reported.
pub fn may_be_spirv(path: &Path) -> bool {
    let mut head = Vec::new();
    if File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_err() {
        return true;
    }
    let text = to_text(&head);
    starts_as_binary(&head) || is_spirv_text(&text) || is_colored_spirv(&text)
}

fn is_spirv_text(text: &str) -> bool {
    assembly::is_assembly(text) || word_list::is_word_list(text)
}

/// Whether this is a text form of SPIR-V with a terminal's colour codes in it. Escape characters inside a string are
/// just data.
fn is_colored_spirv(text: &str) -> bool {
    let has_escapes = text.split('"').step_by(2).any(|code| code.contains('\x1b'));
    has_escapes && is_spirv_text(&anstream::adapter::strip_str(text).to_string())
}

fn decode(bytes: &[u8]) -> Result<Module, Problem> {
    if let Some(to_word) = byte_order(bytes) {
        return decode_binary(bytes, to_word);
    }
    let text = to_text(bytes);
    decode_text(bytes, &text).map_err(|problem| if is_colored_spirv(&text) { colored() } else { problem })
}

fn decode_text(bytes: &[u8], text: &str) -> Result<Module, Problem> {
    if assembly::is_assembly(text) {
        Ok(Module { words: assembly::assemble(text)?, warning: None })
    } else if word_list::is_word_list(text) {
        let bytes = word_list::parse(text)?;
        decode_binary(&bytes, byte_order(&bytes).unwrap_or(u32::from_le_bytes))
    } else {
        Err(foreign::explain(bytes, text))
    }
}

fn colored() -> Problem {
    Problem::refusal("this is SPIR-V text with a terminal's colour codes or other escape sequences in it")
        .hint("write it again without colour, as `spirv-dis --no-color` does, or give the binary module")
}

/// A byte-order mark picks UTF-8 or UTF-16, and is dropped.
fn to_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// How to read the words of a binary module, if `bytes` start as one.
fn byte_order(bytes: &[u8]) -> Option<fn([u8; 4]) -> u32> {
    let first = *bytes.first_chunk()?;
    [u32::from_le_bytes, u32::from_be_bytes].into_iter().find(|read| read(first) == spirv::MAGIC_NUMBER)
}

fn decode_binary(bytes: &[u8], to_word: fn([u8; 4]) -> u32) -> Result<Module, Problem> {
    let (words, rest) = bytes.as_chunks();
    if rest.iter().any(|&byte| byte != 0) {
        let message =
            format!("the module is truncated or damaged: {} bytes are not whole words", bytes.len());
        return Err(Problem::refusal(message).hint(DAMAGED_HINT));
    }
    let warning = (!rest.is_empty()).then(|| Problem::warning("zero padding after the last word is ignored"));
    Ok(Module { words: words.iter().map(|&word| to_word(word)).collect(), warning })
}
