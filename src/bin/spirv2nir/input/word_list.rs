//! Decodes a list of words or bytes, bare or as a C array, which is what
//! `glslang -x`, `glslang --vn`, `glslc -mfmt=c|num` and `xxd -i` write.

use crate::problem::Problem;

/// What each number of a list stands for, as its first numbers show.
#[derive(Clone, Copy)]
struct Layout {
    /// The radix of a number without `0x`.
    radix: u32,
    /// 4 for words, 1 for bytes.
    width: usize,
}

impl Layout {
    fn of(list: &str) -> Option<Layout> {
        let layouts = [(10, 4), (16, 4), (10, 1), (16, 1)].map(|(radix, width)| Layout { radix, width });
        layouts.into_iter().find(|layout| {
            let head: Vec<u8> =
                tokens(list).take(4).map_while(|token| layout.bytes(token)).flatten().collect();
            super::byte_order(&head).is_some()
        })
    }

    fn bytes(self, token: &str) -> Option<impl Iterator<Item = u8>> {
        let token = token.trim_end_matches(['u', 'U']);
        let hex = token.strip_prefix("0x").or_else(|| token.strip_prefix("0X"));
        let number = u32::from_str_radix(hex.unwrap_or(token), hex.map_or(self.radix, |_| 16)).ok()?;
        (self.width == 4 || number <= 0xff).then(|| number.to_le_bytes().into_iter().take(self.width))
    }
}

/// Whether the text holds a list of numbers that starts with SPIR-V's magic number.
pub fn is_word_list(text: &str) -> bool {
    lists(&strip_comments(text)).next().is_some()
}

/// The bytes of the module that the text lists.
pub fn parse(text: &str) -> Result<Vec<u8>, Problem> {
    let code = strip_comments(text);
    let [(layout, list)] = lists(&code).collect::<Vec<_>>()[..] else {
        return Err(Problem::refusal("this file holds several SPIR-V arrays")
            .hint("put each array in a file of its own"));
    };
    if code.matches('{').count() > code.matches('}').count() {
        return Err(Problem::refusal("this C array is truncated: it has no closing brace")
            .hint("copy or generate it again"));
    }
    let mut bytes = Vec::new();
    for token in tokens(list) {
        bytes.extend(layout.bytes(token).ok_or_else(|| {
            let unit = if layout.width == 1 { "byte" } else { "32-bit word" };
            let position = bytes.len() / layout.width + 1;
            Problem::refusal(format!("item {position} of the list, \"{token:.40}\", is not a {unit}"))
        })?);
    }
    Ok(bytes)
}

/// The lists that hold a module: the whole text, or what stands between braces or brackets.
fn lists(code: &str) -> impl Iterator<Item = (Layout, &str)> {
    code.split(['{', '}', '[', ']']).filter_map(|list| Some((Layout::of(list)?, list)))
}

fn tokens(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c == ',' || c.is_whitespace()).filter(|token| !token.is_empty())
}

/// Drops C comments and preprocessor lines.
fn strip_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(start) = text.find(['/', '#']) {
        code.push_str(&text[..start]);
        code.push(' ');
        text = &text[start..];
        let end = if text.starts_with("/*") { "*/" } else { "\n" };
        text = text.split_once(end).map_or("", |(_, rest)| rest);
    }
    code + text
}
