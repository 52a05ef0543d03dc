//! The formats of `debug_printf` and of OpenCL's `printf`: C's, with `v` and a count before the conversion for a vector.

use crate::value::Vector;

/// Keeps a format from asking for a huge message.
const MOST_DIGITS: usize = 256;

/// One conversion, such as `%-8.3v2f`.
struct Conversion {
    flags: String,
    width: usize,
    precision: Option<usize>,
    letter: char,
}

/// Formats a message. A conversion without an argument stays as it is written.
pub(crate) fn format(mut text: &str, arguments: &[Vector]) -> String {
    let (mut message, mut arguments) = (String::new(), arguments.iter());
    while let Some((before, after)) = text.split_once('%') {
        message += before;
        text = after;
        if let Some(rest) = after.strip_prefix('%') {
            message.push('%');
            text = rest;
        } else if let Some(((conversion, rest), argument)) =
            parse(after).and_then(|it| Some((it, arguments.next()?)))
        {
            let components = (0..argument.shape().components()).map(|at| conversion.apply(argument, at));
            message += &components.collect::<Vec<_>>().join(", ");
            text = rest;
        } else {
            message.push('%');
        }
    }
    message + text
}

/// Splits off the longest prefix of these characters.
fn take<'a>(text: &mut &'a str, characters: &str) -> &'a str {
    let (taken, rest) = text.split_at(text.find(|it| !characters.contains(it)).unwrap_or(text.len()));
    *text = rest;
    taken
}

fn parse(mut text: &str) -> Option<(Conversion, &str)> {
    const DIGITS: &str = "0123456789";
    let number = |text: &mut &str| take(text, DIGITS).parse().unwrap_or(0).min(MOST_DIGITS);
    let (flags, width) = (take(&mut text, "-+ #0").to_owned(), number(&mut text));
    let precision = (!take(&mut text, ".").is_empty()).then(|| number(&mut text));
    // The argument's shape already gives the vector's length and the size of its components.
    take(&mut text, "v0123456789hl");
    let letter = text.chars().next().filter(|&letter| "diuxXocpsfFeEgGaA".contains(letter))?;
    Some((Conversion { flags, width, precision, letter }, &text[1..]))
}

impl Conversion {
    fn apply(&self, argument: &Vector, at: u8) -> String {
        let (bits, has) = (argument.at(at).bits, |flag| self.flags.contains(flag));
        let mut text = match self.letter.to_ascii_lowercase() {
            _ if !argument.at(at).is_defined() => return "undefined".into(),
            'd' | 'i' if argument.bit_size() > 1 => argument.int(at).to_string(),
            'x' if has('#') => format!("{bits:#x}"),
            'x' => format!("{bits:x}"),
            'o' => format!("{bits:o}"),
            'c' => char::from(bits as u8).to_string(),
            'p' | 's' => format!("{bits:#x}"),
            'f' | 'e' | 'g' | 'a' if argument.bit_size() >= 16 => self.float(argument.float(at)),
            _ => bits.to_string(),
        };
        if self.letter.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        if has('+') && !text.starts_with('-') {
            text.insert(0, '+');
        }
        let (width, sign) = (self.width, usize::from(text.starts_with(['-', '+'])));
        match (has('-'), has('0')) {
            (true, _) => format!("{text:<width$}"),
            (false, true) => {
                format!("{}{:0>digits$}", &text[..sign], &text[sign..], digits = width.saturating_sub(sign))
            }
            (false, false) => format!("{text:>width$}"),
        }
    }

    fn float(&self, value: f64) -> String {
        let precision = self.precision.unwrap_or(6);
        match self.letter.to_ascii_lowercase() {
            _ if !value.is_finite() => value.to_string().to_lowercase(),
            'f' => format!("{value:.precision$}"),
            'e' => {
                let (digits, exponent) = scientific(value, precision);
                format!("{digits}e{exponent:+03}")
            }
            _ => general(value, precision.max(1)),
        }
    }
}

fn scientific(value: f64, precision: usize) -> (String, i32) {
    let text = format!("{value:.precision$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

/// `%g`: this many significant digits in the shorter form, without trailing zeros.
fn general(value: f64, significant: usize) -> String {
    let trimmed = |digits: String| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits,
    };
    let (digits, exponent) = scientific(value, significant - 1);
    if (-4..significant as i32).contains(&exponent) {
        trimmed(format!("{value:.*}", (significant as i32 - 1 - exponent) as usize))
    } else {
        format!("{}e{exponent:+03}", trimmed(digits))
    }
}

#[cfg(test)]
mod tests {
    use nir::Shape;

    use super::*;

    /// The expected texts are those of C's `printf`.
    #[test]
    fn conversions_follow_c() {
        let word = |word: u32| Vector::of(Shape::WORD, [word]);
        let float = |value: f32| word(value.to_bits());
        for (text, argument, expected) in [
            ("%d%%", word(-5i32 as u32), "-5%"),
            ("%u", word(u32::MAX), "4294967295"),
            ("[%04X]", word(0xab), "[00AB]"),
            ("[%-4d]", word(7), "[7   ]"),
            ("%f", float(1.5), "1.500000"),
            ("%07.2f", float(-1.5), "-001.50"),
            ("%e", float(1500.0), "1.500000e+03"),
            ("%g", float(0.25), "0.25"),
            ("%g", float(1e10), "1e+10"),
            ("%1.1v2f", Vector::of(Shape::new(32, 2), [1f32, 2.5].map(f32::to_bits)), "1.0, 2.5"),
            ("%lu and %d", Vector::of(Shape::scalar(64), [1u64 << 40]), "1099511627776 and %d"),
            ("%f", Vector::undefined(Shape::WORD), "undefined"),
        ] {
            assert_eq!(format(text, &[argument]), expected);
        }
    }
}
