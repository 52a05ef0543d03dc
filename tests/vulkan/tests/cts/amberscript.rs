//! Parses the part of AmberScript that runs compute shaders on buffers.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Context, Error, Result, bail, ensure};
use ash::vk::{self, DescriptorType, PipelineShaderStageCreateFlags as StageFlags};
use spirv2nir_vulkan_tests::Device;

use crate::data::{DataType, Kind, Probe, Tolerance, Value};
use crate::script::{Binding, BufferId, Command, Language, Pipeline, Script, compile, require_extension};
use crate::tokens::{Lines, Words};

#[derive(Clone, Copy)]
struct Buffer {
    id: BufferId,
    data_type: DataType,
    format: Option<vk::Format>,
}

struct Parser<'a> {
    lines: Lines<'a>,
    target: &'a str,
    script: Script,
    files: HashMap<&'a str, String>,
    shaders: HashMap<&'a str, Rc<[u32]>>,
    buffers: HashMap<&'a str, Buffer>,
    pipelines: HashMap<&'a str, Pipeline>,
}

pub fn parse(text: &str, target: &str) -> Result<Script> {
    let (script, files, shaders, buffers, pipelines) = Default::default();
    let mut parser = Parser { lines: Lines::new(text), target, script, files, shaders, buffers, pipelines };
    while let Some(mut words) = parser.lines.next_words() {
        let parsed = parser.command(&mut words).and_then(|()| words.finish());
        parsed.with_context(|| format!("line {}", parser.lines.number))?;
    }
    Ok(parser.script)
}

fn look_up<T: Clone>(names: &HashMap<&str, T>, name: &str) -> Result<T> {
    names.get(name).cloned().with_context(|| format!("{name} is not declared"))
}

fn data_type(name: &str) -> Option<DataType> {
    if let Some((shape, scalar)) = name.split_once('<') {
        return data_type(scalar.strip_suffix('>')?)?.shaped(shape);
    }
    let (kind, bits) = match name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len())) {
        ("float", "") => (Kind::Float, "32"),
        ("double", "") => (Kind::Float, "64"),
        ("float", bits @ "16") => (Kind::Float, bits),
        ("int", bits @ ("8" | "16" | "32" | "64")) => (Kind::Signed, bits),
        ("uint", bits @ ("8" | "16" | "32" | "64")) => (Kind::Unsigned, bits),
        _ => return DataType::of_format(name),
    };
    Some(DataType::scalar(kind, bits.parse().ok()?))
}

fn texel_format(name: &str) -> Option<vk::Format> {
    let colour_formats = vk::Format::R8_UNORM.as_raw()..=vk::Format::R64G64B64A64_SFLOAT.as_raw();
    colour_formats.map(vk::Format::from_raw).find(|format| format!("{format:?}") == name)
}

/// Parses `FILL VALUE` or `SERIES_FROM START INC_BY STEP`, for `count` scalars.
fn initializer(words: &mut Words, data_type: DataType, count: usize) -> Result<Vec<Value>> {
    if words.accept("FILL") {
        return Ok(vec![data_type.parse(words.word()?)?; count]);
    }
    words.expect("SERIES_FROM")?;
    let start = data_type.parse(words.word()?)?;
    words.expect("INC_BY")?;
    let step = data_type.parse(words.word()?)?;
    let next = |&value: &Value| match (value, step) {
        (Value::Integer(value), Value::Integer(step)) => Some(Value::Integer(value + step)),
        _ => Some(Value::Float(value.to_f64() + step.to_f64())),
    };
    Ok(std::iter::successors(Some(start), next).take(count).collect())
}

impl<'a> Parser<'a> {
    fn command(&mut self, words: &mut Words<'a>) -> Result<()> {
        let command = match words.word()? {
            "RUN" => {
                words.accept("TIMED_EXECUTION");
                let pipeline = look_up(&self.pipelines, words.word()?)?;
                Command::Run(pipeline, [words.integer()?, words.integer()?, words.integer()?])
            }
            "COPY" => {
                let from = look_up(&self.buffers, words.word()?)?.id;
                words.expect("TO")?;
                Command::Copy { from, to: look_up(&self.buffers, words.word()?)?.id }
            }
            "EXPECT" => self.expectation(words)?,
            "REPEAT" => return self.repeat(words.integer()?),
            keyword => return self.declaration(keyword, words),
        };
        self.script.commands.push((self.lines.number, command));
        Ok(())
    }

    fn declaration(&mut self, keyword: &str, words: &mut Words<'a>) -> Result<()> {
        match keyword {
            "DEVICE_EXTENSION" => require_extension(words.word()?),
            // Every feature is enabled already, and the engine's one setting is a timeout.
            "DEVICE_FEATURE" | "DEVICE_PROPERTY" | "INSTANCE_EXTENSION" | "SET" => {
                words.for_each(drop);
                Ok(())
            }
            "VIRTUAL_FILE" => {
                let text = self.text()?;
                self.files.insert(words.word()?, text);
                Ok(())
            }
            "SHADER" => self.shader(words),
            "BUFFER" => self.buffer(words),
            "PIPELINE" => {
                words.expect("compute")?;
                self.pipeline(words.word()?, Pipeline::default())
            }
            "DERIVE_PIPELINE" => {
                let name = words.word()?;
                words.expect("FROM")?;
                self.pipeline(name, look_up(&self.pipelines, words.word()?)?)
            }
            unknown => bail!("unknown command {unknown}"),
        }
    }

    /// Parses each line up to `END`.
    fn block(&mut self, mut parse: impl FnMut(&mut Self, &mut Words<'a>) -> Result<()>) -> Result<()> {
        loop {
            let mut words = self.lines.next_words().context("END is missing")?;
            if words.accept("END") {
                return words.finish();
            }
            parse(self, &mut words)?;
            words.finish()?;
        }
    }

    /// The text up to `END`.
    fn text(&mut self) -> Result<String> {
        let text = self.lines.text_until(|line| line.split([' ', '\t', '#']).next() == Some("END"));
        self.lines.next_words().context("END is missing")?;
        Ok(text)
    }

    fn repeat(&mut self, count: usize) -> Result<()> {
        let start = self.script.commands.len();
        self.block(Self::command)?;
        let body = self.script.commands.split_off(start);
        self.script.commands.extend(std::iter::repeat_n(body, count).flatten());
        Ok(())
    }

    fn shader(&mut self, words: &mut Words<'a>) -> Result<()> {
        ensure!(words.accept("compute") || words.accept("multi"), "only compute shaders are known");
        let name = words.word()?;
        let language = match words.word()? {
            "GLSL" => Language::Glsl,
            "SPIRV-ASM" => Language::Assembly,
            "SPIRV-HEX" => Language::Hex,
            unknown => bail!("unknown language {unknown}"),
        };
        let target = if words.accept("TARGET_ENV") { words.word()? } else { self.target };
        let source =
            if words.accept("VIRTUAL_FILE") { look_up(&self.files, words.word()?)? } else { self.text()? };
        self.shaders.insert(name, compile(language, &source, target)?);
        Ok(())
    }

    fn buffer(&mut self, words: &mut Words<'a>) -> Result<()> {
        let name = words.word()?;
        let is_format_only = words.accept("FORMAT");
        ensure!(is_format_only || words.accept("DATA_TYPE"), "expected DATA_TYPE or FORMAT");
        let type_name = words.word()?;
        let element = type_name.trim_end_matches("[]");
        let mut data_type = data_type(element).with_context(|| format!("unknown type {type_name}"))?;
        if !words.accept("STD430") && words.accept("STD140") {
            data_type = data_type.std140(element != type_name);
        }
        let values = if is_format_only {
            Vec::new()
        } else if words.accept("DATA") {
            data_type.parse_all(self.words_until_end(words)?)?
        } else {
            let count: usize = if words.accept("WIDTH") {
                let width: usize = words.integer()?;
                words.expect("HEIGHT")?;
                width * words.integer::<usize>()?
            } else {
                words.expect("SIZE")?;
                words.integer()?
            };
            initializer(words, data_type, count * data_type.scalars())?
        };
        let id = self.script.add_buffer(data_type.encode(&values));
        self.buffers.insert(name, Buffer { id, data_type, format: texel_format(type_name) });
        Ok(())
    }

    /// The rest of `words` and of the lines that follow, up to the word `END`.
    fn words_until_end(&mut self, words: &mut Words<'a>) -> Result<Vec<&'a str>> {
        let mut all: Vec<_> = words.collect();
        while all.pop_if(|last| *last == "END").is_none() {
            all.extend(self.lines.next_words().context("END is missing")?);
        }
        Ok(all)
    }

    fn pipeline(&mut self, name: &'a str, mut pipeline: Pipeline) -> Result<()> {
        self.block(|parser, words| match words.word()? {
            "ATTACH" => parser.attach(words, &mut pipeline),
            "BIND" => parser.bind(words, &mut pipeline),
            "SUBGROUP" => {
                look_up(&parser.shaders, words.word()?)?;
                parser.block(|_, words| subgroup_setting(words, &mut pipeline))
            }
            "SHADER_OPTIMIZATION" => {
                let module = testkit::to_bytes(&look_up(&parser.shaders, words.word()?)?);
                let arguments = [parser.words_until_end(words)?, vec!["-o", "output"]].concat();
                let module = testkit::run_tool("spirv-opt", &arguments, &module).map_err(Error::msg)?;
                pipeline.words = testkit::to_words(&module).into();
                Ok(())
            }
            unknown => bail!("unknown command {unknown}"),
        })?;
        self.pipelines.insert(name, pipeline);
        Ok(())
    }

    fn attach(&self, words: &mut Words, pipeline: &mut Pipeline) -> Result<()> {
        pipeline.words = look_up(&self.shaders, words.word()?)?;
        if words.accept("TYPE") {
            words.expect("compute")?;
        }
        if words.accept("ENTRY_POINT") {
            pipeline.entry_point = Some(words.word()?.to_owned());
        }
        while words.accept("SPECIALIZE") {
            let id = words.integer()?;
            words.expect("AS")?;
            let data_type = data_type(words.word()?).context("unknown type")?;
            pipeline.specialization.retain(|&(earlier, _)| earlier != id);
            pipeline.specialization.push((id, data_type.encode(&[data_type.parse(words.word()?)?])));
        }
        Ok(())
    }

    fn bind(&self, words: &mut Words, pipeline: &mut Pipeline) -> Result<()> {
        ensure!(words.accept("BUFFER") || words.accept("BUFFER_ARRAY"), "only buffers can be bound");
        let names = words.take_while(|&word| word != "AS");
        let buffers = names.map(|name| look_up(&self.buffers, name)).collect::<Result<Vec<_>>>()?;
        let (ty, has_texels) = match words.word()? {
            "push_constant" => {
                pipeline.push_constants = buffers.first().map(|buffer| buffer.id);
                return Ok(());
            }
            "uniform" => (DescriptorType::UNIFORM_BUFFER, false),
            "storage" => (DescriptorType::STORAGE_BUFFER, false),
            "uniform_dynamic" => (DescriptorType::UNIFORM_BUFFER_DYNAMIC, false),
            "storage_dynamic" => (DescriptorType::STORAGE_BUFFER_DYNAMIC, false),
            "uniform_texel_buffer" => (DescriptorType::UNIFORM_TEXEL_BUFFER, true),
            "storage_texel_buffer" => (DescriptorType::STORAGE_TEXEL_BUFFER, true),
            unknown => bail!("unknown kind of buffer {unknown}"),
        };
        words.expect("DESCRIPTOR_SET")?;
        let set = words.integer()?;
        words.expect("BINDING")?;
        let set_and_binding = (set, words.integer()?);

        let mut bindings = Vec::new();
        for buffer in buffers {
            let texel_format =
                has_texels.then(|| buffer.format.context("texels need a format")).transpose()?;
            bindings.push(Binding { texel_format, ..Binding::whole(set_and_binding, ty, buffer.id) });
        }
        while let Some(keyword) = words.next() {
            for binding in &mut bindings {
                match keyword {
                    "OFFSET" => binding.dynamic_offset = words.integer()?,
                    "DESCRIPTOR_OFFSET" => binding.offset = words.integer()?,
                    "DESCRIPTOR_RANGE" => binding.size = words.integer::<i64>()? as u64,
                    unknown => bail!("unexpected {unknown}"),
                }
            }
        }
        pipeline.bindings.retain(|earlier| earlier.set_and_binding != set_and_binding);
        pipeline.bindings.extend(bindings);
        Ok(())
    }

    fn expectation(&self, words: &mut Words) -> Result<Command> {
        let Buffer { id, data_type, .. } = look_up(&self.buffers, words.word()?)?;
        Ok(match words.word()? {
            "EQ_BUFFER" => Command::SameBytes(id, look_up(&self.buffers, words.word()?)?.id),
            "RMSE_BUFFER" => {
                let other = look_up(&self.buffers, words.word()?)?.id;
                words.expect("TOLERANCE")?;
                Command::Close(id, other, data_type, words.word()?.parse()?)
            }
            "IDX" => {
                let offset = words.integer()?;
                let tolerances = if words.accept("TOLERANCE") { words.numbers() } else { Vec::new() };
                let (tolerances, orders) = (Tolerance::parse_all(tolerances)?, Probe::orders(words.word()?)?);
                Command::Probe(
                    id,
                    Probe { data_type, offset, orders, tolerances, values: data_type.parse_all(words)? },
                )
            }
            unknown => bail!("unknown expectation {unknown}"),
        })
    }
}

fn subgroup_setting(words: &mut Words, pipeline: &mut Pipeline) -> Result<()> {
    let flag = match words.word()? {
        "FULLY_POPULATED" => StageFlags::REQUIRE_FULL_SUBGROUPS,
        "VARYING_SIZE" => StageFlags::ALLOW_VARYING_SUBGROUP_SIZE,
        "REQUIRED_SIZE" => {
            // Lavapipe has one size, which is both its least and its greatest.
            let is_own = words.accept("MIN") || words.accept("MAX");
            pipeline.subgroup_size =
                Some(if is_own { Device::shared().subgroup_size() } else { words.integer()? });
            return Ok(());
        }
        unknown => bail!("unknown command {unknown}"),
    };
    if !words.accept("off") {
        words.expect("on")?;
        pipeline.flags |= flag;
    }
    Ok(())
}
