//! Mutated instructions through the frontend, the passes and the back end.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    stress::check_pipelines(&spirv2nir_fuzz::words(bytes));
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    spirv2nir_fuzz::mutate(data, size, max_size, seed)
});
