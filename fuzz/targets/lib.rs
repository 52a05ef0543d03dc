//! What the fuzz targets share.

/// The little-endian words of a fuzzer's input.
pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// A libFuzzer mutator that mostly changes instructions, and now and then bytes.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    mutate_with(stress::mutate, data, size, max_size, seed)
}

/// Like [`mutate`], with another way to change instructions.
pub fn mutate_with(
    change: fn(&[u32], u64) -> Vec<u32>,
    data: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
) -> usize {
    let mutated = change(&words(&data[..size]), seed.into());
    if seed.is_multiple_of(16) || mutated.len() * 4 > max_size {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    data.iter_mut()
        .zip(mutated.iter().flat_map(|word| word.to_le_bytes()))
        .map(|(slot, byte)| *slot = byte)
        .count()
}
