// about: Ballots, what reads them, and broadcasts.
// input: 3 1 4 1 5 9 2 6 0*88
// output: 3 1 4 1 5 9 2 6
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint inputs[8]; uint results[][8]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    uint x = inputs[lane];
    uvec4 ballot = subgroupBallot(x > 3);
    results[0][lane] = ballot.x;
    // output: 180*8
    results[1][lane] = ballot.y | ballot.z | ballot.w;
    // output: 0*8
    results[2][lane] = subgroupBallotBitCount(ballot);
    // output: 4*8
    results[3][lane] = subgroupBallotInclusiveBitCount(ballot);
    // output: 0 0 1 1 2 3 3 4
    results[4][lane] = subgroupBallotExclusiveBitCount(ballot);
    // output: 0 0 0 1 1 2 3 3
    results[5][lane] = subgroupBallotFindLSB(ballot);
    // output: 2*8
    results[6][lane] = subgroupBallotFindMSB(ballot);
    // output: 7*8
    results[7][lane] = uint(subgroupInverseBallot(ballot));
    // output: 0 0 1 0 1 1 0 1
    results[8][lane] = uint(subgroupBallotBitExtract(ballot, 7 - lane));
    // output: 1 0 1 1 0 1 0 0
    results[9][lane] = subgroupBroadcast(x, 5);
    // output: 9*8
    if (x > 3) results[10][lane] = subgroupBroadcastFirst(x);
    // output: 0 0 4 0 4 4 0 4
}
