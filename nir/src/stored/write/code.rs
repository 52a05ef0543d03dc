//! Writes a function's instructions, in the order of its list. A source is the distance back to its definition.

use super::Writer;
use crate::code::Exactness;
use crate::index::{self, Index, Kind};
use crate::order::positions;
use crate::stored::format::Tag;
use crate::{
    Alu, AluFlags, Body, Deref, DerefKind, Instr, InstrKind, Intrinsic, Location, Marker, Name, Phi, Tex,
    Type, Value,
};

/// The instruction that is being written.
#[derive(Clone, Copy)]
struct At<'a> {
    body: &'a Body,
    positions: &'a [u32],
    instr: Instr,
}

impl At<'_> {
    /// How far back an instruction lies. What lies ahead, as the back edge of a phi does, is negative.
    fn offset(self, other: Instr) -> i64 {
        i64::from(self.positions[self.instr.index()]) - i64::from(self.positions[other.index()])
    }

    fn distance(self, source: Value) -> u64 {
        self.offset(source.instr()) as u64
    }

    /// An offset with its sign in the lowest bit.
    fn zigzag(self, other: Instr) -> u64 {
        let offset = self.offset(other);
        (offset << 1 ^ offset >> 63) as u64
    }
}

impl Writer<'_> {
    pub(super) fn code(&mut self, body: &Body) {
        let positions = &positions(body);
        let (mut flags, mut location) = ((AluFlags::empty(), false), Location::default());
        self.put(body.instrs().count());
        for instr in body.instrs() {
            if self.options.locations && body.has_locations() {
                self.location(body.location(instr).unwrap_or_default(), &mut location);
            }
            if body.as_alu(instr).is_some() || body.as_intrinsic(instr).is_some_and(Intrinsic::is_arithmetic)
            {
                let own = (body.flags(instr), body.exactness(instr) == Exactness::Provisional);
                if std::mem::replace(&mut flags, own) != own {
                    self.put((Tag::Flags, own));
                }
            }
            self.instr(At { body, positions, instr });
        }
    }

    fn location(&mut self, new: Location, current: &mut Location) {
        let old = std::mem::replace(current, new);
        let is_same_file =
            || old.file == new.file || self.shader.text(old.file) == self.shader.text(new.file);
        if old.with_file(new.file) != new || !is_same_file() {
            self.put(Tag::Location);
            self.text(new.file);
            self.put([new.line, new.column, new.input_offset]);
        }
    }

    fn sources(&mut self, at: At<'_>) {
        at.body.sources(at.instr).for_each(|source| self.put(at.distance(source)));
    }

    fn instr(&mut self, at: At<'_>) {
        let At { body, instr, .. } = at;
        match body.kind(instr) {
            InstrKind::Marker(marker) => {
                self.put((Tag::Marker, marker));
                self.sources(at);
                if matches!(marker, Marker::If | Marker::Loop) {
                    self.put(body.hint(instr));
                }
            }
            InstrKind::Const(constant) => {
                self.put(Tag::Constant);
                self.literal(constant.literal());
            }
            InstrKind::Undef => {
                self.put(Tag::Undef);
                self.shape(body.at(instr).shape());
            }
            InstrKind::Param(position) => self.put((Tag::Param, position)),
            InstrKind::Alu(alu) => self.alu(at, alu),
            InstrKind::Deref(deref) => self.deref(at, deref),
            InstrKind::Intrinsic(intrinsic) => self.intrinsic(at, intrinsic),
            InstrKind::Tex => self.tex(at, &body.as_tex(instr).expect("a valid texture operation decodes")),
            InstrKind::Phi(phi) => self.phi(at, phi),
            InstrKind::Call(call) => {
                self.put((Tag::Call, call.callee().0));
                self.sources(at);
            }
            InstrKind::Jump(jump) => self.put((Tag::Jump, jump)),
            InstrKind::Removed => unreachable!("it is in the list"),
        }
    }

    fn alu(&mut self, at: At<'_>, alu: Alu<'_>) {
        let read = alu.src_components(0);
        let has_swizzles = alu.srcs().any(|src| !src.swizzle.is_identity(read));
        self.put((if has_swizzles { Tag::SwizzledAlu } else { Tag::Alu }, alu.op()));
        self.shape(alu.shape());
        for src in alu.srcs() {
            self.put(at.distance(src.value));
            if has_swizzles {
                self.put(
                    (0..read)
                        .rev()
                        .fold(0, |nibbles, position| nibbles << 4 | u64::from(src.swizzle.get(position))),
                );
            }
        }
    }

    /// Only a cast states its shape. That of the others follows from their sources.
    fn deref(&mut self, at: At<'_>, deref: Deref) {
        match deref.kind {
            DerefKind::Var(id) => self.put((Tag::DerefVar, self.variable_number(id))),
            DerefKind::Array(..) => self.put(Tag::DerefArray),
            DerefKind::Struct(_, member) => self.put((Tag::DerefStruct, member)),
            DerefKind::PtrAsArray(.., stride) => self.put((Tag::DerefPtrAsArray, stride)),
            DerefKind::Cast(_) => {
                self.put((Tag::DerefCast, deref.mode));
                self.ty(deref.ty);
            }
            DerefKind::Select(..) => self.put(Tag::DerefSelect),
        }
        self.sources(at);
    }

    fn intrinsic(&mut self, at: At<'_>, intrinsic: Intrinsic<'_>) {
        let op = intrinsic.op();
        match op.custom_index() {
            Some(row) => self.put((Tag::DeclaredIntrinsic, row)),
            None => self.put((Tag::Intrinsic, op)),
        }
        self.shape(intrinsic.shape());
        self.put(intrinsic.srcs().len());
        self.sources(at);
        let kinds = self.shader.intrinsic_info(op).into_iter().flat_map(|info| info.indices());
        for (kind, word) in kinds.zip(intrinsic.index_words()) {
            match kind {
                Kind::Type => self.ty(Type(word)),
                Kind::Format => self.text(Name(word)),
                Kind::Image => self.put(index::Image::from_word(word).expect("a valid index decodes")),
                _ => self.put(word),
            }
        }
        intrinsic.resource_type().into_iter().for_each(|resource_type| self.put(resource_type));
    }

    fn tex(&mut self, at: At<'_>, tex: &Tex) {
        self.put((Tag::Tex, tex.op()));
        self.shape(at.body.at(at.instr).shape());
        self.put(((tex.image(), tex.result_type()), (tex.flags(), tex.component())));
        self.put(tex.srcs().count());
        tex.srcs().for_each(|(role, source)| self.put((role, at.distance(source))));
    }

    fn phi(&mut self, at: At<'_>, phi: Phi<'_>) {
        let mut incoming = Vec::from_iter(phi.incoming());
        incoming.sort_unstable_by_key(|&(edge, _)| at.positions[edge.index()]);
        self.put(Tag::Phi);
        self.shape(at.body.at(at.instr).shape());
        self.list(incoming, |w, (edge, value)| w.put([at.zigzag(edge), at.zigzag(value.instr())]));
    }
}
