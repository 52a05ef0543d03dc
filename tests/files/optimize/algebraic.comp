#version 450
// Rules apply to their own results, and never bring in an operation that the hardware lacks.
// run: --passes optimize
// check: ishl
// check: iand
// check-not: imul
// check-not: umod
// check-not: iadd
// run: --passes without=ishl,optimize
// check-count: 1 imul
// check-not: ishl
layout(binding = 0) buffer Data { uint a; uint b; uint words[]; };
void main() { a = (b + 3u - 3u) * 2u * 4u % 16u; }
