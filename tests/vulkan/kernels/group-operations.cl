// Reductions, scans and votes of a whole workgroup.
// standard: CL2.0
#include "device.h"

TEST {
    for (uint i = 0; i < seven - 5; i++) {
        OUT(i) = work_group_reduce_add(IN(i));
        OUT(2 + i) = work_group_broadcast(IN(i), 3 + i);
    }
    OUT(4) = work_group_reduce_max((int)IN(2));
    OUT(5) = work_group_scan_inclusive_add(IN(3));
    OUT(6) = work_group_scan_exclusive_min((int)IN(4));
    OUT(7) = !!work_group_all(ID != 20) + 2 * !!work_group_any(ID == 3);
}
