//! A back end for a made-up scalar machine: describe it, run `finalize`, then write assembly in one walk.
//!
//! The machine has as many 32-bit registers as it needs, labels and branches, and one table of descriptors.
//!
//!     cargo run --example scalar_backend [FILE.spv]

mod common;

use std::error::Error;

use spirv2nir::nir::passes::{self, Descriptor, DescriptorPart, Hooks, Options, PipelineLayout, Target};
use spirv2nir::nir::{
    Alu, AluFamily, AluOp, AluSrc, Body, Builder, Instr, InstrKind, Intrinsic, IntrinsicOp, Jump, Loop,
    Marker, Shader, Value, index,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("{}", compile(common::shader_from_arguments()?)?.join("\n"));
    Ok(())
}

/// The pipeline layout: each set has 256 entries of the table, and each binding 16.
struct Table;

impl Hooks for Table {
    fn pipeline_layout(&mut self) -> Option<&mut dyn PipelineLayout> {
        Some(self)
    }
}

impl PipelineLayout for Table {
    fn build(
        &mut self,
        b: &mut Builder<'_>,
        descriptor: Descriptor,
        part: DescriptorPart,
    ) -> std::result::Result<Option<Value>, passes::Error> {
        let first = u64::from(descriptor.set()) * 256 + u64::from(descriptor.binding()) * 16;
        Ok((part == DescriptorPart::Handle).then(|| b.iadd_imm(descriptor.index(), first)))
    }
}

fn compile(mut shader: Shader) -> Result<Vec<String>> {
    let target = Target::minimal().subgroup_size(32).alu_op(AluOp::FDIV, 32, false);
    passes::finalize(&mut shader, &Options::new().target(target).registers(true), &mut Table)?;

    let body = shader.entry_body().ok_or("the shader has no entry point")?;
    let mut writer = Writer {
        shader: &shader,
        body,
        operands: vec![Vec::new(); body.bound()],
        registers: 0,
        loops: Vec::new(),
        lines: Vec::new(),
    };
    body.instrs().try_for_each(|instr| writer.instr(instr))?;
    writer.line("end", &[]);
    Ok(writer.lines)
}

struct Writer<'a> {
    shader: &'a Shader,
    body: &'a Body,
    /// For each value, the register or the immediate that holds each of its components.
    operands: Vec<Vec<String>>,
    registers: u32,
    /// The loops around the instruction that is being written.
    loops: Vec<Loop>,
    lines: Vec<String>,
}

fn label(marker: Instr) -> String {
    format!("L{}", marker.index())
}

impl Writer<'_> {
    fn line(&mut self, mnemonic: &str, operands: &[String]) {
        self.lines.push(format!("    {mnemonic} {}", operands.join(", ")).trim_end().to_owned());
    }

    /// Gives each component of an instruction's result a register.
    fn allocate(&mut self, instr: Instr) -> Vec<String> {
        let first = self.registers;
        self.registers +=
            self.body.result(instr).map_or(0, |result| self.body.shape(result).components().into());
        self.operands[instr.index()] = (first..self.registers).map(|number| format!("r{number}")).collect();
        self.operands[instr.index()].clone()
    }

    fn all(&self, value: Value) -> Vec<String> {
        self.operands[value.index()].clone()
    }

    fn component(&self, src: AluSrc, position: u8) -> String {
        self.operands[src.value().index()][usize::from(src.swizzle().get(position))].clone()
    }

    fn instr(&mut self, instr: Instr) -> Result<()> {
        match self.body.kind(instr) {
            InstrKind::Const(constant) => {
                self.operands[instr.index()] =
                    constant.literal().components().map(|bits| format!("{bits:#x}")).collect();
            }
            InstrKind::Undef => drop(self.allocate(instr)),
            InstrKind::Alu(alu) => self.alu(instr, alu),
            InstrKind::Intrinsic(intrinsic) => self.intrinsic(instr, intrinsic),
            InstrKind::Tex => {
                let tex = self.body.as_tex(instr).ok_or("no texture operation")?;
                let mut operands = self.allocate(instr);
                operands.extend(
                    tex.srcs().map(|(role, source)| format!("{role}={}", self.all(source).join(":"))),
                );
                self.line(tex.op().name(), &operands);
            }
            InstrKind::Marker(marker) => self.marker(instr, marker),
            InstrKind::Jump(jump) => match (jump, self.loops.last()) {
                (Jump::Break, Some(node)) => self.line("jump", &[label(node.end())]),
                (Jump::Continue, Some(node)) => {
                    self.line("jump", &[label(node.continuing().unwrap_or(node.start()))])
                }
                _ => self.line("end", &[]),
            },
            _ => {
                return Err(
                    "this machine has no ray queries, cooperative matrices or descriptor heaps".into()
                );
            }
        }
        Ok(())
    }

    fn alu(&mut self, instr: Instr, alu: Alu<'_>) {
        let positions = |(index, src)| (0..alu.src_components(index)).map(move |position| (src, position));
        let sources: Vec<String> =
            alu.srcs().enumerate().flat_map(positions).map(|(src, at)| self.component(src, at)).collect();
        // Moves and vectors only rename what is already in registers.
        if alu.op().family() == AluFamily::Copy {
            self.operands[instr.index()] = sources;
            return;
        }
        let results = self.allocate(instr);
        self.line(&format!("{}.{}", alu.op(), alu.shape().bit_size()), &[results, sources].concat());
    }

    fn intrinsic(&mut self, instr: Instr, intrinsic: Intrinsic<'_>) {
        let mut operands = self.allocate(instr);
        let moves = match intrinsic.op() {
            IntrinsicOp::DECL_REG => return,
            IntrinsicOp::LOAD_REG => std::iter::zip(operands, self.all(intrinsic.src(0))),
            IntrinsicOp::STORE_REG => std::iter::zip(self.all(intrinsic.src(0)), self.all(intrinsic.src(1))),
            op => {
                operands.extend(intrinsic.srcs().flat_map(|source| self.all(source)));
                let slot = intrinsic.get(index::Slot).zip(intrinsic.get(index::Component));
                operands.extend(slot.map(|(slot, component)| format!("{slot}[{component}]")));
                operands.extend(intrinsic.get(index::BuiltIn).map(|built_in| built_in.to_string()));
                operands.extend(intrinsic.get(index::AtomicOp).map(|op| op.to_string()));
                return self.line(self.shader.intrinsic_info(op).map_or("?", |info| info.name()), &operands);
            }
        };
        for (target, source) in moves {
            self.line("mov", &[target, source]);
        }
    }

    /// Each marker is a label, and some are a branch too.
    fn marker(&mut self, instr: Instr, marker: Marker) {
        match (marker, self.body.as_if(instr), self.body.as_loop(instr)) {
            (Marker::If, Some(node), _) => {
                let condition = self.component(self.body.condition(node).into(), 0);
                return self.line("jump_unless", &[condition, label(node.else_marker())]);
            }
            (Marker::Else, Some(node), _) => self.line("jump", &[label(node.end())]),
            (Marker::Loop, _, Some(node)) => self.loops.push(node),
            (Marker::EndLoop, _, Some(node)) => {
                self.loops.pop();
                self.line("jump", &[label(node.start())]);
            }
            _ => {}
        }
        self.lines.push(format!("{}:", label(instr)));
    }
}

#[cfg(test)]
fn assembly(module: &[u8]) -> Vec<String> {
    compile(common::translate(module).unwrap()).unwrap()
}

#[test]
fn a_matrix_comes_from_its_entry_in_the_table() {
    let lines = assembly(common::TRANSFORM);
    // Set 0, binding 2 is entry 32, and the columns are 16 bytes apart.
    let loads = lines.iter().filter(|line| line.contains("load_ubo"));
    let mut places: Vec<_> =
        loads.map(|line| line.split(", ").skip(4).collect::<Vec<_>>().join(" ")).collect();
    places.sort();
    assert_eq!(places, ["0x20 0x0", "0x20 0x10", "0x20 0x20", "0x20 0x30"], "{lines:#?}");
    assert!(
        lines.iter().any(|line| line.contains("store_output") && line.ends_with("position[0]")),
        "{lines:#?}"
    );
}

#[test]
fn every_jump_has_its_label() {
    let lines = assembly(include_bytes!("shaders/blur.comp.spv"));
    let targets: Vec<_> = lines
        .iter()
        .filter(|line| line.contains("jump"))
        .filter_map(|line| line.rsplit(' ').next())
        .collect();
    assert!(!targets.is_empty());
    assert!(targets.iter().all(|target| lines.contains(&format!("{target}:"))), "{lines:#?}");
}
