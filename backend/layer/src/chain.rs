//! A private copy of a program's structure chain, which the layer may change.
//!
//! The program's own structures may be in read-only memory, or in use by another thread. To change one, the layer has
//! to copy all that link to it, and some may be newer than the layer, so their sizes are unknown. It therefore copies
//! more than any structure needs. The kernel does the reading, and stops where readable memory ends.

use std::ffi::c_void;
use std::io::{self, Read};
use std::os::fd::AsRawFd;

use ash::vk;

use crate::raw;

/// The bytes copied of each structure. The largest that extends `VkDeviceCreateInfo` has 240.
const STRUCTURE_BYTES: usize = 1024;

/// Every page size is a multiple of this.
const PAGE_BYTES: usize = 4096;

#[repr(C, align(16))]
struct Structure([u8; STRUCTURE_BYTES]);

/// The structures, in the order of the chain.
pub struct Chain(Vec<Structure>);

impl Chain {
    /// Copies the chain that starts at `next`.
    pub unsafe fn copy(next: *const c_void) -> io::Result<Chain> {
        // SAFETY: the chain is valid.
        let links = unsafe { raw::links(next) };
        links.map(|(address, _)| read_structure(address)).collect::<io::Result<_>>().map(Chain)
    }

    /// The first structure of a type.
    pub fn find(&mut self, wanted: vk::StructureType) -> Option<*mut c_void> {
        let found = self.0.iter_mut().find(|copy| copy.0.starts_with(&wanted.as_raw().to_ne_bytes()));
        found.map(|copy| std::ptr::from_mut(copy).cast())
    }

    /// Appends a structure whose members are all zero.
    pub fn push(&mut self, structure: vk::StructureType) -> *mut c_void {
        let mut new = Structure([0; STRUCTURE_BYTES]);
        new.0[..4].copy_from_slice(&structure.as_raw().to_ne_bytes());
        let at = self.0.len();
        self.0.push(new);
        std::ptr::from_mut(&mut self.0[at]).cast()
    }

    /// Links the copies, and returns the first. It is valid until the chain is next used.
    pub fn link(&mut self) -> *const c_void {
        let mut next = std::ptr::null_mut();
        for copy in self.0.iter_mut().rev() {
            let header: *mut vk::BaseOutStructure = std::ptr::from_mut(copy).cast();
            // SAFETY: a copy is larger than the header, and aligned for it.
            unsafe { (*header).p_next = next };
            next = header;
        }
        next.cast()
    }
}

/// Passes the bytes at `start` through a pipe, page by page. Those of a page that cannot be read become zeros.
fn read_structure(start: *const c_void) -> io::Result<Structure> {
    let (mut reader, writer) = io::pipe()?;
    let in_first_page = (PAGE_BYTES - start.addr() % PAGE_BYTES).min(STRUCTURE_BYTES);
    let send = |offset: usize, bytes: usize| {
        // SAFETY: the kernel checks the address. A pipe holds at least a page, so this neither blocks nor writes a
        // part.
        let sent = unsafe { libc::write(writer.as_raw_fd(), start.wrapping_byte_add(offset), bytes) };
        usize::try_from(sent).map_err(|_| io::Error::last_os_error())
    };
    let length = send(0, in_first_page)? + send(in_first_page, STRUCTURE_BYTES - in_first_page).unwrap_or(0);
    let mut copy = Structure([0; STRUCTURE_BYTES]);
    reader.read_exact(&mut copy.0[..length])?;
    Ok(copy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[repr(C)]
    #[derive(Clone, Copy)]
    struct Unknown {
        header: vk::BaseInStructure<'static>,
        payload: [u64; 4],
    }

    #[test]
    fn unknown_structures_are_copied_whole_from_read_only_pages() {
        const MAPPED_PAGE: usize = 1 << 16;
        let types = [1_999_999_000, 1_999_999_001].map(vk::StructureType::from_raw);
        // SAFETY: both structures lie in the first two of the three pages, which stay mapped.
        unsafe {
            let (access, flags) =
                (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
            let pages = libc::mmap(std::ptr::null_mut(), 3 * MAPPED_PAGE, access, flags, -1, 0);
            // The first crosses into the second page, and the other ends just before memory that cannot be read.
            let first = pages.byte_add(MAPPED_PAGE - 24).cast::<Unknown>();
            let last = pages.byte_add(2 * MAPPED_PAGE).cast::<Unknown>().sub(1);
            let header = |s_type, p_next| vk::BaseInStructure { s_type, p_next, ..Default::default() };
            first.write(Unknown { header: header(types[0], last.cast()), payload: [1, 2, 3, 4] });
            last.write(Unknown { header: header(types[1], std::ptr::null()), payload: [5, 6, 7, 8] });
            assert_eq!(libc::mprotect(pages, 2 * MAPPED_PAGE, libc::PROT_READ), 0);
            assert_eq!(libc::mprotect(pages.byte_add(2 * MAPPED_PAGE), MAPPED_PAGE, libc::PROT_NONE), 0);

            let mut chain = Chain::copy(first.cast()).unwrap();
            let copies = raw::links(chain.link()).map(|(copy, ty)| (ty, (*copy.cast::<Unknown>()).payload));
            assert_eq!(copies.collect::<Vec<_>>(), [(types[0], [1, 2, 3, 4]), (types[1], [5, 6, 7, 8])]);
        }
    }
}
