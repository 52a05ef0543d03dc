//! One buffer for all of a shader's text.

/// A piece of text that a shader holds. Read it with [`Shader::text`](crate::Shader::text).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(pub(crate) u32);

impl Name {
    /// The empty text.
    pub const NONE: Self = Self(0);
}

/// Texts, each ended by a zero byte. A name is its text's offset plus one.
///
/// Most names are never read, so UTF-8 is checked on reading.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names(Vec<u8>);

impl Names {
    pub(crate) fn reserve(&mut self, bytes: usize) {
        self.0.reserve(bytes);
    }

    #[inline]
    pub(crate) fn add(&mut self, bytes: impl Iterator<Item = u8>) -> Name {
        let Ok(number) = u32::try_from(self.0.len() + 1) else { return Name::NONE };
        self.0.extend(bytes);
        if self.0.len() < number as usize || self.0.last() != Some(&0) {
            self.0.push(0);
        }
        Name(number)
    }

    /// The text up to its end or to its first byte that is not UTF-8.
    pub(crate) fn get(&self, name: Name) -> &str {
        self.prefix(name, usize::MAX)
    }

    /// At most the first `limit` bytes of that text.
    pub(crate) fn prefix(&self, name: Name, limit: usize) -> &str {
        let rest = self.0.get((name.0 as usize).wrapping_sub(1)..).unwrap_or_default();
        let bytes = rest[..limit.min(rest.len())].split(|&byte| byte == 0).next().unwrap_or_default();
        bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }
}
