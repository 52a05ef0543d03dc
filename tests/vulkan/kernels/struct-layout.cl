// C's padding, as another view of the same global memory sees it.
#include "device.h"

typedef struct {
    uchar a;
    uint b;
    ushort c;
    ulong d;
    uchar3 e;
    struct { ushort f; uchar g; } inner[2];
} Record;

TEST {
    global Record *record = (global Record *)&OUT(0);
    record->a = IN(0);
    record->b = IN(1);
    record->c = IN(2);
    record->d = (ulong)IN(3) * IN(4);
    record->inner[ID & 1].f = IN(5);
    record->inner[1].g = IN(6);
    OUT(12) = ((global const Record *)in)[ID % 8].e.y;
    OUT(13) = sizeof(Record);
}
