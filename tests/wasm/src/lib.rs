//! The same work for two hosts. The test `same_bytes` runs it natively, and in Node.js as a build for `wasm32`.
//!
//! The exported functions pass only numbers, so the test needs no bindings.

use std::error::Error;
use std::sync::Mutex;

use spirv2nir::nir::{passes, stored};

const PIPELINES: [&str; 4] = ["", "optimize", "target=minimal,finalize", "target=desktop,finalize"];

/// The stored form of a module's first entry point after each pipeline, or the message that refuses it.
pub fn stored_forms(words: &[u32]) -> Vec<u8> {
    let form = |list| stored_form(words, list).unwrap_or_else(|error| error.to_string().into_bytes());
    PIPELINES.map(form).concat()
}

fn stored_form(words: &[u32], list: &str) -> Result<Vec<u8>, Box<dyn Error>> {
    let entry = spirv2nir::entry_points(words)?.into_iter().next().ok_or("there is no entry point")?;
    let options = spirv2nir::Options::new().stage(entry.stage()).entry_point(entry.name());
    let mut shader = spirv2nir::translate(words, &options)?;
    passes::run(&mut shader, list)?;
    // Loading it again also tries the reader on this host.
    let options = stored::Options::new();
    Ok(stored::store(&stored::load(&stored::store(&shader, &options)?)?, &options)?)
}

static INPUT: Mutex<Vec<u32>> = Mutex::new(Vec::new());
static OUTPUT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Takes the next word of the input, which is a run of modules, each after its number of words.
#[unsafe(no_mangle)]
pub extern "C" fn put_word(word: u32) {
    INPUT.lock().unwrap().push(word);
}

/// Works out the [`stored_forms`] of each module in turn, and gives the length of them all.
#[unsafe(no_mangle)]
pub extern "C" fn compile_all() -> usize {
    let (input, mut output) = (INPUT.lock().unwrap(), OUTPUT.lock().unwrap());
    let mut rest = &input[..];
    while let Some((&length, words)) = rest.split_first() {
        let module;
        (module, rest) = words.split_at(length as usize);
        output.extend(stored_forms(module));
    }
    output.len()
}

/// One byte of what [`compile_all`] has made.
#[unsafe(no_mangle)]
pub extern "C" fn get_byte(position: usize) -> u8 {
    OUTPUT.lock().unwrap()[position]
}
