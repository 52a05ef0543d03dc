// about: A continue leaves two switches that also have early breaks, and the loop goes on.
// round-trip-only: on the original, lavapipe runs the statement after the inner switch despite the continue.
// input: 0 1 2 3 4 0
// output: 0 1 2 3 4 2392399
#version 460
layout(binding = 0) buffer B { uint items[5]; uint digits; };

void append(uint digit) { digits = digits * 10 + digit; }

void main() {
    for (int i = 0; i < 5; i++) {
        uint item = items[i];
        switch (item & 1) {
        case 0:
            if (item == 4) break;
            switch (item) {
            default:
                if (item == 0) break;
                if (item == 2) continue;
                append(1);
            }
            append(2);
        case 1:
            if (item == 3) break;
            if (item == 0) { append(3); break; }
            append(2);
            append(3);
            continue;
        }
        append(9);
    }
}
