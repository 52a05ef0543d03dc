// A linked list in private memory, walked through pointers to structs.
#include "device.h"

typedef struct Node {
    uchar tag;
    struct Node *next;
    uint3 position;
    short weights[3];
} Node;

NOINLINE uint visit(const Node *node) {
    uint sum = 0;
    for (; node; node = node->next)
        sum = sum * 3 + node->tag + node->position.z + node->weights[node->tag % 3];
    return sum;
}

TEST {
    Node nodes[4];
    for (uint i = 0; i < 4; i++) {
        nodes[i].tag = IN(i);
        nodes[i].next = i < 3 ? &nodes[min(i + 1 + (IN(i) & 1), 3u)] : 0;
        nodes[i].position = (uint3){i, ID, IN(i + 4)};
        for (uint j = 0; j < 3; j++)
            nodes[i].weights[j] = IN(i + j) >> 8;
    }
    OUT(0) = visit(&nodes[ID % 2]);
    OUT(1) = (char *)&nodes[ID % 4].weights[1] - (char *)nodes;
}
