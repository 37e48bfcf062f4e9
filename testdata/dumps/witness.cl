// The launch of a finding names `gap` alone. Its whole witness has `fill` and the labels too.
// clcheck: local-size=2 global-size=2
kernel void tally(global const uchar *label, global int *count, int gap, short fill) {
    count[(label[get_global_id(0)] & 1) * gap] += fill;
}
