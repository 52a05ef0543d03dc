//! Reads a function's instructions.
//!
//! Each is appended as it comes, so its handle is its position. A reference then needs no table, and a phi can name what
//! is still to come.

use super::Reader;
use crate::code::{Exactness, NewInstr};
use crate::index::{self, Index, Kind};
use crate::stored::bytes::Result;
use crate::stored::format::Tag;
use crate::{
    AluFlags, AluOp, AluSrc, Builder, DerefKind, FunctionId, Instr, IntrinsicOp, Location, Marker, Shader,
    Shape, Swizzle, Tex, Value,
};

struct Code<'r, 'a, 's> {
    r: &'r mut Reader<'a>,
    b: Builder<'s>,
    /// The handle after the function's last.
    end: usize,
    /// The first and the latest marker of each open if and loop.
    open: Vec<(Instr, Marker)>,
    is_provisional: bool,
    /// Scratch space for the operands of one instruction.
    values: Vec<Value>,
    words: Vec<u32>,
}

impl Reader<'_> {
    pub(super) fn code(&mut self, shader: &mut Shader, function: FunctionId) -> Result {
        let end = Instr::FIRST.index() + self.input.count()?;
        shader.functions[function.index()].body.preallocate(end);
        let (b, open, values, words) = (shader.builder(function), vec![], vec![], vec![]);
        let mut code = Code { r: self, b, end, open, is_provisional: false, values, words };
        while code.b.bound() < end {
            code.item()?;
        }
        if code.open.is_empty() {
            Ok(())
        } else {
            Err(code.r.input.damaged("an if or a loop is never closed"))
        }
    }
}

impl Code<'_, '_, '_> {
    #[inline]
    fn source(&mut self) -> Result<Value> {
        let next = self.b.bound() as u64;
        let earlier =
            |distance| next.checked_sub(distance).filter(|at| (Instr::FIRST.0.into()..next).contains(at));
        self.r.input.converted(|distance| Some(Value(earlier(distance)? as u32)))
    }

    /// An edge or a value of a phi, which may lie ahead.
    fn anywhere(&mut self) -> Result<Instr> {
        let (next, range) = (self.b.bound() as i64, Instr::FIRST.0.into()..self.end as i64);
        let at = |zigzag: u64| next.checked_sub((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64));
        self.r.input.converted(|zigzag| Some(Instr(at(zigzag).filter(|at| range.contains(at))? as u32)))
    }

    fn read_values(&mut self, count: usize) -> Result {
        self.values.clear();
        for _ in 0..count {
            let value = self.source()?;
            self.values.push(value);
        }
        Ok(())
    }

    #[inline]
    fn item(&mut self) -> Result {
        let input = &mut self.r.input;
        match input.get()? {
            Tag::Flags => (self.b.alu_flags, self.is_provisional) = (input.get()?, input.get()?),
            Tag::Location => {
                let (file, [line, column, input_offset]) = (self.r.text(self.b.shader)?, self.r.input.get()?);
                self.b.set_location(Location { file, line, column, input_offset });
            }
            Tag::Constant => self.constant()?,
            Tag::Undef => _ = self.b.undef(self.r.shape()?),
            Tag::Param => _ = self.b.param(input.get()?),
            Tag::Alu => self.alu(false)?,
            Tag::SwizzledAlu => self.alu(true)?,
            Tag::Intrinsic => input.get().and_then(|op| self.intrinsic(op))?,
            Tag::DeclaredIntrinsic => {
                let declared =
                    |row: u64| Some(self.b.shader.declared_intrinsics().nth(row.try_into().ok()?)?.0);
                input.converted(declared).and_then(|op| self.intrinsic(op))?;
            }
            Tag::Tex => self.tex()?,
            Tag::Phi => self.phi()?,
            Tag::Call => {
                let callee = self.r.function(self.b.shader)?;
                self.read_values(self.b.shader.function(callee).params.len())?;
                self.b.call(callee, &self.values);
            }
            Tag::Jump => _ = self.b.jump(input.get()?),
            Tag::Marker => self.marker()?,
            deref => _ = self.deref(deref)?,
        }
        Ok(())
    }

    fn constant(&mut self) -> Result {
        match self.r.shape()? {
            shape if shape.components() == 1 => self.b.imm(self.r.input.number()?, shape.bit_size()),
            shape => self.b.constant(&self.r.literal(shape)?),
        };
        Ok(())
    }

    fn deref(&mut self, tag: Tag) -> Result<Value> {
        Ok(match tag {
            Tag::DerefVar => {
                let id = self.r.variable_reference(self.b.shader)?;
                self.b.deref_var(id)
            }
            Tag::DerefArray => {
                let (parent, index) = (self.source()?, self.source()?);
                self.b.deref_array(parent, index)
            }
            Tag::DerefStruct => {
                let (member, parent) = (self.r.input.get()?, self.source()?);
                self.b.deref_struct(parent, member)
            }
            Tag::DerefPtrAsArray => {
                let (stride, parent, index) = (self.r.input.get()?, self.source()?, self.source()?);
                self.b.deref_ptr_as_array(parent, index, stride)
            }
            Tag::DerefCast => {
                let (mode, ty, source) = (self.r.input.get()?, self.r.ty()?, self.source()?);
                self.b.deref_cast(source, mode, ty)
            }
            _ => {
                let (condition, then, otherwise) = (self.source()?, self.source()?, self.source()?);
                self.b.insert_value(NewInstr::deref(
                    self.b.shape(then),
                    DerefKind::Select(condition, then, otherwise),
                ))
            }
        })
    }

    #[inline]
    fn alu(&mut self, has_swizzles: bool) -> Result {
        let (op, shape): (AluOp, _) = (self.r.input.get()?, self.r.shape()?);
        let value = match op.sources().len() {
            1 => self.short_alu::<1>(op, shape, has_swizzles)?,
            2 => self.short_alu::<2>(op, shape, has_swizzles)?,
            3 => self.short_alu::<3>(op, shape, has_swizzles)?,
            count => {
                let mut srcs = [AluSrc::from(Value(0)); Shape::MAX_COMPONENTS as usize];
                self.read_operands(&mut srcs[..count], op.source_components(0, shape), has_swizzles)?;
                self.b.alu_with(op, shape, &srcs[..count])
            }
        };
        self.note_exactness(value.instr());
        Ok(())
    }

    /// Most ops have few operands, and a fixed number of them is quicker to encode.
    #[inline]
    fn short_alu<const N: usize>(&mut self, op: AluOp, shape: Shape, has_swizzles: bool) -> Result<Value> {
        let (mut srcs, read) = ([AluSrc::from(Value(0)); N], op.source_components(0, shape));
        self.read_operands(&mut srcs, read, has_swizzles)?;
        if !has_swizzles {
            return Ok(self.b.alu_unswizzled(op, shape, read, srcs.map(|src| src.value)));
        }
        let new = self.b.body.encode_fixed_alu(op, self.b.alu_flags, shape, read, srcs);
        Ok(self.b.insert_value(new))
    }

    /// `read` is the number of positions in each swizzle.
    #[inline(always)]
    fn read_operands(&mut self, srcs: &mut [AluSrc], read: u8, has_swizzles: bool) -> Result {
        for src in srcs {
            src.value = self.source()?;
            if has_swizzles {
                src.swizzle = Swizzle::from_nibbles(self.r.input.number()?).first(read);
            }
        }
        Ok(())
    }

    #[inline]
    fn note_exactness(&mut self, instr: Instr) {
        if self.is_provisional && self.b.flags(instr).contains(AluFlags::EXACT) {
            self.b.body.set_exactness(instr, Exactness::Provisional);
        }
    }

    fn intrinsic(&mut self, op: IntrinsicOp) -> Result {
        let (shape, count) = (self.r.shape()?, self.r.input.count()?);
        self.read_values(count)?;
        self.words.clear();
        while let Some(&kind) =
            self.b.shader.intrinsic_info(op).and_then(|info| info.indices.get(self.words.len()))
        {
            self.words.push(match kind {
                Kind::Type => self.r.ty()?.0,
                Kind::Format => self.r.text(self.b.shader)?.0,
                Kind::Image => index::Image::to_word(self.r.input.get()?),
                _ => self.r.input.get()?,
            });
        }
        let instr = match (op, &self.values[..], &self.words[..]) {
            (IntrinsicOp::LOAD_DEREF, &[pointer], &[access, alignment]) => {
                self.b.fixed_intrinsic(op, shape, [pointer], [access, alignment])
            }
            (_, values, words) => self.b.intrinsic(op, shape, values, words),
        };
        self.note_exactness(instr);
        if op == IntrinsicOp::RESOURCE_INDEX && !self.b.set_resource_type(Value(instr.0), self.r.input.get()?)
        {
            return Err(self.r.input.damaged("a resource type does not fit its descriptor type"));
        }
        Ok(())
    }

    fn tex(&mut self) -> Result {
        let (op, shape) = (self.r.input.get()?, self.r.shape()?);
        let mut tex = Tex::new(op, self.r.input.get()?, self.r.input.get()?);
        tex.set_flags(self.r.input.get()?);
        tex.set_component(self.r.input.get()?);
        for _ in 0..self.r.input.count()? {
            tex.set_src(self.r.input.get()?, self.source()?);
        }
        self.b.tex(shape, &tex);
        Ok(())
    }

    fn phi(&mut self) -> Result {
        let shape = self.r.shape()?;
        let incoming = (0..self.r.input.count()?).map(|_| Ok((self.anywhere()?, Value(self.anywhere()?.0))));
        let incoming = incoming.collect::<Result<Vec<_>>>()?;
        let new = self.b.body.encode_phi(shape, &incoming);
        self.b.insert(new);
        Ok(())
    }

    fn marker(&mut self) -> Result {
        use Marker::{Continuing, Else, EndIf, EndLoop, If, Loop};
        let marker = self.r.input.get()?;
        if let If | Loop = marker {
            let condition = (marker == If).then(|| self.source()).transpose()?;
            let opening = self.b.body.append_opening(condition);
            self.b.set_hint(opening, self.r.input.get()?);
            self.open.push((opening, marker));
            return Ok(());
        }
        match (self.open.pop(), marker) {
            (Some((opening, If)), Else) | (Some((opening, Loop)), Continuing) => {
                self.b.body.append_later_marker(marker, opening);
                self.open.push((opening, marker));
            }
            (Some((opening, Else)), EndIf) | (Some((opening, Loop | Continuing)), EndLoop) => {
                self.b.body.append_later_marker(marker, opening);
            }
            _ => return Err(self.r.input.damaged("the markers do not nest")),
        }
        Ok(())
    }
}
