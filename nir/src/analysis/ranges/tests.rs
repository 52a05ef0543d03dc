//! Checks each op's ranges against the folder: whatever the operands are within theirs, the result lies within its own.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::{AluClass, Shape};

const EDGES: [u64; 12] = [0, 1, 2, 3, 7, 8, 0x7f, 0x80, 0xf0, 1 << 31, 1 << 63, u64::MAX];
const FLOATS: [f64; 13] = [
    0.0,
    -0.0,
    1e-45,
    0.25,
    1.0,
    1.0001,
    3.0,
    3e38,
    -1e-45,
    -1.0,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

fn holds(range: IntegerRange, bits: u64, bit_size: u8) -> bool {
    range.unsigned().contains(&bits)
        && range.signed().contains(&Literal::sign_extend(bits, bit_size))
        && bits & range.known_zeros() == 0
        && !bits & range.known_ones() == 0
}

fn any_bits() -> impl Strategy<Value = u64> {
    prop_oneof![select(&EDGES[..]), 0..16u64, any::<u64>(), (0..16u64).prop_map(u64::wrapping_neg)]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    /// An operand's range is the union of two numbers, and the operand is either of them or lies between them.
    #[test]
    fn integer_results_lie_in_their_ranges(
        numbers in proptest::array::uniform3([any_bits(), any_bits()]),
        choices in any::<[u64; 3]>(),
        sizes in [select(&[1u8, 8, 32, 64][..]), select(&[8u8, 32, 64][..])],
    ) {
        for op in AluOp::all().filter(|op| op.is_per_component() && op.sources().len() <= 3) {
            let size_of = |ty: crate::AluType, free| if ty.bit_size() == 0 { free } else { ty.bit_size() };
            let converts = op.properties().contains(crate::AluProperties::CONVERSION);
            let result_size = size_of(op.result(), sizes[usize::from(converts)]);
            if !op.sources().all(|ty| ty.class().admits(size_of(ty, sizes[0]))) || !op.result().class().admits(result_size) {
                continue;
            }
            let (ranges, operands): (Vec<_>, Vec<_>) = op.sources().zip(numbers).zip(choices).map(|((ty, pair), choice)| {
                let size = size_of(ty, sizes[0]);
                let [x, y] = pair.map(|bits| Literal::truncate(bits, size));
                let range = IntegerRange::exactly(x, size).union(IntegerRange::exactly(y, size));
                let mixed = x & choice | y & !choice;
                (range, Literal::splat(Shape::scalar(size), if holds(range, mixed, size) { mixed } else { [x, y][choice as usize % 2] }))
            }).unzip();
            let result = op.fold(Shape::scalar(result_size), &operands).unwrap().bits(0);
            let range = IntegerRange::of_op(op, result_size, |at| ranges[at]);
            prop_assert!(holds(range, result, result_size), "{op} of {ranges:?} gives {result:#x}, outside {range:?}");
        }
    }
}

#[test]
fn float_results_lie_in_their_ranges() {
    let is_float = |ty: crate::AluType| ty.class() == AluClass::Float && ty.components() == 0;
    for op in AluOp::all().filter(|op| is_float(op.result()) && op.sources().all(is_float)) {
        let count = op.sources().len() as u32;
        for number in 0..FLOATS.len().pow(count) {
            let float = |at| Literal::float_bits(FLOATS[number / FLOATS.len().pow(at) % FLOATS.len()], 32);
            let operands: Vec<_> = (0..count).map(|at| Literal::splat(Shape::WORD, float(at))).collect();
            let result = op.fold(Shape::WORD, &operands).unwrap().float(0);
            let is_square = count > 1 && operands[0] == operands[1];
            let range = FloatRange::of_op(op, is_square, |at| FloatRange::of_number(operands[at].float(0)));
            assert!(range.contains(FloatRange::of_number(result)), "{op} of {operands:?} is not {range}");
        }
    }
}

#[test]
fn an_undefined_result_may_be_anything() {
    let up_to = |high: u64| IntegerRange::any(32).below(high + 1);
    assert!(IntegerRange::of_op(AluOp::UMOD, 32, |at| [up_to(100), up_to(7)][at]).is_any());
    assert!(
        IntegerRange::of_op(AluOp::USHR, 32, |at| [up_to(100), IntegerRange::exactly(32, 32)][at]).is_any()
    );
    let remainder = IntegerRange::of_op(AluOp::UMOD, 32, |at| [up_to(100), IntegerRange::exactly(7, 32)][at]);
    assert_eq!(remainder.unsigned(), 0..=6);
}
