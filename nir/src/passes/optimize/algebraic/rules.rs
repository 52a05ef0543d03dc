//! A table of rules, and the parser of its text.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use super::conditions::Condition;
use super::filter::Filter;
use crate::passes::optimize::float_rules::FloatDemands;
use crate::passes::{Error, ErrorKind, Options};
use crate::{AluClass, AluOp, AluProperties, AluType};

/// The most operands that one rule names.
pub(super) const MAX_BINDINGS: usize = 4;
/// It bounds the recursion of the parser and the matcher, and the orders of commutative operands that are tried.
const MAX_OPS: usize = 8;

pub(super) static BUILT_IN: LazyLock<Rules> =
    LazyLock::new(|| include_str!("table.rules").parse().expect("a test reads the built-in rules"));

/// A tree of per-component operations.
#[derive(Clone, Debug)]
pub(super) enum Pattern {
    /// An operand. The same number means the same operand.
    Operand(usize, Option<Condition>),
    /// These bits, cut to size, in every component.
    Int(i64),
    Float(f64),
    Op {
        op: AluOp,
        operands: Box<[Pattern]>,
        /// Whether it only matches an instruction that nothing else reads.
        is_used_once: bool,
    },
}

impl Pattern {
    /// Whether all its values have the size of its result, and may have any size that this class has.
    fn has_one_size(&self, class: AluClass) -> bool {
        match self {
            Self::Operand(..) | Self::Int(_) => true,
            Self::Float(_) => class == AluClass::Float,
            Self::Op { op, operands, .. } => {
                let admits = |ty: AluType| {
                    [1, 8, 16, 32, 64].into_iter().all(|size| ty.class.admits(size) || !class.admits(size))
                };
                op.keeps_shape()
                    && !op.properties().contains(AluProperties::CONVERSION)
                    && op.sources().chain([op.result()]).all(admits)
                    && operands.iter().all(|operand| operand.has_one_size(class))
            }
        }
    }

    fn counts_uses(&self) -> bool {
        matches!(self, Self::Op { operands, is_used_once, .. } if *is_used_once || operands.iter().any(Self::counts_uses))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub(super) from: Pattern,
    pub(super) to: Pattern,
    /// It does not apply where an instruction that it matches demands any of these.
    pub(super) changes: FloatDemands,
    /// Whether it has an operation that must be used only once.
    pub(super) counts_uses: bool,
    /// Whether all values on both sides have one bit size, so that the replacement is well formed wherever it matches.
    pub(super) has_one_size: bool,
}

pub(super) struct Table {
    text: Box<str>,
    pub(super) rules: Vec<Rule>,
    pub(super) filter: Filter,
}

/// A driver's own algebraic rules, which [`Options::rules`] adds to the built-in ones. They are parsed from text.
///
/// ```
/// use nir::passes::{Options, Rules};
///
/// let rules: Rules = "
///     // A shift and a sum are cheaper than a product.
///     (imul a 3) => (iadd (ishl a 1) a);
///     (fadd (fmul! a b) {c: constant}) => (ffma a b c), rounding;
/// ".parse()?;
/// let options = Options::new().rules(rules);
/// # Ok::<(), nir::passes::Error>(())
/// ```
///
/// A rule is `pattern => replacement;`, or `pattern => replacement, changes;`. `docs/optimization.md` lists the forms and
/// the conditions.
///
/// The changes are those of `rounding | nan | inf | signed_zero | flush` that the rule does not keep. It is not applied
/// where an instruction's flags or the shader's float controls demand one of them. `no_wrap` likewise keeps it from
/// instructions that promise no unsigned wrap, since a replacement has no such promise. Nor is it applied where the target
/// lacks an op of the replacement, or where the replacement's bit sizes do not fit together.
///
/// Nothing checks that a rule keeps the meaning. Rules that undo each other end at a limit, and leave valid IR.
#[derive(Clone)]
pub struct Rules(pub(super) Arc<Table>);

impl Rules {
    /// The text that they were parsed from.
    pub fn text(&self) -> &str {
        &self.0.text
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rules").field(&self.text()).finish()
    }
}

impl FromStr for Rules {
    /// Its kind is [`ErrorKind::Syntax`], and its message starts with the line.
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut parser = Parser { rest: text.trim_start_matches('\u{feff}'), bound: 0, ops: 0 };
        let mut rules = Vec::new();
        while !parser.peek().is_empty() {
            rules.push(parser.rule().map_err(|message| {
                let line = text[..text.len() - parser.rest.len()].split('\n').count();
                Error::new(ErrorKind::Syntax, format!("line {line}: {message}"))
            })?);
        }
        Ok(Self(Arc::new(Table { text: text.into(), filter: Filter::new(&rules), rules })))
    }
}

impl Options {
    /// Adds rules, which `algebraic` and `simplify` try in the order in which they were added, before the built-in ones.
    #[must_use]
    pub fn rules(mut self, rules: Rules) -> Self {
        self.rules.push(rules);
        self
    }
}

struct Parser<'a> {
    rest: &'a str,
    /// A bit for each operand that the rule has named so far.
    bound: u8,
    /// The operations in this side of the rule so far.
    ops: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Pattern,
    Replacement,
}

impl<'a> Parser<'a> {
    /// The next word, number or sign, which is empty at the end.
    fn peek(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        while let Some(comment) = self.rest.strip_prefix("//") {
            self.rest = comment.split_once('\n').map_or("", |lines| lines.1.trim_start());
        }
        let word = self.rest.find(|it: char| !(it.is_alphanumeric() || "_.-+".contains(it)));
        let sign =
            if self.rest.starts_with("=>") { 2 } else { self.rest.chars().next().map_or(0, char::len_utf8) };
        &self.rest[..word.unwrap_or(self.rest.len()).max(sign)]
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest[token.len()..];
        token
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.peek() == sign && !self.next().is_empty()
    }

    /// Reads a token as something, which `what` names for the message.
    fn read<T>(&mut self, what: &str, meaning: impl FnOnce(&str) -> Option<T>) -> Result<T, String> {
        match self.next() {
            "" => Err(format!("expected {what}, but the text ends")),
            token => meaning(token).ok_or_else(|| format!("expected {what}, but found {token:?}")),
        }
    }

    fn expect(&mut self, sign: &str) -> Result<(), String> {
        if self.eat(sign) { Ok(()) } else { self.read(&format!("`{sign}`"), |_| None) }
    }

    fn rule(&mut self) -> Result<Rule, String> {
        (self.bound, self.ops) = (0, 0);
        self.expect("(")?;
        let from = self.operation(Side::Pattern)?;
        self.expect("=>")?;
        self.ops = 0;
        let to = self.pattern(Side::Replacement)?;
        let (mut changes, mut has_more) = (FloatDemands::empty(), self.eat(","));
        while has_more {
            let named = |word: &str| FloatDemands::from_name(&word.to_ascii_uppercase());
            changes |= self.read("rounding, nan, inf, signed_zero, flush or no_wrap", named)?;
            has_more = self.eat("|");
        }
        let has_one_size = matches!(from, Pattern::Op { op, .. } if [&from, &to].iter().all(|side| side.has_one_size(op.result().class)));
        self.expect(";").map(|()| Rule { counts_uses: from.counts_uses(), has_one_size, from, to, changes })
    }

    fn pattern(&mut self, side: Side) -> Result<Pattern, String> {
        if self.eat("(") {
            self.operation(side)
        } else if self.eat("[") {
            let number = self.read("a float", |word| word.parse().ok())?;
            self.expect("]").map(|()| Pattern::Float(number))
        } else if side == Side::Pattern && self.eat("{") {
            self.operand_with_condition()
        } else if let Some(number) = self.peek().parse().ok().or((self.peek() == "ones").then_some(-1)) {
            self.next();
            Ok(Pattern::Int(number))
        } else {
            self.operand(side).map(|slot| Pattern::Operand(slot, None))
        }
    }

    /// Reads what follows a `(`.
    fn operation(&mut self, side: Side) -> Result<Pattern, String> {
        self.ops += 1;
        if self.ops > MAX_OPS {
            return Err(format!("one side of a rule may have at most {MAX_OPS} operations"));
        }
        let is_per_component =
            |op: &AluOp| op.sources().chain([op.result()]).all(|ty: AluType| ty.components() == 0);
        let named = |word: &str| AluOp::all().find(|op| op.name() == word).filter(is_per_component);
        let op = self.read("the name of a per-component op", named)?;
        let is_used_once = side == Side::Pattern && self.eat("!");
        let operands = op.sources().map(|_| self.pattern(side)).collect::<Result<_, _>>()?;
        self.expect(")").map(|()| Pattern::Op { op, operands, is_used_once })
    }

    /// Reads what follows a `{`.
    fn operand_with_condition(&mut self) -> Result<Pattern, String> {
        let earlier = self.bound;
        let slot = self.operand(Side::Pattern)?;
        self.expect(":")?;
        let mut condition = self.read("a condition", Condition::named)?;
        if condition.names_another() {
            let named = |word: &str| slot_of(word).filter(|other| earlier >> other & 1 != 0);
            condition.other = self.read("an earlier operand", named)?;
        }
        self.expect("}").map(|()| Pattern::Operand(slot, Some(condition)))
    }

    fn operand(&mut self, side: Side) -> Result<usize, String> {
        let slot = self.read("an operand", slot_of)?;
        if side == Side::Replacement && self.bound >> slot & 1 == 0 {
            return Err("the replacement names an operand that the pattern lacks".into());
        }
        self.bound |= 1 << slot;
        Ok(slot)
    }
}

fn slot_of(word: &str) -> Option<usize> {
    ["a", "b", "c", "d"].iter().position(|&letter| letter == word)
}
