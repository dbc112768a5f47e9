// The comparisons, conversions, min, max and clamp of a user's expression.
// expression.go replaces each with a macro of this file.
//
// The compiler selects by type, so operands of one type cost what C's operator costs.
// It checks the unselected alternative too, which must be valid for vectors as well.
//
// A macro whose name ends in _OF takes variables. The others take expressions, which
// they evaluate once, after the integer promotions.

#define STATIC_IF __builtin_choose_expr
#define HAS_TYPE(x, type) __builtin_types_compatible_p(__typeof__(x), type)
#define IS_SIGNED(x) (HAS_TYPE(x, int) || HAS_TYPE(x, long))
#define IS_UNSIGNED(x) (HAS_TYPE(x, uint) || HAS_TYPE(x, ulong))
#ifdef cl_khr_fp64
#define IS_FLOATING(x) (HAS_TYPE(x, float) || HAS_TYPE(x, double))
#else
#define IS_FLOATING(x) HAS_TYPE(x, float)
#endif

#define BIND(variable, value) const __auto_type variable = +(value)

// C converts a negative operand to the other's unsigned type. It is less than any such value.
#define IS_WRAPPED(x, other) (char)(STATIC_IF(IS_SIGNED(x) && IS_UNSIGNED(x + other), x, 0) < 0)
#define COMPARE_OF(x, op, y)                                                                \
  STATIC_IF(IS_UNSIGNED(x + y),                                                             \
            IS_WRAPPED(x, y) ? (char)(0 op 1) : IS_WRAPPED(y, x) ? (char)(1 op 0) : x op y, \
            x op y)
#define COMPARE(x, op, y) ({ BIND(x_, x); BIND(y_, y); COMPARE_OF(x_, op, y_); })

// The range of an integer type, as a ulong and a long.
#define HIGHEST(type) (~0UL >> (64 - 8 * sizeof(type) + ((type)-1 < 0)))
#define LOWEST(type) ((type)-1 < 0 ? -(long)HIGHEST(type) - 1 : 0)

// Converts a float to an integer type. As a float, HIGHEST is exact or rounds up, so only
// values in range reach the cast.
#define SATURATE_OF(type, x) \
  (type)(x >= HIGHEST(type) ? (type)HIGHEST(type) : x > LOWEST(type) ? (type)x : x == x ? (type)LOWEST(type) : (type)0)
#define CAST_OF(type, x) STATIC_IF(IS_FLOATING(x) && !IS_FLOATING((type)0), SATURATE_OF(type, x), (type)x)
#define CAST(type, x) ({ BIND(x_, x); CAST_OF(type, x_); })

// As in Go, NaN propagates and -0 is below +0. Compilers keep a test of the sign bit more reliably
// than the sign of a sum of zeros.
#define HAS_SIGN_BIT(x) (char)(as_int((float)STATIC_IF(IS_FLOATING(x), x, 0)) < 0)
#define SELECT_OF(type, x, y, lesser, greater) \
  (COMPARE_OF(lesser, <, greater) || y != y || (x == y && HAS_SIGN_BIT(lesser)) ? (type)y : (type)x)

// C's common type holds the maximum of integers. It does not hold the minimum if it is
// unsigned and an operand is negative, which a literal is not; a long does.
#define MINIMUM_TYPE(x, x_is_literal, y, y_is_literal)                                                         \
  __typeof__(STATIC_IF(IS_UNSIGNED(x + y) && (IS_SIGNED(x) && !x_is_literal || IS_SIGNED(y) && !y_is_literal), \
                       0L, x + y))
#define MINIMUM_OF(x, x_is_literal, y, y_is_literal) \
  SELECT_OF(MINIMUM_TYPE(x, x_is_literal, y, y_is_literal), x, y, y, x)
#define MAXIMUM_OF(x, y) SELECT_OF(__typeof__(x + y), x, y, x, y)

#define EXACT_min(x, x_is_literal, y, y_is_literal) \
  ({ BIND(x_, x); BIND(y_, y); MINIMUM_OF(x_, x_is_literal, y_, y_is_literal); })
#define EXACT_max(x, x_is_literal, y, y_is_literal) ({ BIND(x_, x); BIND(y_, y); MAXIMUM_OF(x_, y_); })

// As with the built-in function, an x that is NaN becomes low.
#define EXACT_clamp(x, x_is_literal, low, low_is_literal, high, high_is_literal) ({ \
  BIND(x_, x); BIND(low_, low); BIND(high_, high);                                  \
  BIND(raised_, x_ != x_ ? (__typeof__(x_ + low_))low_ : MAXIMUM_OF(x_, low_));     \
  MINIMUM_OF(raised_, 0, high_, high_is_literal);                                   \
})

// With a float among its arguments, min, max or clamp rounds an integer argument. Where its
// value is the result, and T is more precise, a second form of the call has its arguments
// converted to T first. That selects the same argument, because the conversion is monotonic.
// Integers saturate too. Mesa 22 would miscompile their comparison with T's limits as longs.
#define CONVERT_ARGUMENT(x) ({                                                                                \
  BIND(x_, x); BIND(cast_, CAST_OF(T, x_));                                                                   \
  (T)(T_FLOAT || IS_FLOATING(x_) || COMPARE_OF(cast_, ==, x_) ? cast_ : x_ < 0 ? (T)T_LOWEST : (T)T_HIGHEST); \
})

// An integer T has no NaN, so the first form of a value tells whether it is one.
#define REPLACE_NAN(x, converted_x, replacement) ({ BIND(x_, x); x_ != x_ ? (T)replacement : (T)converted_x; })

#define SELECTION_RESULT(call, converted_call) ({                                      \
  typedef __typeof__(call) call_type;                                                  \
  STATIC_IF(IS_FLOATING((call_type)0) && !HAS_TYPE((call_type)0, T) && sizeof(T) >= 4, \
            STATIC_IF(T_FLOAT, converted_call, REPLACE_NAN(call, converted_call, 0)),  \
            CAST(T, call));                                                            \
})
