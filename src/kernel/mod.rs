//! What only OpenCL kernels have, outside their instructions: arguments, physical addressing and literal samplers.

mod addresses;
mod arguments;

use std::collections::BTreeMap;

use nir::{
    AluFlags, BaseType, BuiltIn, Decorations, FunctionId, Layouts, LiteralSampler, Mode, SamplerAddressing,
    Shape, Stage, StructFlags, Variable, VariableId,
};

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Kind, Type, TypeInfo};
use crate::words::Inst;

/// What the translation of a kernel keeps.
#[derive(Default)]
pub(crate) struct Kernel {
    /// The constants that point into a global: its id and an offset in bytes.
    addresses: BTreeMap<u32, (u32, i32)>,
    /// With the type bound that it covers.
    layouts: Option<(usize, Layouts)>,
    /// The functions of libclc that are imported, by symbol.
    pub(crate) imports: BTreeMap<String, FunctionId>,
    /// The inputs that expansions read.
    built_ins: BTreeMap<BuiltIn, VariableId>,
}

/// OpenCL's arithmetic is IEEE 754's, and its math library depends on the order of operations.
pub(crate) const FLOAT_FLAGS: AluFlags = AluFlags::EXACT
    .union(AluFlags::PRESERVE_NAN)
    .union(AluFlags::PRESERVE_INF)
    .union(AluFlags::PRESERVE_SIGNED_ZERO);

impl<'a> Translator<'a> {
    #[inline]
    pub(crate) fn is_kernel(&self) -> bool {
        self.b.shader().stage() == Stage::Kernel
    }

    /// The size of a `size_t`.
    pub(crate) fn size_bits(&self) -> u8 {
        if self.module.kernel_pointer_bits == 64 { 64 } else { 32 }
    }

    /// The layouts of all types so far.
    pub(crate) fn layouts(&mut self) -> Result<&Layouts> {
        let bound = self.b.shader().type_bound();
        if self.kernel.get_or_insert_default().layouts.take_if(|(covered, _)| *covered != bound).is_some() {
            self.spend(bound as u32 / 16)?;
        }
        Ok(&self
            .kernel
            .get_or_insert_default()
            .layouts
            .get_or_insert_with(|| (bound, Layouts::new(self.b.shader())))
            .1)
    }

    /// Loads a built-in input of unsigned integers that the module need not declare.
    pub(crate) fn load_built_in(&mut self, built_in: BuiltIn, shape: Shape) -> nir::Value {
        let ty = nir::Type::vector(
            BaseType::uint(shape.bit_size()).unwrap_or(BaseType::Uint32),
            shape.components(),
        );
        let input = Variable::new(Mode::ShaderIn, ty)
            .with_decorations(Decorations::new().with_built_in(Some(built_in)));
        let variable = *self
            .kernel
            .get_or_insert_default()
            .built_ins
            .entry(built_in)
            .or_insert_with(|| self.b.shader_mut().add_variable(input));
        let deref = self.b.deref_var(variable);
        self.b.load(deref, nir::Access::empty())
    }

    /// Copies are done when they are started, so an event carries nothing. It only needs its size in memory.
    pub(crate) fn type_event(&mut self, inst: Inst<'a>) -> Result {
        let base = if self.size_bits() == 64 { BaseType::Uint64 } else { BaseType::Uint32 };
        self.define_numeric(inst.first::<1>()?[0], base, 1)
    }

    /// A struct whose members are not declared.
    pub(crate) fn type_incomplete_struct(&mut self, inst: Inst<'a>) -> Result {
        let ([result], name) = inst.split()?;
        let name = self.b.shader_mut().add_packed_text(name);
        let ir = self.b.shader_mut().add_struct(name, StructFlags::empty(), []);
        self.define_type(result, TypeInfo::new(Type::Struct { first: 0, count: 0 }, Shape::NONE, ir))
    }

    pub(crate) fn literal_sampler(&mut self, inst: Inst<'a>) -> Result {
        let [result_type, result, addressing, normalized, filter] = inst.first()?;
        let ty = self.ty(result_type)?;
        ensure!(self.types[ty].kind == Type::Sampler, result_type => "is not a sampler type");
        let Some(addressing) =
            SamplerAddressing::from_number(addressing).filter(|_| normalized <= 1 && filter <= 1)
        else {
            bail!(Invalid, "the sampler's addressing mode, normalization or filter is unknown");
        };
        let state = LiteralSampler::new(addressing, normalized == 1, filter == 1);
        let sampler = Variable::new(Mode::Uniform, self.types[ty].ir)
            .with_name(self.name_of(result))
            .with_decorations(Decorations::new().with_literal_sampler(Some(state)));
        let variable = self.b.shader_mut().add_variable(sampler);
        self.ids.define(result, Kind::Variable, variable.index() as u32)?.ty = ty;
        Ok(())
    }
}
