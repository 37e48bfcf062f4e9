// clcheck: std=CL2.0

kernel void swap_pairs(read_write image1d_t line) {
    int x = get_local_id(0);
    float4 pixel = read_imagef(line, x ^ 1);
    work_group_barrier(CLK_GLOBAL_MEM_FENCE); // expect: fence-mismatch
    write_imagef(line, x, pixel);
}
