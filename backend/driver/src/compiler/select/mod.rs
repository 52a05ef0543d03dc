//! Instruction selection: one walk over a finalized shader, which builds a Cranelift function for one invocation.
//!
//! A vector is a list of scalars, so `mov` and `vec` cost nothing. A value of the IR has a size but no type, while
//! Cranelift tells floats from integers. So each use asks for the type that it needs, and gets a bit cast if the
//! value has the other.

mod alu;
mod flow;
mod images;
mod memory;
mod subgroups;
mod system;

pub use alu::has_rule;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, MemFlags, Signature, Type, types};
use nir::{AluClass, Body, Instr, InstrKind, Intrinsic, IntrinsicFamily, IntrinsicOp, Shader, Value, index};

use crate::Error;
use crate::runtime::ImageOp;

/// What selection finds out about the code, and the data that the code holds addresses of.
pub struct Selection {
    pub suspends: bool,
    constant_data: Box<[u8]>,
    #[allow(clippy::vec_box, reason = "each op must keep its address")]
    image_ops: Vec<Box<ImageOp>>,
}

/// One component of a value.
#[derive(Clone, Copy)]
enum Scalar {
    /// Each use builds it anew, with the type that it needs. So it takes no register in between.
    Constant(u64),
    Register(ir::Value),
}

struct Selector<'a> {
    shader: &'a Shader,
    body: &'a Body,
    cursor: FuncCursor<'a>,
    /// The address of the [`Invocation`](crate::runtime::Invocation).
    invocation: ir::Value,
    /// The components of each value, by its index.
    values: Vec<Vec<Scalar>>,
    /// For each value, whether it is better kept in a float register.
    is_float: Vec<bool>,
    flow: flow::Flow,
    points: subgroups::Points,
    /// Where image instructions pass their operands.
    operand_slot: Option<ir::StackSlot>,
    selection: Selection,
}

/// Fills in a function whose signature is that of an [`Entry`](crate::runtime::Entry).
pub fn select(shader: &Shader, function: &mut ir::Function) -> Result<Selection, Error> {
    let body = shader.entry_body().ok_or("the shader has no entry point")?;
    let entry = function.dfg.make_block();
    let invocation = function.dfg.append_block_param(entry, types::I64);
    let mut selector = Selector {
        shader,
        body,
        cursor: FuncCursor::new(function),
        invocation,
        values: vec![Vec::new(); body.bound()],
        is_float: float_values(body),
        flow: flow::Flow::new(body),
        points: subgroups::Points::new(body),
        operand_slot: None,
        selection: Selection {
            suspends: false,
            constant_data: shader.constant_data().collect(),
            image_ops: Vec::new(),
        },
    };
    selector.cursor.insert_block(entry);
    for instr in body.instrs() {
        selector.values[instr.index()] = selector.instr(instr)?;
    }
    selector.finish();
    Ok(selector.selection)
}

/// Finds the values that float arithmetic gives or takes, and the phis of those. A wrong guess only costs a bit cast.
fn float_values(body: &Body) -> Vec<bool> {
    let mut is_float = vec![false; body.bound()];
    for (instr, alu) in body.instrs().filter_map(|instr| Some((instr, body.as_alu(instr)?))) {
        is_float[instr.index()] |= alu.op().result().class() == AluClass::Float;
        for (source, ty) in alu.srcs().zip(alu.op().sources()) {
            is_float[source.value().index()] |= ty.class() == AluClass::Float;
        }
    }
    for (instr, phi) in body.instrs().filter_map(|instr| Some((instr, body.as_phi(instr)?))) {
        is_float[instr.index()] |=
            phi.incoming().any(|(_, value)| is_float[value.index()] && body.as_const(value).is_none());
    }
    is_float
}

/// The type of a register. A Boolean is a byte that is 0 or 1, and a 16-bit float is only ever moved and converted.
fn register_type(bit_size: u8, is_float: bool) -> Type {
    match (bit_size, is_float) {
        (64, true) => types::F64,
        (32, true) => types::F32,
        (64, _) => types::I64,
        (32, _) => types::I32,
        (16, _) => types::I16,
        _ => types::I8,
    }
}

/// Calls a function of the runtime.
fn call(
    cursor: &mut FuncCursor<'_>,
    function: *const (),
    arguments: &[ir::Value],
    result: Option<Type>,
) -> ir::Inst {
    let mut signature = Signature::new(cursor.func.signature.call_conv);
    signature.params.extend(arguments.iter().map(|&it| AbiParam::new(cursor.func.dfg.value_type(it))));
    signature.returns.extend(result.map(AbiParam::new));
    let signature = cursor.func.import_signature(signature);
    let address = cursor.ins().iconst(types::I64, function as i64);
    cursor.ins().call_indirect(signature, address, arguments)
}

/// Calls a function of the runtime that has a result.
fn call_for(
    cursor: &mut FuncCursor<'_>,
    function: *const (),
    arguments: &[ir::Value],
    result: Type,
) -> ir::Value {
    let call = call(cursor, function, arguments, Some(result));
    cursor.func.dfg.first_result(call)
}

/// Zero-extends or truncates an integer.
fn resize(cursor: &mut FuncCursor<'_>, value: ir::Value, ty: Type) -> ir::Value {
    match cursor.func.dfg.value_type(value).bits().cmp(&ty.bits()) {
        std::cmp::Ordering::Less => cursor.ins().uextend(ty, value),
        std::cmp::Ordering::Equal => value,
        std::cmp::Ordering::Greater => cursor.ins().ireduce(ty, value),
    }
}

impl Selector<'_> {
    /// Selects one instruction, and gives the components of its result.
    fn instr(&mut self, instr: Instr) -> Result<Vec<Scalar>, Error> {
        let components = self.body.result(instr).map_or(0, |result| self.body.shape(result).components());
        match self.body.kind(instr) {
            InstrKind::Const(constant) => Ok(constant.literal().components().map(Scalar::Constant).collect()),
            InstrKind::Undef => Ok(vec![Scalar::Constant(0); components.into()]),
            InstrKind::Alu(alu) => self.alu(instr, alu),
            InstrKind::Intrinsic(intrinsic) => self.intrinsic(instr, intrinsic),
            InstrKind::Tex => self.tex(instr),
            InstrKind::Marker(marker) => self.marker(instr, marker).map(|()| Vec::new()),
            InstrKind::Jump(jump) => self.jump(instr, jump).map(|()| Vec::new()),
            // It became a parameter when its block was made.
            InstrKind::Phi(_) => Ok(std::mem::take(&mut self.values[instr.index()])),
            _ => Err("the driver has no derefs and no calls".into()),
        }
    }

    fn intrinsic(&mut self, instr: Instr, intrinsic: Intrinsic<'_>) -> Result<Vec<Scalar>, Error> {
        let op = intrinsic.op();
        let selected = match (op.by_deref(), op.family()) {
            (Some((form, mode)), _) => self.memory_access(instr, intrinsic, form, mode),
            _ if intrinsic.get(index::Image).is_some() => self.image_access(intrinsic),
            (_, IntrinsicFamily::SystemValue) => self.system_value(intrinsic),
            (_, IntrinsicFamily::Subgroup | IntrinsicFamily::Barrier) => self.meeting(instr, intrinsic),
            // Printing is the business of a validation layer, and a driver ignores it.
            _ if op == IntrinsicOp::DEBUG_PRINTF => Some(Vec::new()),
            _ => None,
        };
        let name = || self.shader.intrinsic_info(op).map_or("?", |info| info.name());
        selected.ok_or_else(|| format!("the driver cannot select this {}", name()).into())
    }

    /// The type in which a load, a select or a phi gives its result.
    fn result_type(&self, instr: Instr) -> Type {
        let bit_size = self.body.result(instr).map_or(0, |result| self.body.shape(result).bit_size());
        register_type(bit_size, self.is_float[instr.index()])
    }

    fn typed(&mut self, scalar: Scalar, ty: Type) -> ir::Value {
        match (scalar, ty) {
            (Scalar::Constant(bits), types::F32) => self.cursor.ins().f32const(f32::from_bits(bits as u32)),
            (Scalar::Constant(bits), types::F64) => self.cursor.ins().f64const(f64::from_bits(bits)),
            (Scalar::Constant(bits), _) => self.cursor.ins().iconst(ty, bits as i64),
            (Scalar::Register(value), _) if self.cursor.func.dfg.value_type(value) == ty => value,
            (Scalar::Register(value), _) => self.cursor.ins().bitcast(ty, MemFlags::new(), value),
        }
    }

    /// One component of a value, as an integer.
    fn integer(&mut self, value: Value, component: u8) -> ir::Value {
        let ty = register_type(self.body.shape(value).bit_size(), false);
        self.typed(self.values[value.index()][usize::from(component)], ty)
    }

    /// Loads a field of the invocation.
    fn field(&mut self, ty: Type, offset: usize) -> ir::Value {
        self.cursor.ins().load(ty, MemFlags::trusted().with_readonly(), self.invocation, offset as i32)
    }
}
