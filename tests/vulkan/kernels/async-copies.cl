// Copies by the whole group, plain and strided, in both directions.
#include "device.h"

TEST {
    event_t events[2];
    events[0] = async_work_group_copy(spare, in + get_group_id(0), 37, 0);
    events[1] = async_work_group_strided_copy(spare + 37, in + 5, 27, 3, 0);
    wait_group_events(2, events);
    events[0] = async_work_group_copy(out + get_group_id(0) * 256, spare, 64, 0);
    wait_group_events(1, events);
}
