//! Reads a shader: its declarations here, and its functions' instructions in `code`.
//!
//! The reader checks that each number means something and that each reference stays within its list, so that the shader
//! can be built and printed. All else is left to the validator.

mod code;

use super::bytes::{Input, Result};
use super::format::{ConstantTag, TypeTag, reference, shape};
use crate::analysis::EarlierUses;
use crate::index::Kind;
use crate::{
    ArrayType, Constant, Function, FunctionId, IntrinsicInfo, Literal, Member, Name, Operand, Shader, Shape,
    SpecConstant, Type, TypeKind, Variable, VariableId, VectorType,
};

struct Reader<'a> {
    input: Input<'a>,
    /// The handles of what has been read, by number. Variables and functions have their numbers as handles.
    texts: Vec<Name>,
    types: Vec<Type>,
    constants: Vec<Constant>,
}

pub(super) fn shader(input: Input<'_>) -> Result<Shader> {
    // Room for the declarations of most shaders. Growing the tables from nothing would add 3% to loading a small one.
    const USUAL_COUNT: usize = 16;
    const USUAL_TEXT_WORDS: usize = 32;
    let (texts, types) = (Vec::new(), Vec::with_capacity(USUAL_COUNT));
    let mut r = Reader { input, texts, types, constants: vec![Constant::NULL] };
    let mut shader =
        Shader::preallocated(r.input.get()?, USUAL_COUNT, USUAL_COUNT, USUAL_COUNT, USUAL_TEXT_WORDS);
    shader.set_properties(r.input.get()?);
    r.each(&mut shader, Reader::spec_constant)?;
    shader.add_constant_data(r.input.bytes()?);
    r.each(&mut shader, Reader::declared_intrinsic)?;
    r.each(&mut shader, Reader::declared_type)?;
    r.each(&mut shader, Reader::constant)?;
    r.each(&mut shader, Reader::variable)?;
    if shader.constants.addresses().any(|id| id.index() >= shader.variable_bound()) {
        return Err(r.input.damaged("a constant is the address of no variable"));
    }
    if r.input.get()? {
        shader.earlier_uses = Some(Box::new(r.earlier_uses(&shader)?));
    }
    r.each(&mut shader, Reader::signature)?;
    shader.entry_point = r.input.get::<bool>()?.then(|| r.function(&shader)).transpose()?;
    for id in shader.function_ids() {
        r.code(&mut shader, id)?;
    }
    if r.input.is_empty() { Ok(shader) } else { Err(r.input.damaged("bytes follow the last function")) }
}

impl Reader<'_> {
    /// Reads a list of declarations.
    fn each(&mut self, shader: &mut Shader, read: fn(&mut Self, &mut Shader) -> Result) -> Result {
        (0..self.input.count()?).try_for_each(|_| read(self, shader))
    }

    fn text(&mut self, shader: &mut Shader) -> Result<Name> {
        match self.input.get()? {
            reference::NOTHING => Ok(Name::NONE),
            reference::SPELLED => {
                let name = shader.add_text(self.input.string()?);
                self.texts.push(name);
                Ok(name)
            }
            listed => self.listed(&self.texts, listed - reference::FIRST_LISTED),
        }
    }

    fn ty(&mut self) -> Result<Type> {
        match self.input.get()? {
            reference::NOTHING => Ok(Type::VOID),
            reference::SPELLED => match (self.input.get()?, self.input.get()?) {
                (base, components @ 1..=Shape::MAX_COMPONENTS) => Ok(Type::vector(base, components)),
                _ => Err(self.input.damaged("a vector has no components, or too many")),
            },
            listed => self.listed(&self.types, listed - reference::FIRST_LISTED),
        }
    }

    fn listed<T: Copy>(&self, list: &[T], number: u32) -> Result<T> {
        list.get(number as usize).copied().ok_or_else(|| self.input.unknown::<T>(number.into()))
    }

    fn constant_reference(&mut self) -> Result<Constant> {
        let number = self.input.get()?;
        self.listed(&self.constants, number)
    }

    fn variable_reference(&mut self, shader: &Shader) -> Result<VariableId> {
        self.input.converted(|number| {
            (number < shader.variable_bound() as u64).then_some(VariableId(number as u32))
        })
    }

    fn function(&mut self, shader: &Shader) -> Result<FunctionId> {
        self.input
            .converted(|number| (number < shader.functions.len() as u64).then_some(FunctionId(number as u32)))
    }

    #[inline(always)]
    fn shape(&mut self) -> Result<Shape> {
        match self.input.get()? {
            shape::NONE => Ok(Shape::NONE),
            shape::POINTER => Ok(Shape::pointer(self.input.get()?, self.ty()?)),
            number => {
                let components = u8::try_from(number / shape::PER_COMPONENT).unwrap_or(0);
                let shape = Shape::new(1 << (number % shape::PER_COMPONENT), components);
                if shape.is_bits() { Ok(shape) } else { Err(self.input.unknown::<Shape>(number.into())) }
            }
        }
    }

    /// The components of a constant of this shape.
    fn literal(&mut self, shape: Shape) -> Result<Literal> {
        let mut components = [0; Shape::MAX_COMPONENTS as usize];
        for bits in &mut components[..shape.components().into()] {
            *bits = self.input.number()?;
        }
        Ok(Literal::new(shape, components))
    }

    fn spec_constant(&mut self, shader: &mut Shader) -> Result {
        let constant =
            SpecConstant::new(self.input.get()?, self.input.get()?, self.input.get()?, self.text(shader)?);
        shader.add_spec_constant(constant);
        Ok(())
    }

    fn declared_intrinsic(&mut self, shader: &mut Shader) -> Result {
        let info = IntrinsicInfo::new(self.input.string()?).with_sources(&self.input.get::<Vec<Operand>>()?);
        let info = self.input.get::<Option<Operand>>()?.into_iter().fold(info, IntrinsicInfo::with_result);
        let info = info.with_indices(&self.input.get::<Vec<Kind>>()?).with_effects(self.input.get()?);
        shader
            .declare_intrinsic(info)
            .map(drop)
            .ok_or_else(|| self.input.damaged("too many intrinsics are declared"))
    }

    fn declared_type(&mut self, shader: &mut Shader) -> Result {
        let ty = self.new_type(shader)?;
        self.types.push(ty);
        Ok(())
    }

    fn new_type(&mut self, shader: &mut Shader) -> Result<Type> {
        let input = &mut self.input;
        let kind = match input.get()? {
            TypeTag::Struct => return self.structure(shader),
            TypeTag::Matrix => {
                return Ok(shader.add_matrix(
                    input.get()?,
                    input.get()?,
                    input.get()?,
                    input.get()?,
                    input.get()?,
                ));
            }
            TypeTag::StridedVector => TypeKind::Vector(input.get::<VectorType>()?),
            TypeTag::Array => {
                TypeKind::Array(ArrayType::new(self.ty()?, self.input.get()?).with_stride(self.input.get()?))
            }
            TypeTag::Texture => TypeKind::Texture(input.get()?),
            TypeTag::Image => TypeKind::Image(input.get()?),
            TypeTag::Sampler => TypeKind::Sampler,
            TypeTag::CombinedSampler => TypeKind::CombinedSampler(input.get()?),
            TypeTag::Pointer => TypeKind::Pointer(input.get()?, self.ty()?),
            TypeTag::AccelerationStructure => TypeKind::AccelerationStructure,
            TypeTag::RayQuery => TypeKind::RayQuery,
            TypeTag::HitObject => TypeKind::HitObject,
            TypeTag::Tensor => TypeKind::Tensor(input.get()?),
            TypeTag::CooperativeMatrix => TypeKind::CooperativeMatrix(input.get()?),
            TypeTag::BufferDescriptor => TypeKind::BufferDescriptor(input.get()?),
        };
        Ok(shader.add_type(kind))
    }

    fn structure(&mut self, shader: &mut Shader) -> Result<Type> {
        let (name, flags, count) = (self.text(shader)?, self.input.get()?, self.input.count()?);
        let mut members = Vec::with_capacity(count);
        for _ in 0..count {
            members.push(Member { ty: self.ty()?, name: self.text(shader)?, decorations: self.input.get()? });
        }
        Ok(shader.add_struct(name, flags, members))
    }

    fn constant(&mut self, shader: &mut Shader) -> Result {
        let constant = match self.input.get()? {
            ConstantTag::Literal => {
                let shape = self.shape()?;
                shader.add_literal_constant(&self.literal(shape)?)
            }
            ConstantTag::Aggregate => {
                let parts = (0..self.input.count()?).map(|_| self.constant_reference());
                shader.add_aggregate_constant(&parts.collect::<Result<Vec<_>>>()?)
            }
            ConstantTag::Splat => shader.add_splat_constant(self.constant_reference()?),
            ConstantTag::Address => {
                shader.add_address_constant(VariableId(self.input.get()?), self.input.get::<u32>()? as i32)
            }
        };
        self.constants.push(constant);
        Ok(())
    }

    fn variable(&mut self, shader: &mut Shader) -> Result {
        let (mode, ty, name, decorations) =
            (self.input.get()?, self.ty()?, self.text(shader)?, self.input.get()?);
        let initializer = self.input.get::<bool>()?.then(|| self.constant_reference()).transpose()?;
        shader.add_variable(Variable { mode, ty, name, initializer, decorations });
        Ok(())
    }

    fn earlier_uses(&mut self, shader: &Shader) -> Result<EarlierUses> {
        let mut uses = EarlierUses::default();
        for _ in 0..self.input.count()? {
            uses.add_part((self.variable_reference(shader)?, self.input.get()?), self.input.get()?);
        }
        for _ in 0..self.input.count()? {
            uses.laid_out.insert(self.variable_reference(shader)?, self.input.get()?);
        }
        Ok(uses)
    }

    fn signature(&mut self, shader: &mut Shader) -> Result {
        let (name, linkage, hint) = (self.text(shader)?, self.input.get()?, self.input.get()?);
        let params = (0..self.input.count()?).map(|_| self.shape()).collect::<Result<Vec<_>>>()?;
        shader.add_function(Function::new(&params).with_name(name).with_linkage(linkage).with_hint(hint));
        Ok(())
    }
}
