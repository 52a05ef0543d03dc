//! Giving a shader's imports their bodies from libraries.
//!
//! Only what the imports reach is copied, so the time is linear in that and in the number of exports.

mod declarations;

use std::collections::{BTreeMap, HashMap};

use self::declarations::Copier;
use super::{Error, ErrorKind};
use crate::index::Kind;
use crate::{Body, Function, FunctionId, Instr, Linkage, Name, Shader, Stage, Type};

/// A function of the library at an index.
type Source = (usize, FunctionId);

struct Linker<'a> {
    shader: Shader,
    libraries: Vec<Copier<'a>>,
    /// The first export of each name.
    exports: HashMap<&'a str, Source>,
    copies: BTreeMap<Source, FunctionId>,
    /// Functions that still need their bodies.
    pending: Vec<(FunctionId, Source)>,
    copied_instructions: usize,
}

/// Leaves the shader as it is on failure.
pub(super) fn run(shader: &mut Shader, libraries: &[&Shader]) -> Result<bool, Error> {
    let imports = shader.function_ids().filter(|&id| shader.function(id).linkage == Linkage::Import);
    let imports: Vec<FunctionId> = imports.collect();
    if imports.is_empty() {
        return Ok(false);
    }
    let mut linker = Linker::new(shader, libraries)?;
    for import in imports {
        linker.resolve_own(import, shader.text(shader.function(import).name))?;
    }
    while let Some((target, source)) = linker.pending.pop() {
        linker.copy_body(target, source)?;
    }
    linker
        .shader
        .validate()
        .map_err(|error| refusal(format!("the libraries do not fit the shader: {error}")))?;
    *shader = linker.shader;
    Ok(true)
}

/// The error for an import that nothing supplies.
pub(super) fn unresolved(name: &str) -> Error {
    refusal(format!("no library exports the function {}", describe(name)))
}

/// A symbol, after the plain name in it if it is mangled as libclc's are.
fn describe(symbol: &str) -> String {
    let plain = symbol.strip_prefix("_Z").and_then(|rest| {
        let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        rest.get(..length.parse().ok()?)
    });
    plain.map_or_else(|| format!("{symbol:?}"), |plain| format!("{plain:?} ({symbol:?})"))
}

fn refusal(message: String) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}

impl<'a> Linker<'a> {
    fn new(shader: &Shader, libraries: &[&'a Shader]) -> Result<Self, Error> {
        let addressing =
            |shader: &Shader| (shader.stage() == Stage::Kernel, shader.properties().pointer_bits);
        let mut exports = HashMap::new();
        for (index, library) in libraries.iter().enumerate() {
            if addressing(library) != addressing(shader) {
                return Err(refusal("a library's addressing model is not the shader's".into()));
            }
            for id in library.function_ids().filter(|&id| library.function(id).linkage == Linkage::Export) {
                exports.entry(library.text(library.function(id).name)).or_insert((index, id));
            }
        }
        Ok(Self {
            shader: shader.clone(),
            libraries: libraries.iter().map(|library| Copier::new(library)).collect(),
            exports,
            copies: BTreeMap::new(),
            pending: Vec::new(),
            copied_instructions: 0,
        })
    }

    /// The export of a name, if its parameters are those of `import`, a function of the shader.
    fn find_export(&mut self, name: &str, import: &Function) -> Result<Source, Error> {
        let (library, id) = *self.exports.get(name).ok_or_else(|| unresolved(name))?;
        let copier = &mut self.libraries[library];
        let params = &copier.library.function(id).params;
        let mut pairs = params.iter().zip(&import.params);
        if params.len() != import.params.len()
            || !pairs.all(|(&theirs, &ours)| copier.unify(&self.shader, theirs, ours))
        {
            return Err(refusal(format!(
                "the library's {} has other parameters than the import",
                describe(name)
            )));
        }
        Ok((library, id))
    }

    fn resolve_own(&mut self, import: FunctionId, name: &str) -> Result<(), Error> {
        let source = self.find_export(name, &self.shader.function(import).clone())?;
        self.shader.functions[import.index()].linkage = Linkage::Internal;
        self.copies.entry(source).or_insert(import);
        self.pending.push((import, source));
        Ok(())
    }

    /// The shader's function for one that a library calls.
    fn callee(&mut self, mut source: Source) -> Result<FunctionId, Error> {
        if let Some(&copy) = self.copies.get(&source) {
            return Ok(copy);
        }
        let (called, copier) = (source, &mut self.libraries[source.0]);
        let (library, original) = (copier.library, copier.library.function(source.1));
        let params: Vec<_> = original.params().map(|shape| copier.shape(&mut self.shader, shape)).collect();
        let declared = Function::new(&params)
            .with_hint(original.hint)
            .with_name(copier.name(&mut self.shader, original.name));
        if original.linkage == Linkage::Import {
            source = self.find_export(library.text(original.name), &declared)?;
        }
        let copy = *self.copies.entry(source).or_insert_with(|| {
            let copy = self.shader.add_function(declared);
            self.pending.push((copy, source));
            copy
        });
        self.copies.insert(called, copy);
        Ok(copy)
    }

    fn copy_body(&mut self, target: FunctionId, (library, id): Source) -> Result<(), Error> {
        let mut body = self.libraries[library].library.function(id).body.clone();
        self.copied_instructions += body.bound();
        let limit = self.shader.instruction_limit();
        if self.copied_instructions > limit as usize {
            let message = format!("linking would pass the instruction limit of {limit}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.libraries[library].start_function();
        for instr in body.handles() {
            self.rename(library, &mut body, instr)?;
        }
        for location in body.locations_mut() {
            // An offset in the library's module would be taken for one in the shader's.
            *location = location
                .with_file(self.libraries[library].name(&mut self.shader, location.file))
                .with_input_offset(0);
        }
        self.libraries[library].copy_initializers(&mut self.shader);
        self.shader.functions[target.index()].body = body;
        Ok(())
    }

    /// Makes an instruction name the shader's declarations in place of the library's.
    fn rename(&mut self, library: usize, body: &mut Body, instr: Instr) -> Result<(), Error> {
        let (copier, shader) = (&mut self.libraries[library], &mut self.shader);
        body.set_shape(instr, copier.shape(shader, body.at(instr).shape()));
        if let Some(variable) = body.at(instr).variable() {
            body.set_variable(instr, copier.variable(shader, variable));
        } else if let Some(call) = body.as_call(instr) {
            body.set_callee(instr, self.callee((library, call.callee()))?);
        } else if let Some(intrinsic) = body.as_intrinsic(instr) {
            let info = intrinsic
                .op()
                .info()
                .ok_or_else(|| refusal("a library declares an intrinsic of its own".into()))?;
            let renamed = info.indices().zip(intrinsic.index_words()).filter_map(|(kind, word)| match kind {
                Kind::Type => Some((kind, copier.ty(shader, Type(word)).0)),
                Kind::Format => Some((kind, copier.name(shader, Name(word)).0)),
                _ => None,
            });
            for (kind, word) in renamed.collect::<Vec<_>>() {
                body.set_index_word(instr, kind, word);
            }
        }
        Ok(())
    }
}
