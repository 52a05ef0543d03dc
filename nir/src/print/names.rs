//! Turns names into labels. Names come from the input, so a label is escaped, cut to a bounded length, and given a
//! number where the name alone is empty or not unique.

use std::collections::{HashMap, HashSet};
use std::fmt::{Display, Write};

use super::code::listed;
use super::show;
use crate::order::Order;
use crate::{FunctionId, Linkage, Name, Shader, Type, VariableId, index};

/// A name is repeated at each use, so a longer one is cut.
const NAME_LIMIT: usize = 160;

/// A shader, and which of its names need a number to tell them apart.
pub(crate) struct Printer<'a> {
    pub(super) shader: &'a Shader,
    pub(super) order: Order,
    /// By the number of the variable.
    ambiguous_variables: Vec<bool>,
    ambiguous_functions: Vec<bool>,
    /// For each struct, by the position of the member.
    ambiguous_members: HashMap<Type, Vec<bool>>,
    /// The number of each text that is too long for a label but must not be cut: a format string or a linked symbol.
    pub(super) long_texts: HashMap<Name, usize>,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(shader: &'a Shader) -> Self {
        let order = Order::new(shader);
        let variables = order.variables.iter().map(|&id| shader.variable(id).name);
        let functions = shader.functions.iter().map(|function| function.name);
        let members = |ty| (ty, ambiguous(shader, shader.members(ty).map(|member| member.name)));
        Self {
            shader,
            ambiguous_members: shader.declared_types().map(members).collect(),
            long_texts: long_texts(shader),
            ambiguous_variables: ambiguous(shader, variables),
            ambiguous_functions: ambiguous(shader, functions),
            order,
        }
    }

    pub(crate) fn variable_label(&self, id: VariableId) -> impl Display + 'a {
        let name = self.shader.get_variable(id).map_or(Name::NONE, |variable| variable.name);
        let unlisted = self.order.variables.len() + id.index();
        let number = self.order.variable_number(id).map_or(unlisted, |number| number as usize);
        label(self.shader, name, number_if(&self.ambiguous_variables, number))
    }

    pub(crate) fn function_label(&self, id: FunctionId) -> impl Display + 'a {
        let name = self.shader.functions.get(id.index()).map_or(Name::NONE, |function| function.name);
        label(self.shader, name, number_if(&self.ambiguous_functions, id.index()))
    }

    pub(super) fn member_label(&self, ty: Type, position: u32) -> impl Display + 'a {
        let name = self.shader.member(ty, position).map_or(Name::NONE, |member| member.name);
        let ambiguous = self.ambiguous_members.get(&ty).map_or(&[][..], Vec::as_slice);
        label(self.shader, name, number_if(ambiguous, position as usize))
    }
}

/// Numbers the format strings and the symbols that [`short_text`] would cut, in the order of their first use.
fn long_texts(shader: &Shader) -> HashMap<Name, usize> {
    /// Enough for the whole of a character that starts at the limit.
    const LONGEST_CHAR: usize = 4;
    let (mut numbers, mut by_text) = (HashMap::new(), HashMap::new());
    for function in shader.function_ids().map(|id| shader.function(id)) {
        let body = function.body();
        let symbol = (function.linkage() != Linkage::Internal).then_some(function.name());
        let formats = listed(body).filter_map(|instr| body.as_intrinsic(instr)?.get(index::Format));
        for name in symbol.into_iter().chain(formats) {
            if shader.names.prefix(name, NAME_LIMIT + LONGEST_CHAR).len() > NAME_LIMIT {
                let next = by_text.len();
                numbers.entry(name).or_insert_with(|| *by_text.entry(shader.text(name)).or_insert(next));
            }
        }
    }
    numbers
}

fn number_if(ambiguous: &[bool], index: usize) -> Option<usize> {
    (ambiguous.get(index) != Some(&false)).then_some(index)
}

/// Whether each name is empty or repeats an earlier one.
fn ambiguous(shader: &Shader, names: impl Iterator<Item = Name>) -> Vec<bool> {
    let mut seen = HashSet::from([""]);
    names.map(|name| !seen.insert(short_text(shader, name))).collect()
}

/// A name, cut at [`NAME_LIMIT`] bytes.
pub(super) fn short_text(shader: &Shader, name: Name) -> &str {
    shader.names.prefix(name, NAME_LIMIT)
}

/// The same for a text that the shader does not hold as a name.
pub(super) fn cut(text: &str) -> &str {
    text.as_bytes()[..text.len().min(NAME_LIMIT)].utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

/// `name`, `name#7` or `#7`. A name that is no plain word is quoted and escaped.
pub(super) fn label(shader: &Shader, name: Name, number: Option<usize>) -> impl Display {
    let text = short_text(shader, name);
    show(move |f| {
        write!(f, "{}", word(text))?;
        number.map_or(Ok(()), |number| write!(f, "#{number}"))
    })
}

/// A text as it is if it is a plain word, and else quoted and escaped.
pub(super) fn word(text: &str) -> impl Display {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
    show(move |f| if is_plain { f.write_str(text) } else { write!(f, "{text:?}") })
}

/// A text on one line, without the characters that a terminal acts on.
pub(super) fn comment(text: &str) -> impl Display {
    show(move |f| {
        for c in text.chars() {
            match c {
                '"' | '\'' | '\\' => f.write_char(c)?,
                _ => write!(f, "{}", c.escape_debug())?,
            }
        }
        Ok(())
    })
}
