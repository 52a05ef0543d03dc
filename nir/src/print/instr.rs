//! Prints one instruction on one line, for a listing or for a validation error.

use std::fmt::{self, Display, Formatter, Write};

use super::code::Code;
use super::constants::{guess, literal};
use super::names::{cut, short_text, word};
use super::types::accessed_image;
use super::{join, show};
use crate::index::{self, Index, Kind};
use crate::{
    Alu, AluProperties, AluSrc, Deref, DerefKind, Instr, InstrKind, Intrinsic, Marker, Name, Shape, Tex,
    TexOp, TexSrc, Value,
};

/// The width of the column of shapes.
const SHAPE_WIDTH: usize = 6;

impl Code<'_> {
    /// `32x4 %7 = fadd %5, %6`, without padding.
    pub(crate) fn line(&self, instr: Instr) -> impl Display {
        show(move |f| {
            if let Some(value) = self.body.result(instr) {
                write!(f, "{} {} = ", shape_name(self.body.shape(value)), self.name(value))?;
            }
            self.write_operation(f, instr)
        })
    }

    /// The line, padded so that the operations of a listing start in one column.
    pub(super) fn aligned_line(&self, instr: Instr) -> impl Display {
        let name_width = self.digits + 1;
        show(move |f| {
            match self.body.result(instr) {
                Some(value) => {
                    let (shape, name) = (shape_name(self.body.shape(value)), self.name(value).to_string());
                    write!(f, "{shape:SHAPE_WIDTH$}{name:>name_width$} = ")?;
                }
                None => write!(f, "{:1$}", "", SHAPE_WIDTH + name_width + 3)?,
            }
            self.write_operation(f, instr)
        })
    }

    fn name(&self, value: Value) -> impl Display {
        show(move |f| match self.number(value) {
            Some(number) => write!(f, "%{number}"),
            None => f.write_str("%?"),
        })
    }

    /// A value's name, and after it the value if it is a scalar constant.
    fn source(&self, value: Value) -> impl Display {
        show(move |f| write!(f, "{}{}", self.name(value), self.hint(value)))
    }

    fn hint(&self, value: Value) -> impl Display {
        show(move |f| match self.body.as_const(value).map(|constant| constant.literal()) {
            Some(constant) if constant.shape().components() == 1 => write!(f, " ({})", guess(constant, 0)),
            _ => Ok(()),
        })
    }

    fn write_operation(&self, f: &mut Formatter<'_>, instr: Instr) -> fmt::Result {
        let sources = show(|f| join(f, ", ", self.body.sources(instr).map(|value| self.source(value))));
        match self.body.kind(instr) {
            InstrKind::Marker(Marker::If) => {
                write!(f, "if {sources}{}", self.body.hint(instr).suffix("flatten"))
            }
            InstrKind::Marker(Marker::Loop) => write!(f, "loop{}", self.body.hint(instr).suffix("unroll")),
            InstrKind::Marker(marker) => write!(f, "{marker}"),
            InstrKind::Const(constant) => write!(f, "load_const {}", literal(constant.literal())),
            InstrKind::Undef => f.write_str("undefined"),
            InstrKind::Param(position) => write!(f, "load_param {position}"),
            InstrKind::Alu(alu) => self.write_alu(f, alu),
            InstrKind::Deref(deref) => self.write_deref(f, deref),
            InstrKind::Intrinsic(intrinsic) => self.write_intrinsic(f, intrinsic, &sources),
            InstrKind::Tex => self.body.as_tex(instr).map_or(Ok(()), |tex| self.write_tex(f, &tex)),
            InstrKind::Phi(phi) => {
                let arm = |(edge, value)| {
                    show(move |f| write!(f, "{}: {}", self.block_name(edge), self.source(value)))
                };
                let mut incoming = Vec::from_iter(phi.incoming());
                incoming.sort_by_key(|&(edge, _)| self.block_of(edge));
                write!(f, "phi {}", show(|f| join(f, ", ", incoming.iter().copied().map(arm))))
            }
            InstrKind::Call(call) => {
                write!(f, "call {} ({sources})", self.printer.function_label(call.callee()))
            }
            InstrKind::Jump(jump) => write!(f, "{jump}"),
            InstrKind::Removed => f.write_str("invalid"),
        }?;
        // Only a pointer has a mode. Its mode and type are too long for the column of shapes.
        let shape = self.body.result(instr).map_or(Shape::NONE, |value| self.body.shape(value));
        shape.mode().map_or(Ok(()), |mode| write!(f, " ({mode} {})", self.printer.type_name(shape.pointee())))
    }

    fn write_alu(&self, f: &mut Formatter<'_>, alu: Alu<'_>) -> fmt::Result {
        match alu.op().name() {
            name if alu.op().properties().contains(AluProperties::CONVERSION) => {
                // The bit size goes before a rounding mode: `f2f16_rtz`.
                let (stem, suffix) = name.split_at(name.find('_').unwrap_or(name.len()));
                write!(f, "{stem}{}{suffix} ", alu.shape().bit_size())?;
            }
            name => write!(f, "{name} ")?,
        }
        let operands =
            alu.srcs().enumerate().map(|(position, src)| self.alu_src(src, alu.src_components(position)));
        join(f, ", ", operands)?;
        if !alu.flags().is_empty() {
            write!(f, " ({})", alu.flags())?;
        }
        Ok(())
    }

    /// An operand of which `read` components are read. The swizzle is left out if that is the whole value, in order.
    fn alu_src(&self, src: AluSrc, read: u8) -> impl Display {
        show(move |f| {
            write!(f, "{}", self.name(src.value))?;
            let present = self.source_shape(src.value).components();
            if present != read || !src.swizzle.is_identity(read) {
                let positions = (0..read).map(|at| src.swizzle.get(at));
                let is_short = present <= 4 && positions.clone().all(|component| component < 4);
                let letters: &[u8] = if is_short { b"xyzw" } else { b"abcdefghijklmnop" };
                f.write_char('.')?;
                for at in positions {
                    f.write_char(letters[usize::from(at)].into())?;
                }
            }
            write!(f, "{}", self.hint(src.value))
        })
    }

    fn write_deref(&self, f: &mut Formatter<'_>, deref: Deref) -> fmt::Result {
        match deref.kind {
            DerefKind::Var(variable) => write!(f, "deref_var &{}", self.printer.variable_label(variable)),
            DerefKind::Array(parent, index) => {
                write!(f, "deref_array &(*{})[{}]", self.name(parent), self.index(index))
            }
            DerefKind::Struct(parent, member) => {
                let ty = self.source_shape(parent).pointee();
                write!(f, "deref_struct &{}->{}", self.name(parent), self.printer.member_label(ty, member))
            }
            DerefKind::PtrAsArray(parent, index, stride) => {
                write!(
                    f,
                    "deref_ptr_as_array &{}[{}] (stride={stride})",
                    self.name(parent),
                    self.index(index)
                )
            }
            DerefKind::Cast(source) => write!(f, "deref_cast {}", self.source(source)),
            DerefKind::Select(condition, then, otherwise) => {
                f.write_str("deref_select ")?;
                join(f, ", ", [condition, then, otherwise].map(|value| self.source(value)))
            }
        }
    }

    /// An array index: the integer if it is constant, and else the name.
    fn index(&self, index: Value) -> impl Display {
        show(move |f| match self.body.as_const(index) {
            Some(constant) => write!(f, "{}", constant.literal().int(0)),
            None => write!(f, "{}", self.name(index)),
        })
    }

    fn write_intrinsic(
        &self,
        f: &mut Formatter<'_>,
        intrinsic: Intrinsic<'_>,
        sources: &dyn Display,
    ) -> fmt::Result {
        let shader = self.printer.shader;
        let Some(info) = shader.intrinsic_info(intrinsic.op()) else { return write!(f, "@? ({sources})") };
        write!(f, "@{} ({sources})", word(cut(info.name())))?;
        let is_left_out_if_zero = |kind| {
            matches!(kind, Kind::Access | Kind::SourceAccess | Kind::Alignment | Kind::SourceAlignment)
        };
        let indices = info
            .indices()
            .zip(intrinsic.index_words())
            .filter(|&(kind, word)| word != 0 || !is_left_out_if_zero(kind));
        let index = |(kind, word)| show(move |f| self.write_index(f, intrinsic, kind, word));
        if indices.clone().next().is_some() {
            write!(f, " ({})", show(|f| join(f, ", ", indices.clone().map(index))))?;
        }
        if !intrinsic.flags().is_empty() {
            write!(f, " ({})", intrinsic.flags())?;
        }
        let implied = intrinsic.get(index::DescriptorType).map(crate::ResourceType::implied_by);
        match intrinsic.resource_type() {
            Some(stated) if Some(stated) != implied => write!(f, ", {stated}"),
            _ => Ok(()),
        }
    }

    /// Writes `name=value`. The values that refer to the shader's tables are spelled here, and the others by their kind.
    fn write_index(
        &self,
        f: &mut Formatter<'_>,
        intrinsic: Intrinsic<'_>,
        kind: Kind,
        word: u32,
    ) -> fmt::Result {
        let shader = self.printer.shader;
        write!(f, "{kind}=")?;
        match (kind, index::Image::from_word(word)) {
            (Kind::Format, _) => match self.printer.long_texts.get(&Name(word)) {
                Some(number) => write!(f, "text#{number}"),
                None => write!(f, "{:?}", short_text(shader, Name(word))),
            },
            (Kind::Type, _) => write!(f, "{}", self.printer.type_name(crate::Type(word))),
            (Kind::Image, Some(image)) => {
                let handle = intrinsic.srcs().next().map_or(Shape::NONE, |first| self.source_shape(first));
                write!(f, "{}", accessed_image(shader, "image", image, handle))
            }
            _ => kind.show(word, f),
        }
    }

    fn write_tex(&self, f: &mut Formatter<'_>, tex: &Tex) -> fmt::Result {
        write!(f, "({}){} ", tex.result_type(), tex.op())?;
        for (role, value) in tex.srcs() {
            write!(f, "{} ({role}), ", self.source(value))?;
        }
        if tex.op() == TexOp::Tg4 {
            write!(f, "{} (gather_component), ", tex.component())?;
        }
        let handle = tex.src(TexSrc::Texture).map_or(Shape::NONE, |texture| self.source_shape(texture));
        write!(f, "{}", accessed_image(self.printer.shader, "texture", tex.image(), handle))?;
        if !tex.flags().is_empty() {
            write!(f, ", {}", tex.flags())?;
        }
        Ok(())
    }
}

/// The entry in the column of shapes. A pointer's mode and type come at the end of its line.
fn shape_name(shape: Shape) -> String {
    if shape.is_pointer() { "ptr".into() } else { shape.to_string() }
}
