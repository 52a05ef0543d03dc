//! Running a dispatch. The cores share out the workgroups, and each workgroup stays on its core.
//!
//! The invocations of a workgroup run one after another, unless they wait for each other: see [`workgroup`].

use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use corosensei::stack::DefaultStack;

use super::{Arguments, BUFFER_ALIGNMENT, Invocation, Program, workgroup};

/// A core takes its share of the workgroups in about this many runs, so that all finish at nearly the same time.
const RUNS_PER_CORE: u64 = 16;

/// The workgroups of a dispatch.
#[derive(Clone, Copy)]
pub struct Grid {
    pub first: [u32; 3],
    pub count: [u32; 3],
}

/// What each core keeps from one dispatch to the next.
pub struct Cores(Vec<Core>);

#[derive(Default)]
struct Core {
    /// The shared memory, and then the scratch memory of each invocation that is alive.
    memory: Vec<u128>,
    stacks: Vec<DefaultStack>,
}

const _: () = assert!(align_of::<u128>() >= BUFFER_ALIGNMENT as usize);

struct Dispatch<'a> {
    program: &'a Program,
    arguments: &'a Arguments,
    grid: Grid,
    total: u64,
    /// The first workgroup that no core has taken yet, and the number that one takes at a time.
    next: AtomicU64,
    run_length: u64,
    has_failed: AtomicBool,
}

impl Cores {
    pub fn new() -> Self {
        let count = std::thread::available_parallelism().map_or(1, usize::from);
        Self(std::iter::repeat_with(Core::default).take(count).collect())
    }

    /// Runs all workgroups, and panics if the runtime has failed in one.
    ///
    /// # Safety
    /// The arguments hold the descriptors that the program uses, and the memory that it reaches is alive.
    pub unsafe fn dispatch(&mut self, program: &Program, arguments: &Arguments, grid: Grid) {
        let total = volume(grid.count);
        let run_length = total.div_ceil(self.0.len() as u64 * RUNS_PER_CORE);
        let (next, has_failed) = Default::default();
        let dispatch = &Dispatch { program, arguments, grid, total, next, run_length, has_failed };
        // The threads end with the dispatch, so none is left when the loader unloads the driver.
        std::thread::scope(|scope| {
            let mut cores = self.0.iter_mut().take(total as usize);
            let own = cores.next();
            cores.for_each(|core| drop(scope.spawn(move || core.run(dispatch))));
            own.into_iter().for_each(|core| core.run(dispatch));
        });
        assert!(!dispatch.has_failed.load(Ordering::Relaxed), "an invocation has failed");
    }
}

impl Core {
    /// Runs workgroups until none is left.
    fn run(&mut self, dispatch: &Dispatch<'_>) {
        let &Dispatch { program, arguments, grid, total, run_length, .. } = dispatch;
        let ids: Vec<_> =
            (0..volume(program.workgroup_size)).map(|it| position(it, program.workgroup_size)).collect();
        let [shared, scratch] = [program.shared_size, program.scratch_size]
            .map(|bytes| (bytes as usize).div_ceil(size_of::<u128>()));
        // Invocations that run one after another can all have the same scratch memory.
        let stride = if program.suspends { scratch } else { 0 };
        self.memory.resize(shared + scratch + stride * ids.len(), 0);
        let memory = self.memory.as_mut_ptr();

        let firsts = std::iter::repeat_with(|| dispatch.next.fetch_add(run_length, Ordering::Relaxed));
        for group in
            firsts.take_while(|&first| first < total).flat_map(|first| first..total.min(first + run_length))
        {
            let id = position(group, grid.count);
            let workgroup_id = [0, 1, 2].map(|axis| grid.first[axis] + id[axis]);
            let invocations = (0..).zip(&ids).map(|(local_index, &local_id)| Invocation {
                arguments,
                shared: memory.cast(),
                scratch: memory.wrapping_add(shared + stride * local_index as usize).cast(),
                local_index,
                local_id,
                workgroup_id,
                workgroup_count: grid.count,
                suspension: ptr::null(),
                has_failed: &dispatch.has_failed,
            });
            // SAFETY: the memory has the sizes that the program asks for, and `dispatch` promises the rest.
            unsafe {
                match program.suspends {
                    true => workgroup::run(program.entry, invocations, &mut self.stacks),
                    false => invocations.for_each(|invocation| (program.entry)(&invocation)),
                }
            }
        }
    }
}

fn volume(sides: [u32; 3]) -> u64 {
    sides.into_iter().map(u64::from).product()
}

/// The coordinates of a cell, from its number in a box in which x changes fastest.
fn position(number: u64, sides: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = sides.map(u64::from);
    [number % x, number / x % y, number / x / y].map(|coordinate| coordinate as u32)
}
