// What the workloads of the CUB peer share.
#pragma once

#include <cub/cub.cuh>
#include <memory>

#include "algorithms.hpp"

inline void check(cudaError_t status) {
	if (status != cudaSuccess) die("CUDA: %s", cudaGetErrorString(status));
}

// Whether the suite's device is one of CUDA's.
inline bool found;
inline bool is_supported() { return found; }

template <class T> using Array = std::shared_ptr<T>;

template <class T> void copy(T *dst, const T *src, size_t n) {
	check(cudaMemcpy(dst, src, n * sizeof(T), cudaMemcpyDefault));
}

template <class T> Array<T> empty(size_t n) {
	T *memory;
	check(cudaMalloc(&memory, n * sizeof(T)));
	return Array<T>(memory, cudaFree);
}

template <class T> Array<T> on_device(const T *data, size_t n) {
	auto array = empty<T>(n);
	copy(array.get(), data, n);
	return array;
}

template <class T> std::vector<T> download(const Array<T> &array, size_t n) {
	std::vector<T> data(n);
	copy(data.data(), array.get(), n);
	return data;
}

template <class T> uint32_t sum_of(const Array<T> &array, size_t n) { return element_sum(download(array, n)); }

// Turns a call of CUB's, which starts with the storage and its size, into a step.
template <class Call> std::function<void()> with_storage(Call call) {
	size_t bytes = 0;
	check(call(nullptr, bytes));
	return [=, storage = empty<char>(bytes + 1)]() mutable { check(call(storage.get(), bytes)); };
}

struct Odd {
	template <class T> __device__ bool operator()(T x) const { return x & 1; }
};
