//! Constant tables. glslang stores one to a local wherever it is indexed, which as separate stores would be most of
//! the IR of many compute shaders. So the table is kept once, in an initialized variable, and copied.

use nir::{Access, Decorations, Mode, Variable, VariableId};

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Kind, Node, Pointer, Type};

/// A shorter array costs less as stores, which `to_ssa` can also take apart.
const SHORTEST_TABLE: u32 = 16;

impl Translator<'_> {
    /// Stores an object by copying it, if it is a table. Returns whether it is.
    #[inline]
    pub(super) fn store_table(&mut self, target: Pointer, object: u32) -> Result<bool> {
        let (entry, shape) = (self.ids.get(object), self.b.shape(target.deref));
        let info = &self.types[entry.ty];
        let is_table = matches!(info.kind, Type::Array { length: SHORTEST_TABLE.., .. })
            && entry.kind == Kind::Constant
            && matches!(entry.tree().node(), Node::Parts(_))
            && (info.ir, info.local) == (shape.pointee(), shape.pointee())
            && matches!(shape.mode(), Some(Mode::Function | Mode::Private));
        if is_table {
            let table = self.table(object)?;
            let source = self.b.deref_var(table);
            self.b.copy_deref(target.deref, source, target.access, Access::NON_WRITEABLE);
        }
        Ok(is_table)
    }

    fn table(&mut self, constant: u32) -> Result<VariableId> {
        if let Some(&table) = self.module.tables.get(&constant) {
            return Ok(table);
        }
        let (ty, name) = (self.type_of(constant), self.name_of(constant));
        let read_only = Decorations::new().with_access(Access::NON_WRITEABLE);
        let variable =
            Variable::new(Mode::Private, self.types[ty].ir).with_name(name).with_decorations(read_only);
        let table = self.b.shader_mut().add_variable(variable);
        self.module.tables.insert(constant, table);
        self.initialize(table, (constant, ty)).map(|()| table)
    }
}
