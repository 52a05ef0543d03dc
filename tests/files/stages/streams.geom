#version 460
// check: @emit_vertex () (base=1)
// check: @end_primitive () (base=1)
layout(points) in;
layout(points, max_vertices = 1) out;
layout(location = 0, stream = 1) out float o;
void main() { o = 1.0; EmitStreamVertex(1); EndStreamPrimitive(1); }
