//! The random programs. Every value is a 32-bit word, no operation is undefined, and every loop ends.
//!
//! A function has registers, which become SSA values and phis: three words, a flag and a held record. Its
//! variables are a scalar, an array, a record and a matrix. What it computes shows in the trace, a private
//! hash that ends up in the buffer.

pub const REGISTERS: usize = 3;
/// The length of each array, and of an invocation's row in the buffer.
pub const LENGTH: u32 = 4;
/// A record is `struct { uint; uvec2; uint[2]; }`.
pub const RECORD_WORDS: u32 = 5;
pub const COLUMNS: u32 = 2;
pub const ROWS: u32 = 3;
/// A matrix holds only whole values up to this mask, so that its products are exact.
pub const MATRIX_MASK: u32 = 7;
/// What the trace is multiplied by before a value is added.
pub const HASH_FACTOR: u32 = 31;

/// What word `index` of an array or a matrix holds at first.
pub fn initial_value(index: u32) -> u32 {
    index + 1
}

#[derive(Clone, Debug)]
pub struct Program {
    /// The entry point comes first, and a function calls only later ones.
    pub functions: Vec<Vec<Statement>>,
    /// Whether the program asks for maximal reconvergence. That allows ballots, and forbids some shapes.
    pub reconverges: bool,
    /// Whether blocks are laid out breadth first, which puts many merge blocks before the bodies of their constructs.
    pub breadth_first: bool,
    /// The buffer's words.
    pub input: Vec<u32>,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Trace(Expression),
    Assign(usize, Expression),
    /// Each register takes the next one's value.
    Rotate,
    SetFlag(Condition),
    Store(Lvalue, Expression),
    /// Loads the whole record variable into the held record, if the condition holds.
    Hold(Condition),
    /// Stores the held record to the record variable.
    Release,
    /// Copies the private array to the local one.
    CopyArray,
    SwapColumns,
    /// The ballot goes to a register, or else to the trace.
    Ballot(Option<usize>, Condition),
    /// Passes the registers and the held record by value, and the local array by pointer. The result goes
    /// to a register.
    Call {
        callee: usize,
        result: usize,
    },
    /// A conditional branch with no merge block of its own.
    JumpIf(Condition, Jump, Polarity),
    If(If),
    Loop(Loop),
    Switch(Switch),
}

/// Whether a conditional branch tests the condition itself, or its negation with the targets swapped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Polarity {
    Plain,
    Negated,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Jump {
    Break,
    Continue,
    LeaveSwitch,
    LeaveIf,
    /// A function's result is the sum of its registers.
    Return,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub exit: Option<Jump>,
}

#[derive(Clone, Debug)]
pub struct If {
    pub condition: Condition,
    pub arms: [Block; 2],
    /// Whether the header branches straight to where an arm without statements would go.
    pub skips_empty_arms: bool,
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// Taken modulo `LENGTH`. A loop that tests at its end runs at least once.
    pub trip_count: Expression,
    pub shape: LoopShape,
    pub polarity: Polarity,
    pub body: Block,
    pub continuing: Vec<Statement>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoopShape {
    TestInHeader,
    TestAfterHeader,
    TestAtEnd,
    /// The header is its own continue target and holds the continuing statements. The test is at the end.
    SingleBlock,
}

#[derive(Clone, Debug)]
pub struct Switch {
    /// Taken modulo `Switch::VALUES`.
    pub selector: Expression,
    /// For each value of the selector, the index of its case. Past the last case stands the merge block.
    /// `None` leaves the value to the default.
    pub targets: Vec<Option<usize>>,
    pub default: usize,
    /// Each case, and whether it falls through to the next.
    pub cases: Vec<(Block, bool)>,
    pub is_64_bit: bool,
}

impl Switch {
    pub const VALUES: u32 = 6;
}

#[derive(Clone, Debug)]
pub enum Expression {
    Constant(u32),
    Register(usize),
    /// The iteration of the innermost loop, or 0.
    Counter,
    Load(Box<Lvalue>),
    Binary(Operator, Box<[Expression; 2]>),
    Select(Box<(Condition, Expression, Expression)>),
    /// A row of `matrix * vec2(a, b)`, where the operands are masked.
    MatrixTimesVector(u32, Box<[Expression; 2]>),
    /// An element, by column and row, of `matrix * transpose(twice)`, where `twice` has the first column twice.
    MatrixProduct(u32, u32),
}

#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Xor,
    And,
    /// By the low five bits.
    ShiftRight,
}

#[derive(Clone, Debug)]
pub enum Condition {
    Constant(bool),
    Flag,
    Bit(Expression, u32),
    Less(Expression, Expression),
}

/// A word of memory. Each index is taken modulo its length.
#[derive(Clone, Debug)]
pub enum Lvalue {
    Scalar,
    Element(Array, Expression),
    RecordScalar,
    RecordVector(Expression),
    RecordArray(Expression),
    /// A word of the held record, which is no memory but a composite value.
    Held(u32),
    Matrix(Expression, Expression),
}

#[derive(Clone, Copy, Debug)]
pub enum Array {
    Local,
    Private,
    /// The caller's local array. For the entry point, its own.
    Parameter,
    /// The invocation's row of the buffer.
    Buffer,
}
