//! Random programs of the kind that a frontend gives. They end, and read nothing undefined.

use nir::{
    Access, AluOp, ArrayType, BaseType, Builder, Constant, Function, FunctionId, Jump, Mode, Shader, Shape,
    Stage, Type, TypeKind, Value, Variable, VariableId,
};

pub struct Random(pub u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// Every array and vector has this many parts.
const LENGTH: u32 = 4;

pub fn program(seed: u64) -> Shader {
    generate(seed, 0)
}

/// A program with a few loops that have enough jumps to be funnelled.
pub fn program_with_wide_loops(seed: u64) -> Shader {
    generate(seed, 2)
}

fn generate(seed: u64, wide_loops: u32) -> Shader {
    let mut shader = Shader::new(Stage::Compute);
    let array = shader.add_type(TypeKind::Array(ArrayType::new(Type::UINT32, LENGTH)));
    let vector = Type::vector(BaseType::Uint32, LENGTH as u8);
    let record =
        shader.add_struct(nir::Name::NONE, Default::default(), [vector, array].map(nir::Member::new));
    let globals = [
        Variable::new(Mode::Ssbo, record),
        Variable::new(Mode::Ssbo, record),
        Variable::new(Mode::Private, record).with_initializer(Some(Constant::NULL)),
    ];
    let globals = globals.map(|variable| shader.add_variable(variable));
    let (mut random, mut callees) = (Random(seed), Vec::new());
    let most_functions = if wide_loops > 0 { 2 } else { 3 };
    for remaining in (0..=random.below(most_functions)).rev() {
        let params = [Shape::pointer(Mode::Function, Type::UINT32), Shape::WORD];
        let function = shader.add_function(Function::new(if remaining == 0 { &[] } else { &params }));
        shader.set_entry_point(function);
        let b = shader.builder(function);
        let mut generator = Generator {
            b,
            random: &mut random,
            callees: &callees,
            values: Vec::new(),
            places: Vec::new(),
            cells: Vec::new(),
            wide_loops,
        };
        generator.function(&globals, [Type::UINT32, Type::UINT32, vector, array, record], remaining != 0);
        drop(generator);
        callees.push(function);
    }
    shader
}

struct Generator<'a> {
    b: Builder<'a>,
    random: &'a mut Random,
    callees: &'a [FunctionId],
    /// The words that dominate the cursor.
    values: Vec<Value>,
    /// Derefs of whole variables.
    places: Vec<Value>,
    /// Derefs of scalar locals, and last of a local that points to one.
    cells: Vec<Value>,
    /// How many more loops may get many jumps.
    wide_loops: u32,
}

impl Generator<'_> {
    fn function(&mut self, globals: &[VariableId], locals: [Type; 5], has_params: bool) {
        self.places = globals.iter().map(|&variable| self.b.deref_var(variable)).collect();
        self.values = [0, 1, 2, 3, 77].map(|number| self.b.imm_u32(number)).into();
        if has_params {
            self.cells.push(self.b.param(0));
            self.values.push(self.b.param(1));
        }
        for ty in locals {
            let local = self.local(ty);
            self.fill(local);
            self.places.push(local);
            self.cells.extend((ty == Type::UINT32).then_some(local));
        }
        self.places.push(self.cells[0]);
        let pointer_type = self.b.shader_mut().add_type(TypeKind::Pointer(Mode::Function, Type::UINT32));
        let pointer = self.local(pointer_type);
        self.b.store(pointer, self.cells[1], Access::empty());
        self.cells.push(pointer);
        if self.wide_loops > 0 {
            self.counted_loop(2);
        }
        (0..3).all(|_| self.list(3, &[Jump::Return], 10));
    }

    fn local(&mut self, ty: Type) -> Value {
        let variable = self.b.shader_mut().add_variable(Variable::new(Mode::Function, ty));
        self.b.deref_var(variable)
    }

    fn kind(&self, pointer: Value) -> TypeKind {
        self.b.shader().type_kind(self.b.shape(pointer).pointee())
    }

    fn fill(&mut self, pointer: Value) {
        let Some(length) = self.kind(pointer).length() else {
            self.b.store(pointer, self.random.pick(&self.values), Access::empty());
            return;
        };
        for index in 0..length {
            let part = self.b.deref_part(pointer, index);
            self.fill(part);
        }
    }

    fn value(&mut self) -> Value {
        let recent = if self.random.below(3) == 0 { 0 } else { self.values.len().saturating_sub(4) };
        self.random.pick(&self.values[recent..])
    }

    fn cell(&mut self) -> Value {
        let cell = self.random.pick(&self.cells);
        if self.b.shape(cell).pointee() == Type::UINT32 { cell } else { self.b.load(cell, Access::empty()) }
    }

    /// A deref of a scalar or, at times, of a vector.
    fn place(&mut self) -> Value {
        let mut pointer =
            if self.random.below(6) == 0 { self.cell() } else { self.random.pick(&self.places) };
        while let Some(length) = self.kind(pointer).length() {
            pointer = match (self.kind(pointer), self.random.below(8)) {
                (TypeKind::Vector(_), 1..4) => break,
                (TypeKind::Vector(_) | TypeKind::Array(_), 0) => {
                    let any = self.value();
                    let index = self.b.iand_imm(any, (LENGTH - 1).into());
                    self.b.deref_array(pointer, index)
                }
                (_, part) => self.b.deref_part(pointer, part as u32 % length),
            };
        }
        pointer
    }

    fn condition(&mut self) -> Value {
        let operands = [self.value(), self.value()];
        self.b.alu(self.random.pick(&[AluOp::ULT, AluOp::UGE, AluOp::ILT, AluOp::INE]), &operands)
    }

    /// Ends with one of `jumps` once in `rarity` times. Returns whether it did not.
    fn list(&mut self, depth: u32, jumps: &[Jump], rarity: usize) -> bool {
        let known = self.values.len();
        (0..self.random.below(7)).for_each(|_| self.statement(depth, jumps));
        self.values.truncate(known);
        let goes_on = self.random.below(rarity) != 0;
        if !goes_on {
            self.b.jump(if self.random.below(24) == 0 { Jump::Halt } else { self.random.pick(jumps) });
        }
        goes_on
    }

    fn statement(&mut self, depth: u32, jumps: &[Jump]) {
        let plain = Access::empty();
        match self.random.below(if depth == 0 { 14 } else { 19 }) {
            0..3 => {
                let ops = [AluOp::IADD, AluOp::ISUB, AluOp::IMUL, AluOp::IXOR, AluOp::IAND, AluOp::UMIN];
                let operands = [self.value(), self.value()];
                self.values.push(self.b.alu(self.random.pick(&ops), &operands));
            }
            3..7 => {
                let place = self.place();
                let loaded = self.b.load(place, plain);
                let component = self.random.below(self.b.shape(loaded).components().into());
                self.values.push(self.b.channel(loaded, component as u8));
            }
            7..10 => {
                let place = self.place();
                let parts: Vec<_> =
                    (0..self.kind(place).length().unwrap_or(1)).map(|_| self.value()).collect();
                let value = self.b.vec(&parts);
                self.b.store(place, value, plain);
            }
            10 | 11 => {
                let value = self.value();
                self.print(value);
            }
            12 => {
                let [target, source] = [(); 2].map(|()| self.random.pick(&self.places));
                if self.kind(target) == self.kind(source) {
                    self.b.copy_deref(target, source, plain, plain);
                } else if self.random.below(2) == 0 {
                    let cell = self.cell();
                    self.b.store(self.cells[self.cells.len() - 1], cell, plain);
                }
            }
            13 if self.callees.is_empty() => {}
            13 => {
                let args = [self.cell(), self.value()];
                self.b.call(self.random.pick(self.callees), &args);
            }
            14..17 => {
                let condition = self.condition();
                let node = self.b.push_if(condition);
                self.list(depth - 1, jumps, 3);
                self.b.push_else(node);
                self.list(depth - 1, jumps, 8);
                self.b.pop_if(node);
            }
            17 => self.counted_loop(depth - 1),
            _ => {
                let node = self.b.push_loop();
                if self.list(depth - 1, &[Jump::Break, Jump::Break, Jump::Return], 8) {
                    self.b.jump(Jump::Break);
                }
                self.b.pop_loop(node);
            }
        }
    }

    fn counted_loop(&mut self, depth: u32) {
        let counter = self.local(Type::UINT32);
        self.b.store(counter, self.values[0], Access::empty());
        let any = self.value();
        let limit = self.b.iand_imm(any, 3);
        let (is_wide, first_value) = (self.wide_loops > 0, self.values.len());
        self.wide_loops -= u32::from(is_wide);
        let written: Vec<Value> =
            (0..if is_wide { 200 } else { 0 }).map(|_| self.local(Type::UINT32)).collect();
        written.iter().for_each(|&local| self.fill(local));
        let node = self.b.push_loop();
        let count = self.b.load(counter, Access::empty());
        let next = self.b.iadd_imm(count, 1);
        self.b.store(counter, next, Access::empty());
        // These dominate all that follows the loop, unless an inlined return gets in between.
        self.values.push(count);
        let tests_first = self.random.below(3) != 0;
        let dominating_places =
            if is_wide { self.rare_jumps(0, &[Jump::Return], &written) } else { Vec::new() };
        if tests_first {
            self.break_at(count, limit);
        }
        if is_wide {
            let known = self.values.len();
            self.rare_jumps(depth, &[Jump::Break, Jump::Continue, Jump::Continue, Jump::Return], &written);
            self.values.truncate(known);
        }
        self.list(depth, &[Jump::Break, Jump::Continue, Jump::Continue, Jump::Return], 8);
        if !tests_first || self.random.below(2) == 0 {
            self.b.push_continue(node);
            if self.list(depth.min(1), &[Jump::Break, Jump::Return], 30) && !tests_first {
                self.break_at(count, limit);
            }
        }
        self.b.pop_loop(node);
        if is_wide {
            for place in written.into_iter().chain(dominating_places) {
                let loaded = self.b.load(place, Access::empty());
                self.print(loaded);
            }
            (first_value..self.values.len()).for_each(|at| self.print(self.values[at]));
        }
    }

    /// Up to 100 jumps that are seldom taken, between statements and stores to `locals`. Gives derefs made among them.
    fn rare_jumps(&mut self, depth: u32, jumps: &[Jump], locals: &[Value]) -> Vec<Value> {
        // So many calls would multiply the size of the program.
        let (mut places, callees) = (Vec::new(), std::mem::take(&mut self.callees));
        for _ in 0..self.random.below(100) {
            let inner_depth = if self.random.below(8) == 0 { depth } else { 0 };
            self.statement(inner_depth, jumps);
            for _ in 0..3 {
                let local = self.random.pick(locals);
                self.fill(local);
            }
            places.push(self.place());
            let (any, rare) = (self.value(), self.random.below(256) as u64);
            let byte = self.b.iand_imm(any, 255);
            let is_taken = self.b.ieq_imm(byte, rare);
            let node = self.b.push_if(is_taken);
            self.b.jump(self.random.pick(jumps));
            self.b.pop_if(node);
        }
        self.callees = callees;
        places
    }

    fn print(&mut self, value: Value) {
        self.b.intrinsic(nir::IntrinsicOp::DEBUG_PRINTF, Shape::NONE, &[value], &[0]);
    }

    fn break_at(&mut self, count: Value, limit: Value) {
        let is_done = self.b.uge(count, limit);
        let node = self.b.push_if(is_done);
        self.b.jump(Jump::Break);
        self.b.pop_if(node);
    }
}
