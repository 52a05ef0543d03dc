//! Checks every expansion against the folder's result for the operation itself.

use crate::passes::{self, ErrorKind, Options};
use crate::{
    AluClass, AluFamily, AluFlags, AluOp, AluProperties, AluSrc, AluType, Function, Literal, Shader, Shape,
    Stage, Value,
};

const INTEGERS: [u64; 12] =
    [0, 1, 2, 7, 8, 0x7f, 0x80ff_7f01, 0x8000_0000, 0x7fff_ffff, 1 << 63, 0x0123_4567_89ab_cdef, u64::MAX];
const FLOATS: [f64; 18] = [
    0.0,
    -0.0,
    1e-40,
    1e-5,
    -0.03,
    0.04,
    -0.3,
    0.5,
    0.99,
    1.0,
    -1.0,
    1.5,
    -2.5,
    3.5,
    40.0,
    -1e20,
    f64::INFINITY,
    f64::NAN,
];
const COUNTS: [u64; 9] = [0, 1, 3, 8, 16, 32, 64, 140, -140i64 as u64];

/// Whether each number that is computed with is a float, and its size. Moving and packing need no type, and count
/// only on request.
fn arithmetic_types(shader: &Shader, counts_moves: bool) -> Vec<(bool, u8)> {
    let body = shader.function(shader.function_ids().next().unwrap()).body();
    let mut types = Vec::new();
    for alu in body.instrs().filter_map(|instr| body.as_alu(instr)) {
        let op = alu.op();
        let sizes = alu.srcs().map(|src| body.shape(src.value).bit_size()).chain([alu.shape().bit_size()]);
        let only_moves = matches!(op.family(), AluFamily::Copy | AluFamily::Select)
            || op == AluOp::B32CSEL
            || op.name().contains("64_2x32");
        if counts_moves || !only_moves {
            let classes = op.sources().chain([op.result()]).map(|ty| ty.class == AluClass::Float);
            types.extend(classes.zip(sizes).filter(|&(_, size)| size != 1));
        }
    }
    types
}

/// The operation on constants, expanded and then folded.
fn expanded(
    op: AluOp,
    shape: Shape,
    operands: &[Literal],
    options: &Options,
) -> Result<Literal, passes::Error> {
    let mut shader = Shader::new(Stage::Compute);
    let main = shader.add_function(Function::new(&[]));
    let mut b = shader.builder(main);
    let srcs: Vec<AluSrc> = operands.iter().map(|operand| b.constant(operand).into()).collect();
    // Exact, so that a minimum keeps NaNs and signed zeros as the folder does.
    b.set_alu_flags(if matches!(op, AluOp::FMIN | AluOp::FMAX) {
        AluFlags::EXACT
    } else {
        AluFlags::empty()
    });
    let result = b.alu_with(op, shape, &srcs);
    let sink = b.read_first_invocation(shape, result);
    drop(b);
    let before = arithmetic_types(&shader, true);
    super::run(&mut shader, options, super::Steps::OPS)?;
    let is_new = |ty: &&(bool, u8)| ty.1 != 32 && !before.contains(ty);
    assert_eq!(arithmetic_types(&shader, false).iter().find(is_new), None, "{op} brings in a type");
    shader.validate().unwrap_or_else(|error| panic!("{op}: {error}"));
    assert!(
        shader.function(main).body().instrs().all(|instr| shader
            .function(main)
            .body()
            .as_alu(instr)
            .is_none_or(|alu| alu.op() != op))
    );
    passes::run(&mut shader, "fold-constants")?;
    let body = shader.function(main).body();
    let folded: Value = body.sources(sink.instr()).next().unwrap();
    Ok(body.as_const(folded).unwrap_or_else(|| panic!("{op} did not fold")).literal())
}

fn samples(ty: AluType, bit_size: u8, is_count: bool) -> Vec<Literal> {
    let shape = Shape::new(if ty.bit_size == 0 { bit_size } else { ty.bit_size }, ty.components.max(1));
    let bits: Vec<u64> = match ty.class {
        AluClass::Float => FLOATS.map(|value| Literal::float_bits(value, shape.bit_size())).into(),
        _ if is_count => COUNTS.into(),
        _ => INTEGERS.into(),
    };
    (0..bits.len()).map(|first| Literal::new(shape, bits.iter().copied().cycle().skip(first))).collect()
}

/// Whether the operation promises anything for these operands.
fn is_defined(op: AluOp, operands: &[Literal], result: &Literal) -> bool {
    let is_ordinary = |value: f64| value == 0.0 || (1e-4..6e4).contains(&value.abs());
    let last = operands.len() - 1;
    match op {
        _ if op.family() == AluFamily::IntDivision => operands[1].bits(0) != 0,
        AluOp::BITFIELD_INSERT | AluOp::UBITFIELD_EXTRACT | AluOp::IBITFIELD_EXTRACT => {
            operands[last - 1].bits(0) + operands[last].bits(0) <= operands[0].shape().bit_size().into()
        }
        AluOp::FPOW => {
            operands[0].float(0) > 0.0 && operands.iter().chain([result]).all(|x| is_ordinary(x.float(0)))
        }
        AluOp::FFMA if result.float(0).abs() < operands[2].float(0).abs() => false,
        AluOp::FDIV | AluOp::FFMA => operands.iter().chain([result]).all(|x| is_ordinary(x.float(0))),
        AluOp::B2B1 | AluOp::B32CSEL => [0, u32::MAX.into()].contains(&operands[0].bits(0)),
        AluOp::FACOSH => operands[0].float(0) >= 1.0,
        AluOp::FSIGN => !operands[0].float(0).is_nan(),
        _ => true,
    }
}

fn is_close(op: AluOp, expected: &Literal, found: &Literal) -> bool {
    let is_inexact = super::transcendental::expands(op)
        || [AluOp::FDIV, AluOp::FSQRT, AluOp::FRSQ, AluOp::FFMA].contains(&op);
    let tolerance = match expected.shape().bit_size() {
        _ if !is_inexact => 0.0,
        16 => 2e-3,
        _ => 5e-6,
    };
    let floats = (0..expected.shape().components()).map(|at| (expected.float(at), found.float(at)));
    let is_near = |(x, y): (f64, f64)| {
        x.to_bits() == y.to_bits() || x.is_nan() && y.is_nan() || (x - y).abs() < x.abs() * tolerance
    };
    expected == found
        || op == AluOp::F2BF && expected.bits(0) & 0x7fff > 0x7f80 && found.bits(0) & 0x7fff > 0x7f80
        || op.result().class == AluClass::Float && { floats }.all(is_near)
}

#[test]
fn expansions_agree_with_their_operations() {
    let mut expandable = 0;
    for (op, bit_size) in AluOp::all().flat_map(|op| [8, 16, 32, 64].map(|bit_size| (op, bit_size))) {
        let types = || op.sources().chain([op.result()]);
        if types().any(|ty| ty.bit_size == 0 && !ty.class.admits(bit_size))
            || op.sources().len() > 4
            || bit_size != 32 && types().all(|ty| ty.bit_size != 0)
        {
            continue;
        }
        let options = Options::new().without_op(op);
        let is_count = |at, ty: AluType| {
            at > 0 && ty.bit_size == 32 && op.source(0).is_some_and(|first| first.bit_size == 0)
        };
        let choices: Vec<_> =
            op.sources().enumerate().map(|(at, ty)| samples(ty, bit_size, is_count(at, ty))).collect();
        let combinations: usize = choices.iter().map(Vec::len).product();
        for mut number in (0..combinations).step_by(if combinations > 400 { 13 } else { 1 }) {
            let pick = |samples: &Vec<Literal>| {
                let sample = samples[number % samples.len()];
                number /= samples.len();
                sample
            };
            let operands: Vec<_> = choices.iter().map(pick).collect();
            let mut shape = op.result_shape(operands.iter().map(Literal::shape));
            if op.properties().contains(AluProperties::CONVERSION) {
                shape = shape.with_bit_size(bit_size);
            }
            let expected = op.fold(shape, &operands).unwrap();
            let found = match expanded(op, shape, &operands, &options) {
                Ok(found) => found,
                Err(error) if error.kind() == ErrorKind::Unsupported => break,
                Err(error) => panic!("{error}"),
            };
            let bits = |literal: &Literal| literal.components().collect::<Vec<_>>();
            assert!(
                !is_defined(op, &operands, &expected) || is_close(op, &expected, &found),
                "{op} of {:x?} at {bit_size} bits is {:x?}, not {:x?}",
                operands.iter().map(bits).collect::<Vec<_>>(),
                bits(&expected),
                bits(&found),
            );
            expandable += 1;
        }
    }
    assert!(expandable > 10_000, "only {expandable} cases were expanded");
}

#[test]
fn halves_are_unpacked_exactly_and_rounded_on_each_side_of_a_tie() {
    let check = |op: AluOp, operand: Literal| {
        let shape = op.result_shape([operand.shape()].into_iter());
        let found = expanded(op, shape, &[operand], &Options::new().without_op(op)).unwrap();
        assert!(
            is_close(op, &op.fold(shape, &[operand]).unwrap(), &found),
            "{op} of {operand:x?} is {found:x?}"
        );
    };
    for half in (0..0x7c00).step_by(101).chain([1, 0x3ff, 0x400, 0x7bff]) {
        check(AluOp::UNPACK_HALF_2X16, Literal::splat(Shape::WORD, half | (half | 0x8000) << 16));
        let next = Literal::float_value(half + 1, 16).min(65536.0);
        let tie = Literal::float_bits((Literal::float_value(half, 16) + next) / 2.0, 32);
        for float in [tie - 1, tie, tie + 1] {
            let pair = Literal::new(Shape::new(32, 2), [float, float | 1 << 31]);
            check(AluOp::PACK_HALF_2X16, pair);
            check(AluOp::FQUANTIZE2F16, pair);
        }
    }
}

#[test]
fn operations_that_need_each_other_are_refused() {
    let options = Options::new().without_op(AluOp::FDIV).without_op(AluOp::FRCP);
    let two = Literal::splat(Shape::WORD, 0x4000_0000);
    assert_eq!(
        expanded(AluOp::FRCP, Shape::WORD, &[two], &options).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}
