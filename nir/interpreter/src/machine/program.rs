//! What is worked out once about a shader, so that each step of a run is quick.

use std::collections::{BTreeMap, BTreeSet};

use nir::{
    Body, DerefKind, FunctionId, Instr, InstrKind, Layouts, Mode, Shader, TypeKind, Value, VariableId,
};

use super::uses::Uses;
use crate::Descriptor;
use crate::error::Result;
use crate::value::Vector;

pub(crate) struct Program<'a> {
    pub shader: &'a Shader,
    entry_point: FunctionId,
    functions: Vec<FunctionPlan<'a>>,
    pub(super) initialized_outputs: Vec<VariableId>,
    /// For each binding, the declarations of its buffer: the fixed size, and the stride of any runtime array.
    buffers: BTreeMap<Descriptor, Vec<(u64, u64)>>,
}

pub(super) struct FunctionPlan<'a> {
    pub id: FunctionId,
    pub body: &'a Body,
    /// By value: the first of its registers, of which it has one for each component.
    pub first_register: Vec<usize>,
    pub register_count: usize,
    /// Each parameter instruction, with its position.
    pub params: Vec<(Value, u32)>,
    /// For each edge, the phis that it leads to, with the value that each takes.
    pub phi_copies: BTreeMap<Instr, Vec<(Value, Value)>>,
    pub locals: BTreeSet<VariableId>,
    pub uses: Uses,
}

impl<'a> Program<'a> {
    /// Validates the shader. All of the machine relies on that, where it indexes an instruction's sources.
    pub fn new(shader: &'a Shader) -> Result<Self> {
        shader.validate().map_err(|error| error!(InvalidShader, "the shader is invalid: {error}"))?;
        let entry_point =
            shader.entry_point().ok_or_else(|| error!(InvalidShader, "the shader has no entry point"))?;
        let functions = shader.function_ids().map(|id| FunctionPlan::new(shader, id)).collect();
        let is_initialized =
            |output: &nir::Variable| output.mode() == Mode::ShaderOut && output.initializer().is_some();
        let initialized_outputs =
            shader.variables().filter(|(_, it)| is_initialized(it)).map(|(id, _)| id).collect();
        Ok(Self { shader, entry_point, functions, initialized_outputs, buffers: declared_buffers(shader) })
    }

    pub(super) fn function(&self, id: FunctionId) -> &FunctionPlan<'a> {
        &self.functions[id.index()]
    }

    pub(super) fn entry_point(&self) -> &FunctionPlan<'a> {
        self.function(self.entry_point)
    }

    /// A size that suits every declaration of a buffer, if its runtime array has this many elements.
    pub(super) fn buffer_size(&self, descriptor: Descriptor, elements: u64) -> u64 {
        // A buffer in a heap has no declaration, and one behind an untyped pointer may have an empty one.
        const UNDECLARED_STRIDE: u64 = 64;
        let sizes = self.buffers.get(&descriptor.at(0)).into_iter().flatten();
        let largest =
            sizes.map(|&(fixed, stride)| fixed.saturating_add(stride.saturating_mul(elements))).max();
        largest.filter(|&size| size > 0).unwrap_or(UNDECLARED_STRIDE * elements)
    }
}

impl<'a> FunctionPlan<'a> {
    fn new(shader: &'a Shader, id: FunctionId) -> Self {
        let body = shader.function(id).body();
        let mut plan = Self {
            id,
            body,
            first_register: vec![0; body.bound()],
            register_count: 0,
            params: Vec::new(),
            phi_copies: BTreeMap::new(),
            locals: BTreeSet::new(),
            uses: Uses::new(shader, body),
        };
        for value in body.instrs().filter_map(|instr| body.result(instr)) {
            plan.first_register[value.index()] = plan.register_count;
            plan.register_count += usize::from(Vector::shape_for(body.shape(value)).components());
            match body.kind(value) {
                InstrKind::Param(position) => plan.params.push((value, position)),
                InstrKind::Deref(deref) => {
                    if let (DerefKind::Var(local), Mode::Function) = (deref.kind(), deref.mode()) {
                        plan.locals.insert(local);
                    }
                }
                InstrKind::Phi(phi) => {
                    for (edge, source) in phi.incoming() {
                        plan.phi_copies.entry(edge).or_default().push((value, source));
                    }
                }
                _ => {}
            }
        }
        plan
    }
}

fn declared_buffers(shader: &Shader) -> BTreeMap<Descriptor, Vec<(u64, u64)>> {
    let (layouts, mut buffers) = (Layouts::new(shader), BTreeMap::<_, Vec<_>>::new());
    for (_, variable) in
        shader.variables().filter(|(_, variable)| matches!(variable.mode(), Mode::Ubo | Mode::Ssbo))
    {
        let (block, decorations) = (shader.without_arrays(variable.ty()), variable.decorations());
        let stride = match shader.members(block).last().map(|last| (last.ty(), shader.type_kind(last.ty()))) {
            Some((ty, TypeKind::Array(array))) if array.length() == 0 => layouts.stride(ty),
            _ => 0,
        };
        let binding = Descriptor::new(decorations.set().unwrap_or(0), decorations.binding().unwrap_or(0));
        buffers.entry(binding).or_default().push((layouts.size(block), stride));
    }
    buffers
}
