// about: A loop follows addresses round a ring of nodes, and writes through each.
// input:  @48 0   9  @32 2 9  @48 3 9  @16 1 9
// output: @48 123 9  @32 4 9  @48 6 9  @16 2 9
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; uint value; };
layout(binding = 0) buffer B { Node head; uint digits; };

void main() {
    Node node = head;
    do {
        digits = digits * 10 + node.value;
        node.value *= 2;
        node = node.next;
    } while (uint64_t(node) != uint64_t(head));
}
