//! Reads scalar and vector literals, and the initializers of variables.

use nir::{Constant, Literal, Shader, Shape};

use super::Parsed;
use super::declarations::Symbols;
use super::scanner::Line;

/// A scalar as it is written. Only a Boolean and a hexadecimal number imply a bit size.
#[derive(Clone, Copy)]
pub enum Scalar {
    Bool(bool),
    Bits {
        bits: u64,
        bit_size: u8,
    },
    Integer(i128),
    /// The nearest `f64` and the nearest `f32`. Rounding the first again could give another `f32`.
    Float(f64, f32),
}

impl Scalar {
    pub fn eat(line: &mut Line<'_>) -> Option<Self> {
        line.eat_number_as(|text| {
            if let Some(digits) = text.strip_prefix("0x") {
                let bit_size = match digits.len() {
                    2 => 8,
                    4 => 16,
                    9.. => 64,
                    _ => 32,
                };
                return Some(Self::Bits { bits: u64::from_str_radix(digits, 16).ok()?, bit_size });
            }
            let float = || Some(Self::Float(text.parse().ok()?, text.parse().ok()?));
            text.parse().map(Self::Bool).or(text.parse().map(Self::Integer)).ok().or_else(float)
        })
    }

    pub fn parse(line: &mut Line<'_>) -> Parsed<Self> {
        Self::eat(line).ok_or_else(|| line.expected("a constant"))
    }

    /// The size that the scalar has where nothing else gives one.
    pub fn default_bit_size(self) -> u8 {
        match self {
            Self::Bool(_) => 1,
            Self::Bits { bit_size, .. } => bit_size,
            Self::Integer(_) | Self::Float(..) => 32,
        }
    }

    /// The scalar's bits at a size. An integer must fit as a signed or as an unsigned one.
    pub fn bits(self, bit_size: u8, line: &Line<'_>) -> Parsed<u64> {
        let integer = match (self, bit_size) {
            (Self::Float(_, single), 32) => return Ok(single.to_bits().into()),
            (Self::Float(double, _), 16 | 64) => return Ok(Literal::float_bits(double, bit_size)),
            (Self::Float(..), _) => return Err(line.error(format!("no float has {bit_size} bits"))),
            (Self::Bool(value), _) => value.into(),
            (Self::Bits { bits, .. }, _) => bits.into(),
            (Self::Integer(value), _) => value,
        };
        let limit = 1_i128 << bit_size.min(64);
        if !(-limit / 2..limit).contains(&integer) {
            return Err(line.error(format!("{integer} does not fit in {bit_size} bits")));
        }
        Ok(integer.rem_euclid(limit) as u64)
    }
}

/// Reads `(0x3f800000 = 1.0, 2)`. Where a component has two forms, the first counts.
pub fn literal(line: &mut Line<'_>, stated: Option<Shape>) -> Parsed<Literal> {
    line.expect("(")?;
    let scalars = line.list(")", |line| {
        let scalar = Scalar::parse(line)?;
        if line.eat("=") {
            Scalar::parse(line)?;
        }
        Ok(scalar)
    })?;
    let first = scalars.first().ok_or_else(|| line.error("a constant needs a component"))?;
    let shape = stated.unwrap_or(Shape::new(first.default_bit_size(), scalars.len() as u8));
    if !shape.is_bits() || usize::from(shape.components()) != scalars.len() {
        return Err(line.error(format!("{} components make no constant of shape {shape}", scalars.len())));
    }
    let bits: Parsed<Vec<u64>> = scalars.iter().map(|scalar| scalar.bits(shape.bit_size(), line)).collect();
    Ok(Literal::new(shape, bits?))
}

/// Reads an initializer. Open aggregates wait on a stack, because the printer nests them to any depth.
pub fn initializer(shader: &mut Shader, symbols: &Symbols, line: &mut Line<'_>) -> Parsed<Constant> {
    let mut open: Vec<Vec<Constant>> = Vec::new();
    loop {
        while !line.starts_with("{}") && line.eat("{") {
            open.push(Vec::new());
        }
        let mut finished = leaf(shader, symbols, line)?;
        // Close each aggregate that ends with this part.
        loop {
            let Some(parts) = open.last_mut() else { return Ok(finished) };
            parts.push(finished);
            let has_comma = line.eat(",");
            finished = match parts[..] {
                [part] if has_comma && line.eat("...") => shader.add_splat_constant(part),
                _ if has_comma => break,
                _ => shader.add_aggregate_constant(parts),
            };
            line.expect("}")?;
            open.pop();
        }
    }
}

/// Reads a constant that has no parts written inside it.
fn leaf(shader: &mut Shader, symbols: &Symbols, line: &mut Line<'_>) -> Parsed<Constant> {
    if line.eat_keyword("null") {
        return Ok(Constant::NULL);
    }
    if line.eat("{}") {
        return Ok(shader.add_aggregate_constant(&[]));
    }
    if line.starts_with("(") {
        return Ok(shader.add_literal_constant(&literal(line, None)?));
    }
    if line.eat("&") {
        let variable = symbols.variables.find(line, "variable")?;
        let has_offset = line.starts_with("+") || line.starts_with("-");
        return Ok(shader.add_address_constant(variable, if has_offset { line.integer()? } else { 0 }));
    }
    symbols.constants.find(line, "constant")
}
