typedef struct {
    ulong width;
} Shape;

kernel void clear(global float *data, Shape shape) {
    if (get_global_id(0) < shape.width)
        data[get_global_id(0)] = 0.0f;
}
