//! Reads one instruction and its operands, and infers its shape where the text leaves that out.

use std::collections::HashMap;
use std::sync::LazyLock;

use nir::{
    AluFlags, AluOp, AluProperties, AluSrc, BaseType, Instr, IntrinsicInfo, IntrinsicOp, Mode, Operand,
    ResourceType, Shape, Swizzle, Tex, TexFlags, TexOp, TexSrc, Type, Value,
};

use super::Parsed;
use super::constants::{Scalar, literal};
use super::function::{FunctionParser, PendingPhi, PhiSource};
use super::scanner::Line;
use super::types::{Types, image_of_access, stride_suffix, value_shape};

/// The shape of a `ptr` result until the end of its line gives the mode and the type.
const SOME_POINTER: Shape = Shape::pointer(Mode::Generic, Type::VOID);

/// Each ALU op by its printed name. That of a conversion also gives the result's bit size, as in `f2f16_rtz`.
static ALU_OPS: LazyLock<HashMap<String, (AluOp, Option<u8>)>> = LazyLock::new(|| {
    let mut ops = HashMap::new();
    for op in AluOp::all() {
        let name = op.name();
        if op.properties().contains(AluProperties::CONVERSION) {
            let (stem, suffix) = name.split_at(name.find('_').unwrap_or(name.len()));
            ops.extend([8, 16, 32, 64].map(|size| (format!("{stem}{size}{suffix}"), (op, Some(size)))));
        } else {
            ops.insert(name.to_owned(), (op, None));
        }
    }
    ops
});

static INTRINSICS: LazyLock<HashMap<&str, (IntrinsicOp, &IntrinsicInfo)>> = LazyLock::new(|| {
    IntrinsicOp::all().filter_map(|op| op.info().map(|info| (info.name(), (op, info)))).collect()
});

impl<'t> FunctionParser<'_, 't> {
    pub fn types(&mut self) -> Types<'_> {
        Types { shader: self.b.shader_mut(), symbols: self.symbols }
    }

    /// Reads `32x4 %name = OPERATION (mode type)`, of which only the operation is required.
    pub fn instruction(&mut self, line: &mut Line<'t>) -> Parsed {
        let stated = if line.eat_keyword("ptr") { Some(SOME_POINTER) } else { line.eat_word_as(value_shape) };
        let name = line.eat_value_name();
        if name.is_some() {
            line.expect("=")?;
        }
        let instr = self.operation(line, stated)?;
        self.b.set_alu_flags(AluFlags::empty());

        let Some(value) = self.b.result(instr) else {
            let has_result = name.is_some() || stated.is_some();
            return if has_result { Err(line.error("the instruction gives no value")) } else { Ok(()) };
        };
        if starts_pointer_target(*line) {
            let (mode, pointee) = self.types().pointer_target(line)?;
            self.b.set_shape(value, Shape::pointer(mode, pointee));
        } else if self.b.shape(value) == SOME_POINTER {
            return Err(line.expected("the pointer's `(mode type)`"));
        }
        let shape = self.b.shape(value);
        if stated.is_some_and(|stated| stated != if shape.is_pointer() { SOME_POINTER } else { shape }) {
            return Err(line.error(format!("the result has the shape {shape}")));
        }
        name.map_or(Ok(()), |name| self.define(name, value, line))
    }

    fn operation(&mut self, line: &mut Line<'t>, stated: Option<Shape>) -> Parsed<Instr> {
        if line.eat("@") {
            return self.intrinsic(line, stated);
        }
        if line.eat("(") {
            return self.tex(line, stated).map(Value::instr);
        }
        let value = match line.word("an operation")? {
            "call" => {
                let callee = self.symbols.functions.find(line, "function")?;
                let arguments = self.operands(line)?;
                return Ok(self.b.call(callee, &arguments));
            }
            "load_const" if line.eat("(null)") => self.b.imm_splat(SOME_POINTER, 0),
            "load_const" => self.b.constant(&literal(line, stated)?),
            "undefined" => self.b.undef(stated.unwrap_or(Shape::WORD)),
            "load_param" => self.b.param(line.integer()?),
            "phi" => self.phi(line, stated)?,
            "deref_var" | "deref_array" | "deref_struct" => self.deref_chain(line)?,
            "deref_ptr_as_array" => self.ptr_as_array(line)?,
            "deref_cast" => {
                let source = self.operand(line)?;
                self.b.deref_cast(source, Mode::Generic, Type::VOID)
            }
            "deref_select" => {
                let condition = self.operand(line)?;
                line.expect(",")?;
                let then = self.operand(line)?;
                line.expect(",")?;
                let otherwise = self.operand(line)?;
                self.b.select(condition, then, otherwise)
            }
            name => {
                let found =
                    ALU_OPS.get(name).ok_or_else(|| line.error(format!("there is no op `{name}`")))?;
                self.alu(line, found.0, found.1, stated)?
            }
        };
        Ok(value.instr())
    }

    /// Reads `%name`, a scalar constant, or a deref chain such as `&buffer->data[%i]`.
    pub fn operand(&mut self, line: &mut Line<'t>) -> Parsed<Value> {
        let value = self.operand_without_hint(line)?;
        skip_hint(line);
        Ok(value)
    }

    fn operand_without_hint(&mut self, line: &mut Line<'t>) -> Parsed<Value> {
        if line.starts_with("&") {
            return self.deref_chain(line);
        }
        match line.eat_value_name() {
            Some(name) => self.value(name, line),
            None => self.scalar_operand(line),
        }
    }

    fn scalar_operand(&mut self, line: &mut Line<'t>) -> Parsed<Value> {
        let scalar = Scalar::eat(line).ok_or_else(|| line.expected("an operand"))?;
        let bit_size = scalar.default_bit_size();
        Ok(self.immediate(scalar.bits(bit_size, line)?, bit_size))
    }

    /// Reads `(a, b)`.
    fn operands(&mut self, line: &mut Line<'t>) -> Parsed<Vec<Value>> {
        line.expect("(")?;
        line.list(")", |line| self.operand(line))
    }

    fn named_value(&self, line: &mut Line<'t>) -> Parsed<Value> {
        let name = line.eat_value_name().ok_or_else(|| line.expected("a value"))?;
        self.value(name, line)
    }

    /// Reads `&variable`, `&(*%parent)[3]` or `&%parent->member`, with any further steps. Each step is a deref.
    fn deref_chain(&mut self, line: &mut Line<'t>) -> Parsed<Value> {
        line.expect("&")?;
        let mut pointer = if line.eat("(*") {
            let parent = self.named_value(line)?;
            line.expect(")")?;
            parent
        } else if line.starts_with("%") {
            self.named_value(line)?
        } else {
            let variable = self.symbols.variables.find(line, "variable")?;
            self.b.deref_var(variable)
        };
        loop {
            if line.eat("->") {
                let member = self.member(line, self.b.shape(pointer).pointee())?;
                pointer = self.b.deref_struct(pointer, member);
            } else if line.starts_with("[") {
                pointer = self.indexed(line, pointer, |b, index, _| Ok(b.deref_array(pointer, index)))?;
            } else {
                return Ok(pointer);
            }
        }
    }

    fn ptr_as_array(&mut self, line: &mut Line<'t>) -> Parsed<Value> {
        line.expect("&")?;
        let parent = self.named_value(line)?;
        self.indexed(line, parent, |b, index, line| {
            Ok(b.deref_ptr_as_array(parent, index, stride_suffix(line)?))
        })
    }

    /// Reads `[%i]` or `[3]`, and calls `build` with the index. `parent` stands in for a constant until that is found.
    fn indexed(
        &mut self,
        line: &mut Line<'t>,
        parent: Value,
        build: impl FnOnce(&mut nir::Builder<'_>, Value, &mut Line<'t>) -> Parsed<Value>,
    ) -> Parsed<Value> {
        line.expect("[")?;
        let (index, constant) = if line.starts_with("%") {
            (self.named_value(line)?, None)
        } else {
            (parent, Some(line.integer()?))
        };
        line.expect("]")?;
        let deref = build(&mut self.b, index, line)?;
        if let Some(constant) = constant {
            self.defer_index(deref, constant);
        }
        Ok(deref)
    }

    /// Reads the label of a struct's member, and gives its position.
    fn member(&self, line: &mut Line<'t>, ty: Type) -> Parsed<u32> {
        let (label, shader) = (line.label()?, self.b.shader());
        let named = || shader.members(ty).position(|member| shader.text(member.name()) == label.text);
        let position = label.number.or_else(named).and_then(|position| position.try_into().ok());
        position.ok_or_else(|| line.error(format!("{} has no member `{label}`", shader.display_type(ty))))
    }

    /// Reads `b0: %1, b5: %5`. The sources are looked up when the function is complete.
    fn phi(&mut self, line: &mut Line<'t>, stated: Option<Shape>) -> Parsed<Value> {
        let mut sources = Vec::new();
        while !line.is_at_end() && !line.starts_with("(") {
            if !sources.is_empty() {
                line.expect(",")?;
            }
            let block = line.attempt(|line| line.eat_word_as(Some).filter(|_| line.eat(":")));
            let source = match line.eat_value_name() {
                Some(name) => PhiSource::Named(name),
                None => PhiSource::Immediate(self.scalar_operand(line)?),
            };
            skip_hint(line);
            sources.push((block, source));
        }
        let known_source = sources.iter().find_map(|&(_, source)| self.phi_source(source, line).ok());
        let shape = stated.or(known_source.map(|source| self.b.shape(source)));
        let shape = shape.ok_or_else(|| line.error("the phi needs a shape"))?;
        let phi = self.b.phi(self.last_instr(), shape, &[]);
        self.defer_phi(PendingPhi { phi, sources, line: *line });
        Ok(phi)
    }

    /// Reads `%1.xy, %2 (exact)`. `converts_to` is the bit size in the name of a conversion.
    fn alu(
        &mut self,
        line: &mut Line<'t>,
        op: AluOp,
        converts_to: Option<u8>,
        stated: Option<Shape>,
    ) -> Parsed<Value> {
        let (mut srcs, mut inferred_size, mut widest) = (Vec::new(), None, 0);
        for ty in op.sources() {
            if !srcs.is_empty() {
                line.expect(",")?;
            }
            let (src, components) = self.alu_src(line)?;
            if ty.bit_size() == 0 {
                inferred_size.get_or_insert(self.b.shape(src.value()).bit_size());
            }
            widest = widest.max(components);
            srcs.push(src);
        }
        self.set_flags(line)?;
        let fixed = |size: u8| Some(size).filter(|&size| size != 0);
        let bit_size = converts_to.or(fixed(op.result().bit_size())).or(inferred_size).unwrap_or(32);
        let inferred = Shape::new(bit_size, fixed(op.result().components()).unwrap_or(widest));
        // A stated bit size that is not the inferred one is reported with the rest of the line.
        let shape = stated.map_or(inferred, |stated| inferred.with_components(stated.components()));
        Ok(self.b.alu_with(op, shape, &srcs))
    }

    /// Reads an operand and its swizzle, and gives the number of components that it offers.
    fn alu_src(&mut self, line: &mut Line<'t>) -> Parsed<(AluSrc, u8)> {
        let value = self.operand_without_hint(line)?;
        let mut components: Vec<u8> = (0..self.b.shape(value).components()).collect();
        if line.eat(".") {
            let position =
                |letter| "xyzw".find(letter).or("abcdefghijklmnop".find(letter)).map(|at| at as u8);
            let swizzle = line.eat_word_as(|letters| letters.chars().map(position).collect());
            components = swizzle.ok_or_else(|| line.expected("a swizzle"))?;
        }
        skip_hint(line);
        let swizzle = match components[..] {
            [only] => Swizzle::splat(only),
            _ => Swizzle::new(components.iter().copied()),
        };
        Ok((AluSrc::new(value, swizzle), components.len() as u8))
    }

    /// Reads `(exact|preserve_nan)`, if it is there, for the instruction that is built next.
    fn set_flags(&mut self, line: &mut Line<'t>) -> Parsed {
        if !starts_pointer_target(*line) && line.eat("(") {
            self.b.set_alu_flags(line.flags(AluFlags::all().iter_names())?);
            line.expect(")")?;
        }
        Ok(())
    }

    /// Reads `name (sources) (index=value) (flags), resource_type`.
    fn intrinsic(&mut self, line: &mut Line<'t>, stated: Option<Shape>) -> Parsed<Instr> {
        let name = line.word("the name of an intrinsic")?;
        let &(op, info) =
            INTRINSICS.get(name).ok_or_else(|| line.error(format!("there is no intrinsic `{name}`")))?;
        let sources = self.operands(line)?;
        let indices = self.indices(line, info, &sources)?;
        self.set_flags(line)?;
        let shape = match info.result() {
            Some(result) => stated.unwrap_or_else(|| self.inferred_shape(result, &sources)),
            None => Shape::NONE,
        };
        let instr = self.b.intrinsic(op, shape, &sources, &indices);
        if line.eat(",") {
            let resource_type = line.one_of("a resource type", ResourceType::all())?;
            if !self.b.result(instr).is_some_and(|value| self.b.set_resource_type(value, resource_type)) {
                return Err(line.error(format!("the result cannot be a {resource_type}")));
            }
        }
        Ok(instr)
    }

    /// The shape that an intrinsic's row gives its result. What the row leaves open is taken from a 32-bit scalar.
    fn inferred_shape(&self, result: Operand, sources: &[Value]) -> Shape {
        let source = |position: u8| sources.get(usize::from(position)).map(|&value| self.b.shape(value));
        let inferred = match result {
            Operand::Bits(0, components) | Operand::Number(components) => {
                Some(Shape::new(32, components.max(1)))
            }
            Operand::Bits(bit_size, components) => Some(Shape::new(bit_size, components.max(1))),
            Operand::Like(position) => source(position),
            Operand::PointeeOf(position) => {
                source(position).and_then(|pointer| self.b.shader().type_shape(pointer.pointee()))
            }
            Operand::Pointer => Some(SOME_POINTER),
            _ => None,
        };
        inferred.unwrap_or(Shape::WORD)
    }

    /// Reads `float)tex %1 (texture_deref), %2 (coord), 2D, sparse`.
    fn tex(&mut self, line: &mut Line<'t>, stated: Option<Shape>) -> Parsed<Value> {
        let result_type = line.one_of("a scalar type", BaseType::all())?;
        line.expect(")")?;
        let op = line.one_of("a texture op", TexOp::all())?;
        let (mut sources, mut component) = (Vec::new(), 0);
        while line.starts_with("%") || line.starts_with("&") || Scalar::eat(&mut line.clone()).is_some() {
            let gathered =
                line.attempt(|line| line.integer().ok().filter(|_| line.eat("(gather_component)")));
            if let Some(gathered) = gathered {
                component = gathered;
            } else {
                let value = self.operand(line)?;
                line.expect("(")?;
                sources.push((line.one_of("the role of a source", TexSrc::all())?, value));
                line.expect(")")?;
            }
            line.expect(",")?;
        }
        let texture = sources.iter().find(|(role, _)| *role == TexSrc::Texture);
        let handle = texture.map_or(Shape::NONE, |&(_, texture)| self.b.shape(texture));
        let mut tex = Tex::new(op, image_of_access(self.b.shader(), line, handle)?, result_type);
        tex.set_component(component);
        for (role, value) in sources {
            tex.set_src(role, value);
        }
        if line.eat(",") {
            tex.set_flags(line.flags(TexFlags::all().iter_names())?);
        }
        Ok(self.b.tex(stated.unwrap_or(Shape::new(result_type.bit_size(), 4)), &tex))
    }
}

/// Whether `(mode type)` comes next.
fn starts_pointer_target(mut line: Line<'_>) -> bool {
    line.eat("(") && line.eat_one_of(Mode::all()).is_some()
}

/// Skips the `(1.0)` that the printer writes after the name of a scalar constant.
fn skip_hint(line: &mut Line<'_>) {
    let mut ahead = *line;
    if ahead.eat("(") && Scalar::eat(&mut ahead).is_some() && ahead.eat(")") {
        *line = ahead;
    }
}
