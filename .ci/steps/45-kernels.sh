# OpenCL kernels against the host, libclc, piglit's OpenGL modules, and every twelfth of its OpenCL files.
need_packages clang-15 llvm-spirv-15 libclc-15 piglit
cargo test --locked --workspace --test kernels -- --ignored --nocapture --skip piglit_kernels
SPIRV2NIR_SAMPLE=12 cargo test --locked --workspace --test kernels -- --ignored --nocapture piglit_kernels
