//! Functions and calls. A function is written only if the entry point reaches it.

use std::collections::HashMap;
use std::rc::Rc;

use nir::{BaseType, Body, Call, DerefKind, FunctionId, Hint, InstrKind, Linkage, Mode, Name, Shape, Value};
use spirv::Op;

use super::demand::Demands;
use super::{Emitter, Typed, float_modes, flow};
use crate::declare::{Declarations, uint};
use crate::module::{Id, Section};
use crate::{Error, Result};

/// A function's id and parameter types, which are fixed at its first call, before its body is written.
struct Signature {
    id: Id,
    params: Vec<(Shape, BaseType)>,
    demands: Demands,
}

/// The functions that have been called so far, and the state that all functions share.
#[derive(Default)]
pub(super) struct Functions {
    signatures: HashMap<FunctionId, Rc<Signature>>,
    unwritten: Vec<(FunctionId, Rc<Signature>)>,
    /// Whether ALU flags become `FPFastMathMode`.
    pub(super) use_fast_math_modes: bool,
    /// The natural sizes of types, once pointer arithmetic has needed them.
    pub(super) layouts: Option<nir::Layouts>,
    /// The conversion letters of each `printf` format.
    pub(super) formats: HashMap<Name, Rc<[char]>>,
}

impl Functions {
    /// Returns a function's signature, and queues the function if it is new. Each parameter gets the type that its
    /// uses demand.
    fn signature(&mut self, decls: &mut Declarations<'_>, id: FunctionId) -> Rc<Signature> {
        let signature = self.signatures.entry(id).or_insert_with(|| {
            let (function, body) = (decls.shader.function(id), decls.shader.function(id).body());
            let demands = Demands::new(decls.shader, body);
            let mut params: Vec<_> = function.params().map(|shape| (shape, uint(shape.bit_size()))).collect();
            for value in body.instrs().filter_map(|instr| body.result(instr)) {
                if let (InstrKind::Param(position), Some(base)) = (body.kind(value), demands.base(value)) {
                    params[position as usize].1 = base;
                }
            }
            let signature = Rc::new(Signature { id: decls.module.new_id(), params, demands });
            self.unwritten.push((id, signature.clone()));
            signature
        });
        signature.clone()
    }
}

/// Writes a function and all that it calls, and returns its id.
pub(crate) fn write_functions(decls: &mut Declarations<'_>, entry: FunctionId) -> Result<Id> {
    let shader = decls.shader;
    let use_fast_math_modes = float_modes::needs_fast_math_modes(shader);
    let mut functions = Functions { use_fast_math_modes, ..Functions::default() };
    let entry = functions.signature(decls, entry).id;
    while let Some((id, signature)) = functions.unwritten.pop() {
        let function = shader.function(id);
        let name = shader.text(function.name());
        if function.linkage() == Linkage::Import {
            return Err(Error::unsupported(format_args!("a call of the imported function {name:?}")));
        }
        decls.module.name(signature.id, name);
        let emitter = Emitter {
            shader,
            body: function.body(),
            decls,
            functions: &mut functions,
            demands: &signature.demands,
            locals: Section::default(),
            local_ids: HashMap::new(),
            code: Section::default(),
            params: Vec::new(),
            values: vec![None; function.body().bound()],
            flow: flow::Flow::new(function.body())?,
            line: nir::Location::default(),
        };
        emitter.write_function(&signature, function.hint())?;
    }
    Ok(entry)
}

impl Emitter<'_, '_> {
    fn write_function(mut self, signature: &Signature, hint: Hint) -> Result<()> {
        // Functions return their results through pointer parameters.
        let mut types = vec![self.void()];
        for &(shape, base) in &signature.params {
            types.push(self.param_type(shape, base)?);
        }
        let mut head = Section::default();
        head.push(
            Op::Function,
            &[types[0], signature.id, hint.number(), self.decls.module.ty(Op::TypeFunction, &types)],
            &[],
        );
        for (&(shape, base), &ty) in signature.params.iter().zip(&types[1..]) {
            let id = self.decls.module.new_id();
            head.push(Op::FunctionParameter, &[ty, id], &[]);
            self.params.push(Typed::new(id, shape, base));
        }
        let label = self.decls.module.new_id();
        head.push(Op::Label, &[label], &[]);
        self.flow.block = Some(label);
        self.write_body()?;
        self.effect(Op::FunctionEnd, &[]);
        for section in [head, self.locals, self.code] {
            self.decls.module.functions.append(&section);
        }
        Ok(())
    }

    fn param_type(&mut self, shape: Shape, base: BaseType) -> Result<Id> {
        match shape.mode() {
            Some(mode @ (Mode::Function | Mode::Private | Mode::Uniform | Mode::Shared | Mode::Ssbo)) => {
                self.decls.pointer_type(mode, shape.pointee(), 0)
            }
            _ => self.value_type(shape, base),
        }
    }

    pub(super) fn void(&mut self) -> Id {
        self.decls.module.ty(Op::TypeVoid, &[])
    }

    pub(super) fn call(&mut self, call: Call<'_>) -> Result<()> {
        let callee = self.functions.signature(self.decls, call.callee());
        let mut operands = vec![callee.id];
        for (argument, &(shape, base)) in call.args().zip(&callee.params) {
            match shape.mode() {
                Some(Mode::Shared) if is_whole_object(self.body, argument) => {}
                Some(mode @ (Mode::Shared | Mode::Ssbo)) => self.decls.require_variable_pointers(mode)?,
                _ => {}
            }
            operands.push(self.get_any(argument, base)?);
        }
        let void = self.void();
        self.op(Op::FunctionCall, void, &operands);
        Ok(())
    }
}

/// Whether a pointer is a variable or a parameter.
pub(crate) fn is_whole_object(body: &Body, pointer: Value) -> bool {
    match body.kind(pointer) {
        InstrKind::Deref(deref) => matches!(deref.kind(), DerefKind::Var(_)),
        kind => matches!(kind, InstrKind::Param(_)),
    }
}
