static float total(global const float *row) {
    float sum;
    for (int i = 0; i < 4; i++)
        sum += row[i]; // expect: uninitialized-private
    return sum;
}
