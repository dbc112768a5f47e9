#pragma once

#ifdef USE_WIDE_COUNT
#include "wide.h"
#else
typedef int count_t;
#endif

#if !defined(__OPENCL_VERSION__) || __OPENCL_VERSION__ < 120
#error OpenCL 1.2 is required
#endif

typedef float real;
typedef enum { BACKWARD = -1, FORWARD = 1 } direction;

union word { uint bits; float value; };

/*
 * A point of mass.
 */
typedef struct particle_tag {
	uchar flags;
	float3 position; // in metres
	// In kilograms.
	real mass;
} particle;

struct cluster {
	bool is_active;
	particle members[2];
	short grid[2][ROW_LENGTH];
	struct { char low; long high; } bounds;
	union word word;
	union { int integer; float fraction; };
	direction heading;
#ifdef EXTRA_FIELD
	char extra;
#endif
};

typedef struct __attribute__((packed)) { char tag; int length; char pad[3]; float4 color; } packed_header;

typedef struct Node { global struct Node* next; int value; } Node;
