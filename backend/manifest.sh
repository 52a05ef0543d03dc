# shellcheck shell=bash
# What the scripts that run the layer and the example driver share.

# install_manifest MANIFEST LIBRARY [FOLDER] puts a manifest beside the built library that it names, and prints its new path.
# Without a folder it takes the newer of the release and dev builds.
install_manifest() {
    local library=$2 folder copy
    folder=$(realpath -m "${3:-$(newest_build "$library")}")
    if [ ! -e "$folder/$library" ]; then
        echo "$0: there is no $folder/$library; build it with: cargo build --release --workspace" >&2
        return 2
    fi
    # The rename keeps a concurrent run from reading half of it.
    copy=$folder/$(basename "$1")
    cmp -s "$1" "$copy" || { cp "$1" "$copy.$$" && mv "$copy.$$" "$copy"; } || return
    echo "$copy"
}

# Asks Cargo last, since that is slow and needs a toolchain.
newest_build() {
    local here target
    here=$(dirname "${BASH_SOURCE[0]}")
    target=${CARGO_TARGET_DIR:-$here/../target}
    [ -e "$target/release/$1" ] || [ -e "$target/debug/$1" ] ||
        target=$(cd "$here" && cargo metadata --no-deps --offline --format-version 1 2>/dev/null |
            sed -n 's/.*"target_directory":"\([^"]*\)".*/\1/p') || true
    if [ "$target/debug/$1" -nt "$target/release/$1" ]; then
        echo "$target/debug"
    else
        echo "$target/release"
    fi
}
