//! Macros that state a C declaration once, for Rust and for the header.

/// Declares the C side of one module. It takes enums, structs, callback types, functions and the builder's functions, in
/// that order.
///
/// A function's body gives a [`Result`](crate::status::Result), and runs where no panic can leave it. The
/// builder's functions return no status: their bodies give an [`Outcome`](crate::build::Outcome), whose error the builder keeps.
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
        $(builder {$(
            $(#[doc = $method_doc:literal])*
            fn $method:ident($b:ident $(, $operand:ident: $operand_type:ty)* $(,)?) $(-> $returned:ty)? $method_body:block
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

                #[allow(dead_code)]
                pub(crate) fn from_number(number: u32) -> Option<Self> {
                    Self::ALL.iter().map(|row| row.0).find(|&variant| variant as u32 == number)
                }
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
                pub(crate) fn call(self, $($argument: $argument_type),*) -> crate::status::Result {
                    let function = self.0.ok_or(crate::status::Status::NullPointer)?;
                    // SAFETY: the caller of the API gave a function of this type.
                    unsafe { function($($argument),*) };
                    Ok(())
                }

                #[allow(dead_code)]
                pub(crate) fn is_given(self) -> bool {
                    self.0.is_some()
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

        $($(
            $(#[doc = $method_doc])*
            #[unsafe(no_mangle)]
            extern "C" fn $method(builder: crate::build::Lent<'_, '_>, $($operand: $operand_type),*) $(-> $returned)? {
                crate::build::guard(builder, stringify!($method), move |$b| $method_body)
            }
        )*)?

        #[cfg(test)]
        #[allow(unused_parens)]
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
            $($(header.prototype(
                &[$($method_doc),*],
                &crate::header::typed::<($($returned)?)>(stringify!($method)),
                &["spirv2nir_builder *b".into(), $(crate::header::typed::<$operand_type>(stringify!($operand))),*],
            );)*)?
        }
    };
}
