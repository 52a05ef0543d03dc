//! Reads the indices of an intrinsic: `(access=volatile, align=4)`.

use nir::index::{self, Index, Kind};
use nir::{
    Access, AluOp, AtomicOp, BaseType, BuiltIn, DescriptorType, IntrinsicInfo, MemorySemantics, Mode,
    MulAddFlags, Qualifiers, RayQueryValue, Scope, Shape, Slot, Value,
};

use super::Parsed;
use super::function::FunctionParser;
use super::scanner::Line;
use super::types::image_of_access;

impl<'t> FunctionParser<'_, 't> {
    /// The word of each index in the intrinsic's row. An index that the text leaves out is 0.
    pub fn indices(
        &mut self,
        line: &mut Line<'t>,
        info: &IntrinsicInfo,
        sources: &[Value],
    ) -> Parsed<Vec<u32>> {
        let mut words = vec![0; info.indices().len()];
        let mut ahead = *line;
        if !(ahead.eat("(") && ahead.eat_word_as(Some).is_some() && ahead.eat("=")) {
            return Ok(words);
        }
        let handle = sources.first().map_or(Shape::NONE, |&first| self.b.shape(first));
        line.expect("(")?;
        line.list(")", |line| {
            let name = line.word("the name of an index")?;
            let found = info.indices().enumerate().find(|(_, kind)| kind.name() == name);
            let (position, kind) =
                found.ok_or_else(|| line.error(format!("{} has no index `{name}`", info.name())))?;
            line.expect("=")?;
            words[position] = self.index_word(line, kind, handle)?;
            Ok(())
        })?;
        Ok(words)
    }

    /// Reads the value of one index. `handle` is the shape of the intrinsic's first source.
    fn index_word(&mut self, line: &mut Line<'t>, kind: Kind, handle: Shape) -> Parsed<u32> {
        Ok(match kind {
            Kind::Access | Kind::SourceAccess => line.flags(Access::all().iter_names())?.bits(),
            Kind::Semantics => line.flags(MemorySemantics::all().iter_names())?.bits(),
            Kind::MulAdd => line.flags(MulAddFlags::all().iter_names())?.bits(),
            Kind::Qualifiers => line.flags(Qualifiers::all().iter_names())?.bits(),
            Kind::Flag => line.one_of("`true` or `false`", [false, true])?.into(),
            Kind::ExecutionScope | Kind::MemoryScope => line.one_of("a scope", Scope::all())?.number(),
            Kind::DestType | Kind::SourceType => line.one_of("a scalar type", BaseType::all())?.number(),
            Kind::Mode => line.one_of("a mode", Mode::all())?.number(),
            Kind::BuiltIn => line.one_of("a built-in", BuiltIn::all())?.number(),
            Kind::AtomicOp => line.one_of("an atomic op", AtomicOp::all())?.number(),
            Kind::AluOp => line.one_of("an ALU op", AluOp::all())?.number(),
            Kind::RayQueryValue => line.one_of("a value of a ray query", RayQueryValue::all())?.number(),
            Kind::HitObjectValue => {
                line.one_of("a value of a hit object", nir::HitObjectValue::all())?.number()
            }
            Kind::BlockMatch => line.one_of("a block match", nir::BlockMatch::all())?.number(),
            Kind::DescriptorType => line.one_of("a descriptor type", DescriptorType::all())?.number(),
            Kind::Slot => index::Slot::to_word(slot(line)?),
            Kind::Type => index::Type::to_word(self.types().ty(line)?),
            Kind::Image => index::Image::to_word(image_of_access(self.b.shader(), line, handle)?),
            Kind::Format if line.starts_with("\"") => {
                index::Format::to_word(self.b.shader_mut().add_text(&line.quoted()?))
            }
            Kind::Format => index::Format::to_word(self.symbols.texts.find(line, "text")?),
            _ => line.integer()?,
        })
    }
}

/// Reads `location3`, `location3.1` or the name of a built-in.
fn slot(line: &mut Line<'_>) -> Parsed<Slot> {
    let location = line.eat_word_as(|word| {
        let number = word.strip_prefix("location")?;
        match number.strip_suffix(".1") {
            Some(number) => number.parse().ok().map(Slot::SecondSource),
            None => number.parse().ok().map(Slot::Location),
        }
    });
    location.map_or_else(|| line.one_of("a slot", BuiltIn::all()).map(Slot::BuiltIn), Ok)
}
