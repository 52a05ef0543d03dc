//! Dominance against its definition, and uses, liveness and divergence on small loops.

use nir::analysis::*;
use nir::*;
use proptest::prelude::*;

use crate::{build_valid, load_new};

/// Turns any sequence of integers into a legal nest of ifs, loops and jumps.
fn build_flow(b: &mut Builder<'_>, choices: &[u8]) {
    let condition = b.undef(Shape::BOOL);
    let mut open: Vec<(CfNode, bool)> = Vec::new();
    for &choice in choices {
        match choice {
            0 | 1 => open.push((CfNode::If(b.push_if(condition)), false)),
            2 => open.push((CfNode::Loop(b.push_loop()), false)),
            _ => {
                let Some((node, is_second_list)) = open.pop() else { continue };
                let mut around = open.iter().copied().chain([(node, is_second_list)]);
                match (choice, around.rfind(|(node, _)| matches!(node, CfNode::Loop(_)))) {
                    (3 | 4, Some(_)) => _ = b.jump(Jump::Break),
                    (5, Some((_, false))) => _ = b.jump(Jump::Continue),
                    (6, _) => _ = b.jump(Jump::Return),
                    _ => {}
                }
                match (node, is_second_list) {
                    (CfNode::If(node), false) => b.push_else(node),
                    (CfNode::If(node), true) => b.pop_if(node),
                    (CfNode::Loop(node), false) => _ = b.push_continue(node),
                    (CfNode::Loop(node), true) => b.pop_loop(node),
                    (CfNode::Block(_), _) => unreachable!(),
                }
                open.extend((!is_second_list).then_some((node, true)));
            }
        }
    }
}

/// The blocks that can be reached without passing through `avoided`.
fn reached(cfg: &Cfg, avoided: Option<BlockId>) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; cfg.blocks().len()], vec![BlockId::ENTRY]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && !std::mem::replace(&mut seen[block.index()], true) {
            pending.extend(cfg.successors(block));
        }
    }
    seen
}

proptest! {
    #[test]
    fn dominance_meets_its_definition(choices in prop::collection::vec(0..10u8, 0..80)) {
        let (shader, ()) = build_valid(Stage::Compute, |b| build_flow(b, &choices));
        let cfg = Cfg::new(shader.entry_body().unwrap());
        let (tree, reachable) = (Dominance::new(&cfg), reached(&cfg, None));
        for a in cfg.blocks() {
            prop_assert_eq!(cfg.is_reachable(a), reachable[a.index()]);
            let without = reached(&cfg, Some(a));
            for b in cfg.blocks() {
                prop_assert_eq!(tree.dominates(a, b), reachable[b.index()] && !without[b.index()]);
                let nearest = cfg.blocks().rfind(|&c| tree.dominates(c, a) && tree.dominates(c, b));
                prop_assert_eq!(tree.common_dominator(a, b), nearest);
            }
            prop_assert_eq!(tree.immediate_dominator(a), cfg.blocks().rfind(|&c| c != a && tree.dominates(c, a)));
        }
    }
}

/// `for (count = start; count < limit; count = next) if (..) jump; after = -count`
struct Counted {
    node: Loop,
    start: Value,
    limit: Value,
    count: Value,
    next: Value,
    after: Value,
}

fn counted(b: &mut Builder<'_>, limit_mode: Mode, body: impl FnOnce(&mut Builder<'_>)) -> Counted {
    let (start, limit) = (b.imm_u32(0), load_new(b, limit_mode, Type::UINT32));
    let node = b.push_loop();
    let count = b.phi(node.start(), Shape::WORD, &[]);
    body(b);
    let is_done = b.uge(count, limit);
    jump_if(b, is_done, Jump::Break);
    b.push_continue(node);
    let next = b.iadd_imm(count, 1);
    b.set_incoming(count, &[(node.start(), start), (node.end(), next)]);
    b.pop_loop(node);
    Counted { node, start, limit, count, next, after: b.ineg(count) }
}

fn jump_if(b: &mut Builder<'_>, condition: Value, jump: Jump) {
    let test = b.push_if(condition);
    b.jump(jump);
    b.pop_if(test);
}

fn divergence<T>(code: impl FnOnce(&mut Builder<'_>) -> T) -> (Divergence, T) {
    let (shader, result) = build_valid(Stage::Compute, code);
    (Divergence::new(&shader, shader.entry_point().unwrap()), result)
}

#[test]
fn uses_are_listed_in_order() {
    let (shader, it) = build_valid(Stage::Compute, |b| counted(b, Mode::Ubo, |_| {}));
    let uses = Uses::new(shader.entry_body().unwrap());
    let readers: Vec<Instr> = uses.of(it.count).map(|read| read.instr()).collect();
    assert_eq!(readers[1..], [it.next.instr(), it.after.instr()]);
    assert_eq!(uses.of(it.next).map(|read| read.position()).collect::<Vec<_>>(), [1]);
    assert_eq!(uses.count(it.after), 0);
}

#[test]
fn what_a_loop_reads_lives_through_it() {
    let (shader, it) = build_valid(Stage::Compute, |b| counted(b, Mode::Ubo, |_| {}));
    let body = shader.entry_body().unwrap();
    let (liveness, cfg, uses) = (Liveness::new(body), Cfg::new(body), Uses::new(body));
    assert!(
        liveness.is_live_after(it.limit, it.next.instr())
            && !liveness.is_live_after(it.limit, it.after.instr())
    );
    assert!(liveness.interfere(it.limit, it.next) && !liveness.interfere(it.start, it.count));
    assert!(liveness.range(it.after).is_empty());
    let live_in = |value| Liveness::live_in_blocks(body, &cfg, &uses, value).into_iter().map(BlockId::index);
    assert!(
        live_in(it.limit).eq([1, 3, 4, 5])
            && live_in(it.count).eq([2, 3, 4, 5, 6])
            && live_in(it.start).eq([])
    );
}

#[test]
fn a_counter_differs_only_after_a_divergent_exit() {
    for (mode, differs) in [(Mode::Ubo, false), (Mode::ShaderIn, true)] {
        let (found, it) = divergence(|b| counted(b, mode, |_| {}));
        assert!(!found.is_divergent(it.count) && !found.has_divergent_continue(it.node));
        assert_eq!([found.is_divergent(it.after), found.has_divergent_exit(it.node)], [differs; 2]);
    }
}

#[test]
fn a_divergent_continue_makes_a_uniform_break_divergent() {
    let (found, it) = divergence(|b| {
        let skips = load_new(b, Mode::ShaderIn, Type::BOOL);
        counted(b, Mode::Ubo, |b| jump_if(b, skips, Jump::Continue))
    });
    assert!(found.has_divergent_continue(it.node) && found.is_divergent(it.after));
}

#[test]
fn a_value_that_leaves_two_loops_depends_on_both() {
    let (found, (inner, outside)) = divergence(|b| {
        let mut inner = None;
        counted(b, Mode::ShaderIn, |b| inner = Some(counted(b, Mode::Ubo, |_| {})));
        let inner = inner.unwrap();
        (inner.after, b.ineg(inner.count))
    });
    assert!(!found.is_divergent(inner) && found.is_divergent(outside));
}

#[test]
fn a_phi_follows_its_condition_and_a_vote_does_not() {
    let (found, values) = divergence(|b| {
        let (varying, one, two) = (load_new(b, Mode::ShaderIn, Type::BOOL), b.imm_u32(1), b.imm_u32(2));
        [varying, b.vote_any(Shape::BOOL, varying)].map(|condition| {
            let node = b.push_if(condition);
            b.pop_if(node);
            b.if_phi(node, one, two)
        })
    });
    assert_eq!(values.map(|value| found.is_divergent(value)), [true, false]);
}

#[test]
fn only_some_built_ins_are_uniform() {
    let (found, values) = divergence(|b| {
        [BuiltIn::WorkgroupId, BuiltIn::LocalInvocationId].map(|built_in| {
            let input = Variable::new(Mode::ShaderIn, Type::vector(BaseType::Uint32, 3));
            let id = crate::declare(
                b,
                "",
                input.with_decorations(Decorations::new().with_built_in(Some(built_in))),
            );
            let x = b.deref_part(id, 0);
            b.load(x, Access::empty())
        })
    });
    assert_eq!(values.map(|value| found.is_divergent(value)), [false, true]);
}
