//! `Builder::repair_ssa` as a driver calls it, and the bound on phis.

use nir::passes::{self, ErrorKind};
use nir::{Access, Body, Builder, Cursor, Instr, Jump, Mode, Shader, Shape, Stage, Type, Value, Variable};

use super::{build, declare};

/// The values that leave the loop, and also its new breaks.
const COUNT: usize = 100;

fn phi_edges(body: &Body) -> usize {
    body.instrs().filter_map(|instr| body.as_phi(instr)).map(|phi| phi.incoming().len()).sum()
}

fn locals(shader: &Shader) -> usize {
    shader.variables().filter(|(_, variable)| variable.mode() == Mode::Function).count()
}

fn break_if(b: &mut Builder<'_>, condition: Value) -> Instr {
    let node = b.push_if(condition);
    let jump = b.jump(Jump::Break);
    b.pop_if(node);
    jump
}

/// A loop that loads values and breaks, after which `export` makes what is stored of each. Then the driver puts
/// breaks before the loads, and repairs.
fn with_new_breaks(limit: u32, export: fn(&mut Builder<'_>, Instr, Instr, Value) -> Value) -> Shader {
    let (shader, ()) = build(Stage::Compute, |b| {
        b.shader_mut().set_instruction_limit(limit);
        let word = declare(b, "word", Variable::new(Mode::Shared, Type::UINT32));
        let condition = b.elect(Shape::BOOL);
        let node = b.push_loop();
        let values: Vec<Value> = (0..COUNT).map(|_| b.load(word, Access::VOLATILE)).collect();
        let jump = b.jump(Jump::Break);
        b.pop_loop(node);
        for value in values {
            let exported = export(b, node.end(), jump, value);
            b.store(word, exported, Access::VOLATILE);
        }
        assert!(!b.repair_ssa(), "nothing is broken yet");
        b.set_cursor(Cursor::After(node.start()));
        for _ in 0..COUNT {
            break_if(b, condition);
        }
        let cursor = b.cursor();
        assert!(b.repair_ssa());
        assert_eq!(b.cursor(), cursor);
    });
    shader.validate().unwrap_or_else(|error| panic!("{error}"));
    shader
}

#[test]
fn a_repair_makes_phis_up_to_the_limit_and_locals_beyond_it() {
    let needed = COUNT * (COUNT + 1);
    let directly = |_: &mut Builder<'_>, _, _, value| value;
    let by_phi = |b: &mut Builder<'_>, end, jump, value| b.phi(end, Shape::WORD, &[(jump, value)]);
    for export in [directly, by_phi] {
        let within = with_new_breaks(needed as u32, export);
        assert_eq!((phi_edges(within.entry_body().unwrap()), locals(&within)), (needed, 0));

        let mut beyond = with_new_breaks(needed as u32 / 2, export);
        assert_eq!((phi_edges(beyond.entry_body().unwrap()), locals(&beyond)), (0, COUNT));
        // The pipeline merges the breaks into fewer edges, after which the phis fit in the limit.
        passes::to_ssa(&mut beyond).unwrap();
        beyond.validate().unwrap();
        assert_eq!(locals(&beyond), 0);
    }
}

#[test]
fn a_repair_builds_a_deref_again() {
    let (mut shader, ()) = build(Stage::Compute, |b| {
        let condition = b.elect(Shape::BOOL);
        let node = b.push_loop();
        break_if(b, condition);
        let local = declare(b, "local", Variable::new(Mode::Function, Type::BOOL));
        b.jump(Jump::Break);
        b.pop_loop(node);
        b.store(local, condition, Access::empty());
        assert!(b.repair_ssa());
        assert_eq!(phi_edges(b), 0);
    });
    shader.validate().unwrap();
    passes::to_ssa(&mut shader).unwrap();
    assert_eq!(locals(&shader), 0, "a phi of its address would have kept it in memory");
}

/// A phi has an edge for each predecessor, also for those that never run.
#[test]
fn unreachable_edges_count_towards_the_limit() {
    let (mut shader, ()) = build(Stage::Compute, |b| {
        let word = declare(b, "word", Variable::new(Mode::Shared, Type::UINT32));
        let locals: Vec<Value> =
            (0..COUNT).map(|_| declare(b, "", Variable::new(Mode::Function, Type::UINT32))).collect();
        let condition = b.elect(Shape::BOOL);
        let node = b.push_loop();
        break_if(b, condition);
        for &local in &locals {
            let value = b.load(word, Access::VOLATILE);
            b.store(local, value, Access::empty());
        }
        b.jump(Jump::Break);
        for _ in 0..20 {
            break_if(b, condition);
        }
        b.pop_loop(node);
        for local in locals {
            let value = b.load(local, Access::empty());
            b.store(word, value, Access::VOLATILE);
        }
    });
    shader.set_instruction_limit(10 * COUNT as u32);
    let before = shader.to_string();
    assert_eq!(passes::to_ssa(&mut shader).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(shader.to_string(), before);
}
