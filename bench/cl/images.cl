kernel void resample(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	write_imageui(out, at, read_imageui(in, sampler, at));
}
