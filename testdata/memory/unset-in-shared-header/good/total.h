static float total(global const float *row) {
    float sum = 0;
    for (int i = 0; i < 4; i++)
        sum += row[i];
    return sum;
}
