// A `.npy` file, and its items as other types.
#include "runner/data/npy.h"
#include "tests/fuzz/fuzz.h"

void fuzz_one(Arena *arena, const uint8_t *bytes, size_t size) {
    const char *problem = NULL;
    const NpyArray *array = npy_load(arena, fuzz_file(arena, "data.npy", bytes, size), size, &problem);
    ASSERT_EXPLAINED(array, problem);
    g_assert(!array || array->size <= size);
    const Type *types[] = {type_int(1, false), type_int(8, true), type_float(2), type_float(8)};
    for (uint64_t i = 0; array && array->type && i < array->count; i++) {
        uint8_t item[sizeof(double)];
        npy_convert(array, i, types[i % G_N_ELEMENTS(types)], item);
    }
}
