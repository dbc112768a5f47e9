// Every buffer and array has 16 elements. With an excess of 0 each access is to the last of
// them. With any other, each line that ends in a comment must be reported with that text.
#include "bounds.h"

typedef struct { int first; float4 vector; int last; } record;
typedef struct { global int *data; } view;
typedef global int *global_pointer;

constant int table[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};

global int *advance(global int *pointer, long count) { return pointer + count; }

void store_private(int array[], long index) {
  array[index] = 1; // write out of bounds of private variable own
}

int load_local(local int *array, long index) {
  return array[index]; // read out of bounds of local variable shared
}

kernel void pointers(global int *out, global const int *in, global record *records, long excess) {
  long i = 15 + excess;
  int sum = in[i]; // read out of bounds of argument in, buffer
  sum += load_element(in, i);
  out[i] = 1;      // write out of bounds of argument out, buffer
  out[-excess]++;  // write out of bounds of argument out, buffer
  --*(out + i);    // write out of bounds of argument out, buffer
  i[out] += 2;     // write out of bounds of argument out, buffer
  *advance(out, i) *= 3; // write out of bounds of argument out, buffer
  global_pointer moved = out + i, chosen = 0;
  *moved++ += 1; // write out of bounds of argument out, buffer
  chosen = sum < 0 ? 0 : moved;
  chosen[-1] += 1; // write out of bounds of argument out, buffer
  view stored = {out};
  stored.data[i] += 1; // write out of bounds of argument out, buffer
  (records + i)->last = 7;     // write out of bounds of argument records, buffer
  records[i].vector.yz = 2.0f; // write out of bounds of argument records, buffer
  (records[i].vector[1]) += 1; // write out of bounds of argument records, buffer
  record copy = records[i];    // read out of bounds of argument records, buffer
  sum += ((global const char *)in)[4 * i + 3]; // read out of bounds of argument in, buffer
  global int *unused = &out[i + 1000];
  out[1] = sum + copy.last + copy.vector.y + sizeof(out[i + 1000]);
}

kernel void spaces(global int *out, constant int *in, local int *scratch, long excess) {
  local int shared[4][4];
  int own[16] = {0};
  struct { int items[16]; } wrapped = {{0}};
  long i = 15 + excess;
  int sum = in[i]; // read out of bounds of argument in, buffer
  sum += table[i]; // read out of bounds of constant variable table
  scratch[i] = 2;  // write out of bounds of local argument scratch
  shared[3][i - 12] = 3; // write out of bounds of local variable shared
  sum += load_local(shared[0], i);
  store_private(own, i);
  sum += own[i]; // read out of bounds of private variable own
  wrapped.items[i] = 4; // write out of bounds of private variable wrapped
  out[0] = sum + wrapped.items[15];
}

kernel void built_ins(global int *out, global const int *in, local int *scratch, long excess) {
  long i = 15 + excess;
  int4 loaded = vload4(3, in + excess); // read out of bounds of argument in, buffer
  vstore3(loaded.xyz, 4 + excess, out + 1); // write out of bounds of argument out, buffer
  float last = vload_half(2 * i + 1, (global const half *)in); // read out of bounds of argument in, buffer
  vstore_half2_rte((float2)(last), i, (global half *)out); // write out of bounds of argument out, buffer
  atomic_add(out + i, 1); // atomic access out of bounds of argument out, buffer
  frexp(8.0f, out + i);   // write out of bounds of argument out, buffer
  event_t events[3];
  events[0] = async_work_group_copy(scratch, in + excess, 16, 0); // read out of bounds of argument in, buffer
  wait_group_events(1, events);
  events[1] = async_work_group_copy(scratch + i, in, 1, 0); // write out of bounds of local argument scratch
  events[2] = async_work_group_strided_copy(out, scratch, 2, i, 0); // write out of bounds of argument out, buffer
  wait_group_events(2, events + 1);
}
