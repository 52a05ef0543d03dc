//! Damaged stored shaders, and the invariants that must hold for them.

use fastrand::Rng;
use spirv2nir::nir::{Shader, passes, stored};

use crate::invariants::{
    check_passes, choices, print, random_list, random_options, random_target, translate,
};

const HEADER_SIZE: usize = 16;
/// Passes on a forged shader need not grow it further than this to show a fault.
const INSTRUCTION_LIMIT: u32 = 1 << 14;

/// Gives bytes the checksum that `docs/stored.md` describes. It shares no code with the library, and so checks that page.
pub fn mend_checksum(bytes: &mut [u8]) {
    let Some((header, body)) = bytes.split_at_mut_checked(HEADER_SIZE) else { return };
    let mut padded = [&(body.len() as u64).to_le_bytes(), &*body].concat();
    padded.resize((padded.len() / 8 + 1) * 8, 0);
    let factor = 0x9e37_79b9_7f4a_7c15_u64;
    let words = padded.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
    let sum = words.fold(factor, |sum, word| (sum ^ word).wrapping_mul(factor).rotate_left(29));
    header[8..].copy_from_slice(&sum.to_le_bytes());
}

/// Changes a byte or two in place. Most numbers of the format are small, so the result often still loads.
pub fn mutate_stored(bytes: &mut [u8], seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let Some(body) = bytes.get_mut(HEADER_SIZE..).filter(|body| !body.is_empty()) else { return };
    for _ in 0..rng.u8(1..3) {
        let (at, other) = (rng.usize(..body.len()), rng.usize(..body.len()));
        body[at] = match rng.u8(..5) {
            0 => body[at].wrapping_add(1),
            1 => body[at].wrapping_sub(1),
            2 => body[other],
            3 => rng.u8(..4),
            _ => rng.u8(..0x80),
        };
    }
}

/// Translates a module, runs some passes and stores it.
pub fn stored_form(words: &[u32]) -> Option<Vec<u8>> {
    let rng = &mut choices(words);
    let mut shader = translate(words, &random_options(words, rng))?;
    shader.set_instruction_limit(INSTRUCTION_LIMIT);
    passes::run(&mut shader, &[random_target(rng), random_list(rng, &[])].join(",")).ok();
    Some(assert_round_trip(&shader))
}

/// A valid shader loads again, prints the same and gives the same bytes, which are returned.
pub fn assert_round_trip(shader: &Shader) -> Vec<u8> {
    let store =
        |shader: &Shader| stored::store(shader, &stored::Options::new()).expect("a valid shader is stored");
    let bytes = store(shader);
    let loaded = stored::load(&bytes).unwrap_or_else(|error| panic!("{error}\n{shader}"));
    assert!(store(&loaded) == bytes, "it is stored differently once it is loaded:\n{shader}");
    let (before, after) = (shader.to_string(), loaded.to_string());
    assert!(before == after, "it prints differently once it is loaded:\n{before}\n{after}");
    bytes
}

/// The bytes give an error, or a valid shader that all else takes. Returns whether they loaded.
pub fn check_stored(bytes: &[u8]) -> bool {
    let Ok(mut shader) = stored::load(bytes).map_err(print) else { return false };
    assert_round_trip(&shader);
    shader.set_instruction_limit(INSTRUCTION_LIMIT);
    check_passes(shader, &mut choices(&Vec::from_iter(bytes.iter().map(|&byte| byte.into()))));
    true
}
