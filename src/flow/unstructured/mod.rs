//! Control flow without merge information: a kernel's, or that of a shader whose own cannot be followed.
//!
//! [`branches`] reads the [`graph`] of a function, [`loops`] finds its loops, and [`plan`] lays it out as steps,
//! which this module carries out.

mod branches;
mod graph;
mod loops;
mod plan;

use nir::{Access, AluFlags, If, Instr, Jump, Loop, Mode, Value, VariableId};

use self::branches::Branches;
use self::plan::Step;
use super::block::Terminator;
use crate::Limit;
use crate::fault::Result;
use crate::translator::Translator;
use crate::values::Kind;

/// A function whose steps are being carried out.
struct Writer {
    branches: Branches,
    /// The condition under which each edge of a translated block is taken, where the block has a choice.
    conditions: Vec<Option<Condition>>,
    ifs: Vec<If>,
    loops: Vec<Loop>,
    selector: Option<Value>,
}

#[derive(Clone, Copy)]
enum Condition {
    Holds(Value),
    Fails(Value),
}

impl Translator<'_> {
    /// Translates the current function's blocks, which lie in `words`, by their branches alone.
    pub(super) fn translate_unstructured(&mut self, words: std::ops::Range<usize>) -> Result {
        let branches = self.read_branches(words)?;
        let steps = plan::plan(&branches.graph);
        let conditions = vec![None; branches.graph.edge_count()];
        let mut writer = Writer { branches, conditions, ifs: Vec::new(), loops: Vec::new(), selector: None };
        for step in steps {
            self.write_step(&mut writer, step)?;
            self.options.check(Limit::ControlFlowNesting, writer.ifs.len() + writer.loops.len())?;
        }
        self.store_phi_values()?;
        self.repair_dominance()
    }

    /// Forgets the failed attempt to follow a function's merge information, which began with this many variables.
    #[cold]
    pub(super) fn start_again(&mut self, words: std::ops::Range<usize>, variables: usize) -> Result {
        self.warn("the merge information cannot be followed, so the branches alone decide the control flow");
        for inst in self.function_instructions(words)? {
            if let Some((_, result)) = self.typed_result(inst) {
                let entry = self.ids.get_mut(result)?;
                if matches!(
                    entry.kind,
                    Kind::Value
                        | Kind::Component
                        | Kind::Aggregate
                        | Kind::InMemory
                        | Kind::Constant
                        | Kind::TexelPointer
                        | Kind::Other
                ) {
                    (entry.kind, entry.owner) = (Kind::Undefined, 0);
                }
            }
        }
        self.b.remove_between(Instr::START, Instr::END);
        self.b.compact();
        let shader = self.b.shader_mut();
        for id in (variables..shader.variable_bound()).map(VariableId::from_index) {
            if shader.variable(id).mode() == Mode::Function {
                shader.remove_variable(id);
            }
        }
        let (function, flow) = (self.b.function(), &mut self.flow);
        while self.fixups.non_uniform.pop_if(|last| last.0 == function).is_some() {}
        while flow.discards.pop_if(|last| last.0 == function).is_some() {}
        flow.own_blocks.clone().for_each(|block| flow.blocks[block as usize].last = None);
        flow.visibility.start_function();
        flow.small_indices = [None; 4];
        flow.cases.clear();
        flow.exits.clear();
        flow.phis.clear();
        Ok(())
    }

    fn write_step(&mut self, writer: &mut Writer, step: Step) -> Result {
        self.b.set_alu_flags(AluFlags::empty());
        match step {
            Step::Block(block) => self.write_block(writer, block)?,
            Step::Edge { label: None, .. } => {}
            Step::Edge { label: Some(label), .. } => {
                let (selector, label) = (self.selector(writer), self.b.imm_u32(label));
                self.b.store(selector, label, Access::empty());
            }
            Step::IfTaken { edge, .. } => {
                let condition = match writer.conditions[edge] {
                    Some(Condition::Holds(condition)) => condition,
                    Some(Condition::Fails(condition)) => self.b.inot(condition),
                    None => bail!(Invalid, "a block has more than one terminator"),
                };
                writer.ifs.push(self.b.push_if(condition));
            }
            Step::IfSelected { first, count } => {
                let condition = self.is_selected(writer, first, count);
                writer.ifs.push(self.b.push_if(condition));
            }
            Step::Else => writer.ifs.last().into_iter().for_each(|&node| self.b.push_else(node)),
            Step::EndIf => writer.ifs.pop().into_iter().for_each(|node| self.b.pop_if(node)),
            Step::Loop => writer.loops.push(self.b.push_loop()),
            Step::EndLoop => writer.loops.pop().into_iter().for_each(|node| self.b.pop_loop(node)),
            Step::Break => _ = self.b.jump(Jump::Break),
            Step::Continue => _ = self.b.jump(Jump::Continue),
        }
        Ok(())
    }

    fn selector(&mut self, writer: &mut Writer) -> Value {
        *writer.selector.get_or_insert_with(|| self.at_start(|t| t.temporary(nir::Type::UINT32)))
    }

    fn is_selected(&mut self, writer: &mut Writer, first: u32, count: u32) -> Value {
        let selector = self.selector(writer);
        let label = self.b.load(selector, Access::empty());
        if count == 1 {
            return self.b.ieq_imm(label, first.into());
        }
        let (place, count) = (self.b.iadd_imm(label, first.wrapping_neg().into()), self.b.imm_u32(count));
        self.b.ult(place, count)
    }

    fn write_block(&mut self, writer: &mut Writer, block: u32) -> Result {
        let (terminator, _) = self.translate_block(self.flow.own_blocks.start + block)?;
        let edges = writer.branches.graph.edges(block);
        self.b.set_alu_flags(AluFlags::empty());
        match (terminator, &mut writer.conditions[edges]) {
            (Terminator::Leave(Jump::Return), []) if writer.ifs.is_empty() && writer.loops.is_empty() => {}
            (Terminator::Leave(jump), []) => _ = self.b.jump(jump),
            (Terminator::Demoted, []) => _ = self.b.jump(Jump::Return),
            (Terminator::Leave(_) | Terminator::Demoted, _) | (_, []) => {
                bail!(Invalid, "a block has more than one terminator")
            }
            (Terminator::Conditional { condition, .. }, [then, otherwise]) => {
                (*then, *otherwise) = (Some(Condition::Holds(condition)), Some(Condition::Fails(condition)));
            }
            (Terminator::Switch { selector, .. }, [default, cases @ ..]) => {
                *default =
                    self.test_cases(selector, writer.branches.cases(block), cases)?.map(Condition::Fails);
            }
            _ => {}
        }
        Ok(())
    }

    /// Fills in the condition of each edge of a switch but the default's, and gives the one that any of them holds.
    fn test_cases(
        &mut self,
        selector: Value,
        cases: &[branches::Case],
        conditions: &mut [Option<Condition>],
    ) -> Result<Option<Value>> {
        let (bit_size, mut any) = (self.b.shape(selector).bit_size(), None);
        let mut seen = std::collections::BTreeSet::new();
        for case in cases {
            let literal = case.literal & u64::MAX >> (64 - bit_size);
            ensure!(seen.insert(literal), Invalid, "the switch has two cases for {literal}");
            let equal = self.b.ieq_imm(selector, literal);
            let condition = &mut conditions[case.successor - 1];
            *condition = Some(Condition::Holds(match *condition {
                Some(Condition::Holds(earlier)) => self.b.ior(earlier, equal),
                _ => equal,
            }));
            any = Some(any.map_or(equal, |earlier| self.b.ior(earlier, equal)));
        }
        Ok(any)
    }
}
