//! `OpSelect`, of values of any type.

use nir::{Access, AluOp, Shape, Value};

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Entry, Tree, Type, TypeRef};
use crate::words::Inst;

impl<'a> Translator<'a> {
    #[inline]
    pub(crate) fn select(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result, condition_id, then, otherwise] = inst.first()?;
        let &Entry { ty, shape, .. } = self.type_entry(result_type)?;
        let condition = self.operand(condition_id)?;
        self.use_flags_of(result);
        if shape.components() != 0 && condition.shape == shape.with_bit_size(1) {
            let sources =
                [condition.value, self.value_shaped(then, shape)?, self.value_shaped(otherwise, shape)?];
            let value = self.b.alu_plain(AluOp::BCSEL, shape, sources);
            let marks = (self.ids.get(then).access | self.ids.get(otherwise).access) & Access::NON_UNIFORM;
            self.define_unchecked(result, ty, shape, value)?.access |= marks;
            return Ok(());
        }
        ensure!(condition.shape == Shape::BOOL, condition_id => "is not a Boolean that fits the result type");
        let tree = self.select_leaves(ty, condition.value, [then, otherwise])?;
        self.define_tree(ty, result, tree)?;
        self.inherit_access(result, then)?;
        self.inherit_access(result, otherwise)
    }

    #[inline(never)]
    fn select_leaves(&mut self, ty: TypeRef, condition: Value, choices: [u32; 2]) -> Result<Tree> {
        if self.types[ty].ir != self.types[ty].local {
            self.warn("a select chooses between textures, samplers or other handles");
        }
        let start = self.leaves.len();
        for id in choices {
            let tree = self.tree_as(id, ty)?;
            self.push_leaves(tree, ty)?;
        }
        let (mut next, count) = (start, (self.leaves.len() - start) / 2);
        let tree = self.build_tree(ty, |t, leaf_type| {
            let (then, otherwise) = (t.leaves[next], t.leaves[next + count]);
            next += 1;
            Ok(match t.types[leaf_type].kind {
                Type::CooperativeMatrix(_) | Type::RayQuery => t.select_object(condition, then, otherwise),
                _ => t.b.select(condition, then, otherwise),
            })
        })?;
        self.leaves.truncate(start);
        Ok(tree)
    }

    /// Copies the chosen cooperative matrix or ray query, because back ends keep these in registers and cannot point to one.
    fn select_object(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let chosen = self.temporary(self.b.shape(then).pointee());
        let node = self.b.push_if(condition);
        self.b.copy_deref(chosen, then, Access::empty(), Access::empty());
        self.b.push_else(node);
        self.b.copy_deref(chosen, otherwise, Access::empty(), Access::empty());
        self.b.pop_if(node);
        chosen
    }
}
