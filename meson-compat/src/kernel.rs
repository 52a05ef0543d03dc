//! Making a compute shader of a kernel, and where its arguments then go.

use spirv2nir::nir::passes::{self, KernelLayout};

use crate::diagnostic::{ErrorOut, reporting};
use crate::pointers::{Char, In, Object, Out};
use crate::shader::Shader;
use crate::status::Status;
use crate::target::{self, Target};
use crate::walk::NONE;

c_api! {
    structs {
        /// What a launch gives a kernel besides its arguments. An offset is in the push constants, or is SPIRV2NIR_NONE
        /// if the kernel does not need that.
        KernelLayoutDesc "spirv2nir_kernel_layout_desc" {
            /// The size and the alignment of the program's own global and constant variables.
            data_size: u64,
            data_alignment: u64,
            /// Where their 64-bit device address goes.
            data_address_offset: u32,
            /// Where the 32-bit number of dimensions goes.
            work_dim_offset: u32,
        }
    }
    functions {
        /// Makes a Vulkan compute shader of a linked kernel, as docs/kernels.md describes. `settings` is a list such as
        /// "workgroup-size=64x1x1". It and the target may be null. On failure `*layout` is null.
        fn spirv2nir_shader_kernel_to_compute(
            shader: Object<Shader>,
            target: In<Target>,
            settings: In<Char>,
            layout: Out<Object<KernelLayout>>,
            error: ErrorOut,
        ) {
            reporting(&error, || {
                layout.set(Object::NULL)?;
                let options = target::pass_options(&target, &settings)?;
                let made = shader.with(|shader| shader.change(|shader| passes::kernel_to_compute(shader, &options)))??;
                Ok(layout.set(Object::new(made))?)
            })
        }

        /// Describes a layout.
        fn spirv2nir_get_kernel_layout(layout: In<KernelLayout>, desc: Out<KernelLayoutDesc>, desc_size: usize) {
            let layout = layout.get()?;
            desc.fill(desc_size, KernelLayoutDesc {
                data_size: layout.data_size(),
                data_alignment: layout.data_alignment(),
                data_address_offset: layout.data_address_offset().unwrap_or(NONE),
                work_dim_offset: layout.work_dim_offset().unwrap_or(NONE),
            })
        }

        /// Gives the offset of the argument at a position in the push constants, or SPIRV2NIR_NONE if it is unused.
        fn spirv2nir_kernel_argument_offset(layout: In<KernelLayout>, position: u32, offset: Out<u32>) {
            offset.set(layout.get()?.argument_offset(position).unwrap_or(NONE))
        }

        /// Writes the initial values of the program's variables for a buffer at a device address. `size` must be at least
        /// `data_size`.
        fn spirv2nir_write_kernel_data(layout: In<KernelLayout>, address: u64, bytes: Out<u8>, size: usize) {
            let needed = usize::try_from(layout.get()?.data_size()).ok().filter(|&needed| needed <= size);
            let mut data = vec![0; needed.ok_or(Status::OutOfRange)?];
            layout.get()?.write_data(address, &mut data);
            bytes.copy(size, &data)
        }

        /// Frees a layout. It may be null.
        fn spirv2nir_kernel_layout_destroy(layout: Object<KernelLayout>) {
            layout.destroy()
        }
    }
}
