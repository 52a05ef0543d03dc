//! The public setters and the settings of the target's arithmetic.

use super::{ALL_SIZES, AluFeatures, Form};
use crate::passes::target::features::features_setting;
use crate::passes::{Options, Setting, Target};
use crate::{AluClass, AluOp};

/// The set of sizes that an argument names: all for 0, and none for a number that is no bit size.
fn sizes(bit_size: u8) -> u8 {
    match bit_size {
        0 => ALL_SIZES,
        _ if bit_size.is_power_of_two() => bit_size & ALL_SIZES,
        _ => 0,
    }
}

/// Arithmetic. Where these take a bit size, 0 stands for every size. Later calls override earlier ones.
impl Target {
    /// Says whether the machine has an ALU operation at a bit size.
    ///
    /// The size is that of the operands. A conversion between an integer and a float goes by the integer, and any other
    /// by both its sizes. Conversions between 32 bits and a smaller size count as 32-bit operations.
    #[must_use]
    pub fn alu_op(mut self, op: AluOp, bit_size: u8, has: bool) -> Self {
        self.arithmetic.set_op(op, sizes(bit_size), has);
        self
    }

    /// Says whether the machine computes with a type, by setting every operation that takes or gives it.
    ///
    /// `Int`, `Uint` and `Bits` all mean the integers, with the selects of that size. `Bool` changes nothing: see
    /// [`AluFeatures`]. Moves and packing are never affected.
    ///
    /// ```
    /// use nir::{AluClass, AluOp, passes::Target};
    /// let target = Target::new().alu_type(AluClass::Int, 64, false).alu_op(AluOp::IADD, 64, true);
    /// assert!(target.has_alu_op(AluOp::IADD, 64) && !target.has_alu_op(AluOp::IMUL, 64));
    /// ```
    #[must_use]
    pub fn alu_type(mut self, class: AluClass, bit_size: u8, has: bool) -> Self {
        self.arithmetic.set_type(class, sizes(bit_size), has);
        self
    }

    /// The most components, from 1 to 16, of every ALU operation and phi of a bit size. Moves and the operations that
    /// pack a whole vector have no limit.
    #[must_use]
    pub fn vector_width(mut self, bit_size: u8, components: u8) -> Self {
        self.arithmetic.set_width(None, sizes(bit_size), components);
        self
    }

    /// Like [`vector_width`](Self::vector_width), for one operation.
    #[must_use]
    pub fn op_vector_width(mut self, op: AluOp, bit_size: u8, components: u8) -> Self {
        self.arithmetic.set_width(Some(op), sizes(bit_size), components);
        self
    }

    /// Replaces the features of the arithmetic. The default has all but [`AluFeatures::FAST_MULTIPLY_ADD`].
    #[must_use]
    pub fn with_alu_features(mut self, features: AluFeatures) -> Self {
        self.arithmetic.set_features(features);
        self
    }

    /// Whether the machine has an operation whose operands and result have this bit size, or any size for 0.
    pub fn has_alu_op(&self, op: AluOp, bit_size: u8) -> bool {
        if bit_size == 0 { self.arithmetic.has(op) } else { self.arithmetic.has_at(op, bit_size) }
    }

    /// The most components of an operation at a bit size.
    pub fn vector_width_of(&self, op: AluOp, bit_size: u8) -> u8 {
        self.arithmetic.width(Form::new(op, bit_size, bit_size, 1))
    }

    /// The features of the arithmetic.
    pub fn alu_features(&self) -> AluFeatures {
        self.arithmetic.features
    }
}

/// Shorthands for parts of the [`Target`].
impl Options {
    /// Names an operation that the hardware lacks. By default it has all.
    ///
    /// Neither `optimize` nor a lowering brings such an operation in, and `optimize` expands those that are there. A
    /// pass fails if one has no expansion into operations that the hardware has.
    #[must_use]
    pub fn without_op(mut self, op: AluOp) -> Self {
        self.target.arithmetic.set_op(op, ALL_SIZES, false);
        self
    }

    /// Whether `optimize` joins a multiplication and an addition into `ffma` where neither is exact. Off by default.
    #[must_use]
    pub fn fuse_multiply_add(mut self, fuses: bool) -> Self {
        self.target.arithmetic.features.set(AluFeatures::FAST_MULTIPLY_ADD, fuses);
        self
    }
}

pub(in crate::passes) const SETTINGS: &[Setting] = &[
    Setting {
        name: "without",
        summary: "ALU operations or types that the hardware lacks, such as fdiv+fsqrt:64+int8+float16",
        apply: |options, value| set_ops(options, value, false),
    },
    Setting {
        name: "with",
        summary: "ALU operations or types that the hardware has after all, such as iadd:64+int16",
        apply: |options, value| set_ops(options, value, true),
    },
    Setting {
        name: "vector-width",
        summary: "N, BITS:N or OP:BITS:N, or several, such as 1+16:2: the most components of ALU operations and phis",
        apply: |options, value| value.split('+').try_fold(options, set_width),
    },
    features_setting!(
        "alu-features",
        "What the arithmetic has: one-bit-booleans+wide-phis+fast-multiply-add, or fewer",
        AluFeatures,
        alu_features,
        with_alu_features
    ),
    Setting {
        name: "fuse",
        summary: "true or false: whether optimize joins multiplications and additions into ffma",
        apply: |options, value| Some(options.fuse_multiply_add(value.parse().ok()?)),
    },
];

fn set_ops(mut options: Options, list: &str, has: bool) -> Option<Options> {
    let arithmetic = &mut options.target.arithmetic;
    for item in list.split('+') {
        match (type_named(item), item.split_once(':')) {
            (Some((class, bit_size)), _) => arithmetic.set_type(class, bit_size, has),
            (None, Some((name, bits))) => arithmetic.set_op(op_named(name)?, size_named(bits)?, has),
            (None, None) => arithmetic.set_op(op_named(item)?, ALL_SIZES, has),
        }
    }
    Some(options)
}

fn set_width(mut options: Options, item: &str) -> Option<Options> {
    let (op, sizes, width) = match item.split(':').collect::<Vec<_>>()[..] {
        [width] => (None, ALL_SIZES, width),
        [bits, width] => (None, size_named(bits)?, width),
        [name, bits, width] => (Some(op_named(name)?), size_named(bits)?, width),
        _ => return None,
    };
    let width = width.parse().ok().filter(|width| (1..=16).contains(width))?;
    options.target.arithmetic.set_width(op, sizes, width);
    Some(options)
}

fn op_named(name: &str) -> Option<AluOp> {
    AluOp::all().find(|op| op.name() == name)
}

fn size_named(text: &str) -> Option<u8> {
    text.parse().ok().filter(|&bit_size| AluClass::Bits.admits(bit_size))
}

/// Reads `int8` or `float16`.
fn type_named(name: &str) -> Option<(AluClass, u8)> {
    [AluClass::Int, AluClass::Float].into_iter().find_map(|class| {
        let bit_size = size_named(name.strip_prefix(class.name())?)?;
        class.admits(bit_size).then_some((class, bit_size))
    })
}
