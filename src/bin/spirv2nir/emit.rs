//! Renders a finished shader in the form that `--emit` asks for.

use spirv2nir::nir::{Body, Instr, Shader, stored};

use crate::args::{Args, Emit};
use crate::listing::Listing;
use crate::module::Module;
use crate::problem::{Escaped, Problem};
use crate::{diagnose, json};

/// Where a shader came from.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub module: &'a Module<'a>,
    /// The name of the entry point, unless this is a library.
    pub entry: Option<&'a str>,
    /// Which of the module's entry points it is, if there are several.
    pub index: Option<usize>,
}

/// Writes a shader as `--emit` asks. With `shares_output`, other shaders follow in the same stream.
pub fn render(
    args: &Args,
    shader: &Shader,
    origin: Origin<'_>,
    file: &str,
    shares_output: bool,
) -> Result<Vec<u8>, Problem> {
    let text = match args.emit() {
        Emit::None => return Ok(Vec::new()),
        Emit::Spirv => return spirv(shader, origin),
        Emit::Cache => {
            let options = stored::Options::new().names(args.translation.keeps_names());
            return stored::store(shader, &options).map_err(|error| Problem::bug(error.to_string()));
        }
        Emit::Json => return Ok(json::render(shader, file, origin.entry, shares_output).into_bytes()),
        Emit::Dot => shader.display_dot().to_string(),
        Emit::Nir if args.annotate => annotated(shader, origin.module.listing()),
        Emit::Nir => shader.to_string(),
    };
    Ok(if shares_output { format!("// {}\n{text}\n", Escaped(file)) } else { text }.into_bytes())
}

/// Quotes each SPIR-V instruction beside the first IR instruction of a run that came from it.
fn annotated(shader: &Shader, listing: &Listing<'_>) -> String {
    let quote = |body: &Body, instr: Instr| {
        let offset_of = |instr| body.location(instr).map(|location| location.input_offset());
        let offset = offset_of(instr)?;
        let continues =
            body.as_marker(body.prev(instr)).is_none() && offset_of(body.prev(instr)) == Some(offset);
        if continues { None } else { listing.instruction_at(offset as usize) }
    };
    shader.display_annotated(quote).to_string()
}

fn spirv(shader: &Shader, origin: Origin<'_>) -> Result<Vec<u8>, Problem> {
    let options = spirv2nir_backend::Options::new().entry_point(origin.entry.unwrap_or("main"));
    let words = spirv2nir_backend::emit(shader, &options);
    let words = words.map_err(|error| diagnose::back_end_refusal(&error))?;
    Ok(words.iter().flat_map(|word| word.to_le_bytes()).collect())
}
