//! Writes the shaders that try an instruction. Each scalar takes one 64-bit slot of a buffer.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::{Error, Result};

use crate::instance::Instance;
use crate::scalar::{Kind, Scalar, Type};

pub const WORKGROUP_SIZE: usize = 64;
const SLOT: Type = Type::scalar(Kind::Integer, 64);

const PREAMBLE: &str = r#"
OpCapability Shader
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpCapability Float16
OpCapability Float64
OpCapability SignedZeroInfNanPreserve
OpCapability DotProduct
OpCapability DotProductInputAll
OpCapability DotProductInput4x8Bit
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %input %output %invocation
OpExecutionMode %main LocalSize 64 1 1
OpExecutionMode %main SignedZeroInfNanPreserve 16
OpExecutionMode %main SignedZeroInfNanPreserve 32
OpExecutionMode %main SignedZeroInfNanPreserve 64
OpDecorate %slots ArrayStride 8
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %input DescriptorSet 0
OpDecorate %input Binding 0
OpDecorate %output DescriptorSet 0
OpDecorate %output Binding 1
OpDecorate %invocation BuiltIn GlobalInvocationId
%void = OpTypeVoid
%signature = OpTypeFunction %void
%i32 = OpTypeInt 32 0
%i64 = OpTypeInt 64 0
%i32x3 = OpTypeVector %i32 3
%slots = OpTypeRuntimeArray %i64
%block = OpTypeStruct %slots
%block_pointer = OpTypePointer StorageBuffer %block
%slot_pointer = OpTypePointer StorageBuffer %i64
%id_pointer = OpTypePointer Input %i32x3
%input = OpVariable %block_pointer StorageBuffer
%output = OpVariable %block_pointer StorageBuffer
%invocation = OpVariable %id_pointer Input
"#;

/// Invocation `n` loads tuple `n` from binding 0, and stores its results to binding 1.
pub fn loading(instance: &Instance) -> Result<Vec<u32>> {
    let mut writer = Writer::new(instance);
    let slots = writer.load_slots();
    let scalars = writer.scalars(&slots);
    let results = writer.apply(&scalars);
    writer.store_slots(&results);
    writer.assemble()
}

/// Gives the same results as [`loading`], but one of its instructions for each of `values` has that as a
/// constant in place of operand `position`. All operands are scalars.
pub fn with_one_constant(instance: &Instance, position: usize, values: &[Scalar]) -> Result<Vec<u32>> {
    let mut writer = Writer::new(instance);
    let slots = writer.load_slots();
    let mut scalars = writer.scalars(&slots);
    let mut results = writer.apply(&scalars);
    for &value in values {
        scalars[position] = writer.constant(value);
        let bits = writer.constant(Scalar { ty: SLOT, ..value });
        let is_chosen =
            writer.value("OpIEqual", Type::scalar(Kind::Bool, 1), &format!("{} {bits}", slots[position]));
        for (result, chosen) in results.iter_mut().zip(writer.apply(&scalars)) {
            *result = writer.value("OpSelect", SLOT, &format!("{is_chosen} {chosen} {result}"));
        }
    }
    writer.store_slots(&results);
    writer.assemble()
}

/// Applies the instruction to each of `tuples` as constants, and stores all the results in order.
pub fn with_constants(instance: &Instance, tuples: &[Vec<Scalar>]) -> Result<Vec<u32>> {
    let mut writer = Writer::new(instance);
    let mut results = Vec::new();
    for tuple in tuples {
        let scalars: Vec<_> = tuple.iter().map(|&value| writer.constant(value)).collect();
        results.extend(writer.apply(&scalars));
    }
    for (index, result) in results.iter().enumerate() {
        let index = writer.word(index);
        writer.store(&index, result);
    }
    writer.assemble()
}

struct Writer<'a> {
    instance: &'a Instance,
    declared: BTreeSet<String>,
    declarations: String,
    body: String,
    values: usize,
}

impl<'a> Writer<'a> {
    fn new(instance: &'a Instance) -> Self {
        let declared = ["%i32", "%i64", "%i32x3"].map(String::from).into();
        let mut writer =
            Writer { instance, declared, declarations: String::new(), body: String::new(), values: 0 };
        if instance.has_pointer {
            let pointee = writer.ty(instance.results[1]);
            writer.declare("%result_pointer".into(), format!("OpTypePointer Function {pointee}"));
            writer.body += "%second_result = OpVariable %result_pointer Function\n";
        }
        writer
    }

    fn assemble(self) -> Result<Vec<u32>> {
        let Writer { declarations, body, .. } = self;
        let main = format!(
            "%main = OpFunction %void None %signature\n%entry = OpLabel\n{body}OpReturn\nOpFunctionEnd"
        );
        testkit::assemble(&[PREAMBLE, &declarations, &main].concat(), "vulkan1.3").map_err(Error::msg)
    }

    fn declare(&mut self, name: String, definition: String) -> String {
        if self.declared.insert(name.clone()) {
            writeln!(self.declarations, "{name} = {definition}").unwrap();
        }
        name
    }

    fn ty(&mut self, ty: Type) -> String {
        let definition = match (ty.parts(), ty.kind) {
            (Some((column, count)), _) if column.rows > 1 => {
                format!("OpTypeMatrix {} {count}", self.ty(column))
            }
            (Some((element, count)), _) => format!("OpTypeVector {} {count}", self.ty(element)),
            (None, Kind::Bool) => "OpTypeBool".to_owned(),
            (None, Kind::Integer) => format!("OpTypeInt {} 0", ty.bits),
            (None, Kind::Float) => format!("OpTypeFloat {}", ty.bits),
        };
        self.declare(format!("%{ty}"), definition)
    }

    fn constant(&mut self, Scalar { ty, bits }: Scalar) -> String {
        let definition = match (ty.kind, self.ty(ty)) {
            (Kind::Bool, name) => format!("{} {name}", ["OpConstantFalse", "OpConstantTrue"][bits as usize]),
            // `!` gives a word as it is, which is the one way to write any float.
            (_, name) if ty.bits == 64 => format!("OpConstant {name} !{} !{}", bits as u32, bits >> 32),
            (_, name) => format!("OpConstant {name} !{bits}"),
        };
        self.declare(format!("%{ty}_{bits}"), definition)
    }

    fn word(&mut self, value: usize) -> String {
        self.constant(Scalar { ty: Type::scalar(Kind::Integer, 32), bits: value as u64 })
    }

    fn named_value(&mut self, opcode: &str, ty: &str, operands: &str) -> String {
        self.values += 1;
        writeln!(self.body, "%v{} = {opcode} {ty} {operands}", self.values).unwrap();
        format!("%v{}", self.values)
    }

    fn value(&mut self, opcode: &str, ty: Type, operands: &str) -> String {
        let ty = self.ty(ty);
        self.named_value(opcode, &ty, operands)
    }

    /// The indices of this invocation's slots, where each has `count`.
    fn own_slots(&mut self, count: usize) -> Vec<String> {
        let id = self.named_value("OpLoad", "%i32x3", "%invocation");
        let (x, stride) =
            (self.named_value("OpCompositeExtract", "%i32", &format!("{id} 0")), self.word(count));
        let first = self.named_value("OpIMul", "%i32", &format!("{x} {stride}"));
        let offsets: Vec<_> = (0..count).map(|offset| self.word(offset)).collect();
        offsets
            .iter()
            .map(|offset| self.named_value("OpIAdd", "%i32", &format!("{first} {offset}")))
            .collect()
    }

    fn slot_pointer(&mut self, buffer: &str, index: &str) -> String {
        let zero = self.word(0);
        self.named_value("OpAccessChain", "%slot_pointer", &format!("{buffer} {zero} {index}"))
    }

    fn load_slots(&mut self) -> Vec<String> {
        let indices = self.own_slots(self.instance.operands.iter().flat_map(|ty| ty.scalars()).count());
        let pointers: Vec<_> = indices.iter().map(|index| self.slot_pointer("%input", index)).collect();
        pointers.iter().map(|pointer| self.value("OpLoad", SLOT, pointer)).collect()
    }

    fn store(&mut self, index: &str, value: &str) {
        let pointer = self.slot_pointer("%output", index);
        writeln!(self.body, "OpStore {pointer} {value}").unwrap();
    }

    fn store_slots(&mut self, values: &[String]) {
        for (index, value) in self.own_slots(values.len()).iter().zip(values) {
            self.store(index, value);
        }
    }

    /// Converts between integers of two widths, or between an integer and a float of the same width.
    fn convert(&mut self, value: String, from: Type, to: Type) -> String {
        if from == to {
            value
        } else {
            self.value(if from.kind == to.kind { "OpUConvert" } else { "OpBitcast" }, to, &value)
        }
    }

    /// The operands' scalars, from their slots.
    fn scalars(&mut self, slots: &[String]) -> Vec<String> {
        let types = self.instance.operands.iter().flat_map(|ty| ty.scalars());
        let scalar = |(ty, slot): (Type, &String)| {
            if ty.kind == Kind::Bool {
                let zero = self.constant(Scalar { ty: SLOT, bits: 0 });
                return self.value("OpINotEqual", ty, &format!("{slot} {zero}"));
            }
            let integer = Type { kind: Kind::Integer, ..ty };
            let narrow = self.convert(slot.clone(), SLOT, integer);
            self.convert(narrow, integer, ty)
        };
        types.zip(slots).map(scalar).collect()
    }

    fn compose(&mut self, ty: Type, scalars: &mut std::slice::Iter<String>) -> String {
        let Some((part, count)) = ty.parts() else { return scalars.next().unwrap().clone() };
        let parts: Vec<_> = (0..count).map(|_| self.compose(part, scalars)).collect();
        self.value("OpCompositeConstruct", ty, &parts.join(" "))
    }

    /// Appends a slot for each scalar of `value`.
    fn take_apart(&mut self, ty: Type, value: String, slots: &mut Vec<String>) {
        if let Some((part_type, count)) = ty.parts() {
            for index in 0..count {
                let part = self.value("OpCompositeExtract", part_type, &format!("{value} {index}"));
                self.take_apart(part_type, part, slots);
            }
        } else if ty.kind == Kind::Bool {
            let [one, zero] = [1, 0].map(|bits| self.constant(Scalar { ty: SLOT, bits }));
            slots.push(self.value("OpSelect", SLOT, &format!("{value} {one} {zero}")));
        } else {
            let integer = Type { kind: Kind::Integer, ..ty };
            let bits = self.convert(value, ty, integer);
            slots.push(self.convert(bits, integer, SLOT));
        }
    }

    /// Writes the instruction itself, and returns the slots of its results.
    fn apply(&mut self, scalars: &[String]) -> Vec<String> {
        let Instance { instruction, operands, results, has_pointer, .. } = self.instance;
        let mut scalars = scalars.iter();
        let operands =
            operands.iter().map(|&ty| self.compose(ty, &mut scalars)).collect::<Vec<_>>().join(" ");
        let (opcode, operands) = if instruction.starts_with("Op") {
            (*instruction, operands)
        } else {
            ("OpExtInst", format!("%glsl {instruction} {operands}"))
        };
        let values = match results[..] {
            [first, second] if *has_pointer => vec![
                self.value(opcode, first, &format!("{operands} %second_result")),
                self.value("OpLoad", second, "%second_result"),
            ],
            [first, second] => {
                let members = format!("OpTypeStruct {} {}", self.ty(first), self.ty(second));
                let ty = self.declare("%results".into(), members);
                let both = self.named_value(opcode, &ty, &operands);
                (0..2)
                    .map(|index| self.value("OpCompositeExtract", results[index], &format!("{both} {index}")))
                    .collect()
            }
            _ => vec![self.value(opcode, results[0], &operands)],
        };
        let mut slots = Vec::new();
        for (&ty, value) in results.iter().zip(values) {
            self.take_apart(ty, value, &mut slots);
        }
        slots
    }
}
