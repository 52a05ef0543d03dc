// about: Short constant loops that count down, wrap round, skip, leave early or never run.
// input: 2 0*6
// output: 2 321 3 13 1 7 6
#version 460
layout(binding = 0) buffer B { uint two; uint results[]; };

void main() {
    uint sum = 0, i;
    for (int down = 3; down > 0; down--) sum = sum * 10 + down;
    results[0] = sum;
    for (sum = 0, i = 0xfffffffeu; i != 1; i++) sum++;
    results[1] = sum;
    for (sum = 0, i = 0; i < 4; i++) { if (i == two) continue; sum = sum * 10 + i; }
    results[2] = sum;
    for (i = 0; i < 4; i++) if (i + 1 == two) break;
    results[3] = i;
    for (i = 7; i < 3; i++) sum = 0;
    results[4] = i;
    for (sum = 0, i = 0; i < 3; i++) for (uint j = 0; j <= i; j++) sum++;
    results[5] = sum;
}
