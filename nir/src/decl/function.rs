//! Functions.

use super::{Hint, Name};
use crate::{Body, Shape};

handle! {
    /// A function of a shader.
    pub struct FunctionId;
}

numbered_enum! {
    /// Whether other shaders can see or must supply a function.
    pub enum Linkage {
        Internal = 0 "internal",
        Export = 1 "export",
        /// A library supplies the body.
        Import = 2 "import",
    }
}

/// A function. It returns nothing: a caller that wants a result passes a deref of a local first.
#[derive(Clone, Debug)]
pub struct Function {
    pub(crate) name: Name,
    pub(crate) linkage: Linkage,
    pub(crate) hint: Hint,
    pub(crate) params: Box<[Shape]>,
    pub(crate) body: Body,
}

impl Function {
    /// An internal function with these parameters, no name and an empty body.
    #[inline]
    pub fn new(params: &[Shape]) -> Self {
        Self {
            name: Name::NONE,
            linkage: Linkage::Internal,
            hint: Hint::None,
            params: params.into(),
            body: Body::default(),
        }
    }

    /// The function with another name.
    #[inline]
    #[must_use]
    pub fn with_name(self, name: Name) -> Self {
        Self { name, ..self }
    }

    /// The function with another linkage.
    #[must_use]
    pub fn with_linkage(self, linkage: Linkage) -> Self {
        Self { linkage, ..self }
    }

    /// The function with another [`hint`](Self::hint).
    #[inline]
    #[must_use]
    pub fn with_hint(self, hint: Hint) -> Self {
        Self { hint, ..self }
    }

    /// Whether its calls should be inlined, for a back end that has calls. The pipeline `ssa` inlines all.
    pub fn hint(&self) -> Hint {
        self.hint
    }

    /// The name, which is the symbol of an import or an export.
    pub fn name(&self) -> Name {
        self.name
    }

    /// The linkage.
    pub fn linkage(&self) -> Linkage {
        self.linkage
    }

    /// The shapes of the parameters.
    pub fn params(&self) -> impl ExactSizeIterator<Item = Shape> + Clone + '_ {
        self.params.iter().copied()
    }

    /// The code. It is empty for an import, and while a [`Builder`](crate::Builder) holds it.
    pub fn body(&self) -> &Body {
        &self.body
    }
}
