//! The state of one translation, and its steps from header to finished shader.

use std::mem::take;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use nir::{Builder, Function, Shader, Value};

use crate::api::EntryDeclaration;
use crate::declarations::{Decoration, Module};
use crate::fault::{Fault, Result};
use crate::fixups::Fixups;
use crate::flow::{Flow, Functions};
use crate::kernel::Kernel;
use crate::values::{Ids, Trees, Types};
use crate::warnings::{WarningSink, Warnings};
use crate::words::{Header, Inst};
use crate::{Diagnostic, Error, Limit, Options};

/// Everything that handlers share. Its tables live in one arena, and none of them outlives the call.
///
/// The two fields that every handler uses come first, where shorter machine instructions reach them.
#[repr(C)]
pub(crate) struct Translator<'a> {
    pub(crate) b: Builder<'a>,
    pub(crate) ids: Ids<'a>,
    pub(crate) words: &'a [u32],
    /// The word offset of the instruction that is being translated, or 0. A fault is placed there.
    pub(crate) at: usize,
    pub(crate) options: &'a Options,
    pub(crate) arena: &'a Bump,
    pub(crate) module: Module<'a>,
    pub(crate) types: Types<'a>,
    pub(crate) trees: Trees<'a>,
    pub(crate) decorations: BumpVec<'a, Decoration<'a>>,
    pub(crate) functions: Functions<'a>,
    pub(crate) flow: Flow<'a>,
    /// Made when it is first needed, so that a shader pays nothing for it.
    pub(crate) kernel: Option<Box<Kernel>>,
    /// A stack of the leaves of aggregates that are being taken apart.
    pub(crate) leaves: BumpVec<'a, Value>,
    /// What is left of [`Limit::Expansion`].
    budget: u32,
    pub(crate) fixups: Fixups,
    sink: WarningSink<'a>,
    warnings: Warnings,
}

#[inline(always)]
pub(crate) fn run(words: &[u32], options: &Options, sink: WarningSink<'_>) -> Result<Shader, Error> {
    let mut at = 0;
    let (header, entry) =
        read_start(words, options, &mut at).map_err(|fault| Error::new(fault, words, at))?;
    // Room for most shaders. Where it is enough, each table stays below the 1 KiB that allocators keep at hand.
    let (variables, types, members) = ((header.dense_ids(words) / 5).clamp(16, 128), 24, 22);
    let text_words = if options.switches.names { (words.len() / 4).clamp(32, 1024) } else { 8 };
    let mut shader = Shader::with_capacity(entry.stage, variables, types, members, text_words);
    fill(&mut shader, words, header, entry, options, sink)?;
    Ok(shader)
}

/// Checks the header and chooses the entry point, keeping `at` where a fault lies.
#[inline(always)]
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

/// Translates into an empty shader.
#[inline(never)]
fn fill(
    shader: &mut Shader,
    words: &[u32],
    header: Header,
    entry: EntryDeclaration<'_>,
    options: &Options,
    mut sink: WarningSink<'_>,
) -> Result<(), Error> {
    shader.set_instruction_limit(options.limit_of(Limit::Instructions));
    let name = shader.add_packed_text(entry.name.0);
    // A guess that is seldom too small. Much unused room is given back.
    let instructions = (words.len() / 4).min(3000) + 32;
    let main = shader.add_function(Function::new(&[]).with_name(name).with_capacity(instructions));
    if !options.switches.library {
        shader.set_entry_point(main);
    }

    let arena = Bump::with_capacity(4096 + header.dense_ids(words) * 88);
    let lent = sink.as_mut().map(|sink| sink as &mut dyn FnMut(Diagnostic));
    let mut translator = Translator::new(words, header, options, &arena, shader.builder(main), lent);
    translator.translate_entry_point(entry).map_err(|fault| Error::new(fault, words, translator.at))?;
    if translator.fixups.is_empty() {
        return Ok(());
    }
    let (fixups, mut warnings) = (take(&mut translator.fixups), take(&mut translator.warnings));
    // Dropping the builder hands the last function back to the shader.
    drop(translator);
    fixups.apply(shader, words, |message, at| warnings.report(&mut sink, message, words, at))
}

impl<'a> Translator<'a> {
    #[inline(always)]
    fn new(
        words: &'a [u32],
        header: Header,
        options: &'a Options,
        arena: &'a Bump,
        b: Builder<'a>,
        sink: WarningSink<'a>,
    ) -> Self {
        let ids = header.dense_ids(words);
        let budget = (options.limit_of(Limit::Expansion) as usize + 16 * words.len()).min(1 << 28) as u32;
        Self {
            words,
            at: 0,
            options,
            arena,
            b,
            module: Module::new(header, options, arena),
            ids: Ids::new(header.bound, ids, arena),
            types: Types::new(ids, arena),
            trees: Trees::new(ids, arena),
            decorations: BumpVec::with_capacity_in(32 + ids / 8, arena),
            functions: Functions::new(arena),
            flow: Flow::new(arena),
            kernel: None,
            leaves: BumpVec::with_capacity_in(16, arena),
            budget,
            fixups: Fixups::default(),
            sink,
            warnings: Warnings::default(),
        }
    }

    #[inline(never)]
    fn translate_entry_point(&mut self, entry: EntryDeclaration<'a>) -> Result {
        let functions_start = self.read_declarations(entry)?;

        if self.options.switches.library {
            self.translate_exported_functions(functions_start)?;
        } else {
            self.translate_reachable_functions(functions_start, entry.function)?;
        }
        if self.b.shader().stage() == nir::Stage::Fragment {
            self.detect_sample_shading();
            self.stop_loops_after_discards()?;
        }
        self.at = 0;
        let types = self.b.shader().type_bound();
        ensure!(
            types < nir::Shape::MAX_TYPES,
            Limit,
            "the module needs {types} types, which the IR cannot number"
        );
        Ok(())
    }

    /// Reads the instruction at a word offset, and makes it the one that faults are placed at.
    #[inline(always)]
    pub(crate) fn go_to(&mut self, offset: usize) -> Result<Inst<'a>> {
        self.at = offset;
        Inst::at(self.words, offset)
    }

    /// Counts work that a number in the module asks for against [`Limit::Expansion`].
    #[inline]
    pub(crate) fn spend(&mut self, parts: u32) -> Result {
        let exceeded = || Fault::limit(Limit::Expansion, self.options.limit_of(Limit::Expansion));
        self.budget = self.budget.checked_sub(parts).ok_or_else(exceeded)?;
        Ok(())
    }

    /// Reports a fault of the current instruction that is tolerated, once for each message.
    #[cold]
    pub(crate) fn warn(&mut self, message: &'static str) {
        self.warnings.report(&mut self.sink, message, self.words, self.at);
    }
}
