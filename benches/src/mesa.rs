//! Calls Mesa's frontend inside conda-forge's build of lavapipe, which keeps its symbol table.
//!
//! These functions are internal to Mesa: their signatures, the layout of their options and the constants here
//! hold for [`VERSION`] only.

use std::collections::HashMap;
use std::error::Error;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::transmute_copy;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{NonNull, null};

use object::{Object, ObjectSymbol};

use crate::workload::Job;

const VERSION: &str = "Mesa 26.2.3";

/// In the order of Mesa's stage numbers.
const STAGES: [&str; 15] = [
    "vs", "tcs", "tes", "gs", "fs", "cs", "task", "mesh", "rgen", "rahit", "rchit", "rmiss", "rint", "rcall",
    "cl",
];

const FUNCTION_TEMP_MODE: c_int = 0x80_0000;
const ALL_MODES: c_int = -1;

/// The passes with which Mesa does the job of `to_ssa`. A pass with one parameter ignores the second argument.
const TO_SSA: [(&str, c_int); 12] = [
    ("nir_lower_variable_initializers", FUNCTION_TEMP_MODE),
    ("nir_lower_returns", 0),
    ("nir_inline_functions", 0),
    ("nir_opt_copy_prop", 0),
    ("nir_opt_deref", 0),
    ("nir_remove_non_cmat_call_entrypoints", 0),
    ("nir_lower_variable_initializers", ALL_MODES),
    ("nir_split_var_copies", 0),
    ("nir_lower_global_vars_to_local", 0),
    ("nir_lower_vars_to_ssa", 0),
    ("nir_opt_copy_prop", 0),
    ("nir_opt_dce", 0),
];

/// Values of `nir_address_format`.
mod address {
    pub const GLOBAL_64: u32 = 1;
    pub const VEC2_INDEX_OFFSET: u32 = 7;
    pub const OFFSET_32: u32 = 9;
    pub const OFFSET_32_AS_64: u32 = 10;
    pub const LOGICAL: u32 = 11;
}

/// `spirv_to_nir_options`, with zeros for all that a Vulkan driver may leave unset.
#[repr(C, align(8))]
#[derive(Default)]
struct Options {
    is_opencl: u32,
    switches: [u32; 7],
    /// For uniform, storage and physical buffers, push constants, shared memory and task payloads.
    shader_formats: [u32; 6],
    /// For global, temporary and constant memory.
    kernel_formats: [u32; 3],
    min_alignments: [u32; 2],
    descriptor_sizes_and_alignments: [u32; 6],
    rest: [u32; 32],
}

impl Options {
    fn new(is_kernel: bool) -> Options {
        use address::*;
        let (shared, global, temporary) =
            if is_kernel { (OFFSET_32_AS_64, GLOBAL_64, OFFSET_32_AS_64) } else { (OFFSET_32, 0, 0) };
        Options {
            is_opencl: is_kernel.into(),
            shader_formats: [VEC2_INDEX_OFFSET, VEC2_INDEX_OFFSET, GLOBAL_64, LOGICAL, shared, OFFSET_32],
            kernel_formats: [global, temporary, GLOBAL_64],
            descriptor_sizes_and_alignments: [64; 6],
            ..Options::default()
        }
    }
}

type Translate = unsafe extern "C" fn(
    *const u32,
    usize,
    *const c_void,
    c_int,
    *const c_char,
    &Options,
    *const c_void,
) -> *mut c_void;
type Pass = unsafe extern "C" fn(NonNull<c_void>, c_int);
type OnShader = unsafe extern "C" fn(NonNull<c_void>);

pub struct Mesa {
    translate: Translate,
    to_ssa: Vec<(Pass, c_int)>,
    optimize: OnShader,
    print: unsafe extern "C" fn(NonNull<c_void>, *mut libc::FILE),
    sweep: OnShader,
    free: OnShader,
    compiler_options: *const c_void,
}

impl Mesa {
    pub fn load() -> Result<Mesa, Box<dyn Error>> {
        let path =
            testkit::lavapipe().ok_or("conda-forge's lavapipe is not installed; see tests/setup.sh")?;
        let image = std::fs::read(&path)?;
        if !image.windows(VERSION.len()).any(|window| window == VERSION.as_bytes()) {
            return Err(format!("{} is not {VERSION}", path.display()).into());
        }
        let symbols = Symbols::load(&path, &image)?;
        // SAFETY: each type is that of the symbol in the version that was just checked.
        unsafe {
            symbols.get::<unsafe extern "C" fn()>("glsl_type_singleton_init_or_ref")?();
            let to_ssa =
                TO_SSA.iter().map(|&(name, argument)| symbols.get(name).map(|pass| (pass, argument)));
            Ok(Mesa {
                translate: symbols.get("spirv_to_nir")?,
                to_ssa: to_ssa.collect::<Result<_, _>>()?,
                optimize: symbols.get("lvp_shader_optimize")?,
                print: symbols.get("nir_print_shader")?,
                sweep: symbols.get("nir_sweep")?,
                free: symbols.get("ralloc_free")?,
                compiler_options: symbols.get("gallivm_nir_options")?,
            })
        }
    }

    /// Gets an entry point ready, unless Mesa refuses it or crashes on it.
    pub fn prepare<'a>(&'a self, job: &'a Job) -> Option<Prepared<'a>> {
        let stage_name = job.stage.to_string();
        let stage = STAGES.iter().position(|&name| name == stage_name)? as c_int;
        let (entry, options) = (CString::new(job.entry.as_str()).ok()?, Options::new(stage_name == "cl"));
        let prepared = Prepared { mesa: self, words: &job.words, stage, entry, options };
        holds_in_child_process(|| prepared.optimize().is_some()).then_some(prepared)
    }
}

/// An entry point that Mesa accepts.
pub struct Prepared<'a> {
    mesa: &'a Mesa,
    words: &'a [u32],
    stage: c_int,
    entry: CString,
    options: Options,
}

impl Prepared<'_> {
    pub fn translate(&self) -> Option<Shader<'_>> {
        let Prepared { mesa, words, stage, entry, options } = self;
        // SAFETY: all pointers are valid for the call, and there is no specialization data.
        let shader = unsafe {
            (mesa.translate)(
                words.as_ptr(),
                words.len(),
                null(),
                *stage,
                entry.as_ptr(),
                options,
                mesa.compiler_options,
            )
        };
        NonNull::new(shader).map(|shader| Shader(shader, mesa))
    }

    pub fn to_ssa(&self) -> Option<Shader<'_>> {
        let shader = self.translate()?;
        for &(pass, argument) in &self.mesa.to_ssa {
            // SAFETY: the shader is live, and the passes run in an order that Mesa's drivers use.
            unsafe { pass(shader.0, argument) };
        }
        Some(shader)
    }

    /// The shader after lavapipe's own optimisation loop, which also makes arithmetic scalar.
    pub fn optimize(&self) -> Option<Shader<'_>> {
        let shader = self.to_ssa()?;
        // SAFETY: the shader is live, and in the form in which lavapipe optimises it.
        unsafe { (self.mesa.optimize)(shader.0) };
        Some(shader)
    }

    /// The translated shader without the allocations that it no longer uses, so that they do not count against it.
    pub fn translate_and_sweep(&self) -> Option<Shader<'_>> {
        let shader = self.translate()?;
        // SAFETY: the shader is live.
        unsafe { (self.mesa.sweep)(shader.0) };
        Some(shader)
    }
}

pub struct Shader<'a>(NonNull<c_void>, &'a Mesa);

impl Shader<'_> {
    pub fn print(&self) -> String {
        let (mut text, mut length) = (std::ptr::null_mut(), 0);
        // SAFETY: the shader is live. Closing the stream leaves a string that ends in NUL, which is then ours to free.
        unsafe {
            let stream = libc::open_memstream(&mut text, &mut length);
            assert!(!stream.is_null(), "cannot open a stream in memory");
            (self.1.print)(self.0, stream);
            libc::fclose(stream);
            let copy = CStr::from_ptr(text).to_string_lossy().into_owned();
            libc::free(text.cast());
            copy
        }
    }
}

impl Drop for Shader<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner of the shader.
        unsafe { (self.1.free)(self.0) }
    }
}

/// The addresses of a loaded library's symbols, private ones included.
struct Symbols<'a> {
    offsets: HashMap<&'a str, usize>,
    base: *const u8,
}

impl<'a> Symbols<'a> {
    fn load(path: &Path, image: &'a [u8]) -> Result<Self, Box<dyn Error>> {
        let file = object::read::elf::ElfFile64::<object::Endianness>::parse(image)?;
        let offsets: HashMap<_, _> = file
            .symbols()
            .filter_map(|symbol| Some((symbol.name().ok()?, symbol.address() as usize)))
            .collect();
        let exported = c"vk_icdGetInstanceProcAddr";
        let offset = *offsets.get(exported.to_str()?).ok_or("this lavapipe has no symbol table")?;
        let path = CString::new(path.as_os_str().as_bytes())?;
        // SAFETY: both strings end in NUL, and the library is a Vulkan driver, which is made to be loaded like this.
        let address = unsafe {
            let library =
                NonNull::new(libc::dlopen(path.as_ptr(), libc::RTLD_NOW)).ok_or("cannot load lavapipe")?;
            NonNull::new(libc::dlsym(library.as_ptr(), exported.as_ptr()))
                .ok_or("this is no Vulkan driver")?
        };
        Ok(Symbols { offsets, base: address.as_ptr().cast::<u8>().wrapping_sub(offset) })
    }

    /// # Safety
    ///
    /// `T` must be the type of a pointer to the symbol.
    unsafe fn get<T>(&self, name: &str) -> Result<T, String> {
        let offset = self.offsets.get(name).ok_or_else(|| format!("lavapipe has no symbol {name}"))?;
        // SAFETY: the caller vouches for the type.
        Ok(unsafe { transmute_copy(&self.base.wrapping_add(*offset)) })
    }
}

/// Whether `test` returns true within a minute. Mesa does not survive every module, so a forked child runs it.
fn holds_in_child_process(test: impl FnOnce() -> bool) -> bool {
    // SAFETY: this process has one thread at this point, so the child may allocate. It never returns.
    unsafe {
        match libc::fork() {
            -1 => panic!("cannot fork: {}", std::io::Error::last_os_error()),
            0 => {
                libc::close(libc::STDERR_FILENO);
                libc::alarm(60);
                libc::_exit(c_int::from(!test()))
            }
            child => {
                let mut status = -1;
                libc::waitpid(child, &mut status, 0);
                status == 0
            }
        }
    }
}
