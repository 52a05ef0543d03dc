//! Building intrinsics and texture operations whose result's shape follows from the op and its sources.

use crate::{Builder, Instr, IntrinsicOp, Operand, Shape, Tex, TexFlags, Value};

/// The builder's methods without their `shape`, for the ops that fix it. [`Builder::infer`] gives one.
///
/// ```
/// # use nir::*;
/// # let mut shader = Shader::new(Stage::Compute);
/// # let function = shader.add_function(Function::new(&[Shape::BOOL, Shape::new(16, 3)]));
/// # let mut b = shader.builder(function);
/// let (condition, color) = (b.param(0), b.param(1));
/// let (ballot, first) = (b.infer().ballot(condition), b.infer().read_first_invocation(color));
/// assert_eq!((b.shape(ballot), b.shape(first)), (Shape::new(32, 4), Shape::new(16, 3)));
/// ```
#[derive(Debug)]
#[must_use]
pub struct Infer<'b, 'a>(pub(crate) &'b mut Builder<'a>);

impl<'a> Builder<'a> {
    /// Builds one intrinsic or texture operation, and works out the shape of its result.
    #[inline]
    pub fn infer(&mut self) -> Infer<'_, 'a> {
        Infer(self)
    }

    /// The shape that an intrinsic gives from these sources, which is [`Shape::NONE`] if it has no result. It is `None` if
    /// the op leaves the shape open, as a load by offset does.
    pub fn result_shape(&self, op: IntrinsicOp, sources: &[Value]) -> Option<Shape> {
        let source = |position: u8| sources.get(usize::from(position)).map(|&value| self.shape(value));
        match self.shader.intrinsic_info(op)?.result {
            None => Some(Shape::NONE),
            Some(Operand::Bits(bit_size @ 1.., components @ 1..)) => Some(Shape::new(bit_size, components)),
            Some(Operand::Like(position)) => source(position),
            Some(Operand::PointeeOf(position)) => self.shader.type_shape(source(position)?.pointee()),
            Some(_) => None,
        }
    }
}

impl Infer<'_, '_> {
    /// Any intrinsic, a declared one too. It builds nothing and gives `None` if the op leaves the shape open.
    pub fn intrinsic(self, op: IntrinsicOp, sources: &[Value], indices: &[u32]) -> Option<Instr> {
        let shape = self.0.result_shape(op, sources)?;
        Some(self.0.intrinsic(op, shape, sources, indices))
    }

    /// A texture operation, with all components of its result.
    pub fn tex(self, tex: &Tex) -> Value {
        let components = tex.result_components() + u8::from(tex.flags().contains(TexFlags::SPARSE));
        self.0.tex(Shape::new(tex.result_type().bit_size(), components), tex)
    }
}
