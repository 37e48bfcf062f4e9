#define TILE 4
typedef struct { char tag; float2 at; int marks[2]; } Body;
constant float weights[] = {0.25f, 0.5f, 0.25f};

kernel void k(global const int *in, global float *out, global Body *bodies,
              local int *tile, int n, float scale, uchar4 tint) {
    local int total;
    int own[TILE], i = get_global_id(0), lid = get_local_id(0);
    event_t copy = async_work_group_copy(tile, in, TILE, 0);
    own[lid] = tile[lid + 1] + tint.x;
    wait_group_events(1, &copy);
    if (i < n) barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&total, own[0]);
    out[i / 2] = bodies[i].at.y * scale * weights[lid] + total;
}
