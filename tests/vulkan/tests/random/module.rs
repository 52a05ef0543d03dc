//! The part of a program's SPIR-V that lies outside its functions.

use std::collections::BTreeMap;

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op, StorageClass};

use crate::program::{COLUMNS, LENGTH, ROWS, initial_value};

pub type Id = u32;

pub fn instruction(words: &mut Vec<u32>, op: Op, operands: &[u32]) {
    words.push((operands.len() as u32 + 1) << 16 | op as u32);
    words.extend(operands);
}

fn string(text: &str) -> Vec<u32> {
    testkit::to_words(&[text.as_bytes(), &[0; 4]].concat())
}

#[derive(Clone, Copy)]
pub enum Type {
    Void,
    Bool,
    Word,
    Long,
    Float,
    Words(u32),
    Floats(u32),
    Array(u32),
    Record,
    Matrix { columns: u32, rows: u32 },
}

impl Type {
    pub const MATRIX: Type = Type::Matrix { columns: COLUMNS, rows: ROWS };
}

/// The variables that all functions share.
#[derive(Clone, Copy, Default)]
pub struct Globals {
    pub buffer: Id,
    pub invocation: Id,
    pub trace: Id,
    pub array: Id,
}

#[derive(Default)]
pub struct Module {
    last_id: Id,
    decorations: Vec<u32>,
    declarations: Vec<u32>,
    declared: BTreeMap<(u32, Vec<u32>), Id>,
    pub globals: Globals,
    pub functions: Vec<u32>,
}

impl Module {
    pub fn new() -> Module {
        let mut module = Module::default();
        let [word, array, id] = [Type::Word, Type::Array(LENGTH), Type::Words(3)].map(|ty| module.ty(ty));
        let words = module.declare(Op::TypeRuntimeArray, None, &[word]);
        let block = module.declare(Op::TypeStruct, None, &[words]);
        let (zero, numbers) = (module.word(0), module.initial_array());
        module.globals = Globals {
            buffer: module.variable(StorageClass::StorageBuffer, block, &[]),
            invocation: module.variable(StorageClass::Input, id, &[]),
            trace: module.variable(StorageClass::Private, word, &[zero]),
            array: module.variable(StorageClass::Private, array, &[numbers]),
        };
        let Globals { buffer, invocation, .. } = module.globals;
        instruction(&mut module.decorations, Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0]);
        for operands in [
            &[words, Decoration::ArrayStride as u32, 4][..],
            &[block, Decoration::Block as u32],
            &[buffer, Decoration::DescriptorSet as u32, 0],
            &[buffer, Decoration::Binding as u32, 0],
            &[invocation, Decoration::BuiltIn as u32, BuiltIn::GlobalInvocationId as u32],
        ] {
            instruction(&mut module.decorations, Op::Decorate, operands);
        }
        module
    }

    pub fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    /// Declares a type, or a value of type `ty`, unless the same has been declared before.
    pub fn declare(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let key = (op as u32, [ty.as_slice(), operands].concat());
        if let Some(&id) = self.declared.get(&key) {
            return id;
        }
        let id = self.new_id();
        instruction(&mut self.declarations, op, &[ty.as_slice(), &[id], operands].concat());
        self.declared.insert(key, id);
        id
    }

    pub fn ty(&mut self, ty: Type) -> Id {
        let (op, operands) = match ty {
            Type::Void => (Op::TypeVoid, vec![]),
            Type::Bool => (Op::TypeBool, vec![]),
            Type::Word => (Op::TypeInt, vec![32, 0]),
            Type::Long => (Op::TypeInt, vec![64, 0]),
            Type::Float => (Op::TypeFloat, vec![32]),
            Type::Words(count) => (Op::TypeVector, vec![self.ty(Type::Word), count]),
            Type::Floats(count) => (Op::TypeVector, vec![self.ty(Type::Float), count]),
            Type::Array(length) => (Op::TypeArray, vec![self.ty(Type::Word), self.word(length)]),
            Type::Record => {
                (Op::TypeStruct, [Type::Word, Type::Words(2), Type::Array(2)].map(|ty| self.ty(ty)).into())
            }
            Type::Matrix { columns, rows } => (Op::TypeMatrix, vec![self.ty(Type::Floats(rows)), columns]),
        };
        self.declare(op, None, &operands)
    }

    pub fn pointer(&mut self, class: StorageClass, ty: Type) -> Id {
        let pointee = self.ty(ty);
        self.declare(Op::TypePointer, None, &[class as u32, pointee])
    }

    pub fn constant(&mut self, op: Op, ty: Type, operands: &[u32]) -> Id {
        let ty = self.ty(ty);
        self.declare(op, Some(ty), operands)
    }

    pub fn word(&mut self, value: u32) -> Id {
        self.constant(Op::Constant, Type::Word, &[value])
    }

    pub fn initial_array(&mut self) -> Id {
        let elements: Vec<_> = (0..LENGTH).map(|index| self.word(initial_value(index))).collect();
        self.constant(Op::ConstantComposite, Type::Array(LENGTH), &elements)
    }

    pub fn initial_matrix(&mut self) -> Id {
        let mut element =
            |index| self.constant(Op::Constant, Type::Float, &[(initial_value(index) as f32).to_bits()]);
        let elements: Vec<_> = (0..COLUMNS * ROWS).map(&mut element).collect();
        let columns = elements.chunks(ROWS as usize);
        let columns: Vec<_> =
            columns.map(|it| self.constant(Op::ConstantComposite, Type::Floats(ROWS), it)).collect();
        self.constant(Op::ConstantComposite, Type::MATRIX, &columns)
    }

    fn variable(&mut self, class: StorageClass, pointee: Id, initializer: &[Id]) -> Id {
        let pointer = self.declare(Op::TypePointer, None, &[class as u32, pointee]);
        self.declare(Op::Variable, Some(pointer), &[&[class as u32], initializer].concat())
    }

    /// The whole module, in which a workgroup has `size` invocations.
    pub fn finish(self, main: Id, size: u32, reconverges: bool) -> Vec<u32> {
        const VERSION_1_5: u32 = 0x0001_0500;
        let mut words = vec![spirv::MAGIC_NUMBER, VERSION_1_5, 0, self.last_id + 1, 0];
        for capability in [Capability::Shader, Capability::Int64, Capability::GroupNonUniformBallot] {
            instruction(&mut words, Op::Capability, &[capability as u32]);
        }
        instruction(&mut words, Op::Extension, &string("SPV_KHR_maximal_reconvergence"));
        let model = [spirv::AddressingModel::Logical as u32, spirv::MemoryModel::GLSL450 as u32];
        instruction(&mut words, Op::MemoryModel, &model);
        let Globals { buffer, invocation, trace, array } = self.globals;
        let entry = [spirv::ExecutionModel::GLCompute as u32, main];
        let entry = [&entry, &string("main")[..], &[buffer, invocation, trace, array]].concat();
        instruction(&mut words, Op::EntryPoint, &entry);
        instruction(&mut words, Op::ExecutionMode, &[main, ExecutionMode::LocalSize as u32, size, 1, 1]);
        if reconverges {
            instruction(
                &mut words,
                Op::ExecutionMode,
                &[main, ExecutionMode::MaximallyReconvergesKHR as u32],
            );
        }
        [words, self.decorations, self.declarations, self.functions].concat()
    }
}
