//! Writes one instruction, taking the kinds of its operands from the SPIR-V grammar.

use rspirv::binary::Disassemble;
use rspirv::dr::Operand;
use rspirv::grammar::{self, INSTRUCTION_TABLE, LogicalOperand, OperandKind, OperandQuantifier};
use spirv::Op;

use super::{Instruction, Listing, string};

/// Longer lists of operands and longer strings are cut, which keeps a huge constant or an embedded source to one line.
const MAX_OPERANDS: usize = 24;
const MAX_STRING_CHARS: usize = 60;

pub fn render(listing: &Listing<'_>, instruction: Instruction<'_>) -> String {
    let grammar = INSTRUCTION_TABLE.lookup_opcode(instruction.opcode);
    let name =
        grammar.map_or_else(|| format!("<opcode {}>", instruction.opcode), |g| format!("Op{}", g.opname));
    let mut writer = Writer {
        listing,
        instruction,
        words: instruction.operands,
        expected: grammar.iter().flat_map(|grammar| grammar.operands).rev().cloned().collect(),
        parts: vec![name],
    };
    while !writer.words.is_empty() && writer.parts.len() <= MAX_OPERANDS {
        writer.operand();
    }
    if !writer.words.is_empty() {
        writer.parts.push("...".to_owned());
    }
    writer.parts.join(" ")
}

struct Writer<'a> {
    listing: &'a Listing<'a>,
    instruction: Instruction<'a>,
    /// The words not written yet.
    words: &'a [u32],
    /// The operands to come, the next one last.
    expected: Vec<LogicalOperand>,
    parts: Vec<String>,
}

impl Writer<'_> {
    /// Writes the next operand. One that the grammar does not expect is shown as a number.
    fn operand(&mut self) {
        let expected = self.expected.pop();
        self.expected
            .extend(expected.clone().filter(|next| next.quantifier == OperandQuantifier::ZeroOrMore));
        let kind = expected.map_or(OperandKind::LiteralInteger, |next| next.kind);
        let words = self.words;
        let word = words[0];
        self.words = &words[1..];
        let text = match kind {
            OperandKind::IdResult => return self.parts.insert(0, format!("{} =", self.listing.id(word))),
            OperandKind::IdResultType
            | OperandKind::IdRef
            | OperandKind::IdScope
            | OperandKind::IdMemorySemantics => self.listing.id(word),
            OperandKind::PairIdRefIdRef => self.pair(self.listing.id(word), OperandKind::IdRef),
            OperandKind::PairIdRefLiteralInteger => {
                self.pair(self.listing.id(word), OperandKind::LiteralInteger)
            }
            OperandKind::PairLiteralIntegerIdRef => self.pair(word.to_string(), OperandKind::IdRef),
            OperandKind::LiteralString => self.string(words),
            OperandKind::LiteralContextDependentNumber => self.constant(words),
            OperandKind::LiteralExtInstInteger => {
                self.extended_name(word).unwrap_or_else(|| word.to_string())
            }
            OperandKind::LiteralSpecConstantOpInteger => self.spec_operation(word),
            _ => self.enumerant(kind, word),
        };
        self.parts.push(text);
    }

    fn pair(&mut self, first: String, second: OperandKind) -> String {
        self.expected.push(LogicalOperand { kind: second, quantifier: OperandQuantifier::One });
        first
    }

    fn string(&mut self, words: &[u32]) -> String {
        let (text, rest) = string(words);
        self.words = &self.words[self.words.len() - rest.len()..];
        let cut = if text.chars().count() > MAX_STRING_CHARS { "..." } else { "" };
        format!("\"{text:.MAX_STRING_CHARS$}{cut}\"")
    }

    /// The value of an `OpConstant`, by its type.
    fn constant(&mut self, words: &[u32]) -> String {
        self.words = &[];
        let bits = words.iter().take(2).rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        let ty = self.instruction.operands.first().and_then(|id| self.listing.types.get(id));
        match ty.map(|ty| (Op::from_u32(ty.opcode), ty.operands)) {
            Some((Some(Op::TypeFloat), [_, 32])) => format!("{:?}", f32::from_bits(bits as u32)),
            Some((Some(Op::TypeFloat), [_, 64])) => format!("{:?}", f64::from_bits(bits)),
            Some((Some(Op::TypeInt), [_, 64, 1])) => (bits as i64).to_string(),
            Some((Some(Op::TypeInt), [_, _, 1])) => (bits as i32).to_string(),
            Some((Some(Op::TypeInt), _)) => bits.to_string(),
            _ => format!("{bits:#x}"),
        }
    }

    fn extended_name(&self, number: u32) -> Option<String> {
        let table = match self.listing.declared_string(*self.instruction.operands.get(2)?)? {
            "GLSL.std.450" => &grammar::GLSL_STD_450_INSTRUCTION_TABLE,
            "OpenCL.std" => &grammar::OPENCL_STD_100_INSTRUCTION_TABLE,
            "NonSemantic.Shader.DebugInfo.100" => {
                &grammar::NONSEMANTIC_SHADER_DEBUGINFO_100_INSTRUCTION_TABLE
            }
            _ => return None,
        };
        Some(table.lookup_opcode(number)?.opname.to_owned())
    }

    fn spec_operation(&mut self, opcode: u32) -> String {
        let Some(grammar) = INSTRUCTION_TABLE.lookup_opcode(opcode) else { return opcode.to_string() };
        self.expected = grammar.operands.iter().skip(2).rev().cloned().collect();
        grammar.opname.to_owned()
    }

    fn enumerant(&mut self, kind: OperandKind, word: u32) -> String {
        let Some(operand) = decode_enumerant(kind, word) else { return word.to_string() };
        self.expected.extend(operand.additional_operands().into_iter().rev());
        operand.disassemble()
    }
}

fn decode_enumerant(kind: OperandKind, word: u32) -> Option<Operand> {
    macro_rules! decode {
        (values: $($value:ident)*; masks: $($mask:ident)*) => {
            match kind {
                $(OperandKind::$value => spirv::$value::from_u32(word).map(Operand::$value),)*
                $(OperandKind::$mask => spirv::$mask::from_bits(word).map(Operand::$mask),)*
                _ => None,
            }
        };
    }
    decode! {
        values: AccessQualifier AddressingModel BuiltIn Capability Decoration Dim ExecutionMode ExecutionModel
            FPEncoding FPRoundingMode FunctionParameterAttribute GroupOperation ImageFormat LinkageType MemoryModel
            PackedVectorFormat SamplerAddressingMode SamplerFilterMode SourceLanguage StorageClass;
        masks: FPFastMathMode FunctionControl ImageOperands LoopControl MemoryAccess SelectionControl
    }
}
