// Swizzles and `for` parts that can be read only from clang's printed text.
#define REVERSED(v) v.wzyx
#define LANE(v, n) v.s##n
#define PICK(v, lanes) v.lanes
#define FOREVER for (;;)
#define WHILE(c) for (; c;)
#define FROM(start) for (start;;)
#define STEPPING(step) for (;; step)
#define g z
#define TILE 8

typedef struct {
    float x;
    float4 lo;
} Pair;

kernel __attribute__((reqd_work_group_size(TILE * 2, TILE / 2, 1))) void hidden(global float4 *p, Pair pair) {
    float4 v = REVERSED(p[0]);
    v = REVERSED((v + v));
    v = REVERSED(((float4)(1, 2, 3, 4)));
    LANE(v, 1) = pair.x + LANE(pair.lo, 2) + p->w;
    PICK(v, hi) = PICK(REVERSED(v), even);
    v.x = v.g;
    int i = 0;
    FOREVER break;
    WHILE(i < 4) i++;
    FROM(i = 1) break;
    STEPPING(i--) break;
#pragma unroll TILE
    for (int j = 0; j < TILE;)
        j += 2;
}
