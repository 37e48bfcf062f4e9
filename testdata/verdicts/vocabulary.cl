// flags: -cl-std=CL2.0
#define SYNC work_group_barrier(CLK_LOCAL_MEM_FENCE)

typedef struct {
    global float *cells;
    int id;
} View;

typedef struct {
    int width, height;
} Extent;

void set_cell(const View *view, float value) {
    view->cells[view->id] = value;
}

kernel void through_a_struct(global float *cells) { // expect-verdict: safe
    const View view = {cells, get_global_id(0)};
    set_cell(&view, 1.0f);
}

kernel void sizes_in_a_struct(global float *cells, Extent by_value, constant Extent *in_memory) { // expect-verdict: safe
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (any(at >= (int2)(by_value.width, by_value.height)) || in_memory->width != by_value.width)
        return;
    cells[at.y * in_memory->width + at.x] += 1.0f;
}

kernel void own_lanes(local int4 *quads) { // expect-verdict: safe
    const int t = get_local_id(0);
    switch (t % 4) {
    case 0:
        quads[t / 4].x = t;
        break;
    case 1:
        quads[t / 4].y = t;
        break;
    case 2:
        quads[t / 4].zw = t;
    }
}

kernel void leaves_by_goto(global int *out, int n) { // expect-verdict: safe
    if (get_global_id(0) >= n)
        goto done;
    out[get_global_id(0)] = n;
done:
    SYNC;
}

kernel void agrees_on_a_reduction(global int *out, local int *row) { // expect-verdict: safe
    int left = out[get_global_id(0)];
    while (work_group_reduce_add(left) > 0) {
        row[get_local_id(0)] = left--;
        SYNC;
    }
}

kernel void agrees_on_a_flag(global int *out) { // expect-verdict: safe
    local int busy;
    do {
        SYNC;
        if (get_local_id(0) == 0)
            busy = 0;
        SYNC;
        if (out[get_global_id(0)]-- > 0)
            busy = 1;
        SYNC;
    } while (busy);
}

// clcheck: local-size=64
kernel void strides_that_come_out_even(global int *out, local int *row) { // expect-verdict: safe
    for (int i = get_local_id(0); i < 256; i += 64) {
        row[get_local_id(0)] = i;
        SYNC;
    }
}

kernel void copies_in_and_out(global float *data, local float *row) { // expect-verdict: safe
    const size_t n = get_local_size(0);
    event_t done = async_work_group_copy(row, data + get_group_id(0) * n, n, 0);
    wait_group_events(1, &done);
    row[get_local_id(0)] *= 2;
    SYNC;
    done = async_work_group_copy(data + get_group_id(0) * n, row, n, 0);
    wait_group_events(1, &done);
}

kernel void counts_with_c11_atomics(global atomic_int *total, global int *out) { // expect-verdict: safe
    out[atomic_fetch_add_explicit(total, 1, memory_order_relaxed, memory_scope_device)] = get_global_id(0);
}

kernel void updates_an_image(read_write image2d_t image) { // expect-verdict: safe
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(image, at, 2 * read_imagef(image, at));
}

kernel void one_of_two_buffers(global int *a, global int *b, int flip) { // expect-verdict: safe
    global int *from = flip ? a : b, *to = flip ? b : a;
    to[get_global_id(0)] = from[get_global_id(0) + 1];
}
