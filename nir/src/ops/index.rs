//! Indices: the constant attributes of intrinsics.
//!
//! Each is a unit struct that names it in [`Intrinsic::get`](crate::Intrinsic::get), and a variant of [`Kind`].

use std::fmt;

/// Ties an index to the type of its value. Only this module's structs implement it.
pub trait Index: sealed::Sealed {
    /// The type of the value.
    type Value;
    /// The index as data.
    const KIND: Kind;
    /// The word that holds a value: a number itself, an enum's `number`, the `bits` of flags, or 0 or 1 for a
    /// Boolean. How other values are packed may change.
    fn to_word(value: Self::Value) -> u32;
    /// The value that a word holds, if it is a legal one.
    fn from_word(word: u32) -> Option<Self::Value>;
}

mod sealed {
    pub trait Sealed {}
}

/// A value that fits in an index.
trait Word: Sized {
    fn pack(self) -> u32;
    fn unpack(word: u32) -> Option<Self>;
    fn show(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result;
}

/// Implements [`Word`]. A row is `types => pack, unpack, show;`.
macro_rules! words {
    ($($($ty:ty),+ => |$value:ident| $pack:expr, |$word:ident| $unpack:expr, |$shown:ident, $f:ident| $show:expr;)*) => {$($(
        impl Word for $ty {
            #[inline]
            fn pack(self) -> u32 {
                let $value = self;
                $pack
            }

            #[inline]
            fn unpack($word: u32) -> Option<Self> {
                $unpack
            }

            fn show(&self, $f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let $shown = self;
                $show
            }
        }
    )+)*};
}

words! {
    u32 => |value| value, |word| Some(word), |value, f| write!(f, "{value}");
    bool => |value| value.into(), |word| (word < 2).then_some(word == 1), |value, f| write!(f, "{value}");
    crate::Access, crate::MemorySemantics, crate::MulAddFlags, crate::Qualifiers
        => |flags| flags.bits(), |word| Self::from_bits(word), |flags, f| write!(f, "{flags}");
    crate::Scope, crate::BaseType, crate::Mode, crate::BuiltIn, crate::AtomicOp, crate::RayQueryValue,
    crate::DescriptorType, crate::HitObjectValue, crate::BlockMatch
        => |value| value.number(), |word| Self::from_number(word), |value, f| write!(f, "{value}");
    crate::ImageType => |image| image.to_word(), |word| Self::from_word(word), |image, f| write!(f, "{image}");
    crate::Slot => |slot| slot.to_word(), |word| Self::from_word(word), |slot, f| write!(f, "{slot}");
    crate::AluOp => |op| op.number(), |word| Self::from_number(word), |op, f| f.write_str(op.name());
    crate::Type => |ty| ty.0, |word| Some(Self(word)), |ty, f| write!(f, "type{}", ty.0);
    crate::Name => |name| name.0, |word| Some(Self(word)), |name, f| write!(f, "text{}", name.0);
}

/// Declares [`Kind`] and the unit structs. A row is `Name = number "printed name": value type`, and a new one goes
/// last.
macro_rules! indices {
    ($($(#[$meta:meta])* $name:ident = $number:literal $text:literal: $ty:ty,)*) => {
        numbered_enum! {
            /// Which index an intrinsic has.
            pub enum Kind {
                $($(#[$meta])* $name = $number $text,)*
            }
        }

        impl Kind {
            /// Whether a word holds a legal value of this index.
            pub(crate) fn admits(self, word: u32) -> bool {
                match self {
                    $(Self::$name => <$ty>::unpack(word).is_some(),)*
                }
            }

            /// Writes the value that a word holds.
            pub(crate) fn show(self, word: u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let shown = match self {
                    $(Self::$name => <$ty>::unpack(word).map(|value| value.show(f)),)*
                };
                shown.unwrap_or_else(|| write!(f, "invalid({word:#x})"))
            }
        }

        $(
            $(#[$meta])*
            #[derive(Clone, Copy, Debug)]
            pub struct $name;

            impl sealed::Sealed for $name {}

            impl Index for $name {
                type Value = $ty;
                const KIND: Kind = Kind::$name;

                #[inline]
                fn to_word(value: $ty) -> u32 {
                    value.pack()
                }

                #[inline]
                fn from_word(word: u32) -> Option<$ty> {
                    <$ty>::unpack(word)
                }
            }
        )*
    };
}

indices! {
    /// The flags of a memory access.
    Access = 0 "access": crate::Access,
    /// The flags of a copy's source.
    SourceAccess = 1 "src_access": crate::Access,
    /// A power of two that the address is a multiple of, or 0 if only the type's alignment is known.
    Alignment = 2 "align": u32,
    /// The alignment of a copy's source.
    SourceAlignment = 3 "src_align": u32,
    /// The bytes from one element to the next, or 0 for the pointee's own.
    Stride = 4 "stride": u32,
    /// A number whose meaning the intrinsic gives.
    Base = 5 "base": u32,
    /// A Boolean whose meaning the intrinsic gives.
    Flag = 6 "flag": bool,
    /// The invocations that take part.
    ExecutionScope = 7 "execution_scope": crate::Scope,
    /// The invocations for which memory is ordered.
    MemoryScope = 8 "memory_scope": crate::Scope,
    /// How the result's bits are to be read.
    DestType = 9 "dest_type": crate::BaseType,
    /// How the data source's bits are to be read.
    SourceType = 10 "src_type": crate::BaseType,
    /// The properties of the image, which stay known after its deref is lowered.
    Image = 11 "image": crate::ImageType,
    /// A kind of memory.
    Mode = 12 "mode": crate::Mode,
    /// A built-in value.
    BuiltIn = 13 "built_in": crate::BuiltIn,
    /// A format string.
    Format = 14 "format": crate::Name,
    /// What an atomic does.
    AtomicOp = 15 "atomic_op": crate::AtomicOp,
    /// How memory is ordered.
    Semantics = 16 "semantics": crate::MemorySemantics,
    /// The operation that combines values.
    AluOp = 17 "op": crate::AluOp,
    /// The number of neighbouring invocations that work together.
    ClusterSize = 18 "cluster_size": u32,
    /// A value of a ray query.
    RayQueryValue = 19 "value": crate::RayQueryValue,
    /// The signs and saturation of a cooperative multiply-add.
    MulAdd = 20 "flags": crate::MulAddFlags,
    /// A type.
    Type = 21 "type": crate::Type,
    /// A descriptor set.
    DescriptorSet = 22 "desc_set": u32,
    /// A binding within a descriptor set.
    Binding = 23 "binding": u32,
    /// What a binding holds.
    DescriptorType = 24 "desc_type": crate::DescriptorType,
    /// How many descriptors or slots a dynamic index may choose from.
    Range = 25 "range": u32,
    /// Where an input or output lies.
    Slot = 26 "slot": crate::Slot,
    /// The first component within a slot.
    Component = 27 "component": u32,
    /// The qualifiers of an input or output.
    Qualifiers = 28 "qualifiers": crate::Qualifiers,
    /// A value of a hit object.
    HitObjectValue = 29 "hit_value": crate::HitObjectValue,
    /// How two blocks of texels are compared.
    BlockMatch = 30 "match": crate::BlockMatch,
    /// The rows of the block of a cooperative matrix whose elements are combined.
    Rows = 31 "rows": u32,
    /// The columns of that block.
    Columns = 32 "columns": u32,
}
