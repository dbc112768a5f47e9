kernel void transpose(write_only image2d_t destination, read_only image2d_t source, sampler_t sampler) {
  int2 position = (int2)(get_global_id(0), get_global_id(1));
  write_imageui(destination, position.yx, read_imageui(source, sampler, position));
}
