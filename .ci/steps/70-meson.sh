# The Meson build, and C programs against it: in the tree, installed, and as a subproject.
need_packages pkg-config valgrind
build=$SCRATCH/build prefix=$SCRATCH/prefix examples=meson-compat/examples
shader=(examples/shaders/textured.frag.spv fs main)

meson setup "$build" meson-compat --prefix "$prefix" --libdir lib --optimization 1 --werror >/dev/null
meson test -C "$build" --print-errorlogs
meson test -C "$build" --print-errorlogs --wrap 'valgrind -q --error-exitcode=9 --leak-check=full'
meson install -C "$build" --quiet
readelf -d "$prefix/lib/libspirv2nir.so" | grep 'SONAME.*libspirv2nir\.so\.0'
test -f "$prefix/lib/libspirv2nir.a"
# The library exports exactly what the header declares.
diff <(nm -D --defined-only "$prefix/lib/libspirv2nir.so" | grep -oP ' T \K\w+' | sort) \
    <(grep -oP '^(\w+ |const char \*)\Kspirv2nir_\w+(?=\()' meson-compat/include/spirv2nir.h | sort)

read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs spirv2nir)
cc -std=c11 -Wall -Wextra -Wpedantic -Werror "$examples"/*.c "${flags[@]}" -Wl,-rpath,"$prefix/lib" -o "$SCRATCH/driver"
"$SCRATCH/driver" "${shader[@]}" | grep ' tex '

SPIRV2NIR_C_DRIVER=$SCRATCH/driver cargo test --locked --workspace --test example -- --ignored

glslangValidator -V meson-compat/tests/results.vert -o "$SCRATCH/results.spv" >/dev/null
cc -std=c11 -Wall -Wextra -Wpedantic -Werror meson-compat/tests/results.c "${flags[@]}" -Wl,-rpath,"$prefix/lib" -o "$SCRATCH/results"
valgrind -q --error-exitcode=9 --leak-check=full "$SCRATCH/results" "$SCRATCH/results.spv"

# The crates have been fetched by now, so nothing may be downloaded.
parent=$SCRATCH/parent
mkdir -p "$parent/subprojects"
cp meson-compat/tests/parent/meson.build "$examples"/* "$parent"
cp -r meson-compat/subprojects/packagecache "$parent/subprojects"
ln -s "$PWD" "$parent/subprojects/spirv2nir"
meson setup "$parent/build" "$parent" --wrap-mode nodownload --buildtype plain >/dev/null
meson compile -C "$parent/build" >/dev/null
"$parent/build/driver" "${shader[@]}" | grep ' tex '

need_shared "the corpus"
SPIRV2NIR_CORPUS=$SPIRV2NIR_SHARED/corpus SPIRV2NIR_C_DRIVER=$SCRATCH/driver \
    cargo test --locked --workspace --test walk -- --ignored --nocapture
