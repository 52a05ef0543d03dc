//! Generates programs. Statements are drawn without regard to where they stand, and then made legal.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use crate::INVOCATIONS;
use crate::program::*;

const MAX_CASES: usize = 4;

pub fn program() -> impl Strategy<Value = Program> {
    let (main, helper) = (vec(statement(3), 2..=4), vec(statement(2), 1..=3));
    let input = vec(any::<u32>().no_shrink(), (INVOCATIONS * LENGTH) as usize).no_shrink();
    (main, vec(helper, 0..=2), prop::bool::weighted(0.6), prop::bool::weighted(0.3), input).prop_map(
        |(main, helpers, reconverges, breadth_first, input)| {
            let mut functions = [vec![main], helpers].concat();
            make_legal(&mut functions, reconverges);
            Program { functions, reconverges, breadth_first, input }
        },
    )
}

fn leaf() -> BoxedStrategy<Expression> {
    prop_oneof![
        2 => (0..8u32).prop_map(Expression::Constant),
        1 => any::<u32>().prop_map(Expression::Constant),
        6 => (0..REGISTERS).prop_map(Expression::Register),
        1 => Just(Expression::Counter),
    ]
    .boxed()
}

fn lvalue() -> BoxedStrategy<Lvalue> {
    let index = prop_oneof![(0..LENGTH).prop_map(Expression::Constant), leaf()].boxed();
    let array = select(&[Array::Local, Array::Local, Array::Private, Array::Parameter, Array::Buffer][..]);
    prop_oneof![
        3 => Just(Lvalue::Scalar),
        6 => (array, index.clone()).prop_map(|(array, index)| Lvalue::Element(array, index)),
        1 => Just(Lvalue::RecordScalar),
        1 => index.clone().prop_map(Lvalue::RecordVector),
        1 => index.clone().prop_map(Lvalue::RecordArray),
        2 => (0..RECORD_WORDS).prop_map(Lvalue::Held),
        2 => (index.clone(), index).prop_map(|(column, row)| Lvalue::Matrix(column, row)),
    ]
    .boxed()
}

fn condition_of(operand: BoxedStrategy<Expression>) -> BoxedStrategy<Condition> {
    prop_oneof![
        1 => any::<bool>().prop_map(Condition::Constant),
        2 => Just(Condition::Flag),
        8 => (operand.clone(), 0..6u32).prop_map(|(value, bit)| Condition::Bit(value, bit)),
        3 => (operand.clone(), operand).prop_map(|(a, b)| Condition::Less(a, b)),
    ]
    .boxed()
}

fn expression() -> BoxedStrategy<Expression> {
    use Operator::*;
    let operator = select(&[Add, Subtract, Multiply, Xor, And, ShiftRight][..]);
    let operand = prop_oneof![3 => leaf(), 1 => lvalue().prop_map(|it| Expression::Load(it.into()))].boxed();
    let pair = [operand.clone(), operand.clone()].prop_map(Box::new);
    prop_oneof![
        12 => operand.clone(),
        12 => (operator, pair.clone()).prop_map(|(operator, pair)| Expression::Binary(operator, pair)),
        2 => (condition_of(leaf()), operand.clone(), operand).prop_map(|it| Expression::Select(it.into())),
        1 => (0..ROWS, pair).prop_map(|(row, pair)| Expression::MatrixTimesVector(row, pair)),
        1 => (0..ROWS, 0..ROWS).prop_map(|(column, row)| Expression::MatrixProduct(column, row)),
    ]
    .boxed()
}

fn jump() -> impl Strategy<Value = Jump> {
    select(&[Jump::Break, Jump::Continue, Jump::LeaveSwitch, Jump::LeaveIf, Jump::Return][..])
}

fn polarity() -> impl Strategy<Value = Polarity> {
    select(&[Polarity::Plain, Polarity::Negated][..])
}

fn simple_statement() -> BoxedStrategy<Statement> {
    let (value, condition) = (expression(), condition_of(expression()));
    let ballot = prop_oneof![3 => Just(Condition::Constant(true)), 1 => condition.clone()];
    let whole = [Statement::Rotate, Statement::Release, Statement::CopyArray, Statement::SwapColumns];
    prop_oneof![
        6 => value.clone().prop_map(Statement::Trace),
        2 => lvalue().prop_map(|lvalue| Statement::Trace(Expression::Load(lvalue.into()))),
        6 => (0..REGISTERS, value.clone()).prop_map(|(register, value)| Statement::Assign(register, value)),
        4 => (lvalue(), value).prop_map(|(lvalue, value)| Statement::Store(lvalue, value)),
        3 => select(whole.to_vec()),
        1 => condition.clone().prop_map(Statement::SetFlag),
        1 => condition.clone().prop_map(Statement::Hold),
        6 => (option::weighted(0.3, 0..REGISTERS), ballot).prop_map(|(to, it)| Statement::Ballot(to, it)),
        2 => (1..=2usize, 0..REGISTERS).prop_map(|(callee, result)| Statement::Call { callee, result }),
        3 => (condition, jump(), polarity()).prop_map(|(it, jump, polarity)| Statement::JumpIf(it, jump, polarity)),
    ]
    .boxed()
}

/// A statement with constructs nested at most `depth` deep.
fn statement(depth: u32) -> BoxedStrategy<Statement> {
    let Some(depth) = depth.checked_sub(1) else { return simple_statement() };
    let inner = statement(depth);
    let block = |exits: f64| {
        (vec(inner.clone(), 0..=2), option::weighted(exits, jump()))
            .prop_map(|(statements, exit)| Block { statements, exit })
    };
    let selection = (condition_of(expression()), [block(0.4), block(0.15)], any::<bool>())
        .prop_map(|(condition, arms, skips_empty_arms)| If { condition, arms, skips_empty_arms });

    use LoopShape::*;
    let shape = select(
        &[TestInHeader, TestInHeader, TestAfterHeader, TestAfterHeader, TestAtEnd, TestAtEnd, SingleBlock][..],
    );
    let trip_count = prop_oneof![(1..LENGTH).prop_map(Expression::Constant), leaf()];
    let continuing = vec(prop_oneof![4 => simple_statement(), 1 => inner.clone()], 0..=1);
    let repeat = (trip_count, shape, polarity(), inner.clone(), block(0.1), continuing).prop_map(
        |(trip_count, shape, polarity, first, mut body, continuing)| {
            body.statements.push(first);
            Loop { trip_count, shape, polarity, body, continuing }
        },
    );

    let values = Switch::VALUES as usize;
    let targets =
        prop_oneof![1 => Just(vec![None; values]), 5 => vec(option::weighted(0.7, 0..=MAX_CASES), values)];
    let cases = vec((block(0.3), prop::bool::weighted(0.4)), 1..=MAX_CASES);
    let switch = (expression(), targets, 0..=MAX_CASES, cases, prop::bool::weighted(0.1)).prop_map(
        |(selector, targets, default, cases, is_64_bit)| Switch {
            selector,
            targets,
            default,
            cases,
            is_64_bit,
        },
    );
    prop_oneof![
        8 => simple_statement(),
        4 => selection.prop_map(Statement::If),
        3 => repeat.prop_map(Statement::Loop),
        2 => switch.prop_map(Statement::Switch),
    ]
    .boxed()
}

/// Which statements are legal at some point in a function.
#[derive(Clone)]
struct Context<'a> {
    jumps: Vec<Jump>,
    /// The specification leaves open where invocations reconverge within a switch, so it may hold no ballot.
    allows_ballots: bool,
    reconverges: bool,
    /// The index of this function.
    function: usize,
    /// Whether each later function can reach a ballot.
    later_ballots: &'a [bool],
}

fn make_legal(functions: &mut [Vec<Statement>], reconverges: bool) {
    let mut later_ballots = Vec::new();
    for (function, statements) in functions.iter_mut().enumerate().rev() {
        let jumps = vec![Jump::Return];
        let context = Context {
            jumps,
            allows_ballots: reconverges,
            reconverges,
            function,
            later_ballots: &later_ballots,
        };
        let has_ballots = context.statements(statements);
        later_ballots.insert(0, has_ballots);
    }
}

impl Context<'_> {
    /// The context inside a construct, which takes some jumps away and brings others.
    fn inside(&self, lost: &[Jump], gained: &[Jump]) -> Self {
        let kept = self.jumps.iter().filter(|jump| !lost.contains(jump) && !gained.contains(jump));
        Context { jumps: kept.chain(gained).copied().collect(), ..self.clone() }
    }

    /// `jump` if it is legal here, and else the nearest that leaves a loop or a switch.
    fn jump(&self, jump: Jump) -> Option<Jump> {
        let nearest = self.jumps.iter().rfind(|jump| !matches!(jump, Jump::LeaveIf | Jump::Return));
        self.jumps.iter().find(|&&legal| legal == jump).or(nearest).copied()
    }

    /// Like the functions below, returns whether a ballot is left.
    fn statements(&self, statements: &mut [Statement]) -> bool {
        statements.iter_mut().fold(false, |has_ballots, statement| {
            let outcome = self.statement(statement);
            if outcome.is_none() {
                *statement = Statement::Trace(Expression::Register(0));
            }
            has_ballots | outcome.unwrap_or(false)
        })
    }

    fn block(&self, block: &mut Block) -> bool {
        block.exit = block.exit.and_then(|jump| self.jump(jump));
        self.statements(&mut block.statements)
    }

    /// `None` where the statement is not legal here.
    fn statement(&self, statement: &mut Statement) -> Option<bool> {
        let has_ballots = match statement {
            Statement::Ballot(..) => true,
            Statement::Call { callee, .. } => {
                let later = (*callee - 1).checked_rem(self.later_ballots.len())?;
                *callee = self.function + 1 + later;
                self.later_ballots[later]
            }
            Statement::JumpIf(_, jump, _) => {
                *jump = self.inside(&[Jump::Return], &[]).jump(*jump)?;
                false
            }
            Statement::If(selection) => self.selection(selection),
            Statement::Loop(repeat) => self.repeat(repeat),
            Statement::Switch(switch) => self.switch(switch),
            _ => false,
        };
        (self.allows_ballots || !has_ballots).then_some(has_ballots)
    }

    fn selection(&self, selection: &mut If) -> bool {
        let inside = self.inside(&[], &[Jump::LeaveIf]);
        let [then, otherwise] = &mut selection.arms;
        let has_ballots = inside.block(then) | inside.block(otherwise);
        // Maximal reconvergence forbids a conditional branch whose targets are the same.
        if self.reconverges && then.statements.is_empty() && otherwise.statements.is_empty() {
            selection.skips_empty_arms = false;
        }
        has_ballots
    }

    fn repeat(&self, repeat: &mut Loop) -> bool {
        if repeat.shape == LoopShape::SingleBlock {
            repeat.continuing.append(&mut repeat.body.statements);
            repeat.body.exit = None;
            use Statement::{If, JumpIf, Loop, Switch};
            repeat.continuing.retain(|it| !matches!(it, JumpIf(..) | If(_) | Loop(_) | Switch(_)));
        }
        let body = self.inside(&[Jump::LeaveIf, Jump::LeaveSwitch], &[Jump::Continue, Jump::Break]);
        body.block(&mut repeat.body) | self.inside(&self.jumps, &[]).statements(&mut repeat.continuing)
    }

    fn switch(&self, switch: &mut Switch) -> bool {
        let merge = switch.cases.len();
        for target in switch.targets.iter_mut().flatten().chain([&mut switch.default]) {
            *target %= merge + 1;
        }
        // A block that the header does not name is no case, so those go, and the rest move up.
        let is_named = |case: &usize| *case == switch.default || switch.targets.contains(&Some(*case));
        let named: Vec<_> = (0..merge).filter(is_named).collect();
        switch.cases = named.iter().map(|&case| switch.cases[case].clone()).collect();
        for target in switch.targets.iter_mut().flatten().chain([&mut switch.default]) {
            *target = named.partition_point(|case| case < target);
        }
        let inside = Context { allows_ballots: false, ..self.inside(&[Jump::LeaveIf], &[Jump::LeaveSwitch]) };
        switch.cases.iter_mut().fold(false, |has_ballots, (case, _)| has_ballots | inside.block(case))
    }
}
