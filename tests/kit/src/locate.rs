//! Finds what `tests/setup.sh` installs, also where that script has not been sourced.

use std::env;
use std::path::{Path, PathBuf};

const SET_UP: &str = "run `tests/run`, or `source tests/setup.sh`, to set up what the tests need";

/// The conda-forge prefix of `tests/setup.sh`.
fn tools_prefix() -> PathBuf {
    let home_cache = || env::home_dir().unwrap_or_default().join(".cache");
    env::var_os("XDG_CACHE_HOME").map_or_else(home_cache, PathBuf::from).join("spirv2nir-test-tools")
}

fn first_file(candidates: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    candidates.into_iter().find(|path| path.is_file())
}

/// The path of a program such as `spirv-as`.
pub fn tool(name: &str) -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain([tools_prefix().join("bin")]);
    first_file(folders.map(|folder| folder.join(name)))
        .unwrap_or_else(|| panic!("{name} is not on PATH: {SET_UP}"))
}

/// The library of lavapipe, Mesa's CPU Vulkan driver, where conda-forge's build or `LAVAPIPE` provides it.
pub fn lavapipe() -> Option<PathBuf> {
    let named = env::var_os("LAVAPIPE").map(PathBuf::from);
    first_file(named.into_iter().chain([tools_prefix().join("lib/libvulkan_lvp.so")]))
}

/// The prefixes that may hold Vulkan's files, best first.
fn prefixes() -> impl Iterator<Item = PathBuf> {
    let of_lavapipe =
        lavapipe().as_deref().and_then(|library| library.ancestors().nth(2)).map(Path::to_owned);
    of_lavapipe.into_iter().chain([tools_prefix(), "/usr/local".into(), "/usr".into()])
}

/// The driver manifest of lavapipe: the value for `VK_DRIVER_FILES`.
pub fn lavapipe_manifest() -> PathBuf {
    let names = [format!("lvp_icd.{}.json", env::consts::ARCH), "lvp_icd.json".to_owned()];
    let in_prefix = |prefix: PathBuf| names.clone().map(|name| prefix.join("share/vulkan/icd.d").join(name));
    first_file(prefixes().flat_map(in_prefix)).unwrap_or_else(|| panic!("lavapipe is missing: {SET_UP}"))
}

/// What to pass to `dlopen` for the Vulkan loader: the one beside lavapipe, else the system's.
pub fn vulkan_loader() -> PathBuf {
    const NAME: &str = "libvulkan.so.1";
    first_file(lavapipe().map(|library| library.with_file_name(NAME))).unwrap_or_else(|| NAME.into())
}

/// The path of an installed header, such as `spirv/unified1/spirv.core.grammar.json` or `vulkan/vulkan.h`.
pub fn header(name: &str) -> PathBuf {
    first_file(prefixes().map(|prefix| prefix.join("include").join(name)))
        .unwrap_or_else(|| panic!("the header {name} is missing: {SET_UP}"))
}
