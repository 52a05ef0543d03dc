//! Random graphs without merge information, irreducible ones too, compute what a walk of the graph computes.
//!
//! Each block mixes a value from one of its dominators into a hash that phis pass on, and the hash picks the
//! successor. So the result depends on the whole path, and neighbouring invocations take different ones.

use std::fmt::Write;

use anyhow::{Error, Result, ensure};
use spirv2nir::Options;
use spirv2nir_vulkan_tests::{Buffer, Device, Dispatch, Level, at_each, check_all, translate};

use crate::launch::{Range, launch, random_words};

const LONGEST_WALK: usize = 300;
const MULTIPLIER: u32 = 0x9e37_79b1;

struct Graph {
    successors: Vec<Vec<usize>>,
    /// For each block but the first, a block that dominates it.
    dominators: Vec<usize>,
    /// For each block, a merge instruction that names blocks at random, or nothing.
    merges: Vec<String>,
}

impl Graph {
    /// Every block but the last leads to the next, so all are reachable and every walk can end.
    fn new(seed: u64) -> Graph {
        let mut words = random_words(seed);
        let mut below = |bound: usize| words.next().unwrap() as usize % bound;
        let count = 3 + below(if seed.is_multiple_of(2) { 22 } else { 6 });
        let mut successors = vec![Vec::new(); count];
        for (block, targets) in successors.iter_mut().enumerate().take(count - 1) {
            let others = [0, 1, 1, 1, 1, 3][below(6)];
            targets.extend((0..others).map(|_| {
                if below(2) == 0 { 1 + below(count - 1) } else { (block + below(5)).clamp(1, count - 1) }
            }));
            targets.insert(below(others + 1), block + 1);
        }
        let mut graph = Graph { successors, dominators: Vec::new(), merges: vec![String::new(); count] };
        let dominator =
            |block: usize| (1..block).rev().find(|&other| !graph.reaches(block, other)).unwrap_or(0);
        graph.dominators = (0..count).map(dominator).collect();
        graph
    }

    fn with_wrong_merges(mut self, seed: u64) -> Graph {
        let (mut words, last) = (random_words(seed ^ 0xffff), self.successors.len() - 1);
        for (block, targets) in self.successors.iter().enumerate() {
            let [kind, merge, latch] = [(); 3].map(|()| words.next().unwrap() as usize % 4);
            let [merge, latch] = [merge + 1, latch].map(|distance| (block + distance).min(last));
            self.merges[block] = match (kind, targets.len()) {
                (0, 1 | 2) => format!("OpLoopMerge %block{merge} %block{latch} None\n"),
                (1.., 2..) => format!("OpSelectionMerge %block{merge} None\n"),
                _ => String::new(),
            };
        }
        self
    }

    fn reaches(&self, goal: usize, avoided: usize) -> bool {
        let (mut seen, mut pending) = (vec![false; self.successors.len()], vec![0]);
        while let Some(block) = pending.pop() {
            if block != avoided && !std::mem::replace(&mut seen[block], true) {
                pending.extend(&self.successors[block]);
            }
        }
        seen[goal]
    }

    /// The blocks are numbered so that every cycle has an edge to a block that is not later.
    fn is_irreducible(&self) -> bool {
        let edges =
            self.successors.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |&to| (from, to)));
        edges.filter(|(from, to)| to < from).any(|(from, to)| self.reaches(from, to))
    }

    /// The hash after the last block, unless the walk is too long.
    fn walk(&self, mut hash: u32) -> Option<u32> {
        let (mut latest, mut block) = (vec![hash; self.successors.len()], 0);
        for _ in 0..LONGEST_WALK {
            hash = (hash ^ latest[self.dominators[block]] >> 7)
                .wrapping_mul(MULTIPLIER)
                .wrapping_add(block as u32);
            latest[block] = hash;
            let targets = &self.successors[block];
            let Some(choice) = (hash as usize >> 20).checked_rem(targets.len()) else { return Some(hash) };
            block = targets[choice];
        }
        None
    }

    /// The blocks, which start from `%input` and store their result through `%slot`.
    fn code(&self) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        for (block, targets) in self.successors.iter().enumerate() {
            let preceding = (0..self.successors.len()).filter(|&from| self.successors[from].contains(&block));
            let incoming: String = preceding.map(|from| format!(" %hash{from} %block{from}")).collect();
            let (old, kept) = match block {
                0 => ("OpCopyObject %uint %input".to_owned(), "%input".to_owned()),
                _ => (format!("OpPhi %uint{incoming}"), format!("%hash{}", self.dominators[block])),
            };
            let (n, count) = (block, targets.len().max(1));
            writeln!(
                text,
                "%block{n} = OpLabel\n%old{n} = {old}\n%kept{n} = OpShiftRightLogical %uint {kept} %n7"
            )?;
            writeln!(
                text,
                "%mixed{n} = OpBitwiseXor %uint %old{n} %kept{n}\n%stirred{n} = OpIMul %uint %mixed{n} %multiplier"
            )?;
            writeln!(
                text,
                "%hash{n} = OpIAdd %uint %stirred{n} %n{n}\n%top{n} = OpShiftRightLogical %uint %hash{n} %n20"
            )?;
            writeln!(
                text,
                "%choice{n} = OpUMod %uint %top{n} %n{count}\n%first{n} = OpIEqual %bool %choice{n} %n0"
            )?;
            text += &self.merges[block];
            match targets[..] {
                [] => writeln!(text, "OpStore %slot %hash{n}\nOpReturn"),
                [only] => writeln!(text, "OpBranch %block{only}"),
                [then, otherwise] => {
                    writeln!(text, "OpBranchConditional %first{n} %block{then} %block{otherwise}")
                }
                [default, ref cases @ ..] => {
                    let cases: String =
                        (1..).zip(cases).map(|(at, to)| format!(" {at} %block{to}")).collect();
                    writeln!(text, "OpSwitch %choice{n} %block{default}{cases}")
                }
            }?;
        }
        Ok(text)
    }

    /// A module whose `$COMMON` declarations and `$BLOCKS` are filled in.
    fn assemble(&self, template: &str) -> Result<Vec<u32>> {
        let numbers: String = (0..32).map(|n| format!("%n{n} = OpConstant %uint {n}\n")).collect();
        let common = format!(
            "%void = OpTypeVoid\n%bool = OpTypeBool\n%uint = OpTypeInt 32 0\n%multiplier = OpConstant %uint {MULTIPLIER}\n{numbers}"
        );
        let text = template.replace("$COMMON", &common).replace("$BLOCKS", &self.code()?);
        testkit::assemble(&text, "spv1.3").map_err(Error::msg)
    }
}

const KERNEL: &str = r#"
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Int64
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %main "main" %id
    OpDecorate %id BuiltIn GlobalInvocationId
    $COMMON
    %size = OpTypeInt 64 0
    %size3 = OpTypeVector %size 3
    %id_pointer = OpTypePointer Input %size3
    %id = OpVariable %id_pointer Input
    %pointer = OpTypePointer CrossWorkgroup %uint
    %signature = OpTypeFunction %void %pointer
    %main = OpFunction %void None %signature
    %words = OpFunctionParameter %pointer
    %entry = OpLabel
    %xyz = OpLoad %size3 %id
    %x = OpCompositeExtract %size %xyz 0
    %slot = OpPtrAccessChain %pointer %words %x
    %input = OpLoad %uint %slot
    OpBranch %block0
    $BLOCKS
    OpFunctionEnd"#;

const SHADER: &str = r#"
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %id
    OpExecutionMode %main LocalSize 32 1 1
    OpDecorate %id BuiltIn LocalInvocationIndex
    OpDecorate %array ArrayStride 4
    OpDecorate %contents Block
    OpMemberDecorate %contents 0 Offset 0
    OpDecorate %words DescriptorSet 0
    OpDecorate %words Binding 0
    $COMMON
    %id_pointer = OpTypePointer Input %uint
    %id = OpVariable %id_pointer Input
    %array = OpTypeRuntimeArray %uint
    %contents = OpTypeStruct %array
    %buffer = OpTypePointer StorageBuffer %contents
    %words = OpVariable %buffer StorageBuffer
    %pointer = OpTypePointer StorageBuffer %uint
    %signature = OpTypeFunction %void
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %x = OpLoad %uint %id
    %slot = OpAccessChain %pointer %words %n0 %x
    %input = OpLoad %uint %slot
    OpBranch %block0
    $BLOCKS
    OpFunctionEnd"#;

/// As many seeds as `SPIRV2NIR_GRAPHS` says.
fn seeds() -> Vec<u64> {
    (0..std::env::var("SPIRV2NIR_GRAPHS").map_or(40, |count| count.parse().unwrap())).collect()
}

/// Runs each graph on a buffer of inputs whose walks end, and compares what it leaves there.
fn check_graphs(make: fn(u64) -> Graph, run: impl Fn(&Graph, &Level, &Buffer) -> Result<()> + Sync) {
    let levels = Level::selected_or("none optimize");
    check_all(
        seeds(),
        |seed| format!("graph {seed}"),
        |&seed| {
            let graph = make(seed);
            let walks = random_words(!seed).filter_map(|input| Some((input, graph.walk(input)?)));
            let (inputs, expected): (Vec<u32>, Vec<u32>) =
                walks.take(Range::TWO_GROUPS.global_size[0] as usize).unzip();
            at_each(&levels, |level| {
                let buffer = Device::shared().buffer_of_words(&inputs);
                run(&graph, level, &buffer)?;
                ensure!(buffer.words() == expected, "wrong results for {:?}", graph.successors);
                Ok(())
            })
        },
    );
}

#[test]
fn graphs_as_kernels() {
    check_graphs(Graph::new, |graph, level, buffer| {
        let Level::RoundTrip(passes) = level else {
            anyhow::bail!("no Vulkan driver takes a kernel as it is")
        };
        let kernel = translate(&graph.assemble(KERNEL)?, &Options::new(), passes)?;
        launch(kernel, Range::TWO_GROUPS, ["", ""], &[&buffer.address().to_le_bytes()])
    });
}

fn run_as_shader(graph: &Graph, level: &Level, buffer: &Buffer) -> Result<()> {
    Dispatch::new(&graph.assemble(SHADER)?).storage(0, buffer).run(level)
}

#[test]
fn graphs_as_shaders_that_lack_merge_information() {
    check_graphs(Graph::new, run_as_shader);
}

#[test]
fn graphs_as_shaders_with_wrong_merge_information() {
    check_graphs(|seed| Graph::new(seed).with_wrong_merges(seed), run_as_shader);
}

#[test]
fn graphs_of_both_kinds_are_made() {
    let irreducible = (0..40).filter(|&seed| Graph::new(seed).is_irreducible()).count();
    assert!((10..=35).contains(&irreducible), "{irreducible} of 40 are irreducible");
}
