//! The rules for one instruction by itself, which hold wherever it stands.

use super::Check;
use super::declarations::type_exists;
use crate::code::Class;
use crate::{
    Alu, AluProperties, AluType, Body, Call, Deref, DerefKind, FunctionId, Instr, InstrKind, Marker, Shader,
    Shape, TypeKind, Value,
};

/// The function that is being checked. Its body is named separately, because a builder may hold it.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub(super) shader: &'a Shader,
    pub(super) function: FunctionId,
    pub(super) body: &'a Body,
}

impl Rules<'_> {
    #[inline]
    pub(super) fn check(self, instr: Instr) -> Check {
        self.check_instr(instr).map_err(|error| error.at(instr))
    }

    fn check_instr(self, instr: Instr) -> Check {
        let this = self.body.at(instr);
        for (position, source) in this.sources().enumerate() {
            ensure!(source.index() < self.body.bound(), "source {position} does not exist");
            let definition = self.body.at(self.body.current(source));
            ensure!(definition.is_live(), "source {position} was removed");
            ensure!(definition.shape() != Shape::NONE, "source {position} gives no value");
        }
        match this.alu() {
            Some(alu) => self.alu(alu),
            None => self.check_by_kind(instr),
        }
    }

    /// It is not inlined, so that arithmetic, which is half of all code, does not pay for its large frame.
    #[inline(never)]
    fn check_by_kind(self, instr: Instr) -> Check {
        let this = self.body.at(instr);
        let shape = this.shape();
        match self.body.kind(instr) {
            InstrKind::Alu(alu) => return self.alu(alu),
            InstrKind::Intrinsic(intrinsic) => return self.intrinsic(intrinsic),
            InstrKind::Deref(deref) => return self.deref(deref, shape),
            InstrKind::Tex => return self.tex(instr, shape),
            InstrKind::Const(constant) => {
                self.legal_shape(shape)?;
                ensure!(constant.fits_its_shape(), "the constant's bits do not fit its shape");
                return Ok(());
            }
            InstrKind::Undef => return self.legal_shape(shape),
            InstrKind::Param(position) => return self.param(position, shape),
            InstrKind::Phi(phi) => {
                self.legal_shape(shape)?;
                return phi.incoming().try_for_each(|(_, value)| self.has_shape(value, shape, "a value"));
            }
            InstrKind::Removed => {
                // A deref whose shape is no pointer cannot be decoded, and also reads as removed.
                ensure!(this.class() != Class::Deref, "a deref must start from a pointer");
                return Ok(());
            }
            InstrKind::Call(call) => self.call(call)?,
            InstrKind::Marker(Marker::If) => {
                for condition in self.body.sources(instr) {
                    self.has_shape(condition, Shape::BOOL, "the condition")?;
                }
            }
            InstrKind::Marker(_) | InstrKind::Jump(_) => {}
        }
        ensure!(shape == Shape::NONE, "the instruction cannot have a result");
        Ok(())
    }

    #[inline]
    pub(super) fn legal_shape(self, shape: Shape) -> Check {
        if shape.is_pointer() {
            ensure!(type_exists(self.shader, shape.pointee()), "a pointer's type does not exist");
        } else {
            ensure!(shape.is_bits(), "a value cannot have the shape {shape}");
        }
        Ok(())
    }

    #[inline]
    pub(super) fn has_shape(self, value: Value, expected: Shape, role: &str) -> Check {
        self.same_shape(self.body.shape(value), expected, role)
    }

    #[inline]
    pub(super) fn same_shape(self, found: Shape, expected: Shape, role: &str) -> Check {
        let show = |shape| self.shader.quote_shape(shape);
        ensure!(found == expected, "{role} is {}, but must be {}", show(found), show(expected));
        Ok(())
    }

    fn param(self, position: u32, shape: Shape) -> Check {
        let declared = self.shader.function(self.function).params.get(position as usize);
        self.same_shape(
            shape,
            *declared.ok_or_else(|| invalid!("there is no parameter {position}"))?,
            "the result",
        )
    }

    fn call(self, call: Call<'_>) -> Check {
        let callee = self.shader.functions.get(call.callee().index());
        let params = callee.ok_or_else(|| invalid!("the callee does not exist"))?.params();
        let (given, wanted) = (call.args().len(), params.len());
        ensure!(given == wanted, "the callee takes {wanted} arguments, not {given}");
        call.args().zip(params).try_for_each(|(arg, shape)| self.has_shape(arg, shape, "an argument"))
    }

    fn alu(self, alu: Alu<'_>) -> Check {
        let (op, shape) = (alu.op(), alu.shape());
        let (given, wanted) = (alu.srcs().len(), op.sources().len());
        ensure!(given == wanted, "{op} takes {wanted} sources, not {given}");
        let mut shared_size = 0;
        for (position, ty) in op.sources().enumerate() {
            let src = alu.src(position);
            let found = self.body.shape(src.value);
            ensure!(
                fits(ty, found, &mut shared_size),
                "source {position} of {op} is {found}, which is the wrong size"
            );
            let read = if ty.components == 0 { shape.components() } else { ty.components };
            ensure!(
                src.swizzle.stays_within(read, found.components()),
                "source {position} of {op} is {found}, which lacks a component that is read"
            );
        }
        if op.properties().contains(AluProperties::CONVERSION) {
            shared_size = 0;
        }
        let result = op.result();
        let has_length = result.components == 0 || result.components == shape.components();
        ensure!(
            has_length && fits(result, shape, &mut shared_size),
            "{op} cannot give {shape} from these sources"
        );
        Ok(())
    }

    fn deref(self, deref: Deref, shape: Shape) -> Check {
        let expected = match deref.kind {
            DerefKind::Var(id) => {
                let variable =
                    self.shader.get_variable(id).ok_or_else(|| invalid!("the variable does not exist"))?;
                Shape::pointer(variable.mode, variable.ty)
            }
            DerefKind::Array(parent, index) => {
                self.index(index)?;
                let parent = self.parent(parent)?;
                let element = self.shader.type_kind(parent.pointee()).element();
                parent.with_pointee(element.ok_or_else(|| self.lacks(parent, format_args!("elements")))?)
            }
            DerefKind::Struct(parent, index) => {
                let parent = self.parent(parent)?;
                let member = self.shader.member(parent.pointee(), index);
                parent.with_pointee(
                    member.ok_or_else(|| self.lacks(parent, format_args!("member {index}")))?.ty,
                )
            }
            DerefKind::PtrAsArray(parent, index, _) => {
                self.index(index)?;
                self.parent(parent)?
            }
            DerefKind::Cast(source) => {
                let source = self.body.shape(source);
                ensure!(source.bit_size() != 1, "a Boolean is no address");
                ensure!(source.is_pointer() || source.components() == 1, "a vector is no address");
                return self.legal_shape(shape);
            }
            DerefKind::Select(condition, then, otherwise) => {
                self.has_shape(condition, Shape::BOOL, "the condition")?;
                self.has_shape(otherwise, shape, "the second choice")?;
                self.parent(then)?
            }
        };
        self.same_shape(shape, expected, "the result")
    }

    fn parent(self, parent: Value) -> Check<Shape> {
        let shape = self.body.shape(parent);
        ensure!(shape.is_pointer(), "a deref must start from a pointer, not {shape}");
        Ok(shape)
    }

    fn index(self, index: Value) -> Check {
        let shape = self.body.shape(index);
        ensure!(is_numeric(shape, 1), "the index is {shape}, but must be a scalar integer");
        Ok(())
    }

    fn lacks(self, pointer: Shape, part: std::fmt::Arguments<'_>) -> super::ValidationError {
        invalid!("{} has no {part}", self.shader.quote_type(pointer.pointee()))
    }

    pub(super) fn pointee_kind(self, pointer: Value) -> TypeKind {
        self.shader.type_kind(self.body.shape(pointer).pointee())
    }
}

/// Whether a shape has the bit size that an ALU operand needs. The first without a fixed size sets the shared one.
#[inline]
fn fits(ty: AluType, shape: Shape, shared_size: &mut u8) -> bool {
    if !shape.is_bits() {
        return false;
    }
    if ty.bit_size == 0 && *shared_size == 0 {
        *shared_size = shape.bit_size();
    }
    let size = if ty.bit_size == 0 { *shared_size } else { ty.bit_size };
    shape.bit_size() == size && ty.class.admits(size)
}

/// Whether a shape has 8 bits or more and this many components, where 0 leaves that open.
#[inline]
pub(super) fn is_numeric(shape: Shape, components: u8) -> bool {
    shape.is_bits() && shape.bit_size() >= 8 && (components == 0 || shape.components() == components)
}
