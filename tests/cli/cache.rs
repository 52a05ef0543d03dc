//! `--emit cache`, and stored shaders as input.

use super::batch::folder_of;
use super::*;

fn store(arguments: &str, module: &[u8]) -> Vec<u8> {
    let result = run_on(&format!("--emit cache {arguments}"), module);
    assert_eq!(result.status, Some(0), "{}", result.stderr);
    result.stdout
}

#[test]
fn a_stored_shader_serves_as_its_module_does() {
    let module = assemble(TWO_STAGES);
    let stored = store("-s fs --spec 7=2.5", &module);
    for arguments in ["", "--optimize", "--passes target=minimal,finalize", "--emit json", "--run", "--stats"]
    {
        assert_eq!(
            run_on(arguments, &stored).output(),
            run_on(&format!("-s fs --spec 7=2.5 {arguments}"), &module).output()
        );
    }
    assert_eq!(store("", &stored), stored);
    assert_eq!(
        run_on("--emit spirv", &stored).stdout,
        run_on("-s fs --spec 7=2.5 --emit spirv", &module).stdout
    );
    assert!(run_on("-l", &stored).output().ends_with("\tfs\tsecond\n"));
    assert!(!run_on("", &store("--no-names", &stored)).output().contains(" out "));
}

#[test]
fn a_folder_is_stored_and_read_back() {
    let folder = folder_of(&[("in/two.spv", &assemble(TWO_STAGES))]);
    run_in(&folder, "--emit cache in")
        .assert_fails(2, &["--emit cache writes one file for each entry point"]);
    run_in(&folder, "--emit cache --out-dir out in").output();
    assert_has(&run_in(&folder, "-s fs out").output(), &["// out/two.spv-1.cache", "shader: fs"]);
    assert_has(&run_in(&folder, "--link-stages out").output(), &["shader: vs", "@store_output"]);
}

#[test]
fn what_does_not_fit_a_stored_shader_is_explained() {
    let stored = store("-s fs", &assemble(TWO_STAGES));
    run_on("-s vs", &stored).assert_fails(1, &["this stored shader holds fs second"]);
    run_on("--spec 7=1", &stored).assert_fails(1, &["have their values already"]);
    run_on("", &stored[..stored.len() - 2]).assert_fails(1, &["damaged or cut short", "binary mode"]);
    run_on("", &[&stored[..4], &[7], &stored[5..]].concat())
        .assert_fails(1, &["format version 7", "newer spirv2nir"]);
}
