typedef struct {
    int id;
    union {
        int whole;
        float real;
    };
    struct {
        short low, high;
    };
    int2 pair;
    int rest[2];
} Item;

constant int table[2][3] = {1, 2, 3, {4}};
constant char name[8] = "ab";
constant int unused = 1;

kernel void initialize(global Item *out) {
    Item elided = {1, 2, 3, 4, (int2)(5, 6), 7, 8};
    Item named = {.rest[1] = 2, .real = 1, 3, .id = 9};
    Item copies[2] = {elided, [1].high = 4};
    int sparse[] = {[4] = 1, 2, [0 ... 1] = 3};
    int grid[2][2] = {[1][0] = 5, 6};
    float4 lanes = {1, (float2)(2), 3};
    int scalar = {table[1][0] + name[0]};
    out[0] = (Item){.whole = 1};
    out->high = ((int[]){1, 2})[scalar];
}
