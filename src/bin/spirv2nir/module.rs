//! The state that the entry points of one module share: its disassembly, its index for slicing, and a budget of work.

use std::cell::{Cell, OnceCell};

use spirv2nir::nir::Shader;
use spirv2nir::{Diagnostic, Error, Limit, Options};

use crate::diagnose;
use crate::listing::Listing;
use crate::problem::Problem;
use crate::slice::Slicer;

/// The translations of one module may together read this many times the words of [`Limit::ModuleWords`].
const READS_OF_THE_LIMIT: u64 = 64;

/// The output of one module, which is held in memory, may have this many bytes for each word of that limit.
const OUTPUT_BYTES_PER_WORD: u64 = 16;

/// The outcome of a translation, and its warnings.
pub type Translation = (Result<Shader, Error>, Vec<Diagnostic>);

pub struct Module<'a> {
    words: &'a [u32],
    slicer: Option<Slicer<'a>>,
    /// Whether a translation has accepted the declarations of the whole module, which no slice checks.
    is_accepted: Cell<bool>,
    listing: OnceCell<Listing<'a>>,
    max_words: u32,
    words_read: Cell<u64>,
}

impl<'a> Module<'a> {
    /// With `is_sliced`, the translation of an entry point reads only what it reaches.
    pub fn new(words: &'a [u32], max_words: u32, is_sliced: bool) -> Self {
        let slicer = is_sliced.then(|| Slicer::new(words)).flatten();
        Module {
            words,
            slicer,
            is_accepted: Cell::new(false),
            listing: OnceCell::new(),
            max_words,
            words_read: Cell::new(0),
        }
    }

    pub fn listing(&self) -> &Listing<'a> {
        self.listing.get_or_init(|| Listing::new(self.words))
    }

    /// Translates an entry point, or a library. A slice has other byte offsets than the module, so an error comes from
    /// the whole module, and with `shows_warnings` so do the warnings.
    pub fn translate(&self, entry: Option<&str>, options: &Options, shows_warnings: bool) -> Translation {
        let slice = self
            .slicer
            .as_ref()
            .filter(|_| self.is_accepted.get())
            .zip(entry)
            .and_then(|(slicer, name)| slicer.slice(name));
        match slice.map(|slice| self.read(&slice, options)) {
            Some((Ok(shader), warnings)) if warnings.is_empty() || !shows_warnings => (Ok(shader), warnings),
            _ => self.read(self.words, options),
        }
    }

    fn read(&self, words: &[u32], options: &Options) -> Translation {
        self.words_read.set(self.words_read.get() + words.len() as u64);
        let mut warnings = Vec::new();
        let result =
            spirv2nir::translate_with_warnings(words, options, &mut |warning| warnings.push(warning));
        self.is_accepted.set(self.is_accepted.get() || result.is_ok());
        (result, warnings)
    }

    /// Fails if translating the `left` remaining entry points would exceed the budget. Each entry point reads and prints
    /// all shared declarations, so time and memory can be quadratic in the module's size. `held_bytes` is the output so far.
    pub fn check_work(&self, left: usize, held_bytes: usize) -> Result<(), Problem> {
        let (limit, max_words) = (Limit::ModuleWords, u64::from(self.max_words));
        let shared_words = self.slicer.as_ref().map_or(self.words.len(), Slicer::shared_words);
        let words = self.words_read.get() + shared_words as u64 * left as u64;
        let max_bytes = max_words.max(limit.default_value().into()) * OUTPUT_BYTES_PER_WORD;
        let why = if words > max_words * READS_OF_THE_LIMIT {
            format!("all would read over {READS_OF_THE_LIMIT} times the limit on {limit} ({max_words})")
        } else if held_bytes as u64 > max_bytes {
            format!("the output has passed the {max_bytes} bytes that the limit on {limit} allows")
        } else {
            return Ok(());
        };
        let hint = format!("choose fewer with -s and -e; {}", diagnose::limit_hint(Some(limit)));
        Err(Problem::refusal(format!("{left} entry points are left out: {why}")).hint(hint))
    }
}
