// A small program to build. SALT and STRUCT are defined before it.

#ifndef PARTICLE_H
#define PARTICLE_H
typedef struct {
	float4 position, velocity;
	float mass, charge;
	int neighbors[2];
} Particle;
#endif

#if STRUCT
typedef struct {
	uint one;
} Amount;
#define VALUE(amount) amount.one
#define Particles Particle
#else
#define Amount uint
#define VALUE(amount) amount
#define Particles float4
#endif

kernel void count(global uint *count, Amount amount) {
	// The salt must reach the compiled code, or a driver's cache could match it.
	*count += get_global_id(0) ? SALT : VALUE(amount);
}

kernel void move(global Particles *particles) {
	global Particle *p = (global Particle *)particles + get_global_id(0);
	p->position += p->velocity;
}
