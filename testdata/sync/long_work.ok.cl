// A slice omits values and loops. What it cannot see must not become a finding.

// Every work-item stores the same.
kernel void same_state_everywhere(global uint *result, uint seed)
{
    uint state = seed;
    for (int i = 0; i < 50000; i++)
        state = state * 1664525u + 1013904223u;
    result[get_global_id(0) * get_global_id(0) % 2] = state;
}

// The loop never ends, so the update is never reached.
kernel void never_gets_there(global uint *total)
{
    uint state = get_global_id(0);
    for (uchar i = 0; i < 300 + state % 2; i++)
        state += 2;
    *total += state;
}

// The loop decides who stores, and it is one work-item.
kernel void one_survivor(global uint *survivors)
{
    uint state = get_global_id(0);
    for (int i = 0; i < 50000; i++)
        state = rotate(state, 1u);
    if (state == 0)
        *survivors += 1;
}

void shift(int *place)
{
    for (int i = 0; i < 50000; i++)
        *place += get_global_id(0) * (i == 777);
}

// The address comes through a pointer to a private variable.
kernel void place_from_a_helper(global float *out)
{
    int place = 0;
    shift(&place);
    out[place] += 1.0f;
}

// The counter is read after its loop.
kernel void place_from_a_counter(global float *out)
{
    int i;
    for (i = 0; i < 50000 + (int)get_global_id(0); i++)
        ;
    out[i] += 1.0f;
}

// The place passes through a tile, which a few work-items alone would not fill.
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void place_from_a_neighbour(global float *out)
{
    local int places[64];
    int l = get_local_id(0);
    float x = l;
    for (int i = 0; i < 1000000; i++)
        x = x * 0.5f + 1.0f;
    places[l] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[places[(l + 7) % 64]] += x;
}

// It is meant for groups of 64, and a few of their work-items would not fill the tile.
kernel void large_groups_after_the_work(global float *out, local float *line)
{
    int l = get_local_id(0), size = get_local_size(0);
    float x = l;
    for (int i = 0; i < 1000000; i++)
        x = x * 0.5f + 1.0f;
    line[l] = x;
    if (size > 32)
        barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = line[size - 1 - l];
}
