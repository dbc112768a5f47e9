// The unsigned types matter: SPIR-V has no signs, so a driver reports them as int.
kernel void affine(global uint* x, float by, uint plus) {
    size_t i = get_global_id(0);
    x[i] = (uint)(x[i] * by) + plus;
}
