# OpenCL kernels against the host, libclc, piglit's OpenGL modules, and every sixth of its OpenCL tests.
need_packages clang-15 llvm-spirv-15 libclc-15 piglit
cargo test --workspace --test kernels -- --ignored --nocapture --skip piglit_kernels
SPIRV2NIR_SAMPLE=6 cargo test --workspace --test kernels -- --ignored --nocapture piglit_kernels
