//! What the caller chooses about the output.

/// The choices of [`emit`](crate::emit).
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) version: (u8, u8),
    pub(crate) entry_point: String,
}

impl Options {
    /// SPIR-V 1.6, with an entry point called `main`.
    pub fn new() -> Self {
        Self { version: (1, 6), entry_point: "main".into() }
    }

    /// Sets the SPIR-V version, from 1.0 to 1.6. What is not core in it is declared as an extension. A shader
    /// that needs a later version gets the earliest one that can express it.
    #[must_use]
    pub fn spirv_version(self, major: u8, minor: u8) -> Self {
        Self { version: (major, minor).clamp((1, 0), (1, 6)), ..self }
    }

    /// Sets the name of the entry point.
    #[must_use]
    pub fn entry_point(self, name: impl AsRef<str>) -> Self {
        Self { entry_point: name.as_ref().into(), ..self }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}
