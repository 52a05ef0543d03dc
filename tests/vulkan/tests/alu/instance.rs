//! One instruction at one choice of types: what it is tried on, and whether two sets of results agree.

use std::fmt;

use anyhow::{Result, ensure};

use crate::scalar::{Kind, Scalar, Type};
use crate::table::{self, Row, Sample};

/// Where the operands' values have more combinations than this, this many are drawn.
const MAX_COMBINATIONS: usize = 2048;
const VECTOR_WIDTH: u32 = 3;

pub struct Instance {
    pub row: &'static Row,
    pub instruction: &'static str,
    pub operands: Vec<Type>,
    pub results: Vec<Type>,
    /// Whether the last result goes through a pointer.
    pub has_pointer: bool,
    /// How many times a row for scalars is applied side by side. 1 for other rows.
    lanes: u32,
}

pub fn instances() -> Vec<Instance> {
    let mut all: Vec<Instance> = Vec::new();
    for row in table::rows() {
        let widths = [32, 8, 16, 64];
        let scalars = widths.into_iter().flat_map(|first| widths.map(|second| ([first, second], 1)));
        let vectors = [([32, 32], VECTOR_WIDTH), ([32, 16], VECTOR_WIDTH)].into_iter();
        let choices: Vec<_> = scalars.chain(vectors.filter(|_| !row.signature.contains('x'))).collect();
        for instruction in row.instructions.split(' ') {
            for instance in
                choices.iter().filter_map(|&(widths, lanes)| Instance::new(row, instruction, widths, lanes))
            {
                let same = |other: &Instance| {
                    (&other.operands, &other.results) == (&instance.operands, &instance.results)
                };
                if !all.iter().rev().take_while(|other| other.instruction == instruction).any(same) {
                    all.push(instance);
                }
            }
        }
    }
    all
}

fn parse_type(token: &str, widths: [u32; 2], lanes: u32) -> Option<Type> {
    let mut parts = token.trim_start_matches('&').split('x');
    let (kind, bits) = match parts.next()?.split_at(1) {
        ("b", _) => (Kind::Bool, "1"),
        ("i", bits) => (Kind::Integer, bits),
        (_, bits) => (Kind::Float, bits),
    };
    let bits = bits.parse().unwrap_or(widths[usize::from(bits == "'")]);
    let mut counts = parts.rev().map(|count| count.parse().unwrap());
    let ty = Type { kind, bits, rows: counts.next().unwrap_or(lanes), columns: counts.next().unwrap_or(1) };
    ((kind, bits) != (Kind::Float, 8)).then_some(ty)
}

impl Instance {
    fn new(row: &'static Row, instruction: &'static str, widths: [u32; 2], lanes: u32) -> Option<Instance> {
        let (operands, results) = row.signature.split_once(" -> ")?;
        let types = |list: &str| {
            list.split(' ').map(|token| parse_type(token, widths, lanes)).collect::<Option<Vec<_>>>()
        };
        let (has_pointer, operands, results) = (results.contains('&'), types(operands)?, types(results)?);
        let converts_nothing = instruction.ends_with("Convert") && operands == results;
        let is_valid = !converts_nothing && (row.takes_doubles() || widths[0] != 64);
        is_valid.then_some(Instance { row, instruction, operands, results, has_pointer, lanes })
    }

    /// The scalars of the operands, for each time that the instruction is tried.
    pub fn tuples(&self) -> Vec<Vec<Scalar>> {
        let lanes = self.lanes as usize;
        let scalars = self.operands.iter().flat_map(|ty| ty.scalars()).step_by(lanes);
        let values: Vec<_> = scalars.map(|ty| ty.edge_values(self.row.floats)).collect();
        let mut tuples = combinations(&values);
        tuples.retain(|tuple| (self.row.is_defined)(tuple, self.results[0]));
        assert!(!tuples.is_empty(), "{self} is defined for no operands");
        let lane_of = |first: usize, lane: usize| &tuples[(first + lane) % tuples.len()];
        let side_by_side =
            |first| (0..values.len() * lanes).map(|at| lane_of(first, at % lanes)[at / lanes]).collect();
        (0..tuples.len()).step_by(lanes).map(side_by_side).collect()
    }

    /// The scalars of the results.
    pub fn result_scalars(&self) -> Vec<Type> {
        self.results.iter().flat_map(|ty| ty.scalars()).collect()
    }

    /// Checks two sets of results, which hold all the scalars for each of `tuples` in turn.
    pub fn compare(&self, tuples: &[Vec<Scalar>], found: &[u64], expected: &[u64]) -> Result<()> {
        let (types, lanes) = (self.result_scalars(), self.lanes as usize);
        ensure!(found.len() == expected.len(), "{} results in place of {}", found.len(), expected.len());
        let mut wrong = Vec::new();
        for (index, (&found, &expected)) in std::iter::zip(found, expected).enumerate() {
            let (tuple, scalar) = (&tuples[index / types.len()], index % types.len());
            let operands: Vec<_> = tuple.iter().copied().skip(scalar % lanes).step_by(lanes).collect();
            let [found, expected] = [found, expected].map(|bits| Scalar { ty: types[scalar], bits });
            if !self.agree(&operands, found, expected) {
                wrong.push(format!("{operands:?} gives {found:?} in scalar {scalar}, not {expected:?}"));
            }
        }
        ensure!(wrong.is_empty(), "{} wrong: {}", wrong.len(), wrong[..wrong.len().min(3)].join("; "));
        Ok(())
    }

    fn agree(&self, operands: &[Scalar], found: Scalar, expected: Scalar) -> bool {
        if found == expected || found.ty.kind != Kind::Float {
            return found == expected;
        }
        let (a, b) = (found.float(), expected.float());
        // A denormal may become zero, and so may what would round up to the least normal number.
        let is_flushed = (a == 0.0) != (b == 0.0) && (a + b).abs() <= found.ty.float_limits()[1];
        let is_close = self.row.error.is_some_and(|error| {
            // Overflow may come a little sooner or later, and each of the two results may be off.
            let greatest = found.ty.float_limits()[2];
            let (a, b) = (a.clamp(-greatest, greatest), b.clamp(-greatest, greatest));
            let result = if expected.float().is_finite() { expected } else { found };
            let allowed =
                2.0 * error(&Sample { operands: operands.iter().map(|it| it.float()).collect(), result });
            let both_denormal = found.is_denormal() && expected.is_denormal();
            found.float() == expected.float()
                || (allowed > 0.0 && (both_denormal || (a - b).abs() <= allowed))
        });
        (a.is_nan() && b.is_nan()) || is_flushed || is_close
    }
}

/// Every way to take one value from each list, or a fixed random choice of those.
fn combinations(lists: &[Vec<Scalar>]) -> Vec<Vec<Scalar>> {
    let count = lists.iter().fold(1usize, |count, list| count.saturating_mul(list.len()));
    let mut state = 1u64;
    let mut combination = |mut number: usize| {
        let pick = |list: &Vec<Scalar>| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            let index = if count <= MAX_COMBINATIONS { number } else { (state >> 33) as usize };
            number /= list.len();
            list[index % list.len()]
        };
        lists.iter().map(pick).collect()
    };
    (0..count.min(MAX_COMBINATIONS)).map(&mut combination).collect()
}

impl fmt::Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list = |types: &[Type]| types.iter().map(|ty| format!(" {ty}")).collect::<String>();
        write!(f, "{}{} ->{}", self.instruction, list(&self.operands), list(&self.results))
    }
}
