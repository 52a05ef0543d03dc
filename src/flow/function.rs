//! Translating the functions that the entry point reaches, one after another.

use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use nir::FunctionId;
use spirv::Op;

use crate::fault::Result;
use crate::memory::PROMISES;
use crate::translator::Translator;
use crate::values::{Kind, TypeRef};

/// A function of the module.
#[derive(Clone, Debug)]
pub(super) struct Function {
    pub(super) id: u32,
    pub(super) type_id: u32,
    /// From its `OpFunction` to its `OpFunctionEnd`.
    pub(super) words: Range<usize>,
    pub(super) blocks: Range<u32>,
    /// The IR function, once something calls it.
    pub(super) translated: Option<FunctionId>,
}

impl Function {
    pub(super) fn new(id: u32, type_id: u32, offset: usize, first_block: usize) -> Self {
        Self {
            id,
            type_id,
            words: offset..offset,
            blocks: first_block as u32..first_block as u32,
            translated: None,
        }
    }

    pub(super) fn ended(self, offset: usize, block_count: usize) -> Self {
        Self { words: self.words.start..offset, blocks: self.blocks.start..block_count as u32, ..self }
    }
}

/// Real code has about four words for each instruction of the IR, and seldom fewer than three.
pub(super) fn expected_instructions(words: &Range<usize>) -> usize {
    words.len() / 3 + 24
}

pub(crate) struct Functions<'a> {
    /// The offset of the first, until they are outlined.
    pub(super) start: Option<usize>,
    pub(super) list: BumpVec<'a, Function>,
    /// Indices into `list`, in the order in which they were first called.
    pub(super) reached: BumpVec<'a, u32>,
    /// The caller and the callee of each call, with the calls of one function together.
    pub(super) calls: BumpVec<'a, (FunctionId, FunctionId)>,
}

impl<'a> Functions<'a> {
    #[inline(always)]
    pub(crate) fn new(arena: &'a Bump) -> Self {
        Self {
            start: None,
            list: BumpVec::new_in(arena),
            reached: BumpVec::new_in(arena),
            calls: BumpVec::new_in(arena),
        }
    }

    pub(super) fn is_outlined(&self) -> bool {
        self.start.is_none()
    }
}

impl Translator<'_> {
    /// Translates the entry point, and what it calls, of the functions from the offset `start` on.
    #[inline(always)]
    pub(crate) fn translate_reachable_functions(&mut self, start: usize, entry: u32) -> Result {
        (self.functions.start, self.at) = (Some(start), start);
        if self.translate_early(start, entry)? { Ok(()) } else { self.translate_outlined_functions(entry) }
    }

    #[inline(never)]
    fn translate_outlined_functions(&mut self, entry: u32) -> Result {
        self.outline()?;
        self.at = 0;
        let index = self.ids.payload(entry, Kind::Function, "the entry point's function")?;
        let function = &mut self.functions.list[index as usize];
        function.translated = Some(self.b.function());
        let (type_id, offset) = (function.type_id, function.words.start);
        self.at = offset;
        let (result, params) = self.signature(type_id)?;
        let fits = result == TypeRef::VOID && (params.is_empty() || self.is_kernel());
        ensure!(fits, entry => "is an entry point, but has parameters or a result");
        self.translate_function(index)?;
        self.translate_queued_functions()
    }

    pub(crate) fn translate_exported_functions(&mut self, start: usize) -> Result {
        (self.functions.start, self.at) = (Some(start), 0);
        self.outline()?;
        self.reach_exports()?;
        self.translate_queued_functions()
    }

    fn translate_queued_functions(&mut self) -> Result {
        let mut done = 0;
        while let Some(&index) = self.functions.reached.get(done) {
            self.translate_function(index)?;
            done += 1;
        }
        self.refuse_recursion()
    }

    fn translate_function(&mut self, index: u32) -> Result {
        let Function { id, type_id, words, blocks, translated } = self.functions.list[index as usize].clone();
        self.at = words.start;
        let Some(function) = translated.filter(|_| !blocks.is_empty()) else {
            bail!(id => "is called, but has no body")
        };
        self.b.switch_to(function);
        self.b.reserve(expected_instructions(&words));
        self.flow.own_blocks = blocks.clone();
        // An arena keeps what a growing vector leaves behind, so these get their room at once.
        self.flow.visibility.reserve(blocks.len());
        self.flow.scopes.clear();
        self.flow.scopes.reserve(blocks.len() / 2 + 1);

        // The function that was begun early is the first, so all locals are its own.
        let is_begun = self.flow.resume_at.is_some();
        let variables = if is_begun { 0 } else { self.b.shader().variable_bound() };
        if !is_begun {
            self.flow.visibility.start_function();
            self.flow.small_indices = [None; 4];
            self.read_parameters(type_id, words.start)?;
        }
        if self.is_kernel() {
            self.translate_unstructured(words)?;
        } else if let Err(fault) = self.translate_structured(blocks.start) {
            if !fault.0.unstructured {
                return Err(fault);
            }
            self.start_again(words.clone(), variables)?;
            self.read_parameters(type_id, words.start)?;
            self.translate_unstructured(words)?;
        }
        self.b.trim();
        Ok(())
    }

    fn read_parameters(&mut self, type_id: u32, start: usize) -> Result {
        let (result_type, param_types) = self.signature(type_id)?;
        let mut position = 0..;
        let mut next_param = |t: &mut Self, _| Ok(t.b.param(position.next().unwrap_or(0)));
        self.flow.result = None;
        if result_type != TypeRef::VOID {
            self.flow.result = Some((next_param(self, result_type)?, result_type));
        }
        let (mut offset, mut param_types) = (start + self.go_to(start)?.size(), (0..).zip(param_types));
        let is_entry_point = self.b.shader().entry_point() == Some(self.b.function());
        loop {
            let inst = self.go_to(offset)?;
            offset += inst.size();
            if inst.is(Op::FunctionParameter) {
                let [_, result] = inst.first()?;
                let Some((index, &ty)) = param_types.next() else {
                    bail!(result => "is one parameter more than the function's type has")
                };
                let ty = self.ty(ty)?;
                if is_entry_point {
                    let argument = self.kernel_argument(result, ty, index)?;
                    self.define_tree(ty, result, argument)?;
                } else {
                    self.define_parameter(ty, result, &mut next_param)?;
                }
            } else if inst.is(Op::Label) {
                ensure!(
                    param_types.next().is_none(),
                    Invalid,
                    "the function has fewer parameters than its type"
                );
                return Ok(());
            } else {
                let is_debug = inst.is(Op::Line)
                    || inst.is(Op::NoLine)
                    || inst.is(Op::ExtInst) && self.non_semantic(inst)?;
                ensure!(is_debug || inst.is(Op::Nop), Invalid, "the instruction is outside any block");
            }
        }
    }

    /// Defines a parameter by the IR parameters that `next_param` gives in turn.
    fn define_parameter(
        &mut self,
        ty: TypeRef,
        result: u32,
        mut next_param: impl FnMut(&mut Self, TypeRef) -> Result<nir::Value>,
    ) -> Result {
        if self.is_large(ty) {
            let local = next_param(self, ty)?;
            return self.define_in_local(ty, result, local);
        }
        let tree = self.build_tree(ty, next_param)?;
        self.define_tree(ty, result, tree)?;
        // A parameter's promises hold for one call, but an access keeps its flags when the function is inlined.
        self.ids.get_mut(result)?.access -= PROMISES;
        if self.is_kernel() { self.copy_if_by_value(result) } else { Ok(()) }
    }

    /// Removes the functions that nothing left calls until none remains, or only those on a cycle.
    fn refuse_recursion(&mut self) -> Result {
        let calls = &self.functions.calls;
        if calls.is_empty() {
            return Ok(());
        }
        let callers = self.arena.alloc_slice_fill_copy(self.b.shader().function_ids().len(), 0u32);
        calls.iter().for_each(|(_, callee)| callers[callee.index()] += 1);
        let mut uncalled = BumpVec::from_iter_in(
            self.b.shader().function_ids().filter(|id| callers[id.index()] == 0),
            self.arena,
        );
        while let Some(function) = uncalled.pop() {
            let first = calls.partition_point(|&(caller, _)| caller < function);
            for &(_, callee) in calls[first..].iter().take_while(|&&(caller, _)| caller == function) {
                callers[callee.index()] -= 1;
                uncalled.extend((callers[callee.index()] == 0).then_some(callee));
            }
        }
        let is_left = |function: &&Function| function.translated.is_some_and(|id| callers[id.index()] != 0);
        let Some(function) = self.functions.list.iter().find(is_left) else { return Ok(()) };
        self.at = function.words.start;
        bail!(function.id => "is reached by recursion, which shaders may not use")
    }
}
