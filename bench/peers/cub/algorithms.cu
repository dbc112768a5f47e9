// The workloads of algorithms.go, in CUB. Temporary storage is allocated outside the timed region.
#include <cstring>

#include "device.cuh"

void peer_open(const char *platform, const char *name) {
	if (strcmp(platform, "NVIDIA CUDA")) return;
	int count;
	check(cudaGetDeviceCount(&count));
	for (int device = 0; device < count && !found; device++) {
		cudaDeviceProp properties;
		check(cudaGetDeviceProperties(&properties, device));
		if ((found = !strcmp(properties.name, name))) check(cudaSetDevice(device));
	}
}

void peer_finish(void) {
	if (found) check(cudaDeviceSynchronize());
}

void peer_end(void) { current = {}; }

template <class T> Workload reduce(int n) {
	if (!found) return {};
	auto src = on_device(elements<T>(n), n), result = empty<T>(1);
	auto sum = std::make_shared<std::vector<T>>(1);
	auto run = with_storage([=](void *p, size_t &size) { return cub::DeviceReduce::Sum(p, size, src.get(), result.get(), n); });
	return {[=] { run(), copy(sum->data(), result.get(), 1); }, [=] { return element_sum(*sum); }};
}

template <class T> Workload scan(int n) {
	if (!found) return {};
	auto src = on_device(elements<T>(n), n), dst = empty<T>(n);
	return {with_storage([=](void *p, size_t &size) { return cub::DeviceScan::InclusiveSum(p, size, src.get(), dst.get(), n); }),
		[=] { return sum_of(dst, n); }};
}

template <class T> Workload filter(int n) {
	if (!found) return {};
	auto src = on_device(elements<T>(n), n), dst = empty<T>(n);
	auto result = empty<int>(1), kept = std::make_shared<int>();
	auto run = with_storage([=](void *p, size_t &size) {
		return cub::DeviceSelect::If(p, size, src.get(), dst.get(), result.get(), n, Odd());
	});
	return {[=] { run(), copy(kept.get(), result.get(), 1); }, [=] { return sum_of(dst, *kept); }};
}

template <class T> Workload sort(int n) {
	if (!found) return {};
	auto unsorted = on_device(elements<T>(n), n), keys = empty<T>(n), sorted = empty<T>(n);
	return {with_storage([=](void *p, size_t &size) { return cub::DeviceRadixSort::SortKeys(p, size, keys.get(), sorted.get(), n); }),
		[=] { return sum_of(sorted, n); }, [=] { copy(keys.get(), unsorted.get(), n); }};
}

TYPED_WORKLOAD(reduce)
TYPED_WORKLOAD(scan)
TYPED_WORKLOAD(filter)
TYPED_WORKLOAD(sort)

WORKLOAD(algorithm_sort_by_key) {
	if (!found) return {};
	const int n = arg[0];
	auto unsorted = on_device(pattern(2 * n), 2 * n), pairs = empty<uint32_t>(2 * n);
	auto keys = empty<uint32_t>(n), values = empty<uint32_t>(n);
	auto run = with_storage([=](void *p, size_t &size) {
		return cub::DeviceRadixSort::SortPairs(p, size, pairs.get(), keys.get(), pairs.get() + n, values.get(), n);
	});
	return start({run, [=] { return sum_of(keys, n) + sum_of(values, n); }, [=] { copy(pairs.get(), unsorted.get(), 2 * n); }});
}

struct MultiplyAdd {
	__device__ uint32_t operator()(uint32_t a, uint32_t b) const { return a * b + 7; }
};

WORKLOAD(algorithm_map) {
	if (!found) return {};
	const int n = arg[0];
	const uint32_t *words = pattern(2 * n);
	auto a = on_device(words, n), b = on_device(words + n, n), dst = empty<uint32_t>(n);
	return start({[=] { check(cub::DeviceTransform::Transform(cuda::std::make_tuple(a.get(), b.get()), dst.get(), n, MultiplyAdd())); },
		      [=] { return sum_of(dst, n); }});
}
