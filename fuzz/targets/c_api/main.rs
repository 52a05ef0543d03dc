//! Mutated instructions through the C API, with random options and passes, random calls of the builder, and a walk that
//! passes every word of every description back as a handle.

#![no_main]

extern crate spirv2nir_capi;

mod builder;

use std::collections::BTreeSet;
use std::ffi::{CString, c_char, c_void};
use std::ptr::{null, null_mut};

use fastrand::Rng;

type Object = *mut c_void;
/// Larger than any struct of the API.
type Desc = [u64; 48];

const INTERNAL_ERROR: u32 = 15;

#[repr(C)]
struct Text(*const u8, usize);

unsafe extern "C" {
    fn spirv2nir_options_create(options: &mut Object) -> u32;
    fn spirv2nir_options_destroy(options: Object) -> u32;
    fn spirv2nir_options_set(options: Object, option: u32, value: u32) -> u32;
    fn spirv2nir_options_set_limit(options: Object, limit: u32, value: u32) -> u32;
    fn spirv2nir_options_set_capabilities(options: Object, numbers: *const u32, count: usize) -> u32;
    fn spirv2nir_options_set_specialization_data(
        options: Object,
        entries: *const [u64; 2],
        count: usize,
        data: *const u8,
        size: usize,
    ) -> u32;
    fn spirv2nir_options_set_log(
        options: Object,
        log: extern "C" fn(Object, *const Desc),
        user: Object,
    ) -> u32;
    fn spirv2nir_translate(
        code: *const u32,
        size: usize,
        options: Object,
        shader: &mut Object,
        error: &mut Object,
    ) -> u32;
    fn spirv2nir_get_diagnostic(error: Object, desc: &mut Desc, size: usize) -> u32;
    fn spirv2nir_diagnostic_destroy(error: Object) -> u32;
    fn spirv2nir_get_pass(index: u32, desc: &mut Desc, size: usize) -> u32;
    fn spirv2nir_shader_run_passes(
        shader: Object,
        list: *const c_char,
        progress: *mut bool,
        error: *mut Object,
    ) -> u32;
    fn spirv2nir_shader_link(shader: Object, library: Object, progress: *mut bool, error: *mut Object)
    -> u32;
    fn spirv2nir_shader_remove_unread_varyings(
        shader: Object,
        next: Object,
        progress: *mut bool,
        error: *mut Object,
    ) -> u32;
    fn spirv2nir_shader_validate(shader: Object, error: *mut Object) -> u32;
    fn spirv2nir_shader_clone(shader: Object, copy: &mut Object) -> u32;
    fn spirv2nir_shader_print(shader: Object, write: extern "C" fn(Object, Text), user: Object) -> u32;
    fn spirv2nir_shader_destroy(shader: Object) -> u32;
    fn spirv2nir_get_shader(shader: Object, desc: &mut Desc, size: usize) -> u32;
    fn spirv2nir_shader_create(stage: u32, shader: &mut Object) -> u32;
    fn spirv2nir_shader_store(
        shader: Object,
        flags: u32,
        take: extern "C" fn(Object, *const u8, usize),
        user: Object,
        error: *mut Object,
    ) -> u32;
    fn spirv2nir_shader_load(bytes: *const u8, size: usize, shader: &mut Object, error: *mut Object) -> u32;
    fn spirv2nir_link_stages(
        stages: *const Object,
        count: usize,
        target: Object,
        settings: *const c_char,
        counts: *mut Desc,
        size: usize,
        error: *mut Object,
    ) -> u32;
}

/// Declares functions of one signature, and a list of them.
macro_rules! getters {
    ($list:ident: $parameters:tt $($name:ident)*) => {
        unsafe extern "C" { $(fn $name $parameters -> u32;)* }
        const $list: &[unsafe extern "C" fn $parameters -> u32] = &[$($name),*];
    };
}

getters!(BY_INDEX: (shader: Object, index: u32, desc: &mut Desc, size: usize)
    spirv2nir_get_input spirv2nir_get_output spirv2nir_get_binding spirv2nir_get_spec_constant);
getters!(BY_HANDLE: (shader: Object, handle: u64, desc: &mut Desc, size: usize)
    spirv2nir_get_type spirv2nir_get_variable spirv2nir_get_constant spirv2nir_get_function spirv2nir_get_instr
    spirv2nir_get_liveness spirv2nir_get_divergence);
getters!(BY_BOTH: (shader: Object, handle: u64, index: u32, desc: &mut Desc, size: usize)
    spirv2nir_get_member spirv2nir_get_param spirv2nir_get_source spirv2nir_get_index
    spirv2nir_get_block spirv2nir_get_use spirv2nir_get_range);

/// What has been stored must load.
extern "C" fn load_again(_: Object, bytes: *const u8, size: usize) {
    let mut shader = null_mut();
    // SAFETY: the library lends this many bytes.
    unsafe {
        assert!(ok(spirv2nir_shader_load(bytes, size, &mut shader, null_mut())));
        spirv2nir_shader_destroy(shader);
    }
}

extern "C" fn log(_: Object, _: *const Desc) {}

extern "C" fn write(_: Object, text: Text) {
    // SAFETY: the library lends this many bytes.
    assert!(std::str::from_utf8(unsafe { std::slice::from_raw_parts(text.0, text.1) }).is_ok());
}

/// Whether a call succeeded. It may fail for any reason but a bug.
#[track_caller]
fn ok(result: u32) -> bool {
    assert_ne!(result, INTERNAL_ERROR);
    result == 0
}

unsafe fn random_options(rng: &mut Rng) -> Object {
    let mut options = null_mut();
    let number = |rng: &mut Rng| rng.u32(..) >> rng.u32(..32);
    let entries: Vec<[u64; 2]> =
        (0..rng.u8(..4)).map(|_| [rng.u64(..4) | rng.u64(..20) << 32, rng.u64(..10)]).collect();
    let data = rng.u128(..).to_le_bytes();
    // SAFETY: every pointer is to a live object of the right size.
    unsafe {
        ok(spirv2nir_options_create(&mut options));
        ok(spirv2nir_options_set_log(options, log, null_mut()));
        ok(spirv2nir_options_set_limit(options, 4, 1 << 12));
        ok(spirv2nir_options_set_limit(options, 5, 1 << 16));
        ok(spirv2nir_options_set_specialization_data(
            options,
            entries.as_ptr(),
            entries.len(),
            data.as_ptr(),
            data.len(),
        ));
        for _ in 0..rng.u8(..4) {
            ok(match rng.u8(..16) {
                0 => spirv2nir_options_set_limit(options, rng.u32(..8), rng.u32(..4096)),
                1 => {
                    spirv2nir_options_set_capabilities(options, [0, 1, number(rng)].as_ptr(), rng.usize(..4))
                }
                2 => spirv2nir_options_set(options, rng.u32(11..15), number(rng)),
                _ => spirv2nir_options_set(options, rng.u32(..12), rng.u32(..6)),
            });
        }
    }
    options
}

/// The name of a pass, or a setting with some value.
fn random_pass(rng: &mut Rng) -> String {
    let mut desc = [0; 48];
    // SAFETY: `desc` has the size given, and starts with a text that lasts.
    let name = unsafe {
        while !ok(spirv2nir_get_pass(rng.u32(..128), &mut desc, size_of::<Desc>())) {}
        String::from_utf8_lossy(std::slice::from_raw_parts(desc[0] as *const u8, desc[1] as usize))
    };
    let values = [
        "0",
        "1",
        "32",
        "4294967295",
        "true",
        "ssbo",
        "ubo:address64",
        "ssbo:offset32",
        "fdiv+ffma+fsub",
        "2x2x1",
    ];
    let is_setting = desc[4] >> 8 & 1 != 0;
    if is_setting { format!("{name}={}", values[rng.usize(..values.len())]) } else { name.into() }
}

/// Tries the words of descriptions as handles, up to a number of calls. `seen` brings stale ones.
unsafe fn walk(shader: Object, seen: &mut BTreeSet<u64>, rng: &mut Rng) {
    let (mut desc, size, mut work) =
        ([0; 48], size_of::<Desc>(), Vec::from_iter(seen.iter().copied().take(8)));
    // A handle's top bits count changes, so this leaves out the pointers, which differ from run to run.
    let mut note = |desc: &Desc, work: &mut Vec<u64>| {
        work.extend(desc.iter().filter(|&&word| word >> 40 == 0 && word >> 32 != 0 && seen.insert(word)))
    };
    // SAFETY: the shader is live, and `desc` has the size given.
    unsafe {
        assert!(ok(spirv2nir_get_shader(shader, &mut desc, size)));
        note(&desc, &mut work);
        for get in BY_INDEX {
            ok(get(shader, rng.u32(..3), &mut desc, size));
            note(&desc, &mut work);
        }
        for _ in 0..200 {
            let Some(handle) = work.pop().map(|handle| handle + u64::from(rng.u8(..16) == 0)) else { break };
            let index = rng.u32(..3);
            for get in BY_BOTH.iter().map(Ok).chain(BY_HANDLE.iter().map(Err)) {
                let result = match get {
                    Ok(get) => get(shader, handle, index, &mut desc, size),
                    Err(get) => get(shader, handle, &mut desc, size),
                };
                if ok(result) {
                    note(&desc, &mut work);
                }
            }
        }
    }
}

unsafe fn exercise(shader: Object, rng: &mut Rng) {
    let (mut seen, mut copy) = (BTreeSet::new(), null_mut());
    let list =
        CString::new((0..rng.u8(1..6)).map(|_| random_pass(rng)).collect::<Vec<_>>().join(",")).unwrap();
    // SAFETY: both shaders are live until they are destroyed, and the other pointers are null or valid.
    unsafe {
        walk(shader, &mut seen, rng);
        assert!(ok(spirv2nir_shader_clone(shader, &mut copy)));
        for _ in 0..rng.u8(..6) {
            builder::change(shader, &seen, rng);
            walk(shader, &mut seen, rng);
        }
        ok(spirv2nir_shader_run_passes(
            shader,
            if rng.u8(..64) == 0 { null() } else { list.as_ptr() },
            null_mut(),
            null_mut(),
        ));
        let with_other = [spirv2nir_shader_link, spirv2nir_shader_remove_unread_varyings][rng.usize(..2)];
        ok(with_other(shader, copy, &mut false, null_mut()));
        ok(spirv2nir_link_stages(
            [shader, copy].as_ptr(),
            rng.usize(..8) % 7 % 3,
            null_mut(),
            null(),
            null_mut(),
            0,
            null_mut(),
        ));
        builder::change(shader, &seen, rng);
        assert!(ok(spirv2nir_shader_store(shader, rng.u32(..4), load_again, null_mut(), null_mut())));
        assert!(ok(spirv2nir_shader_validate(shader, null_mut())), "invalid IR after {list:?}");
        walk(shader, &mut seen, rng);
        ok(spirv2nir_shader_print(shader, write, null_mut()));
        spirv2nir_shader_destroy(copy);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let words = spirv2nir_fuzz::words(bytes);
    let (rng, mut shader, mut error) = (&mut stress::choices(&words), null_mut(), null_mut());
    // SAFETY: each object is used between its making and its destruction.
    unsafe {
        let options = random_options(rng);
        if ok(spirv2nir_translate(words.as_ptr(), words.len() * 4, options, &mut shader, &mut error)) {
            exercise(shader, rng);
        } else {
            assert!(ok(spirv2nir_get_diagnostic(error, &mut [0; 48], size_of::<Desc>())));
            if ok(spirv2nir_shader_create(rng.u32(..16), &mut shader)) {
                exercise(shader, rng);
            }
        }
        spirv2nir_diagnostic_destroy(error);
        spirv2nir_shader_destroy(shader);
        spirv2nir_options_destroy(options);
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    spirv2nir_fuzz::mutate(data, size, max_size, seed)
});
