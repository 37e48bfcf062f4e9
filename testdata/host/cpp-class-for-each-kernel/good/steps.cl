kernel void seed_cells(global ulong *cells, ulong seed)
{
    cells[get_global_id(0)] = seed;
}

kernel void age_cells(global ulong *cells, uint years)
{
    cells[get_global_id(0)] += years;
}
