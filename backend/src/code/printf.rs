//! `debug_printf`. The IR's arguments have no types, so the format string supplies them.

use nir::{BaseType, Intrinsic, IntrinsicOp as I, index};
use spirv::Op;

use super::Emitter;
use super::intrinsics::Case;
use crate::Result;
use crate::declare::{float, uint};

pub(super) fn select(op: I) -> Option<Case> {
    match op {
        I::DEBUG_PRINTF => Some(Case::Effect(|e, it| e.debug_printf(it))),
        _ => None,
    }
}

impl Emitter<'_, '_> {
    fn debug_printf(&mut self, intrinsic: Intrinsic<'_>) -> Result<()> {
        let format = intrinsic.get(index::Format).unwrap_or(nir::Name::NONE);
        self.decls.module.require_extension("SPV_KHR_non_semantic_info");
        let set = self.decls.module.import("NonSemantic.DebugPrintf");
        let mut operands =
            vec![set, spirv::NonsemanticDebugprintfOp::DebugPrintf as u32, self.decls.string(format)];
        let read = || conversion_letters(self.shader.text(format)).collect();
        let letters = self.functions.formats.entry(format).or_insert_with(read).clone();
        for (position, argument) in intrinsic.srcs().enumerate() {
            let bit_size = self.body.shape(argument).bit_size();
            let base = match letters.get(position) {
                Some('d' | 'i') => BaseType::int(bit_size).unwrap_or(BaseType::Bool),
                Some('a' | 'e' | 'f' | 'g') => float(bit_size),
                _ => uint(bit_size),
            };
            self.decls.require_arithmetic(base);
            operands.push(self.get_any(argument, base)?);
        }
        let void = self.void();
        self.op(Op::ExtInst, void, &operands);
        Ok(())
    }
}

/// The lower-case letter that ends each conversion of a format, as `f` does `%1.2v3lf`.
fn conversion_letters(format: &str) -> impl Iterator<Item = char> {
    let mut rest = format.chars().map(|letter| letter.to_ascii_lowercase());
    let conversions = std::iter::from_fn(move || {
        rest.find(|&letter| letter == '%')?;
        rest.find(|&letter| "%diouxpaefg".contains(letter))
    });
    conversions.filter(|&letter| letter != '%')
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_format_gives_the_types_of_its_arguments() {
        let letters: String = super::conversion_letters("100%% of %1.2v3lF, %lu and %d").collect();
        assert_eq!(letters, "fud");
    }
}
