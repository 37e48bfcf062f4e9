#define LID get_local_id(0)
#define GID get_global_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

typedef struct { float sum; int count; } Tally;

float largest(global const float *row) {
    float best;
    for (int i = 0; i < 4; i++)
        best = fmax(best, row[i]); // expect: uninitialized-private
    return best;
}

kernel void first_caller(global const float *in, global float *out) { out[GID] = largest(in + 4 * GID); }
kernel void second_caller(global const float *in, global float *out) { out[GID] = -largest(in + GID); }

kernel void set_on_one_side(global const float *in, global float *out) {
    float root;
    if (in[GID] >= 0) root = sqrt(in[GID]);
    out[GID] = root; // expect: uninitialized-private
}

kernel void set_under_the_guard(global const int *in, int n, global int *out) {
    int value;
    if (GID < n) value = in[GID];
    atomic_add(out, value); // expect: uninitialized-private
}

kernel void array_of_sums(global const float *in, global float *out) {
    float sums[4];
    for (int i = 0; i < 16; i++)
        sums[i % 4] += in[GID * 16 + i]; // expect: uninitialized-private
    out[GID] = sums[0] * sums[3];
}

kernel void member_left_out(global const float *in, global Tally *out) {
    Tally tally;
    tally.sum = in[GID];
    tally.count++; // expect: uninitialized-private
    out[GID] = tally;
}

bool find(global const int *keys, int key, int *at) {
    for (int i = 0; i < 4; i++)
        if (keys[i] == key) { *at = i; return true; }
    return false;
}

kernel void result_of_a_failed_search(global const int *keys, global int *out) {
    int at;
    find(keys, GID, &at);
    out[GID] = at; // expect: uninitialized-private
}

kernel void in_a_rare_branch(global const uint *in, global uint *out) {
    uint hash;
    if (in[GID] * 2654435761u == 12345)
        out[GID] = hash ^ in[GID]; // expect: uninitialized-private
}

kernel void lane_left_out(global const float4 *in, global float *out) {
    float4 weights;
    weights.xyz = in[GID].xyz;
    out[GID] = dot(weights, in[GID]); // expect: uninitialized-private
}
