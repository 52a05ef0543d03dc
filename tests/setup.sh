# shellcheck shell=bash
# Source this file from bash. It provides what the tests need: SPIRV-Tools, glslang, Meson, the Vulkan loader, the
# Vulkan and SPIR-V headers, and lavapipe, Mesa's CPU Vulkan driver. What is installed and new enough is used.
# Otherwise they come from conda-forge, into ~/.cache/spirv2nir-test-tools, or else from Debian.

spirv2nir_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/spirv2nir-test-tools
spirv2nir_conda_packages=(mesa-lavapipe=26.2.3 spirv-tools spirv-headers glslang shaderc libvulkan-loader
    libvulkan-headers meson ninja)
spirv2nir_debian_packages=(mesa-vulkan-drivers spirv-tools spirv-headers glslang-tools glslc libvulkan-dev
    meson ninja-build)

# Prints the driver manifest of the lavapipe in LAVAPIPE, or else of the system's.
spirv2nir_lavapipe_manifest() {
    local manifest
    for manifest in {"${LAVAPIPE:+${LAVAPIPE%/lib/*}}",/usr/local,/usr}/share/vulkan/icd.d/lvp_icd{."$(uname -m)",}.json; do
        [ -e "$manifest" ] && echo "$manifest" && return
    done
    return 1
}

spirv2nir_tools_present() {
    local program
    for program in spirv-as spirv-dis spirv-val glslangValidator glslc meson ninja; do
        command -v "$program" >/dev/null || return
    done
    spirv2nir_lavapipe_manifest >/dev/null
}

# The tests use Vulkan 1.4.
spirv2nir_tools_current() {
    spirv2nir_tools_present && [[ $(spirv-val --help) == *vulkan1.4* ]] &&
        grep -Eq '"api_version" *: *"1\.[4-9]' "$(spirv2nir_lavapipe_manifest)"
}

spirv2nir_use_conda_forge() {
    local installer program
    if [ ! -d "$spirv2nir_prefix/path" ]; then
        installer=$(type -P micromamba || type -P mamba || type -P conda) || return
        echo "Installing the test tools from conda-forge into $spirv2nir_prefix" >&2
        "$installer" create -y -q -p "$spirv2nir_prefix" --override-channels -c conda-forge \
            "${spirv2nir_conda_packages[@]}" >&2 || return
        # Only these go on PATH, so that the prefix's own Python does not shadow the system's.
        mkdir "$spirv2nir_prefix/path"
        for program in "$spirv2nir_prefix"/bin/{spirv-*,glslang*,glslc,meson,ninja}; do
            ln -s "$program" "$spirv2nir_prefix/path/"
        done
    fi
    export PATH=$spirv2nir_prefix/path:$PATH LAVAPIPE=$spirv2nir_prefix/lib/libvulkan_lvp.so
}

# Only as root: a test script should not ask for a password.
spirv2nir_install_from_debian() {
    [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -qq >&2 &&
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${spirv2nir_debian_packages[@]}" >&2
}

if ! spirv2nir_tools_current && ! spirv2nir_use_conda_forge; then
    if ! spirv2nir_tools_present && ! spirv2nir_install_from_debian; then
        echo "The tests need SPIRV-Tools, glslang, lavapipe and Meson. Install micromamba and try again, or run:" >&2
        echo "    sudo apt-get install ${spirv2nir_debian_packages[*]}" >&2
        return 1
    fi
    spirv2nir_tools_current ||
        echo "warning: spirv-val or lavapipe predates Vulkan 1.4, so some tests will fail;" \
            "with micromamba on PATH, current ones are installed" >&2
fi

VK_DRIVER_FILES=$(spirv2nir_lavapipe_manifest)
export VK_DRIVER_FILES VK_ICD_FILENAMES=$VK_DRIVER_FILES
