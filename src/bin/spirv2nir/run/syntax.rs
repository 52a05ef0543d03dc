//! Parses the values of the flags of `--run`. An error here is wrong usage, and says how to write the value.

use std::path::{Path, PathBuf};

use nir_interpreter::{AddressMode, CompareOp, Descriptor, Filter, Sampler};
use spirv2nir::nir::{BuiltIn, Slot};

use super::MOST_BYTES;

type Result<T> = std::result::Result<T, String>;

/// The longest side of a blank image or of the viewport.
const LONGEST_SIDE: u32 = 1 << 14;

/// One item of a list of words.
#[derive(Clone, Copy)]
pub enum Word {
    Integer(i64),
    /// Rounded from the decimal text to each size, so that neither is rounded twice.
    Float(f32, f64),
    Bits(u32),
    /// The device address of a buffer, which takes two words.
    Address(Descriptor),
}

/// The contents of a buffer or of another block of memory.
#[derive(Clone)]
pub enum Data {
    Words(Vec<Word>),
    File(PathBuf),
}

#[derive(Clone)]
pub enum ImageSource {
    Blank([u32; 2]),
    File(PathBuf),
}

#[derive(Clone)]
pub struct Save {
    pub source: Saved,
    pub path: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Saved {
    Resource(Descriptor),
    FragmentOutput(Slot),
}

#[derive(Clone, Copy)]
pub enum Invocation {
    Number(u32),
    Pixel([u32; 2]),
}

impl Data {
    pub fn file(&self) -> Option<&Path> {
        if let Data::File(path) = self { Some(path) } else { None }
    }
}

impl ImageSource {
    pub fn file(&self) -> Option<&Path> {
        if let ImageSource::File(path) = self { Some(path) } else { None }
    }
}

pub fn buffer(argument: &str) -> Result<(Descriptor, Data)> {
    let (place, contents) = assignment(argument, "0.1=1,2,3")?;
    Ok((descriptor(place)?, data(contents)?))
}

pub fn uniform(argument: &str) -> Result<(u32, Data)> {
    let (location, contents) = assignment(argument, "0=1,2,3")?;
    Ok((number(location)?, data(contents)?))
}

pub fn data(text: &str) -> Result<Data> {
    match text.strip_prefix('@') {
        Some(file) => path(file).map(Data::File),
        None => words(text).map(Data::Words),
    }
}

pub fn image(argument: &str) -> Result<(Descriptor, ImageSource)> {
    let (place, source) = assignment(argument, "0.1=albedo.png or 0.1=64x64")?;
    let is_size = source.contains('x') && source.bytes().all(|byte| byte == b'x' || byte.is_ascii_digit());
    let source = if is_size {
        ImageSource::Blank(size(source)?)
    } else {
        // The @ is needless here, but natural after --buffer.
        ImageSource::File(path(source.strip_prefix('@').unwrap_or(source))?)
    };
    Ok((descriptor(place)?, source))
}

pub fn sampler(argument: &str) -> Result<(Descriptor, Sampler)> {
    const FILTERS: [(&str, Filter); 2] = [("linear", Filter::Linear), ("nearest", Filter::Nearest)];
    const ADDRESS_MODES: [(&str, AddressMode); 5] = [
        ("repeat", AddressMode::Repeat),
        ("mirror", AddressMode::MirroredRepeat),
        ("clamp", AddressMode::ClampToEdge),
        ("border", AddressMode::ClampToBorder),
        ("mirror-clamp", AddressMode::MirrorClampToEdge),
    ];
    const COMPARISONS: [(&str, CompareOp); 8] = [
        ("less", CompareOp::Less),
        ("less-equal", CompareOp::LessOrEqual),
        ("greater", CompareOp::Greater),
        ("greater-equal", CompareOp::GreaterOrEqual),
        ("equal", CompareOp::Equal),
        ("not-equal", CompareOp::NotEqual),
        ("never", CompareOp::Never),
        ("always", CompareOp::Always),
    ];
    let (place, modes) = assignment(argument, "0.1=nearest,clamp")?;
    let mut modes: Vec<&str> = modes.split(',').map(str::trim).collect();
    let sampler = Sampler::new(take_mode(&mut modes, &FILTERS))
        .with_address_modes([take_mode(&mut modes, &ADDRESS_MODES); 3])
        .with_compare_op(take_mode(&mut modes, &COMPARISONS));
    if let Some(mode) = modes.first() {
        let kinds = [names(&FILTERS), names(&ADDRESS_MODES), names(&COMPARISONS)].join("; ");
        return Err(format!("{mode:?} does not fit; name at most one of each kind: {kinds}"));
    }
    Ok((descriptor(place)?, sampler))
}

/// Removes from `modes` one that the table names, and gives its value. The table's first row is the default.
fn take_mode<T: Copy>(modes: &mut Vec<&str>, table: &[(&str, T)]) -> T {
    for &(name, value) in table {
        if let Some(position) = modes.iter().position(|mode| mode.eq_ignore_ascii_case(name)) {
            modes.remove(position);
            return value;
        }
    }
    table[0].1
}

fn names<T>(table: &[(&str, T)]) -> String {
    table.iter().map(|row| row.0).collect::<Vec<_>>().join(", ")
}

/// A slot, and its values for each vertex.
pub fn input(argument: &str) -> Result<(Slot, Vec<Vec<Word>>)> {
    let (place, vertices) = assignment(argument, "0=0.5,1.0")?;
    Ok((slot(place)?, vertices.split('/').map(words).collect::<Result<_>>()?))
}

pub fn save(argument: &str) -> Result<Save> {
    let (place, file) = assignment(argument, "0.1=out.bin or 0=frame.png")?;
    let source = if place.contains(['.', '[']) {
        Saved::Resource(descriptor(place)?)
    } else {
        Saved::FragmentOutput(slot(place)?)
    };
    Ok(Save { source, path: path(file.strip_prefix('@').unwrap_or(file))? })
}

pub fn groups(text: &str) -> Result<[u32; 3]> {
    match text.split(',').map(number).collect::<Result<Vec<_>>>()?[..] {
        [x] => Ok([x, 1, 1]),
        [x, y] => Ok([x, y, 1]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err("write at most three numbers, such as 4,2,1".into()),
    }
}

pub fn size(text: &str) -> Result<[u32; 2]> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    let sides = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("write WxH, such as 64x48, with sides from 1 to {LONGEST_SIDE}"))
}

pub fn invocation(text: &str) -> Result<Invocation> {
    match text.split_once(',') {
        Some((x, y)) => Ok(Invocation::Pixel([number(x)?, number(y)?])),
        None => number(text).map(Invocation::Number),
    }
}

pub fn subgroup_size(text: &str) -> Result<u32> {
    let size = text.parse().ok().filter(|size: &u32| size.is_power_of_two() && (4..=128).contains(size));
    size.ok_or_else(|| "a subgroup's size is a power of two from 4 to 128".into())
}

fn assignment<'a>(argument: &'a str, example: &str) -> Result<(&'a str, &'a str)> {
    let (place, value) =
        argument.split_once('=').ok_or_else(|| format!("the = is missing, as in {example}"))?;
    Ok((place.trim(), value))
}

fn number(text: &str) -> Result<u32> {
    text.trim().parse().map_err(|_| format!("{text:?} is no number from 0 to {}", u32::MAX))
}

fn path(text: &str) -> Result<PathBuf> {
    match text {
        "" | "-" => Err("name a file".into()),
        _ => Ok(text.into()),
    }
}

/// Reads what [`Descriptor`] prints: `0.1`, `0.1[2]` or `resource_heap[64]`.
fn descriptor(text: &str) -> Result<Descriptor> {
    let (table, index) = text.strip_suffix(']').and_then(|text| text.split_once('[')).unwrap_or((text, "0"));
    let first = match (table, table.split_once('.')) {
        ("resource_heap", _) => Descriptor::resource_heap(),
        ("sampler_heap", _) => Descriptor::sampler_heap(),
        (_, Some((set, binding))) => Descriptor::new(number(set)?, number(binding)?),
        _ => return Err(format!("{text:?} is no SET.BINDING, such as 0.1, or 0.1[2] in an array")),
    };
    Ok(first.at(number(index)?))
}

fn slot(text: &str) -> Result<Slot> {
    let built_in = BuiltIn::all().find(|built_in| built_in.name().eq_ignore_ascii_case(text));
    let slot = built_in.map(Slot::BuiltIn).or(text.parse().ok().map(Slot::Location));
    slot.ok_or_else(|| {
        format!("{text:?} is no location, and no built-in as the IR names it, such as view_index")
    })
}

fn words(text: &str) -> Result<Vec<Word>> {
    let mut words = Vec::new();
    for item in text.trim().split_terminator(',') {
        let (value, count) = item.split_once('*').unwrap_or((item, "1"));
        let length = words.len().saturating_add(number(count)? as usize);
        if length > MOST_BYTES / 4 {
            return Err(format!("a list can have at most {} words", MOST_BYTES / 4));
        }
        words.resize(length, word(value.trim())?);
    }
    Ok(words)
}

fn word(text: &str) -> Result<Word> {
    if let Some(place) = text.strip_prefix('&') {
        return descriptor(place).map(Word::Address);
    }
    let fits = |value: &i64| (i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(value);
    let word = match text.to_ascii_lowercase().split_once("0x") {
        Some((sign @ ("" | "-"), digits)) => {
            let value = i64::from_str_radix(&format!("{sign}{digits}"), 16);
            value.ok().filter(fits).map(|value| Word::Bits(value as u32))
        }
        _ if text.contains('.') => {
            let single = text.parse().ok().filter(|single: &f32| single.is_finite());
            single.zip(text.parse().ok()).map(|(single, double)| Word::Float(single, double))
        }
        _ => text.parse().ok().filter(fits).map(Word::Integer),
    };
    word.ok_or_else(|| {
        format!("{text:?} is no word of 32 bits; write it in decimal, as 0x..., or as a float with a point")
    })
}
