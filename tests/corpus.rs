//! Takes each entry point of the corpus through translation, every pipeline, the stored form, the back end and `spirv-val`.
//!
//! `SPIRV2NIR_CORPUS` names the folder. `SPIRV2NIR_FILTER` and `SPIRV2NIR_SAMPLE` choose rows, and
//! `SPIRV2NIR_LEVELS=none,ssa` chooses pipelines.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::ControlFlow;
use std::panic::catch_unwind;

use spirv2nir::nir::{AluFamily, AluOp, Shader, passes};
use spirv2nir::{ErrorKind, Options};
use testkit::corpus::{Row, Validity};

const LEVELS: &str = "none,ssa,optimize,explicit-io,lower-all";

/// What real software ships must translate even where it is invalid.
const SHIPPED: [&str; 4] = ["apps/", "engines/", "d3d/", "gl/"];

const NO_PAYLOAD: &str = "it traces with the payload at location 1, and has only one at location 0";
const NO_MOTION_BLUR: &str =
    "it has instructions that also need RayTracingMotionBlurNV, which it does not declare";
const NO_COMPONENTS: &str = "unless it is specialized, it has vectors of 0 components";

/// Modules that `spirv-val` admits but no device can run, each with the reason.
const BROKEN_MODULES: &[(&str, &str)] = &[
    ("glslang-glsl/spv.RayConstants.rgen.spv", NO_PAYLOAD),
    ("glslang-glsl/spv.RayGenShader.rgen.spv", NO_PAYLOAD),
    ("glslang-glsl/spv.RayGenShaderArray.rgen.spv", NO_PAYLOAD),
    ("glslang-glsl/spv.nv.hitobject-allops.rchit.spv", NO_MOTION_BLUR),
    ("glslang-glsl/spv.nv.hitobject-allops.rmiss.spv", NO_MOTION_BLUR),
    ("glslang-glsl/spv.longVectorSpecConst.comp.spv", NO_COMPONENTS),
    ("glslang-glsl/spv.longVectorBuiltinsSpecConst.comp.spv", NO_COMPONENTS),
    (
        "glslang-glsl/spv.coopmat2_tensor.comp.spv",
        "it loads through a layout of 2 dimensions and a view of 5",
    ),
    (
        "glslang-glsl/spv.computeShaderDerivativesSpec.comp.spv",
        "its default workgroup is 1 x 1, but derivative quads need multiples of 2 \
         (VUID-StandaloneSpirv-DerivativeGroupQuadsKHR-10151)",
    ),
    (
        "spirv-tools-tests/local_access_chain_convert-AccessChainWith32BitIndexInLong-0.spv",
        "each invocation has a local array of 64 GiB",
    ),
];

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    /// The module declares a capability that the frontend does not implement.
    Capability,
    /// The frontend or a pass gave an error.
    Refused,
    /// The back end gave an error, or SPIR-V that is not valid for Vulkan.
    NoValidOutput,
    /// A panic or invalid IR, which no input excuses.
    Bug,
}

struct Failure {
    cause: Cause,
    message: String,
}

fn failure<E: Display>(cause: Cause, step: impl Display) -> impl FnOnce(E) -> Failure {
    move |error| Failure { cause, message: format!("{step}: {error}") }
}

#[test]
#[ignore = "needs SPIRV2NIR_CORPUS"]
fn corpus() {
    let rows = testkit::corpus::rows();
    assert!(!rows.is_empty(), "no row matches SPIRV2NIR_FILTER");
    let levels = std::env::var("SPIRV2NIR_LEVELS").unwrap_or(LEVELS.to_owned());
    let results = testkit::parallel_map(&rows, |row| {
        let panicked = |_| Err(failure(Cause::Bug, "panic")("see the messages above"));
        catch_unwind(|| check(row, &levels)).unwrap_or_else(panicked)
    });
    let failures = rows.iter().zip(&results).filter_map(|(row, result)| Some((row, result.as_ref().err()?)));
    // Other corpora come from test suites, which also cover the extensions of single vendors.
    let is_shipped = rows.iter().any(|row| row.is_under(&SHIPPED));
    let (excused, wrong): (Vec<_>, Vec<_>) =
        failures.partition(|(row, failure)| is_excused(row, failure.cause, is_shipped));
    print_by_cause("refused, as they may be", &excused);
    print_by_cause("FAILED", &wrong);

    let is_beyond_mesa = |row: &Row| row.validity == Validity::Vulkan && !row.mesa_accepts;
    let beyond = rows.iter().filter(|row| is_beyond_mesa(row)).count();
    let passed =
        rows.iter().zip(&results).filter(|(row, result)| is_beyond_mesa(row) && result.is_ok()).count();
    let total = results.iter().filter(|result| result.is_ok()).count();
    println!(
        "{total} of {} entry points pass, {passed} of them among {beyond} valid ones that Mesa refuses",
        rows.len()
    );
    assert!(wrong.is_empty(), "{} entry points failed", wrong.len());
}

/// Whatever translates is lowered to each preset, and what `minimal` gives is valid SPIR-V again.
#[test]
#[ignore = "needs SPIRV2NIR_CORPUS"]
fn finalize_reaches_each_preset() {
    let rows = testkit::corpus::rows();
    let results = testkit::parallel_map(&rows, |row| {
        // The first test judges whether an entry point may be refused.
        let Some(shader) = translate(row).ok().filter(|_| !is_broken(row)) else { return Ok(false) };
        let panicked = |_| Err(failure(Cause::Bug, "panic")("see the messages above"));
        catch_unwind(|| check_presets(row, &shader)).unwrap_or_else(panicked).map(|()| true)
    });
    let failures: Vec<_> =
        rows.iter().zip(&results).filter_map(|(row, result)| Some((row, result.as_ref().err()?))).collect();
    print_by_cause("FAILED", &failures);
    let lowered = results.iter().flatten().filter(|&&is_lowered| is_lowered).count();
    println!("{lowered} of {} entry points translate and reach both presets", rows.len());
    assert!(failures.is_empty() && lowered > 0, "{} entry points failed", failures.len());
}

fn check_presets(row: &Row, translated: &Shader) -> Result<(), Failure> {
    // Nothing lowers these at 64 bits, which only invalid modules and kernels have. The machine must then have them.
    let transcendental = AluOp::all().filter(|op| op.family() == AluFamily::Transcendental);
    let wide = Vec::from_iter(transcendental.map(|op| format!("{op}:64"))).join("+");
    let extra = if row.validity == Validity::Invalid { format!(",with={wide}") } else { String::new() };
    for preset in ["minimal", "desktop"] {
        // `finalize` ends with the target's check, and no later run may bring back what the target lacks.
        let shader = lower(translated.clone(), &format!("target={preset}{extra},finalize"))?;
        lower(shader.clone(), &format!("target={preset}{extra},optimize,check-target"))?;
        let body = shader.entry_body().unwrap();
        if body.instrs().any(|instr| body.as_deref(instr).is_some()) && !may_keep_derefs(&row.words()) {
            return Err(failure(Cause::Bug, preset)("a deref is left"));
        }
        testkit::check_print_and_parse(&shader).map_err(failure(Cause::Bug, preset))?;
        stress::assert_round_trip(&shader);
        if preset == "minimal" && row.validity == Validity::Vulkan {
            let words = spirv2nir_backend::emit(&shader, &spirv2nir_backend::Options::new());
            let valid = words.map_err(|error| error.to_string()).and_then(|words| testkit::validate(&words));
            valid.map_err(failure(Cause::NoValidOutput, "back end at minimal"))?;
        }
    }
    Ok(())
}

/// Whether the module declares something that has no form but a variable, or that cannot be reached by a 32-bit offset.
fn may_keep_derefs(words: &[u32]) -> bool {
    use spirv::Capability::*;
    const WITH_VARIABLES: [spirv::Capability; 8] = [
        RayQueryKHR,
        CooperativeMatrixKHR,
        DescriptorHeapEXT,
        ShaderInvocationReorderNV,
        ShaderInvocationReorderEXT,
        TensorsARM,
        PerViewAttributesNV,
        MeshShadingNV,
    ];
    let capabilities =
        words[5..].chunks_exact(2).take_while(|pair| pair[0] == 2 << 16 | spirv::Op::Capability as u32);
    let mut capabilities = capabilities.filter_map(|pair| spirv::Capability::from_u32(pair[1]));
    capabilities.any(|capability| WITH_VARIABLES.contains(&capability))
}

/// The parser of the test kit reads back all that the printer writes.
#[test]
#[ignore = "needs SPIRV2NIR_CORPUS"]
fn printed_ir_parses_back() {
    let rows = testkit::corpus::rows();
    let results = testkit::parallel_map(&rows, |row| {
        let mut checked = 0;
        // The test above judges whether an entry point may be refused.
        let Ok(mut shader) = translate(row) else { return Ok(checked) };
        for level in ["", "optimize,lower-all"] {
            if passes::run(&mut shader, level).is_ok() {
                let step = format!("after {level:?}");
                testkit::check_print_and_parse(&shader).map_err(failure(Cause::Bug, step))?;
                checked += 1;
            }
        }
        Ok(checked)
    });
    let failures: Vec<_> =
        rows.iter().zip(&results).filter_map(|(row, result)| Some((row, result.as_ref().err()?))).collect();
    print_by_cause("FAILED", &failures);
    let checked: usize = results.iter().flatten().sum();
    println!("{checked} listings of {} entry points parse back", rows.len());
    assert!(failures.is_empty() && checked > 0, "{} entry points failed", failures.len());
}

fn translate(row: &Row) -> Result<Shader, spirv2nir::Error> {
    let options = Options::new().stage(row.stage.parse().unwrap()).entry_point(&row.entry);
    spirv2nir::translate(&row.words(), &options)
}

fn is_broken(row: &Row) -> bool {
    BROKEN_MODULES.iter().any(|&(file, _)| file == row.file)
}

fn is_excused(row: &Row, cause: Cause, is_shipped: bool) -> bool {
    let is_required = row.validity == Validity::Vulkan && !is_broken(row);
    match cause {
        Cause::Capability if !is_shipped => !(is_required && row.mesa_accepts),
        Cause::Capability | Cause::Refused => !(is_required || row.mesa_accepts && row.is_under(&SHIPPED)),
        Cause::NoValidOutput => !is_required,
        Cause::Bug => false,
    }
}

fn check(row: &Row, levels: &str) -> Result<(), Failure> {
    let translated = translate(row).map_err(|error| {
        let is_capability =
            error.kind() == ErrorKind::Unsupported && error.opcode_name() == Some("OpCapability");
        failure(if is_capability { Cause::Capability } else { Cause::Refused }, "translate")(error)
    })?;
    translated.validate().map_err(failure(Cause::Bug, "validate after translate"))?;
    // All IR is checked first, so that a bug cannot hide behind an excused failure of the back end.
    let shaders = levels.split(',').map(|level| Ok((level, lower(translated.clone(), level)?)));
    let mut last_valid = Vec::new();
    let shaders = shaders.collect::<Result<Vec<_>, _>>()?;
    shaders.iter().for_each(|(_, shader)| drop(stress::assert_round_trip(shader)));
    for (level, shader) in shaders {
        // The oldest version needs every extension spelled out, and lets locals have layouts.
        for minor in if level == "none" { &[6, 0][..] } else { &[6] } {
            let words =
                spirv2nir_backend::emit(&shader, &spirv2nir_backend::Options::new().spirv_version(1, *minor));
            if row.validity == Validity::Vulkan {
                let no_output = failure(Cause::NoValidOutput, format!("back end at {level} for 1.{minor}"));
                // Pipelines often give the same words, and the validator takes most of the time.
                let validate = |words: Vec<u32>| {
                    if words == last_valid { Ok(words) } else { testkit::validate(&words).map(|()| words) }
                };
                last_valid =
                    words.map_err(|error| error.to_string()).and_then(validate).map_err(no_output)?;
            }
        }
    }
    Ok(())
}

/// Runs a pipeline, and validates after each of its passes.
fn lower(mut shader: Shader, level: &str) -> Result<Shader, Failure> {
    let mut valid = Ok(());
    let names = if level == "none" { "" } else { level };
    let ran = passes::run_with(&mut shader, names, &passes::Options::new(), &mut |step| {
        valid =
            step.shader().validate().map_err(failure(Cause::Bug, format!("validate after {}", step.name())));
        if valid.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    valid?;
    ran.map_err(failure(Cause::Refused, level))?;
    Ok(shader)
}

/// Groups by the first line of the message without its ids and numbers, the commonest cause first.
fn print_by_cause(heading: &str, failures: &[(&Row, &Failure)]) {
    let particulars = regex_lite::Regex::new(r#"%\w+|\b\d+\b|"[^"]*"|'[^']*'"#).unwrap();
    let mut causes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &(row, failure) in failures {
        let first_line = failure.message.lines().next().unwrap_or_default();
        causes.entry(particulars.replace_all(first_line, "_")).or_default().push((row, failure));
    }
    let mut causes: Vec<_> = causes.into_values().collect();
    causes.sort_by_key(|group| std::cmp::Reverse(group.len()));
    println!("{} {heading}", failures.len());
    for mut group in causes {
        // The smallest module is the easiest to debug.
        group.sort_by_cached_key(|(row, _)| row.path.metadata().map_or(0, |metadata| metadata.len()));
        println!("{:>6}  {}", group.len(), group[0].1.message.replace('\n', "\n        "));
        for (row, _) in group.iter().take(3) {
            println!("          {row}");
        }
    }
}
