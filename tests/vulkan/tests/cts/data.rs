//! The data types of scripts, their layout in memory, and comparisons of values.

use std::cmp::Ordering;

use anyhow::{Context, Result, bail, ensure};
use half::f16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Value {
    Integer(i128),
    Float(f64),
}

impl Value {
    pub fn to_f64(self) -> f64 {
        match self {
            Value::Integer(value) => value as f64,
            Value::Float(value) => value,
        }
    }
}

pub fn parse_integer(word: &str) -> Option<i128> {
    word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| i128::from_str_radix(digits, 16)).ok()
}

/// A scalar, vector or matrix type. A buffer holds a run of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DataType {
    kind: Kind,
    /// The size of one scalar, in bytes.
    size: usize,
    rows: usize,
    columns: usize,
    /// The bytes from one column to the next, or from one element to the next if there is a single column.
    stride: usize,
}

impl DataType {
    pub fn scalar(kind: Kind, bits: usize) -> DataType {
        DataType { kind, size: bits / 8, rows: 1, columns: 1, stride: bits / 8 }
    }

    /// This scalar type in the shape that `vec3`, `mat2` or `mat4x3` names, laid out as std430.
    pub fn shaped(self, shape: &str) -> Option<DataType> {
        let count = |digit: &str| digit.parse().ok().filter(|count: &usize| (2..=4).contains(count));
        let (columns, rows) = match shape.split_at_checked(3)? {
            ("vec", rows) => (1, count(rows)?),
            ("mat", size) => {
                let (columns, rows) = size.split_once('x').unwrap_or((size, size));
                (count(columns)?, count(rows)?)
            }
            _ => return None,
        };
        Some(DataType { rows, columns, stride: rows.next_power_of_two() * self.size, ..self })
    }

    /// The type of a texel format whose channels are all alike, such as `R32G32_SFLOAT`.
    pub fn of_format(format: &str) -> Option<DataType> {
        let (channels, kind) = format.split_once('_')?;
        let kind = match kind {
            "SINT" | "SNORM" => Kind::Signed,
            "UINT" | "UNORM" => Kind::Unsigned,
            "SFLOAT" => Kind::Float,
            _ => return None,
        };
        let widths: Vec<_> = channels.split(['R', 'G', 'B', 'A']).skip(1).collect();
        let bits = widths.first()?.parse().ok().filter(|bits| [8, 16, 32, 64].contains(bits))?;
        let (rows, scalar) = (widths.len(), DataType::scalar(kind, bits));
        let texel = DataType { rows, stride: rows * scalar.size, ..scalar };
        widths.iter().all(|width| *width == widths[0]).then_some(texel)
    }

    /// Pads the columns of a matrix, or the elements of an array, to 16 bytes.
    pub fn std140(self, is_array: bool) -> DataType {
        let alignment = if is_array || self.columns > 1 { 16 } else { 1 };
        DataType { stride: self.stride.next_multiple_of(alignment), ..self }
    }

    /// The number of scalars in one element.
    pub fn scalars(self) -> usize {
        self.rows * self.columns
    }

    /// Where the scalar with this index lies in a run of elements.
    fn offset(self, index: usize) -> usize {
        index / self.rows * self.stride + index % self.rows * self.size
    }

    pub fn parse(self, word: &str) -> Result<Value> {
        let value = match (self.kind, parse_integer(word)) {
            (Kind::Float, integer) => {
                word.parse().ok().or(integer.map(|value| value as f64)).map(Value::Float)
            }
            (_, integer) => integer.or_else(|| parse_integer(word.strip_suffix(".0")?)).map(Value::Integer),
        };
        value.with_context(|| format!("bad value {word}"))
    }

    pub fn parse_all<'a>(self, words: impl IntoIterator<Item = &'a str>) -> Result<Vec<Value>> {
        words.into_iter().map(|word| self.parse(word)).collect()
    }

    fn bits_of(self, value: Value) -> u64 {
        match (value, self.size) {
            (Value::Integer(value), _) => value as u64,
            // Amber truncates the mantissa, and the scripts' expected values depend on that.
            (Value::Float(value), 2) => {
                f16::from_f32(f32::from_bits((value as f32).to_bits() & !0x1fff)).to_bits().into()
            }
            (Value::Float(value), 4) => (value as f32).to_bits().into(),
            (Value::Float(value), _) => value.to_bits(),
        }
    }

    fn value_of(self, bits: u64) -> Value {
        let unused = 64 - 8 * self.size;
        match (self.kind, self.size) {
            (Kind::Signed, _) => Value::Integer(((bits << unused) as i64 >> unused).into()),
            (Kind::Unsigned, _) => Value::Integer((bits << unused >> unused).into()),
            (Kind::Float, 2) => Value::Float(f16::from_bits(bits as u16).into()),
            (Kind::Float, 4) => Value::Float(f32::from_bits(bits as u32).into()),
            (Kind::Float, _) => Value::Float(f64::from_bits(bits)),
        }
    }

    /// The bytes of these scalars, with zeros for padding.
    pub fn encode(self, values: &[Value]) -> Vec<u8> {
        let mut bytes = vec![0; values.len().div_ceil(self.rows) * self.stride];
        for (index, &value) in values.iter().enumerate() {
            bytes[self.offset(index)..][..self.size]
                .copy_from_slice(&self.bits_of(value).to_le_bytes()[..self.size]);
        }
        bytes
    }

    /// Each scalar in `bytes` from `start` on, with its offset.
    pub fn decode(self, bytes: &[u8], start: usize) -> impl Iterator<Item = (usize, Value)> {
        (0..).map_while(move |index| {
            let offset = start + self.offset(index);
            let mut bits = [0; 8];
            bits[..self.size].copy_from_slice(bytes.get(offset..offset + self.size)?);
            Some((offset, self.value_of(u64::from_le_bytes(bits))))
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Tolerance {
    Absolute(f64),
    Percent(f64),
}

impl Tolerance {
    /// What Amber allows between floats that are to be equal.
    const DEFAULT: Tolerance = Tolerance::Percent(1e-6);

    pub fn parse_all<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<Vec<Tolerance>> {
        let words = words.into_iter().flat_map(|word| word.split(',')).filter(|word| !word.is_empty());
        let parse = |word: &str| match word.strip_suffix('%') {
            Some(percent) => percent.parse().map(Tolerance::Percent),
            None => word.parse().map(Tolerance::Absolute),
        };
        Ok(words.map(parse).collect::<Result<_, _>>()?)
    }

    fn admits(self, found: f64, expected: f64) -> bool {
        let limit = match self {
            Tolerance::Absolute(limit) => limit,
            Tolerance::Percent(percent) => expected.abs() * percent / 100.0,
        };
        found == expected || (found - expected).abs() <= limit || (found.is_nan() && expected.is_nan())
    }
}

/// What a script expects to find in a buffer.
#[derive(Clone, Debug)]
pub struct Probe {
    pub data_type: DataType,
    pub offset: usize,
    /// How each value found may compare to the one given.
    pub orders: &'static [Ordering],
    /// One for all values, or one for each component.
    pub tolerances: Vec<Tolerance>,
    pub values: Vec<Value>,
}

impl Probe {
    /// The orders that a comparison in either language admits.
    pub fn orders(comparison: &str) -> Result<&'static [Ordering]> {
        use Ordering::{Equal, Greater, Less};
        Ok(match comparison {
            "EQ" | "==" | "~=" => &[Equal],
            "NE" | "!=" => &[Less, Greater],
            "LT" | "<" => &[Less],
            "LE" | "<=" => &[Less, Equal],
            "GT" | ">" => &[Greater],
            "GE" | ">=" => &[Greater, Equal],
            _ => bail!("unknown comparison {comparison}"),
        })
    }

    pub fn check(&self, bytes: &[u8]) -> Result<()> {
        let ty = self.data_type;
        let mut scalars = ty.decode(bytes, self.offset);
        let mut tolerances = self.tolerances.iter().take(ty.rows).cycle();
        ensure!(!self.values.is_empty(), "nothing is expected");
        for &given in &self.values {
            let (offset, found) = scalars.next().context("the values reach past the end of the buffer")?;
            // Half floats are compared with the value as given, and the rest with what their type holds of it.
            let expected = if (ty.kind, ty.size) == (Kind::Float, 2) {
                Value::Float((given.to_f64() as f32).into())
            } else {
                ty.value_of(ty.bits_of(given))
            };
            let tolerance = tolerances.next().or((ty.kind == Kind::Float).then_some(&Tolerance::DEFAULT));
            let is_close = tolerance.is_some_and(|it| it.admits(found.to_f64(), expected.to_f64()));
            let order = if is_close { Some(Ordering::Equal) } else { found.partial_cmp(&expected) };
            let holds = order.map_or(!self.orders.contains(&Ordering::Equal), |it| self.orders.contains(&it));
            ensure!(
                holds,
                "byte {offset} holds {found:?}, which should be {:?} to {expected:?}",
                self.orders
            );
        }
        Ok(())
    }
}
