// Constructs whose meaning a rewrite could change. All accesses are valid.
#pragma OPENCL FP_CONTRACT ON
#define UNROLL_COUNT 2
#define SWAP(a, b) ({ __typeof__(a) *first = &(a); __auto_type saved = *first; *first = (b); (b) = saved; })
#undef mix
static int mix(int a, int b) { return a - b; }

typedef struct node { struct node *next; int value; union { int bits; float number; }; } node;
typedef struct __attribute__((packed)) { char tag; int value; } packed_pair;
typedef int2 __attribute__((aligned(4))) unaligned_int2;
typedef struct { int items[2]; } pair;
typedef struct { global const int *end; } range;
enum { LENGTH = sizeof(((pair *)0)->items) / sizeof(int) };

constant int primes[] = {2, 3, 5, 7};
constant int *constant third_prime = &primes[2];

kernel void store_marker(global int *out);
int next_number(int *counter) { return ++*counter; }
pair make_pair(void) { return (pair){{1, 2}}; }
__attribute__((pure)) int get_first(global const int *array) { return *array; }
__attribute__((overloadable)) int measure(global const int *p) { return p ? p[1] : -1; }
__attribute__((overloadable)) int measure(float x) { return 2; }
global const int *find(global const int *p, int value) {
  for (int i = 0; i < 4; i++) if (p[i] == value) return p + i;
  return 0;
}
void redirect(global const int **p, global const int *target) { *p = target; }

kernel void language(global int *out, global const int *in, global float *numbers, global uchar *bytes) {
  int n = 0, counter = 0, own[8] = {0};
  own[next_number(&counter)] = next_number(&counter);
  own[3] += (own[3] = 5, 1);
  out[n++] = own[1] * 100 + own[2] * 10 + own[3];
  numbers[0] += numbers[1] * numbers[2];
  out[n++] = as_int(numbers[0]);
  out[n++] = clz(bytes[0]) + sizeof(bytes[0] += 1) + (bytes[1] = 511) + bytes[2]++ + --bytes[3];

  SWAP(own[1], own[2]);
  node last = {0, 4}, head = {&last, 3};
  for (node *p = &head; p; p = p->next) p->bits = own[1] += p->value;
  out[n++] = last.bits + make_pair().items[LENGTH - 1] + *third_prime + "ab" "c"[2] + mix(9, 4);

  global const int *p = in, *q = in + 4, *one_based = in - 1, *none = NULL;
  redirect(&p, out);
  range whole = {q};
  out[n++] = p[0] + one_based[1] + whole.end[-1] + *(global const int *)((size_t)in + 4) + (q - in);
  out[n - 1] += *((global const char *)0 + (size_t)in);
  out[n++] = get_first(in) + measure(find(in, 2)) + measure(find(in, 99)) + measure(none) + measure(1.0f) + (counter ? in : p)[3];
  out[n++] = ((global packed_pair *)bytes)[1].value + ((global const unaligned_int2 *)(in + 1))[0].y;

  global float4 *vectors = (global float4 *)numbers;
  vectors[1].wx = vectors->lo.yx;
  vectors[1][counter]++;
  float4 v = (float4)(numbers[4], vectors[1].s12, 1), whole_part;
  v[counter] += fract(v, &whole_part).x + ((float4)numbers[7]).y;
  out[n++] = as_int(v.x + v.z + whole_part.w);

#pragma unroll UNROLL_COUNT
  for (int i = 0; i < 2; i++) switch (in[i]) {
    case LENGTH: if (in[0]) out[n] += 1; else goto done;
    default: do out[n] <<= 1; while (!++out[n]);
  }
done:
  store_marker(out + ++n);
}

kernel void store_marker(global int *out) { *out = 42; }
