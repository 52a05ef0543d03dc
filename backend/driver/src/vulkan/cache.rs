//! The pipeline cache. It holds each shader's finalized IR in its stored form, so a hit only generates code.
//!
//! Its data is Vulkan's header, and then for each shader the key, a length of four bytes, and the stored form. That
//! form has its own checksum, so a damaged entry is found when it is used, and is then made again.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk;
use nir::{Shader, stored};
use sha2::{Digest, Sha256};

use super::device::Device;
use super::ffi::{Allocator, Out, Result, array, bytes};
use super::properties::{DEVICE_ID, VENDOR_ID};
use crate::compiler::Key;

/// The cached IR depends on these two, as they say where it finds its descriptors, and on the release.
const BUILD: [&str; 3] =
    [include_str!("../runtime/mod.rs"), include_str!("../compiler/layout.rs"), env!("CARGO_PKG_VERSION")];

pub fn uuid() -> [u8; vk::UUID_SIZE] {
    let hash = Sha256::digest(BUILD.concat());
    std::array::from_fn(|at| hash[at])
}

/// A `VkPipelineCacheHeaderVersionOne`.
fn header() -> Vec<u8> {
    let size = size_of::<vk::PipelineCacheHeaderVersionOne>() as u32;
    let words = [size, vk::PipelineCacheHeaderVersion::ONE.as_raw() as u32, VENDOR_ID, DEVICE_ID];
    words.into_iter().flat_map(u32::to_le_bytes).chain(uuid()).collect()
}

type Entries = BTreeMap<Key, Arc<[u8]>>;

pub struct Cache(Mutex<Entries>);

impl Cache {
    /// Takes the whole entries of saved data, and none if another driver or build has written it.
    fn open(data: &[u8]) -> Self {
        let mut rest = data.strip_prefix(&header()[..]).unwrap_or_default();
        let next = || {
            let (key, after_key) = rest.split_first_chunk()?;
            let (&length, after_length) = after_key.split_first_chunk()?;
            let (shader, after_shader) = after_length.split_at_checked(u32::from_le_bytes(length) as usize)?;
            rest = after_shader;
            Some((*key, shader.into()))
        };
        Self(Mutex::new(std::iter::from_fn(next).collect()))
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, key: &Key) -> Option<Shader> {
        let bytes = self.entries().get(key)?.clone();
        stored::load(&bytes).ok()
    }

    pub fn insert(&self, key: Key, shader: &Shader) {
        if let Ok(bytes) = stored::store(shader, &stored::Options::new().names(false)) {
            self.entries().insert(key, bytes.into());
        }
    }

    /// The header and then each entry. The program may ask for only some of these parts.
    fn parts(&self) -> Vec<Vec<u8>> {
        let entry = |(key, shader): (&Key, &Arc<[u8]>)| {
            [&key[..], &(shader.len() as u32).to_le_bytes(), shader].concat()
        };
        [header()].into_iter().chain(self.entries().iter().map(entry)).collect()
    }
}

commands!(
    fn vkCreatePipelineCache(
        _: &Device,
        info: &vk::PipelineCacheCreateInfo,
        _: Allocator,
        out: Out<Box<Cache>>,
    ) -> Result {
        out.write(Box::new(Cache::open(bytes(info.p_initial_data, info.initial_data_size))));
        Ok(())
    }

    fn vkDestroyPipelineCache(_: &Device, _: Option<Box<Cache>>, _: Allocator) {}

    fn vkGetPipelineCacheData(_: &Device, cache: &Cache, size: &mut usize, out: *mut c_void) -> Result {
        let room = if out.is_null() { usize::MAX } else { *size };
        *size = 0;
        for part in cache.parts() {
            if part.len() > room - *size {
                return Err(vk::Result::INCOMPLETE);
            } else if !out.is_null() {
                out.byte_add(*size).copy_from(part.as_ptr().cast(), part.len());
            }
            *size += part.len();
        }
        Ok(())
    }

    fn vkMergePipelineCaches(_: &Device, cache: &Cache, count: u32, others: *const &Cache) -> Result {
        for other in array(others, count) {
            let entries = other.entries().clone();
            cache.entries().extend(entries);
        }
        Ok(())
    }
);
