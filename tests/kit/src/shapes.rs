//! Generated compute shaders that grow in one direction each, to show how time and memory grow with them.
//!
//! Each reads `%x` from word 0 of a buffer and stores a `%result` that depends on all of its code, so that no
//! pass can simply delete it.

mod phis;

pub use phis::TEXELS;

/// A family of shaders.
pub struct Shape {
    /// What grows.
    pub name: &'static str,
    /// The size to start from; ten times this is still within SPIR-V's universal limits.
    pub base_size: usize,
    generate: fn(usize) -> Parts,
}

/// The shapes whose SSA form is plainly linear.
pub const SHAPES: &[Shape] = &[
    Shape { name: "straight-line code", base_size: 20_000, generate: straight_line },
    Shape { name: "chain of blocks", base_size: 10_000, generate: block_chain },
    Shape { name: "as many locals as ifs", base_size: 1_000, generate: locals_and_ifs },
    Shape { name: "switch with fallthroughs", base_size: 1_000, generate: fallthroughs },
    Shape { name: "early returns in a callee", base_size: 1_000, generate: early_returns },
    Shape { name: "chain of calls", base_size: 500, generate: call_chain },
    Shape { name: "constant table", base_size: 5_000, generate: constant_table },
    Shape { name: "chain of composite inserts", base_size: 1_000, generate: insert_chain },
];

/// A module with this many entry points besides `main`, each with a function of its own.
pub const MANY_ENTRY_POINTS: Shape =
    Shape { name: "many entry points", base_size: 200, generate: entry_points };

/// A shape whose phis could be quadratic, with what it computes.
pub struct PhiShape {
    /// The shape.
    pub shape: Shape,
    /// The `%result` for a size and a small `%x`, given textures that hold [`TEXELS`].
    pub result: fn(usize, u32) -> u32,
}

impl PhiShape {
    const fn new(
        name: &'static str,
        base_size: usize,
        generate: fn(usize) -> Parts,
        result: fn(usize, u32) -> u32,
    ) -> Self {
        Self { shape: Shape { name, base_size, generate }, result }
    }
}

/// The shapes with many values at many joins, or at a join of many edges.
pub const PHI_SHAPES: &[PhiShape] = &[
    PhiShape::new("handles in phis", 6_000, phis::handles_in_phis, phis::after_handles_in_phis),
    PhiShape::new("locals and breaks", 500, phis::locals_and_breaks, phis::after_breaks),
    PhiShape::new("locals and continues", 500, phis::locals_and_continues, phis::after_continues),
    PhiShape::new("values past returns", 500, phis::values_past_returns, phis::after_returns),
    PhiShape::new("pointers past returns", 500, phis::pointers_past_returns, phis::after_returns),
    PhiShape::new("handles past returns", 500, phis::handles_past_returns, phis::after_handles_past_returns),
    PhiShape::new("values past switch exits", 500, phis::values_past_switch_exits, phis::after_switch_exits),
    PhiShape::new("repeated returns", 200, phis::repeated_returns, phis::after_repeated_returns),
    PhiShape::new("nested ifs", 100, phis::nested_ifs, phis::after_nested_ifs),
];

/// The shapes of both kinds.
pub fn all() -> impl Iterator<Item = &'static Shape> {
    SHAPES.iter().chain(PHI_SHAPES.iter().map(|phi| &phi.shape))
}

impl Shape {
    /// The module of this size.
    pub fn words(&self, size: usize) -> Vec<u32> {
        let Parts { entry_points, annotations, declarations, functions, locals, body } =
            (self.generate)(size);
        let text = format!(
            "OpCapability Shader
             OpMemoryModel Logical GLSL450
             OpEntryPoint GLCompute %main \"main\"
             {entry_points}
             OpExecutionMode %main LocalSize 1 1 1
             OpDecorate %block Block
             OpMemberDecorate %block 0 Offset 0
             OpDecorate %buffer DescriptorSet 0
             OpDecorate %buffer Binding 0
             {annotations}
             %void = OpTypeVoid
             %bool = OpTypeBool
             %uint = OpTypeInt 32 0
             %main_type = OpTypeFunction %void
             %unary_type = OpTypeFunction %uint %uint
             %block = OpTypeStruct %uint
             %block_ptr = OpTypePointer StorageBuffer %block
             %word_ptr = OpTypePointer StorageBuffer %uint
             %local_ptr = OpTypePointer Function %uint
             %buffer = OpVariable %block_ptr StorageBuffer
             %zero = OpConstant %uint 0
             {declarations}
             {functions}
             %main = OpFunction %void None %main_type
             %entry = OpLabel
             {locals}
             %word = OpAccessChain %word_ptr %buffer %zero
             %x = OpLoad %uint %word
             {body}
             OpStore %word %result
             OpReturn
             OpFunctionEnd"
        );
        crate::assemble(&text, "vulkan1.1").unwrap_or_else(|error| panic!("{}: {error}", self.name))
    }
}

/// What a shape adds to the module that all shapes share.
#[derive(Default)]
struct Parts {
    /// Further entry points, and then their execution modes.
    entry_points: String,
    annotations: String,
    declarations: String,
    functions: String,
    locals: String,
    body: String,
}

/// The text for each `i` below `count`. It is also given `i + 1`.
fn repeat(count: usize, text: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|i| text(i, i + 1) + "\n").collect()
}

/// The constants `%c0` to `%cN`.
fn constants(last: usize) -> String {
    repeat(last + 1, |i, _| format!("%c{i} = OpConstant %uint {i}"))
}

/// Starts a chain of values at `%v0 = %x`, and ends it with `%result = %vN`.
fn chain(length: usize, link: impl Fn(usize, usize) -> String) -> String {
    format!("%v0 = OpCopyObject %uint %x\n{}%result = OpCopyObject %uint %v{length}", repeat(length, link))
}

/// Rotates through operations that do not cancel or merge.
fn step(i: usize, next: usize) -> String {
    format!("%v{next} = {} %uint %v{i} %x", ["OpIMul", "OpIAdd", "OpBitwiseXor"][i % 3])
}

fn straight_line(size: usize) -> Parts {
    Parts { body: chain(size, step), ..Parts::default() }
}

fn block_chain(size: usize) -> Parts {
    let body = chain(size, |i, next| format!("OpBranch %b{i}\n%b{i} = OpLabel\n{}", step(i, next)));
    Parts { body, ..Parts::default() }
}

/// Every local is live from the start to the end, and one `if` writes it.
fn locals_and_ifs(size: usize) -> Parts {
    let ifs = repeat(size, |i, _| {
        format!(
            "%test{i} = OpUGreaterThan %bool %x %c{i}
             OpSelectionMerge %merge{i} None
             OpBranchConditional %test{i} %then{i} %merge{i}
             %then{i} = OpLabel
             %loaded{i} = OpLoad %uint %word Volatile
             OpStore %local{i} %loaded{i}
             OpBranch %merge{i}
             %merge{i} = OpLabel"
        )
    });
    let sum =
        chain(size, |i, next| format!("%l{i} = OpLoad %uint %local{i}\n%v{next} = OpIAdd %uint %v{i} %l{i}"));
    let locals = repeat(size, |i, _| format!("%local{i} = OpVariable %local_ptr Function %c{i}"));
    Parts { declarations: constants(size), locals, body: ifs + &sum, ..Parts::default() }
}

fn fallthroughs(size: usize) -> Parts {
    let targets = repeat(size, |i, _| format!("{i} %case{i}"));
    let cases = repeat(size, |i, next| {
        format!(
            "%case{i} = OpLabel
             %old{i} = OpLoad %uint %sum
             %product{i} = OpIMul %uint %old{i} %x
             %new{i} = OpIAdd %uint %product{i} %c{i}
             OpStore %sum %new{i}
             OpBranch %case{next}"
        )
    });
    let body = format!(
        "OpSelectionMerge %case{size} None
         OpSwitch %x %case{size} {targets}
         {cases}
         %case{size} = OpLabel
         %result = OpLoad %uint %sum"
    );
    let locals = "%sum = OpVariable %local_ptr Function %zero".to_owned();
    Parts { declarations: constants(size), locals, body, ..Parts::default() }
}

fn early_returns(size: usize) -> Parts {
    let returns = repeat(size, |i, next| {
        format!(
            "%test{i} = OpIEqual %bool %v{i} %c{i}
             OpSelectionMerge %merge{i} None
             OpBranchConditional %test{i} %then{i} %merge{i}
             %then{i} = OpLabel
             OpReturnValue %c{next}
             %merge{i} = OpLabel
             %v{next} = OpIMul %uint %v{i} %v0"
        )
    });
    let functions = format!(
        "%callee = OpFunction %uint None %unary_type
         %v0 = OpFunctionParameter %uint
         %callee_entry = OpLabel
         {returns}
         OpReturnValue %v{size}
         OpFunctionEnd"
    );
    let body = "%result = OpFunctionCall %uint %callee %x".to_owned();
    Parts { declarations: constants(size), functions, body, ..Parts::default() }
}

fn call_chain(size: usize) -> Parts {
    let functions = repeat(size, |i, next| {
        let call =
            if next < size { format!("OpFunctionCall %uint %f{next}") } else { "OpNot %uint".to_owned() };
        format!(
            "%f{i} = OpFunction %uint None %unary_type
             %argument{i} = OpFunctionParameter %uint
             %entry{i} = OpLabel
             %square{i} = OpIMul %uint %argument{i} %argument{i}
             %inner{i} = {call} %square{i}
             %sum{i} = OpIAdd %uint %inner{i} %argument{i}
             OpReturnValue %sum{i}
             OpFunctionEnd"
        )
    });
    Parts { functions, body: "%result = OpFunctionCall %uint %f0 %x".to_owned(), ..Parts::default() }
}

/// Declares an `%array` type and a local of it, `%copy`, into which `value` goes to be read at index `%x`.
fn indexed_array(size: usize, declaration: &str, code: &str, value: &str) -> Parts {
    let declarations = format!(
        "{}%array = OpTypeArray %uint %c{size}\n%array_ptr = OpTypePointer Function %array\n{declaration}",
        constants(size)
    );
    let body = format!(
        "{code}
         OpStore %copy {value}
         %element = OpAccessChain %local_ptr %copy %x
         %result = OpLoad %uint %element"
    );
    Parts {
        declarations,
        locals: "%copy = OpVariable %array_ptr Function".to_owned(),
        body,
        ..Parts::default()
    }
}

fn constant_table(size: usize) -> Parts {
    let elements = repeat(size, |i, _| format!("%c{}", size - i));
    indexed_array(size, &format!("%table = OpConstantComposite %array {elements}"), "", "%table")
}

fn insert_chain(size: usize) -> Parts {
    let inserts = repeat(size, |i, next| {
        format!("%e{i} = OpIMul %uint %x %c{i}\n%a{next} = OpCompositeInsert %array %e{i} %a{i} {i}")
    });
    indexed_array(size, "%a0 = OpUndef %array", &inserts, &format!("%a{size}"))
}

fn entry_points(size: usize) -> Parts {
    let function = |i, _| {
        let locals = repeat(8, |j, _| format!("%a{i}_{j} = OpVariable %local_ptr Function %zero"));
        let stores =
            repeat(8, |j, _| format!("%v{i}_{j} = OpLoad %uint %a{i}_{j}\nOpStore %w{i} %v{i}_{j} Volatile"));
        format!(
            "%f{i} = OpFunction %void None %main_type
             %b{i} = OpLabel
             {locals}%w{i} = OpAccessChain %word_ptr %buffer %zero
             {stores}OpReturn
             OpFunctionEnd"
        )
    };
    Parts {
        entry_points: repeat(size, |i, _| format!("OpEntryPoint GLCompute %f{i} \"f{i}\""))
            + &repeat(size, |i, _| format!("OpExecutionMode %f{i} LocalSize 1 1 1")),
        functions: repeat(size, function),
        body: "%result = OpIAdd %uint %x %x".into(),
        ..Parts::default()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_shape_is_valid_and_grows() {
        for shape in super::all() {
            let words = shape.words(20);
            // Only this lets a phi choose between images.
            let hlsl = (shape.name == "handles in phis").then_some("--before-hlsl-legalization");
            let flags: Vec<_> = ["--target-env", "vulkan1.1"].into_iter().chain(hlsl).collect();
            assert_eq!(crate::validate_with(&words, &flags), Ok(()), "{}", shape.name);
            assert!(shape.words(40).len() >= words.len() + 20 * 4, "{}", shape.name);
        }
    }
}
