// Reports the driver's predefined macros. CCL_ANSWERS is one string with a line for each
// query: empty if it is undefined, and otherwise its value in parentheses. Each kernel
// carries one byte of it in its required work-group size, which cannot be 0. None is run, but
// compilers of AMD and of Mesa for Intel GPUs reject a size that the device does not support.

#define CCL_QUOTE(text) #text
#define CCL_EXPAND_AND_QUOTE(text) CCL_QUOTE(text)

#define CCL_BYTE(i) (1 + ((i) < sizeof(CCL_ANSWERS) ? CCL_ANSWERS[(i) % sizeof(CCL_ANSWERS)] & 255 : 0))

// An enumerator accepts the subscript of a string as a constant; an attribute does not.
#define CCL_REPORT(n) \
    enum { ccl_byte##n = CCL_BYTE(n) }; \
    __kernel __attribute__((reqd_work_group_size(ccl_byte##n, 1, 1))) void ccl_macros_##n(void) {}
