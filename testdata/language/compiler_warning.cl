kernel void inside(global int *data, int limit) {
    const int x = data[get_global_id(0)];
    data[get_global_id(0)] = 0 < x < limit; // expect: compiler-warning
}
