//! Fences, events and semaphores. Each is a counter, and a fence or an event is set when that is 1.

use std::ffi::c_void;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ash::vk;

use super::commands::CommandBuffer;
use super::device::Device;
use super::ffi::{Allocator, Handle, Out, Result, array, find_in};
use super::queue::{signal, wait};

#[derive(Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Acquire)
    }
}

pub enum Semaphore {
    Binary,
    Timeline(Counter),
}

handles!(vk::Semaphore => Semaphore);

impl Semaphore {
    fn counter(&self) -> &Counter {
        let Self::Timeline(counter) = self else { panic!("a binary semaphore has no value") };
        counter
    }
}

/// Wakes whoever waits, whenever one of a device's counters changes.
#[derive(Default)]
pub struct Signals {
    is_lost: Mutex<bool>,
    changed: Condvar,
}

impl Signals {
    fn lock(&self) -> MutexGuard<'_, bool> {
        self.is_lost.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set(&self, counter: &Counter, value: u64) {
        let _lock = self.lock();
        counter.0.store(value, Ordering::Release);
        self.changed.notify_all();
    }

    /// Ends all waits, because the queue runs nothing more.
    pub fn lose_device(&self) {
        *self.lock() = true;
        self.changed.notify_all();
    }

    pub fn wait(&self, nanoseconds: u64, is_done: impl Fn() -> bool) -> Result {
        let timeout = Duration::from_nanos(nanoseconds);
        let waited = self.changed.wait_timeout_while(self.lock(), timeout, |is_lost| !*is_lost && !is_done());
        match waited.unwrap_or_else(PoisonError::into_inner) {
            (is_lost, _) if *is_lost => Err(vk::Result::ERROR_DEVICE_LOST),
            (_, outcome) if outcome.timed_out() => Err(vk::Result::TIMEOUT),
            _ => Ok(()),
        }
    }

    /// Waits until all of these counters, or any, have reached their values.
    fn wait_for(&self, nanoseconds: u64, goals: &[(&Counter, u64)], needs_all: bool) -> Result {
        let is_reached = |&(counter, value): &(&Counter, u64)| counter.get() >= value;
        self.wait(nanoseconds, || {
            if needs_all { goals.iter().all(is_reached) } else { goals.iter().any(is_reached) }
        })
    }
}

commands!(
    fn vkCreateFence(_: &Device, info: &vk::FenceCreateInfo, _: Allocator, out: Out<Box<Counter>>) -> Result {
        out.write(Box::new(Counter(u64::from(info.flags.contains(vk::FenceCreateFlags::SIGNALED)).into())));
        Ok(())
    }

    fn vkDestroyFence(_: &Device, _: Option<Box<Counter>>, _: Allocator) {}

    fn vkResetFences(device: &Device, count: u32, fences: *const &Counter) -> Result {
        array(fences, count).iter().for_each(|fence| device.queue.signals.set(fence, 0));
        Ok(())
    }

    fn vkGetFenceStatus(device: &Device, fence: &Counter) -> Result {
        let not_ready = |status| if status == vk::Result::TIMEOUT { vk::Result::NOT_READY } else { status };
        device.queue.signals.wait_for(0, &[(fence, 1)], true).map_err(not_ready)
    }

    fn vkWaitForFences(
        device: &Device,
        count: u32,
        fences: *const &Counter,
        all: vk::Bool32,
        timeout: u64,
    ) -> Result {
        let goals = Vec::from_iter(array(fences, count).iter().map(|&fence| (fence, 1)));
        device.queue.signals.wait_for(timeout, &goals, all != vk::FALSE)
    }

    fn vkCreateSemaphore(
        _: &Device,
        info: &vk::SemaphoreCreateInfo,
        _: Allocator,
        out: Out<Box<Semaphore>>,
    ) -> Result {
        out.write(Box::new(match find_in::<vk::SemaphoreTypeCreateInfo>(info.p_next) {
            Some(it) if it.semaphore_type == vk::SemaphoreType::TIMELINE => {
                Semaphore::Timeline(Counter(it.initial_value.into()))
            }
            _ => Semaphore::Binary,
        }));
        Ok(())
    }

    fn vkDestroySemaphore(_: &Device, _: Option<Box<Semaphore>>, _: Allocator) {}

    fn vkGetSemaphoreCounterValue(_: &Device, semaphore: &Semaphore, out: Out<u64>) -> Result {
        out.write(semaphore.counter().get());
        Ok(())
    }

    fn vkSignalSemaphore(device: &Device, info: &vk::SemaphoreSignalInfo) -> Result {
        device.queue.signals.set(info.semaphore.object().counter(), info.value);
        Ok(())
    }

    fn vkWaitSemaphores(device: &Device, info: &vk::SemaphoreWaitInfo, timeout: u64) -> Result {
        let counters = array(info.p_semaphores, info.semaphore_count).iter().map(|it| it.object().counter());
        let goals = Vec::from_iter(counters.zip(array(info.p_values, info.semaphore_count).iter().copied()));
        device.queue.signals.wait_for(timeout, &goals, !info.flags.contains(vk::SemaphoreWaitFlags::ANY))
    }

    fn vkCreateEvent(_: &Device, _: *const c_void, _: Allocator, out: Out<Box<Counter>>) -> Result {
        out.write(Box::default());
        Ok(())
    }

    fn vkDestroyEvent(_: &Device, _: Option<Box<Counter>>, _: Allocator) {}

    fn vkGetEventStatus(_: &Device, event: &Counter) -> Result {
        Err(if event.get() == 1 { vk::Result::EVENT_SET } else { vk::Result::EVENT_RESET })
    }

    fn vkSetEvent(device: &Device, event: &Counter) -> Result {
        device.queue.signals.set(event, 1);
        Ok(())
    }

    fn vkResetEvent(device: &Device, event: &Counter) -> Result {
        device.queue.signals.set(event, 0);
        Ok(())
    }

    // The commands on events ignore their further arguments, which only name stages and barriers.
    fn vkCmdSetEvent(buffer: &mut CommandBuffer, event: &'static Counter) {
        buffer.record(signal(event, 1));
    }

    fn vkCmdResetEvent(buffer: &mut CommandBuffer, event: &'static Counter) {
        buffer.record(signal(event, 0));
    }

    fn vkCmdWaitEvents(buffer: &mut CommandBuffer, count: u32, events: *const &'static Counter) {
        array(events, count).iter().for_each(|event| buffer.record(wait(event, 1)));
    }
);
