//! Turns a file, in any form that people keep SPIR-V in, into words.

mod assembly;
mod foreign;
mod search;
mod word_list;

pub use search::{Input, collect};

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::problem::Problem;

/// Stops an endless stream. No form of a module that the frontend admits comes near it.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// How much of a file decides what it is.
const HEAD_BYTES: u64 = 1 << 16;

/// What to do about a binary whose bytes were changed on the way.
pub const DAMAGED_HINT: &str =
    "copy or dump it again in binary mode; converting line ends, as Git may, damages a module";

/// A decoded file.
pub struct Module {
    pub words: Vec<u32>,
    pub warning: Option<Problem>,
}

/// Reads and decodes the file at `path`, or standard input for `-`.
pub fn read(path: &Path) -> Result<Module, Problem> {
    let bytes =
        if path == Path::new("-") { read_all(io::stdin()) } else { File::open(path).and_then(read_all) };
    decode(&bytes.map_err(|error| Problem::refusal(format!("cannot read it: {error}")))?)
}

fn read_all(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if source.take(MAX_FILE_BYTES).read_to_end(&mut bytes)? as u64 == MAX_FILE_BYTES {
        return Err(io::Error::other("it is 1 GiB or longer"));
    }
    Ok(bytes)
}

/// Whether the file starts as some form of SPIR-V does. One that cannot be read may be, and gets its error later.
pub fn may_be_spirv(path: &Path) -> bool {
    let mut head = Vec::new();
    if File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_err() {
        return true;
    }
    let text = to_text(&head);
    byte_order(&head).is_some() || assembly::is_assembly(&text) || word_list::is_word_list(&text)
}

fn decode(bytes: &[u8]) -> Result<Module, Problem> {
    if let Some(to_word) = byte_order(bytes) {
        return decode_binary(bytes, to_word);
    }
    let text = to_text(bytes);
    if assembly::is_assembly(&text) {
        Ok(Module { words: assembly::assemble(&text)?, warning: None })
    } else if word_list::is_word_list(&text) {
        let bytes = word_list::parse(&text)?;
        decode_binary(&bytes, byte_order(&bytes).unwrap_or(u32::from_le_bytes))
    } else {
        Err(foreign::explain(bytes, &text))
    }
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
