//! What a shader declares: its stage, types, variables, constants and functions.

mod base_type;
mod built_in;
mod constant;
mod function;
mod hint;
mod image;
mod layout;
mod names;
mod properties;
mod stage;
mod type_table;
mod types;
mod variable;

pub use base_type::BaseType;
pub use built_in::BuiltIn;
pub(crate) use constant::Constants;
pub use constant::{Constant, ConstantKind, SpecConstant};
pub use function::{Function, FunctionId, Linkage};
pub use hint::Hint;
pub use image::{
    DepthHint, ImageAccess, ImageDim, ImageFormat, ImageType, LiteralSampler, SamplerAddressing,
};
pub use layout::Layouts;
pub use names::Name;
pub(crate) use names::Names;
pub use properties::{DepthLayout, FloatControls, Primitive, Properties, StageFlags, TessSpacing};
pub use stage::{Scope, Stage, UnknownStage};
pub use type_table::Parts;
pub(crate) use type_table::TypeTable;
pub use types::{
    ArrayType, CooperativeMatrixType, MatrixType, MatrixUse, Member, StructFlags, StructType, TensorType,
    Type, TypeKind, VectorType,
};
pub use variable::{Access, Decorations, Mode, Qualifiers, Variable, VariableId};
