// One step of an N-body simulation under gravity. A body is its position in `xyz` and its mass in `w`.
//
// Every work-item reads every body, so the moved bodies go to a second buffer. Only its own work-item touches
// a velocity, so those change in place; `old` gives their values before the launch. An `ensure` may use the
// file's macros.

// Keeps the pull between close bodies finite, and makes a body's pull on itself zero.
#define SOFTENING 0.25f
#define SQUARE(v) ((v) * (v))
#define RANGE2(a, b) (SQUARE(b.x - a.x) + SQUARE(b.y - a.y) + SQUARE(b.z - a.z) + SOFTENING)
#define PULL(a, b) ((b.xyz - a.xyz) * b.w / (RANGE2(a, b) * sqrt(RANGE2(a, b))))

// clcheck: global-size=n
// clcheck: assume n > 0
// clcheck: arg bodies = random(1, 9)[n]
// clcheck: arg velocity = random[n]
// clcheck: arg moved = zeros[n]
// clcheck: arg dt = 0.125f
// clcheck: ensure velocity[i].xyz == old(velocity)[i].xyz + dt * sum(j < n: PULL(bodies[i], bodies[j]))
// clcheck: ensure moved[i].xyz == bodies[i].xyz + dt * velocity[i].xyz
// clcheck: ensure moved[i].w == bodies[i].w
kernel void nbody_step(global const float4 *bodies, global float4 *velocity, global float4 *moved, int n,
                       float dt) {
    const int i = get_global_id(0);
    if (i >= n)
        return;

    const float4 self = bodies[i];
    float3 acceleration = 0;
    for (int j = 0; j < n; j++)
        acceleration += PULL(self, bodies[j]);

    velocity[i].xyz += dt * acceleration;
    moved[i] = (float4)(self.xyz + dt * velocity[i].xyz, self.w);
}
