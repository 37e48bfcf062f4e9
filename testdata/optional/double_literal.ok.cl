// flags: --select double-literal
kernel void scale(global float *data, global double *wide, int n) {
    const size_t i = get_global_id(0);
    float x = data[i] * 0.5f;
    x -= 1.0f / n;
    x = x > 0 ? x : -1.0f;
    x += M_PI_F * x;
    const float rounded_once = 0.1;
    wide[i] = wide[i] * 0.5 + x;
    data[i] = x * rounded_once;
}
