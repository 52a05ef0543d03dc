//! The `[test]` sections in the head comment of piglit's OpenCL files: arguments, and the results to expect.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use crate::launch::Range;

#[derive(Clone, Default)]
pub struct Test {
    pub name: String,
    pub kernel: String,
    pub range: Range,
    pub inputs: BTreeMap<usize, Argument>,
    pub outputs: BTreeMap<usize, Argument>,
    /// Whether it needs what a compute dispatch lacks: images, a global offset, or flushed denormals.
    pub needs_opencl: bool,
}

#[derive(Clone)]
pub struct Argument {
    pub is_buffer: bool,
    /// The bytes of a scalar, and whether it is a float.
    scalar: (usize, bool),
    /// The bits of each scalar. The padding of a vector of three has none, and a null pointer is empty.
    values: Vec<Option<u64>>,
    /// Its size in bytes, also if it is null.
    pub size: usize,
    tolerance: Tolerance,
}

#[derive(Clone, Copy)]
enum Tolerance {
    Absolute(f64),
    Ulps(u64),
}

pub fn parse(source: &str) -> Result<Vec<Test>> {
    let head = source.split_once("/*!").and_then(|(_, rest)| rest.split_once("!*/")).unwrap_or_default().0;
    let uncommented: Vec<&str> =
        head.lines().map(|line| line.split('#').next().unwrap_or("").trim()).collect();
    let (mut config, mut tests) = (Test::default(), Vec::new());
    for line in uncommented.join("\n").replace("\\\n", " ").lines() {
        if line == "[test]" {
            tests.push(config.clone());
        } else if let Some((key, value)) = line.split_once(':') {
            tests.last_mut().unwrap_or(&mut config).set(key.trim(), value.trim()).context(line.to_owned())?;
        }
    }
    Ok(tests)
}

impl Test {
    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let sides = || -> Result<[u32; 3]> {
            let sides: Vec<u32> = value.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
            Ok([0, 1, 2].map(|axis| sides.get(axis).map_or(1, |&side| side.max(1))))
        };
        match key {
            "name" => self.name = value.to_owned(),
            "kernel_name" => self.kernel = value.to_owned(),
            "dimensions" => self.range.dimensions = value.parse()?,
            "global_size" => self.range.global_size = sides()?,
            "local_size" => self.range.local_size = sides()?,
            "global_offset" | "need_image_support" | "build_options" | "device_regex" => {
                self.needs_opencl = true
            }
            "arg_in" | "arg_out" if !self.needs_opencl => {
                let (position, argument) = value.split_once(char::is_whitespace).context("no argument")?;
                let arguments = if key == "arg_in" { &mut self.inputs } else { &mut self.outputs };
                arguments.insert(position.parse()?, Argument::parse(argument)?);
            }
            _ => {}
        }
        Ok(())
    }
}

impl Argument {
    /// Reads `[buffer] TYPE[[LENGTH]] (NULL | [repeat] VALUE...) [tolerance N [ulp]]`.
    fn parse(text: &str) -> Result<Argument> {
        let (text, tolerance) = text.split_once("tolerance").unwrap_or((text, "0"));
        let tolerance = match tolerance.trim().strip_suffix("ulp") {
            Some(ulps) => Tolerance::Ulps(ulps.trim().parse()?),
            None => Tolerance::Absolute(tolerance.trim().parse()?),
        };
        let mut words = text.split_whitespace().filter(|&word| word != "repeat").peekable();
        let is_buffer = words.next_if_eq(&"buffer").is_some();
        let ty = words.next().context("no type")?;
        let (ty, length) = ty.trim_end_matches(']').split_once('[').unwrap_or((ty, "1"));
        let base = ty.trim_end_matches(|c: char| c.is_ascii_digit());
        let (scalar, components) = (scalar_type(base)?, ty[base.len()..].parse().unwrap_or(1usize));
        let given: Vec<u64> =
            words.filter(|&word| word != "NULL").map(|word| bits(word, scalar)).collect::<Result<_>>()?;
        let (mut given, lanes) = (given.iter().copied().cycle(), components.next_power_of_two());
        let count = length.parse::<usize>()? * lanes;
        let values = (0..count)
            .map_while(|at| if at % lanes < components { given.next().map(Some) } else { Some(None) });
        Ok(Argument { is_buffer, scalar, values: values.collect(), size: count * scalar.0, tolerance })
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.values
            .iter()
            .flat_map(|bits| bits.unwrap_or(0).to_le_bytes().into_iter().take(self.scalar.0))
            .collect()
    }

    /// Checks the contents of a buffer against the values.
    pub fn expect(&self, bytes: &[u8]) -> Result<()> {
        let found = bytes
            .chunks(self.scalar.0)
            .map(|bytes| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
        for (at, (expected, found)) in self.values.iter().zip(found).enumerate() {
            if let Some(expected) = expected.filter(|&expected| !self.is_close(expected, found)) {
                bail!("value {at} is {found:#x}, not {expected:#x}");
            }
        }
        Ok(())
    }

    fn is_close(&self, expected: u64, found: u64) -> bool {
        let (bytes, is_float) = self.scalar;
        let value = |bits| match is_float {
            true => nir::Literal::splat(nir::Shape::scalar(bytes as u8 * 8), bits).float(0),
            false => bits as f64,
        };
        let (a, b) = (value(expected), value(found));
        let is_same = if is_float { a == b || a.is_nan() && b.is_nan() } else { expected == found };
        is_same
            || match self.tolerance {
                Tolerance::Ulps(ulps) => expected.abs_diff(found) <= ulps,
                Tolerance::Absolute(distance) => distance > 0.0 && (a - b).abs() <= distance,
            }
    }
}

fn scalar_type(name: &str) -> Result<(usize, bool)> {
    Ok(match name.trim_start_matches('u') {
        "char" => (1, false),
        "short" => (2, false),
        "int" => (4, false),
        "long" => (8, false),
        "half" => (2, true),
        "float" => (4, true),
        "double" => (8, true),
        _ => bail!("{name} is no scalar type"),
    })
}

fn bits(word: &str, (bytes, is_float): (usize, bool)) -> Result<u64> {
    let word = word.to_ascii_lowercase();
    let (sign, magnitude) = word.strip_prefix('-').map_or((1, &*word), |rest| (-1, rest));
    if !is_float {
        let number = magnitude
            .strip_prefix("0x")
            .map_or(magnitude.parse(), |digits| i128::from_str_radix(digits, 16))?;
        return Ok((sign * number) as u64 & u64::MAX >> (64 - 8 * bytes));
    }
    let number = magnitude.strip_prefix("0x").map_or_else(|| Ok(magnitude.parse()?), hexadecimal_float)?;
    Ok(nir::Literal::float_bits(number.copysign(sign as f64), bytes as u8 * 8))
}

fn hexadecimal_float(text: &str) -> Result<f64> {
    let (digits, exponent) = text.split_once('p').unwrap_or((text, "0"));
    let fraction_digits = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
    let significand = u128::from_str_radix(&digits.replace('.', ""), 16)? as f64;
    Ok(significand * 16f64.powi(-fraction_digits) * 2f64.powi(exponent.parse()?))
}
