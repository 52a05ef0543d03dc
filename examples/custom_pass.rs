//! A driver's own pass, which brings in the driver's own intrinsic.
//!
//! This hardware has the first words of the push constants in registers when a shader starts, so a load at a constant
//! offset needs no memory access.
//!
//!     cargo run --example custom_pass [FILE.spv]

mod common;

use std::error::Error;

use spirv2nir::nir::{
    Builder, Effects, Instr, IntrinsicInfo, IntrinsicOp, Operand, Shader, Shape, Value, index, passes,
};

const USER_REGISTERS: u64 = 16;

fn main() -> Result<(), Box<dyn Error>> {
    let mut shader = common::shader_from_arguments()?;
    compile(&mut shader)?;
    println!("{shader}");
    Ok(())
}

fn compile(shader: &mut Shader) -> Result<(), Box<dyn Error>> {
    passes::run(shader, "explicit-io,optimize")?;

    // The validator checks the signature, the printer shows the name, and the effects tell the optimiser that it may
    // merge equal reads and drop unused ones.
    let info = IntrinsicInfo::new("load_user_register")
        .with_result(Operand::Bits(32, 1))
        .with_indices(&[index::Kind::Base])
        .with_effects(Effects::CAN_ELIMINATE | Effects::CAN_REORDER | Effects::UNIFORM);
    let load_user_register = shader.declare_intrinsic(info).ok_or("too many intrinsics")?;

    let entry_point = shader.entry_point().ok_or("the shader has no entry point")?;
    let progress =
        shader.builder(entry_point).rewrite(|b, instr| from_registers(b, instr, load_user_register));
    if progress {
        passes::run(shader, "optimize")?;
    }
    Ok(shader.validate()?)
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

#[test]
fn the_translation_comes_from_three_registers() {
    let mut shader = common::translate(common::TRANSFORM).unwrap();
    compile(&mut shader).unwrap();
    let text = shader.to_string();
    let reads: Vec<_> = text
        .lines()
        .filter_map(|line| line.split_once("@load_user_register () "))
        .map(|line| line.1)
        .collect();
    assert_eq!(reads, ["(base=0)", "(base=1)", "(base=2)"], "{text}");
    assert!(!text.contains("load_push_constant"), "{text}");
}
