//! Mutated stored shaders through the loader, the passes and the back end. The mutator mends the checksum, and turns each
//! seed that is SPIR-V into a stored shader first.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    stress::check_stored(
        &stress::stored_form(&spirv2nir_fuzz::words(bytes)).unwrap_or_else(|| bytes.to_vec()),
    );
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let size = match stress::stored_form(&spirv2nir_fuzz::words(&data[..size])) {
        Some(stored) => data.iter_mut().take(max_size).zip(stored).map(|(slot, byte)| *slot = byte).count(),
        None if seed.is_multiple_of(4) => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
        None => {
            stress::mutate_stored(&mut data[..size], seed.into());
            size.min(max_size)
        }
    };
    if !seed.is_multiple_of(61) {
        stress::mend_checksum(&mut data[..size]);
    }
    size
});
