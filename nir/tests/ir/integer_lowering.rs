//! Every integer op of the ALU table, lowered and then run, against the table's own definition.

use nir::{
    AluClass, AluOp, AluProperties, Body, Instr, InstrKind, IntrinsicOp, Jump, Literal, Marker, Shader,
    Shape, Stage, Value, index,
};

use super::build_valid;

const INTEGERS: [u64; 22] = [
    0,
    1,
    2,
    7,
    0x7f,
    0x80,
    0xff,
    0x7fff,
    0x8000,
    0xffff,
    0x7fff_ffff,
    0x8000_0000,
    0xffff_ffff,
    1 << 32,
    0x0100_0001_0000_0001,
    0x0100_0003_0000_0000,
    0x1234_5678_9abc_def1,
    u64::MAX >> 1,
    1 << 63,
    0xffff_fffe_ffff_ffff,
    u64::MAX - 6,
    u64::MAX,
];
const COUNTS: [u64; 9] = [0, 1, 5, 7, 15, 31, 32, 33, 64];
const FLOATS: [f64; 9] = [0.0, 0.75, 1.5, -1.5, -100.25, 65504.0, 4_294_967_296.5, 1.234_567_891e18, -9.1e18];

/// One op at one choice of sizes.
struct Case {
    op: AluOp,
    sources: Vec<Shape>,
    result: Shape,
}

impl Case {
    /// All instances that read or give an integer of `bits` bits.
    fn all(bits: u8) -> Vec<Self> {
        let mut cases = Vec::new();
        for op in AluOp::all().filter(|op| op.is_per_component() && *op != AluOp::MOV) {
            let converts = op.properties().contains(AluProperties::CONVERSION);
            for (from, to) in
                [8, 16, 32, 64].into_iter().flat_map(|from| [8, 16, 32, 64].map(|to| (from, to)))
            {
                let sized =
                    |ty: nir::AluType, open| (ty, if ty.bit_size() == 0 { open } else { ty.bit_size() });
                let types: Vec<_> =
                    op.sources().map(|ty| sized(ty, from)).chain([sized(op.result(), to)]).collect();
                let is_lowered = |&(ty, size): &(nir::AluType, u8)| {
                    ty.bit_size() == 0 && ty.class() != AluClass::Float && size == bits
                };
                if (converts || from == to)
                    && types.iter().all(|(ty, size)| ty.class().admits(*size))
                    && types.iter().any(is_lowered)
                {
                    let mut sources: Vec<Shape> =
                        types.iter().map(|&(_, size)| Shape::new(size, 2)).collect();
                    cases.push(Self { op, result: sources.pop().unwrap(), sources });
                }
            }
        }
        cases
    }

    /// A shader that reads source `n` as element `n` of a system value, and stores the result.
    fn shader(&self) -> Shader {
        let code = |b: &mut nir::Builder<'_>| {
            let mut srcs = Vec::new();
            for (position, &shape) in (0..).zip(&self.sources) {
                srcs.push(unknown(b, shape, position).into());
            }
            let (result, register) = (b.alu_with(self.op, self.result, &srcs), b.decl_reg(self.result));
            b.store_reg(register, result);
        };
        build_valid(Stage::Compute, code).0
    }

    fn values(&self, position: usize) -> Vec<u64> {
        let (ty, bits) = (self.op.source(position).unwrap(), self.sources[position].bit_size());
        match ty.class() {
            AluClass::Float => FLOATS.map(|value| Literal::float_bits(value, bits)).into(),
            _ if ty.bit_size() == 32 => COUNTS.into(),
            _ => INTEGERS.into_iter().step_by(if self.sources.len() > 2 { 4 } else { 1 }).rev().collect(),
        }
    }

    fn inputs(&self) -> Vec<Vec<Literal>> {
        let mut inputs = vec![Vec::new()];
        for (position, &shape) in self.sources.iter().enumerate() {
            let values = self.values(position);
            let extend = |first: &Vec<Literal>| -> Vec<_> {
                values.iter().map(|&bits| [&first[..], &[Literal::splat(shape, bits)]].concat()).collect()
            };
            inputs = inputs.iter().flat_map(extend).collect();
        }
        inputs.retain(|input| self.is_defined(input));
        inputs
    }

    fn is_defined(&self, input: &[Literal]) -> bool {
        let bits = self.result.bit_size();
        let fits = |low: f64, log2: u8| input[0].float(0) > low && input[0].float(0) < 2f64.powi(log2.into());
        match (self.op, input) {
            (AluOp::IDIV | AluOp::UDIV | AluOp::IREM | AluOp::IMOD | AluOp::UMOD, [_, divisor]) => {
                divisor.bits(0) != 0
            }
            (AluOp::F2U, _) => fits(-1.0, bits),
            (AluOp::F2I, _) => fits(-(2f64.powi(i32::from(bits) - 1)), bits - 1),
            (
                AluOp::BITFIELD_INSERT | AluOp::UBITFIELD_EXTRACT | AluOp::IBITFIELD_EXTRACT,
                [.., offset, count],
            ) => offset.bits(0) + count.bits(0) <= bits.into(),
            _ => true,
        }
    }
}

/// Runs straight code and the loops of divisions, whose one if breaks, and gives the value that is stored.
fn evaluate(body: &Body, input: &[Literal]) -> Literal {
    let mut values = vec![Literal::splat(Shape::BOOL, 0); body.bound()];
    let (mut instr, mut innermost) = (Instr::START, None);
    loop {
        instr = body.next(instr);
        match body.kind(instr) {
            InstrKind::Const(constant) => values[instr.index()] = constant.literal(),
            InstrKind::Alu(alu) => {
                let read = |(at, src): (usize, nir::AluSrc)| {
                    values[src.value().index()].swizzled(src.swizzle(), alu.src_components(at))
                };
                let sources: Vec<Literal> = alu.srcs().enumerate().map(read).collect();
                values[instr.index()] = alu.op().fold(alu.shape(), &sources).unwrap();
            }
            InstrKind::Intrinsic(store) if store.op() == IntrinsicOp::STORE_REG => {
                return values[store.src(1).index()];
            }
            InstrKind::Intrinsic(load) => {
                values[instr.index()] = input[load.get(index::Base).unwrap_or(0) as usize]
            }
            InstrKind::Marker(Marker::Loop | Marker::EndLoop) => {
                let (edge, node) = (instr, body.as_loop(instr).unwrap());
                let carried = |phi: Value| {
                    body.as_phi(phi).unwrap().incoming().find(|arriving| arriving.0 == edge).unwrap().1
                };
                let next: Vec<_> =
                    body.phis_after(node.start()).map(|phi| (phi, values[carried(phi).index()])).collect();
                for (phi, value) in next {
                    values[phi.index()] = value;
                }
                (instr, innermost) = (node.start(), Some(node));
            }
            InstrKind::Marker(Marker::If) => {
                let node = body.as_if(instr).unwrap();
                instr = if values[body.condition(node).index()].bits(0) == 0 { node.end() } else { instr };
            }
            InstrKind::Jump(Jump::Break) => instr = innermost.unwrap().end(),
            InstrKind::Phi(_) => {}
            kind => panic!("{kind:?} is unexpected"),
        }
    }
}

fn check(passes: &str, bits: u8, may_stay: impl Fn(AluOp) -> bool) {
    let cases = Case::all(bits);
    assert!(cases.len() > 40);
    for case in cases {
        let mut shader = case.shader();
        nir::passes::run(&mut shader, passes).unwrap();
        shader.validate().unwrap_or_else(|error| panic!("{error}\n{shader}"));
        let body = shader.entry_body().unwrap();
        for alu in
            body.instrs().filter_map(|instr| body.as_alu(instr)).filter(|alu| alu.op().is_per_component())
        {
            let shapes = alu.srcs().map(|src| body.shape(src.value())).chain([alu.shape()]);
            let mut types = alu.op().sources().chain([alu.op().result()]).zip(shapes);
            let is_left = types.any(|(ty, shape)| ty.class() != AluClass::Float && shape.bit_size() == bits);
            assert!(
                !is_left || alu.op() == AluOp::MOV || may_stay(alu.op()),
                "{} is left in\n{shader}",
                alu.op()
            );
        }
        for input in case.inputs() {
            let sources: Vec<u64> = input.iter().map(|source| source.bits(0)).collect();
            let wanted = case.op.fold(case.result, &input).unwrap();
            assert_eq!(evaluate(body, &input), wanted, "{} of {sources:#x?} in {:?}", case.op, case.sources);
        }
    }
}

#[test]
fn small_integers_keep_their_results() {
    for bits in [8, 16] {
        check("lower-small-ints", bits, |op| matches!(op, AluOp::I2I | AluOp::U2U));
    }
}

#[test]
fn pairs_keep_the_results_of_64_bit_integers() {
    check("lower-int64", 64, |op| op.name().contains("pack_64"));
}

#[test]
fn scalars_keep_the_results_of_vectors() {
    check("scalarize-alu,lower-int64,scalarize-alu,scalarize-phis", 64, |op| op.name().contains("pack_64"));
}

#[test]
fn a_minimal_target_keeps_the_results_at_every_size() {
    for bits in [8, 16, 64] {
        check("target=minimal,legalize-alu", bits, |op| {
            matches!(op, AluOp::I2I | AluOp::U2U) && bits < 64 || op.name().contains("pack_")
        });
    }
}

/// Each power of two and its neighbours, in both signs, and some numbers whose multipliers are special.
fn edge_values(bits: u8) -> Vec<u64> {
    let near_powers = (0..bits).flat_map(|log| [(1 << log) - 1, 1 << log, (1 << log) + 1]);
    let values =
        near_powers.chain([6, 10, 11, 14, 25, 641, 6_700_417, 1_000_000_007, u64::MAX / 3, u64::MAX / 7]);
    let values = values
        .flat_map(|value: u64| [value, value.wrapping_neg()].map(|value| value & u64::MAX >> (64 - bits)));
    Vec::from_iter(std::collections::BTreeSet::from_iter(values))
}

/// The result by Rust's arithmetic on wider numbers.
fn divided(op: AluOp, [n, d]: [u64; 2], bits: u8) -> u64 {
    let [a, b] = [n, d].map(|value| i128::from((value << (64 - bits)) as i64 >> (64 - bits)));
    match op {
        AluOp::UDIV => n / d,
        AluOp::UMOD => n % d,
        AluOp::IDIV => (a / b) as u64,
        AluOp::IREM => (a % b) as u64,
        _ => ((a % b + b) % b) as u64,
    }
}

#[test]
fn division_is_exact_on_edge_values_and_around_multiples() {
    let ops = [AluOp::UDIV, AluOp::UMOD, AluOp::IDIV, AluOp::IREM, AluOp::IMOD];
    for (op, bits) in ops.into_iter().flat_map(|op| [8, 16, 32, 64].map(|bits| (op, bits))) {
        let (shape, values) = (Shape::scalar(bits), edge_values(bits));
        let lowered = |constant: Option<u64>| {
            let code = |b: &mut nir::Builder<'_>| {
                let [n, d] = [0, 1].map(|at| unknown(b, shape, at));
                let d = constant.map_or(d, |d| b.imm(d, bits));
                let (result, register) = (b.alu(op, &[n, d]), b.decl_reg(shape));
                b.store_reg(register, result);
            };
            let mut shader = build_valid(Stage::Compute, code).0;
            nir::passes::run(&mut shader, "target=minimal,legalize-alu").unwrap();
            shader
        };
        let general = lowered(None);
        for (turn, &d) in values.iter().enumerate().skip(1) {
            // The largest multiples show an error in a multiplier first.
            let tops = [0, 1].map(|sign_bits| (u64::MAX >> (64 - bits) >> sign_bits) / d * d);
            let around =
                tops.into_iter().chain([d]).flat_map(|top| [top.wrapping_sub(1), top, top.wrapping_add(1)]);
            let dividends = around.chain(INTEGERS).chain(values.iter().copied().skip(turn % 16).step_by(16));
            let by_constant = lowered(Some(d));
            for input in dividends.map(|n| [n, d].map(|value| Literal::splat(shape, value))) {
                let wanted = Literal::splat(shape, divided(op, input.map(|value| value.bits(0)), bits));
                for shader in [&general, &by_constant] {
                    assert_eq!(evaluate(shader.entry_body().unwrap(), &input), wanted, "{op} of {input:x?}");
                }
            }
        }
    }
}

/// A value that no pass knows. The test gives it its bits, by its position.
fn unknown(b: &mut nir::Builder<'_>, shape: Shape, position: u32) -> nir::Value {
    let base = nir::BaseType::uint(shape.bit_size()).unwrap_or(nir::BaseType::Bool);
    b.load_system_value(shape, nir::BuiltIn::SubgroupId, position, base)
}
