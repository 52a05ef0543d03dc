//! The encodings that need no context: numbers, enums, flags and plain records. Cache keys use them too.
//!
//! Every number is an unsigned LEB128, so nothing depends on the host's word size or byte order.

use std::any::type_name;
use std::fmt;

use super::{Error, ErrorKind};

pub(super) type Result<T = ()> = std::result::Result<T, Error>;

/// What can be written.
pub(crate) trait Put {
    fn put(&self, out: &mut Vec<u8>);
}

/// What can be read back.
pub(super) trait Get: Sized {
    fn get(input: &mut Input<'_>) -> Result<Self>;
}

/// The bytes that are still to read.
pub(super) struct Input<'a> {
    rest: &'a [u8],
    size: usize,
}

impl<'a> Input<'a> {
    pub(super) fn new(bytes: &'a [u8], start: usize) -> Self {
        Self { rest: &bytes[start..], size: bytes.len() }
    }

    #[cold]
    pub(super) fn damaged(&self, what: impl fmt::Display) -> Error {
        let offset = self.size - self.rest.len();
        Error::new(
            ErrorKind::Damaged,
            format_args!("the stored shader is damaged before byte {offset}: {what}"),
        )
    }

    #[cold]
    pub(super) fn unknown<T>(&self, number: u64) -> Error {
        self.damaged(format_args!(
            "{number} is no {}",
            type_name::<T>().rsplit("::").next().unwrap_or_default()
        ))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    pub(super) fn get<T: Get>(&mut self) -> Result<T> {
        T::get(self)
    }

    #[inline]
    pub(super) fn number(&mut self) -> Result<u64> {
        match self.rest {
            [byte @ ..0x80, rest @ ..] => {
                self.rest = rest;
                Ok((*byte).into())
            }
            _ => self.long_number(),
        }
    }

    fn long_number(&mut self) -> Result<u64> {
        let mut number = 0;
        for (shift, (length, &byte)) in (0..u64::BITS).step_by(7).zip((1..).zip(self.rest)) {
            let bits = u64::from(byte & 0x7f);
            number |= bits << shift;
            if byte < 0x80 && bits << shift >> shift == bits {
                self.rest = &self.rest[length..];
                return Ok(number);
            }
        }
        Err(self.damaged("a number is cut short or too long"))
    }

    /// A number that `convert` accepts.
    #[inline]
    pub(super) fn converted<T>(&mut self, convert: impl FnOnce(u64) -> Option<T>) -> Result<T> {
        let number = self.number()?;
        convert(number).ok_or_else(|| self.unknown::<T>(number))
    }

    /// The length of a list. Each item takes at least a byte, so memory may be sized by it.
    #[inline]
    pub(super) fn count(&mut self) -> Result<usize> {
        let count = usize::try_from(self.number()?).ok().filter(|&count| count <= self.rest.len());
        count.ok_or_else(|| self.damaged("a list is longer than the rest of the file"))
    }

    pub(super) fn bytes(&mut self) -> Result<&'a [u8]> {
        let count = self.count()?;
        let bytes;
        (bytes, self.rest) = self.rest.split_at(count);
        Ok(bytes)
    }

    pub(super) fn string(&mut self) -> Result<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| self.damaged("a text is not UTF-8"))
    }
}

impl Put for u64 {
    #[inline]
    fn put(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }
}

impl Get for u64 {
    #[inline]
    fn get(input: &mut Input<'_>) -> Result<Self> {
        input.number()
    }
}

/// Stores types as one number each. A row gives the types, the conversion to the number, and that from it.
macro_rules! as_numbers {
    ($($($ty:ty),+ => |$value:ident| $to:expr, |$number:ident| $from:expr;)*) => {$($(
        impl $crate::stored::bytes::Put for $ty {
            #[inline]
            fn put(&self, out: &mut Vec<u8>) {
                let $value = *self;
                $crate::stored::bytes::Put::put(&($to as u64), out);
            }
        }

        impl $crate::stored::bytes::Get for $ty {
            #[inline]
            fn get(input: &mut $crate::stored::bytes::Input<'_>) -> $crate::stored::bytes::Result<Self> {
                input.converted(|$number| $from)
            }
        }
    )+)*};
}
pub(super) use as_numbers;

as_numbers! {
    u8, u16, u32, usize => |value| value, |number| number.try_into().ok();
    bool => |value| value, |number| (number < 2).then_some(number == 1);
}

/// Writes a struct as its fields in order. They must all be named, or passed over after a `;`.
macro_rules! put_fields {
    ($($ty:ident { $($field:ident),* $(; $($skipped:ident),*)? })*) => {$(
        impl $crate::stored::bytes::Put for $ty {
            fn put(&self, out: &mut Vec<u8>) {
                let Self { $($field,)* $($($skipped: _,)*)? } = self;
                $($crate::stored::bytes::Put::put($field, out);)*
            }
        }
    )*};
}
pub(crate) use put_fields;

impl<T: Put> Put for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.as_slice().put(out);
    }
}

impl<T: Get> Get for Option<T> {
    fn get(input: &mut Input<'_>) -> Result<Self> {
        if input.get()? { input.get().map(Some) } else { Ok(None) }
    }
}

/// A list: its length, and then its items.
impl<T: Put> Put for [T] {
    fn put(&self, out: &mut Vec<u8>) {
        self.len().put(out);
        self.iter().for_each(|item| item.put(out));
    }
}

impl<T: Get> Get for Vec<T> {
    fn get(input: &mut Input<'_>) -> Result<Self> {
        (0..input.count()?).map(|_| input.get()).collect()
    }
}

/// A fixed number of items, without a length.
impl<T: Put, const N: usize> Put for [T; N] {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.put(out));
    }
}

impl<T: Get> Get for [T; 3] {
    fn get(input: &mut Input<'_>) -> Result<Self> {
        Ok([input.get()?, input.get()?, input.get()?])
    }
}

impl<A: Put, B: Put> Put for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }
}

/// Raw bytes, after their number.
pub(crate) fn put_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    bytes.len().put(out);
    out.extend_from_slice(bytes);
}
