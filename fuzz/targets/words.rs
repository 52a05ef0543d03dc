//! Raw words through the frontend.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    stress::check_frontend(&spirv2nir_fuzz::words(bytes));
});
