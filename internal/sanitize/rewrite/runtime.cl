// The checks that instrumented code calls. layout.go defines the constants, and
// CCL_THREAD: the ID, within the work-group, of the work-item or sub-group that executes in program order.

#define CCL_INLINE static inline __attribute__((always_inline))
#define CCL_OUTLINE static __attribute__((noinline))

// The buffer or variable that a pointer was derived from.
typedef struct {
  ulong base, size;  // in bytes
  uint info;         // flags and ID
  uint tracking;     // index of its footprint or shadow in the scratch buffer
  uint element_size;
} ccl_object;

// One work-item's state. Every function gets a pointer to it.
typedef struct {
  global uint *scratch;
  uint work_item;      // linear global ID; 64 bits would cost GPUs occupancy
  uint stamp;          // epoch and CCL_THREAD; 0 once the epochs are exhausted
  ccl_object returned; // the origin of the pointer that a function has just returned
#ifdef CCL_TABLE_LENGTH
  ccl_object table[CCL_TABLE_LENGTH]; // the kernel's pointer parameters and local variables
#endif
} ccl_work_item;

// Addresses are comparable only in one address space, so a program that converts pointers
// to the generic one has all its addresses taken there.
#define CCL_ADDRESS_in_private(pointer) ((ulong)(const volatile void *)(pointer))
#define CCL_ADDRESS_in_constant(pointer) ((ulong)(pointer))
#ifdef CCL_GENERIC_POINTERS
#define CCL_ADDRESS_in_global CCL_ADDRESS_in_private
#else
#define CCL_ADDRESS_in_global CCL_ADDRESS_in_constant
#endif
#define CCL_ADDRESS_in_local CCL_ADDRESS_in_global

#define CCL_UNCHECKED ((ccl_object){0, ULONG_MAX - 1, 0, 0, 0})
#define CCL_NULL ((ccl_object){0, 0, CCL_NULL_ID << CCL_ID_SHIFT, 0, 0})
#define CCL_VARIABLE(space, id, name, element) \
  ((ccl_object){CCL_ADDRESS_##space(&name), sizeof name, (id) << CCL_ID_SHIFT, 0, sizeof element})

// bounds has the size, and the tracking index above the flags.
#define CCL_ARGUMENT(space, flags, id, name, bounds) \
  ((ccl_object){CCL_ADDRESS_##space(name), bounds.x, (uint)bounds.y | flags | (id) << CCL_ID_SHIFT, (uint)(bounds.y >> 32), 0})

// An epoch is the interval between two barriers. A stamp has the epoch in its high bits and CCL_THREAD in its low bits.
#define CCL_THREAD_BITS 13
#define CCL_THREAD_MASK ((1u << CCL_THREAD_BITS) - 1)

// launch has the extents of the global IDs in x and y, the index of the first shadow in z,
// and the words that each shadow may use in w.
CCL_INLINE ccl_work_item ccl_begin(global uint *scratch, ulong4 launch) {
  ccl_work_item state = {scratch};
  state.work_item = get_global_id(0) + launch.x * (get_global_id(1) + launch.y * get_global_id(2));
  state.stamp = 1u << CCL_THREAD_BITS | ((uint)(CCL_THREAD) & CCL_THREAD_MASK);
  return state;
}

CCL_INLINE void ccl_advance_epoch(ccl_work_item *state, uint fence_flags) {
  uint next = state->stamp + (1u << CCL_THREAD_BITS);
  if (fence_flags & CLK_LOCAL_MEM_FENCE) state->stamp = state->stamp == 0 || next < state->stamp ? 0 : next;
}

// A group that is part of a sample checks this many epochs, and then one in this many.
// Its phase is in the low bits of the shadow's index, which is a multiple of this.
#define CCL_EPOCH_PERIOD CCL_SHADOW_WORDS

// Assigns a local object its shadow in this work-group. If the shadows of all groups do not fit,
// the last group and one of every 2^shift get one.
CCL_INLINE ccl_object ccl_assign_shadow(ccl_object object, uint index, ulong4 launch) {
  uint words = ((uint)object.size / CCL_LOCAL_UNIT + 1) * CCL_SHADOW_WORDS, slot_count = (uint)launch.w / words;
  uint group = get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));
  uint last = get_num_groups(0) * get_num_groups(1) * get_num_groups(2) - 1;
  uint shift = last < slot_count ? 0 : min(clz(slot_count) - clz(last) + 2, 31u), mask = (1u << shift) - 1;
  uint slot = group == last ? slot_count - 1 : group >> shift;
  bool is_sampled = slot_count > 0 && (group == last || (slot < slot_count - 1 && (group & mask) == (slot & mask)));
  object.info |= CCL_IN_LOCAL | (is_sampled ? CCL_TRACKED : 0) | (shift ? CCL_SAMPLED : 0);
  object.tracking = (uint)launch.z + index * (uint)launch.w + slot * words + slot % CCL_EPOCH_PERIOD;
  return object;
}

#ifdef CCL_TABLE_LENGTH
#define CCL_REGISTER(index, object) ccl_state->table[index] = object

// Returns the origin of a pointer that was loaded from memory or cast from an integer:
// the object that contains it or ends at it, unless different objects do.
CCL_INLINE ccl_object ccl_find_object(const ccl_work_item *state, uint space_flag, ulong address) {
  ccl_object found = CCL_UNCHECKED;
  bool is_ambiguous = false;
#pragma unroll
  for (uint i = 0; i < CCL_TABLE_LENGTH; i++) {
    ccl_object object = state->table[i];
    if ((object.info & space_flag) && address - object.base <= object.size) {
      is_ambiguous |= found.info != 0 && (found.base != object.base || found.size != object.size);
      found = object;
    }
  }
  return is_ambiguous ? CCL_UNCHECKED : found;
}

#define CCL_LOOK_UP(origin, space, space_flag, pointer) ({                                                    \
  __auto_type ccl_pointer = pointer;                                                                          \
  origin = ccl_pointer ? ccl_find_object(ccl_state, space_flag, CCL_ADDRESS_##space(ccl_pointer)) : CCL_NULL; \
  ccl_pointer; })
#else
#define CCL_REGISTER(index, object)
#endif

// Evaluates pointer, and then sets its origin.
#define CCL_BIND(origin, pointer, source) ({ __auto_type ccl_pointer = pointer; origin = source; ccl_pointer; })

// Counts a fault, and logs it if no lower work-item has had one. The fields are those of Record.
CCL_INLINE void ccl_report(global uint *scratch, uint is_race, uint access, uint info, uint element_size,
                           uint other_access, ulong bytes, uint work_item, ulong offset, ulong size) {
  uint index = 2 * (access >> CCL_SITE_SHIFT) + is_race, priority = ~min(work_item, UINT_MAX - 1);
  volatile global uint *counter = scratch + index * CCL_COUNTER_WORDS;
  if (atomic_inc(counter) == UINT_MAX) atomic_inc(counter + 1);
  if (counter[2] >= priority) return;
  uint previous = atomic_max(counter + 2, priority);
  if (previous >= priority || (previous != 0 && scratch[CCL_LOG_LENGTH_OFFSET] > CCL_LOG_CAPACITY / 4 * 3)) return;
  uint position = atomic_inc(scratch + CCL_LOG_LENGTH_OFFSET);
  if (position >= CCL_LOG_CAPACITY) return;
  global uint *record = scratch + CCL_LOG_OFFSET + position * CCL_RECORD_WORDS;
  vstore4((uint4)(index, access, info, element_size), 0, record);
  vstore4((uint4)(other_access, (uint)min(bytes, (ulong)UINT_MAX), work_item, 0), 1, record);
  vstore2(as_uint2(offset), 4, record);
  vstore2(as_uint2(size), 5, record);
}

// A set is two words that keep the greatest stamp and the greatest with its low bits inverted.
// That determines whether the epoch has any member other than a given one, and needs no retry loop.
CCL_INLINE bool ccl_has_other_member(uint2 set, uint stamp) {
  return (set.x ^ stamp) - 1 < CCL_THREAD_MASK || (set.y ^ stamp ^ CCL_THREAD_MASK) - 1 < CCL_THREAD_MASK;
}

// Adds stamp to the set at address, which had the given value. It reports false if that could
// change no answer, since the set had stamp or two other members.
CCL_INLINE bool ccl_add_member(global uint *address, uint2 set, uint stamp) {
  uint greatest = set.x, least = set.y ^ CCL_THREAD_MASK;
  if (((greatest ^ stamp) | (least ^ stamp)) <= CCL_THREAD_MASK && (greatest != least || greatest == stamp)) return false;
  atomic_max(address, stamp);
  atomic_max(address + 1, stamp ^ CCL_THREAD_MASK);
  return true;
}

// Records an access to a unit of local memory, and returns the access that it races with, or 0.
// A shadow has the sets of readers, writers and hashes of written values, and the last
// read and write. Atomics are writes of one value. Each of two concurrent accesses
// records itself before it looks for the other, so at least one finds the race. A write whose
// value is unknown may equal any other.
CCL_INLINE uint ccl_track_local(global uint *words, uint stamp, uint access, bool has_value, uint value) {
#define CCL_READERS s01
#define CCL_WRITERS s23
#define CCL_VALUES s45
  uint value_stamp = (stamp & ~CCL_THREAD_MASK) | (access & CCL_ATOMIC ? 1 : value * 0x9E3779B1u >> (32 - CCL_THREAD_BITS));
  bool reads = (access & (CCL_READS | CCL_ATOMIC)) == CCL_READS, writes = access & CCL_WRITES, has_changed = false;
  uint8 shadow = *(global uint8 *)words;
  if (reads) {
    if (shadow.s6 != access) words[6] = access;
    has_changed = ccl_add_member(words, shadow.CCL_READERS, stamp);
  }
  if (writes) {
    if (shadow.s7 != access) words[7] = access;
    if (has_value) has_changed |= ccl_add_member(words + 4, shadow.CCL_VALUES, value_stamp);
    has_changed |= ccl_add_member(words + 2, shadow.CCL_WRITERS, stamp);
  }
  for (int pass = 0; pass < 2; pass++) {
    if (ccl_has_other_member(shadow.CCL_WRITERS, stamp) && (reads || (has_value && ccl_has_other_member(shadow.CCL_VALUES, value_stamp))))
      return max(shadow.s7, 1u);
    if (writes && ccl_has_other_member(shadow.CCL_READERS, stamp)) return max(shadow.s6, 1u);
    if (pass == 1 || !has_changed) break;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    shadow = *(volatile global uint8 *)words;
  }
  return 0;
}

// The functions below are the slow path of an access to each address space. They report an
// invalid access and return false, or track a valid one. window has the start and the length of
// the vector components that are accessed, or is 0 for all bytes. The arguments are scalars,
// so that no call site needs stack memory. The compiler removes those that a function ignores.
#define CCL_SLOW_PATH(name) CCL_OUTLINE bool name(global uint *scratch, uint work_item, uint stamp, uint access, uint window, \
  ulong offset, ulong bytes, ulong size, uint info, uint tracking, uint element_size, ulong2 value)

#define CCL_RETURN_IF_INVALID                                                                \
  if (bytes == 0) return true;                                                               \
  if (bytes > size || offset > size - bytes || (info & access & (CCL_READS | CCL_WRITES))) { \
    ccl_report(scratch, 0, access, info, element_size, 0, bytes, work_item, offset, size);   \
    return false;                                                                            \
  }                                                                                          \
  if (window) offset += window >> 8, bytes = window & 255

CCL_SLOW_PATH(ccl_check_in_local) {
  CCL_RETURN_IF_INVALID;
  uint epoch = stamp >> CCL_THREAD_BITS, phase = tracking % CCL_EPOCH_PERIOD, other = 0, i = 0;
  if (epoch == 0 || (offset | bytes) % CCL_LOCAL_UNIT) return true;
  if ((info & CCL_SAMPLED) && epoch > CCL_EPOCH_PERIOD && epoch % CCL_EPOCH_PERIOD != phase) return true;
#pragma unroll 1
  do {
    uint unit = (i & 8 ? value.y : value.x) >> (i % 8 * 8) & (UINT_MAX >> (32 - 8 * CCL_LOCAL_UNIT));
    global uint *shadow = scratch + (tracking - phase + ((uint)offset + i) / CCL_LOCAL_UNIT * CCL_SHADOW_WORDS);
    uint conflict = ccl_track_local(shadow, stamp, access, (access & (CCL_ATOMIC | CCL_HAS_VALUE)) && i < sizeof value, unit);
    other = other ? other : conflict;
  } while ((i += CCL_LOCAL_UNIT) < (uint)bytes);
  if (other) ccl_report(scratch, 1, access, info, element_size, other, bytes, work_item, offset, size);
  return true;
}

// A footprint is three bitmaps, for reads, writes and atomics. An update counts as a write.
// Each block of 32 words is transposed, so that neighboring work-items update different words.
CCL_SLOW_PATH(ccl_check_in_global) {
  CCL_RETURN_IF_INVALID;
  if ((offset | bytes) % CCL_GLOBAL_UNIT) return true;
  uint bitmap = access & CCL_ATOMIC ? 2 : access & CCL_WRITES ? 1 : 0, start = tracking + bitmap * ((uint)(size / CCL_GLOBAL_UNIT / 1024) + 1) * 32;
  uint unit = offset / CCL_GLOBAL_UNIT, end = unit + (uint)(bytes / CCL_GLOBAL_UNIT);
#pragma unroll 1
  do {
    global uint *word = scratch + (start + unit / 1024 * 32 + unit % 32);
    uint bit = 1u << unit / 32 % 32;
    if (!(*word & bit)) atomic_or(word, bit);
  } while (++unit < end);
  return true;
}

#define ccl_check_in_constant ccl_check_in_global

CCL_SLOW_PATH(ccl_check_in_private) {
#ifdef CCL_GENERIC_POINTERS
#define CCL_FORWARD(name) name(scratch, work_item, stamp, access, window, offset, bytes, size, info, tracking, element_size, value)
  return info & CCL_IN_LOCAL ? CCL_FORWARD(ccl_check_in_local) : CCL_FORWARD(ccl_check_in_global);
#else
  CCL_RETURN_IF_INVALID;
  return true;
#endif
}

// Whether an access is valid. All but one comparison is invariant in most loops.
#define CCL_CHECK(space, origin, access, window, pointer, bytes, value) ({                                                  \
  ccl_object ccl_bounds = origin;                                                                                           \
  ulong ccl_offset = CCL_ADDRESS_##space(pointer) - ccl_bounds.base, ccl_bytes = bytes;                                     \
  bool ccl_is_slow = (ccl_bounds.info & (access) & (CCL_READS | CCL_WRITES | CCL_TRACKED)) | (ccl_bounds.size < ccl_bytes); \
  __builtin_expect(ccl_offset < (ccl_is_slow ? 0 : ccl_bounds.size - ccl_bytes + 1), 1) ||                                  \
      ccl_check_##space(ccl_state->scratch, ccl_state->work_item, ccl_state->stamp, access, window, ccl_offset,             \
                        ccl_bytes, ccl_bounds.size, ccl_bounds.info, ccl_bounds.tracking, ccl_bounds.element_size, value); })

// The type of an expression's value, without qualifiers or an address space.
#define CCL_TYPE(expression) __typeof__(((void)0, expression))

// What a write passes as its value: the first 16 bytes, or nothing.
#define CCL_BITS(value) ({ union { ulong2 bits; CCL_TYPE(value) typed; } ccl_union = {(ulong2)(0)}; ccl_union.typed = value; ccl_union.bits; })
#define CCL_OPAQUE(value) (ulong2)(0)

// The value of expression, or zero without evaluating it.
#define CCL_IF_VALID(is_valid, expression) ({                                               \
  struct ccl_holder { CCL_TYPE(expression) member; };                                       \
  CCL_TYPE(expression) ccl_result = is_valid ? expression : ((struct ccl_holder){}).member; \
  ccl_result; })

// The lvalue at ccl_address, whose pointer type may claim more alignment than it has.
#define CCL_ALIGNED (*ccl_address)
#define CCL_UNALIGNED (*({ typedef __typeof__(*ccl_address) __attribute__((aligned(1))) ccl_unaligned; (ccl_unaligned *)ccl_address; }))

// In the accesses below, target is one of those two, and components selects from a vector or is empty.
#define CCL_CHECK_ADDRESS(space, origin, access, window, value) \
  CCL_CHECK(space, origin, access, window, ccl_address, sizeof *ccl_address, value)

#define CCL_LOAD(space, origin, access, window, target, lvalue, components) ({ \
  __auto_type ccl_address = &lvalue;                                           \
  CCL_IF_VALID(CCL_CHECK_ADDRESS(space, origin, access, window, CCL_OPAQUE()), target components); })

// The operator is applied to a private copy in the position of the lvalue. That keeps the
// order of evaluation, the conversions and the contraction of floating-point operations.
#define CCL_STORE(space, origin, access, window, get_bits, target, lvalue, components, operation) ({        \
  __typeof__(&lvalue) ccl_address;                                                                          \
  CCL_TYPE(target components) ccl_value;                                                                    \
  *({ ccl_address = &lvalue; &ccl_value; }) operation;                                                      \
  if (CCL_CHECK_ADDRESS(space, origin, access, window, get_bits(ccl_value))) target components = ccl_value; \
  ccl_value; })

#define CCL_UPDATE(space, origin, access, window, prefix_operator, target, lvalue, components, operation) ({ \
  __typeof__(&lvalue) ccl_address;                                                                           \
  CCL_TYPE(target components) ccl_value;                                                                     \
  bool ccl_is_valid;                                                                                         \
  CCL_TYPE(ccl_value) ccl_updated = prefix_operator(*({                                                      \
    ccl_address = &lvalue;                                                                                   \
    ccl_is_valid = CCL_CHECK_ADDRESS(space, origin, access, window, CCL_OPAQUE());                           \
    ccl_value = CCL_IF_VALID(ccl_is_valid, target components);                                               \
    &ccl_value; })) operation;                                                                               \
  if (ccl_is_valid) target components = ccl_value;                                                           \
  ccl_updated; })
