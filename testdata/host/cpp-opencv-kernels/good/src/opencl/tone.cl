kernel void tone(global const uchar *src, int src_step, int src_offset,
                 global uchar *dst, int dst_step, int dst_offset, int rows, int cols, T gain)
{
}

kernel void count(global const uchar *src, local int *bins, int total)
{
}

kernel void stack(global uchar *cube, int slice_step, int step, int offset, int level)
{
}
