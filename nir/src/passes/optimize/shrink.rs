//! Removing the components of vectors that nothing reads, like `nir_opt_shrink_vectors`.
//!
//! A backward walk carries the mask of the components that are read from each use to its sources, and a worklist takes
//! it around loops. Arithmetic of which nothing is read reads nothing, so a chain of any length shrinks at once.
//! Arithmetic and phis then keep only those. A load or a sample loses its last components. The old value becomes a `mov`
//! of the new one, which copy propagation folds into its uses.

use crate::analysis::MemoryAccess;
use crate::code::Class;
use crate::{
    Access, AluOp, AluSrc, Body, Builder, Cursor, Instr, IntrinsicFamily, IntrinsicOp, Shape, Swizzle,
    TexFlags, Value,
};

/// What a run shrinks.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::passes) enum Steps {
    Vectors,
    Samples,
}

/// A bit for each component.
type Mask = u16;

fn all_of(shape: Shape) -> Mask {
    ((1_u32 << shape.components()) - 1) as Mask
}

fn positions(mask: Mask) -> impl Iterator<Item = u8> + Clone {
    (0..(Mask::BITS - mask.leading_zeros()) as u8).filter(move |at| mask >> at & 1 != 0)
}

pub(in crate::passes) fn run(b: &mut Builder<'_>, steps: Steps) -> bool {
    let masks = read_masks(b);
    let is_partly_read = |body: &Body, instr: Instr| {
        let shape = body.at(instr).shape();
        shape.components() > 1
            && masks
                .get(instr.index())
                .is_some_and(|&mask| mask != 0 && mask & all_of(shape) != all_of(shape))
    };
    b.for_each_wanted(is_partly_read, |b, instr| {
        let (value, mask) = (Value(instr.0), masks[instr.index()]);
        match (steps, b.at(instr).class()) {
            (Steps::Vectors, Class::Alu) => shrink_alu(b, value, mask),
            (Steps::Vectors, Class::Phi) => shrink_phi(b, value, mask),
            (Steps::Vectors, Class::Intrinsic) => is_load_of_first(b, instr) && cut_off(b, value, mask),
            (Steps::Samples, Class::Tex) => {
                b.as_tex(instr)
                    .is_some_and(|tex| tex.gives_texel() && !tex.flags().contains(TexFlags::SPARSE))
                    && cut_off(b, value, mask)
            }
            _ => false,
        }
    })
}

/// For each value, the components that are read.
pub(in crate::passes) fn read_masks(body: &Body) -> Vec<Mask> {
    let (mut masks, mut pending) = (vec![0; body.bound()], Vec::new());
    for (instr, this) in body.reversed().filter(|(_, this)| this.has_sources()) {
        // The fast path takes scalar arithmetic.
        if let Some(alu) =
            this.alu().filter(|alu| alu.shape().components() == 1 && alu.op().is_per_component())
        {
            if masks[instr.index()] != 0 {
                alu.for_each_first_component(|source, component| masks[source.index()] |= 1 << component);
            }
            continue;
        }
        if !matches!(this.class(), Class::Alu | Class::Phi) {
            this.for_each_source(|source| masks[source.index()] = all_of(body.shape(source)) | 1);
            continue;
        }
        // Only a phi can read what the walk has passed.
        let is_phi = this.class() == Class::Phi;
        mark_reads(body, instr, &mut masks, |source| pending.extend(is_phi.then_some(source)));
    }
    while let Some(instr) = pending.pop() {
        mark_reads(body, instr, &mut masks, |source| pending.push(source));
    }
    masks
}

/// Adds what an instruction reads to the masks of its sources, and calls `on_growth` with each that gains a component.
#[inline]
fn mark_reads(body: &Body, instr: Instr, masks: &mut [Mask], mut on_growth: impl FnMut(Instr)) {
    let (this, own) = (body.at(instr), masks[instr.index()]);
    if own == 0 && matches!(this.class(), Class::Alu | Class::Phi) {
        return;
    }
    for (at, source) in body.sources(instr).enumerate() {
        let whole = all_of(body.shape(source));
        let read = match this.alu() {
            Some(alu) if whole > 1 || alu.op().is_vec() => {
                let read_positions = match alu.op() {
                    op if op.is_vec() => own >> at & 1,
                    op if op.is_per_component() => own,
                    _ => all_of(Shape::new(1, alu.src_components(at))),
                };
                let swizzle = alu.src(at).swizzle;
                positions(read_positions).fold(0, |read, position| read | 1 << swizzle.get(position))
            }
            None if this.class() == Class::Phi => own,
            _ => whole | 1,
        };
        if read & !masks[source.index()] != 0 {
            masks[source.index()] |= read;
            on_growth(source.instr());
        }
    }
}

/// Replaces a value with one that has only the components of the mask.
fn replace_by_narrow(b: &mut Builder<'_>, old: Value, narrow: Value, mask: Mask) -> bool {
    let kept_before = |at: u8| (mask & ((1_u32 << at) - 1) as Mask).count_ones() as u8;
    let spread = Swizzle::new(
        (0..Shape::MAX_COMPONENTS).map(|at| if mask >> at & 1 != 0 { kept_before(at) } else { 0 }),
    );
    let whole = b.alu_with(AluOp::MOV, b.shape(old), &[AluSrc::new(narrow, spread)]);
    b.replace(old, whole);
    true
}

fn shrink_alu(b: &mut Builder<'_>, value: Value, mask: Mask) -> bool {
    let Some(alu) = b.as_alu(value).filter(|alu| alu.op() != AluOp::MOV) else { return false };
    let (op, count, exactness) = (alu.op(), mask.count_ones() as u8, b.exactness(value.instr()));
    let narrow = if op.is_vec() {
        let parts: Vec<AluSrc> = positions(mask).map(|at| alu.src(at.into())).collect();
        b.vec_of(&parts)
    } else if op.is_per_component() {
        let kept = Swizzle::new(positions(mask));
        let srcs: Vec<AluSrc> =
            alu.srcs().map(|src| src.with_swizzle(src.swizzle.then(kept, count))).collect();
        let narrow = b.alu_with(op, alu.shape().with_components(count), &srcs);
        b.body.set_exactness(narrow.instr(), exactness);
        narrow
    } else {
        return false;
    };
    replace_by_narrow(b, value, narrow, mask)
}

fn shrink_phi(b: &mut Builder<'_>, phi: Value, mask: Mask) -> bool {
    let (count, kept) = (mask.count_ones() as u8, Swizzle::new(positions(mask)));
    let shape = b.shape(phi).with_components(count);
    let narrow = crate::passes::phis::map_incoming(b, phi, shape, |b, value| match b.is_undef(value) {
        true => b.undef(shape),
        false => b.swizzled(AluSrc::new(value, kept), count),
    });
    replace_by_narrow(b, phi, narrow, mask)
}

/// Whether an intrinsic gives as many first components as its result has.
fn is_load_of_first(body: &Body, instr: Instr) -> bool {
    let Some(load) = body.as_intrinsic(instr) else { return false };
    let keeps_size =
        |flags: Access| flags.is_observable() || flags.intersects(Access::BOUNDS_CHECKED | Access::WIDENED);
    match MemoryAccess::of(body, instr) {
        Some(access) => access.is_load() && !keeps_size(access.flags),
        // A pair of words may stand for one 64-bit input.
        None if load.op().family() == IntrinsicFamily::Io => {
            load.get(crate::index::DestType) != Some(crate::BaseType::Uint32)
        }
        None => load.op() == IntrinsicOp::IMAGE_DEREF_LOAD,
    }
}

fn cut_off(b: &mut Builder<'_>, value: Value, mask: Mask) -> bool {
    let narrow_shape = b.shape(value).with_components((Mask::BITS - mask.leading_zeros()) as u8);
    if narrow_shape == b.shape(value) {
        return false;
    }
    b.set_cursor(Cursor::Before(value.instr()));
    let narrow = Value(b.duplicate(value.instr()).0);
    b.set_shape(narrow, narrow_shape);
    replace_by_narrow(b, value, narrow, all_of(narrow_shape))
}
