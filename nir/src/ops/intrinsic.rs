//! Intrinsics: the operations that touch memory, the pipeline or other invocations.
//!
//! This module defines the columns of their table ([`IntrinsicInfo`]) and the macro that reads its rows. The rows are in
//! `intrinsics/`. A driver may declare further rows for one shader.

use std::borrow::Cow;
use std::sync::Arc;

use super::intrinsics::GROUPS;
use crate::index::Kind;
use crate::{IntrinsicFamily, Mode};

/// An intrinsic operation. Built-in ones are constants of this type, and their numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IntrinsicOp(pub(crate) u16);

/// The group of the intrinsics that a driver declares.
const CUSTOM_GROUP: u8 = u8::MAX;

impl IntrinsicOp {
    /// An op's high byte is its group, and its low byte is its row within the group.
    pub(crate) const fn new(group: u8, row: u8) -> Self {
        Self(u16::from_be_bytes([group, row]))
    }

    /// The op's position among the declared intrinsics, if it is one of them.
    pub(crate) fn custom_index(self) -> Option<usize> {
        let [group, row] = self.0.to_be_bytes();
        (group == CUSTOM_GROUP).then_some(row.into())
    }

    /// Every built-in intrinsic.
    pub fn all() -> impl Iterator<Item = Self> {
        let ops_of = |(group, rows): (u8, &&[IntrinsicInfo])| {
            (0..rows.len() as u8).map(move |row| Self::new(group, row))
        };
        (0..).zip(GROUPS).flat_map(ops_of)
    }

    /// The op's number.
    pub const fn number(self) -> u32 {
        self.0 as u32
    }

    /// The built-in op with this number. [`Shader::declared_intrinsics`](crate::Shader::declared_intrinsics) has the others.
    #[inline]
    pub fn from_number(number: u32) -> Option<Self> {
        Some(Self(number.try_into().ok()?)).filter(|op| op.info().is_some())
    }

    /// The row of a built-in intrinsic. [`Shader::intrinsic_info`](crate::Shader::intrinsic_info) also knows
    /// declared ones.
    #[inline]
    pub fn info(self) -> Option<&'static IntrinsicInfo> {
        let [group, row] = self.0.to_be_bytes();
        GROUPS.get(usize::from(group))?.get(usize::from(row))
    }

    /// The kind of operation. Match on this, not on ranges of ops, to cover those that a later release adds.
    ///
    /// ```
    /// use nir::{IntrinsicFamily, IntrinsicOp};
    /// assert_eq!(IntrinsicOp::SSBO_ATOMIC.family(), IntrinsicFamily::Atomic);
    /// ```
    #[inline]
    pub fn family(self) -> IntrinsicFamily {
        self.info().map_or(IntrinsicFamily::Declared, |info| info.family)
    }
}

/// The intrinsics that a driver has declared. Each [`Body`](crate::Body) shares its shader's list, because it needs
/// their rows to decode an instruction and has no reference to the shader.
#[derive(Clone, Debug, Default)]
pub(crate) struct DeclaredIntrinsics(Option<Arc<Vec<IntrinsicInfo>>>);

impl DeclaredIntrinsics {
    /// Adds a row and returns its op, or `None` if the group is full.
    pub(crate) fn declare(&mut self, info: IntrinsicInfo) -> Option<IntrinsicOp> {
        let rows = Arc::make_mut(self.0.get_or_insert_default());
        let op = IntrinsicOp::new(CUSTOM_GROUP, u8::try_from(rows.len()).ok()?);
        rows.push(info);
        Some(op)
    }

    /// The declared rows, with their ops.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (IntrinsicOp, &IntrinsicInfo)> + Clone {
        let rows = self.0.as_deref().map_or(&[][..], Vec::as_slice);
        rows.iter().enumerate().map(|(row, info)| (IntrinsicOp::new(CUSTOM_GROUP, row as u8), info))
    }

    /// The row of a built-in or a declared intrinsic.
    #[inline]
    pub(crate) fn info(&self, op: IntrinsicOp) -> Option<&IntrinsicInfo> {
        op.info().or_else(|| self.0.as_ref()?.get(op.custom_index()?))
    }
}

/// The shapes that an intrinsic's source or result may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand {
    /// Any value or deref.
    Any,
    /// Any deref.
    Pointer,
    /// A scalar or a vector with this bit size and this number of components. 0 leaves either open.
    Bits(u8, u8),
    /// A scalar or a vector of 8 bits or more, with this number of components. 0 leaves that open.
    Number(u8),
    /// The shape of the source at this position.
    Like(u8),
    /// The shape of what the source at this position points to.
    PointeeOf(u8),
    /// Any number of further values. Only the last source may be this.
    Rest,
}

/// Short names for the tables.
impl Operand {
    pub(crate) const BOOL: Self = Self::Bits(1, 1);
    pub(crate) const WORD: Self = Self::Bits(32, 1);
    pub(crate) const SCALAR: Self = Self::Number(1);
}

flags! {
    /// What passes may do with an intrinsic. One without flags is neither moved nor removed.
    pub struct Effects(u16): u32 {
        /// It can be removed if its result is unused and its access is not volatile.
        const CAN_ELIMINATE = 1;
        /// Its result depends only on its sources and indices, so equal instructions can be merged.
        const CAN_REORDER = 1 << 1;
        /// It depends on which invocations run it together, so it stays in its block.
        const CONVERGENT = 1 << 2;
        /// It reads the memory that its sources name.
        const READS_MEMORY = 1 << 3;
        /// It writes the memory that its sources name.
        const WRITES_MEMORY = 1 << 4;
        /// It may read and write any memory but locals, or orders accesses to it.
        const BARRIER = 1 << 5;
        /// It does not return. A halt follows it.
        const NO_RETURN = 1 << 6;
        /// Its result may differ between invocations even where its sources do not.
        const DIVERGENT = 1 << 7;
        /// Its result is the same in the whole subgroup, whatever its sources.
        const UNIFORM = 1 << 8;
        /// It may compute with floats. It then has [`flags`](crate::Intrinsic::flags), as ALU instructions do.
        const ARITHMETIC = 1 << 9;
    }
}

/// The signature and effects of an intrinsic.
#[derive(Clone, Debug)]
pub struct IntrinsicInfo {
    pub(crate) name: Cow<'static, str>,
    pub(crate) summary: &'static str,
    pub(crate) source_names: &'static [&'static str],
    pub(crate) sources: Cow<'static, [Operand]>,
    pub(crate) result: Option<Operand>,
    pub(crate) indices: Cow<'static, [Kind]>,
    pub(crate) effects: Effects,
    pub(super) family: IntrinsicFamily,
    /// For an access by address, the deref op that it is lowered from and the mode of the memory.
    pub(super) by_deref: Option<(IntrinsicOp, Mode)>,
}

impl IntrinsicInfo {
    /// An intrinsic for [`Shader::declare_intrinsic`](crate::Shader::declare_intrinsic), so far without sources,
    /// indices or a result. Until it is given effects, passes leave it where it is.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned().into(),
            summary: "",
            source_names: &[],
            sources: Cow::Borrowed(&[]),
            result: None,
            indices: Cow::Borrowed(&[]),
            effects: Effects::empty(),
            family: IntrinsicFamily::Declared,
            by_deref: None,
        }
    }

    /// The intrinsic with these [`sources`](Self::sources).
    #[must_use]
    pub fn with_sources(self, sources: &[Operand]) -> Self {
        Self { sources: sources.to_vec().into(), ..self }
    }

    /// The intrinsic with this [`result`](Self::result).
    #[must_use]
    pub fn with_result(self, result: Operand) -> Self {
        Self { result: Some(result), ..self }
    }

    /// The intrinsic with these [`indices`](Self::indices).
    #[must_use]
    pub fn with_indices(self, indices: &[Kind]) -> Self {
        Self { indices: indices.to_vec().into(), ..self }
    }

    /// The intrinsic with these [`effects`](Self::effects).
    #[must_use]
    pub fn with_effects(self, effects: Effects) -> Self {
        Self { effects, ..self }
    }

    /// The name that the printer uses.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What a built-in intrinsic does.
    pub fn summary(&self) -> &str {
        self.summary.trim()
    }

    /// The shapes that the sources may have.
    pub fn sources(&self) -> impl ExactSizeIterator<Item = Operand> + Clone + '_ {
        self.sources.iter().copied()
    }

    /// The name of a built-in intrinsic's source.
    pub fn source_name(&self, position: usize) -> Option<&str> {
        self.source_names.get(position).copied()
    }

    /// The shapes that the result may have, if there is one.
    pub fn result(&self) -> Option<Operand> {
        self.result
    }

    /// The indices, in order.
    pub fn indices(&self) -> impl ExactSizeIterator<Item = Kind> + Clone + '_ {
        self.indices.iter().copied()
    }

    /// What passes may do with it.
    #[inline]
    pub fn effects(&self) -> Effects {
        self.effects
    }

    /// Whether its instructions carry [`AluFlags`](crate::AluFlags).
    #[inline]
    pub(crate) fn is_arithmetic(&self) -> bool {
        self.effects.contains(Effects::ARITHMETIC)
    }

    /// The position of an index in [`indices`](Self::indices), if the op has it.
    #[inline]
    pub(crate) fn position_of(&self, kind: Kind) -> Option<usize> {
        self.indices.iter().position(|&known| known == kind)
    }
}

/// Turns the rows of one group into `ROWS`, a constant of [`IntrinsicOp`] for each, and the builder methods. A row is
///
/// ```text
/// /// What the op does.
/// CONSTANT: Family = method(source: Operand, ..) [parameter: Index, ..] -> Operand, EFFECT | ..;
/// ```
///
/// Every row names an [`IntrinsicFamily`]. An access by address adds its deref form and mode, as in
/// `Memory(LOAD_DEREF in Ubo)`. The result and the [`Effects`] are optional. If there is a result, the builder method
/// takes its shape first. If the result's operand leaves nothing open, [`Infer`](crate::Infer) has a method without it.
macro_rules! intrinsics {
    (group $group:literal; $(
        $(#[doc = $doc:literal])*
        $constant:ident: $family:ident $(($deref_op:ident in $mode:ident))?
        = $method:ident($($source:ident: $operand:ident $(($($argument:literal),*))?),*)
        [$($parameter:ident: $index:ident),*]
        $(-> $result:ident $(($($result_argument:tt),*))?)?
        $(, $($effect:ident)|+)?;
    )*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Row { $($constant,)* }

        const GROUP: u8 = $group;
        const EFFECTS: &[crate::Effects] = &[$(crate::Effects::empty()$($(.union(crate::Effects::$effect))+)?),*];

        pub(super) static ROWS: [crate::IntrinsicInfo; [$(Row::$constant),*].len()] = [$(crate::IntrinsicInfo {
            name: ::std::borrow::Cow::Borrowed(stringify!($method)),
            summary: concat!($($doc),*),
            source_names: &[$(stringify!($source)),*],
            sources: ::std::borrow::Cow::Borrowed(&[$(crate::Operand::$operand $(($($argument),*))?),*]),
            result: intrinsics!(@option $(crate::Operand::$result $(($($result_argument),*))?)?),
            indices: ::std::borrow::Cow::Borrowed(&[$(crate::index::Kind::$index),*]),
            effects: EFFECTS[Row::$constant as usize],
            family: crate::IntrinsicFamily::$family,
            by_deref: intrinsics!(@option $((crate::IntrinsicOp::$deref_op, crate::Mode::$mode))?),
        },)*];

        impl crate::IntrinsicOp {$(
            $(#[doc = $doc])*
            pub const $constant: Self = Self::new(GROUP, Row::$constant as u8);
        )*}

        #[allow(clippy::too_many_arguments)]
        impl crate::Builder<'_> {$(
            intrinsics!(@method $(#[doc = $doc])* $constant $method ($($source)*) [$($parameter $index)*] $($result)?);
        )*}

        #[allow(clippy::too_many_arguments)]
        impl crate::Infer<'_, '_> {$(
            intrinsics!(@infer ($($result $($($result_argument)*)?)?) $(#[doc = $doc])* $constant $method ($($source)*) [$($parameter $index)*]);
        )*}
    };
    (@infer ($(Any)? $(Pointer)? $(SCALAR)?) $($row:tt)*) => {};
    (@infer (Number $components:tt) $($row:tt)*) => {};
    (@infer (Bits 0 $components:tt) $($row:tt)*) => {};
    (@infer (Bits $bit_size:tt 0) $($row:tt)*) => {};
    (@infer $result:tt $(#[$meta:meta])* $constant:ident $method:ident ($($source:ident)*) [$($parameter:ident $index:ident)*]) => {
        $(#[$meta])*
        #[inline]
        pub fn $method(
            self,
            $($source: crate::Value,)*
            $($parameter: <crate::index::$index as crate::index::Index>::Value,)*
        ) -> crate::Value {
            let shape = self.0.result_shape(crate::IntrinsicOp::$constant, &[$($source),*]);
            self.0.$method(shape.unwrap_or(crate::Shape::NONE), $($source,)* $($parameter,)*)
        }
    };
    (@option) => { None };
    (@option $cell:expr) => { Some($cell) };
    (@method $(#[$meta:meta])* $constant:ident $method:ident ($($source:ident)*) [$($parameter:ident $index:ident)*]) => {
        $(#[$meta])*
        #[inline]
        pub fn $method(
            &mut self,
            $($source: crate::Value,)*
            $($parameter: <crate::index::$index as crate::index::Index>::Value,)*
        ) -> crate::Instr {
            intrinsics!(@emit self, $constant, crate::Shape::NONE, ($($source)*) [$($parameter $index)*])
        }
    };
    (@method $(#[$meta:meta])* $constant:ident $method:ident ($($source:ident)*) [$($parameter:ident $index:ident)*] $result:ident) => {
        $(#[$meta])*
        #[inline]
        pub fn $method(
            &mut self,
            shape: crate::Shape,
            $($source: crate::Value,)*
            $($parameter: <crate::index::$index as crate::index::Index>::Value,)*
        ) -> crate::Value {
            crate::Value(intrinsics!(@emit self, $constant, shape, ($($source)*) [$($parameter $index)*]).0)
        }
    };
    (@emit $builder:ident, $constant:ident, $shape:expr, ($($source:ident)*) [$($parameter:ident $index:ident)*]) => {
        if EFFECTS[Row::$constant as usize].contains(crate::Effects::ARITHMETIC) {
            $builder.intrinsic(
                crate::IntrinsicOp::$constant,
                $shape,
                &[$($source),*],
                &[$(<crate::index::$index as crate::index::Index>::to_word($parameter)),*],
            )
        } else {
            $builder.fixed_intrinsic(
                crate::IntrinsicOp::$constant,
                $shape,
                [$($source),*],
                [$(<crate::index::$index as crate::index::Index>::to_word($parameter)),*],
            )
        }
    };
}
