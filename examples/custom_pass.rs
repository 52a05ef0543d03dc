//! A driver's own pass, which brings in the driver's own intrinsic.
//!
//! This hardware has the first words of the push constants in registers when a shader starts, so a load at a constant
//! offset needs no memory access. The interpreter then checks that the shader still gives the same results.
//!
//!     cargo run --example custom_pass [FILE.spv]

mod common;

use std::error::Error;

use nir_interpreter::{Call, Comparison, Driver, Verdict};
use spirv2nir::nir::{
    Builder, Effects, Instr, IntrinsicInfo, IntrinsicOp, Mode, Operand, Shader, Shape, Value, index, passes,
};

const USER_REGISTERS: u64 = 16;
const LOAD_USER_REGISTER: &str = "load_user_register";

/// Gives the value that replaces an instruction, if any. The last argument is the driver's intrinsic.
type Rewrite = fn(&mut Builder<'_>, Instr, IntrinsicOp) -> Option<Value>;

fn main() -> Result<(), Box<dyn Error>> {
    let original = common::shader_from_arguments()?;
    let compiled = compile(&original, from_registers)?;
    println!("{compiled}");
    match check(&original, &compiled) {
        Verdict::Different(difference) => {
            eprintln!("{difference}, with these inputs:\n{}", difference.inputs());
            return Err("the pass is wrong".into());
        }
        Verdict::NotCompared(cause) => eprintln!("not compared: {cause}"),
        _ => eprintln!("the results are the same"),
    }
    Ok(())
}

fn compile(original: &Shader, rewrite: Rewrite) -> Result<Shader, Box<dyn Error>> {
    let mut shader = original.clone();
    passes::run(&mut shader, "explicit-io,optimize")?;

    // The validator checks the signature, the printer shows the name, and the effects tell the optimiser that it may
    // merge equal reads and drop unused ones.
    let info = IntrinsicInfo::new(LOAD_USER_REGISTER)
        .with_result(Operand::Bits(32, 1))
        .with_indices(&[index::Kind::Base])
        .with_effects(Effects::CAN_ELIMINATE | Effects::CAN_REORDER | Effects::UNIFORM);
    let load_user_register = shader.declare_intrinsic(info).ok_or("too many intrinsics")?;

    let entry_point = shader.entry_point().ok_or("the shader has no entry point")?;
    let progress = shader.builder(entry_point).rewrite(|b, instr| rewrite(b, instr, load_user_register));
    if progress {
        passes::run(&mut shader, "optimize")?;
    }
    shader.validate()?;
    Ok(shader)
}

/// The value that replaces `instr`, if that loads words which the registers hold. The cursor is just before it.
fn from_registers(b: &mut Builder<'_>, instr: Instr, load_user_register: IntrinsicOp) -> Option<Value> {
    let load = b.as_intrinsic(instr).filter(|load| load.op() == IntrinsicOp::LOAD_PUSH_CONSTANT)?;
    let (shape, offset) = (load.shape(), b.const_bits(load.src(0))?);
    let registers = offset / 4..offset / 4 + u64::from(shape.components());
    if shape.bit_size() != 32 || offset % 4 != 0 || registers.end > USER_REGISTERS {
        return None;
    }
    let mut words = Vec::new();
    for register in registers {
        let read = b.intrinsic(load_user_register, Shape::WORD, &[], &[register as u32]);
        words.extend(b.result(read));
    }
    Some(b.vec(&words))
}

/// Tells the interpreter what the driver's intrinsic does.
struct Hardware;

impl Driver for Hardware {
    fn intrinsic(&self, call: &mut Call<'_>) -> Result<bool, nir_interpreter::Error> {
        if call.name() != LOAD_USER_REGISTER {
            return Ok(false);
        }
        let register = call.intrinsic().get(index::Base).unwrap_or(0);
        if let Some(word) = call.load_block(Mode::PushConstant, 4 * u64::from(register), Shape::WORD)? {
            call.set_result(&word);
        }
        Ok(true)
    }
}

/// Runs both shaders on generated inputs. No test data is needed, so any shader will do as a test case.
fn check(original: &Shader, compiled: &Shader) -> Verdict {
    Comparison::new().with_driver(&Hardware).compare(original, compiled)
}

#[test]
fn a_pass_that_reverses_the_registers_is_caught() {
    let reversed: Rewrite = |b, instr, load_user_register| {
        let words = from_registers(b, instr, load_user_register)?;
        let backwards = [2, 1, 0].map(|component| b.channel(words, component));
        Some(b.vec(&backwards))
    };
    let original = common::translate(common::TRANSFORM).unwrap();
    match check(&original, &compile(&original, reversed).unwrap()) {
        Verdict::Different(difference) => {
            assert!(difference.to_string().contains("position"), "{difference}")
        }
        verdict => panic!("{verdict:?}"),
    }
}

#[test]
fn the_translation_comes_from_three_registers() {
    let original = common::translate(common::TRANSFORM).unwrap();
    let shader = compile(&original, from_registers).unwrap();
    assert!(matches!(check(&original, &shader), Verdict::Same));
    let text = shader.to_string();
    let reads: Vec<_> = text
        .lines()
        .filter_map(|line| line.split_once("@load_user_register () "))
        .map(|line| line.1)
        .collect();
    assert_eq!(reads, ["(base=0)", "(base=1)", "(base=2)"], "{text}");
    assert!(!text.contains("load_push_constant"), "{text}");
}
