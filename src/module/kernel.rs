//! What only the translation of an OpenCL kernel keeps: constant addresses, type layouts, and the imports and built-in
//! inputs that expansions add on their own.

use std::collections::BTreeMap;

use nir::{BuiltIn, Decorations, FunctionId, Layouts, Linkage, Mode, Shader, Shape, Variable, VariableId};

use super::Module;
use crate::error::Result;

/// Computing the layouts again is charged as one unit of expansion for this many types.
const TYPES_PER_UNIT: u32 = 16;

#[derive(Default)]
pub(super) struct Kernel {
    /// For each constant that points into a global: the global's id, and an offset in bytes.
    addresses: BTreeMap<u32, (u32, i32)>,
    /// The layouts, with the number of types that the shader had when they were computed.
    layouts: Option<(usize, Layouts)>,
    /// The imported functions of libclc, by symbol.
    imports: BTreeMap<String, FunctionId>,
    built_ins: BTreeMap<BuiltIn, VariableId>,
}

impl Module<'_> {
    pub(crate) fn is_kernel(&self) -> bool {
        self.features.is_kernel()
    }

    fn kernel(&mut self) -> &mut Kernel {
        self.kernel.get_or_insert_default()
    }

    /// The C layouts of all types that the shader has so far.
    pub(crate) fn layouts(&mut self, shader: &Shader) -> Result<&Layouts> {
        let bound = shader.type_bound();
        if self.kernel().layouts.take_if(|(covered, _)| *covered != bound).is_some() {
            self.spend(bound as u32 / TYPES_PER_UNIT)?;
        }
        Ok(&self.kernel().layouts.get_or_insert_with(|| (bound, Layouts::new(shader))).1)
    }

    /// Records that the constant `id` points `offset` bytes into a global.
    pub(crate) fn add_address(&mut self, id: u32, global: u32, offset: i32) {
        self.kernel().addresses.insert(id, (global, offset));
    }

    /// The global that the id in a [`Node::Global`](super::Node::Global) points into, and the offset in bytes.
    pub(crate) fn pointed_to(&self, id: u32) -> (u32, i32) {
        self.kernel.as_ref().and_then(|kernel| kernel.addresses.get(&id).copied()).unwrap_or((id, 0))
    }

    /// An input variable for a built-in that the module need not declare. It is added on first use.
    pub(crate) fn built_in_input(
        &mut self,
        shader: &mut Shader,
        built_in: BuiltIn,
        ty: nir::Type,
    ) -> VariableId {
        let input = Variable::new(Mode::ShaderIn, ty)
            .with_decorations(Decorations::new().with_built_in(Some(built_in)));
        *self.kernel().built_ins.entry(built_in).or_insert_with(|| shader.add_variable(input))
    }

    /// The imported function with this symbol. It is added on first use.
    pub(crate) fn import(&mut self, shader: &mut Shader, symbol: &str, parameters: &[Shape]) -> FunctionId {
        if let Some(&function) = self.kernel().imports.get(symbol) {
            return function;
        }
        let declared =
            nir::Function::new(parameters).with_name(shader.add_text(symbol)).with_linkage(Linkage::Import);
        let function = shader.add_function(declared);
        self.kernel().imports.insert(symbol.to_owned(), function);
        function
    }
}
