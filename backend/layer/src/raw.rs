//! Views of Vulkan's C arrays and structure chains.

use std::ffi::c_void;
use std::sync::Arc;

use ash::vk;

/// A counted array, whose pointer may be null if it is empty.
pub unsafe fn array<'a, T>(pointer: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's pointer leads to `count` elements.
    if pointer.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(pointer, count) } }
}

/// An array of handles for a command to fill, first set to null.
pub unsafe fn null_handles<'a, T: Default>(pointer: *mut T, count: u32) -> &'a mut [T] {
    if count == 0 {
        return &mut [];
    }
    // SAFETY: the caller's pointer leads to room for `count` elements, which are written before they are borrowed.
    unsafe {
        for index in 0..count as usize {
            pointer.add(index).write(T::default());
        }
        std::slice::from_raw_parts_mut(pointer, count as usize)
    }
}

/// The address and the type of each structure in the chain that starts at `next`.
pub unsafe fn links(next: *const c_void) -> impl Iterator<Item = (*const c_void, vk::StructureType)> {
    let header = |link: *const c_void| {
        // SAFETY: each link of a chain starts with this header.
        unsafe { link.cast::<vk::BaseInStructure>().as_ref() }.map(|header| (link, *header))
    };
    std::iter::successors(header(next), move |(_, link)| header(link.p_next.cast()))
        .map(|(address, link)| (address, link.s_type))
}

/// The structures of one type in the chain that starts at `next`.
pub unsafe fn chained(next: *const c_void, wanted: vk::StructureType) -> impl Iterator<Item = *mut c_void> {
    // SAFETY: the chain is valid.
    unsafe { links(next) }.filter(move |&(_, found)| found == wanted).map(|(address, _)| address.cast_mut())
}

/// The member at a position in a feature structure. Each such structure is a header and a run of Booleans.
pub fn feature(structure: *mut c_void, position: usize) -> *mut vk::Bool32 {
    structure.wrapping_byte_add(size_of::<vk::BaseOutStructure>()).cast::<vk::Bool32>().wrapping_add(position)
}

/// The first `T` in the chain that starts at `next`.
pub unsafe fn find<'a, T: vk::TaggedStructure>(next: *const c_void) -> Option<&'a T> {
    // SAFETY: a structure's tag tells its type.
    unsafe { chained(next, T::STRUCTURE_TYPE).next().map(|link| &*link.cast()) }
}

/// A copy of `size` bytes of code. Programs that embed it as bytes do not always align it.
pub unsafe fn words(code: *const u8, size: usize) -> Arc<[u32]> {
    // SAFETY: the caller's pointer leads to `size` bytes.
    unsafe { array(code, size) }.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect()
}
