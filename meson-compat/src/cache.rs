//! Storing and loading shaders, and the keys of a cache.

use std::ffi::c_void;

use spirv2nir::nir::stored;

use crate::diagnostic::{ErrorOut, reporting};
use crate::options::Options;
use crate::pointers::{Char, In, Object, Out, UserData};
use crate::shader::Shader;
use crate::status::{Result, Status};
use crate::target::{self, Target};

impl BytesCallback {
    fn give(self, user_data: UserData, bytes: &[u8]) -> Result {
        In::lend_bytes(bytes, |start| self.call(user_data, start, bytes.len()))
    }
}

fn store_options(flags: u32) -> Result<stored::Options> {
    let [names, locations] = [StoreFlag::WithoutNames, StoreFlag::WithoutLocations].map(|flag| flag as u32);
    let options = stored::Options::new().names(flags & names == 0).locations(flags & locations == 0);
    if flags & !(names | locations) == 0 { Ok(options) } else { Err(Status::OutOfRange) }
}

c_api! {
    enums {
        /// What `spirv2nir_shader_store` may leave out.
        StoreFlag "spirv2nir_store_flags" "Store" {
            /// The names that only help people. Those of the entry point, of imports and of exports stay.
            WithoutNames = 1,
            /// Source lines and SPIR-V offsets.
            WithoutLocations = 2,
        }
    }
    callbacks {
        /// Is called once with all the bytes, which last until it returns.
        BytesCallback "spirv2nir_bytes_callback" (user_data: UserData, bytes: In<u8>, size: usize);
    }
    functions {
        /// Writes a shader in any state as bytes that every later release loads. Equal shaders give equal bytes, on any
        /// host. docs/stored.md describes them.
        fn spirv2nir_shader_store(shader: In<Shader>, flags: u32, callback: BytesCallback, user_data: UserData, error: ErrorOut) {
            reporting(&error, || Ok(callback.give(user_data, &stored::store(shader.get()?.get()?, &store_options(flags)?)?)?))
        }

        /// Reads and checks a stored shader. The bytes may be damaged or hostile. On failure `*shader` is null.
        fn spirv2nir_shader_load(bytes: In<c_void>, size: usize, shader: Out<Object<Shader>>, error: ErrorOut) {
            reporting(&error, || {
                shader.set(Object::NULL)?;
                Ok(shader.set(Object::new(Shader::new(stored::load(&bytes.bytes(size)?)?, 0)))?)
            })
        }

        /// Gives bytes that tell these options, with their specialization, from any others. Hash them into a cache key,
        /// along with the module, the lists of passes and the driver's build id.
        fn spirv2nir_options_cache_key(options: In<Options>, callback: BytesCallback, user_data: UserData) {
            callback.give(user_data, &options.get()?.inner.cache_key())
        }

        /// The same for a target with its rules, and a list of settings. Either may be null.
        fn spirv2nir_target_cache_key(
            target: In<Target>,
            settings: In<Char>,
            callback: BytesCallback,
            user_data: UserData,
            error: ErrorOut,
        ) {
            reporting(&error, || Ok(callback.give(user_data, &target::pass_options(&target, &settings)?.cache_key())?))
        }
    }
}
