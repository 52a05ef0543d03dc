//! Running a workgroup whose invocations wait for each other. Each is a coroutine, which suspends itself at a *point*.
//!
//! Points are numbered in the order of the code, and in a subgroup those who wait at the lowest point go on together.
//! So invocations that skip an `if` wait after it for those inside, as the IR's rules of reconvergence ask. A loop that
//! holds a point also has one at the start of each iteration, with the number of the loop's *end*. That keeps anyone
//! from starting the next iteration while others are still in this one.

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};

use super::{Entry, Invocation, MAX_FRAME_SIZE, SUBGROUP_SIZE};

/// The point of every barrier for the workgroup. It is the highest, so a subgroup passes it only as a whole.
pub const BARRIER: u32 = u32::MAX;

/// Where an invocation waits, and the word that it shows to the others there.
#[derive(Clone, Copy)]
pub struct Stop {
    point: u32,
    word: u32,
}

/// The words of a subgroup at one point. That of an invocation which is not there is 0.
type Words = [u32; SUBGROUP_SIZE as usize];

pub type Suspension = Yielder<Words, Stop>;

struct Lane {
    coroutine: Coroutine<Words, Stop, ()>,
    /// `None` once it has ended.
    stop: Option<Stop>,
}

/// Runs all invocations to their ends. The stacks are kept for the next workgroup.
///
/// # Safety
/// The invocations have all that the code needs.
pub unsafe fn run(
    entry: Entry,
    invocations: impl Iterator<Item = Invocation>,
    stacks: &mut Vec<DefaultStack>,
) {
    let start = |invocation| {
        let new_stack = || DefaultStack::new(2 * MAX_FRAME_SIZE as usize).expect("no memory for a stack");
        let body =
            move |suspension: &Suspension, _| unsafe { entry(&Invocation { suspension, ..invocation }) };
        let coroutine = Coroutine::with_stack(stacks.pop().unwrap_or_else(new_stack), body);
        Lane { coroutine, stop: Some(Stop { point: BARRIER, word: 0 }) }
    };
    let mut lanes: Vec<Lane> = invocations.map(start).collect();
    while lanes.iter().any(|lane| lane.stop.is_some()) {
        lanes.chunks_mut(SUBGROUP_SIZE as usize).for_each(run_to_barrier);
    }
    stacks.extend(lanes.into_iter().map(|lane| lane.coroutine.into_stack()));
}

/// Takes a subgroup from one barrier to the next, or to its end.
fn run_to_barrier(subgroup: &mut [Lane]) {
    let mut next = Some(BARRIER);
    while let Some(point) = next {
        let stop_of = |lane: &Lane| lane.stop.filter(|stop| stop.point == point);
        let words = std::array::from_fn(|at| subgroup.get(at).and_then(stop_of).map_or(0, |stop| stop.word));
        for lane in subgroup.iter_mut().filter(|lane| stop_of(lane).is_some()) {
            lane.stop = lane.coroutine.resume(words).as_yield();
        }
        next =
            subgroup.iter().filter_map(|lane| Some(lane.stop?.point)).min().filter(|&point| point != BARRIER);
    }
}

fn meet(invocation: &Invocation, point: u32, word: u32) -> Words {
    // SAFETY: a program with a point runs in coroutines, and this is the one that is running.
    unsafe { &*invocation.suspension }.suspend(Stop { point, word })
}

pub extern "C" fn wait(invocation: &Invocation, point: u32) {
    meet(invocation, point, 0);
}

/// `condition` is 0 or 1.
pub extern "C" fn ballot(invocation: &Invocation, point: u32, condition: u32) -> u32 {
    meet(invocation, point, condition).into_iter().rev().fold(0, |bits, bit| bits << 1 | bit)
}

pub extern "C" fn shuffle(invocation: &Invocation, point: u32, word: u32, source: u32) -> u32 {
    meet(invocation, point, word)[(source % SUBGROUP_SIZE) as usize]
}
