//! The shapes whose SSA form is quadratic if it is built in the plain way, each with what it computes.
//!
//! Most are a loop of two iterations, with `%y = %x + iteration`. Its step `i` computes `%y * (i + 1)`, and then leaves by some
//! jump if `%y` is `i`. The result is a hash of all the steps' values.

use super::{Parts, constants, repeat};

/// The multiplier of the hash.
const PRIME: u32 = 31;
/// How often [`repeated_returns`] calls its callee.
const CALLS: usize = 60;

/// The texel at the origin of each of the two `r32ui` textures at set 0, binding 1.
pub const TEXELS: [u32; 2] = [1000, 2000];

fn declarations(size: usize) -> String {
    constants(size.max(PRIME as usize))
}

/// Hashes `%{name}0` and the rest into `%result`, after the code that `read` gives for each.
fn hash_code(size: usize, name: &str, read: impl Fn(usize) -> String) -> String {
    let steps = repeat(size, |i, next| {
        format!("{}\n%m{i} = OpIMul %uint %h{i} %c{PRIME}\n%h{next} = OpIAdd %uint %m{i} %{name}{i}", read(i))
    });
    format!("%h0 = OpCopyObject %uint %zero\n{steps}%result = OpCopyObject %uint %h{size}\n")
}

fn hash(values: impl IntoIterator<Item = u32>) -> u32 {
    values.into_iter().fold(0, |hash, value| hash.wrapping_mul(PRIME).wrapping_add(value))
}

fn step_values(size: usize, y: u32) -> impl Iterator<Item = u32> {
    (1..=size as u32).map(move |factor| y.wrapping_mul(factor))
}

/// The steps, each with the code that `keep` gives for its value `%v{i}`, and the jump that `exit` gives.
fn steps(size: usize, keep: impl Fn(usize) -> String, exit: impl Fn(usize) -> String) -> String {
    repeat(size, |i, next| {
        format!(
            "%v{i} = OpIMul %uint %y %c{next}
             {}
             %test{i} = OpIEqual %bool %y %c{i}
             OpSelectionMerge %stay{i} None
             OpBranchConditional %test{i} %leave{i} %stay{i}
             %leave{i} = OpLabel
             {}
             %stay{i} = OpLabel",
            keep(i),
            exit(i)
        )
    })
}

/// The loop, which starts from the block `%entry`, continues at `%latch` and ends at `%done`.
fn two_trips(body: &str) -> String {
    format!(
        "OpBranch %header
         %header = OpLabel
         %trip = OpPhi %uint %zero %entry %next_trip %latch
         %y = OpIAdd %uint %x %trip
         OpLoopMerge %done %latch None
         OpBranch %body
         %body = OpLabel
         {body}
         OpBranch %latch
         %latch = OpLabel
         %next_trip = OpIAdd %uint %trip %c1
         %again = OpULessThan %bool %next_trip %c2
         OpBranchConditional %again %header %done
         %done = OpLabel\n"
    )
}

/// The locals `%local{i}`, which start as `i`, and the code that hashes them.
fn hashed_locals(size: usize) -> (String, String) {
    let locals = repeat(size, |i, _| format!("%local{i} = OpVariable %local_ptr Function %c{i}"));
    (locals, hash_code(size, "l", |i| format!("%l{i} = OpLoad %uint %local{i}")))
}

fn locals_and_jumps(size: usize, target: &str) -> Parts {
    let (locals, hash) = hashed_locals(size);
    let steps = steps(size, |i| format!("OpStore %local{i} %v{i}"), |_| format!("OpBranch {target}"));
    Parts { declarations: declarations(size), locals, body: two_trips(&steps) + &hash, ..Parts::default() }
}

/// The hash of the locals after iterations with these values of `%y`.
fn locals_after(size: usize, trips: &[u32]) -> u32 {
    let mut locals: Vec<u32> = (0..size as u32).collect();
    for &y in trips {
        for (local, value) in locals.iter_mut().zip(step_values(size, y)).take(y as usize + 1) {
            *local = value;
        }
    }
    hash(locals)
}

pub(super) fn locals_and_breaks(size: usize) -> Parts {
    locals_and_jumps(size, "%done")
}

pub(super) fn after_breaks(size: usize, x: u32) -> u32 {
    if (x as usize) < size { locals_after(size, &[x]) } else { locals_after(size, &[x, x + 1]) }
}

pub(super) fn locals_and_continues(size: usize) -> Parts {
    locals_and_jumps(size, "%latch")
}

pub(super) fn after_continues(size: usize, x: u32) -> u32 {
    locals_after(size, &[x, x + 1])
}

/// A function `%callee` of the loop, whose step `i` returns `i`, and then of `hash`.
fn returning_callee(size: usize, locals: &str, keep: impl Fn(usize) -> String, hash: &str) -> String {
    let steps = steps(size, keep, |i| format!("OpReturnValue %c{i}"));
    let code = format!(
        "%callee = OpFunction %uint None %unary_type
         %x = OpFunctionParameter %uint
         %entry = OpLabel
         {locals}{}{hash}OpReturnValue %result
         OpFunctionEnd",
        two_trips(&steps)
    );
    // The module that all shapes share has these names too.
    ["%x", "%entry", "%result"]
        .iter()
        .fold(code, |code, name| code.replace(name, &format!("{name}_of_callee")))
}

fn called_once(size: usize, functions: String) -> Parts {
    let body = "%result = OpFunctionCall %uint %callee %x".to_owned();
    Parts { declarations: declarations(size), functions, body, ..Parts::default() }
}

/// The values dominate their uses only until the returns become breaks.
pub(super) fn values_past_returns(size: usize) -> Parts {
    called_once(size, returning_callee(size, "", |_| String::new(), &hash_code(size, "v", |_| String::new())))
}

pub(super) fn after_returns(size: usize, x: u32) -> u32 {
    if (x as usize) < size { x } else { hash(step_values(size, x.wrapping_add(1))) }
}

/// Each step keeps its value behind an access chain into a local.
pub(super) fn pointers_past_returns(size: usize) -> Parts {
    let locals = repeat(size, |i, _| format!("%box{i} = OpVariable %box_ptr Function"));
    let keep = |i| format!("%p{i} = OpAccessChain %local_ptr %box{i} %zero\nOpStore %p{i} %v{i}");
    let hash = hash_code(size, "l", |i| format!("%l{i} = OpLoad %uint %p{i}"));
    let mut parts = called_once(size, returning_callee(size, &locals, keep, &hash));
    parts.declarations += "%box = OpTypeArray %uint %c1\n%box_ptr = OpTypePointer Function %box";
    parts
}

/// Each call takes the result of the one before.
pub(super) fn repeated_returns(size: usize) -> Parts {
    let calls = repeat(CALLS, |i, next| format!("%r{next} = OpFunctionCall %uint %callee %r{i}"));
    let body = format!("%r0 = OpCopyObject %uint %x\n{calls}%result = OpCopyObject %uint %r{CALLS}");
    Parts { body, ..values_past_returns(size) }
}

pub(super) fn after_repeated_returns(size: usize, x: u32) -> u32 {
    (0..CALLS).fold(x, |x, _| after_returns(size, x))
}

/// The steps continue from inside a switch that becomes a loop, so the frontend must repair the values' dominance.
pub(super) fn values_past_switch_exits(size: usize) -> Parts {
    let body = format!(
        "OpSelectionMerge %after_switch None
         OpSwitch %zero %case
         %case = OpLabel
         {}
         %is_odd = OpIEqual %bool %trip %c1
         OpSelectionMerge %even None
         OpBranchConditional %is_odd %odd %even
         %odd = OpLabel
         OpBranch %after_switch
         %even = OpLabel
         OpStore %word %y
         OpBranch %after_switch
         %after_switch = OpLabel
         {}
         OpStore %last %hash",
        steps(size, |_| String::new(), |_| "OpBranch %latch".to_owned()),
        hash_code(size, "v", |_| String::new()).replace("%result", "%hash"),
    );
    Parts {
        declarations: declarations(size),
        locals: "%last = OpVariable %local_ptr Function %c1".to_owned(),
        body: two_trips(&body) + "%result = OpLoad %uint %last",
        ..Parts::default()
    }
}

pub(super) fn after_switch_exits(size: usize, x: u32) -> u32 {
    if x as usize + 1 < size { 1 } else { hash(step_values(size, x + 1)) }
}

/// The if at depth `i` is entered if `%x` is above `i`, and stores `%x` in a local of its own.
pub(super) fn nested_ifs(size: usize) -> Parts {
    let (locals, hash) = hashed_locals(size);
    let open = repeat(size, |i, _| {
        format!(
            "%test{i} = OpUGreaterThan %bool %x %c{i}
             OpSelectionMerge %merge{i} None
             OpBranchConditional %test{i} %then{i} %merge{i}
             %then{i} = OpLabel
             OpStore %local{i} %x"
        )
    });
    let close = repeat(size, |_, next| format!("OpBranch %merge{0}\n%merge{0} = OpLabel", size - next));
    Parts { declarations: declarations(size), locals, body: open + &close + &hash, ..Parts::default() }
}

pub(super) fn after_nested_ifs(size: usize, x: u32) -> u32 {
    hash((0..size as u32).map(|i| x.max(i)))
}

fn with_textures(mut parts: Parts) -> Parts {
    parts.annotations += "OpDecorate %textures DescriptorSet 0\nOpDecorate %textures Binding 1";
    parts.declarations += "%image = OpTypeImage %uint 2D 0 0 0 1 Unknown
        %images = OpTypeArray %image %c2
        %images_ptr = OpTypePointer UniformConstant %images
        %image_ptr = OpTypePointer UniformConstant %image
        %textures = OpVariable %images_ptr UniformConstant
        %uvec2 = OpTypeVector %uint 2
        %uvec4 = OpTypeVector %uint 4
        %origin = OpConstantNull %uvec2";
    parts
}

/// Hashes a texel of each texture `%image{i}`.
fn hash_texels(size: usize) -> String {
    hash_code(size, "t", |i| {
        format!(
            "%texel{i} = OpImageFetch %uvec4 %image{i} %origin Lod %zero\n%t{i} = OpCompositeExtract %uint %texel{i} 0"
        )
    })
}

/// The phis of one join choose between two textures by whether `%x` is 0, as HLSL does before it is legalised.
pub(super) fn handles_in_phis(size: usize) -> Parts {
    let loads = repeat(2, |i, _| {
        format!(
            "%element{i} = OpAccessChain %image_ptr %textures %c{i}\n%handle{i} = OpLoad %image %element{i}"
        )
    });
    let phis = repeat(size, |i, next| {
        format!("%image{i} = OpPhi %image %handle{} %then %handle{} %entry", i % 2, next % 2)
    });
    let body = format!(
        "{loads}%is_zero = OpIEqual %bool %x %zero
         OpSelectionMerge %join None
         OpBranchConditional %is_zero %then %join
         %then = OpLabel
         OpStore %word %c1
         OpBranch %join
         %join = OpLabel
         {phis}{}",
        hash_texels(size)
    );
    with_textures(Parts { declarations: declarations(0), body, ..Parts::default() })
}

pub(super) fn after_handles_in_phis(size: usize, x: u32) -> u32 {
    hash((0..size).map(|i| TEXELS[(i + usize::from(x != 0)) % 2]))
}

/// Each step loads the texture that the low bit of its value names.
pub(super) fn handles_past_returns(size: usize) -> Parts {
    let keep = |i| {
        format!(
            "%bit{i} = OpBitwiseAnd %uint %v{i} %c1
             %element{i} = OpAccessChain %image_ptr %textures %bit{i}
             %image{i} = OpLoad %image %element{i}"
        )
    };
    with_textures(called_once(size, returning_callee(size, "", keep, &hash_texels(size))))
}

pub(super) fn after_handles_past_returns(size: usize, x: u32) -> u32 {
    if (x as usize) < size {
        x
    } else {
        hash(step_values(size, x + 1).map(|value| TEXELS[value as usize % 2]))
    }
}
