//! Descriptor sets. A set is one array, with the bindings in the order of their numbers, which shaders read directly.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use ash::vk::{self, DescriptorType as Type};

use super::device::Device;
use super::ffi::{Allocator, Handle, Out, Result, array};
use super::pool::Pool;
use super::properties::MAX_DESCRIPTORS;
use crate::compiler::{Binding, SetLayout};
use crate::runtime::Descriptor;

handles!(vk::DescriptorSetLayout => Layout, vk::DescriptorSet => Set, vk::DescriptorPool => Pool<Set>);

pub struct Layout {
    pub bindings: Arc<SetLayout>,
    /// What a new set holds, which is only the immutable samplers.
    initial: Vec<Descriptor>,
    dynamic_count: u32,
}

impl Layout {
    unsafe fn new(info: &vk::DescriptorSetLayoutCreateInfo<'_>) -> Self {
        let mut declared = unsafe { array(info.p_bindings, info.binding_count) }.to_vec();
        declared.sort_by_key(|binding| binding.binding);
        let (mut bindings, mut initial, mut dynamic_count) = (SetLayout::default(), Vec::new(), 0);
        for binding in declared {
            let (ty, count) = (binding.descriptor_type, binding.descriptor_count);
            let is_dynamic = matches!(ty, Type::UNIFORM_BUFFER_DYNAMIC | Type::STORAGE_BUFFER_DYNAMIC);
            let first_dynamic = is_dynamic.then_some(dynamic_count);
            dynamic_count += if is_dynamic { count } else { 0 };
            bindings.0.insert(binding.binding, Binding { first: initial.len() as u32, count, first_dynamic });

            let has_samplers = matches!(ty, Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER);
            let has_immutable_sampler = has_samplers && !binding.p_immutable_samplers.is_null();
            initial.extend((0..count as usize).map(|at| {
                let sampler = has_immutable_sampler
                    .then(|| unsafe { (*binding.p_immutable_samplers.add(at)).object() });
                Descriptor { sampler: address(sampler), has_immutable_sampler, ..Descriptor::NULL }
            }));
        }
        Self { bindings: Arc::new(bindings), initial, dynamic_count }
    }
}

fn address<T>(object: Option<&T>) -> *const T {
    object.map_or(ptr::null(), ptr::from_ref)
}

pub struct Set {
    bindings: Arc<SetLayout>,
    descriptors: Box<[Cell<Descriptor>]>,
    pub dynamic_count: u32,
}

impl Set {
    pub fn address(&self) -> *const Descriptor {
        self.descriptors.as_ptr().cast()
    }

    /// Some descriptors. A run that is longer than its binding goes on in the next one, as Vulkan asks.
    fn run(&self, binding: u32, element: u32, count: u32) -> &[Cell<Descriptor>] {
        &self.descriptors[(self.bindings.0[&binding].first + element) as usize..][..count as usize]
    }

    /// Updates descriptors from the structures that their type takes, which lie in `data` as the entry says.
    unsafe fn update(&self, entry: &vk::DescriptorUpdateTemplateEntry, data: *const c_void) {
        for (at, slot) in
            self.run(entry.dst_binding, entry.dst_array_element, entry.descriptor_count).iter().enumerate()
        {
            slot.set(unsafe {
                updated(slot.get(), entry.descriptor_type, data.byte_add(entry.offset + at * entry.stride))
            });
        }
    }
}

unsafe fn updated(mut descriptor: Descriptor, ty: Type, info: *const c_void) -> Descriptor {
    unsafe {
        match ty {
            Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER | Type::SAMPLED_IMAGE | Type::STORAGE_IMAGE => {
                let info = info.cast::<vk::DescriptorImageInfo>().read_unaligned();
                if ty != Type::SAMPLER {
                    descriptor.texture = address(info.image_view.optional());
                }
                if matches!(ty, Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER)
                    && !descriptor.has_immutable_sampler
                {
                    descriptor.sampler = address(info.sampler.optional());
                }
            }
            Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => {
                descriptor.texture = address(info.cast::<vk::BufferView>().read_unaligned().optional());
            }
            _ => {
                let info = info.cast::<vk::DescriptorBufferInfo>().read_unaligned();
                let buffer = info.buffer.optional();
                descriptor.address = buffer.map_or(ptr::null_mut(), |buffer| buffer.at(info.offset));
                descriptor.size = buffer.map_or(0, |buffer| buffer.size_of(info.offset, info.range) as u32);
            }
        }
    }
    descriptor
}

unsafe fn write(write: &vk::WriteDescriptorSet<'_>) {
    fn source<T>(infos: *const T) -> (*const c_void, usize) {
        (infos.cast(), size_of::<T>())
    }
    let &vk::WriteDescriptorSet { dst_binding, dst_array_element, descriptor_count, descriptor_type, .. } =
        write;
    let (data, stride) = match descriptor_type {
        Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER | Type::SAMPLED_IMAGE | Type::STORAGE_IMAGE => {
            source(write.p_image_info)
        }
        Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => source(write.p_texel_buffer_view),
        _ => source(write.p_buffer_info),
    };
    let entry = vk::DescriptorUpdateTemplateEntry {
        dst_binding,
        dst_array_element,
        descriptor_count,
        descriptor_type,
        offset: 0,
        stride,
    };
    unsafe { write.dst_set.object().update(&entry, data) }
}

unsafe fn copy(copy: &vk::CopyDescriptorSet<'_>) {
    let from =
        unsafe { copy.src_set.object() }.run(copy.src_binding, copy.src_array_element, copy.descriptor_count);
    let to =
        unsafe { copy.dst_set.object() }.run(copy.dst_binding, copy.dst_array_element, copy.descriptor_count);
    for (from, to) in from.iter().map(Cell::get).zip(to) {
        let Descriptor { sampler, has_immutable_sampler, .. } = to.get();
        let sampler = if has_immutable_sampler { sampler } else { from.sampler };
        to.set(Descriptor { sampler, has_immutable_sampler, ..from });
    }
}

pub struct Template(Vec<vk::DescriptorUpdateTemplateEntry>);

commands!(
    fn vkCreateDescriptorSetLayout(
        _: &Device,
        info: &vk::DescriptorSetLayoutCreateInfo,
        _: Allocator,
        out: Out<Box<Layout>>,
    ) -> Result {
        out.write(Box::new(Layout::new(info)));
        Ok(())
    }

    fn vkDestroyDescriptorSetLayout(_: &Device, _: Option<Box<Layout>>, _: Allocator) {}

    fn vkGetDescriptorSetLayoutSupport(
        _: &Device,
        info: &vk::DescriptorSetLayoutCreateInfo,
        out: &mut vk::DescriptorSetLayoutSupport,
    ) {
        let counts =
            array(info.p_bindings, info.binding_count).iter().map(|it| u64::from(it.descriptor_count));
        out.supported = (counts.sum::<u64>() <= MAX_DESCRIPTORS.into()).into();
    }

    fn vkCreateDescriptorPool(
        _: &Device,
        _: *const c_void,
        _: Allocator,
        out: Out<Box<Pool<Set>>>,
    ) -> Result {
        out.write(Pool::new());
        Ok(())
    }

    fn vkDestroyDescriptorPool(_: &Device, _: Option<Box<Pool<Set>>>, _: Allocator) {}

    fn vkResetDescriptorPool(_: &Device, pool: &Pool<Set>, _: vk::DescriptorPoolResetFlags) -> Result {
        pool.remove(&pool.objects());
        Ok(())
    }

    fn vkAllocateDescriptorSets(
        _: &Device,
        info: &vk::DescriptorSetAllocateInfo,
        out: *mut *mut Set,
    ) -> Result {
        let pool = info.descriptor_pool.object();
        for (at, layout) in array(info.p_set_layouts, info.descriptor_set_count).iter().enumerate() {
            let &Layout { ref bindings, ref initial, dynamic_count } = layout.object();
            let descriptors = initial.iter().copied().map(Cell::new).collect();
            out.add(at).write(pool.add(Set { bindings: bindings.clone(), descriptors, dynamic_count }));
        }
        Ok(())
    }

    fn vkFreeDescriptorSets(_: &Device, pool: &Pool<Set>, count: u32, sets: *const *mut Set) -> Result {
        pool.remove(array(sets, count));
        Ok(())
    }

    fn vkUpdateDescriptorSets(
        _: &Device,
        write_count: u32,
        writes: *const vk::WriteDescriptorSet,
        copy_count: u32,
        copies: *const vk::CopyDescriptorSet,
    ) {
        array(writes, write_count).iter().for_each(|it| write(it));
        array(copies, copy_count).iter().for_each(|it| copy(it));
    }

    fn vkCreateDescriptorUpdateTemplate(
        _: &Device,
        info: &vk::DescriptorUpdateTemplateCreateInfo,
        _: Allocator,
        out: Out<Box<Template>>,
    ) -> Result {
        out.write(Box::new(Template(
            array(info.p_descriptor_update_entries, info.descriptor_update_entry_count).to_vec(),
        )));
        Ok(())
    }

    fn vkDestroyDescriptorUpdateTemplate(_: &Device, _: Option<Box<Template>>, _: Allocator) {}

    fn vkUpdateDescriptorSetWithTemplate(_: &Device, set: &Set, template: &Template, data: *const c_void) {
        template.0.iter().for_each(|entry| set.update(entry, data));
    }
);
