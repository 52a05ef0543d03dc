//! Byte storage. Buffers, images, variables, inputs and outputs all live in a [`Memory`].
//!
//! A memory is sparse, so a size that a shader merely claims costs nothing. It has two layers: the initial bytes, and the
//! bytes that the run has written over them. The second layer is therefore the run's result, and dropping it restores
//! the inputs.

mod layout;
mod space;

use std::collections::BTreeMap;

pub(crate) use layout::Layout;
pub(crate) use space::{SLOT_SIZE, Space};

use crate::value::Scalar;

const PAGE_SIZE: u64 = 16;

/// A memory that has one copy for each invocation or vertex keeps copy `n` at offset `n * REGION_SIZE`.
pub(crate) const REGION_SIZE: u64 = 1 << 32;

pub(crate) fn region(number: u32) -> u64 {
    u64::from(number) * REGION_SIZE
}

/// What a byte holds that has neither an initial nor a written value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fill {
    Undefined,
    Zero,
    /// Nothing yet. The generator chooses an initial value when the shader first reads it.
    Generated,
}

/// Who shares a memory, and how long it lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    /// Each invocation of a workgroup has a region, and all regions start with the initial bytes of the first.
    Invocation,
    Workgroup,
    /// It lasts for the run, but is no part of the result.
    Run,
    /// It belongs to the application or the pipeline, so what is written to it is a result.
    Outside,
}

/// Identifies an access for the detection of data races: the invocation, and how many barriers it has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Accessor {
    pub invocation: u16,
    pub barriers: u16,
    /// Whether the access promises that nothing writes the memory, so that any write conflicts with it.
    pub is_read_only: bool,
}

impl Accessor {
    /// Stands for the invocations whose writes have raced.
    const SEVERAL: u16 = u16::MAX;
    fn races_with(self, other: Self) -> bool {
        other.is_read_only || self.barriers == other.barriers && self.invocation != other.invocation
    }
}

/// A byte that the run has written.
#[derive(Clone, Copy, Debug)]
struct Written {
    value: u8,
    undefined: u8,
    /// If a scalar starts at this byte, its size in bytes, and otherwise 0.
    scalar_size: u8,
    writer: Option<Accessor>,
}

impl Written {
    fn races_with(self, accessor: Option<Accessor>) -> bool {
        self.writer.zip(accessor).is_some_and(|(writer, accessor)| writer.races_with(accessor))
    }
}

type Pages<T> = BTreeMap<u64, [Option<T>; PAGE_SIZE as usize]>;

fn get<T: Copy>(pages: &Pages<T>, offset: u64, count: u8) -> [Option<T>; 8] {
    let (mut found, mut page) = ([None; 8], None);
    for (at, byte) in (0..count).zip(&mut found) {
        let offset = offset.wrapping_add(at.into());
        if at == 0 || offset.is_multiple_of(PAGE_SIZE) {
            page = pages.get(&(offset / PAGE_SIZE));
        }
        *byte = page.and_then(|page| page[(offset % PAGE_SIZE) as usize]);
    }
    found
}

fn entry<T: Copy>(pages: &mut Pages<T>, offset: u64) -> &mut Option<T> {
    &mut pages.entry(offset / PAGE_SIZE).or_insert([None; PAGE_SIZE as usize])[(offset % PAGE_SIZE) as usize]
}

fn entries<T: Copy>(pages: &Pages<T>) -> impl Iterator<Item = (u64, T)> + '_ {
    pages.iter().flat_map(|(page, bytes)| {
        (0..PAGE_SIZE).zip(bytes).filter_map(move |(at, &byte)| Some((page * PAGE_SIZE + at, byte?)))
    })
}

#[derive(Clone, Debug)]
pub(crate) struct Memory {
    pub space: Space,
    pub owner: Owner,
    pub fill: Fill,
    /// The size in bytes, of each region if it has several.
    pub size: u64,
    initial: Pages<u8>,
    written: Pages<Written>,
}

impl Memory {
    pub fn new(space: Space, owner: Owner, fill: Fill, size: u64) -> Self {
        Self { space, owner, fill, size, initial: Pages::new(), written: Pages::new() }
    }

    /// The number of pages that it holds, as a measure of the host's memory.
    pub fn pages(&self) -> usize {
        self.initial.len() + self.written.len()
    }

    pub fn set_initial(&mut self, offset: u64, bytes: &[u8]) {
        for (at, &byte) in (0..).zip(bytes) {
            *entry(&mut self.initial, offset.wrapping_add(at)) = Some(byte);
        }
    }

    /// Gives an initial value to those of the bytes that have none.
    pub fn add_initial(&mut self, offset: u64, bytes: &[u8]) {
        for (at, &byte) in (0..).zip(bytes) {
            entry(&mut self.initial, offset.wrapping_add(at)).get_or_insert(byte);
        }
    }

    /// Reads a little-endian scalar of up to 8 bytes. Gives `None` if one of them is yet to be generated. A byte whose
    /// write races with `reader` is undefined.
    pub fn read(&self, offset: u64, count: u8, reader: Option<Accessor>) -> Option<Scalar> {
        let written = get(&self.written, offset, count);
        let initial = match self.owner {
            _ if written[..count.into()].iter().all(Option::is_some) => [None; 8],
            Owner::Invocation => get(&self.initial, offset % REGION_SIZE, count),
            _ => get(&self.initial, offset, count),
        };
        let mut scalar = Scalar::default();
        for at in 0..usize::from(count) {
            let (value, undefined) = match (written[at], initial[at], self.fill) {
                (Some(byte), ..) if byte.races_with(reader) => (byte.value, u8::MAX),
                (Some(byte), ..) => (byte.value, byte.undefined),
                (None, Some(value), _) => (value, 0),
                (None, None, Fill::Zero) => (0, 0),
                (None, None, Fill::Undefined) => (Scalar::undefined(64).bits.to_le_bytes()[at], u8::MAX),
                (None, None, Fill::Generated) => return None,
            };
            scalar.bits |= u64::from(value) << (8 * at);
            scalar.undefined |= u64::from(undefined) << (8 * at);
        }
        Some(scalar)
    }

    /// Writes a scalar. Unless the write `is_ordered`, as an atomic one is, a byte becomes undefined where a racing write
    /// gave it another value.
    pub fn write(
        &mut self,
        offset: u64,
        count: u8,
        scalar: Scalar,
        writer: Option<Accessor>,
        is_ordered: bool,
    ) {
        for at in 0..count {
            let (value, undefined) = ((scalar.bits >> (8 * at)) as u8, (scalar.undefined >> (8 * at)) as u8);
            let byte = entry(&mut self.written, offset.wrapping_add(at.into()));
            let rival = byte.filter(|old| !is_ordered && old.races_with(writer));
            let is_contested = rival.is_some_and(|old| old.value != value || old.undefined != 0);
            let undefined = if is_contested { u8::MAX } else { undefined };
            // The rival may also come after this invocation's next write.
            let writer = writer.map(|own| {
                if rival.is_some() { Accessor { invocation: Accessor::SEVERAL, ..own } } else { own }
            });
            *byte = Some(Written { value, undefined, scalar_size: if at == 0 { count } else { 0 }, writer });
        }
    }

    /// Whether the run has written this byte.
    pub fn is_written(&self, offset: u64) -> bool {
        get(&self.written, offset, 1)[0].is_some()
    }

    /// The offset and size of each scalar that the run has written, in order. Where a later write split a scalar, its
    /// remaining bytes come one by one.
    pub fn written_scalars(&self) -> impl Iterator<Item = (u64, u8)> + '_ {
        let mut bytes = entries(&self.written).peekable();
        std::iter::from_fn(move || {
            let (offset, first) = bytes.next()?;
            let mut size = 1;
            while size < first.scalar_size && bytes.next_if(|(_, byte)| byte.scalar_size == 0).is_some() {
                size += 1;
            }
            Some((offset, size))
        })
    }

    pub fn initial_bytes(&self) -> impl Iterator<Item = (u64, u8)> + '_ {
        entries(&self.initial)
    }

    pub fn forget_writes(&mut self) {
        self.written.clear();
    }

    /// Forgets what was written to one region, after copying it to another if that is given.
    pub fn move_region(&mut self, from: u32, to: Option<u32>) {
        let first = region(from) / PAGE_SIZE;
        let pages: Vec<u64> =
            self.written.range(first..first + REGION_SIZE / PAGE_SIZE).map(|page| *page.0).collect();
        for number in pages {
            if let Some((page, to)) = self.written.remove(&number).zip(to) {
                self.written.insert(number - first + region(to) / PAGE_SIZE, page);
            }
        }
    }
}
