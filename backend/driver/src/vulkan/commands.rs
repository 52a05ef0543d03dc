//! Command buffers, and the commands that bind and dispatch. Each command is recorded as a closure.

use std::ffi::c_void;

use ash::vk;

use super::descriptors::Set;
use super::device::Device;
use super::ffi::{Allocator, Handle, LoaderData, Out, Result, array, bytes};
use super::memory::Buffer;
use super::pool::Pool;
use super::queue::{Command, State};
use crate::runtime::{Grid, Program};

#[derive(Default)]
#[repr(C)]
pub struct CommandBuffer {
    loader_data: LoaderData,
    commands: Vec<Command>,
}

handles!(vk::CommandBuffer => CommandBuffer, vk::CommandPool => Pool<CommandBuffer>);

impl CommandBuffer {
    pub fn record(&mut self, command: impl Fn(&mut State) + 'static) {
        self.commands.push(Box::new(command));
    }

    /// The command that runs all of these.
    pub fn as_command(&'static self) -> Command {
        Box::new(|state| self.commands.iter().for_each(|command| command(state)))
    }
}

unsafe fn dispatch(state: &mut State, grid: Grid) {
    let program = state.program.expect("no pipeline is bound");
    unsafe { state.cores.dispatch(program, &state.arguments, grid) }
}

commands!(
    fn vkCreateCommandPool(
        _: &Device,
        _: *const c_void,
        _: Allocator,
        out: Out<Box<Pool<CommandBuffer>>>,
    ) -> Result {
        out.write(Pool::new());
        Ok(())
    }

    fn vkDestroyCommandPool(_: &Device, _: Option<Box<Pool<CommandBuffer>>>, _: Allocator) {}

    fn vkResetCommandPool(_: &Device, pool: &Pool<CommandBuffer>, _: vk::CommandPoolResetFlags) -> Result {
        pool.objects().into_iter().for_each(|buffer| (*buffer).commands.clear());
        Ok(())
    }

    fn vkAllocateCommandBuffers(
        _: &Device,
        info: &vk::CommandBufferAllocateInfo,
        out: *mut *mut CommandBuffer,
    ) -> Result {
        let pool = info.command_pool.object();
        (0..info.command_buffer_count as usize)
            .for_each(|at| out.add(at).write(pool.add(CommandBuffer::default())));
        Ok(())
    }

    fn vkFreeCommandBuffers(
        _: &Device,
        pool: &Pool<CommandBuffer>,
        count: u32,
        buffers: *const *mut CommandBuffer,
    ) {
        pool.remove(array(buffers, count));
    }

    fn vkBeginCommandBuffer(buffer: &mut CommandBuffer, _: &vk::CommandBufferBeginInfo) -> Result {
        buffer.commands.clear();
        Ok(())
    }

    fn vkResetCommandBuffer(buffer: &mut CommandBuffer, _: vk::CommandBufferResetFlags) -> Result {
        buffer.commands.clear();
        Ok(())
    }

    fn vkCmdExecuteCommands(buffer: &mut CommandBuffer, count: u32, others: *const &'static CommandBuffer) {
        buffer.commands.extend(array(others, count).iter().map(|other| other.as_command()));
    }

    fn vkCmdBindPipeline(buffer: &mut CommandBuffer, _: vk::PipelineBindPoint, program: &'static Program) {
        buffer.record(move |state| state.program = Some(program));
    }

    fn vkCmdBindDescriptorSets(
        buffer: &mut CommandBuffer,
        _: vk::PipelineBindPoint,
        _: vk::PipelineLayout,
        first: u32,
        count: u32,
        sets: *const &Set,
        offset_count: u32,
        offsets: *const u32,
    ) {
        let mut offsets = array(offsets, offset_count).iter().copied();
        for (number, set) in (first as usize..).zip(array(sets, count)) {
            let (address, own) =
                (set.address(), Vec::from_iter(offsets.by_ref().take(set.dynamic_count as usize)));
            buffer.record(move |state| {
                state.arguments.sets[number] = address;
                state.arguments.dynamic_offsets[number][..own.len()].copy_from_slice(&own);
            });
        }
    }

    fn vkCmdPushConstants(
        buffer: &mut CommandBuffer,
        _: vk::PipelineLayout,
        _: vk::ShaderStageFlags,
        offset: u32,
        size: u32,
        values: *const c_void,
    ) {
        let values = bytes(values, size as usize).to_vec();
        buffer.record(move |state| {
            state.arguments.push_constants[offset as usize..][..values.len()].copy_from_slice(&values)
        });
    }

    fn vkCmdDispatch(buffer: &mut CommandBuffer, x: u32, y: u32, z: u32) {
        vkCmdDispatchBase(buffer, 0, 0, 0, x, y, z);
    }

    fn vkCmdDispatchBase(
        buffer: &mut CommandBuffer,
        first_x: u32,
        first_y: u32,
        first_z: u32,
        x: u32,
        y: u32,
        z: u32,
    ) {
        buffer.record(move |state| {
            dispatch(state, Grid { first: [first_x, first_y, first_z], count: [x, y, z] })
        });
    }

    fn vkCmdDispatchIndirect(buffer: &mut CommandBuffer, counts: &Buffer, offset: u64) {
        let count = counts.at(offset).cast::<[u32; 3]>();
        buffer.record(move |state| dispatch(state, Grid { first: [0; 3], count: count.read() }));
    }
);
