// A body is a point mass.
typedef struct {
	float3 position, velocity;
	float mass;
} Body;

// get_midpoint returns the position of b after dt / 2, with its mass in w.
float4 get_midpoint(Body b, float dt) { return (float4)(b.position + b.velocity * (dt / 2), b.mass); }

// advance is one leapfrog step (drift, kick, drift) under gravity with G = 1.
// A work-group loads the bodies into local memory, one tile at a time.
kernel void advance(global Body *next, global const Body *current, local float4 *tile,
                    uint n, float dt, float softening)
{
	uint i = get_global_id(0), local_id = get_local_id(0), local_size = get_local_size(0);
	// Work-items past the end still load tiles and reach every barrier.
	Body body = current[min(i, n - 1)];
	float3 midpoint = get_midpoint(body, dt).xyz, acceleration = 0;

	for (uint first = 0; first < n; first += local_size) {
		tile[local_id] = first + local_id < n ? get_midpoint(current[first + local_id], dt) : (float4)(0);
		barrier(CLK_LOCAL_MEM_FENCE);
		for (uint j = 0; j < local_size; j++) {
			float3 d = tile[j].xyz - midpoint;
			float inverse_distance = rsqrt(dot(d, d) + softening * softening);
			acceleration += d * (tile[j].w * inverse_distance * inverse_distance * inverse_distance);
		}
		barrier(CLK_LOCAL_MEM_FENCE);
	}

	body.velocity += acceleration * dt;
	body.position = midpoint + body.velocity * (dt / 2);
	if (i < n)
		next[i] = body;
}
