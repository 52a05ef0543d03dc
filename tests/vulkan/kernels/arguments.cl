// Scalars and a struct by value, at their C offsets. The struct is the work-item's own copy.
#include "device.h"

TEST {
    settings.pair[ID & 1] += ID;
    OUT(0) = seven;
    OUT(1) = settings.small;
    OUT(2) = settings.large >> ID;
    OUT(3) = settings.pair[0];
    OUT(4) = settings.pair[1];
}
