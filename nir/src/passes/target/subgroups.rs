//! What the target has for subgroups.

use super::features::features_setting;
use crate::passes::lower::non_uniform;
use crate::passes::{Options, Setting, Target};
use crate::stored::bytes::put_fields;
use crate::{Body, BuiltIn, Instr, Intrinsic, IntrinsicFamily, IntrinsicOp as Op, Operand, Shape, index};

flags! {
    /// What a machine can do across a subgroup. Every machine has a ballot, and a `shuffle` of one 32-bit word.
    pub struct SubgroupFeatures(u32): u32 {
        /// `elect`.
        const ELECT = 1;
        /// `vote_all` and `vote_any`.
        const VOTE = 1 << 1;
        /// `vote_ieq` and `vote_feq`.
        const VOTE_EQUAL = 1 << 2;
        /// `read_invocation`.
        const READ_INVOCATION = 1 << 3;
        /// `read_first_invocation`.
        const READ_FIRST = 1 << 4;
        /// `shuffle_xor`.
        const SHUFFLE_XOR = 1 << 5;
        /// `shuffle_up` and `shuffle_down`.
        const SHUFFLE_RELATIVE = 1 << 6;
        /// `rotate`.
        const ROTATE = 1 << 7;
        /// `quad_broadcast` and the quad swaps.
        const QUAD = 1 << 8;
        /// `quad_vote_all` and `quad_vote_any`.
        const QUAD_VOTE = 1 << 9;
        /// `reduce`.
        const REDUCE = 1 << 10;
        /// `inclusive_scan` and `exclusive_scan`.
        const SCAN = 1 << 11;
        /// `clustered_reduce`.
        const CLUSTERED = 1 << 12;
        /// `partition`, and the partitioned reduction and scans. They need ballots of four words.
        const PARTITION = 1 << 13;
        /// AMD's swizzles and `write_invocation_amd`.
        const SWIZZLE = 1 << 14;
        /// Its operations take vectors.
        const VECTORS = 1 << 15;
        /// They take Booleans as data.
        const BOOLEANS = 1 << 16;
        /// They take 8-bit values.
        const BITS8 = 1 << 17;
        /// They take 16-bit values.
        const BITS16 = 1 << 18;
        /// They take 64-bit values.
        const BITS64 = 1 << 19;
        /// The invocations of one access may name different uniform buffers.
        const DIVERGENT_UBOS = 1 << 20;
        /// The same for storage buffers.
        const DIVERGENT_SSBOS = 1 << 21;
        /// The same for textures.
        const DIVERGENT_TEXTURES = 1 << 22;
        /// The same for samplers.
        const DIVERGENT_SAMPLERS = 1 << 23;
        /// The same for storage images and input attachments.
        const DIVERGENT_IMAGES = 1 << 24;
        /// The same for acceleration structures.
        const DIVERGENT_SCENES = 1 << 25;
    }
}

use SubgroupFeatures as Has;

/// The ops that each feature stands for.
const OPS: &[(Has, &[Op])] = &[
    (Has::ELECT, &[Op::ELECT]),
    (Has::VOTE, &[Op::VOTE_ALL, Op::VOTE_ANY]),
    (Has::VOTE_EQUAL, &[Op::VOTE_IEQ, Op::VOTE_FEQ]),
    (Has::READ_INVOCATION, &[Op::READ_INVOCATION]),
    (Has::READ_FIRST, &[Op::READ_FIRST_INVOCATION]),
    (Has::SHUFFLE_XOR, &[Op::SHUFFLE_XOR]),
    (Has::SHUFFLE_RELATIVE, &[Op::SHUFFLE_UP, Op::SHUFFLE_DOWN]),
    (Has::ROTATE, &[Op::ROTATE]),
    (
        Has::QUAD,
        &[Op::QUAD_BROADCAST, Op::QUAD_SWAP_HORIZONTAL, Op::QUAD_SWAP_VERTICAL, Op::QUAD_SWAP_DIAGONAL],
    ),
    (Has::QUAD_VOTE, &[Op::QUAD_VOTE_ALL, Op::QUAD_VOTE_ANY]),
    (Has::REDUCE, &[Op::REDUCE]),
    (Has::SCAN, &[Op::INCLUSIVE_SCAN, Op::EXCLUSIVE_SCAN]),
    (Has::CLUSTERED, &[Op::CLUSTERED_REDUCE]),
    (
        Has::PARTITION,
        &[
            Op::PARTITION,
            Op::PARTITIONED_REDUCE,
            Op::PARTITIONED_INCLUSIVE_SCAN,
            Op::PARTITIONED_EXCLUSIVE_SCAN,
        ],
    ),
    (Has::SWIZZLE, &[Op::QUAD_SWIZZLE_AMD, Op::MASKED_SWIZZLE_AMD, Op::WRITE_INVOCATION_AMD]),
];

/// The bits in the four words of a `ballot`.
pub(in crate::passes) const FULL_BALLOT_BITS: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::passes) struct Subgroups {
    pub(in crate::passes) size: Option<u32>,
    /// 32, 64 or 128.
    pub(in crate::passes) ballot_bits: u32,
    pub(in crate::passes) features: Has,
    pub(in crate::passes) has_quad_divergent_lod: bool,
}

put_fields!(Subgroups { size, ballot_bits, features, has_quad_divergent_lod });

impl Default for Subgroups {
    fn default() -> Self {
        Self {
            size: None,
            ballot_bits: FULL_BALLOT_BITS,
            features: Has::all(),
            has_quad_divergent_lod: false,
        }
    }
}

impl Subgroups {
    pub(super) fn minimal() -> Self {
        Self { ballot_bits: 32, features: Has::empty(), ..Self::default() }
    }

    pub(super) fn desktop() -> Self {
        let moves = Has::READ_INVOCATION | Has::READ_FIRST | Has::SHUFFLE_XOR | Has::QUAD;
        let arithmetic = Has::REDUCE | Has::SCAN | Has::CLUSTERED;
        let features = Has::ELECT | Has::VOTE | moves | arithmetic | Has::BITS16 | Has::DIVERGENT_SCENES;
        Self { ballot_bits: 64, features, ..Self::default() }
    }

    /// Whether a subgroup is one invocation, so that nothing needs to cross it.
    pub(in crate::passes) fn is_single(&self) -> bool {
        self.size == Some(1)
    }

    /// Whether the machine has `ballot`, the ops that read one, and the masks.
    pub(in crate::passes) fn has_full_ballots(&self) -> bool {
        self.ballot_bits == FULL_BALLOT_BITS && !self.is_single()
    }

    /// Whether it has the op of a subgroup intrinsic, for some shape of data.
    pub(in crate::passes) fn has_op(&self, intrinsic: Intrinsic<'_>) -> bool {
        let (op, full_ballot) = (intrinsic.op(), Operand::Bits(32, 4));
        let needs_full_ballots =
            op.info().is_some_and(|info| info.sources().chain(info.result()).any(|it| it == full_ballot));
        let feature = OPS.iter().find(|row| row.1.contains(&op)).map_or(Has::empty(), |row| row.0);
        let has_width = op != Op::BALLOT_WORD
            || self.has_full_ballots()
            || u32::from(intrinsic.shape().bit_size()) == self.ballot_bits;
        !self.is_single()
            && self.features.contains(feature)
            && has_width
            && (self.has_full_ballots() || !needs_full_ballots)
    }

    /// The shape of the data that a subgroup intrinsic moves, combines or compares, if the machine lacks that shape.
    pub(in crate::passes) fn missing_shape(&self, body: &Body, intrinsic: Intrinsic<'_>) -> Option<Shape> {
        intrinsic.op().info()?.source_name(0).filter(|&name| name == "value")?;
        let shape = body.shape(intrinsic.src(0));
        let mut needed = match shape.bit_size() {
            1 => Has::BOOLEANS,
            8 => Has::BITS8,
            16 => Has::BITS16,
            64 => Has::BITS64,
            _ => Has::empty(),
        };
        needed.set(Has::VECTORS, shape.components() > 1);
        (!self.features.contains(needed)).then_some(shape)
    }

    /// What the target lacks to run an instruction, if anything.
    pub(super) fn lacks(&self, body: &Body, instr: Instr) -> Option<String> {
        if non_uniform::needs_loop(body, instr, self.features) {
            return Some("accesses whose descriptor differs within a subgroup".into());
        }
        let intrinsic = body.as_intrinsic(instr)?;
        let name = intrinsic.op().info()?.name();
        match intrinsic.op().family() {
            IntrinsicFamily::Subgroup if !self.has_op(intrinsic) => Some(name.into()),
            IntrinsicFamily::Subgroup => Some(format!("{name} of {}", self.missing_shape(body, intrinsic)?)),
            IntrinsicFamily::SystemValue if !self.has_full_ballots() => {
                intrinsic.get(index::BuiltIn).filter(|&it| is_mask(it)).map(|mask| mask.to_string())
            }
            _ => None,
        }
    }
}

/// Whether an op works within a quad.
pub(in crate::passes) fn is_quad_op(op: Op) -> bool {
    OPS.iter().any(|(feature, ops)| feature.intersects(Has::QUAD | Has::QUAD_VOTE) && ops.contains(&op))
}

/// Whether a built-in is one of the five subgroup masks.
pub(in crate::passes) const fn is_mask(built_in: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(built_in, SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask)
}

/// Subgroups.
impl Target {
    /// The number of invocations in a subgroup: a power of two up to the [ballot's width](Self::ballot_bits), or the
    /// passes refuse it. By default, and with 0, it is only known to be at most that width. With 1, `lower-subgroups`
    /// leaves no subgroup operation.
    #[must_use]
    pub fn subgroup_size(mut self, size: u32) -> Self {
        self.subgroups.size = (size != 0).then_some(size);
        self
    }

    /// The width of a ballot, rounded up to 32, 64 or the default of 128. With 32 or 64 the machine has only
    /// `ballot_word` of that size: no `ballot`, no op that reads one, and no subgroup masks.
    #[must_use]
    pub fn ballot_bits(mut self, bits: u32) -> Self {
        self.subgroups.ballot_bits = bits.clamp(32, FULL_BALLOT_BITS).next_power_of_two();
        self
    }

    /// What the machine can do across a subgroup. The default is everything.
    #[must_use]
    pub fn with_subgroup_features(mut self, features: SubgroupFeatures) -> Self {
        self.subgroups.features = features;
        self
    }

    /// What the machine can do across a subgroup.
    pub fn subgroup_features(&self) -> SubgroupFeatures {
        self.subgroups.features
    }

    /// Whether the driver reports Vulkan's `quadDivergentImplicitLod`. `lower-divergent-descriptors` then keeps a quad
    /// together for a sample with an implicit level, even if its descriptors differ. Off by default.
    #[must_use]
    pub fn quad_divergent_lod(mut self, is_reported: bool) -> Self {
        self.subgroups.has_quad_divergent_lod = is_reported;
        self
    }
}

impl Options {
    /// The subgroup size that the shader will run with, which `lower-system-values` then folds in. It must be a power
    /// of two up to 128. It is part of the [target](Target::subgroup_size).
    #[must_use]
    pub fn subgroup_size(mut self, size: u32) -> Self {
        self.target.subgroups.size = Some(size);
        self
    }
}

pub(super) const SETTINGS: &[Setting] = &[
    Setting {
        name: "subgroup-size",
        summary: "The number of invocations in a subgroup, which the lowerings fold in",
        apply: |options, value| Some(options.subgroup_size(value.parse().ok()?)),
    },
    Setting {
        name: "ballot-bits",
        summary: "32, 64 or 128: the width of the machine's ballot",
        apply: |options, value| {
            let bits = value.parse().ok().filter(|bits| matches!(bits, 32 | 64 | 128))?;
            Some(options.with_target(|target| target.ballot_bits(bits)))
        },
    },
    features_setting!(
        "subgroup-features",
        "What the machine can do across a subgroup, such as vote+reduce+bits64",
        Has,
        subgroup_features,
        with_subgroup_features
    ),
    Setting {
        name: "quad-divergent-lod",
        summary: "true or false: whether an implicit level must be right in a quad whose descriptors differ",
        apply: |options, value| {
            let is_reported = value.parse().ok()?;
            Some(options.with_target(|target| target.quad_divergent_lod(is_reported)))
        },
    },
];
