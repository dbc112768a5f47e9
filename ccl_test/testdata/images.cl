// The kernels of the tests of images and samplers.

// Each read_… kernel copies an image to a buffer, row by row.
#define X (int)get_global_id(0)
#define Y (int)get_global_id(1)
#define Z (int)get_global_id(2)
#define READ(name, type, at)                                                     \
    kernel void name(read_only type in, global uchar4* out)                      \
    {                                                                            \
        out[X + get_global_size(0) * (Y + get_global_size(1) * Z)] =             \
            convert_uchar4(read_imageui(in, at));                                \
    }

READ(read_1D, image1d_t, X)
READ(read_1D_buffer, image1d_buffer_t, X)
READ(read_2D, image2d_t, (int2)(X, Y))
READ(read_1D_array, image1d_array_t, (int2)(X, Y))
READ(read_3D, image3d_t, (int4)(X, Y, Z, 0))
READ(read_2D_array, image2d_array_t, (int4)(X, Y, Z, 0))

kernel void transpose(read_only image2d_t in, sampler_t sampler, write_only image2d_t out)
{
    write_imagef(out, (int2)(Y, X), read_imagef(in, sampler, (int2)(X, Y)));
}

// Replaces each x by the red channel sampled at x, in the middle of the only row.
kernel void sample(read_only image2d_t in, sampler_t sampler, global float* x)
{
    x[X] = read_imagef(in, sampler, (float2)(x[X], 0.5f)).x;
}
