// Each kernel runs in groups of 32. With FAULT defined, each line that ends in a comment
// is part of a race that must be reported with that text.
#ifdef FAULT
#define SYNCHRONIZE() barrier(CLK_GLOBAL_MEM_FENCE)
#define VALUE get_local_id(0)
#define NEIGHBOR 1
#else
#define SYNCHRONIZE() barrier(CLK_LOCAL_MEM_FENCE)
#define VALUE 7
#define NEIGHBOR 0
#endif

void synchronize(void) { SYNCHRONIZE(); }

kernel void missing_barriers(global int *out, local int *scratch) {
  local int values[32], flag, counter;
  uint id = get_local_id(0);
  values[id] = id; // race on local variable values
  synchronize();
  int sum = values[31 - id]; // race on local variable values

  scratch[id] = sum;
  if (id == 0) counter = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum += scratch[(id + 1) % 32]; // race on local argument scratch
  SYNCHRONIZE();
  scratch[id] = 0; // race on local argument scratch

  flag = VALUE; // race on local variable flag
  atomic_inc(&counter); // race on local variable counter
  SYNCHRONIZE();
  sum += counter; // race on local variable counter
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = sum + flag;
}

kernel void small_elements(global int *out, local int *scratch) {
  local uchar bytes[33];
  local int2 pairs[33];
  uint id = get_local_id(0);
  bytes[id] = 1; // race on local variable bytes
  bytes[id + NEIGHBOR] += 1; // race on local variable bytes
  local int8 wide;
  wide = (int8)(0, 1, 2, 3, 4, 5, 6, 7);
  ((local int *)&wide)[7] = 7;
  pairs[id].x = 1;
  pairs[id].y = 2; // race on local variable pairs
  barrier(CLK_GLOBAL_MEM_FENCE);
  pairs[id + 1].s0 = 1;
  out[get_global_id(0)] = pairs[id + NEIGHBOR].y; // race on local variable pairs
}

kernel void compare_exchange(global int *out, local int *scratch) {
  if (get_local_id(0) == 0) scratch[0] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int old = scratch[0], seen; (seen = atomic_cmpxchg(scratch, old, old + 2)) != old;) old = seen;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = scratch[0];
}
