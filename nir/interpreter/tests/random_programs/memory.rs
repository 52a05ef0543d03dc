//! The memory of a random program.
//!
//! Each kind of memory holds the same record, so any two can be copied. Buffers and shared memory have one for each
//! invocation, which rules out data races. Two of the buffers are the same memory.

use nir::{
    Access, ArrayType, AtomicOp, BaseType, Builder, BuiltIn, Constant, Decorations, Member, MemorySemantics,
    Mode, Name, Scope, Shader, Shape, StructFlags, Type, TypeKind, Value, Variable, VariableId,
};

use crate::build::{FunctionBuilder, INVOCATIONS};
use crate::syntax::{Index, Pick, Place, pick};
use crate::values::Kind;

const PLAIN: Access = Access::empty();
const ARRAY_LENGTH: u32 = 4;

pub struct Globals {
    record: Type,
    invocation: VariableId,
    buffers: [VariableId; 2],
    uniforms: VariableId,
    shared: VariableId,
    private: VariableId,
}

impl Globals {
    pub fn declare(shader: &mut Shader) -> Self {
        use BaseType::{Float16, Float32, Float64, Uint8, Uint16, Uint32, Uint64};
        let mut array = |element, length| shader.add_type(TypeKind::Array(ArrayType::new(element, length)));
        let members = [
            Type::UINT32,
            array(Type::UINT32, ARRAY_LENGTH),
            Type::vector(Uint32, 4),
            array(Type::scalar(Uint8), ARRAY_LENGTH),
            Type::vector(Uint16, 2),
            Type::scalar(Uint64),
            Type::vector(Float32, 3),
            Type::vector(Float16, 2),
            Type::scalar(Float64),
        ];
        let record = shader.add_struct(Name::NONE, StructFlags::empty(), members.map(Member::new));
        let records = shader.add_type(TypeKind::Array(ArrayType::new(record, INVOCATIONS)));
        let block = shader.add_struct(Name::NONE, StructFlags::BLOCK, [Member::new(records)]);
        let bound = |mode, binding| {
            Variable::new(mode, block).with_decorations(Decorations::new().with_set(0).with_binding(binding))
        };
        let index = Decorations::new().with_built_in(Some(BuiltIn::LocalInvocationIndex));
        Self {
            record,
            invocation: shader
                .add_variable(Variable::new(Mode::ShaderIn, Type::UINT32).with_decorations(index)),
            buffers: [(); 2].map(|()| shader.add_variable(bound(Mode::Ssbo, 0))),
            uniforms: shader.add_variable(bound(Mode::Ubo, 1)),
            shared: shader.add_variable(Variable::new(Mode::Shared, records)),
            private: shader
                .add_variable(Variable::new(Mode::Private, record).with_initializer(Some(Constant::NULL))),
        }
    }
}

/// The derefs that one function starts with.
pub struct Places {
    pub invocation: Value,
    /// The invocation's own records: the local one, the private one, the shared one, and those of the two buffers.
    records: [Value; 5],
    /// Its record in the uniform buffer.
    uniforms: Value,
    all_shared: Value,
    /// Words in locals, which can be passed to a function.
    cells: Vec<Value>,
    /// A local that points to one of those.
    pointer: Value,
}

impl Places {
    pub fn new(b: &mut Builder<'_>, globals: &Globals, is_entry_point: bool) -> Self {
        let invocation = b.deref_var(globals.invocation);
        let invocation = b.load(invocation, PLAIN);
        let [first, second, uniforms] =
            [globals.buffers[0], globals.buffers[1], globals.uniforms].map(|buffer| {
                let block = b.deref_var(buffer);
                let records = b.deref_struct(block, 0);
                b.deref_array(records, invocation)
            });
        let (all_shared, private) = (b.deref_var(globals.shared), b.deref_var(globals.private));
        let (shared, own) = (b.deref_array(all_shared, invocation), local(b, globals.record));
        b.copy_deref(own, uniforms, PLAIN, PLAIN);
        let mut cells = vec![local(b, Type::UINT32), local(b, Type::UINT32)];
        for &cell in &cells {
            b.store(cell, invocation, PLAIN);
        }
        if is_entry_point {
            b.copy_deref(shared, first, PLAIN, PLAIN);
        } else {
            cells.push(b.param(0));
        }
        let pointer_type = b.shader_mut().add_type(TypeKind::Pointer(Mode::Function, Type::UINT32));
        let pointer = local(b, pointer_type);
        b.store(pointer, cells[0], PLAIN);
        Self {
            invocation,
            records: [own, private, shared, first, second],
            uniforms,
            all_shared,
            cells,
            pointer,
        }
    }
}

fn local(b: &mut Builder<'_>, ty: Type) -> Value {
    let variable = b.shader_mut().add_variable(Variable::new(Mode::Function, ty));
    b.deref_var(variable)
}

impl FunctionBuilder<'_> {
    pub fn word_local(&mut self, initial: Value) -> Value {
        let local = local(&mut self.b, Type::UINT32);
        self.b.store(local, initial, PLAIN);
        local
    }

    /// A pointer to a word in a local. It may come out of the pointer variable.
    pub fn cell(&mut self, cell: Pick) -> Value {
        let direct = self.places.cells.get(usize::from(cell) % (self.places.cells.len() + 1));
        direct.copied().unwrap_or_else(|| self.b.load(self.places.pointer, PLAIN))
    }

    pub fn repoint(&mut self, cell: Pick) {
        let cell = self.cell(cell);
        self.b.store(self.places.pointer, cell, PLAIN);
    }

    /// A deref that may be written. Three in eight are cells.
    pub fn deref(&mut self, place: &Place) -> Value {
        match self.places.records.get(usize::from(place.root % 8)) {
            Some(&record) => self.part(record, place),
            None => self.cell(place.member),
        }
    }

    fn part(&mut self, record: Value, place: &Place) -> Value {
        let member = self.member(record, place.member);
        let kind = self.pointee(member);
        match (kind, kind.length(), place.index) {
            (_, None, _) | (TypeKind::Vector(_), _, Index::Whole) => member,
            (_, _, Index::Whole) => self.b.deref_part(member, 0),
            (_, Some(length), Index::Constant(index)) => self.b.deref_part(member, u32::from(index) % length),
            (_, Some(length), Index::Dynamic(index)) => {
                let any = self.word(index);
                let index = self.b.iand_imm(any, (length - 1).into());
                self.b.deref_array(member, index)
            }
        }
    }

    fn member(&mut self, record: Value, member: Pick) -> Value {
        let count = self.pointee(record).length().expect("a struct");
        self.b.deref_struct(record, u32::from(member) % count)
    }

    fn pointee(&self, pointer: Value) -> TypeKind {
        self.b.shader().type_kind(self.b.shape(pointer).pointee())
    }

    /// The kind of value that a scalar or a vector in memory holds. Only 32-bit floats may be inexact.
    fn kind_at(&self, pointer: Value) -> Kind {
        let kind = self.pointee(pointer);
        match kind.element().map_or(kind, |component| self.b.shader().type_kind(component)) {
            TypeKind::Scalar(BaseType::Float32) => Kind::Inexact,
            TypeKind::Scalar(base) if base.is_float() => Kind::Exact,
            _ => Kind::Integer,
        }
    }

    pub fn load(&mut self, place: &Place) -> (Value, Kind) {
        let is_uniform = place.root % 9 == 8;
        let pointer = if is_uniform { self.part(self.places.uniforms, place) } else { self.deref(place) };
        (self.b.load(pointer, PLAIN), self.kind_at(pointer))
    }

    pub fn store(&mut self, place: &Place, value: Pick) {
        let pointer = self.deref(place);
        let shape = self.pointee(pointer).shape().expect("a scalar or a vector");
        let value = self.operand(value, self.kind_at(pointer), shape).0;
        self.b.store(pointer, value, PLAIN);
    }

    pub fn copy(&mut self, target: Pick, source: Pick, member: Option<Pick>) {
        let records = [target, source].map(|record| pick(&self.places.records, record));
        let [target, source] =
            records.map(|record| member.map_or(record, |member| self.member(record, member)));
        self.b.copy_deref(target, source, PLAIN, PLAIN);
    }

    pub fn atomic(&mut self, op: Pick, record: Pick, data: Pick) -> Value {
        let op = pick(&[AtomicOp::Iadd, AtomicOp::Umax, AtomicOp::Ixor, AtomicOp::Xchg], op);
        let (word, data) = (self.member(pick(&self.places.records[2..], record), 0), self.word(data));
        self.b.deref_atomic(Shape::WORD, word, data, op, PLAIN, Scope::Workgroup, MemorySemantics::empty())
    }

    pub fn exchange(&mut self, place: &Place) {
        let (next, count) = (self.b.iadd_imm(self.places.invocation, 1), self.b.imm_u32(INVOCATIONS));
        let neighbour = self.b.umod(next, count);
        let record = self.b.deref_array(self.places.all_shared, neighbour);
        let pointer = self.part(record, place);
        self.barrier();
        let value = self.b.load(pointer, PLAIN);
        self.barrier();
        self.values.push((value, self.kind_at(pointer)));
        self.print(value);
    }

    fn barrier(&mut self) {
        let semantics = MemorySemantics::ACQUIRE | MemorySemantics::RELEASE | MemorySemantics::SHARED;
        self.b.barrier(Scope::Workgroup, Scope::Workgroup, semantics);
    }
}
