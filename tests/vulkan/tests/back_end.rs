//! Runs IR that only a pass or a driver would build, because no SPIR-V translates to it.

use nir::{
    Access, AluOp, AluSrc, ArrayType, Builder, Decorations, Function, Jump, Literal, Member, Mode, Name,
    Shader, Shape, Stage, StructFlags, Swizzle, Type, TypeKind, Value, Variable,
};
use spirv2nir_backend::{ErrorKind, Options, emit};
use spirv2nir_vulkan_tests::{Device, Dispatch, Level};

/// The one buffer of a test's shader.
#[derive(Clone, Copy)]
struct Words(Value);

impl Words {
    fn load(self, b: &mut Builder<'_>, index: u32) -> Value {
        let word = b.deref_part(self.0, index);
        b.load(word, Access::empty())
    }

    fn store(self, b: &mut Builder<'_>, index: u32, value: Value) {
        let word = b.deref_part(self.0, index);
        b.store(word, value, Access::empty());
    }

    /// A scalar of any size from the two words at `index`.
    fn load_bits(self, b: &mut Builder<'_>, index: u32, bit_size: u8) -> Value {
        let (low, high) = (self.load(b, index), self.load(b, index + 1));
        let whole = b.pack_64_2x32_split(low, high);
        b.u2u(whole, bit_size)
    }

    fn store_bits(self, b: &mut Builder<'_>, index: u32, value: Value) {
        let whole = b.u2u(value, 64);
        let (low, high) = (b.unpack_64_2x32_split_x(whole), b.unpack_64_2x32_split_y(whole));
        self.store(b, index, low);
        self.store(b, index + 1, high);
    }
}

fn shader(build: impl FnOnce(&mut Builder<'_>, Words)) -> Shader {
    let mut shader = Shader::new(Stage::Compute);
    shader.set_properties(shader.properties().with_workgroup_size(Some([1; 3])));
    let array = shader.add_type(TypeKind::Array(ArrayType::new(Type::UINT32, 0).with_stride(4)));
    let member = Member::new(array).with_decorations(Decorations::new().with_offset(0));
    let block = shader.add_struct(Name::NONE, StructFlags::BLOCK, [member]);
    let buffer = shader.add_variable(Variable::new(Mode::Ssbo, block));
    let main = shader.add_function(Function::new(&[]));
    shader.set_entry_point(main);
    let mut b = shader.builder(main);
    let block = b.deref_var(buffer);
    let words = Words(b.deref_struct(block, 0));
    build(&mut b, words);
    drop(b);
    shader
}

fn valid_words(shader: &Shader) -> Vec<u32> {
    let words = emit(shader, &Options::new()).unwrap();
    testkit::validate(&words).unwrap();
    words
}

fn run(words: &[u32], input: &[u32]) -> Vec<u32> {
    let buffer = Device::shared().buffer_of_words(input);
    Dispatch::new(words).storage(0, &buffer).run(&Level::Original).unwrap();
    buffer.words()
}

fn jump_if_equal(b: &mut Builder<'_>, x: Value, y: Value, jump: Jump) -> nir::Instr {
    let is_equal = b.ieq(x, y);
    let node = b.push_if(is_equal);
    let edge = b.jump(jump);
    b.pop_if(node);
    edge
}

/// `for (i = 0;; { words[3] = i * i; if (i == words[0]) break; if (i == words[1]) return; i++ })`, whose body
/// continues early, or breaks at 9. After the loop, words 2 and 4 get `i * i` and the way that was taken.
#[test]
fn a_continue_list_may_break_and_return_anywhere() {
    let words = valid_words(&shader(|b, words| {
        let [zero, one, two, nine] = [0, 1, 2, 9].map(|value| b.imm_u32(value));
        let (last, abandon) = (words.load(b, 0), words.load(b, 1));
        let node = b.push_loop();
        let i = b.phi(node.start(), Shape::WORD, &[]);
        let square = b.imul(i, i);
        jump_if_equal(b, i, two, Jump::Continue);
        let from_body = jump_if_equal(b, i, nine, Jump::Break);
        let node = b.push_continue(node);
        words.store(b, 3, square);
        let from_list = jump_if_equal(b, i, last, Jump::Break);
        jump_if_equal(b, i, abandon, Jump::Return);
        let next = b.iadd(i, one);
        b.pop_loop(node);
        b.set_incoming(i, &[(node.start(), zero), (node.end(), next)]);
        let way = b.phi(node.end(), Shape::WORD, &[(from_body, one), (from_list, two)]);
        words.store(b, 2, square);
        words.store(b, 4, way);
    }));
    assert_eq!(run(&words, &[5, 7, 99, 99, 99]), [5, 7, 25, 25, 2]);
    assert_eq!(run(&words, &[7, 2, 99, 99, 99]), [7, 2, 99, 4, 99]);
    assert_eq!(run(&words, &[20, 20, 99, 99, 99]), [20, 20, 81, 64, 1]);
}

#[test]
fn a_loop_that_never_repeats_keeps_its_phis() {
    for has_list in [false, true] {
        let words = valid_words(&shader(|b, words| {
            let (first, again) = (words.load(b, 0), b.imm_u32(7));
            let mut node = b.push_loop();
            b.jump(Jump::Break);
            if has_list {
                node = b.push_continue(node);
                words.store(b, 0, again);
            }
            b.pop_loop(node);
            let mut incoming = vec![(node.start(), first)];
            incoming.extend(has_list.then_some((node.end(), again)));
            let phi = b.phi(node.start(), Shape::WORD, &incoming);
            words.store(b, 1, phi);
        }));
        assert_eq!(run(&words, &[3, 0]), [3, 3]);
    }
}

#[test]
fn sixteen_components_are_swizzled_and_merged() {
    let words = valid_words(&shader(|b, words| {
        let parts: Vec<Value> = (0..16).map(|index| words.load(b, index)).collect();
        let whole = b.vec(&parts);
        let reversed = AluSrc::new(whole, Swizzle::new((0..16).rev()));
        let difference = b.alu_with(AluOp::ISUB, Shape::new(32, 16), &[reversed, whole.into()]);
        let is_less = b.ult(parts[0], parts[1]);
        let node = b.push_if(is_less);
        let floats = b.i2f(difference, 32);
        b.pop_if(node);
        let merged = b.if_phi(node, floats, whole);
        for index in 0..16 {
            let part = b.channel(merged, index);
            words.store(b, index.into(), part);
        }
    }));
    let expected: Vec<u32> = (0..16).map(|index| (15.0 - 2.0 * index as f32).to_bits()).collect();
    assert_eq!(run(&words, &Vec::from_iter(0..16)), expected);
}

/// Runs an operation on each row of operands, and compares it with the definition in the table of ops.
fn check_against_folding(op: AluOp, sizes: &[u8], result_size: u8, rows: &[Vec<u64>]) {
    let mut expected = Vec::new();
    let shape = Shape::scalar(result_size);
    let words = valid_words(&shader(|b, words| {
        for (first, row) in (0..).step_by(sizes.len() * 2).zip(rows) {
            let load = |(position, &size): (u32, _)| words.load_bits(b, first + 2 * position, size).into();
            let sources: Vec<AluSrc> = (0..).zip(sizes).map(load).collect();
            let result = b.alu_with(op, shape, &sources);
            words.store_bits(b, first, result);
            let literals: Vec<_> = sizes
                .iter()
                .zip(row)
                .map(|(&size, &bits)| Literal::splat(Shape::scalar(size), bits))
                .collect();
            expected.push(op.fold(shape, &literals).unwrap().bits(0));
        }
    }));
    let input: Vec<u32> =
        rows.iter().flatten().flat_map(|&bits| [bits as u32, (bits >> 32) as u32]).collect();
    for ((found, expected), row) in run(&words, &input).chunks(sizes.len() * 2).zip(expected).zip(rows) {
        assert_eq!(
            u64::from(found[0]) | u64::from(found[1]) << 32,
            expected,
            "{op} on {sizes:?} bits of {row:x?}"
        );
    }
}

#[test]
fn operations_that_vulkan_lacks_are_built_from_others() {
    use AluOp as A;
    for bits in [8, 16, 64] {
        let (sign, size) = (1 << (bits - 1), u64::from(bits));
        let edges = [0, 1, 0x0560_0000_0000_0460, sign - 1, sign, u64::MAX];
        for op in [A::BIT_COUNT, A::FIND_LSB, A::UFIND_MSB, A::IFIND_MSB, A::BITFIELD_REVERSE] {
            let result_size = if op == A::BITFIELD_REVERSE { bits } else { 32 };
            check_against_folding(op, &[bits], result_size, &edges.map(|x| vec![x]));
        }
        let pairs: Vec<_> = edges.iter().flat_map(|&x| edges.map(|y| vec![x, y])).collect();
        for op in [A::IADD_SAT, A::UADD_SAT, A::ISUB_SAT, A::USUB_SAT] {
            check_against_folding(op, &[bits; 2], bits, &pairs);
        }
        let fields = [[0, 0], [0, size], [3, 4], [size - 2, 2], [size, 0]];
        let with_fields = |head: &[u64]| fields.map(|field| [head, &field].concat());
        let base = 0xc3a5_5a3c_96e1_87d2;
        check_against_folding(A::UBITFIELD_EXTRACT, &[bits, 32, 32], bits, &with_fields(&[base]));
        check_against_folding(A::IBITFIELD_EXTRACT, &[bits, 32, 32], bits, &with_fields(&[base]));
        check_against_folding(A::BITFIELD_INSERT, &[bits, bits, 32, 32], bits, &with_fields(&[base, !base]));
    }
}

#[test]
fn conversions_round_as_they_say() {
    let floats = [0.0, 1.0, 1.000_9, -1.000_9, 1.000_1, 70_000.0, f32::NEG_INFINITY];
    for op in [AluOp::F2F_RTZ, AluOp::F2F_RTNE] {
        check_against_folding(op, &[32], 16, &floats.map(|x| vec![x.to_bits().into()]));
        check_against_folding(op, &[64], 32, &[0.1f64, -0.1, 0.7, 1e300].map(|x| vec![x.to_bits()]));
    }
}

/// Builds an operation on loaded values, if it has this size.
fn build_any(b: &mut Builder<'_>, words: Words, op: AluOp, bit_size: u8, components: u8) {
    let or = |fixed, chosen| if fixed == 0 { chosen } else { fixed };
    let shape_of =
        |ty: nir::AluType| Shape::new(or(ty.bit_size(), bit_size), or(ty.components(), components));
    let is_transcendental = op.family() == spirv2nir::nir::AluFamily::Transcendental;
    if op.sources().chain([op.result()]).any(|ty| !ty.class().admits(shape_of(ty).bit_size()))
        || is_transcendental && bit_size == 64
    {
        return;
    }
    let word = words.load(b, 0);
    let operand = |ty| match shape_of(ty).bit_size() {
        1 => AluSrc::component(b.ieq(word, word), 0),
        bit_size => AluSrc::component(b.u2u(word, bit_size), 0),
    };
    let sources: Vec<AluSrc> = op.sources().map(operand).collect();
    b.alu_with(op, shape_of(op.result()), &sources);
}

#[test]
fn every_operation_is_valid_in_every_shape() {
    for bit_size in [1, 8, 16, 32, 64] {
        valid_words(&shader(|b, words| {
            for components in [1, 3, 5] {
                for op in AluOp::all() {
                    build_any(b, words, op, bit_size, components);
                }
            }
        }));
    }
}

#[test]
fn what_cannot_be_written_is_refused_by_name() {
    let refusal = |shader: &Shader| {
        let error = emit(shader, &Options::new()).unwrap_err();
        (error.kind(), error.to_string())
    };
    let (kind, message) = refusal(&shader(|b, _| {
        let info = nir::IntrinsicInfo::new("ring_doorbell");
        let op = b.shader_mut().declare_intrinsic(info).unwrap();
        b.intrinsic(op, Shape::NONE, &[], &[]);
    }));
    assert!(kind == ErrorKind::Unsupported && message.contains("ring_doorbell"), "{message}");

    let (kind, message) = refusal(&shader(|b, _| {
        let condition = b.imm_bool(true);
        for _ in 0..1024 {
            b.push_if(condition);
        }
    }));
    assert!(kind == ErrorKind::Limit && message.contains("1023 levels"), "{message}");

    let (kind, _) = refusal(&shader(|b, _| {
        b.jump(Jump::Break);
    }));
    assert_eq!(kind, ErrorKind::Invalid);
}
