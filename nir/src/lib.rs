//! A compact shader IR in the style of Mesa's NIR.
//!
//! A [`Shader`] owns its [types](Type), [variables](Variable) and [functions](Function). A function's
//! [`Body`] is one list of instructions in SSA form, in which markers open and close ifs and loops. Read
//! it in order with [`Body::instrs`] or as a tree with [`Body::nodes`], and change it with a [`Builder`].
//!
//! ```
//! use nir::{Access, Mode, Shader, Stage, Type, Variable};
//!
//! let mut shader = Shader::new(Stage::Fragment);
//! let depth = shader.add_variable(Variable::new(Mode::ShaderOut, Type::FLOAT32));
//! let main = shader.add_function(nir::Function::new(&[]));
//! shader.set_entry_point(main);
//!
//! let mut b = shader.builder(main);
//! let half = b.imm_float(0.5, 32);
//! let sum = b.fadd(half, half);
//! let target = b.deref_var(depth);
//! b.store(target, sum, Access::empty());
//! drop(b);
//!
//! shader.validate()?;
//! assert_eq!(shader.function(main).body().instrs().count(), 4);
//! # Ok::<(), nir::ValidationError>(())
//! ```
//!
//! Handles such as [`Instr`] and [`Type`] are indices. Using one with a shader or body that it did not
//! come from gives wrong answers or a panic, never undefined behaviour.
//!
//! What this documentation shows stays in every later release. Items that it hides are for the `spirv2nir`
//! frontend, and any release may change them. So may printed text, the numbers of handles, and the exact
//! instructions that a pass leaves.

#![forbid(unsafe_code)]

#[macro_use]
mod macros;

pub mod analysis;
mod build;
mod code;
mod decl;
#[doc(hidden)]
pub mod frontend;
mod hash;
mod ops;
mod order;
pub mod passes;
mod print;
mod shader;
pub mod stored;
mod validate;

pub use build::{Builder, Cursor, Infer};
pub use code::{
    Alu, AluFlags, AluSrc, Block, Body, Call, CfNode, CfNodes, Const, Deref, DerefKind, If, Instr, InstrKind,
    Instrs, Intrinsic, Jump, Location, Loop, Marker, Phi, Shape, Swizzle, Value,
};
pub use decl::{
    Access, ArrayType, BaseType, BuiltIn, Constant, ConstantKind, CooperativeMatrixType, Decorations,
    DepthHint, DepthLayout, FloatControls, Function, FunctionId, Hint, ImageAccess, ImageDim, ImageFormat,
    ImageType, Layouts, Linkage, LiteralSampler, MatrixType, MatrixUse, Member, Mode, Name, Primitive,
    Properties, Qualifiers, SamplerAddressing, Scope, SpecConstant, Stage, StageFlags, StructFlags,
    StructType, TensorType, TessSpacing, Type, TypeKind, UnknownStage, Variable, VariableId, VectorType,
};
#[doc(hidden)]
pub use frontend::Parts;
pub use ops::alu::{AluClass, AluFamily, AluOp, AluProperties, AluType, Literal};
pub use ops::attributes::{
    AtomicOp, BlockMatch, HitObjectValue, MemorySemantics, MulAddFlags, RayQueryValue,
};
pub use ops::index;
pub use ops::interface::{DescriptorType, ResourceType, Slot};
pub use ops::intrinsic::{Effects, IntrinsicInfo, IntrinsicOp, Operand};
pub use ops::intrinsic_family::IntrinsicFamily;
pub use ops::tex::{Tex, TexFlags, TexSrc};
pub use ops::tex_table::{TexFamily, TexOp};
pub use shader::Shader;
pub use validate::ValidationError;
