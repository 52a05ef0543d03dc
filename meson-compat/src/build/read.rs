//! Reading the present state of what a builder holds.

use spirv2nir::nir::index::Kind;

use super::{invalid, numbered};
use crate::pointers::Out;
use crate::walk::Handle;
use crate::walk::code::{Found, IndexDesc, InstrDesc, ShapeDesc, SourceDesc, describe_shape};
use crate::walk::declarations::{TypeDesc, VariableDesc, describe_member, describe_type, describe_variable};

c_api! {
    builder {
        /// The shape of a value.
        fn spirv2nir_shape_of(b, value: Handle) -> ShapeDesc {
            Ok(describe_shape(b.view(), b.inner.shape(b.value(value)?)))
        }

        /// A source of an instruction. For arithmetic that has a swizzle, it builds a `mov` that applies it.
        fn spirv2nir_source_of(b, instr: Handle, position: u32) -> Handle {
            let instr = b.instr(instr)?;
            let source = numbered(position, "source of the instruction", |at| b.inner.sources(instr).nth(at as usize))?;
            match b.inner.as_alu(instr).map(|alu| (alu.src(position as usize), alu.src_components(position as usize))) {
                Some((src, components)) => b.build(|b| b.swizzled(src, components)),
                None => Ok(b.handle(source)),
            }
        }

        /// The spirv2nir_index of an intrinsic, as the word that `spirv2nir_build_intrinsic` takes.
        fn spirv2nir_index_of(b, instr: Handle, index: u32) -> u32 {
            let (instr, kind) = (b.instr(instr)?, numbered(index, "index", Kind::from_number)?);
            let find = || {
                let intrinsic = b.inner.as_intrinsic(instr)?;
                let mut indices = b.inner.shader().intrinsic_info(intrinsic.op())?.indices().zip(intrinsic.index_words());
                indices.find(|index| index.0 == kind).map(|index| index.1)
            };
            find().ok_or_else(|| invalid(format_args!("the instruction has no {kind}")))
        }

        /// The variable that a chain of derefs starts from, or 0.
        fn spirv2nir_root_variable(b, deref: Handle) -> Handle {
            // Code that is still being changed may hold a cycle.
            let parent = |&deref: &_| b.inner.as_deref(deref)?.parent();
            let root = std::iter::successors(Some(b.value(deref)?), parent).take(b.inner.bound()).last();
            Ok(b.view().variable_handle(root.filter(|root| parent(root).is_none()).and_then(|root| b.inner.root_variable(root))))
        }

        /// These are like `spirv2nir_get_instr` and the others, and also know what the builder has made and changed. After
        /// a failure the description is not written. Its texts last until the builder is next given a name or an intrinsic.
        fn spirv2nir_builder_get_instr(b, instr: Handle, desc: Out<InstrDesc>, desc_size: usize) {
            Ok(desc.fill(desc_size, Found::new(b.view(), instr)?.describe())?)
        }

        fn spirv2nir_builder_get_source(b, instr: Handle, index: u32, desc: Out<SourceDesc>, desc_size: usize) {
            Ok(desc.fill(desc_size, Found::new(b.view(), instr)?.describe_source(index)?)?)
        }

        fn spirv2nir_builder_get_index(b, instr: Handle, index: u32, desc: Out<IndexDesc>, desc_size: usize) {
            Ok(desc.fill(desc_size, Found::new(b.view(), instr)?.describe_index(index)?)?)
        }

        fn spirv2nir_builder_get_type(b, r#type: Handle, desc: Out<TypeDesc>, desc_size: usize) {
            Ok(desc.fill(desc_size, describe_type(b.view(), b.view().ty(r#type)?))?)
        }

        fn spirv2nir_builder_get_member(b, r#type: Handle, index: u32, desc: Out<VariableDesc>, desc_size: usize) {
            Ok(desc.fill(desc_size, describe_member(b.view(), r#type, index)?)?)
        }

        fn spirv2nir_builder_get_variable(b, variable: Handle, desc: Out<VariableDesc>, desc_size: usize) {
            Ok(desc.fill(desc_size, describe_variable(b.view(), variable)?)?)
        }
    }
}
