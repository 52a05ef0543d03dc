// about: Arrays too large to take apart keep the value that they had when they were read: as arguments, results and copies.
// input: 3 0*7
// output: 3 9 77 12 16 903 5 77
#version 460
layout(binding = 0) buffer B { uint step; uint results[7]; };
struct Table { uint count; uint cells[300]; };
Table kept;

Table counted(uint by) {
    Table table;
    table.count = 300;
    for (uint i = 0; i < 300; i++) table.cells[i] = i * by;
    return table;
}

// The argument is the caller's `kept`, which changes before it is read.
uint overwrite_then_read(const Table table, uint at) {
    kept.cells[at] = 77;
    return table.cells[at];
}

uint change_own_copy(Table table) {
    table.cells[4] += 4;
    return table.cells[4];
}

void main() {
    kept = counted(step);
    results[0] = overwrite_then_read(kept, step);
    results[1] = kept.cells[step];
    results[3] = change_own_copy(kept);
    results[2] = kept.cells[4];
    results[4] = counted(step).cells[299] + 6;
    Table other = counted(1), chosen = step == 3 ? other : kept;
    other = kept;
    results[5] = chosen.cells[5];
    results[6] = other.cells[3];
}
