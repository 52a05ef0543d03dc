//! The first pass: the stage and its properties, types, variables and the signatures of functions.

use std::collections::HashMap;

use nir::{
    Access, BaseType, BuiltIn, Constant, Decorations, DepthLayout, FloatControls, Function, FunctionId,
    Linkage, LiteralSampler, Member, Mode, Name, Primitive, Properties, Qualifiers, SamplerAddressing,
    Shader, SpecConstant, Stage, StageFlags, StructFlags, TessSpacing, Type, Variable, VariableId,
};

use super::Parsed;
use super::constants::{Scalar, initializer};
use super::scanner::{Label, Line, lines};
use super::types::Types;

/// What the labels of a text stand for.
#[derive(Default)]
pub struct Symbols {
    pub structs: Table<Type>,
    /// The types that are written `<7>`.
    pub numbered_types: HashMap<usize, Type>,
    pub constants: Table<Constant>,
    /// The long strings that are written `text#0`.
    pub texts: Table<Name>,
    pub variables: Table<VariableId>,
    pub functions: Table<FunctionId>,
}

/// The labels of one kind of declaration.
pub struct Table<T>(HashMap<Label, T>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Copy> Table<T> {
    pub fn get(&self, label: &Label) -> Option<&T> {
        self.0.get(label)
    }

    /// Reads a label and looks it up.
    pub fn find(&self, line: &mut Line<'_>, kind: &str) -> Parsed<T> {
        let label = line.label()?;
        self.get(&label).copied().ok_or_else(|| line.error(format!("there is no {kind} `{label}`")))
    }

    fn declare(&mut self, label: &Label, item: T, line: &Line<'_>) -> Parsed {
        match self.0.insert(label.clone(), item) {
            Some(_) => Err(line.error(format!("`{label}` is declared twice"))),
            None => Ok(()),
        }
    }
}

/// The code of a function, which the second pass reads.
pub struct BodyText<'t> {
    pub function: FunctionId,
    pub header: Line<'t>,
    /// The parameters that the header names, each with its position.
    pub named_params: Vec<(u32, &'t str)>,
    pub lines: Vec<Line<'t>>,
}

/// A variable that waits for its initializer.
struct PendingVariable<'t> {
    label: Label,
    variable: Variable,
    /// The rest of its line, which may hold an initializer.
    rest: Line<'t>,
}

struct Declarations<'t> {
    lines: std::vec::IntoIter<Line<'t>>,
    shader: Shader,
    symbols: Symbols,
    variables: Vec<PendingVariable<'t>>,
    /// The `decl_const` lines. They wait too, because a constant may hold the address of a variable.
    constants: Vec<Line<'t>>,
    bodies: Vec<BodyText<'t>>,
}

/// Gives a shader whose functions are still empty, its labels, and the code of those functions.
pub fn parse(text: &str) -> Parsed<(Shader, Symbols, Vec<BodyText<'_>>)> {
    let mut lines: Vec<Line<'_>> = lines(text).collect();
    let mut stage = Stage::Compute;
    if lines.first_mut().is_some_and(|line| line.eat("shader:")) {
        let mut line = lines.remove(0);
        stage = line.one_of("a stage", Stage::all())?;
        line.expect_end()?;
    }
    let mut parser = Declarations {
        lines: lines.into_iter(),
        shader: Shader::new(stage),
        symbols: Symbols::default(),
        variables: Vec::new(),
        constants: Vec::new(),
        bodies: Vec::new(),
    };
    parser.declare_types()?;
    while let Some(line) = parser.lines.next() {
        parser.declaration(line)?;
    }
    parser.add_initializers()?;
    Ok((parser.shader, parser.symbols, parser.bodies))
}

impl<'t> Declarations<'t> {
    fn types(&mut self) -> Types<'_> {
        Types { shader: &mut self.shader, symbols: &self.symbols }
    }

    fn name(&mut self, label: &Label) -> Name {
        if label.text.is_empty() { Name::NONE } else { self.shader.add_text(&label.text) }
    }

    /// Takes the declarations of types out of the lines.
    fn declare_types(&mut self) -> Parsed {
        let mut others = Vec::new();
        while let Some(mut line) = self.lines.next() {
            if line.eat_keyword("decl_struct") {
                self.structure(&mut line)?;
            } else if line.eat_keyword("decl_type") {
                self.numbered_type(&mut line)?;
            } else {
                others.push(line);
                continue;
            }
            line.expect_end()?;
        }
        self.lines = others.into_iter();
        Ok(())
    }

    fn declaration(&mut self, mut line: Line<'t>) -> Parsed {
        match line.word("a declaration")? {
            "decl_var" => return self.variable(line),
            "decl_const" => {
                self.constants.push(line);
                return Ok(());
            }
            "decl_spec_const" => self.spec_constant(&mut line)?,
            "decl_constant_data" => self.constant_data(&mut line),
            "decl_text" => self.text(&mut line)?,
            "decl_function" => drop(self.signature(&mut line)?),
            "impl" => self.implementation(&mut line)?,
            name if line.eat(":") => {
                let properties = property(*self.shader.properties(), name, &mut line)?;
                self.shader.set_properties(properties);
            }
            other => return Err(line.error(format!("`{other}` starts no declaration"))),
        }
        line.expect_end()
    }

    /// Reads the words of `0x3f800000 0x40000000`.
    fn constant_data(&mut self, line: &mut Line<'t>) {
        let word = |text: &str| u32::from_str_radix(text.strip_prefix("0x")?, 16).ok();
        let words = std::iter::from_fn(|| line.eat_number_as(word));
        self.shader.add_constant_data(&Vec::from_iter(words.flat_map(u32::to_le_bytes)));
    }

    /// Reads `uint count#3 = 16`.
    fn spec_constant(&mut self, line: &mut Line<'t>) -> Parsed {
        let ty = line.one_of("a scalar type", BaseType::all())?;
        let label = line.label()?;
        let id =
            label.number.and_then(|id| id.try_into().ok()).ok_or_else(|| line.expected("`#` and an id"))?;
        line.expect("=")?;
        let bits = Scalar::parse(line)?.bits(ty.bit_size(), line)?;
        let name = self.name(&label);
        self.shader.add_spec_constant(SpecConstant::new(id, ty, bits, name));
        Ok(())
    }

    /// Reads `block Data#2 {`, and the following lines up to the `}`.
    fn structure(&mut self, header: &mut Line<'t>) -> Parsed {
        let flags = std::iter::from_fn(|| header.eat_flag(StructFlags::all().iter_names())).collect();
        let label = header.label()?;
        header.expect("{")?;
        let mut members = Vec::new();
        loop {
            let mut line = self.lines.next().ok_or_else(|| header.error("the struct is never closed"))?;
            if line.eat("}") {
                line.expect_end()?;
                break;
            }
            let (ty, label, decorations) = self.decorated(&mut line)?;
            line.expect_end()?;
            members.push(Member::new(ty).with_name(self.name(&label)).with_decorations(decorations));
        }
        let name = self.name(&label);
        self.symbols.structs.declare(&label, self.shader.add_struct(name, flags, members), header)
    }

    /// Reads `<7> = float[2][2]`.
    fn numbered_type(&mut self, line: &mut Line<'t>) -> Parsed {
        line.expect("<")?;
        let number = line.integer()?;
        line.expect(">")?;
        line.expect("=")?;
        let ty = self.types().ty(line)?;
        self.symbols.numbered_types.insert(number, ty);
        Ok(())
    }

    /// Reads `text#0 = "a long string"`.
    fn text(&mut self, line: &mut Line<'t>) -> Parsed {
        let label = line.label()?;
        line.expect("=")?;
        let text = self.shader.add_text(&line.quoted()?);
        self.symbols.texts.declare(&label, text, line)
    }

    fn variable(&mut self, mut line: Line<'t>) -> Parsed {
        let mode = line.one_of("a mode", Mode::all())?;
        let (ty, label, decorations) = self.decorated(&mut line)?;
        let variable = Variable::new(mode, ty).with_name(self.name(&label)).with_decorations(decorations);
        self.symbols.variables.declare(&label, self.shader.add_variable(variable), &line)?;
        self.variables.push(PendingVariable { label, variable, rest: line });
        Ok(())
    }

    /// Reads `flat vec4 color (location=1)`.
    fn decorated(&mut self, line: &mut Line<'t>) -> Parsed<(Type, Label, Decorations)> {
        let (mut qualifiers, mut access) = (Qualifiers::empty(), Access::empty());
        loop {
            if let Some(flag) = line.eat_flag(Qualifiers::all().iter_names()) {
                qualifiers |= flag;
            } else if let Some(flag) = line.eat_flag(Access::all().iter_names()) {
                access |= flag;
            } else {
                break;
            }
        }
        let (ty, label) = (self.types().ty(line)?, line.label()?);
        let mut decorations = Decorations::new().with_qualifiers(qualifiers).with_access(access);
        if line.eat("(") {
            line.list(")", |line| {
                decorations = decoration(decorations, line)?;
                Ok(())
            })?;
        }
        Ok((ty, label, decorations))
    }

    /// Declares the function `f (32, 1 %flag) (export) (entrypoint)`. All but the label is optional.
    fn signature(&mut self, line: &mut Line<'t>) -> Parsed<BodyText<'t>> {
        let label = line.label()?;
        let mut params = Vec::new();
        if line.eat("(") {
            params = line.list(")", |line| Ok((self.types().shape(line)?, line.eat_value_name())))?;
        }
        let (mut name, mut linkage, mut is_entry_point) = (self.name(&label), Linkage::Internal, false);
        let mut hint = line.eat_hint("inline");
        while line.eat("(") {
            if line.eat_keyword("entrypoint") {
                is_entry_point = true;
            } else {
                linkage = line.one_of("a linkage or `entrypoint`", Linkage::all())?;
                if line.eat("=") {
                    name = self.symbols.texts.find(line, "text")?;
                }
            }
            line.expect(")")?;
            hint = hint.or_else(|| line.eat_hint("inline"));
        }
        let shapes: Vec<_> = params.iter().map(|&(shape, _)| shape).collect();
        let declared = Function::new(&shapes).with_name(name).with_linkage(linkage);
        let function = self.shader.add_function(declared.with_hint(hint.unwrap_or_default()));
        self.symbols.functions.declare(&label, function, line)?;
        if is_entry_point {
            self.shader.set_entry_point(function);
        }
        let named_params = (0..).zip(params).filter_map(|(position, (_, name))| Some((position, name?)));
        Ok(BodyText { function, header: *line, named_params: named_params.collect(), lines: Vec::new() })
    }

    /// Reads `f {` and sets aside the lines up to the matching `}`. If `f` is new, the header declares it.
    fn implementation(&mut self, header: &mut Line<'t>) -> Parsed {
        let label = header.clone().label()?;
        let mut body = match self.symbols.functions.get(&label) {
            Some(&function) => {
                header.label()?;
                BodyText { function, header: *header, named_params: Vec::new(), lines: Vec::new() }
            }
            None => {
                let body = self.signature(header)?;
                if label.text == "main" && self.shader.entry_point().is_none() {
                    self.shader.set_entry_point(body.function);
                }
                body
            }
        };
        header.expect("{")?;
        if self.bodies.iter().any(|earlier| earlier.function == body.function) {
            return Err(header.error(format!("`{label}` has code already")));
        }
        body.lines = self.code_lines(header)?;
        self.bodies.push(body);
        Ok(())
    }

    fn code_lines(&mut self, header: &Line<'t>) -> Parsed<Vec<Line<'t>>> {
        let (mut lines, mut depth) = (Vec::new(), 0);
        loop {
            let line = self.lines.next().ok_or_else(|| header.error("the function is never closed"))?;
            let mut rest = line;
            if rest.eat_keyword("decl_var") {
                self.variable(rest)?;
                continue;
            }
            if rest.eat_keyword("if") || rest.eat_keyword("loop") {
                depth += 1;
            } else if rest.eat("}") && rest.is_at_end() {
                if depth == 0 {
                    return Ok(lines);
                }
                depth -= 1;
            }
            lines.push(line);
        }
    }

    fn add_initializers(&mut self) -> Parsed {
        for line in &mut self.constants {
            let label = line.label()?;
            line.expect("=")?;
            let constant = initializer(&mut self.shader, &self.symbols, line)?;
            line.expect_end()?;
            self.symbols.constants.declare(&label, constant, line)?;
        }
        for PendingVariable { label, variable, rest, .. } in &mut self.variables {
            if rest.eat("=") {
                let constant = initializer(&mut self.shader, &self.symbols, rest)?;
                let id = self.symbols.variables.0[label];
                self.shader.set_variable(id, variable.with_initializer(Some(constant)));
            }
            rest.expect_end()?;
        }
        Ok(())
    }
}

/// Reads `name=value` and adds it to the decorations.
fn decoration(decorations: Decorations, line: &mut Line<'_>) -> Parsed<Decorations> {
    let name = line.word("a decoration")?;
    line.expect("=")?;
    let with: fn(Decorations, u32) -> Decorations = match name {
        "built_in" => return Ok(decorations.with_built_in(Some(line.one_of("a built-in", BuiltIn::all())?))),
        "literal_sampler" => return Ok(decorations.with_literal_sampler(Some(literal_sampler(line)?))),
        "set" => Decorations::with_set,
        "binding" => Decorations::with_binding,
        "input_attachment" => Decorations::with_input_attachment,
        "location" => Decorations::with_location,
        "component" => Decorations::with_component,
        "blend_index" => Decorations::with_blend_index,
        "offset" => Decorations::with_offset,
        "stream" => Decorations::with_stream,
        "xfb_buffer" => Decorations::with_xfb_buffer,
        "xfb_stride" => Decorations::with_xfb_stride,
        "alignment_log2" => Decorations::with_alignment_log2,
        _ => return Err(line.error(format!("there is no decoration `{name}`"))),
    };
    Ok(with(decorations, line.integer()?))
}

/// Reads `repeat|normalized|linear`.
fn literal_sampler(line: &mut Line<'_>) -> Parsed<LiteralSampler> {
    let addressing = line.one_of("an addressing mode", SamplerAddressing::all())?;
    let normalized = line.eat("|normalized");
    line.expect("|")?;
    let filter = line.one_of("a filter", ["linear", "nearest"])?;
    Ok(LiteralSampler::new(addressing, normalized, filter == "linear"))
}

/// Reads the value of a line such as `workgroup_size: 8, 8, 1`, and sets it in the properties.
fn property(old: Properties, name: &str, line: &mut Line<'_>) -> Parsed<Properties> {
    let controls = |line: &mut Line<'_>| line.flags(FloatControls::all().iter_names());
    let primitive = |line: &mut Line<'_>| line.one_of("a primitive", Primitive::all()).map(Some);
    let layout = |line: &mut Line<'_>| line.one_of("a layout", DepthLayout::all()).map(Some);
    Ok(match name {
        "flags" => old.with_flags(line.flags(StageFlags::all().iter_names())?),
        "float16_controls" => old.with_float16_controls(controls(line)?),
        "float32_controls" => old.with_float32_controls(controls(line)?),
        "float64_controls" => old.with_float64_controls(controls(line)?),
        "workgroup_size" => old.with_workgroup_size(Some(three_sides(line)?)),
        "workgroup_size_hint" => old.with_workgroup_size_hint(Some(three_sides(line)?)),
        "subgroup_size" => old.with_subgroup_size(Some(line.integer()?)),
        "subgroups_per_workgroup" => old.with_subgroups_per_workgroup(Some(line.integer()?)),
        "input_primitive" => old.with_input_primitive(primitive(line)?),
        "output_primitive" => old.with_output_primitive(primitive(line)?),
        "output_vertices" => old.with_output_vertices(Some(line.integer()?)),
        "output_primitives" => old.with_output_primitives(Some(line.integer()?)),
        "invocations" => old.with_invocations(Some(line.integer()?)),
        "tess_spacing" => old.with_tess_spacing(Some(line.one_of("a spacing", TessSpacing::all())?)),
        "depth_layout" => old.with_depth_layout(layout(line)?),
        "stencil_front_layout" => old.with_stencil_front_layout(layout(line)?),
        "stencil_back_layout" => old.with_stencil_back_layout(layout(line)?),
        "pointer_bits" => old.with_pointer_bits(Some(line.integer()?)),
        "input_cull_start" => old.with_input_cull_start(Some(line.integer()?)),
        "output_cull_start" => old.with_output_cull_start(Some(line.integer()?)),
        "view_mask" => old.with_view_mask(line.integer()?),
        "shared_size" => old.with_shared_size(line.integer()?),
        "scratch_size" => old.with_scratch_size(line.integer()?),
        "push_constant_start" => old.with_push_constant_start(line.integer()?),
        "push_constant_size" => old.with_push_constant_size(line.integer()?),
        "task_payload_size" => old.with_task_payload_size(line.integer()?),
        "ray_payload_size" => old.with_ray_payload_size(line.integer()?),
        "incoming_ray_payload_size" => old.with_incoming_ray_payload_size(line.integer()?),
        "callable_data_size" => old.with_callable_data_size(line.integer()?),
        "incoming_callable_data_size" => old.with_incoming_callable_data_size(line.integer()?),
        "hit_object_attribute_size" => old.with_hit_object_attribute_size(line.integer()?),
        "hit_attribute_size" => old.with_hit_attribute_size(line.integer()?),
        _ => return Err(line.error(format!("there is no property `{name}`"))),
    })
}

fn three_sides(line: &mut Line<'_>) -> Parsed<[u32; 3]> {
    let x = line.integer()?;
    line.expect(",")?;
    let y = line.integer()?;
    line.expect(",")?;
    Ok([x, y, line.integer()?])
}
