//! The syntax tree of a random program, and the strategies that generate and shrink it.
//!
//! Every tree is a valid program, so shrinking may drop or simplify any part. For that, nothing is named directly: a
//! [`Pick`] chooses among whatever is in scope when the tree is built, and operands are converted to the type they need.

use nir::AluOp;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

/// Chooses one of some things, modulo their number.
pub type Pick = u8;

pub fn pick<T: Copy>(choices: &[T], pick: Pick) -> T {
    choices[usize::from(pick) % choices.len()]
}

/// The functions in order. Each may call those before it, and the last is the entry point.
pub type Program = Vec<Vec<Statement>>;

#[derive(Clone, Debug)]
pub enum Statement {
    /// Computes a value, and prints it unless it `is_silent`.
    Let {
        value: Expression,
        is_silent: bool,
    },
    Store {
        place: Place,
        value: Pick,
    },
    /// Copies a record, or the same member of two records.
    Copy {
        target: Pick,
        source: Pick,
        member: Option<Pick>,
    },
    /// Makes the function's pointer variable point to another word.
    Repoint(Pick),
    Call {
        callee: Pick,
        cell: Pick,
        argument: Pick,
    },
    /// Reads a neighbour's shared memory between two barriers, if it stands at the top level of the entry point.
    Exchange(Place),
    If {
        condition: Condition,
        then: Block,
        otherwise: Block,
    },
    /// A loop whose body ends in a break.
    Once(Block),
    Loop(CountedLoop),
}

#[derive(Clone, Debug)]
pub enum Expression {
    Constant { bits: u64, size: Pick },
    Float { quarters: i8, size: Pick },
    Alu(Alu),
    Load(Place),
    Atomic { op: Pick, record: Pick, data: Pick },
    Subgroup { op: Pick, variant: Pick, operands: [Pick; 2] },
}

#[derive(Clone, Debug)]
pub struct Alu {
    pub op: AluOp,
    pub operands: [Pick; 4],
    /// The bit sizes of the operands and of a conversion's result. Without one, the first operand keeps its shape.
    pub sizes: (Option<Pick>, Pick),
    pub components: u8,
    pub is_exact: bool,
}

/// A path to a scalar or a vector in memory.
#[derive(Clone, Debug)]
pub struct Place {
    pub root: Pick,
    pub member: Pick,
    pub index: Index,
}

#[derive(Clone, Copy, Debug)]
pub enum Index {
    Constant(Pick),
    /// The whole of a vector, or the first element of an array.
    Whole,
    Dynamic(Pick),
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub op: Pick,
    pub operands: [Pick; 2],
}

#[derive(Clone, Debug)]
pub struct Block {
    pub statements: Vec<Statement>,
    /// One of the jumps that are allowed here.
    pub jump: Option<Pick>,
}

/// A loop of up to four trips.
#[derive(Clone, Debug)]
pub struct CountedLoop {
    pub limit: Pick,
    /// Whether the count is tested at the end of the continue list, and not before the body.
    pub tests_last: bool,
    pub body: Block,
    pub continuing: Option<Block>,
    /// A wide loop has many jumps before its test and many after it.
    pub rare_jumps: Option<[Vec<RareJump>; 2]>,
}

/// A statement, stores to some of a wide loop's locals, and a jump that is seldom taken.
#[derive(Clone, Debug)]
pub struct RareJump {
    pub statement: Statement,
    pub stores: [(Pick, Pick); 3],
    /// A deref that is made here and used after the loop.
    pub place: Place,
    /// The jump is taken if the low byte of this value is that number.
    pub test: (Pick, u8),
    pub jump: Pick,
}

pub fn program() -> impl Strategy<Value = Program> {
    vec(vec(statement(3), 0..16), 1..=3)
}

/// A program whose functions start with a loop that has enough jumps and locals for its joins to be split.
pub fn program_with_wide_loops() -> impl Strategy<Value = Program> {
    let inner = prop_oneof![7 => statement(0), 1 => statement(2)].boxed();
    let rarely_wide = prop_oneof![200 => inner.clone(), 1 => wide_loop(inner)].boxed();
    let function = (wide_loop(rarely_wide), vec(statement(2), 0..6));
    vec(function.prop_map(|(first, rest)| [vec![first], rest].concat()), 1..=2)
}

fn wide_loop(statement: BoxedStrategy<Statement>) -> impl Strategy<Value = Statement> {
    let rare_jump = (statement, any::<[(Pick, Pick); 3]>(), place(), (operand(), any::<u8>()), any::<Pick>())
        .prop_map(|(statement, stores, place, test, jump)| RareJump { statement, stores, place, test, jump });
    let run = vec(rare_jump, 0..80);
    (counted_loop(self::statement(1)), [run.clone(), run])
        .prop_map(|(plain, runs)| Statement::Loop(CountedLoop { rare_jumps: Some(runs), ..plain }))
}

/// A value, counted back from the newest. Most are recent, so that computations form chains.
fn operand() -> impl Strategy<Value = Pick> + Clone {
    prop_oneof![2 => 0..4u8, 1 => any::<Pick>()]
}

fn place() -> impl Strategy<Value = Place> + Clone {
    let index = prop_oneof![
        4 => any::<Pick>().prop_map(Index::Constant),
        3 => Just(Index::Whole),
        1 => operand().prop_map(Index::Dynamic),
    ];
    (any::<[Pick; 2]>(), index).prop_map(|([root, member], index)| Place { root, member, index })
}

fn alu(ops: Vec<AluOp>) -> impl Strategy<Value = Expression> {
    let sizes = (option::weighted(0.4, any::<Pick>()), any::<Pick>());
    (select(ops), proptest::array::uniform4(operand()), sizes, 1..=4u8, any::<bool>()).prop_map(
        |(op, operands, sizes, components, is_exact)| {
            Expression::Alu(Alu { op, operands, sizes, components, is_exact })
        },
    )
}

fn expression() -> impl Strategy<Value = Expression> {
    use AluOp as Op;
    // Most algebraic rules are about these ops and these constants.
    let common =
        [Op::IADD, Op::ISUB, Op::IMUL, Op::IAND, Op::IXOR, Op::INOT, Op::BCSEL, Op::FADD, Op::FMUL, Op::FNEG];
    let bits = prop_oneof![0..5u64, Just(u64::MAX), (0..64u8).prop_map(|bit| 1 << bit), any::<u64>()];
    let quarters = prop_oneof![select(&[0i8, 4, -4, 8][..]), any::<i8>()];
    prop_oneof![
        2 => (bits, any::<Pick>()).prop_map(|(bits, size)| Expression::Constant { bits, size }),
        1 => (quarters, any::<Pick>()).prop_map(|(quarters, size)| Expression::Float { quarters, size }),
        4 => alu(common.into()),
        6 => alu(AluOp::all().filter(|op| !op.is_vec()).collect()),
        6 => place().prop_map(Expression::Load),
        1 => (any::<[Pick; 2]>(), operand()).prop_map(|([op, record], data)| Expression::Atomic { op, record, data }),
        2 => (any::<[Pick; 2]>(), [operand(), operand()])
            .prop_map(|([op, variant], operands)| Expression::Subgroup { op, variant, operands }),
    ]
}

/// A statement with at most `depth` levels of ifs and loops.
fn statement(depth: u32) -> BoxedStrategy<Statement> {
    let simple = prop_oneof![
        20 => (expression(), any::<bool>()).prop_map(|(value, is_silent)| Statement::Let { value, is_silent }),
        6 => (place(), operand()).prop_map(|(place, value)| Statement::Store { place, value }),
        1 => (any::<[Pick; 2]>(), option::weighted(0.8, any::<Pick>()))
            .prop_map(|([target, source], member)| Statement::Copy { target, source, member }),
        1 => any::<Pick>().prop_map(Statement::Repoint),
        1 => (any::<[Pick; 2]>(), operand())
            .prop_map(|([callee, cell], argument)| Statement::Call { callee, cell, argument }),
        1 => place().prop_map(Statement::Exchange),
    ];
    if depth == 0 {
        return simple.boxed();
    }
    let inner = statement(depth - 1);
    let condition =
        (any::<Pick>(), [operand(), operand()]).prop_map(|(op, operands)| Condition { op, operands });
    prop_oneof![
        14 => simple,
        3 => (condition, block(inner.clone(), 0.3), block(inner.clone(), 0.1))
            .prop_map(|(condition, then, otherwise)| Statement::If { condition, then, otherwise }),
        1 => block(inner.clone(), 0.1).prop_map(Statement::Once),
        1 => counted_loop(inner).prop_map(Statement::Loop),
    ]
    .boxed()
}

fn block(statement: BoxedStrategy<Statement>, jump_chance: f64) -> impl Strategy<Value = Block> {
    (vec(statement, 0..7), option::weighted(jump_chance, any::<Pick>()))
        .prop_map(|(statements, jump)| Block { statements, jump })
}

fn counted_loop(statement: BoxedStrategy<Statement>) -> impl Strategy<Value = CountedLoop> {
    let continuing = option::of(block(statement.clone(), 0.03));
    (operand(), proptest::bool::weighted(0.3), block(statement, 0.1), continuing).prop_map(
        |(limit, tests_last, body, continuing)| CountedLoop {
            limit,
            tests_last,
            body,
            continuing,
            rare_jumps: None,
        },
    )
}
