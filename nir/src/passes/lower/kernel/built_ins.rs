//! OpenCL's work-item values, from the 32-bit built-ins of a compute shader.

use std::collections::BTreeMap;

use crate::passes::Error;
use crate::passes::lower::types::update_deref_shapes;
use crate::passes::lower::unsupported;
use crate::{
    Access, BaseType, Builder, BuiltIn, Cursor, Decorations, Instr, Literal, Mode, Shader, Shape, Type,
    Value, Variable, VariableId,
};

/// Makes each built-in input a local that is computed at the start.
pub(super) fn lower(shader: &mut Shader, workgroup_size: [u32; 3]) -> Result<(), Error> {
    let inputs = shader.variables().filter(|(_, variable)| variable.mode() == Mode::ShaderIn);
    let inputs: Vec<(VariableId, Variable)> = inputs.map(|(id, variable)| (id, *variable)).collect();
    let Some(entry) = shader.entry_point() else { return Ok(()) };
    let mut launch = Launch { b: shader.builder(entry), workgroup_size, inputs: BTreeMap::new() };
    launch.b.set_cursor(Cursor::After(Instr::START));
    for (id, variable) in inputs {
        let shape = launch.b.shader().type_shape(variable.ty()).filter(|shape| shape.bit_size() >= 32);
        let value = variable.decorations().built_in().and_then(|built_in| launch.compute(built_in));
        let b = &mut launch.b;
        let fits = |&(shape, value): &(Shape, Value)| shape.components() == b.shape(value).components();
        let (shape, value) = shape.zip(value).filter(fits).ok_or_else(|| {
            unsupported(format!(
                "a compute shader has nothing for the input {:?}",
                b.shader().text(variable.name())
            ))
        })?;
        b.shader_mut().set_variable(id, Variable::new(Mode::Function, variable.ty()));
        let (local, value) = (b.deref_var(id), b.u2u(value, shape.bit_size()));
        b.store(local, value, Access::empty());
    }
    update_deref_shapes(&mut launch.b);
    Ok(())
}

struct Launch<'a> {
    b: Builder<'a>,
    workgroup_size: [u32; 3],
    inputs: BTreeMap<BuiltIn, Value>,
}

impl Launch<'_> {
    fn compute(&mut self, built_in: BuiltIn) -> Option<Value> {
        use BuiltIn::*;
        Some(match built_in {
            GlobalInvocationId | LocalInvocationId | WorkgroupId | NumWorkgroups => self.load(built_in, 3),
            LocalInvocationIndex | SubgroupId | NumSubgroups | SubgroupLocalInvocationId => {
                self.load(built_in, 1)
            }
            SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
                self.load(built_in, 4)
            }
            NumEnqueuedSubgroups => self.load(NumSubgroups, 1),
            SubgroupMaxSize => self.load(SubgroupSize, 1),
            SubgroupSize => self.own_subgroup_size(),
            WorkgroupSize | EnqueuedWorkgroupSize => self.workgroup_size(),
            GlobalSize => self.global_size(),
            GlobalOffset => self.b.imm_splat(Shape::new(32, 3), 0),
            GlobalLinearId => self.global_linear_id(),
            _ => return None,
        })
    }

    fn load(&mut self, built_in: BuiltIn, components: u8) -> Value {
        *self.inputs.entry(built_in).or_insert_with(|| {
            let input = Variable::new(Mode::ShaderIn, Type::vector(BaseType::Uint32, components));
            let id = self
                .b
                .shader_mut()
                .add_variable(input.with_decorations(Decorations::new().with_built_in(Some(built_in))));
            let deref = self.b.deref_var(id);
            self.b.load(deref, Access::empty())
        })
    }

    fn workgroup_size(&mut self) -> Value {
        self.b.constant(&Literal::new(Shape::new(64, 3), self.workgroup_size.map(u64::from)))
    }

    fn global_size(&mut self) -> Value {
        let (groups, size) = (self.load(BuiltIn::NumWorkgroups, 3), self.workgroup_size());
        let groups = self.b.u2u(groups, 64);
        self.b.imul(groups, size)
    }

    fn global_linear_id(&mut self) -> Value {
        let (id, size) = (self.load(BuiltIn::GlobalInvocationId, 3), self.global_size());
        let b = &mut self.b;
        let id = b.u2u(id, 64);
        [1, 0].into_iter().fold(b.channel(id, 2), |outer, axis| {
            let (length, inner) = (b.channel(size, axis), b.channel(id, axis));
            let skipped = b.imul(outer, length);
            b.iadd(skipped, inner)
        })
    }

    /// OpenCL counts the invocations that a subgroup really has.
    fn own_subgroup_size(&mut self) -> Value {
        let everyone = self.b.imm_bool(true);
        let ballot = self.b.ballot(Shape::new(32, 4), everyone);
        self.b.ballot_bit_count_reduce(Shape::WORD, ballot)
    }
}
