// The work-item functions.
// standard: CL2.0
#include "device.h"

TEST {
    for (uint axis = 0; axis < 2; axis++) {
        OUT(axis) = get_global_id(axis) + 100 * get_local_id(axis) + 10000 * get_group_id(axis);
        OUT(2 + axis) = get_global_size(axis) + 100 * get_local_size(axis) + 10000 * get_num_groups(axis);
        OUT(4 + axis) = get_global_offset(axis);
    }
    OUT(6) = get_work_dim();
    OUT(7) = get_global_linear_id();
    OUT(8) = get_local_linear_id();
}
