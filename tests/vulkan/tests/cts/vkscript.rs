//! Parses the part of VkScript that runs compute shaders on buffers.

use anyhow::{Context, Result, bail};
use ash::vk::DescriptorType;

use crate::data::{DataType, Kind, Probe, Tolerance};
use crate::script::{Binding, BufferId, Command, Language, Pipeline, Script, compile, require_extension};
use crate::tokens::{Lines, Words};

/// Each scalar type's name, and the prefix of its vectors and matrices.
const SCALARS: [(&str, &str, Kind, usize); 11] = [
    ("int8_t", "i8", Kind::Signed, 8),
    ("int16_t", "i16", Kind::Signed, 16),
    ("int", "i", Kind::Signed, 32),
    ("int64_t", "i64", Kind::Signed, 64),
    ("uint8_t", "u8", Kind::Unsigned, 8),
    ("uint16_t", "u16", Kind::Unsigned, 16),
    ("uint", "u", Kind::Unsigned, 32),
    ("uint64_t", "u64", Kind::Unsigned, 64),
    ("float16_t", "f16", Kind::Float, 16),
    ("float", "", Kind::Float, 32),
    ("double", "d", Kind::Float, 64),
];

#[derive(Default)]
struct Parser {
    script: Script,
    pipeline: Pipeline,
    tolerances: Vec<Tolerance>,
}

pub fn parse(text: &str, target: &str) -> Result<Script> {
    let mut parser = Parser::default();
    let mut lines = Lines::new(text);
    while let Some(heading) = lines.next_words() {
        let (heading, number) = (heading.collect::<Vec<_>>().join(" "), lines.number);
        let body = lines.text_until(|line| line.starts_with('[') && !line.starts_with("[["));
        match heading.as_str() {
            "[comment]" => {}
            "[require]" => each_command(&body, number, |words, _| requirement(words))?,
            "[compute shader]" => parser.pipeline.words = compile(Language::Glsl, &body, target)?,
            "[compute shader spirv]" => parser.pipeline.words = compile(Language::Assembly, &body, target)?,
            "[compute shader spirv hex]" => parser.pipeline.words = compile(Language::Hex, &body, target)?,
            "[test]" => each_command(&body, number, |words, line| {
                let command = parser.command(words)?;
                parser.script.commands.extend(command.map(|command| (line, command)));
                Ok(())
            })?,
            _ => bail!("line {number}: unknown section {heading}"),
        }
    }
    Ok(parser.script)
}

fn each_command(
    body: &str,
    start: usize,
    mut parse: impl FnMut(&mut Words, usize) -> Result<()>,
) -> Result<()> {
    let mut lines = Lines::new(body);
    while let Some(mut words) = lines.next_words() {
        let line = start + lines.number;
        parse(&mut words, line).and_then(|()| words.finish()).with_context(|| format!("line {line}"))?;
    }
    Ok(())
}

fn requirement(words: &mut Words) -> Result<()> {
    match words.word()? {
        "fence_timeout" => words.integer::<u32>().map(drop),
        // An extension of the instance, which is core in the version that the tests ask for.
        "VK_KHR_get_physical_device_properties2" => Ok(()),
        extension if extension.starts_with("VK_") => require_extension(extension),
        _feature => Ok(()),
    }
}

fn data_type(name: &str) -> Result<DataType> {
    let named = |&(scalar_name, prefix, kind, bits): &(&str, &str, Kind, usize)| {
        let scalar = DataType::scalar(kind, bits);
        if name == scalar_name { Some(scalar) } else { scalar.shaped(name.strip_prefix(prefix)?) }
    };
    SCALARS.iter().find_map(named).with_context(|| format!("unknown type {name}"))
}

/// Parses `OFFSET VALUE...`.
fn write(buffer: BufferId, data_type: DataType, words: &mut Words) -> Result<Command> {
    Ok(Command::Write(buffer, words.integer()?, data_type.encode(&data_type.parse_all(words)?)))
}

impl Parser {
    fn command(&mut self, words: &mut Words) -> Result<Option<Command>> {
        Ok(Some(match words.word()? {
            "compute" if words.accept("entrypoint") => {
                self.pipeline.entry_point = Some(words.word()?.to_owned());
                return Ok(None);
            }
            "tolerance" => {
                self.tolerances = Tolerance::parse_all(words)?;
                return Ok(None);
            }
            "compute" => {
                Command::Run(self.pipeline.clone(), [words.integer()?, words.integer()?, words.integer()?])
            }
            "ssbo" => {
                let buffer = self.buffer(words, DescriptorType::STORAGE_BUFFER)?;
                if words.accept("subdata") {
                    write(buffer, data_type(words.word()?)?, words)?
                } else {
                    Command::Write(buffer, words.integer()?, Vec::new())
                }
            }
            "uniform" if words.accept("ubo") => {
                let buffer = self.buffer(words, DescriptorType::UNIFORM_BUFFER)?;
                write(buffer, data_type(words.word()?)?.std140(false), words)?
            }
            "uniform" => {
                let buffer =
                    *self.pipeline.push_constants.get_or_insert_with(|| self.script.add_buffer(Vec::new()));
                write(buffer, data_type(words.word()?)?, words)?
            }
            "probe" if words.accept("ssbo") => self.probe(words)?,
            unknown => bail!("unknown command {unknown}"),
        }))
    }

    /// The buffer at `BINDING` or `SET:BINDING`, which its first mention creates.
    fn buffer(&mut self, words: &mut Words, ty: DescriptorType) -> Result<BufferId> {
        let set_and_binding = words.word()?;
        let (set, binding) = set_and_binding.split_once(':').unwrap_or(("0", set_and_binding));
        let set_and_binding = (set.parse()?, binding.parse()?);
        if let Some(known) =
            self.pipeline.bindings.iter().find(|binding| binding.set_and_binding == set_and_binding)
        {
            return Ok(known.buffer);
        }
        let buffer = self.script.add_buffer(Vec::new());
        self.pipeline.bindings.push(Binding::whole(set_and_binding, ty, buffer));
        Ok(buffer)
    }

    fn probe(&mut self, words: &mut Words) -> Result<Command> {
        let data_type = data_type(words.word()?)?;
        let buffer = self.buffer(words, DescriptorType::STORAGE_BUFFER)?;
        let (offset, comparison) = (words.integer()?, words.word()?);
        let tolerances = if comparison == "~=" { self.tolerances.clone() } else { Vec::new() };
        let (orders, values) = (Probe::orders(comparison)?, data_type.parse_all(words)?);
        Ok(Command::Probe(buffer, Probe { data_type, offset, orders, tolerances, values }))
    }
}
