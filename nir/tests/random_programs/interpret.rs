//! A plain interpreter for the generated programs. Both buffers are the same memory.

use std::collections::BTreeMap;

use nir::{
    Body, DerefKind, FunctionId, Instr, InstrKind, IntrinsicOp, Jump, Literal, Marker, Mode, Shader, Type,
    Value,
};

/// A variable, then the indices within it.
type Address = Vec<u32>;
const BUFFER: u32 = u32::MAX;
const REGISTERS: u32 = BUFFER - 1;
/// What an undefined word reads as.
const POISON: u64 = 0xdead_beef;

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Bits(Vec<u64>),
    Pointer(Address),
}

impl Datum {
    fn bits(&self) -> &[u64] {
        if let Self::Bits(bits) = self { bits } else { panic!("a pointer is used as a number") }
    }

    fn address(&self) -> Address {
        if let Self::Pointer(address) = self {
            address.clone()
        } else {
            panic!("a number is used as a pointer")
        }
    }
}

/// What the program printed, and the words of the buffer that it changed.
pub fn run(shader: &Shader) -> (Vec<Datum>, BTreeMap<Address, Datum>) {
    let mut machine = Machine { shader, memory: BTreeMap::new(), printed: Vec::new() };
    machine.call(shader.entry_point().unwrap(), &[]);
    let mut memory = std::mem::take(&mut machine.memory);
    memory.retain(|address, datum| address[0] == BUFFER && *datum != machine.load(address, Type::UINT32));
    (machine.printed, memory)
}

struct Machine<'a> {
    shader: &'a Shader,
    /// Scalars and pointers.
    memory: BTreeMap<Address, Datum>,
    printed: Vec<Datum>,
}

fn child(address: &Address, index: u32) -> Address {
    [&address[..], &[index]].concat()
}

impl Machine<'_> {
    /// Returns whether the invocation goes on.
    fn call(&mut self, function: FunctionId, args: &[Datum]) -> bool {
        let body = self.shader.function(function).body();
        let mut values = vec![Datum::Bits(Vec::new()); body.bound()];
        let (mut instr, mut loops) = (body.next(Instr::START), Vec::<nir::Loop>::new());
        while instr != Instr::END {
            let get = |value: Value| &values[value.index()];
            let target = match body.kind(instr) {
                InstrKind::Marker(Marker::If | Marker::Else) => {
                    let node = body.as_if(instr).unwrap();
                    let skips_then = || get(body.condition(node)).bits()[0] == 0;
                    if instr != node.start() {
                        node.end()
                    } else if skips_then() {
                        node.else_marker()
                    } else {
                        instr
                    }
                }
                InstrKind::Marker(Marker::Loop) => {
                    loops.extend(body.as_loop(instr));
                    instr
                }
                InstrKind::Marker(Marker::EndLoop) => loops.last().unwrap().start(),
                InstrKind::Marker(_) => instr,
                InstrKind::Jump(Jump::Break) => loops.pop().unwrap().end(),
                InstrKind::Jump(Jump::Continue) => {
                    loops.last().map(|node| node.continuing().unwrap_or(node.start())).unwrap()
                }
                InstrKind::Jump(jump) => return jump == Jump::Return,
                InstrKind::Call(call) => {
                    if !self.call(call.callee(), &call.args().map(|arg| get(arg).clone()).collect::<Vec<_>>())
                    {
                        return false;
                    }
                    instr = body.next(instr);
                    continue;
                }
                _ => {
                    values[instr.index()] = self.execute(body, instr, &values, args);
                    instr = body.next(instr);
                    continue;
                }
            };
            let arriving =
                |phi| body.as_phi(phi).unwrap().incoming().find(|&(edge, _)| edge == instr).unwrap().1;
            let phis: Vec<_> = body.phis_after(target).map(|phi| (phi, get(arriving(phi)).clone())).collect();
            instr = body.next(phis.last().map_or(target, |(phi, _)| phi.instr()));
            phis.into_iter().for_each(|(phi, datum)| values[phi.index()] = datum);
        }
        true
    }

    fn execute(&mut self, body: &Body, instr: Instr, values: &[Datum], args: &[Datum]) -> Datum {
        let get = |value: Value| &values[value.index()];
        let bits = |literal: Literal| Datum::Bits(literal.components().collect());
        match body.kind(instr) {
            InstrKind::Const(constant) => bits(constant.literal()),
            InstrKind::Undef => bits(Literal::splat(body.shape(body.result(instr).unwrap()), POISON)),
            InstrKind::Param(position) => args[position as usize].clone(),
            InstrKind::Alu(alu) => {
                let operands = alu.srcs().enumerate().map(|(at, src)| {
                    let whole =
                        Literal::new(body.shape(src.value()), get(src.value()).bits().iter().copied());
                    whole.swizzled(src.swizzle(), alu.src_components(at))
                });
                bits(alu.op().fold(alu.shape(), &operands.collect::<Vec<_>>()).unwrap())
            }
            InstrKind::Deref(deref) => Datum::Pointer(match deref.kind() {
                DerefKind::Var(_) if deref.mode() == Mode::Ssbo => vec![BUFFER],
                DerefKind::Var(variable) => vec![variable.index() as u32],
                DerefKind::Struct(parent, member) => child(&get(parent).address(), member),
                DerefKind::Array(parent, index) => child(&get(parent).address(), get(index).bits()[0] as u32),
                other => panic!("unexpected {other:?}"),
            }),
            InstrKind::Intrinsic(register) if register.op() == IntrinsicOp::DECL_REG => {
                let address = vec![REGISTERS, self.memory.len() as u32];
                self.memory.insert(address.clone(), bits(Literal::splat(register.shape(), POISON)));
                Datum::Pointer(address)
            }
            InstrKind::Intrinsic(intrinsic) => {
                let (first, ty) = (get(intrinsic.src(0)), body.shape(intrinsic.src(0)).pointee());
                match intrinsic.op() {
                    IntrinsicOp::LOAD_DEREF => return self.load(&first.address(), ty),
                    IntrinsicOp::STORE_DEREF => self.store(first.address(), ty, get(intrinsic.src(1))),
                    IntrinsicOp::LOAD_REG => return self.memory[&first.address()].clone(),
                    IntrinsicOp::STORE_REG => {
                        self.memory.extend([(first.address(), get(intrinsic.src(1)).clone())])
                    }
                    IntrinsicOp::COPY_DEREF => {
                        self.copy(first.address(), &get(intrinsic.src(1)).address(), ty)
                    }
                    _ => self.printed.push(first.clone()),
                }
                Datum::Bits(Vec::new())
            }
            other => panic!("unexpected {other:?}"),
        }
    }

    fn load(&self, address: &Address, ty: Type) -> Datum {
        if let Some(length) = self.shader.type_kind(ty).length() {
            return Datum::Bits(
                (0..length).map(|at| self.load(&child(address, at), Type::UINT32).bits()[0]).collect(),
            );
        }
        let initial = || match address[0] {
            BUFFER => address[1..].iter().fold(1, |hash, &index| hash * 5 + u64::from(index)),
            id if self.shader.variable(nir::VariableId::from_index(id as usize)).initializer().is_some() => 0,
            _ => POISON,
        };
        self.memory.get(address).cloned().unwrap_or_else(|| Datum::Bits(vec![initial()]))
    }

    fn store(&mut self, address: Address, ty: Type, datum: &Datum) {
        match self.shader.type_kind(ty).length() {
            Some(_) => self.memory.extend(
                (0..).zip(datum.bits()).map(|(at, &bits)| (child(&address, at), Datum::Bits(vec![bits]))),
            ),
            None => self.memory.extend([(address, datum.clone())]),
        }
    }

    fn copy(&mut self, target: Address, source: &Address, ty: Type) {
        let Some(length) = self.shader.type_kind(ty).length() else {
            return self.store(target, ty, &self.load(source, ty));
        };
        for at in 0..length {
            self.copy(child(&target, at), &child(source, at), self.shader.part_type(ty, at).unwrap());
        }
    }
}
