//! The shader: the owner of all declarations and code.

use crate::analysis::EarlierUses;
use crate::decl::{Constants, Names, TypeTable};
use crate::ops::intrinsic::DeclaredIntrinsics;
use crate::{
    BaseType, Body, Builder, Constant, ConstantKind, Function, FunctionId, IntrinsicInfo, IntrinsicOp,
    Literal, MatrixType, Member, Name, Properties, Shape, SpecConstant, Stage, StructFlags, Type, TypeKind,
    Variable, VariableId, VectorType,
};

/// One stage of a pipeline, or a library of functions.
///
/// It owns all that it declares, and the handles of types, texts, variables and functions are read through it.
///
/// ```
/// use nir::{ArrayType, Decorations, Mode, Shader, Stage, Type, TypeKind, Variable};
///
/// let mut shader = Shader::new(Stage::Vertex);
/// let ty = shader.add_type(TypeKind::Array(ArrayType::new(Type::FLOAT32, 4)));
/// let weights = Variable::new(Mode::ShaderIn, ty).with_decorations(Decorations::new().with_location(2));
/// let name = shader.add_text("weights");
/// shader.add_variable(weights.with_name(name));
///
/// let (_, input) = shader.variables().find(|(_, variable)| variable.mode() == Mode::ShaderIn).unwrap();
/// assert_eq!((shader.text(input.name()), input.decorations().location()), ("weights", Some(2)));
/// assert_eq!(shader.type_kind(input.ty()).length(), Some(4));
/// ```
#[derive(Clone, Debug)]
pub struct Shader {
    stage: Stage,
    properties: Properties,
    pub(crate) entry_point: Option<FunctionId>,
    instruction_limit: u32,
    pub(crate) types: TypeTable,
    pub(crate) names: Names,
    pub(crate) constants: Constants,
    /// A removed variable leaves `None`, so that the others keep their handles.
    pub(crate) variables: Vec<Option<Variable>>,
    pub(crate) functions: Vec<Function>,
    spec_constants: Vec<SpecConstant>,
    pub(crate) constant_data: Vec<u8>,
    pub(crate) custom_intrinsics: DeclaredIntrinsics,
    /// What the shader used before a lowering removed the derefs that showed it. Reflection reads this.
    pub(crate) earlier_uses: Option<Box<EarlierUses>>,
}

impl Shader {
    /// The default of [`instruction_limit`](Self::instruction_limit). A later release may raise it.
    pub const DEFAULT_INSTRUCTION_LIMIT: u32 = 1 << 21;

    /// A shader with nothing in it.
    pub fn new(stage: Stage) -> Self {
        Self::preallocated(stage, 0, 0, 0, 0)
    }

    /// An empty shader with room for declarations, to save reallocations.
    #[inline]
    pub(crate) fn preallocated(
        stage: Stage,
        variables: usize,
        types: usize,
        members: usize,
        text_words: usize,
    ) -> Self {
        /// Most shaders have no more functions than this.
        const USUAL_FUNCTIONS: usize = 4;
        Self {
            stage,
            properties: Properties::default(),
            entry_point: None,
            instruction_limit: Self::DEFAULT_INSTRUCTION_LIMIT,
            types: TypeTable::with_capacity(types, members),
            names: Names::with_capacity(text_words),
            constants: Constants::default(),
            variables: Vec::with_capacity(variables),
            functions: Vec::with_capacity(variables.min(USUAL_FUNCTIONS)),
            spec_constants: Vec::new(),
            constant_data: Vec::new(),
            custom_intrinsics: DeclaredIntrinsics::default(),
            earlier_uses: None,
        }
    }

    /// The stage.
    #[inline]
    pub fn stage(&self) -> Stage {
        self.stage
    }

    pub(crate) fn set_stage(&mut self, stage: Stage) {
        self.stage = stage;
    }

    /// The execution modes.
    #[inline]
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// Replaces the execution modes.
    #[inline]
    pub fn set_properties(&mut self, properties: Properties) {
        self.properties = properties;
    }

    /// The most instructions that a pass may grow a function to, by inlining, unrolling or expanding. It also bounds
    /// the edges of the phis that a pass makes.
    pub fn instruction_limit(&self) -> u32 {
        self.instruction_limit
    }

    /// Sets the [`instruction_limit`](Self::instruction_limit).
    pub fn set_instruction_limit(&mut self, limit: u32) {
        self.instruction_limit = limit;
    }

    /// The specialization constants that the source declared. The code holds only their values.
    pub fn spec_constants(&self) -> impl ExactSizeIterator<Item = SpecConstant> + '_ {
        self.spec_constants.iter().copied()
    }

    /// Records a specialization constant for reflection. It changes no code: a frontend builds the constant's value
    /// wherever the source uses it.
    pub fn add_spec_constant(&mut self, constant: SpecConstant) {
        self.spec_constants.push(constant);
    }

    /// The bytes that `load_constant` reads, with scalars in little-endian order. The driver keeps them with the code.
    pub fn constant_data(&self) -> impl ExactSizeIterator<Item = u8> + Clone + '_ {
        self.constant_data.iter().copied()
    }

    /// Appends to the [`constant_data`](Self::constant_data), and gives the offset of the new bytes. Zeros pad the data
    /// to a multiple of 16 bytes, so that a load may be widened to its aligned vector.
    pub fn add_constant_data(&mut self, bytes: &[u8]) -> usize {
        let start = self.constant_data.len();
        self.constant_data.extend_from_slice(bytes);
        self.constant_data.resize(self.constant_data.len().next_multiple_of(16), 0);
        start
    }

    /// Declares an intrinsic of the driver's own, which the validator, the printer and the passes then
    /// honour. There is room for at least 256, after which it gives `None`.
    ///
    /// ```
    /// # use nir::*;
    /// # let mut shader = Shader::new(Stage::Compute);
    /// # let main = shader.add_function(Function::new(&[]));
    /// # shader.set_entry_point(main);
    /// let info = IntrinsicInfo::new("ring").with_sources(&[Operand::Bits(32, 1)]).with_indices(&[index::Kind::Base]);
    /// let ring = shader.declare_intrinsic(info).unwrap();
    ///
    /// let mut b = shader.builder(main);
    /// let value = b.imm_u32(1);
    /// let instr = b.intrinsic(ring, Shape::NONE, &[value], &[7]);
    /// assert_eq!(b.as_intrinsic(instr).unwrap().get(index::Base), Some(7));
    /// drop(b);
    ///
    /// shader.validate()?;
    /// passes::run(&mut shader, "optimize")?;
    /// assert!(shader.to_string().contains("@ring"), "no effect says that it may go");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn declare_intrinsic(&mut self, info: IntrinsicInfo) -> Option<IntrinsicOp> {
        self.custom_intrinsics.declare(info)
    }

    /// The intrinsics that a driver has declared, in that order. A [stored](crate::stored) shader keeps their numbers.
    pub fn declared_intrinsics(
        &self,
    ) -> impl ExactSizeIterator<Item = (IntrinsicOp, &IntrinsicInfo)> + Clone {
        self.custom_intrinsics.iter()
    }

    /// The signature and effects of a built-in or declared intrinsic.
    #[inline]
    pub fn intrinsic_info(&self, op: IntrinsicOp) -> Option<&IntrinsicInfo> {
        self.custom_intrinsics.info(op)
    }
}

/// Text.
impl Shader {
    /// Stores a text, up to any zero byte in it.
    pub fn add_text(&mut self, text: &str) -> Name {
        self.names.add_text(text)
    }

    /// A stored text, up to any byte that is not UTF-8. It comes from the input: escape it for display.
    pub fn text(&self, name: Name) -> &str {
        self.names.get(name)
    }
}

/// Types. A type's parts always have smaller handles than the type.
impl Shader {
    /// Describes a type.
    #[inline]
    pub fn type_kind(&self, ty: Type) -> TypeKind {
        self.types.kind(ty)
    }

    /// The shape of the one SSA value that holds a scalar, a vector or a pointer.
    #[inline]
    pub fn type_shape(&self, ty: Type) -> Option<Shape> {
        self.type_kind(ty).shape()
    }

    /// A number above every type's [`index`](Type::index).
    pub fn type_bound(&self) -> usize {
        self.types.bound()
    }

    /// The types other than void, the scalars and the plain vectors, each after its parts.
    pub(crate) fn declared_types(&self) -> impl ExactSizeIterator<Item = Type> + use<> {
        (Type::FIRST_DECLARED..self.type_bound() as u32).map(Type)
    }

    /// The handle of a type.
    #[inline]
    pub fn add_type(&mut self, kind: TypeKind) -> Type {
        self.types.intern(kind)
    }

    /// The handle of a matrix type. A stride of 0 means that it has no explicit layout.
    pub fn add_matrix(
        &mut self,
        base: BaseType,
        rows: u8,
        columns: u8,
        stride: u32,
        row_major: bool,
    ) -> Type {
        let column = VectorType::new(base, rows).with_stride(if row_major { stride } else { 0 });
        let column = self.add_type(TypeKind::Vector(column));
        self.add_type(TypeKind::Matrix(MatrixType { base, rows, columns, row_major, stride, column }))
    }

    /// Declares a struct type, distinct from every other.
    #[inline]
    pub fn add_struct(
        &mut self,
        name: Name,
        flags: StructFlags,
        members: impl IntoIterator<Item = Member>,
    ) -> Type {
        self.types.add_struct(name, flags, members)
    }

    /// The members of a struct. Other types have none.
    pub fn members(&self, ty: Type) -> impl ExactSizeIterator<Item = &Member> + DoubleEndedIterator + Clone {
        self.types.members(ty).iter()
    }

    /// One member of a struct.
    #[inline]
    pub fn member(&self, ty: Type, index: u32) -> Option<&Member> {
        self.types.members(ty).get(index as usize)
    }

    /// The type of an array's elements, a matrix's columns or a vector's components. Structs and scalars have none.
    #[inline]
    pub fn element_type(&self, ty: Type) -> Option<Type> {
        self.types.element(ty)
    }

    /// The type of a member, an element, a column or a component. Only a struct looks at the index.
    #[inline]
    pub fn part_type(&self, ty: Type, index: u32) -> Option<Type> {
        self.type_kind(ty).element().or_else(|| self.member(ty, index).map(Member::ty))
    }

    /// The type inside any number of arrays.
    pub fn without_arrays(&self, mut ty: Type) -> Type {
        while let TypeKind::Array(array) = self.type_kind(ty) {
            ty = array.element;
        }
        ty
    }
}

/// Initializers.
impl Shader {
    /// Describes a constant.
    pub fn constant_kind(&self, constant: Constant) -> ConstantKind {
        self.constants.kind(constant)
    }

    /// One part of an aggregate, a splat or a null constant.
    pub fn constant_part(&self, constant: Constant, index: u32) -> Option<Constant> {
        self.constants.part(constant, index)
    }

    /// Stores a scalar or a vector.
    pub fn add_literal_constant(&mut self, literal: &Literal) -> Constant {
        self.constants.add_bits(literal.shape().bit_size(), literal.as_slice())
    }

    /// Stores a matrix, an array or a struct.
    pub fn add_aggregate_constant(&mut self, parts: &[Constant]) -> Constant {
        self.constants.add_aggregate(parts)
    }

    /// Stores an array or a matrix of equal parts.
    pub fn add_splat_constant(&mut self, part: Constant) -> Constant {
        self.constants.add_splat(part)
    }

    /// Stores the address of a variable plus a number of bytes, which is 0 outside kernels.
    pub fn add_address_constant(&mut self, variable: VariableId, offset: i32) -> Constant {
        self.constants.add_address(variable, offset)
    }
}

/// Variables.
impl Shader {
    /// All variables, locals too.
    pub fn variables(&self) -> impl Iterator<Item = (VariableId, &Variable)> + Clone {
        let slots = self.variables.iter().enumerate();
        slots.filter_map(|(index, slot)| Some((VariableId::from_index(index), slot.as_ref()?)))
    }

    /// A variable, or `None` if it was removed.
    #[inline]
    pub fn get_variable(&self, id: VariableId) -> Option<&Variable> {
        self.variables.get(id.index())?.as_ref()
    }

    /// A variable.
    ///
    /// # Panics
    /// If it was removed.
    #[inline]
    pub fn variable(&self, id: VariableId) -> &Variable {
        self.get_variable(id).expect("the variable exists")
    }

    /// A number above every variable's [`index`](VariableId::index).
    pub fn variable_bound(&self) -> usize {
        self.variables.len()
    }

    /// Whether a variable starts at offset 0 of the workgroup's memory, along with all others of which that is true.
    pub(crate) fn overlays_shared_memory(&self, variable: &Variable) -> bool {
        variable.mode == crate::Mode::Shared
            && matches!(self.type_kind(variable.ty), TypeKind::Struct(block) if block.flags.contains(StructFlags::BLOCK))
            && !variable.decorations.access().contains(crate::Access::RESTRICT)
    }

    /// Declares a variable.
    #[inline]
    pub fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.variables.push(Some(variable));
        VariableId::from_index(self.variables.len() - 1)
    }

    /// The decorations of a variable, for changing them in place.
    ///
    /// # Panics
    /// If the variable was removed.
    #[inline]
    pub fn decorations_mut(&mut self, id: VariableId) -> &mut crate::Decorations {
        &mut self.variables[id.index()].as_mut().expect("the variable exists").decorations
    }

    /// Replaces a variable. If its mode or type changes, the caller must update its derefs.
    pub fn set_variable(&mut self, id: VariableId, variable: Variable) {
        self.variables[id.index()] = Some(variable);
    }

    /// Removes a variable that no deref names.
    pub fn remove_variable(&mut self, id: VariableId) {
        self.variables[id.index()] = None;
    }
}

/// Functions.
impl Shader {
    /// The function that the pipeline runs. A library has none.
    #[inline]
    pub fn entry_point(&self) -> Option<FunctionId> {
        self.entry_point
    }

    /// Chooses the function that the pipeline runs. It must have no parameters.
    pub fn set_entry_point(&mut self, function: FunctionId) {
        self.entry_point = Some(function);
    }

    /// The code of the entry point.
    pub fn entry_body(&self) -> Option<&Body> {
        Some(&self.function(self.entry_point?).body)
    }

    /// The handles of all functions. The iterator does not borrow the shader.
    pub fn function_ids(&self) -> impl ExactSizeIterator<Item = FunctionId> + DoubleEndedIterator + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    /// A function.
    #[inline]
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }

    /// Declares a function.
    #[inline]
    pub fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        FunctionId::from_index(self.functions.len() - 1)
    }

    /// Replaces a function, body and all, and keeps its handle. A frontend can so call a function before it knows its
    /// signature. If the parameters change, the caller must update the calls.
    ///
    /// If a [`Builder`] holds that function's body, dropping the builder overwrites the new body.
    ///
    /// ```
    /// # use nir::*;
    /// # let mut shader = Shader::new(Stage::Compute);
    /// let main = shader.add_function(Function::new(&[]));
    /// let callee = shader.add_function(Function::new(&[]));
    /// let mut b = shader.builder(main);
    /// let argument = b.imm_u32(1);
    /// b.call(callee, &[argument]);
    /// drop(b);
    /// assert!(shader.validate().is_err());
    ///
    /// shader.set_function(callee, Function::new(&[Shape::WORD]));
    /// assert!(shader.validate().is_ok());
    /// ```
    pub fn set_function(&mut self, id: FunctionId, function: Function) {
        self.functions[id.index()] = function;
    }

    /// Whether the entry point is the only function with code. One run of it is then all that can see a private
    /// variable, so passes treat those like its locals.
    pub(crate) fn is_single_function(&self) -> bool {
        let has_no_code = |id| self.function(id).linkage == crate::Linkage::Import;
        self.entry_point.is_some_and(|entry| self.function_ids().all(|id| id == entry || has_no_code(id)))
    }

    /// A builder for a function, with its cursor at the end.
    #[inline]
    pub fn builder(&mut self, function: FunctionId) -> Builder<'_> {
        Builder::new(self, function)
    }
}
