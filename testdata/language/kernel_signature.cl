typedef struct {
    size_t width;
} Shape;

kernel void clear(global float *data, Shape shape) { // expect: kernel-signature
    if (get_global_id(0) < shape.width)
        data[get_global_id(0)] = 0.0f;
}
