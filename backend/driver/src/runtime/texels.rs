//! The image instructions. The rules for texels are the interpreter's, and only the memory is the driver's own.
//!
//! An undefined handle is null here. A read through one gives zeros, and a write does nothing.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;

use nir::{Literal, Shape, Tex, TexFamily, TexOp, TexSrc};
use nir_interpreter::{Filter, Image, Sampler};

use super::Invocation;

/// A view of an image or of a buffer.
#[derive(Clone, Copy)]
pub struct Texture {
    pub image: Image,
    /// The start of the whole image's memory.
    pub memory: *mut u8,
    /// For each component, the channel that it reads, or else [`ZERO`](Self::ZERO) or [`ONE`](Self::ONE).
    pub swizzle: [u8; 4],
}

impl Texture {
    pub const ZERO: u8 = 4;
    pub const ONE: u8 = 5;

    pub fn new(image: Image, memory: *mut u8) -> Self {
        Self { image, memory, swizzle: [0, 1, 2, 3] }
    }

    /// The bytes of one texel, if it lies in the image.
    pub fn texel(&self, coordinates: [i64; 3], level: u32) -> Option<*mut [u8]> {
        let Range { start, end } = self.image.texel_bytes(coordinates, level)?;
        Some(std::ptr::slice_from_raw_parts_mut(
            self.memory.wrapping_add(start as usize),
            (end - start) as usize,
        ))
    }

    fn read(
        &self,
        mut tex: Tex,
        sampler: &Sampler,
        operand: impl Fn(TexSrc) -> Option<Literal>,
    ) -> Option<[u64; 4]> {
        let mut swizzle = self.swizzle;
        match tex.op().family() {
            TexFamily::Query => swizzle = [0, 1, 2, 3],
            // A gather gives one channel of four texels.
            TexFamily::Gather => match swizzle[usize::from(tex.component())] {
                constant @ (Self::ZERO | Self::ONE) => swizzle = [constant; 4],
                channel => {
                    tex.set_component(channel);
                    swizzle = [0, 1, 2, 3];
                }
            },
            _ => {}
        }
        // SAFETY: the rules only name bytes of the image.
        let copy =
            |at, to: &mut [u8]| unsafe { self.memory.add(at as usize).copy_to(to.as_mut_ptr(), to.len()) };
        let (texel, base) = (self.image.run_tex(&tex, sampler, operand, copy)?, tex.result_type());
        let one = if base.is_float() { Literal::float_bits(1.0, base.bit_size()) } else { 1 };
        Some(swizzle.map(|channel| if channel == Self::ONE { one } else { texel.bits(channel) }))
    }
}

/// What is constant about an image instruction.
pub struct ImageOp {
    pub tex: Tex,
    /// The shapes of the sources of `tex`, and then that of the data of a store.
    pub shapes: Vec<Shape>,
}

/// The components of the operands, one after another. No valid instruction has more.
pub type Operands = [u64; 32];

/// Each image instruction is a call of one of these.
pub type Function = unsafe extern "C" fn(&Invocation, &ImageOp, *mut Operands) -> *mut u8;

/// One run of an [`ImageOp`].
struct Call<'a> {
    op: &'a ImageOp,
    operands: *const u64,
}

impl Call<'_> {
    fn at(&self, position: usize) -> Literal {
        let skipped: usize =
            self.op.shapes[..position].iter().map(|shape| usize::from(shape.components())).sum();
        let shape = self.op.shapes[position];
        // SAFETY: the code has stored each component of each operand.
        Literal::new(
            shape,
            (0..shape.components().into()).map(|at: usize| unsafe { *self.operands.add(skipped + at) }),
        )
    }

    fn operand(&self, role: TexSrc) -> Option<Literal> {
        self.op.tex.srcs().position(|(found, _)| found == role).map(|position| self.at(position))
    }

    /// The object that a handle points to.
    fn handle<T>(&self, role: TexSrc) -> Option<&T> {
        // SAFETY: the pipeline layout loads each handle from a descriptor's field of the role's type.
        unsafe { (self.operand(role)?.bits(0) as *const T).as_ref() }
    }

    /// The image and the bytes of the texel that a store or an atomic names.
    fn texel(&self) -> Option<(&Image, *mut [u8])> {
        let (texture, coordinates) = (self.handle::<Texture>(TexSrc::Texture)?, self.operand(TexSrc::Coord)?);
        let level = self.operand(TexSrc::Lod).map_or(0, |level| level.bits(0) as u32);
        Some((&texture.image, texture.texel([0, 1, 2].map(|axis| coordinates.int(axis)), level)?))
    }
}

/// Runs an instruction. A panic must not unwind into compiled code, so it fails the dispatch instead.
fn run<T>(
    invocation: &Invocation,
    op: &ImageOp,
    operands: *mut Operands,
    run: impl FnOnce(Call<'_>) -> Option<T>,
) -> Option<T> {
    catch_unwind(AssertUnwindSafe(|| run(Call { op, operands: operands.cast() }))).unwrap_or_else(|_| {
        // SAFETY: the flag belongs to the dispatch, which is still running.
        unsafe { &*invocation.has_failed }.store(true, Ordering::Relaxed);
        None
    })
}

/// Whether [`read`] can do this op.
pub fn can_read(op: TexOp) -> bool {
    use TexOp::*;
    matches!(op, Txl | Txd | Txf | TxfMs | Tg4 | Txs | QueryLevels | TextureSamples)
}

/// Samples, fetches or queries. Returns the address of the result's four components, which replace the operands.
pub unsafe extern "C" fn read(invocation: &Invocation, op: &ImageOp, operands: *mut Operands) -> *mut u8 {
    let result = run(invocation, op, operands, |call| {
        let sampler = call.handle(TexSrc::Sampler).copied().unwrap_or(Sampler::new(Filter::Nearest));
        call.handle::<Texture>(TexSrc::Texture)?.read(op.tex, &sampler, |role| call.operand(role))
    });
    // SAFETY: the operands are on the invocation's stack.
    unsafe { operands.cast::<[u64; 4]>().write(result.unwrap_or_default()) };
    operands.cast()
}

/// Stores the last operand to a texel. Returns null.
pub unsafe extern "C" fn write(invocation: &Invocation, op: &ImageOp, operands: *mut Operands) -> *mut u8 {
    run(invocation, op, operands, |call| {
        let (image, texel) = call.texel()?;
        // SAFETY: the texel lies in the image, and no other invocation may access it without synchronizing.
        image.encode(&call.at(op.shapes.len() - 1), op.tex.result_type(), unsafe { &mut *texel });
        Some(())
    });
    std::ptr::null_mut()
}

/// Returns the address of the texel for an atomic. Outside the image it is that of a zero which nothing else reads.
pub unsafe extern "C" fn locate(invocation: &Invocation, op: &ImageOp, operands: *mut Operands) -> *mut u8 {
    run(invocation, op, operands, |call| Some(call.texel()?.1.cast())).unwrap_or_else(|| {
        // SAFETY: the operands are on the invocation's stack.
        unsafe { operands.cast::<u64>().write(0) };
        operands.cast()
    })
}
