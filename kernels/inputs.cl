// Reading the inputs of an expression. The host has defined:
//   evaluate(a, b, ..., i)  the expression, as a function
//   INPUTS(ARRAY, VALUE, SCALAR)  a list of ARRAY(name, type, pack_type), of VALUE(name, type)
//                           for a Go value, and of SCALAR(name, type) for one in global memory
//
// A kernel ends its parameters with INPUT_PARAMETERS and starts with OPEN_INPUTS. Then
// VALUE is the value of the expression at the current index in the tile, and
// INPUT(a) the element of one array. The variable `length` is the tile's length.

#define ARRAY_PARAMETER(name, type, pack_type) \
  , global const type *input_##name, ulong input_##name##_offset
#define VALUE_PARAMETER(name, type) , type value_##name
#define SCALAR_PARAMETER(name, type) ARRAY_PARAMETER(name, type, type)
#define INPUT_PARAMETERS INPUTS(ARRAY_PARAMETER, VALUE_PARAMETER, SCALAR_PARAMETER)

#define SKIP_INPUT(name, type)
#define SEEK_ARRAY(name) input_##name += input_##name##_offset + get_tile_start();
#define OPEN_SCALAR(name, type) const type value_##name = input_##name[input_##name##_offset];
#define OPEN_INPUTS INPUTS(OPEN_ARRAY, SKIP_INPUT, OPEN_SCALAR)

// Comes after OPEN_INPUTS in a kernel that uses look-back; see carry.cl.
#define PREFETCH_ARRAY(name, type, pack_type) prefetch_tile(input_##name, sizeof(type));
#define PREFETCH_INPUTS INPUTS(PREFETCH_ARRAY, SKIP_INPUT, SKIP_INPUT)

#if SERIAL

// A CPU loads each element when it is used. The index is the variable `index`.
#define OPEN_ARRAY(name, type, pack_type) SEEK_ARRAY(name)
#define INPUT(name) input_##name[index]
#define INDEX index
#define IS_FIRST (get_tile_index() == 0 && index == 0)
#define PREVIOUS_INPUT(name) (index > 0 ? input_##name[index - 1] : input_##name[IS_FIRST ? 0 : -1])

#else

// A GPU starts all its loads at once. The index is the variables `row` and `k`.
#define OPEN_ARRAY(name, type, pack_type)                    \
  SEEK_ARRAY(name)                                       \
  type rows_##name[ROWS][PACK];                          \
  LOAD_TILE(type, pack_type, rows_##name, input_##name, length)
#define INPUT(name) rows_##name[row][k]
#define INDEX min(get_position(row, k), length - 1)
#define IS_FIRST (row == 0 && k == 0 && get_item() == 0 && get_tile_index() == 0)
#define PREVIOUS_INPUT(name) \
  (k > 0 ? rows_##name[row][k > 0 ? k - 1 : 0] : input_##name[(int)min(get_position(row, 0), length) - !IS_FIRST])

#endif

#define ARRAY_ARGUMENT(name, type, pack_type) INPUT(name),
#define VALUE_ARGUMENT(name, type) value_##name,
#define VALUE evaluate(INPUTS(ARRAY_ARGUMENT, VALUE_ARGUMENT, VALUE_ARGUMENT) (long)(get_tile_start() + INDEX))

// PREVIOUS_INPUT(a) is the element before INPUT(a), which may be in the previous tile.
// The array's first element is its own predecessor.
#define IS_RUN_START(name) (IS_FIRST | (INPUT(name) != PREVIOUS_INPUT(name)))
