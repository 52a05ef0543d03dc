//! Making, printing and freeing shaders.

use std::fmt::{self, Write};

use spirv2nir::nir;

use crate::diagnostic::{Diagnostic, ErrorOut, Text, reporting};
use crate::options::Options;
use crate::pointers::{In, Object, Out, UserData};
use crate::status::{Result, Status};
use crate::walk::{Tables, View};

/// It is valid between calls, whatever they were given.
pub(crate) struct Shader {
    inner: nir::Shader,
    /// Counts the changes. Handles carry it.
    pub(crate) generation: u32,
    /// Set while a change is under way, so that it stays set after a panic.
    is_broken: bool,
    tables: Tables,
}

impl Shader {
    pub(crate) fn new(inner: nir::Shader, generation: u32) -> Self {
        Self { inner, generation, is_broken: false, tables: Tables::default() }
    }

    pub(crate) fn into_inner(self) -> Result<nir::Shader> {
        self.get()?;
        Ok(self.inner)
    }
    pub(crate) fn get(&self) -> Result<&nir::Shader> {
        if self.is_broken { Err(Status::InternalError) } else { Ok(&self.inner) }
    }

    pub(crate) fn view(&self) -> Result<View<'_>> {
        Ok(View::new(self.get()?, self.generation, &self.tables, None))
    }

    /// Runs something that may change the shader, after which all handles are stale.
    pub(crate) fn change<T>(&mut self, change: impl FnOnce(&mut nir::Shader) -> T) -> Result<T> {
        self.get()?;
        (self.is_broken, self.generation, self.tables) =
            (true, self.generation.wrapping_add(1), Tables::default());
        let result = change(&mut self.inner);
        self.is_broken = false;
        Ok(result)
    }
}

fn words(code: &In<u32>, size: usize) -> std::result::Result<&[u32], Diagnostic> {
    if !size.is_multiple_of(4) {
        return Err(Diagnostic::new(
            Status::Truncated,
            format_args!("{size} bytes are not a whole number of words"),
        ));
    }
    Ok(code.slice(size / 4)?)
}

fn translate(words: &[u32], options: Option<&Options>) -> std::result::Result<Shader, Diagnostic> {
    let inner = match options {
        Some(options) => {
            spirv2nir::translate_with_warnings(words, &options.inner, &mut |warning| options.warn(warning))
        }
        None => spirv2nir::translate(words, &spirv2nir::Options::new()),
    }?;
    Ok(Shader::new(inner, 0))
}

struct Writer(WriteCallback, UserData);

impl Write for Writer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.call(self.1, text.into()).map_err(|_| fmt::Error)
    }
}

c_api! {
    structs {
        /// An entry point that a module declares.
        EntryPointDesc "spirv2nir_entry_point_desc" {
            name: Text,
            /// A spirv2nir_stage.
            stage: u32,
        }
    }
    callbacks {
        /// Receives one entry point. The description lasts until it returns.
        EntryPointCallback "spirv2nir_entry_point_callback" (user_data: UserData, entry_point: In<EntryPointDesc>);
        /// Receives the next piece of a text, which lasts until it returns.
        WriteCallback "spirv2nir_write_callback" (user_data: UserData, text: Text);
    }
    functions {
        /// Calls back for each entry point of a module. `code_size` counts bytes.
        fn spirv2nir_list_entry_points(
            code: In<u32>,
            code_size: usize,
            callback: EntryPointCallback,
            user_data: UserData,
            error: ErrorOut,
        ) {
            reporting(&error, || {
                for entry in spirv2nir::entry_points(words(&code, code_size)?)? {
                    let desc = EntryPointDesc { name: entry.name().into(), stage: entry.stage().number() };
                    In::lend(&desc, |desc| callback.call(user_data, desc))?;
                }
                Ok(())
            })
        }

        /// Translates a module, which need not be valid. `code_size` counts bytes, and null options are the defaults.
        /// The shader keeps nothing of the code or the options. On failure `*shader` is null.
        fn spirv2nir_translate(
            code: In<u32>,
            code_size: usize,
            options: In<Options>,
            shader: Out<Object<Shader>>,
            error: ErrorOut,
        ) {
            reporting(&error, || {
                shader.set(Object::NULL)?;
                Ok(shader.set(Object::new(translate(words(&code, code_size)?, options.optional()?)?))?)
            })
        }

        /// Creates a shader of a spirv2nir_stage, with nothing in it but an empty entry point named "main".
        fn spirv2nir_shader_create(stage: u32, shader: Out<Object<Shader>>) {
            shader.set(Object::NULL)?;
            let mut inner = nir::Shader::new(nir::Stage::from_number(stage).ok_or(Status::OutOfRange)?);
            let name = inner.add_text("main");
            let main = inner.add_function(nir::Function::new(&[]).with_name(name));
            inner.set_entry_point(main);
            shader.set(Object::new(Shader::new(inner, 0)))
        }

        /// Copies a shader. Its handles serve for the copy too, until either changes.
        fn spirv2nir_shader_clone(shader: In<Shader>, copy: Out<Object<Shader>>) {
            copy.set(Object::NULL)?;
            let shader = shader.get()?;
            copy.set(Object::new(Shader::new(shader.get()?.clone(), shader.generation)))
        }

        /// Sets the most instructions that a pass may grow a function to. A shader that is created or loaded has the default
        /// of SPIRV2NIR_LIMIT_INSTRUCTIONS. All handles become stale.
        fn spirv2nir_shader_set_instruction_limit(shader: Object<Shader>, limit: u32) {
            let limit = limit.min(spirv2nir::Limit::Instructions.ceiling());
            shader.with(|shader| shader.change(|shader| shader.set_instruction_limit(limit)))
        }

        /// Frees a shader. It may be null.
        fn spirv2nir_shader_destroy(shader: Object<Shader>) {
            shader.destroy()
        }

        /// Checks every rule of the IR. A failure is a bug of the library.
        fn spirv2nir_shader_validate(shader: In<Shader>, error: ErrorOut) {
            reporting(&error, || shader.get()?.get()?.validate().map_err(|why| Diagnostic::new(Status::InternalError, why)))
        }

        /// Prints the IR for people. The form may change.
        fn spirv2nir_shader_print(shader: In<Shader>, callback: WriteCallback, user_data: UserData) {
            write!(Writer(callback, user_data), "{}", shader.get()?.get()?).map_err(|_| Status::NullPointer)
        }
    }
}
