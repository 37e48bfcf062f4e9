#define LID get_local_id(0)
#define GID get_global_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

typedef struct { float value; int index; } Best;

kernel void stops_a_round_early(global const int *in, global int *out, local int *part) {
    part[LID] = in[GID];
    for (int s = get_local_size(0) / 2; s > 0; s >>= 1) {
        SYNC;
        if (LID < s) part[LID] += part[LID + s];
    }
    if (LID == 0) out[get_group_id(0)] = part[0];
}

// clcheck: local-size=128
kernel void unrolled_for_a_smaller_group(global const float *in, global float *out, local float *part) {
    float sum = in[GID];
    part[LID] = sum; SYNC;
    if (LID < 64) part[LID] = sum = sum + part[LID + 64]; SYNC;
    if (LID < 16) part[LID] = sum = sum + part[LID + 16] + part[LID + 32] + part[LID + 48]; SYNC;
    if (LID == 0) {
        for (int i = 1; i < 16; i++) sum += part[i];
        out[get_group_id(0)] = sum / get_local_size(0);
    }
}

// clcheck: local-size=32
kernel void argmax_of_structs(global const float *in, global int *out, local Best *best) {
    best[LID] = (Best){in[GID], GID};
    for (int s = get_local_size(0) / 2; s > 0; s /= 2) {
        SYNC;
        if (LID < s) {
            const Best mine = best[LID], other = best[LID + s];
            if (other.value > mine.value || (other.value == mine.value && other.index < mine.index))
                best[LID] = other;
        }
    }
    if (LID == 0) out[get_group_id(0)] = best[0].index;
}

// clcheck: local-size=16
kernel void argmin_in_two_arrays(global const float *in, global int *out, local float *value, local int *index) {
    value[LID] = in[GID];
    index[LID] = GID;
    for (int s = get_local_size(0) / 2; s > 0; s /= 2) {
        SYNC;
        if (LID < s && value[LID + s] < value[LID]) {
            value[LID] = value[LID + s];
            index[LID] = index[LID + s];
        }
    }
    if (LID == 0) out[get_group_id(0)] = index[0];
}

// clcheck: local-size=12
kernel void middle_slot_twice(global const int *in, global int *out, local int *part) {
    part[LID] = in[GID];
    for (int left = get_local_size(0); left > 1; left = (left + 1) / 2) {
        SYNC;
        const int other = LID < left / 2 ? part[left - 1 - LID] : 0;
        SYNC;
        part[LID] += other;
    }
    if (LID == 0) out[get_group_id(0)] = part[0];
}

// clcheck: local-size=32
kernel void softmax(global float *data, local float *part) {
    const float x = data[GID];
    part[LID] = x;
    for (int s = get_local_size(0) / 2; s > 0; s /= 2) {
        SYNC;
        if (LID < s) part[LID] = fmax(part[LID], part[LID + s]);
    }
    SYNC;
    data[GID] = exp(x - part[0]);
}

// clcheck: local-size=8,4
kernel void row_sums(global const float4 *in, global float4 *out) {
    local float4 part[4][8];
    const int y = get_local_id(1);
    part[y][LID] = in[get_global_id(1) * get_global_size(0) + GID];
    for (int s = get_local_size(0) / 2; s > 0; s /= 2) {
        SYNC;
        if (LID < s) part[y][LID] += part[y][LID + s];
    }
    if (LID == 0) out[get_global_id(1) * get_num_groups(0) + get_group_id(0)] = part[y][0];
}

// clcheck: local-size=48
kernel void interleaved_product(global const float *in, global float *out, local float *part) {
    part[LID] = in[GID];
    for (int s = 1; s < get_local_size(0); s *= 2) {
        SYNC;
        if (LID % (2 * s) == 0 && LID + s < get_local_size(0)) part[LID] *= part[LID + s];
    }
    if (LID == 0) out[get_group_id(0)] = part[0];
}

// clcheck: local-size=64
kernel void only_the_live_slots(global const int *in, int n, global int *out, local int *part) {
    part[LID] = in[min((int)GID, n - 1)];
    for (int s = 32; s > 0; s /= 2) {
        SYNC;
        if (LID < s && GID + s < n) part[LID] += part[LID + s];
    }
    if (LID == 0) out[get_group_id(0)] = part[0];
}

// clcheck: local-size=16
kernel void binomial_tree(global const float *in, global float *out, local float *price) {
    price[LID] = in[GID];
    for (int steps = 15; steps > 0; steps--) {
        SYNC;
        const float next = LID < steps ? 0.4f * price[LID] + 0.6f * price[LID + 1] : 0;
        SYNC;
        price[LID] = next;
    }
    if (LID == 0) out[get_group_id(0)] = price[0];
}

// clcheck: local-size=32
kernel void segmented_sum(global const int *in, global const int *rows, global int *out, local int *part) {
    part[LID] = in[GID];
    for (int s = 1; s < 32; s *= 2) {
        SYNC;
        int sum = part[LID];
        if (LID >= s && rows[GID] == rows[GID - s]) sum += part[LID - s];
        SYNC;
        part[LID] = sum;
    }
    if (LID == 31) out[get_group_id(0)] = part[31];
}

// clcheck: local-size=32
kernel void offset_of_the_last(global const int *in, global int *out, local int *part) {
    part[LID] = in[GID];
    for (int s = 1; s < 32; s *= 2) {
        SYNC;
        const int before = LID >= s ? part[LID - s] : 0;
        SYNC;
        part[LID] += before;
    }
    SYNC;
    out[GID] = LID ? part[LID - 1] : 0;
}
