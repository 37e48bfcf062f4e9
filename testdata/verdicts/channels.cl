// A channel touches no memory of the kernel's, and gives any value.
#pragma OPENCL EXTENSION cl_intel_channels : enable
typedef struct {
    int place;
    float weight;
} Sample;
channel int numbers[2] __attribute__((depth(8)));
channel Sample samples;

kernel void forward(global float *out) { // expect-verdict: safe
    bool is_valid;
    const int count = read_channel_nb_intel(numbers[0], &is_valid);
    const Sample sample = read_channel_intel(samples);
    if (is_valid && write_channel_nb_intel(samples, sample))
        write_channel_intel(numbers[1], count);
    out[get_global_id(0)] = sample.weight;
}

kernel void scatter(global float *out) { // expect-verdict: unknown
    const Sample sample = read_channel_intel(samples);
    out[sample.place] = sample.weight + get_global_id(0);
}

kernel void overruns_after_a_struct(global float *out) {
    float window[4];
    for (int i = 0; i <= 4; i++)
        window[i] = read_channel_intel(samples).weight; // expect: out-of-bounds
    out[0] = window[0];
}
