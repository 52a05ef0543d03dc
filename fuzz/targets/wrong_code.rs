//! Mutated instructions through random passes, with the interpreter comparing the results before and after them.

#![no_main]

use libfuzzer_sys::Corpus;

// A module without results tests no pass, and neither would most mutations of it.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> Corpus {
    if stress::check_meaning(&spirv2nir_fuzz::words(bytes)) { Corpus::Keep } else { Corpus::Reject }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    spirv2nir_fuzz::mutate_with(stress::mutate_meaning, data, size, max_size, seed)
});
