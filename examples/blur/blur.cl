// blur is one pass of a separable Gaussian filter along direction; sigma is in pixels.
// The sampler's addressing mode defines the pixels outside the image.
//
// src has premultiplied alpha, so that transparent pixels contribute no color. With
// is_last_pass, dst has straight alpha, as PNG requires.
kernel void blur(write_only image2d_t dst, read_only image2d_t src, sampler_t sampler, float sigma, int2 direction, int is_last_pass)
{
	int2 position = (int2)(get_global_id(0), get_global_id(1));
	float4 sum = read_imagef(src, sampler, position);
	float weight_sum = 1;
	for (int i = 1; i <= 3 * sigma; i++) {
		float weight = exp(-0.5f * i * i / (sigma * sigma));
		sum += weight * (read_imagef(src, sampler, position - i * direction) + read_imagef(src, sampler, position + i * direction));
		weight_sum += 2 * weight;
	}
	float4 pixel = sum / weight_sum;
	if (is_last_pass) pixel = pixel.w > 0 ? (float4)(pixel.xyz / pixel.w, pixel.w) : (float4)(0);
	write_imagef(dst, position, pixel);
}
