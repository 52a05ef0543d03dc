//! Runs each shader under `cases/` at every level, and compares its buffer with the file's header.
//! `docs/vulkan-tests.md` describes the header.

use std::path::Path;

use anyhow::{Context, Error, Result, bail, ensure};
use ash::vk::{DescriptorType, Filter, Format};
use spirv2nir_vulkan_tests::{Device, Dispatch, Image, Level, Resource, at_each, check_all};

#[test]
fn cases() {
    check_cases(|case| Ok(case.levels()));
}

/// Sweeps the instruction limit, and runs each shader that a failed pass leaves.
#[test]
fn a_failed_pass_keeps_the_meaning() {
    const PIPELINES: [&str; 5] = [
        "ssa,remove-continue-lists",
        "without=fsub+fneg+isub+ineg+inot+ine,optimize",
        "explicit-io",
        "lower-all",
        "lower-partitions",
    ];
    check_cases(|case| {
        // Such a case gets its meaning from a pass, which may be the one that fails.
        let pipelines = PIPELINES.iter().filter(|_| !case.has("only-levels"));
        let levels = pipelines.map(|passes| Level::failures(&case.words, passes));
        Ok(levels.collect::<Result<Vec<_>>>()?.concat())
    });
}

fn check_cases(levels: impl Fn(&Case) -> Result<Vec<Level>> + Sync) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
    let name = |path: &std::path::PathBuf| path.strip_prefix(&folder).unwrap().display().to_string();
    check_all(testkit::files_under(&folder), name, |path| {
        let case = Case::read(path)?;
        at_each(&levels(&case)?, |level| case.run(level))
    });
}

/// These levels on the device and in the interpreter.
fn in_both(levels: Vec<Level>) -> Vec<Level> {
    levels.into_iter().flat_map(|level| [level.interpreted(), level]).collect()
}

struct Case {
    header: Vec<(String, String)>,
    words: Vec<u32>,
}

impl Case {
    fn read(path: &Path) -> Result<Case> {
        let text = std::fs::read_to_string(path)?;
        let header = text
            .lines()
            .map(str::trim_start)
            .filter_map(|line| line.strip_prefix("; ").or(line.strip_prefix("// "))?.split_once(": "))
            .map(|(key, value)| (key.to_owned(), value.to_owned()))
            .collect();
        let mut case = Case { header, words: Vec::new() };
        let target = case.values("target").next().unwrap_or("vulkan1.3");
        let words = match path.extension().and_then(|extension| extension.to_str()) {
            Some("spvasm") => testkit::assemble(&text, target),
            Some("comp") => testkit::compile_glsl(&text, "comp", target),
            _ => bail!("a case is a .spvasm or a .comp file"),
        };
        case.words = words.map_err(Error::msg)?;
        if !case.has("invalid") {
            testkit::validate(&case.words).map_err(Error::msg)?;
        }
        Ok(case)
    }

    fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.header.iter().filter(move |(found, _)| found == key).map(|(_, value)| value.as_str())
    }

    fn has(&self, key: &str) -> bool {
        self.values(key).next().is_some()
    }

    fn levels(&self) -> Vec<Level> {
        let only: Vec<_> =
            self.values("only-levels").flat_map(str::split_whitespace).map(Level::named).collect();
        if Device::shared().is_example_driver() {
            // It has this frontend, so it takes what lavapipe cannot. Only a case that gets its meaning from a pass needs that.
            return if only.is_empty() { vec![Level::Original] } else { only };
        }
        let mut levels = if only.is_empty() { Level::selected_with_interpreter() } else { in_both(only) };
        levels.retain(|level| *level != Level::Original || !self.has("round-trip-only"));
        levels.extend(in_both(
            self.values("levels").flat_map(str::split_whitespace).map(Level::named).collect(),
        ));
        levels
    }

    /// The words of all the lines with this key. `None` stands for `?`.
    fn patterns(&self, key: &str, address: u64) -> Result<Vec<Option<u32>>> {
        let tokens = self.values(key).flat_map(str::split_whitespace);
        let words = tokens.map(|token| parse_words(token, address).with_context(|| format!("in {token:?}")));
        Ok(words.collect::<Result<Vec<_>>>()?.concat())
    }

    fn bytes(&self, key: &str, address: u64) -> Result<Vec<u8>> {
        let words: Option<Vec<_>> = self.patterns(key, address)?.into_iter().collect();
        Ok(testkit::to_bytes(&words.with_context(|| format!("`{key}` cannot hold a `?`"))?))
    }

    fn run(&self, level: &Level) -> Result<()> {
        ensure!(self.has("input") && self.has("output"), "a case needs `input` and `output` lines");
        let buffer = Device::shared().buffer(&self.bytes("input", 0)?);
        let address = buffer.address();
        buffer.write(0, &self.bytes("input", address)?);

        let uniform = self.bytes("uniform", address)?;
        let uniform = (!uniform.is_empty()).then(|| Device::shared().buffer(&uniform));
        let mut dispatch =
            Dispatch::new(&self.words).storage(0, &buffer).push_constants(&self.bytes("push", address)?);
        if let Some(uniform) = &uniform {
            dispatch = dispatch.uniform(1, uniform);
        }
        let images = self.values("image").map(parse_image).collect::<Result<Vec<_>>>()?;
        for (binding, ty, image) in &images {
            dispatch = dispatch.bind(0, *binding, *ty, Resource::Image(image));
        }
        for constant in self.values("specialize").flat_map(str::split_whitespace) {
            let (id, value) = constant.split_once('=').context("`specialize` takes ID=VALUE")?;
            let words: Vec<_> = parse_words(value, address)?.into_iter().flatten().collect();
            dispatch = dispatch.specialize(id.parse()?, &testkit::to_bytes(&words));
        }
        if let Some(groups) = self.values("groups").next() {
            let groups = groups.split_whitespace().map(str::parse).collect::<Result<Vec<u32>, _>>()?;
            dispatch = dispatch.groups(groups.try_into().ok().context("`groups` takes three numbers")?);
        }
        dispatch.run(level)?;
        compare(&buffer.words(), &self.patterns("output", address)?)
    }
}

/// Parses `BINDING KIND FILTER TEXEL TEXEL TEXEL TEXEL`.
fn parse_image(line: &str) -> Result<(u32, DescriptorType, Image<'static>)> {
    let [binding, kind, filter, ref texels @ ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        bail!("`image` takes a binding, a kind, a filter and texels");
    };
    let ty = match kind {
        "combined" => DescriptorType::COMBINED_IMAGE_SAMPLER,
        "texture" => DescriptorType::SAMPLED_IMAGE,
        "sampler" => DescriptorType::SAMPLER,
        "storage" => DescriptorType::STORAGE_IMAGE,
        _ => bail!("unknown kind of image {kind}"),
    };
    let filter = match filter {
        "nearest" => Filter::NEAREST,
        "linear" => Filter::LINEAR,
        _ => bail!("unknown filter {filter}"),
    };
    let mut texels =
        texels.iter().map(|texel| texel.parse().map(f32::to_bits)).collect::<Result<Vec<_>, _>>()?;
    texels.resize(4, 0);
    Ok((binding.parse()?, ty, Device::shared().image(Format::R32_SFLOAT, [2, 2], &texels, filter)?))
}

fn compare(found: &[u32], expected: &[Option<u32>]) -> Result<()> {
    ensure!(found.len() == expected.len(), "{} words of input, {} of output", found.len(), expected.len());
    let wrong: Vec<_> = std::iter::zip(found, expected)
        .enumerate()
        .filter_map(|(index, (&found, &expected))| {
            let expected = expected.filter(|&expected| expected != found)?;
            Some(format!("word {index} is {found} ({found:#x}), not {expected} ({expected:#x})"))
        })
        .collect();
    ensure!(wrong.is_empty(), "{} wrong: {}", wrong.len(), wrong[..wrong.len().min(8)].join("; "));
    Ok(())
}

/// The words that one token stands for, where the storage buffer is at `address`.
fn parse_words(token: &str, address: u64) -> Result<Vec<Option<u32>>> {
    let pair = |value: u64| vec![Some(value as u32), Some((value >> 32) as u32)];
    Ok(if let Some((token, count)) = token.split_once('*') {
        parse_words(token, address)?.repeat(count.parse()?)
    } else if token == "?" {
        vec![None]
    } else if let Some(offset) = token.strip_prefix('@') {
        pair(address + offset.parse::<u64>()?)
    } else if let Some(wide) = token.strip_suffix('L') {
        pair(if wide.contains('.') { wide.parse::<f64>()?.to_bits() } else { parse_integer(wide)? as u64 })
    } else if token.contains('.') {
        vec![Some(token.parse::<f32>()?.to_bits())]
    } else {
        let value = parse_integer(token)?;
        ensure!((i32::MIN.into()..=u32::MAX.into()).contains(&value), "too large for a word");
        vec![Some(value as u32)]
    })
}

fn parse_integer(token: &str) -> Result<i128> {
    Ok(token.strip_prefix("0x").map_or_else(|| token.parse(), |digits| i128::from_str_radix(digits, 16))?)
}
