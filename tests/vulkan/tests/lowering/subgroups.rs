//! Lowered subgroup operations and waterfall loops, under divergence.
//!
//! The reference for an operation is the interpreter's own, which its tests check against the specification. Floats are
//! small powers of two, so no result depends on the order in which they are combined.

use anyhow::{Error, Result, ensure};
use ash::vk::{DescriptorType, Filter, Format, ShaderStageFlags};
use spirv2nir_vulkan_tests::{Device, Dispatch, Level, Program, Resource, at_each, check_all};

const EXTENSIONS: &str = "KHR_shader_subgroup_vote KHR_shader_subgroup_ballot KHR_shader_subgroup_arithmetic \
    KHR_shader_subgroup_shuffle KHR_shader_subgroup_shuffle_relative KHR_shader_subgroup_clustered \
    KHR_shader_subgroup_quad KHR_shader_subgroup_rotate NV_shader_subgroup_partitioned AMD_shader_ballot \
    EXT_shader_quad_control EXT_nonuniform_qualifier EXT_shader_explicit_arithmetic_types \
    EXT_shader_subgroup_extended_types_int8 EXT_shader_subgroup_extended_types_int16 \
    EXT_shader_subgroup_extended_types_int64 EXT_shader_subgroup_extended_types_float16";

fn compile(stage: &str, source: &str) -> Result<Vec<u32>> {
    let enable = |name| format!("#extension GL_{name} : require\n");
    let header: String = EXTENSIONS.split_whitespace().map(enable).collect();
    testkit::compile_glsl(&format!("#version 460\n{header}{source}"), stage, "vulkan1.3").map_err(Error::msg)
}

/// A type, a value of it from the random word `h`, a word from its value `r`, and the ops that combine it.
type Data = (&'static str, &'static str, &'static str, &'static str);

const INTEGER: &str = "Add Mul Min Max And Or Xor";
const FLOAT: &str = "Add Mul Min Max";
const WORD: Data = ("uint", "h | 1", "r", "Add Min");
const DATA: [Data; 10] = [
    ("uint", "h | 1", "r", INTEGER),
    ("ivec2", "ivec2(h | 1, h * h)", "r.x + 3 * r.y", INTEGER),
    ("int8_t", "h | 1", "r", INTEGER),
    ("uint16_t", "h | 1", "r", INTEGER),
    ("int16_t", "h | 1", "r", "Min Max"),
    ("int64_t", "uint64_t(h * h) << 32 | h | 1", "r + (r >> 32) * 3", INTEGER),
    ("bvec2", "bvec2(h % 5, h % 3 / 2)", "uint(r.x) + 2 * uint(r.y)", "And Or Xor"),
    ("float", "float[](-0.0, -1, 2, 0.5)[h % 4]", "floatBitsToUint(r == 0 ? 0 : r)", FLOAT),
    ("float16_t", "float[](1, -1, 2, 0.5)[h % 4]", "floatBitsToUint(float(r))", FLOAT),
    (
        "dvec2",
        "dvec2(h % 2 + 1, -0.5)",
        "floatBitsToUint(float(r.x)) + 3 * floatBitsToUint(float(r.y))",
        FLOAT,
    ),
];

/// Expressions that read the value `v` of another invocation, each with that invocation. This one is `i` of `n`.
const MOVES: [(&str, &str); 13] = [
    ("subgroupBroadcastFirst(v)", "i"),
    ("subgroupBroadcast(v, n - 1)", "n - 1"),
    ("subgroupShuffle(v, h % n)", "h % n"),
    ("subgroupShuffleXor(v, 3)", "i ^ 3"),
    ("subgroupShuffleUp(v, 1)", "i - 1"),
    ("subgroupShuffleDown(v, 2)", "i + 2"),
    ("subgroupRotate(v, 5)", "(i + 5) % n"),
    ("subgroupClusteredRotate(v, 3, 4)", "i / 4 * 4 + (i + 3) % 4"),
    ("subgroupQuadBroadcast(v, 2)", "i / 4 * 4 + 2"),
    ("subgroupQuadSwapHorizontal(v)", "i ^ 1"),
    ("subgroupQuadSwapVertical(v)", "i ^ 2"),
    ("subgroupQuadSwapDiagonal(v)", "i ^ 3"),
    ("subgroupBroadcast(v, 0)", "0"),
];

/// `#` stands for the op.
const COMBINATIONS: [&str; 6] = [
    "subgroup#(v)",
    "subgroupInclusive#(v)",
    "subgroupExclusive#(v)",
    "subgroupClustered#(v, 4)",
    "subgroupPartitioned#NV(v, part)",
    "subgroupPartitionedExclusive#NV(v, part)",
];

/// Expressions that give a word. `junk` has bits beyond the subgroup.
const BALLOTS: [&str; 22] = [
    "subgroupElect()",
    "subgroupAll(h % 8 != 0)",
    "subgroupAny(h % 8 == 0)",
    "subgroupQuadAll(h % 4 != 0)",
    "subgroupQuadAny(h % 4 == 0)",
    "fold(subgroupBallot(h % 2 == 0))",
    "fold(part)",
    "subgroupInverseBallot(junk)",
    "subgroupBallotBitExtract(junk, h % n)",
    "subgroupBallotBitCount(junk)",
    "subgroupBallotInclusiveBitCount(junk)",
    "subgroupBallotExclusiveBitCount(junk)",
    "subgroupBallotFindLSB(gl_SubgroupGeMask)",
    "subgroupBallotFindMSB(junk | 1)",
    "subgroupBallotFindMSB(subgroupBallot(true))",
    "fold(gl_SubgroupEqMask) + 11 * fold(gl_SubgroupGeMask)",
    "fold(gl_SubgroupGtMask)",
    "fold(gl_SubgroupLeMask) + 11 * fold(gl_SubgroupLtMask)",
    "swizzleInvocationsAMD(h, uvec4(1, 1, 3, 0))",
    "swizzleInvocationsMaskedAMD(h, uvec3(29, 4, 2))",
    "writeInvocationAMD(h, 77u, 0)",
    "subgroupPartitionedInclusiveAddNV(h, part)",
];

/// In the first round all invocations are active, and in each later one about half as many.
const ROUNDS: u32 = 3;

/// Statements that each set the word `result`.
fn cases((ty, _, word, ops): Data) -> Vec<String> {
    let read = |(text, lane)| {
        format!(
            "{ty} r = {text}; uint at = {lane}; if (at < n && subgroupBallotBitExtract(live, at)) result = uint({word});"
        )
    };
    let combine =
        |op| COMBINATIONS.map(|text| format!("{ty} r = {}; result = uint({word});", text.replace('#', op)));
    let votes =
        ["v", "subgroupBroadcastFirst(v)"].map(|value| format!("result = uint(subgroupAllEqual({value}));"));
    MOVES.map(read).into_iter().chain(ops.split(' ').flat_map(combine)).chain(votes).collect()
}

fn ballot_cases() -> Vec<String> {
    BALLOTS.map(|text| format!("result = uint({text});")).into()
}

/// Checks that the cases give, at each level, what the interpreter gives without any lowering.
fn check(cases: &[String], (ty, value, ..): Data, size: u32, levels: &[String]) -> Result<()> {
    // The last subgroup is not full.
    let invocations = size.max(8) + 3;
    let store = |(at, case)| format!("{{ uint result = 0; {case} results[first + {at}] = result; }}\n");
    let source = format!(
        "layout(local_size_x = {invocations}) in;
        layout(binding = 0) buffer Results {{ uint results[]; }};
        uint fold(uvec4 ballot) {{ return ballot.x + 3 * ballot.y + 5 * ballot.z + 7 * ballot.w; }}
        void main() {{
            uint i = gl_SubgroupInvocationID, n = gl_SubgroupSize;
            uint id = gl_WorkGroupID.x * {invocations} + gl_SubgroupID * n + i, first = id * {count};
            uint h = (id + 1) * 0x9e3779b9u; h = (h ^ h >> 15) * 0x85ebca6bu; h ^= h >> 13;
            if ((h >> 20) % (1 << gl_WorkGroupID.x) != 0) return;
            {ty} v = {ty}({value});
            uvec4 live = subgroupBallot(true), part = subgroupPartitionNV(h % 3);
            uvec4 junk = uvec4(0x9abcdef6u, 0x12345678u, 0xfedcba98u, 0x87654321u) + gl_WorkGroupID.x;
            {stores}
        }}",
        count = cases.len(),
        stores = cases.iter().enumerate().map(store).collect::<String>(),
    );
    let words = compile("comp", &source)?;
    let run = |level: &Level| {
        let results =
            Device::shared().buffer_of_words(&vec![0; cases.len() * (invocations * ROUNDS) as usize]);
        let dispatch = Dispatch::new(&words).storage(0, &results).groups([ROUNDS, 1, 1]);
        let is_interpreted = matches!(level, Level::Interpreted(_));
        if is_interpreted { dispatch.subgroup_size(size) } else { dispatch }
            .run(level)
            .map(|()| results.words())
    };
    let expected = run(&Level::named("interpret:none"))?;
    at_each(&Vec::from_iter(levels.iter().map(|name| Level::named(name))), |level| {
        for (at, (found, expected)) in run(level)?.into_iter().zip(&expected).enumerate() {
            let (id, case) = (at / cases.len(), &cases[at % cases.len()]);
            ensure!(found == *expected, "invocation {id} has {found:#x}, not {expected:#x}, in {case}");
        }
        Ok(())
    })
}

#[test]
fn every_operation_on_every_type() {
    // The device has neither partitions nor AMD's swizzles, so all these targets lower those.
    let by_parts =
        "ballot-bits=64,subgroup-features=vote-equal+shuffle-relative+rotate+quad+reduce+scan+clustered";
    let levels = ["target=minimal,finalize".into(), format!("interpret:{by_parts},ssa,lower-subgroups")];
    check_all(DATA.into(), |data| data.0.into(), |&data| check(&cases(data), data, 8, &levels));
}

#[test]
fn ballots_on_the_device() -> Result<()> {
    let levels = [
        "target=minimal,finalize",
        "target=minimal,subgroup-size=8,finalize",
        "ballot-bits=64,subgroup-features=none,ssa,lower-system-values,lower-subgroups",
    ];
    check(&ballot_cases(), WORD, 8, &levels.map(str::to_owned))
}

#[test]
fn every_width_of_ballot_and_size_of_subgroup() {
    let widths = [(1, 32), (1, 128), (4, 64), (16, 128), (32, 32), (64, 64), (128, 128)];
    check_all(
        widths.into(),
        |(size, bits)| format!("{size} of {bits}"),
        |&(size, bits)| {
            let lower =
                format!("ballot-bits={bits},subgroup-features=none,ssa,lower-system-values,lower-subgroups");
            let known = format!("interpret:subgroup-size={size},{lower},check-target");
            let levels =
                if size == 1 { vec![known] } else { vec![known, format!("interpret:{lower},check-target")] };
            check(&[cases(WORD), ballot_cases()].concat(), WORD, size, &levels)
        },
    );
}

#[test]
fn minima_pass_over_nans_and_sums_keep_negative_zeros() -> Result<()> {
    let source = "layout(local_size_x = 8) in;
        layout(binding = 0) buffer Values { float values[8]; uint results[8][3]; };
        void main() {
            uint i = gl_SubgroupInvocationID;
            if (i == 2) return;
            results[i][0] = floatBitsToUint(subgroupMin(values[i]));
            results[i][1] = floatBitsToUint(subgroupMax(values[i]));
            if (i > 5) results[i][2] = floatBitsToUint(subgroupInclusiveAdd(values[i]));
        }";
    let words = compile("comp", source)?;
    let values = [f32::NAN, 3.0, -100.0, f32::NAN, -2.0, f32::NAN, -0.0, -0.0].map(f32::to_bits);
    at_each(&["target=minimal,finalize", "interpret:target=minimal,finalize"].map(Level::named), |level| {
        let buffer = Device::shared().buffer_of_words(&[&values[..], &[0; 24]].concat());
        Dispatch::new(&words).storage(0, &buffer).run(level)?;
        let found = &buffer.words()[8 + 7 * 3..];
        ensure!(found == [-2.0, 3.0, -0.0].map(f32::to_bits), "{found:x?}");
        Ok(())
    })
}

/// The triangle's long edge cuts quads, which helper invocations then fill.
const HALF_SCREEN: &str = "void main() {
    gl_Position = vec4(gl_VertexIndex == 1 ? 1.01 : -1, gl_VertexIndex == 2 ? 1.01 : -1, 0, 1);
}";

fn check_pixels(program: &Program, levels: &[&str], expected: impl Fn(u8, u8) -> [u8; 4]) -> Result<()> {
    at_each(&Vec::from_iter(levels.iter().map(|name| Level::named(name))), |level| {
        for (at, found) in (0..).zip(program.draw(level, 8, 3)?) {
            let (x, y) = (at % 8, at / 8);
            let expected = if x + y < 8 { expected(x, y) } else { [0; 4] };
            ensure!(found == expected, "pixel ({x}, {y}) is {found:?}, not {expected:?}");
        }
        Ok(())
    })
}

fn stages(fragment: &str) -> Result<[(ShaderStageFlags, Vec<u32>); 2]> {
    Ok([
        (ShaderStageFlags::VERTEX, compile("vert", HALF_SCREEN)?),
        (ShaderStageFlags::FRAGMENT, compile("frag", fragment)?),
    ])
}

#[test]
fn quad_operations_see_helper_invocations() -> Result<()> {
    let stages = stages(
        "layout(location = 0) out vec4 color;
        void main() {
            uvec2 at = uvec2(gl_FragCoord.xy);
            bool is_cut = subgroupQuadAny(at.x + at.y >= 8);
            color = vec4(subgroupQuadSwapDiagonal(at), subgroupQuadBroadcast(at.x + at.y, 3), is_cut) / 255.0;
        }",
    )?;
    let levels = ["target=minimal,finalize", "interpret:target=minimal,finalize"];
    check_pixels(&Program::new(Device::shared(), &stages), &levels, |x, y| {
        let corner = (x | 1) + (y | 1);
        [x ^ 1, y ^ 1, corner, (corner >= 8).into()]
    })
}

/// The level of detail is `log2` of the texels that a pixel spans, so it shows whether the derivatives survive.
#[test]
fn samples_in_a_waterfall_loop_keep_their_derivatives() -> Result<()> {
    let images = [10, 20, 30]
        .map(|red| Device::shared().image(Format::R8G8B8A8_UNORM, [4, 4], &[red; 16], Filter::NEAREST));
    let images: Vec<_> = images.into_iter().collect::<Result<_>>()?;
    // With a step of 2 each quad has one texture, and with 1 it has three.
    for (step, setting) in [(2, "false"), (1, "true")] {
        let stages = stages(&format!(
            "layout(binding = 0) uniform sampler2D textures[3];
            layout(location = 0) out vec4 color;
            void main() {{
                uvec2 at = uvec2(gl_FragCoord.xy) / {step};
                uint i = (at.x + at.y) % 3;
                float red = texture(textures[nonuniformEXT(i)], gl_FragCoord.xy).r * 2;
                float level = textureQueryLod(textures[nonuniformEXT(i)], gl_FragCoord.xy * 8).y;
                color = vec4(red, round(level) / 255, 0, 0);
            }}"
        ))?;
        let bind = |program, image| {
            Program::bind(program, 0, DescriptorType::COMBINED_IMAGE_SAMPLER, Resource::Image(image))
        };
        let program = images.iter().fold(Program::new(Device::shared(), &stages), bind);
        let level = format!("target=minimal,quad-divergent-lod={setting},finalize");
        check_pixels(&program, &[&level, &format!("interpret:{level}")], |x, y| {
            [20 + (x / step + y / step) % 3 * 20, 5, 0, 0]
        })?;
    }
    Ok(())
}

/// The second index is uniform in each iteration of its loop, but not after it.
#[test]
fn shared_waterfall_loops_keep_the_order_of_accesses() -> Result<()> {
    let source = "layout(local_size_x = 8) in;
        layout(binding = 0) buffer Data { uint own[8]; uint step; } data[3];
        void main() {
            uint id = gl_LocalInvocationIndex, i = id % 3, j = 0;
            uint old = data[nonuniformEXT(i)].own[id], later = old * 1000;
            data[nonuniformEXT(i)].own[id] = old + data[nonuniformEXT(i)].step;
            uint again = data[nonuniformEXT(i)].own[id];
            while (j != (id + 1) % 3) j++;
            data[nonuniformEXT(j)].own[id] = later + again;
        }";
    let words = compile("comp", source)?;
    let levels =
        ["target=minimal,finalize", "interpret:target=minimal,finalize", "interpret:target=desktop,finalize"];
    at_each(&levels.map(Level::named), |level| {
        let buffers = [1, 2, 3]
            .map(|first| Device::shared().buffer_of_words(&[&[first; 8][..], &[10 * first]].concat()));
        buffers
            .iter()
            .fold(Dispatch::new(&words), |dispatch, buffer| dispatch.storage(0, buffer))
            .run(level)?;
        for id in 0..8 {
            let (found, first) = ([0, 1].map(|next| buffers[(id + next) % 3].words()[id]), id as u32 % 3 + 1);
            ensure!(found == [11 * first, 1011 * first], "invocation {id} wrote {found:?}");
        }
        Ok(())
    })
}
