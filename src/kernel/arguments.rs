//! A kernel's arguments, which become uniform variables, and parameters that are passed by value.

use nir::{Access, Decorations, Mode, TypeKind, Value, Variable};
use spirv::{Decoration, FunctionParameterAttribute as Attribute};

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Pointer, Tree, TypeRef};

impl Translator<'_> {
    /// Declares the entry point's parameter at a position, and gives its value.
    pub(crate) fn kernel_argument(&mut self, id: u32, ty: TypeRef, position: u32) -> Result<Tree> {
        let pointer = self.types.pointer(ty);
        let stored = match pointer {
            Some(to) if to.mode == Mode::Function => self.types[to.pointee].ir,
            Some(to) => self.b.shader_mut().add_type(TypeKind::Pointer(to.mode, self.types[to.pointee].ir)),
            None => self.types[ty].ir,
        };
        ensure!(stored != nir::Type::VOID, id => "has a type that no argument can have");
        let decorations = Decorations::new().with_location(position).with_access(self.argument_access(id));
        let variable =
            Variable::new(Mode::Uniform, stored).with_name(self.name_of(id)).with_decorations(decorations);
        let variable = self.b.shader_mut().add_variable(variable);
        let deref = self.b.deref_var(variable);
        match pointer {
            Some(to) if to.mode == Mode::Function => Ok(self.private_copy(deref).into()),
            Some(_) => Ok(self.b.load(deref, Access::empty()).into()),
            None => self.load_tree(Pointer { deref, access: Access::empty() }, 0, ty),
        }
    }

    /// What an argument promises of the memory that it points to.
    fn argument_access(&self, id: u32) -> Access {
        let promises = [(Attribute::NoAlias, Access::RESTRICT), (Attribute::NoWrite, Access::NON_WRITEABLE)];
        let made = promises.into_iter().filter(|&(attribute, _)| self.has_attribute(id, attribute));
        made.map(|(_, access)| access).collect::<Access>() | self.ids.get(id).access
    }

    /// Makes a parameter that is marked `ByVal` point to a copy, so that the caller's object stays as it is.
    pub(crate) fn copy_if_by_value(&mut self, id: u32) -> Result {
        if self.has_attribute(id, Attribute::ByVal) {
            let original = self.pointer(id)?.deref;
            let original_shape = self.b.shape(original);
            let is_object =
                original_shape.mode() == Some(Mode::Function) && original_shape.pointee() != nir::Type::VOID;
            ensure!(is_object, id => "is passed by value, but is no typed pointer to private memory");
            let copy = self.private_copy(original);
            let (entry, shape) = (self.ids.get_mut(id)?, self.b.shape(copy));
            (entry.value, entry.shape) = (copy, shape);
        }
        Ok(())
    }

    fn private_copy(&mut self, original: Value) -> Value {
        let copy = self.temporary(self.b.shape(original).pointee());
        self.b.copy_deref(copy, original, Access::empty(), Access::empty());
        copy
    }

    fn has_attribute(&self, id: u32, attribute: Attribute) -> bool {
        let mut link = self.ids.get(id).decorations;
        std::iter::from_fn(|| self.next_decoration(&mut link))
            .any(|found| found.is(Decoration::FuncParamAttr) && found.operands == [attribute as u32])
    }
}
