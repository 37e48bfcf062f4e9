// flags: --select double-literal
kernel void scale(global float *data, global double *wide, int n) {
    const size_t i = get_global_id(0);
    float x = data[i] * 0.5; // expect: double-literal
    x -= 1.0 / n; // expect: double-literal
    x = x > 0 ? x : -1.0; // expect: double-literal
    x += M_PI * x; // expect: double-literal
    const float rounded_once = 0.1;
    wide[i] = wide[i] * 0.5 + x;
    data[i] = x * rounded_once;
}
