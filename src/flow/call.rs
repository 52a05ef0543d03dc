//! Calls and signatures. Aggregates are passed leaf by leaf, but a large one, like a result, through a pointer to a local.

use nir::{Access, FunctionId, Mode, Shape};

use super::function::expected_instructions;
use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Kind, Pointer, Tree, Type, TypeRef};
use crate::words::Inst;

impl<'a> Translator<'a> {
    /// The result type of a function type, and the ids of its parameters' types.
    #[inline(always)]
    pub(super) fn signature(&self, type_id: u32) -> Result<(TypeRef, &'a [u32])> {
        let Type::Function { offset } = self.types[self.ty(type_id)?].kind else {
            bail!(type_id => "is not a function type")
        };
        let ([_, result], params) = Inst::at(self.words, offset as usize)?.split()?;
        Ok((self.ty(result)?, params))
    }

    #[inline(never)]
    pub(crate) fn call(&mut self, inst: Inst<'a>) -> Result {
        let ([result_type, result, callee_id], args) = inst.split()?;
        ensure!(callee_id != self.module.entry_function || self.options.switches.library, callee_id => "is the entry point, so calling it is recursion");
        self.outline()?;
        let index = self.ids.payload(callee_id, Kind::Function, "a function")?;
        let (returned, params) = self.signature(self.functions.list[index as usize].type_id)?;
        ensure!(args.len() == params.len(), callee_id => "takes {} arguments, not {}", params.len(), args.len());
        let callee = self.reach(index)?;

        self.functions.calls.push((self.b.function(), callee));

        let start = self.leaves.len();
        let slot = (returned != TypeRef::VOID).then(|| self.temporary(self.types[returned].local));
        self.leaves.extend(slot);
        let mut may_write = None;
        for (&arg, &param) in args.iter().zip(params) {
            let ty = self.ty(param)?;
            if self.is_large(ty) {
                let may_write = *may_write
                    .get_or_insert_with(|| args.iter().any(|&id| !self.types[self.type_of(id)].is_numbers));
                let local = self.large_argument(arg, ty, may_write)?;
                self.leaves.push(local);
                continue;
            }
            let tree = self.tree_as(arg, ty)?;
            self.push_leaves(tree, ty)?;
            self.note_crossing(arg)?;
        }
        self.b.call(callee, &self.leaves[start..]);
        self.leaves.truncate(start);

        let Some(deref) = slot else { return self.define_other(result, Kind::Other) };
        let ty = self.ty(result_type)?;
        let slot = Pointer { deref, access: Access::empty() };
        if self.points_to_large(slot, ty) {
            return self.define_in_local(ty, result, deref);
        }
        let tree = self.load_tree(slot, 0, ty)?;
        self.define_tree(ty, result, tree)
    }

    /// The IR function for a function of the module, which is queued for translation the first time.
    pub(super) fn reach(&mut self, index: u32) -> Result<FunctionId> {
        let function = self.functions.list[index as usize].clone();
        if let Some(translated) = function.translated {
            return Ok(translated);
        }
        let shapes = self.parameter_shapes(function.type_id)?;
        let (name, linkage) = self.name_and_linkage(index);
        let declared = nir::Function::new(&shapes)
            .with_name(name)
            .with_linkage(linkage)
            .with_capacity(expected_instructions(&function.words) + 2);
        // A library's first export takes the place of the function that the builder was opened on.
        let translated = if self.options.switches.library && self.functions.reached.is_empty() {
            let first = self.b.function();
            self.b.shader_mut().set_function(first, declared);
            first
        } else {
            self.b.shader_mut().add_function(declared)
        };
        self.functions.list[index as usize].translated = Some(translated);
        self.functions.reached.extend((linkage != nir::Linkage::Import).then_some(index));
        Ok(translated)
    }

    fn parameter_shapes(&mut self, type_id: u32) -> Result<bumpalo::collections::Vec<'a, Shape>> {
        let (result, params) = self.signature(type_id)?;
        let mut shapes = bumpalo::collections::Vec::with_capacity_in(params.len() + 1, self.arena);
        if result != TypeRef::VOID {
            self.make_storable(result);
            ensure!(self.types[result].local != nir::Type::VOID, type_id => "returns something that is not a value");
            shapes.push(Shape::pointer(Mode::Function, self.types[result].local));
        }
        for &param in params {
            let ty = self.ty(param)?;
            if self.is_large(ty) {
                shapes.push(Shape::pointer(Mode::Function, self.types[ty].ir));
                continue;
            }
            self.for_each_leaf(Tree::UNDEF, ty, |t, _, leaf| {
                ensure!(t.types[leaf].shape != Shape::NONE, param => "is not a type that can be passed");
                shapes.push(t.types[leaf].shape);
                Ok(())
            })?;
        }
        Ok(shapes)
    }
}
