//! What the validator reports.

use std::{error, fmt};

use super::Rules;
use crate::print::Printer;
use crate::{FunctionId, Instr};

/// A broken rule of the IR. It displays as one line that quotes the instruction as the printer shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValidationError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    place: String,
    function: Option<FunctionId>,
    instr: Option<Instr>,
}

impl ValidationError {
    /// What is wrong, without the place. The wording may change.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The function that breaks the rule, unless a declaration does.
    pub fn function(&self) -> Option<FunctionId> {
        self.0.function
    }

    /// The instruction that breaks the rule, if there is one.
    pub fn instr(&self) -> Option<Instr> {
        self.0.instr
    }

    #[cold]
    #[inline(never)]
    pub(super) fn new(message: fmt::Arguments<'_>) -> Self {
        Self(Box::new(Details {
            message: message.to_string(),
            place: String::new(),
            function: None,
            instr: None,
        }))
    }

    #[cold]
    pub(super) fn at(mut self, instr: Instr) -> Self {
        self.0.instr = Some(instr);
        self
    }

    #[cold]
    pub(super) fn in_declaration(mut self, place: fmt::Arguments<'_>) -> Self {
        self.0.place = place.to_string();
        self
    }

    #[cold]
    pub(super) fn placed(mut self, Rules { shader, function, body }: Rules<'_>) -> Self {
        let printer = Printer::new(shader);
        self.0.function = Some(function);
        self.0.place = format!("function {}", printer.function_label(function));
        if let Some(instr) = self.0.instr {
            self.0.place += &format!(", at `{}`", printer.code(body).line(instr));
        }
        self
    }
}

impl fmt::Display for ValidationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid IR in {}: {}", self.0.place, self.0.message)
    }
}

impl error::Error for ValidationError {}
