//! The first 16 bytes: the magic number, the version and the checksum.

use super::bytes::Input;
use super::{Error, ErrorKind};

const MAGIC: [u8; 4] = *b"\x89NIR";
const VERSION: u32 = 1;
const CHECKSUM_START: usize = 8;
const SIZE: usize = 16;

/// Whether the bytes start as a stored shader does, of any version.
pub fn is_stored(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC)
}

/// A header that still lacks its checksum.
pub(super) fn blank() -> Vec<u8> {
    [&MAGIC[..], &VERSION.to_le_bytes(), &[0; SIZE - CHECKSUM_START]].concat()
}

pub(super) fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    let sum = checksum(&bytes[SIZE..]);
    bytes[CHECKSUM_START..SIZE].copy_from_slice(&sum.to_le_bytes());
    bytes
}

/// Checks the header, and gives what follows it.
pub(super) fn open(bytes: &[u8]) -> Result<Input<'_>, Error> {
    let not_stored = || Error::new(ErrorKind::NotStored, format_args!("this is not a stored shader"));
    let damaged = |how: &str| Error::new(ErrorKind::Damaged, format_args!("the stored shader is {how}"));
    let rest = bytes.strip_prefix(&MAGIC).ok_or_else(not_stored)?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(|| damaged("cut short"))?;
    match u32::from_le_bytes(*version) {
        VERSION => {}
        0 => return Err(damaged("damaged: its version is 0")),
        later => {
            let why = format!(
                "the stored shader has format version {later}, and this release reads up to {VERSION}"
            );
            return Err(Error::new(ErrorKind::Version, format_args!("{why}")));
        }
    }
    let (sum, rest) = rest.split_first_chunk().ok_or_else(|| damaged("cut short"))?;
    if u64::from_le_bytes(*sum) != checksum(rest) {
        return Err(damaged("damaged or cut short: its checksum does not match"));
    }
    Ok(Input::new(bytes, SIZE))
}

/// Each step is a bijection of the sum, so a change within one word always shows. It does not stop a forger.
fn checksum(bytes: &[u8]) -> u64 {
    /// 2^64 divided by the golden ratio, which is odd.
    const FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
    let (words, rest) = bytes.as_chunks();
    let last: [u8; 8] = std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
    let step =
        |sum: u64, word: &[u8; 8]| (sum ^ u64::from_le_bytes(*word)).wrapping_mul(FACTOR).rotate_left(29);
    words.iter().chain([&last]).fold(step(FACTOR, &(bytes.len() as u64).to_le_bytes()), step)
}
