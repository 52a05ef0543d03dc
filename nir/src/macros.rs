//! Macros that declare the crate's public enums, sets of flags, records and handles.
//!
//! They give all such types the same methods, and keep their representation private so that it can change.

/// An enum with a stable number and a printed name for each variant.
macro_rules! numbered_enum {
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $number:literal $text:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_meta])* #[doc = concat!("\n\nPrinted as `", $text, "`.")] $variant = $number,)*
        }

        impl $name {
            /// Every variant.
            pub fn all() -> impl ExactSizeIterator<Item = Self> {
                [$(Self::$variant),*].into_iter()
            }

            /// The variant's number, which never changes.
            #[inline]
            pub const fn number(self) -> u32 {
                self as u32
            }

            /// The variant with this number.
            #[inline]
            pub const fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The name that the printer uses, which never changes.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

/// A [`numbered_enum!`] whose variants are the rows of a table.
///
/// The struct after the enum names the columns. Each variant ends in a tuple with a cell for every column, so a new
/// variant does not compile until it states all its properties. The private method `row` gives a variant's cells.
macro_rules! enum_table {
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $number:literal $text:literal => $cells:expr,)*
    }
    $(#[$row_meta:meta])* struct $row:ident {
        $($(#[$column_meta:meta])* $column:ident: $ty:ty,)+
    }) => {
        numbered_enum! {
            $(#[$meta])*
            pub enum $name { $($(#[$variant_meta])* $variant = $number $text,)* }
        }

        $(#[$row_meta])*
        struct $row {
            $($(#[$column_meta])* $column: $ty,)+
        }

        impl $name {
            #[inline]
            #[allow(unused_parens)]
            const fn row(self) -> &'static $row {
                const fn row(($($column),+): ($($ty),+)) -> $row {
                    $row { $($column),+ }
                }
                match self {
                    $(Self::$variant => &const { row($cells) },)*
                }
            }
        }
    };
}

/// A set of flags, declared as `Name(stored type): public type`. Only the wider type appears in the API, so the stored
/// one can grow.
///
/// This stands in for `bitflags!`, whose types would put that crate's traits and iterators into our API.
macro_rules! flags {
    ($(#[$meta:meta])* pub struct $name:ident($stored:ty): $shown:ty {
        $($(#[$flag_meta:meta])* const $flag:ident = $bit:expr;)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) $stored);

        impl $name {
            $($(#[$flag_meta])* pub const $flag: Self = Self($bit);)*

            /// No flags.
            #[inline]
            pub const fn empty() -> Self {
                Self(0)
            }

            /// Every flag. A later release may have more.
            #[inline]
            pub const fn all() -> Self {
                Self(0 $(| Self::$flag.0)*)
            }

            /// The flags as a number. A flag's bit never changes.
            #[inline]
            pub const fn bits(self) -> $shown {
                self.0 as $shown
            }

            /// The flags of a number, or `None` if it has a bit that is not a flag.
            #[inline]
            pub const fn from_bits(bits: $shown) -> Option<Self> {
                if bits & !Self::all().bits() == 0 { Some(Self(bits as $stored)) } else { None }
            }

            /// The flags of a number, ignoring any bit that is not a flag.
            #[inline]
            pub const fn from_bits_truncate(bits: $shown) -> Self {
                Self((bits & Self::all().bits()) as $stored)
            }

            /// Whether no flag is set.
            #[inline]
            pub const fn is_empty(self) -> bool {
                self.0 == 0
            }

            /// Whether all of the other's flags are set.
            #[inline]
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// Whether any of the other's flags is set.
            #[inline]
            pub const fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }

            /// Sets or clears the other's flags.
            #[inline]
            pub const fn set(&mut self, other: Self, on: bool) {
                *self = if on { self.union(other) } else { self.difference(other) };
            }

            /// Each flag that is set, with the name of its constant.
            pub fn iter_names(self) -> impl Iterator<Item = (&'static str, Self)> + Clone {
                const NAMES: &[(&str, $name)] = &[$((stringify!($flag), $name::$flag)),*];
                NAMES.iter().copied().filter(move |&(_, flag)| self.contains(flag))
            }
        }

        flags!(@operator $name, union, "in either: `|`", BitOr::bitor, BitOrAssign::bitor_assign, |a, b| a | b);
        flags!(@operator $name, intersection, "in both: `&`", BitAnd::bitand, BitAndAssign::bitand_assign, |a, b| a & b);
        flags!(@operator $name, difference, "that the other lacks: `-`", Sub::sub, SubAssign::sub_assign, |a, b| a & !b);

        impl FromIterator<Self> for $name {
            fn from_iter<I: IntoIterator<Item = Self>>(flags: I) -> Self {
                flags.into_iter().fold(Self::empty(), Self::union)
            }
        }

        impl ::std::fmt::Display for $name {
            /// Writes the names in lower case, joined by `|`, or else `none`.
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                $crate::print::write_flags(f, &mut self.iter_names().map(|(name, _)| name))
            }
        }

        impl ::std::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                write!(f, "{}({self})", stringify!($name))
            }
        }
    };
    (@operator $name:ident, $method:ident, $which:literal, $trait:ident::$call:ident,
        $assign_trait:ident::$assign:ident, |$a:ident, $b:ident| $bits:expr) => {
        impl $name {
            #[doc = concat!("The flags ", $which, " as a `const fn`.")]
            #[inline]
            #[must_use]
            pub const fn $method(self, other: Self) -> Self {
                let ($a, $b) = (self.0, other.0);
                Self($bits)
            }
        }

        impl ::std::ops::$trait for $name {
            type Output = Self;

            #[inline]
            fn $call(self, other: Self) -> Self {
                self.$method(other)
            }
        }

        impl ::std::ops::$assign_trait for $name {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    };
}

/// A `Copy` struct with private fields, a getter for each, and a `with_` method where one is named.
macro_rules! record {
    ($(#[$meta:meta])* pub struct $name:ident {
        $($(#[$field_meta:meta])* $field:ident $(/ $with:ident)?: $ty:ty,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name {
            $(pub(crate) $field: $ty,)*
        }

        impl $name {$(
            $(#[$field_meta])*
            #[inline]
            pub const fn $field(&self) -> $ty {
                self.$field
            }

            $(
                #[doc = concat!("A copy with another [`", stringify!($field), "`](Self::", stringify!($field), ").")]
                #[inline]
                #[must_use]
                pub const fn $with(mut self, $field: $ty) -> Self {
                    self.$field = $field;
                    self
                }
            )?
        )*}
    };
}

/// A typed index into one of the shader's tables.
macro_rules! handle {
    ($(#[$meta:meta])* pub struct $name:ident;) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// A small number, for indexing side tables.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }

            /// The inverse of [`index`](Self::index). It does not check that the item exists.
            #[inline]
            pub const fn from_index(index: usize) -> Self {
                Self(index as u32)
            }
        }
    };
}
