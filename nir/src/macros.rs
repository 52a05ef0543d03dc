//! Macros that state an enum or a plain record once.

/// An enum with a stable number and a printed name for each variant.
macro_rules! numbered_enum {
    ($(#[$meta:meta])* pub enum $name:ident: $repr:ty {
        $($(#[$variant_meta:meta])* $variant:ident = $number:literal $text:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr($repr)]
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

            /// The name that the printer uses.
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
