//! A parser for the IR's printed form, so that a test can state its input as text.
//!
//! The text is no published format, which is why the parser lives in the test kit. It looks up every op, flag and
//! enum by name in `nir`'s tables, so a new op needs no change here.
//!
//! It reads a shader in two passes, because code may name a function or a variable that is declared later:
//!
//! 1. `declarations` reads everything but the instructions, and sets aside the lines of each function.
//! 2. `function` builds each function's control flow, and `instr` its instructions.
//!
//! The result is then validated. `scanner` supplies the tokens, `types` and `constants` read what both passes meet.

mod constants;
mod declarations;
mod function;
mod indices;
mod instr;
mod scanner;
#[cfg(test)]
mod tests;
mod types;

use std::{error, fmt};

use nir::{Body, DerefKind, Instr, InstrKind, Shader, index};

/// Parses and validates a shader in the form that `Display` prints.
///
/// Text that is written by hand may leave out whatever can be inferred. `docs/contributing.md` lists the shorthands.
///
/// ```text
/// decl_var shader_out uint out (location=0)
/// impl f (32 %x, 1 %c) {
///     if %c {
///         %double = imul %x, 2
///     }
///     %result = phi %double, %x
///     @store_deref (&out, %result)
/// }
/// ```
///
/// The printed form does not hold source locations, the instruction limit, or the rows of a driver's own intrinsics. So
/// the first two get their defaults, and a declared intrinsic is an error.
///
/// # Errors
/// If the text has a syntax error, or the shader is not valid.
pub fn parse_ir(text: &str) -> Result<Shader, ParseError> {
    let (mut shader, symbols, bodies) = declarations::parse(text)?;
    let mut line_tables = Vec::new();
    for body in &bodies {
        line_tables.push((body.function, function::parse(&mut shader, &symbols, body)?));
    }
    if let Err(invalid) = shader.validate() {
        let table = line_tables.iter().find(|(function, _)| Some(*function) == invalid.function());
        let line = table.zip(invalid.instr()).and_then(|((_, table), instr)| table.line_of(instr));
        return Err(ParseError { line, message: format!("the IR is not valid: {invalid}") });
    }
    Ok(shader)
}

/// Checks that a shader's text parses to a valid shader with the same text and the same instructions.
///
/// # Errors
/// A description of the first line that does not parse or comes back changed.
pub fn check_print_and_parse(shader: &Shader) -> Result<(), String> {
    let text = shader.to_string();
    let parsed = parse_ir(&text).map_err(|error| {
        let quoted = error.line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
        format!("the printed IR does not parse: {error}\n{quoted}")
    })?;
    let again = parsed.to_string();
    if again != text {
        let (old, new) = text.lines().zip(again.lines()).find(|(old, new)| old != new).unwrap_or_default();
        return Err(format!("the parsed IR prints differently\nbefore: {old}\nafter:  {new}"));
    }
    // A fact that the printer drops leaves the text the same, so compare what it abbreviates.
    for function in shader.function_ids() {
        let (old, new) = (shader.function(function).body(), parsed.function(function).body());
        for (before, after) in old.instrs().zip(new.instrs()) {
            let (before, after) =
                (abbreviated_facts(shader, old, before), abbreviated_facts(&parsed, new, after));
            if before != after {
                return Err(format!("the printed IR loses a fact\nbefore: {before}\nafter:  {after}"));
            }
        }
    }
    Ok(())
}

/// What the printer does not always spell out of an instruction: an image type, a format string or a member's position.
fn abbreviated_facts(shader: &Shader, body: &Body, instr: Instr) -> String {
    match body.kind(instr) {
        InstrKind::Tex => format!("{:?}", body.as_tex(instr).map(|tex| (tex.image(), tex.component()))),
        InstrKind::Intrinsic(intrinsic) => {
            let format = intrinsic.get(index::Format).map(|name| shader.text(name));
            format!("{:?} {format:?}", intrinsic.get(index::Image))
        }
        InstrKind::Deref(deref) => match deref.kind() {
            DerefKind::Struct(_, member) => format!("member {member}"),
            _ => String::new(),
        },
        _ => String::new(),
    }
}

/// Why a text is no valid shader.
#[derive(Clone, PartialEq, Eq)]
pub struct ParseError {
    line: Option<usize>,
    message: String,
}

impl ParseError {
    /// The number of the line, from 1. A validation error that concerns no single instruction has none.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.message)
    }
}

/// The same as `Display`, so that `unwrap` shows a readable message.
impl fmt::Debug for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl error::Error for ParseError {}

type Parsed<T = ()> = Result<T, ParseError>;
