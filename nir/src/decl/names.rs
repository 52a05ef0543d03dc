//! One buffer for all of a shader's text.

/// A piece of text that a shader holds. Read it with [`Shader::text`](crate::Shader::text).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(pub(crate) u32);

impl Name {
    /// The empty text.
    pub const NONE: Self = Self(0);
}

/// Texts, each padded to whole words with at least one zero byte. A name is its text's first word plus one.
///
/// Most names are never read, so UTF-8 is checked on reading.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names(Vec<[u8; 4]>);

impl Names {
    #[inline]
    pub(crate) fn with_capacity(words: usize) -> Self {
        Self(Vec::with_capacity(words))
    }

    /// The name that the next text gets.
    #[inline]
    pub(crate) fn next(&self) -> Name {
        u32::try_from(self.0.len() + 1).map_or(Name::NONE, Name)
    }

    pub(crate) fn add_text(&mut self, text: &str) -> Name {
        let (words, rest) = text.as_bytes().as_chunks();
        self.add(words.iter().copied().chain([std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0))]))
    }

    #[inline]
    pub(crate) fn add(&mut self, words: impl Iterator<Item = [u8; 4]>) -> Name {
        let name = self.next();
        self.0.extend(words);
        if self.0.last().is_none_or(|last| last[3] != 0) || name == self.next() {
            self.0.push([0; 4]);
        }
        name
    }

    /// The text up to its end or to its first byte that is not UTF-8.
    pub(crate) fn get(&self, name: Name) -> &str {
        self.prefix(name, usize::MAX)
    }

    /// At most the first `limit` bytes of that text.
    pub(crate) fn prefix(&self, name: Name, limit: usize) -> &str {
        let rest = self.0.get((name.0 as usize).wrapping_sub(1)..).unwrap_or_default().as_flattened();
        let bytes = rest[..limit.min(rest.len())].split(|&byte| byte == 0).next().unwrap_or_default();
        bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }
}
