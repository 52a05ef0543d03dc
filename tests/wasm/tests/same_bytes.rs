//! A 32-bit host stores the same bytes as this one. `.ci/run hosts` builds the module that `SPIRV2NIR_WASM` names.

use spirv2nir_wasm_check::stored_forms;

const SCRIPT: &str = "
    const [module, input] = process.argv.slice(1).map(path => fs.readFileSync(path));
    const wasm = new WebAssembly.Instance(new WebAssembly.Module(module)).exports;
    for (let at = 0; at < input.length; at += 4) wasm.put_word(input.readUInt32LE(at));
    fs.writeFileSync('output', Uint8Array.from({ length: wasm.compile_all() }, (_, at) => wasm.get_byte(at)));";

#[test]
#[ignore = "needs SPIRV2NIR_WASM, SPIRV2NIR_CORPUS and Node.js"]
fn wasm32_stores_the_same_bytes() {
    let module = std::env::var("SPIRV2NIR_WASM").expect("SPIRV2NIR_WASM names the build for wasm32");
    let rows = testkit::corpus::rows();
    assert!(!rows.is_empty());
    let with_length = |words: Vec<u32>| [words.len() as u32].into_iter().chain(words);
    let input: Vec<u32> = rows.iter().flat_map(|row| with_length(row.words())).collect();
    let output = testkit::run_tool("node", &["-e", SCRIPT, &module], &testkit::to_bytes(&input)).unwrap();

    let mut rest = &output[..];
    for row in &rows {
        let expected = stored_forms(&row.words());
        rest = rest.strip_prefix(&expected[..]).unwrap_or_else(|| panic!("{row} differs on wasm32"));
    }
    assert!(rest.is_empty());
    println!("{} modules give the same {} bytes", rows.len(), output.len());
}
