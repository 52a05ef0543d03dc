//! The printer, which writes a shader in the manner of Mesa's `nir_print`, or its control flow for Graphviz.
//!
//! `declarations` writes the head of a listing, `code` the blocks of a function and `instr` each line in them. `names`,
//! `types` and `constants` spell what those mention.
//!
//! The text is for people and may change. It keeps four properties:
//!
//! - It shows all that decides what the shader does. The test kit parses it back, so a new fact needs a change there too.
//! - Its length is linear in the size of the shader. So long names are cut, indentation is capped, and whatever is deep
//!   or shared is declared once and then named by a number.
//! - Equal shaders print the same, because all numbers come from the canonical [order](crate::order) and not from handles.
//! - Invalid IR prints too, because validation errors quote it.

mod code;
mod constants;
mod declarations;
mod dot;
mod instr;
mod names;
mod types;

use std::fmt::{self, Display, Formatter};

pub(crate) use code::listed;
pub(crate) use names::Printer;

use crate::{Body, Instr, Shader};

/// Gives the comment, if any, for an instruction of a body.
type Annotate<'a> = &'a dyn Fn(&Body, Instr) -> Option<String>;

impl Display for Shader {
    /// Writes the shader in the manner of Mesa's `nir_print`.
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Printer::new(self).write_shader(f, &|_, _| None)
    }
}

/// Printing. The text is for people, and may change.
impl Shader {
    /// The printed shader, with a comment after each instruction for which `annotate` gives one.
    /// [`Body::location`] tells where an instruction came from. Control characters are escaped.
    pub fn display_annotated<'a>(
        &'a self,
        annotate: impl Fn(&Body, Instr) -> Option<String> + 'a,
    ) -> impl Display + 'a {
        show(move |f| Printer::new(self).write_shader(f, &annotate))
    }

    /// The control-flow graph of each function, with its code, in Graphviz's DOT language.
    pub fn display_dot(&self) -> impl Display + '_ {
        show(|f| Printer::new(self).write_dot(f))
    }
}

/// Makes a `Display` of a closure, so that the parts of a line can be nested without allocating strings.
pub(crate) fn show(write: impl Fn(&mut Formatter<'_>) -> fmt::Result) -> impl Display {
    struct Show<Write>(Write);

    impl<Write: Fn(&mut Formatter<'_>) -> fmt::Result> Display for Show<Write> {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            (self.0)(f)
        }
    }

    Show(write)
}

/// Writes items with a separator between them.
fn join(f: &mut Formatter<'_>, separator: &str, items: impl IntoIterator<Item: Display>) -> fmt::Result {
    for (position, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if position == 0 { "" } else { separator })?;
    }
    Ok(())
}

/// Writes the names of flags as `coherent|volatile`, or `none`.
pub(crate) fn write_flags(f: &mut Formatter<'_>, names: &mut dyn Iterator<Item = &str>) -> fmt::Result {
    let Some(first) = names.next() else { return f.write_str("none") };
    join(f, "|", [first].into_iter().chain(names).map(str::to_ascii_lowercase))
}

/// Named flags as words, each with a space after it.
fn flag_words<T>(flags: impl Iterator<Item = (&'static str, T)> + Clone) -> impl Display {
    show(move |f| {
        for (name, _) in flags.clone() {
            write!(f, "{} ", name.to_ascii_lowercase())?;
        }
        Ok(())
    })
}
