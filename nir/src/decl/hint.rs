//! What a shader's author asks the optimiser to do with a loop, an if or a function.

use std::fmt::{self, Display};

numbered_enum! {
    /// Whether a loop should be unrolled, an if flattened, or a function inlined. It never changes a result. The
    /// numbers are those of the two lowest bits of SPIR-V's loop, selection and function controls.
    #[derive(Default)]
    pub enum Hint {
        /// The optimiser decides.
        #[default]
        None = 0 "none",
        /// Do it if possible.
        Prefer = 1 "prefer",
        /// Keep the construct.
        Avoid = 2 "avoid",
    }
}

impl Hint {
    /// Prints ` (unroll)` or ` (dont_unroll)` for the verb `unroll`, or nothing.
    pub(crate) fn suffix(self, verb: &str) -> impl Display {
        crate::print::show(move |f: &mut fmt::Formatter<'_>| match self {
            Self::None => Ok(()),
            Self::Prefer => write!(f, " ({verb})"),
            Self::Avoid => write!(f, " (dont_{verb})"),
        })
    }
}
