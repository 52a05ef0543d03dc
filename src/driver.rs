//! Runs the steps of one translation, from the header to the finished shader.

use bumpalo::Bump;
use nir::{FunctionId, Shader, Shape, Stage};

use crate::api::{Diagnostic, EntryDeclaration, Error, Limit, Options};
use crate::error::Result;
use crate::function::FunctionTranslator;
use crate::module::{Module, WarningSink};
use crate::words::Header;
use crate::{declarations, finish, flow};

/// The arena starts with this many bytes, and more for each id. That is enough for most modules, which then make one
/// allocation for all tables in it. It saves 2% for small shaders.
const ARENA_BASE: usize = 4096;
const ARENA_BYTES_PER_ID: usize = 88;

pub(crate) fn run(words: &[u32], options: &Options, sink: WarningSink<'_>) -> Result<Shader, Error> {
    let mut at = 0;
    let (header, entry) =
        read_start(words, options, &mut at).map_err(|error| Error::new(error, words, at))?;
    let mut shader = new_shader(words, header, entry.stage, options);
    fill(&mut shader, words, header, entry, options, sink)?;
    Ok(shader)
}

/// Checks the header and chooses the entry point. On an error, `at` is the offset of the offending instruction.
fn read_start<'a>(
    words: &'a [u32],
    options: &Options,
    at: &mut usize,
) -> Result<(Header, EntryDeclaration<'a>)> {
    let header = Header::read(words)?;
    options.check(Limit::ModuleWords, words.len())?;
    options.check(Limit::IdBound, header.bound as usize)?;
    let entry = match options.switches.library {
        true => EntryDeclaration::of_library(words, options),
        false => EntryDeclaration::choose(words, options, at)?,
    };
    Ok((header, entry))
}

/// An empty shader whose tables have room for most modules of this size. Growing them from nothing would add 5% to
/// translating a small shader.
fn new_shader(words: &[u32], header: Header, stage: Stage, options: &Options) -> Shader {
    // These keep each table of a small shader below 1 KiB, which allocators serve from a per-thread cache.
    const TYPES: usize = 24;
    const MEMBERS: usize = 22;
    const IDS_PER_VARIABLE: usize = 5;
    const VARIABLES: (usize, usize) = (16, 128);
    const WORDS_PER_WORD_OF_NAMES: usize = 4;
    const TEXT_WORDS: (usize, usize) = (32, 1024);
    const TEXT_WORDS_WITHOUT_NAMES: usize = 8;

    let variables = (header.dense_ids(words) / IDS_PER_VARIABLE).clamp(VARIABLES.0, VARIABLES.1);
    let text_words = match options.switches.names {
        true => (words.len() / WORDS_PER_WORD_OF_NAMES).clamp(TEXT_WORDS.0, TEXT_WORDS.1),
        false => TEXT_WORDS_WITHOUT_NAMES,
    };
    let mut shader = Shader::with_capacity(stage, variables, TYPES, MEMBERS, text_words);
    shader.set_instruction_limit(options.limit_of(Limit::Instructions));
    shader
}

/// Adds the entry point's function. Its length is not known yet, so its capacity is a guess from the module's.
/// Growing it from nothing would add 6% to translating a small shader.
fn add_main(
    shader: &mut Shader,
    words: &[u32],
    entry: &EntryDeclaration<'_>,
    options: &Options,
) -> FunctionId {
    const WORDS_PER_INSTRUCTION: usize = 4;
    const MAX_GUESS: usize = 3000;
    const SPARE: usize = 32;

    let name = shader.add_packed_text(entry.name.0);
    let instructions = (words.len() / WORDS_PER_INSTRUCTION).min(MAX_GUESS) + SPARE;
    let main = shader.add_function(nir::Function::new(&[]).with_name(name).with_capacity(instructions));
    if !options.switches.library {
        shader.set_entry_point(main);
    }
    main
}

/// Translates the module into an empty shader.
#[inline(never)]
fn fill(
    shader: &mut Shader,
    words: &[u32],
    header: Header,
    entry: EntryDeclaration<'_>,
    options: &Options,
    mut sink: WarningSink<'_>,
) -> Result<(), Error> {
    let main = add_main(shader, words, &entry, options);
    let arena = Bump::with_capacity(ARENA_BASE + header.dense_ids(words) * ARENA_BYTES_PER_ID);
    let lent = sink.as_mut().map(|sink| sink as &mut dyn FnMut(Diagnostic));
    let mut t = FunctionTranslator::new(shader.builder(main), &arena, || {
        Module::new(words, header, &entry, options, &arena, lent)
    });
    translate_module(&mut t, &entry).map_err(|error| Error::new(error, words, t.module.position()))?;
    if t.module.fixups.is_empty() {
        return Ok(());
    }
    let (fixups, mut warnings) = t.module.take_fixups();
    // Dropping the builder hands the last function back to the shader.
    drop(t);
    finish::apply_fixups(shader, &fixups, words, |message, at| warnings.report(&mut sink, message, words, at))
}

fn translate_module(t: &mut FunctionTranslator<'_>, entry: &EntryDeclaration<'_>) -> Result {
    let functions_start = declarations::read(&mut t.module, t.b.shader_mut(), entry)?;
    flow::translate_functions(t, functions_start)?;
    finish::detect_sample_shading(t.b.shader_mut());

    t.module.set_position(0);
    let types = t.b.shader().type_bound();
    ensure!(types < Shape::MAX_TYPES, Limit, "the module needs {types} types, which the IR cannot number");
    Ok(())
}
