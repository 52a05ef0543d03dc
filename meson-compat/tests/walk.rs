//! The example driver in C visits the same instructions, with the same operands, as the Rust API.

use std::fmt::Write;
use std::process::Command;

use spirv2nir::nir::{self, Body, Effects, Instr, InstrKind, IntrinsicInfo, Operand, passes};

/// The listing's line for an instruction, without the op's name where only C spells one.
fn line<'a>(shader: &'a nir::Shader, body: &Body, instr: Instr) -> (String, Option<&'a str>) {
    let shape = body.result(instr).map_or(nir::Shape::NONE, |value| body.shape(value));
    let mut text = format!("%{} {}x{}", instr.index(), shape.bit_size(), shape.components());
    let roles =
        body.as_tex(instr).map_or(Vec::new(), |tex| tex.srcs().map(|(role, _)| role.number()).collect());
    for (position, source) in body.sources(instr).enumerate() {
        write!(text, " %{}", source.index()).unwrap();
        match body.kind(instr) {
            InstrKind::Alu(alu) => {
                let swizzle = alu.src(position).swizzle();
                text.extend((0..alu.src_components(position)).map(|at| format!(".{}", swizzle.get(at))));
            }
            InstrKind::Tex => write!(text, ":{}", roles[position]).unwrap(),
            InstrKind::Phi(phi) => {
                write!(text, "<{}", phi.incoming().nth(position).unwrap().0.index()).unwrap()
            }
            _ => {}
        }
    }
    let name = match body.kind(instr) {
        InstrKind::Intrinsic(intrinsic) => {
            let info = shader.intrinsic_info(intrinsic.op()).unwrap();
            text.extend(
                info.indices().zip(intrinsic.index_words()).map(|(kind, word)| format!(" {kind}={word}")),
            );
            Some(info.name())
        }
        InstrKind::Const(constant) => {
            text.extend(constant.literal().components().map(|bits| format!(" #{bits:x}")));
            None
        }
        InstrKind::Alu(alu) => Some(alu.op().name()),
        InstrKind::Marker(marker) => Some(marker.name()),
        InstrKind::Jump(jump) => Some(jump.name()),
        _ => body.as_tex(instr).map(|tex| tex.op().name()),
    };
    (text, name)
}

/// The pass of `sine.c`.
fn lower_sine(shader: &mut nir::Shader) {
    let effects = Effects::CAN_ELIMINATE | Effects::CAN_REORDER | Effects::ARITHMETIC;
    let info =
        IntrinsicInfo::new("sin_turns").with_sources(&[Operand::Number(0)]).with_result(Operand::Like(0));
    let op = shader.declare_intrinsic(info.with_effects(effects)).unwrap();
    for function in shader.function_ids() {
        shader.builder(function).rewrite(|b, instr| {
            let sine = b.as_alu(instr).filter(|alu| alu.op() == nir::AluOp::FSIN)?;
            let (shape, src) = (sine.shape(), sine.src(0));
            let (radians, factor) = (
                b.swizzled(src, shape.components()),
                b.imm_float(1.0 / std::f64::consts::TAU, shape.bit_size()),
            );
            let turns = b.fmul(radians, factor);
            Some(b.intrinsic_value(op, shape, &[turns], &[]))
        });
    }
}

/// What `driver.c` does to a shader.
fn lowered(row: &testkit::corpus::Row) -> Option<nir::Shader> {
    let options = spirv2nir::Options::new().stage(row.stage.parse().unwrap()).entry_point(&row.entry);
    let mut shader = spirv2nir::translate(&row.words(), &options).ok()?;
    passes::run(&mut shader, "optimize,explicit-io,lower-system-values,scalarize-alu").ok()?;
    lower_sine(&mut shader);
    let place = |b: &mut nir::Builder<'_>, descriptor: passes::Descriptor| {
        let offset = b.imul_imm(descriptor.index(), 1);
        b.iadd_imm(
            offset,
            descriptor.set().wrapping_mul(1024).wrapping_add(descriptor.binding().wrapping_mul(16)).into(),
        )
    };
    passes::lower_descriptors(&mut shader, place).ok().map(|_| shader)
}

/// The number of instructions that both visit.
fn compare(driver: &str, row: &testkit::corpus::Row) -> usize {
    let output = Command::new(driver).arg(&row.path).args([&row.stage, &row.entry]).output().unwrap();
    let shader = lowered(row);
    assert_eq!(output.status.code(), Some(shader.is_none().into()), "{row}");
    let Some(shader) = &shader else { return 0 };
    let listing = String::from_utf8(output.stdout).unwrap();
    let mut listed = listing.lines().filter_map(|line| line.strip_prefix("  "));
    let bodies = shader.function_ids().map(|id| shader.function(id).body());
    let expected: Vec<_> =
        bodies.flat_map(|body| body.instrs().map(|instr| line(shader, body, instr))).collect();
    for (text, name) in &expected {
        let mut words: Vec<_> =
            listed.next().unwrap_or_else(|| panic!("{row}: C lacks {text}")).split(' ').collect();
        let listed_name = words.remove(2);
        assert_eq!((&words.join(" "), listed_name), (text, name.unwrap_or(listed_name)), "{row}");
    }
    assert_eq!(listed.next(), None, "{row}");
    expected.len()
}

#[test]
#[ignore = "needs SPIRV2NIR_CORPUS, and the built example in SPIRV2NIR_C_DRIVER"]
fn c_and_rust_visit_the_same_instructions() {
    let driver = std::env::var("SPIRV2NIR_C_DRIVER").unwrap();
    let rows: Vec<_> = testkit::corpus::rows().into_iter().filter(|row| row.stage != "cl").collect();
    let counts = testkit::parallel_map(&rows, |row| compare(&driver, row));
    let walked = counts.iter().filter(|&&count| count > 0).count();
    println!(
        "{walked} of {} entry points with code, {} instructions",
        rows.len(),
        counts.iter().sum::<usize>()
    );
    assert!(walked * 2 > rows.len());
}
