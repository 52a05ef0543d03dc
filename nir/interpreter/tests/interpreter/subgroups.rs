//! Subgroup and quad operations, reconvergence, and subgroups that wait for each other.

use crate::{assert_leaves, assert_words, compute, run_both, with_words, words};

const INVOCATIONS: u32 = 128;
const EXTENSIONS: &str = "KHR_shader_subgroup_vote KHR_shader_subgroup_ballot KHR_shader_subgroup_arithmetic \
    KHR_shader_subgroup_shuffle KHR_shader_subgroup_shuffle_relative KHR_shader_subgroup_clustered \
    KHR_shader_subgroup_quad KHR_shader_subgroup_rotate NV_shader_subgroup_partitioned AMD_shader_ballot \
    EXT_shader_quad_control";
/// An expected value that is undefined.
const NONE: u32 = 0xbad;

/// GLSL, and the `result` that it gives invocation `i` of a subgroup of `n`. The GLSL sees `i` and `n` too.
type Case = (&'static str, fn(u32, u32) -> u32);

/// Runs each case, as `statement` embeds it, in subgroups of 4, 32 and 128.
fn check(statement: fn(&str) -> String, cases: &[Case]) {
    let mut body = "uint i = gl_SubgroupInvocationID, n = gl_SubgroupSize, result;".to_owned();
    for (index, (text, _)) in cases.iter().enumerate() {
        body +=
            &format!("result = 0; {{ {} }} words[{index} * {INVOCATIONS} + id] = result;\n", statement(text));
    }
    let count = "uint count() { return subgroupBallotBitCount(subgroupBallot(true)); }
        uint early(uint i) { if (i % 2 == 0) return count(); return 1000; }";
    let shader = compute(INVOCATIONS, EXTENSIONS, count, &body);
    let (mut inputs, buffer) = with_words(&vec![0; cases.len() * INVOCATIONS as usize]);
    for size in [4, 32, 128] {
        inputs.set_subgroup_size(size);
        for outputs in run_both(&shader, &inputs) {
            for (found, (text, expected)) in words(&outputs, buffer).chunks(INVOCATIONS as usize).zip(cases) {
                let expected =
                    (0..INVOCATIONS).map(|id| Some(expected(id % size, size)).filter(|&it| it != NONE));
                assert_eq!(found, Vec::from_iter(expected), "{text} in subgroups of {size}");
            }
        }
    }
}

fn check_expressions(cases: &[Case]) {
    check(|expression| format!("result = uint({expression});"), cases);
}

#[test]
fn votes_and_ballots() {
    check_expressions(&[
        ("gl_NumSubgroups", |_, n| INVOCATIONS / n),
        ("id - gl_SubgroupID * n", |i, _| i),
        ("subgroupElect()", |i, _| (i == 0).into()),
        ("subgroupAll(i < 4)", |_, n| (n == 4).into()),
        ("subgroupAny(i == 100)", |_, n| (n == 128).into()),
        ("subgroupAllEqual(uvec2(1, i / 32))", |_, n| (n <= 32).into()),
        ("subgroupAllEqual(uintBitsToFloat(i << 31))", |_, _| 1),
        ("subgroupBallot(i % 2 == 1).x", |_, n| if n == 4 { 0xa } else { 0xaaaa_aaaa }),
        ("subgroupBallot(i == 97).w", |_, n| if n == 128 { 2 } else { 0 }),
        ("subgroupInverseBallot(uvec4(2, 0, 1, 0))", |i, _| (i == 1 || i == 64).into()),
        ("subgroupBallotBitExtract(uvec4(2, 0, 1, 0), n - 1 - i)", |i, n| matches!(n - 1 - i, 1 | 64).into()),
        ("subgroupBallotBitCount(uvec4(~0u))", |_, n| n),
        ("subgroupBallotInclusiveBitCount(uvec4(~0u))", |i, _| i + 1),
        ("subgroupBallotExclusiveBitCount(uvec4(~0u))", |i, _| i),
        ("subgroupBallotFindLSB(uvec4(0, 8, 1, 0))", |_, n| if n == 128 { 35 } else { NONE }),
        ("subgroupBallotFindMSB(uvec4(~0u))", |_, n| n - 1),
        ("subgroupBallotFindLSB(gl_SubgroupEqMask)", |i, _| i),
        ("subgroupBallotBitCount(gl_SubgroupLtMask)", |i, _| i),
        ("subgroupBallotBitCount(gl_SubgroupLeMask)", |i, _| i + 1),
        ("subgroupBallotBitCount(gl_SubgroupGeMask)", |i, n| n - i),
        ("subgroupBallotBitCount(gl_SubgroupGtMask)", |i, n| n - i - 1),
        ("subgroupQuadAll(i != 1)", |i, _| (i >= 4).into()),
        ("subgroupQuadAny(i == 5)", |i, _| (i / 4 == 1).into()),
    ]);
}

#[test]
fn permutations() {
    check_expressions(&[
        ("subgroupBroadcast(i * 2, 3)", |_, _| 6),
        ("subgroupBroadcastFirst(i + 7)", |_, _| 7),
        ("subgroupShuffle(i, n - 1 - i)", |i, n| n - 1 - i),
        ("subgroupShuffleXor(i, 5)", |i, n| if n == 4 { NONE } else { i ^ 5 }),
        ("subgroupShuffleUp(i, 2)", |i, _| i.checked_sub(2).unwrap_or(NONE)),
        ("subgroupShuffleDown(i, 2)", |i, n| if i + 2 < n { i + 2 } else { NONE }),
        ("subgroupRotate(i, 3)", |i, n| (i + 3) % n),
        ("subgroupClusteredRotate(i, 1, 4)", |i, _| i / 4 * 4 + (i + 1) % 4),
        ("subgroupQuadBroadcast(i, 2)", |i, _| i / 4 * 4 + 2),
        ("subgroupQuadSwapHorizontal(i)", |i, _| i ^ 1),
        ("subgroupQuadSwapVertical(i)", |i, _| i ^ 2),
        ("subgroupQuadSwapDiagonal(i)", |i, _| i ^ 3),
        ("swizzleInvocationsAMD(i, uvec4(1, 1, 3, 0))", |i, _| i / 4 * 4 + [1, 1, 3, 0][i as usize % 4]),
        ("swizzleInvocationsMaskedAMD(i, uvec3(29, 1, 2))", |i, _| i | 3),
        ("writeInvocationAMD(i, 77u, 2)", |i, _| if i == 2 { 77 } else { i }),
    ]);
}

#[test]
fn reductions_and_scans() {
    check_expressions(&[
        ("subgroupAdd(i)", |_, n| n * (n - 1) / 2),
        ("subgroupAdd(0.5)", |_, n| n / 2),
        ("subgroupMul(i < 3 ? i + 2 : 1)", |_, _| 24),
        ("subgroupMin(1 - int(i))", |_, n| 2u32.wrapping_sub(n)),
        ("subgroupMax(i - 1)", |_, _| u32::MAX),
        ("subgroupAnd(i | 256)", |_, _| 256),
        ("subgroupOr(i)", |_, n| n - 1),
        ("subgroupXor(i == 2)", |_, _| 1),
        ("subgroupInclusiveAdd(i)", |i, _| i * (i + 1) / 2),
        ("subgroupClusteredAdd(i, 4)", |i, _| i / 4 * 16 + 6),
        // The first invocation of an exclusive scan gets the op's identity.
        ("subgroupExclusiveAdd(2)", |i, _| 2 * i),
        ("subgroupExclusiveMul(i == 0 ? 3.0 : 1.0)", |i, _| if i == 0 { 1 } else { 3 }),
        ("subgroupExclusiveAnd(6u)", |i, _| if i == 0 { u32::MAX } else { 6 }),
        ("subgroupExclusiveMin(6u)", |i, _| if i == 0 { u32::MAX } else { 6 }),
        ("subgroupExclusiveMin(6)", |i, _| if i == 0 { 0x7fff_ffff } else { 6 }),
        ("subgroupExclusiveMax(6)", |i, _| if i == 0 { 0x8000_0000 } else { 6 }),
        ("floatBitsToUint(subgroupExclusiveMin(0.0))", |i, _| if i == 0 { 0x7f80_0000 } else { 0 }),
        ("floatBitsToUint(subgroupExclusiveMax(0.0))", |i, _| if i == 0 { 0xff80_0000 } else { 0 }),
        ("subgroupPartitionedAddNV(1, subgroupPartitionNV(i % 2))", |_, n| n / 2),
        ("subgroupPartitionedInclusiveAddNV(1, subgroupPartitionNV(i % 2))", |i, _| i / 2 + 1),
        ("subgroupPartitionedExclusiveAddNV(1, subgroupPartitionNV(i % 2))", |i, _| i / 2),
    ]);
}

/// `count()` is the number of active invocations.
#[test]
fn invocations_diverge_and_reconverge() {
    check(
        str::to_owned,
        &[
            ("if (i < 1) result = count(); else result = count();", |i, n| if i < 1 { 1 } else { n - 1 }),
            ("if (i < 1) result = 1000; result += count();", |i, n| if i < 1 { 1000 + n } else { n }),
            ("if (i > 1) result = subgroupBroadcastFirst(i) + uint(subgroupElect());", |i, _| {
                [0, 0, 3, 2][i.min(3) as usize]
            }),
            ("if (i > 0) result = subgroupShuffle(i, 0);", |i, _| if i > 0 { NONE } else { 0 }),
            ("if (i % 2 == 1) result = subgroupInclusiveAdd(1);", |i, _| i % 2 * (i / 2 + 1)),
            ("for (uint k = 0; k <= i % 4; k++) result = count();", |i, n| n / 4 * (4 - i % 4)),
            ("for (uint k = 0; k < i % 4; k++) {} result = count();", |_, n| n),
            (
                "for (uint k = 0; k < 2; k++, result += count()) { if (i == k) continue; result += 0; }",
                |_, n| 2 * n,
            ),
            ("result = early(i); result += count();", |i, n| if i % 2 == 0 { n / 2 + n } else { 1000 + n }),
        ],
    );
}

#[test]
fn a_barrier_waits_for_every_subgroup() {
    let body = "slots[id] = id; barrier(); uint next = slots[(id + 5) % 10]; barrier();
        slots[id] = next; barrier(); words[id] = slots[9 - id];";
    let (mut inputs, buffer) = with_words(&[0; 10]);
    inputs.set_subgroup_size(4);
    for outputs in run_both(&compute(10, "", "shared uint slots[10];", body), &inputs) {
        assert_words(&outputs, buffer, &[4, 3, 2, 1, 0, 9, 8, 7, 6, 5]);
    }
}

/// The subgroups take a lock in reverse order, so the first must spin until the others have run.
#[test]
fn a_spinning_subgroup_lets_the_others_run() {
    let body = "if (subgroupElect()) {
        uint turn = 2 - gl_SubgroupID;
        while (atomicCompSwap(words[0], turn, 100) != turn) {}
        words[1] = words[1] * 10 + gl_SubgroupID + 1;
        atomicExchange(words[0], turn + 1);
    }";
    let (mut inputs, buffer) = with_words(&[0; 2]);
    inputs.set_subgroup_size(4);
    for outputs in run_both(&compute(12, "KHR_shader_subgroup_basic", "", body), &inputs) {
        assert_words(&outputs, buffer, &[3, 321]);
    }
}

#[test]
fn a_vote_on_floats_flushes_denormals_as_a_comparison_does() {
    let body = "words[2] = uint(subgroupAllEqual(uintBitsToFloat(words[id])));";
    let mut shader = compute(2, EXTENSIONS, "", body);
    for (controls, is_equal) in
        [(nir::FloatControls::DENORM_PRESERVE, 0), (nir::FloatControls::DENORM_FLUSH_TO_ZERO, 1)]
    {
        shader.set_properties(shader.properties().with_float32_controls(controls));
        assert_leaves(&shader, &[1, 2], 2, &[is_equal]);
    }
}
