//! The queue: a thread that runs what is submitted, one command after another.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use ash::vk;

use super::ffi::{Handle, LoaderData, Result, array, find_in, guard};
use super::sync::{Counter, Semaphore, Signals};
use crate::runtime::{Arguments, Cores, Program};

/// What commands work on.
pub struct State {
    pub signals: Arc<Signals>,
    pub cores: Cores,
    pub program: Option<&'static Program>,
    pub arguments: Arguments,
}

/// A recorded command. It refers to the program's objects, which stay alive while it is pending.
pub type Command = Box<dyn Fn(&mut State)>;

struct Batch(Vec<Command>);

// SAFETY: the program leaves the objects of a submission alone until a fence or a semaphore says that it has run.
unsafe impl Send for Batch {}

#[repr(C)]
pub struct Queue {
    loader_data: LoaderData,
    pub signals: Arc<Signals>,
    /// `None` only while it is dropped.
    worker: Option<(Sender<Batch>, JoinHandle<()>)>,
}

impl Queue {
    pub fn start() -> Self {
        let (signals, (sender, batches)) = (Arc::<Signals>::default(), mpsc::channel::<Batch>());
        let own = signals.clone();
        let thread = thread::spawn(move || {
            let mut state =
                State { signals: own, cores: Cores::new(), program: None, arguments: Arguments::EMPTY };
            let run_all = || {
                batches.iter().flat_map(|batch| batch.0).for_each(|command| command(&mut state));
                Result::Ok(())
            };
            if guard(run_all) != vk::Result::SUCCESS {
                state.signals.lose_device();
            }
        });
        Self { loader_data: LoaderData::default(), signals, worker: Some((sender, thread)) }
    }

    fn submit(&self, mut commands: Vec<Command>, fence: Option<&'static Counter>) -> Result {
        commands.extend(fence.map(|fence| signal(fence, 1)));
        self.worker
            .as_ref()
            .and_then(|worker| worker.0.send(Batch(commands)).ok())
            .ok_or(vk::Result::ERROR_DEVICE_LOST)
    }

    pub fn wait_until_idle(&self) -> Result {
        let done = Arc::new(Counter::default());
        let own = done.clone();
        self.submit(vec![Box::new(move |state| state.signals.set(&own, 1))], None)?;
        self.signals.wait(u64::MAX, || done.get() == 1)
    }
}

/// The thread must have ended before the loader unloads the driver.
impl Drop for Queue {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.worker.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}

pub fn signal(counter: &'static Counter, value: u64) -> Command {
    Box::new(move |state| state.signals.set(counter, value))
}

pub fn wait(counter: &'static Counter, value: u64) -> Command {
    // Without a timeout it only fails if this thread has.
    Box::new(move |state| _ = state.signals.wait(u64::MAX, || counter.get() >= value))
}

/// Appends the commands of one batch, whose semaphores come with their values.
///
/// A binary semaphore needs none: its signal is submitted before its wait, and the one queue keeps that order.
unsafe fn add_batch(
    commands: &mut Vec<Command>,
    waits: impl Iterator<Item = (vk::Semaphore, u64)>,
    buffers: impl Iterator<Item = vk::CommandBuffer>,
    signals: impl Iterator<Item = (vk::Semaphore, u64)>,
) {
    let timeline = |(semaphore, value): (vk::Semaphore, u64)| match unsafe { semaphore.object() } {
        Semaphore::Timeline(counter) => Some((counter, value)),
        Semaphore::Binary => None,
    };
    commands.extend(waits.filter_map(timeline).map(|(counter, value)| wait(counter, value)));
    commands.extend(buffers.map(|buffer| unsafe { buffer.object() }.as_command()));
    commands.extend(signals.filter_map(timeline).map(|(counter, value)| signal(counter, value)));
}

commands!(
    fn vkQueueSubmit(
        queue: &Queue,
        count: u32,
        infos: *const vk::SubmitInfo,
        fence: Option<&'static Counter>,
    ) -> Result {
        let mut commands = Vec::new();
        for info in array(infos, count) {
            let values = find_in::<vk::TimelineSemaphoreSubmitInfo>(info.p_next).copied().unwrap_or_default();
            let wait_values = array(values.p_wait_semaphore_values, values.wait_semaphore_value_count);
            let signal_values = array(values.p_signal_semaphore_values, values.signal_semaphore_value_count);
            add_batch(
                &mut commands,
                array(info.p_wait_semaphores, info.wait_semaphore_count)
                    .iter()
                    .copied()
                    .zip(wait_values.iter().copied()),
                array(info.p_command_buffers, info.command_buffer_count).iter().copied(),
                array(info.p_signal_semaphores, info.signal_semaphore_count)
                    .iter()
                    .copied()
                    .zip(signal_values.iter().copied()),
            );
        }
        queue.submit(commands, fence)
    }

    fn vkQueueSubmit2(
        queue: &Queue,
        count: u32,
        infos: *const vk::SubmitInfo2,
        fence: Option<&'static Counter>,
    ) -> Result {
        let mut commands = Vec::new();
        let with_value = |it: &vk::SemaphoreSubmitInfo| (it.semaphore, it.value);
        for info in array(infos, count) {
            add_batch(
                &mut commands,
                array(info.p_wait_semaphore_infos, info.wait_semaphore_info_count).iter().map(with_value),
                array(info.p_command_buffer_infos, info.command_buffer_info_count)
                    .iter()
                    .map(|it| it.command_buffer),
                array(info.p_signal_semaphore_infos, info.signal_semaphore_info_count).iter().map(with_value),
            );
        }
        queue.submit(commands, fence)
    }

    fn vkQueueWaitIdle(queue: &Queue) -> Result {
        queue.wait_until_idle()
    }
);
