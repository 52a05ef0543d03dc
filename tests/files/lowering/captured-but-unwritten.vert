#version 450
// A captured output that is never written keeps its buffer and stride, which still limit and count what is captured.
// run: --passes optimize,lower-all
// check-any: idle...xfb_buffer=0
// check-any: busy...xfb_buffer=1
layout(location = 0, xfb_buffer = 0, xfb_offset = 0, xfb_stride = 4) out float idle;
layout(location = 1, xfb_buffer = 1, xfb_offset = 0, xfb_stride = 4) out float busy;
void main() { busy = 1.0; }
