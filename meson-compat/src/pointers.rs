//! Pointers that come from C.
//!
//! Rust code cannot make these types from raw pointers, so each was passed by a caller who, as the header demands,
//! promised that it is null or valid. Null and misaligned ones are refused here.

use std::ffi::{CStr, c_char, c_void};

use crate::status::{Result, Status};

fn check<T>(pointer: *const T) -> Result {
    match (pointer.is_null(), pointer.is_aligned()) {
        (true, _) => Err(Status::NullPointer),
        (_, false) => Err(Status::Misaligned),
        _ => Ok(()),
    }
}

/// `const T *`.
#[repr(transparent)]
pub(crate) struct In<T>(*const T);

impl<T> In<T> {
    /// A pointer for a callback, which may use it until it returns.
    pub(crate) fn lend<R>(value: &T, call: impl FnOnce(Self) -> R) -> R {
        call(Self(value))
    }

    pub(crate) fn get(&self) -> Result<&T> {
        // SAFETY: it is valid for the call, and neither null nor misaligned.
        check(self.0).map(|()| unsafe { &*self.0 })
    }

    pub(crate) fn optional(&self) -> Result<Option<&T>> {
        if self.0.is_null() { Ok(None) } else { self.get().map(Some) }
    }

    /// The array that starts here. An empty one may be null.
    pub(crate) fn slice(&self, count: usize) -> Result<&[T]> {
        if count == 0 {
            return Ok(&[]);
        }
        check(self.0)?;
        std::alloc::Layout::array::<T>(count).map_err(|_| Status::OutOfRange)?;
        // SAFETY: the caller promised `count` elements, whose size is possible.
        Ok(unsafe { std::slice::from_raw_parts(self.0, count) })
    }
}

impl<T: Copy + Default> In<T> {
    /// Like [`read`](Self::read), for a struct that may be left out.
    pub(crate) fn read_or_default(&self, size: usize) -> Result<T> {
        if self.0.is_null() { Ok(T::default()) } else { self.read(size) }
    }

    /// Reads a struct of `size` bytes. The fields that an older header lacks get their defaults.
    pub(crate) fn read(&self, size: usize) -> Result<T> {
        check(self.0)?;
        if size == 0 || !size.is_multiple_of(align_of::<T>()) {
            return Err(Status::OutOfRange);
        }
        let mut value = T::default();
        // SAFETY: the caller promised `size` bytes, which are the first fields of a `T`.
        unsafe {
            (&raw mut value).cast::<u8>().copy_from_nonoverlapping(self.0.cast(), size.min(size_of::<T>()))
        };
        Ok(value)
    }
}

impl In<u8> {
    /// The same as `lend`, for an array.
    pub(crate) fn lend_bytes<R>(bytes: &[u8], call: impl FnOnce(Self) -> R) -> R {
        call(Self(bytes.as_ptr()))
    }
}

impl In<c_void> {
    pub(crate) fn bytes(&self, size: usize) -> Result<Vec<u8>> {
        In(self.0.cast::<u8>()).slice(size).map(<[u8]>::to_vec)
    }
}

/// `char`, which is not `uint8_t` on any target.
#[repr(transparent)]
pub(crate) struct Char(c_char);

impl In<Char> {
    pub(crate) fn text(&self) -> Result<&str> {
        check(self.0)?;
        // SAFETY: the caller promised a string that ends in a zero.
        unsafe { CStr::from_ptr(self.0.cast()) }.to_str().map_err(|_| Status::BadString)
    }

    /// A text for which null means the empty one.
    pub(crate) fn text_or_empty(&self) -> Result<&str> {
        if self.0.is_null() { Ok("") } else { self.text() }
    }
}

/// `T *`, to an object of ours.
#[repr(transparent)]
pub(crate) struct Object<T>(*mut T);

impl<T> Object<T> {
    pub(crate) const NULL: Self = Self(std::ptr::null_mut());

    pub(crate) fn new(object: T) -> Self {
        Self(Box::into_raw(Box::new(object)))
    }

    pub(crate) fn is(&self, other: &In<T>) -> bool {
        std::ptr::eq(self.0, other.0)
    }

    /// A pointer for a callback, which may use it until it returns, and must not destroy it.
    pub(crate) fn lend<R>(object: &mut T, call: impl FnOnce(Self) -> R) -> R {
        call(Self(object))
    }

    /// Runs `read` on the object, which others may be reading too.
    pub(crate) fn read<R>(&self, read: impl FnOnce(&T) -> Result<R>) -> Result<R> {
        read(In(self.0).get()?)
    }

    /// Runs `change` on the object.
    pub(crate) fn with<R>(&self, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        check(self.0)?;
        // SAFETY: it came from `new` or `lend`, and the caller promised that no other thread is using it.
        change(unsafe { &mut *self.0 })
    }

    /// Frees the object. Null is allowed.
    pub(crate) fn destroy(self) -> Result {
        if !self.0.is_null() {
            check(self.0)?;
            // SAFETY: it came from `new`, and the caller gives it up.
            drop(unsafe { Box::from_raw(self.0) });
        }
        Ok(())
    }
}

/// `T *`, to a place for a result.
#[repr(transparent)]
pub(crate) struct Out<T>(*mut T);

impl<T> Out<T> {
    /// A pointer for a callback, which may write through it until it returns.
    pub(crate) fn lend<R>(value: &mut T, call: impl FnOnce(Self) -> R) -> R {
        call(Self(value))
    }

    pub(crate) fn set(&self, value: T) -> Result {
        check(self.0)?;
        // SAFETY: it is valid for the call, and neither null nor misaligned. What was there is not read.
        unsafe { self.0.write(value) };
        Ok(())
    }

    /// Sets an optional result. If the caller passed null, the value is not computed.
    pub(crate) fn set_optional(&self, make: impl FnOnce() -> T) -> Result {
        if self.0.is_null() { Ok(()) } else { check(self.0).and_then(|()| self.set(make())) }
    }
}

impl<T: Copy> Out<T> {
    /// Fills in a struct of `size` bytes, which an older header makes shorter and a newer one longer.
    pub(crate) fn fill(&self, size: usize, value: T) -> Result {
        check(self.0)?;
        if size == 0 || size > isize::MAX as usize {
            return Err(Status::OutOfRange);
        }
        let (target, known) = (self.0.cast::<u8>(), size.min(size_of::<T>()));
        // SAFETY: the caller promised `size` bytes, and `value` has `known`.
        unsafe {
            target.copy_from_nonoverlapping((&raw const value).cast(), known);
            target.add(known).write_bytes(0, size - known);
        }
        Ok(())
    }
}

impl<T: Copy> Out<T> {
    /// Copies items to the start of an array of `size`.
    pub(crate) fn copy(&self, size: usize, items: &[T]) -> Result {
        check(self.0)?;
        if size < items.len() {
            return Err(Status::OutOfRange);
        }
        // SAFETY: the caller promised `size` items.
        unsafe { self.0.copy_from_nonoverlapping(items.as_ptr(), items.len()) };
        Ok(())
    }
}

/// `void *`, which is only handed back to a callback.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(crate) struct UserData(*mut c_void);

/// `const char *`, in a struct: the start of a text that we lend, or a string that C gives.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Chars(*const c_char);

impl Chars {
    /// The string that a struct from C points to. Null means the empty one.
    pub(crate) fn to_text(self) -> Result<String> {
        In(self.0.cast::<Char>()).text_or_empty().map(str::to_owned)
    }
}

impl From<&str> for Chars {
    fn from(text: &str) -> Self {
        // An empty text's own pointer may dangle.
        Self(if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() })
    }
}

impl Default for Chars {
    fn default() -> Self {
        "".into()
    }
}
