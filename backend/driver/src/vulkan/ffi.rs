//! The boundary with C: declaring commands, and reading the arrays, handles and chains that they are given.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ash::vk;

const _: () = assert!(size_of::<usize>() == size_of::<u64>(), "a handle is an address");

/// Any status but `VK_SUCCESS` is an `Err`, also one that is no failure, such as `VK_TIMEOUT`.
pub type Result<T = ()> = std::result::Result<T, vk::Result>;
pub type Out<'a, T> = &'a mut MaybeUninit<T>;
/// The program's allocation callbacks, which a driver need not use.
pub type Allocator = *const c_void;
/// The address of a command, or null.
pub type Address = *const ();

/// Declares commands, and `find`, which gives the address of each by its name. No panic leaves a command.
macro_rules! commands {
    ($($(#[$meta:meta])* fn $name:ident($($argument:tt: $ty:ty),* $(,)?) $(-> $result:ty)? $body:block)*) => {
        $(
            $(#[$meta])*
            #[allow(non_snake_case, unused_unsafe)]
            pub(super) unsafe extern "system" fn $name($($argument: $ty),*)
                $(-> <$result as super::ffi::Outcome>::Raw)?
            {
                // SAFETY: the program follows the rules of valid usage for this command.
                super::ffi::guard(|| $(-> $result)? { unsafe { $body } })
            }
        )*

        pub(super) fn find(name: &str) -> Option<super::ffi::Address> {
            match name {
                $(stringify!($name) => Some($name as _),)*
                _ => None,
            }
        }
    };
}

/// What the body of a command gives.
pub trait Outcome {
    /// What the command returns for it.
    type Raw;
    /// What the command returns after a panic, whose message has gone to standard error.
    const PANICKED: Self::Raw;
    fn raw(self) -> Self::Raw;
}

impl Outcome for Result {
    type Raw = vk::Result;
    const PANICKED: vk::Result = vk::Result::ERROR_UNKNOWN;

    fn raw(self) -> vk::Result {
        self.err().unwrap_or(vk::Result::SUCCESS)
    }
}

macro_rules! plain_outcomes {
    ($($ty:ty = $panicked:expr),*) => {$(
        impl Outcome for $ty {
            type Raw = Self;
            const PANICKED: Self = $panicked;

            fn raw(self) -> Self {
                self
            }
        }
    )*};
}

plain_outcomes!(() = (), u64 = 0, Address = std::ptr::null());

pub fn guard<T: Outcome>(body: impl FnOnce() -> T) -> T::Raw {
    catch_unwind(AssertUnwindSafe(body)).map_or(T::PANICKED, T::raw)
}

/// Tells the user why a command fails, and gives the status.
pub fn refuse(status: vk::Result, reason: impl std::fmt::Display) -> vk::Result {
    eprintln!("spirv2nir-driver: {reason}");
    status
}

/// The first field of each dispatchable object. The loader checks its value and then keeps its own pointer there.
#[repr(transparent)]
pub struct LoaderData(std::sync::atomic::AtomicUsize);

impl Default for LoaderData {
    fn default() -> Self {
        const ICD_LOADER_MAGIC: usize = 0x01cd_c0de;
        Self(ICD_LOADER_MAGIC.into())
    }
}

/// A handle in one of Vulkan's structures.
pub trait Handle: vk::Handle {
    type Object;

    /// The object, or `None` for a null handle. The program keeps it alive for as long as the driver uses it.
    unsafe fn optional<'a>(self) -> Option<&'a Self::Object> {
        unsafe { (self.as_raw() as *const Self::Object).as_ref() }
    }

    unsafe fn object<'a>(self) -> &'a Self::Object {
        unsafe { self.optional() }.expect("a handle is null")
    }
}

/// Says which object each type of handle stands for.
macro_rules! handles {
    ($($handle:ty => $object:ty),* $(,)?) => {$(
        impl super::ffi::Handle for $handle {
            type Object = $object;
        }
    )*};
}

/// An array of the program's, which may be null if it is empty.
pub unsafe fn array<'a, T>(start: *const T, count: u32) -> &'a [T] {
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, count as usize) } }
}

pub unsafe fn bytes<'a>(start: *const c_void, size: usize) -> &'a [u8] {
    if size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), size) } }
}

/// Answers a query for a list: with its length if `out` is null, and else with as many items as there is room for.
pub unsafe fn enumerate<T: Copy>(items: &[T], count: &mut u32, out: *mut T) -> Result {
    if out.is_null() {
        *count = items.len() as u32;
        return Ok(());
    }
    *count = (*count).min(items.len() as u32);
    unsafe { out.copy_from(items.as_ptr(), *count as usize) };
    if (*count as usize) < items.len() { Err(vk::Result::INCOMPLETE) } else { Ok(()) }
}

/// The structures of a `pNext` chain, with their types.
pub unsafe fn chain(first: *const c_void) -> impl Iterator<Item = (vk::StructureType, *mut c_void)> {
    let link = |address: *mut vk::BaseOutStructure<'static>| (!address.is_null()).then_some(address);
    std::iter::successors(link(first.cast_mut().cast()), move |&it| link(unsafe { (*it).p_next }))
        .map(|it| (unsafe { (*it).s_type }, it.cast()))
}

/// One structure in a chain of inputs.
pub unsafe fn find_in<'a, T: vk::TaggedStructure>(first: *const c_void) -> Option<&'a T> {
    unsafe { chain(first).find(|link| link.0 == T::STRUCTURE_TYPE).map(|link| &*link.1.cast::<T>()) }
}

/// Replaces the structure of this type in a chain of outputs, if there is one, and keeps the chain whole.
pub unsafe fn answer_in<T: vk::TaggedStructure + Copy>(first: *mut c_void, answer: T) {
    for (_, link) in unsafe { chain(first) }.filter(|link| link.0 == T::STRUCTURE_TYPE) {
        let header = link.cast::<vk::BaseOutStructure<'_>>();
        unsafe {
            let next = (*header).p_next;
            link.cast::<T>().write(answer);
            (*header).p_next = next;
        }
    }
}
