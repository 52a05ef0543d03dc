//! Macros that state a C declaration once, for Rust and for the header.

/// Declares the C side of one module. It takes enums, structs, callback types and functions, in that order.
///
/// A function's body gives a [`Result`](crate::status::Result), and runs where no panic can leave it.
macro_rules! c_api {
    (
        $(enums {$(
            $(#[doc = $enum_doc:literal])*
            $enum:ident $enum_name:literal $prefix:literal {
                $($(#[doc = $variant_doc:literal])* $variant:ident = $number:literal,)*
            }
        )*})?
        $(structs {$(
            $(#[doc = $struct_doc:literal])*
            $struct:ident $struct_name:literal {
                $($(#[doc = $field_doc:literal])* $field:ident: $field_type:ty,)*
            }
        )*})?
        $(callbacks {$(
            $(#[doc = $callback_doc:literal])*
            $callback:ident $callback_name:literal ($($argument:ident: $argument_type:ty),*);
        )*})?
        $(functions {$(
            $(#[doc = $doc:literal])*
            fn $function:ident($($parameter:ident: $ty:ty),* $(,)?) $body:block
        )*})?
    ) => {
        $($(
            $(#[doc = $enum_doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            #[repr(u32)]
            pub(crate) enum $enum {
                $($(#[doc = $variant_doc])* $variant = $number,)*
            }

            impl $enum {
                /// Each variant with its documentation.
                #[allow(dead_code)]
                const ALL: &[(Self, &str)] = &[$((Self::$variant, concat!($($variant_doc),*)),)*];
            }

            #[cfg(test)]
            impl crate::header::Spelled for $enum {
                fn spelling() -> String {
                    $enum_name.into()
                }
            }
        )*)?
        $($(
            $(#[doc = $struct_doc])*
            #[derive(Clone, Copy, Default)]
            #[repr(C)]
            pub(crate) struct $struct {
                $($(#[doc = $field_doc])* pub(crate) $field: $field_type,)*
            }

            #[cfg(test)]
            impl crate::header::Spelled for $struct {
                fn spelling() -> String {
                    $struct_name.into()
                }
            }
        )*)?
        $($(
            $(#[doc = $callback_doc])*
            #[derive(Clone, Copy, Default)]
            #[repr(transparent)]
            pub(crate) struct $callback(Option<unsafe extern "C" fn($($argument_type),*)>);

            impl $callback {
                fn call(self, $($argument: $argument_type),*) -> crate::status::Result {
                    let function = self.0.ok_or(crate::status::Status::NullPointer)?;
                    // SAFETY: the caller of the API gave a function of this type.
                    unsafe { function($($argument),*) };
                    Ok(())
                }
            }

            #[cfg(test)]
            impl crate::header::Spelled for $callback {
                fn spelling() -> String {
                    $callback_name.into()
                }
            }
        )*)?
        $($(
            $(#[doc = $doc])*
            #[unsafe(no_mangle)]
            extern "C" fn $function($($parameter: $ty),*) -> crate::status::Status {
                crate::status::guard(move || $body)
            }
        )*)?

        #[cfg(test)]
        pub(crate) fn declare(header: &mut crate::header::Header) {

            $($(header.enumeration(
                &[$($enum_doc),*],
                $enum_name,
                &[$((&[$($variant_doc),*], concat!($prefix, stringify!($variant)), $number),)*],
            );)*)?
            $($(header.structure(
                &[$($struct_doc),*],
                $struct_name,
                &[$((&[$($field_doc),*], crate::header::typed::<$field_type>(stringify!($field))),)*],
            );)*)?
            $($(header.callback(&[$($callback_doc),*], $callback_name, &[$(crate::header::typed::<$argument_type>(stringify!($argument))),*]);)*)?
            $($(header.function(&[$($doc),*], stringify!($function), &[$(crate::header::typed::<$ty>(stringify!($parameter))),*]);)*)?
        }
    };
}
