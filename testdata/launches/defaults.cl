// What a kernel with no host is taken to mean, and the directives that say otherwise.
// clcheck: std=CL2.0

kernel void rows_from_local_id(global float *a, int w, int h) { // expect-verdict: faulty
    for (int y = get_local_id(1); y < h; y += get_global_size(1))
        if (get_global_id(0) < w)
            a[y * w + get_global_id(0)] += get_local_id(0); // expect: data-race
}

kernel void stride_from_local_id(global float *a, int n) { // expect-verdict: faulty
    for (int i = get_local_id(0); i < n; i += get_num_groups(0) * get_local_size(0))
        a[i] += 1; // expect: data-race
}

kernel void one_group_strides(global float *a, int n) { // expect-verdict: safe
    for (int i = get_local_id(0); i < n; i += get_local_size(0))
        a[i] += 1;
}

kernel void leader_keeps_maximum(global const int *in, global int *best) { // expect-verdict: faulty
    int most = work_group_reduce_max(in[get_global_id(0)]);
    if (get_local_id(0) == 0)
        *best = max(*best, most); // expect: data-race
}

// clcheck: assume get_num_groups(0) == 1
kernel void leader_of_one_group(global const int *in, global int *best) { // expect-verdict: safe
    int most = work_group_reduce_max(in[get_global_id(0)]);
    if (get_local_id(0) == 0)
        *best = max(*best, most);
}

kernel void any_offset(global float *a) { // expect-verdict: safe
    a[get_global_id(0) - get_global_offset(0)] += 1;
}

kernel void offset_unstated(global float *a) { // expect-verdict: conditional
    a[get_global_id(0)] = 2 * a[get_global_id(0) - get_global_offset(0)];
}

// clcheck: assume get_global_offset(0) == 0
kernel void offset_zero(global float *a) { // expect-verdict: safe
    a[get_global_id(0)] = 2 * a[get_global_id(0) - get_global_offset(0)];
}

// clcheck: assume get_global_offset(0) >= get_global_size(0)
kernel void offset_far(global float *a) { // expect-verdict: safe
    a[get_global_id(0)] = 2 * a[get_global_id(0) - get_global_offset(0)];
}

// clcheck: assume get_global_offset(0) == 1
kernel void offset_one(global float *a) { // expect-verdict: faulty
    a[get_global_id(0)] = 2 * a[get_global_id(0) - get_global_offset(0)]; // expect: data-race
}

// clcheck: local-size=4x4 global-size=16x16 global-offset=0,3
kernel void offset_rows(global float *a) { // expect-verdict: faulty
    a[get_global_id(1) * 16 + get_global_id(0)] = a[get_global_linear_id()] + 1; // expect: data-race
}

// clcheck: global-size=0x10*n global-offset=16*n
kernel void offset_from_argument(global float *a, int n) { // expect-verdict: safe
    a[get_global_id(0)] = 2 * a[get_global_id(0) - 16 * n];
}

kernel void expects_short_groups(global float *a) { // expect-verdict: conditional
    a[get_group_id(0) * get_local_size(0) + get_local_id(0)] += get_enqueued_local_size(0);
}

// clcheck: assume get_global_size(0) % get_local_size(0) == 0
kernel void whole_groups(global float *a) { // expect-verdict: safe
    a[get_group_id(0) * get_local_size(0) + get_local_id(0)] += get_enqueued_local_size(0);
}
