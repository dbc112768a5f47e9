// What the C++ and CUDA peers of algorithms.go share.
#pragma once

#include <functional>
#include <vector>

#include "protocol.h"

// As in algorithms_data.go.
template <class T> const T *elements(size_t n) {
	return reinterpret_cast<const T *>(pattern((n * sizeof(T) + 3) / 4));
}

template <class T> uint32_t element_sum(const std::vector<T> &data) {
	uint32_t sum = 0;
	for (size_t i = 0; i < data.size(); i++)
		sum += (uint32_t(data[i]) + uint32_t(uint64_t(data[i]) >> 32)) * uint32_t(2 * i + 1);
	return sum;
}

// A trial made of closures, which own what the workload has made.
struct Workload {
	std::function<void()> step;
	std::function<uint32_t()> sum;
	std::function<void()> before;
};

inline Workload current;

// start makes a workload the current one. Each step is timed until its result is ready.
inline trial start(Workload workload) {
	current = std::move(workload);
	trial t = {};
	t.step = [](long) {
		current.step();
		peer_finish();
	};
	if (current.before) t.before = [] { current.before(); };
	if (current.sum) t.sum = [] { return current.sum(); };
	return t;
}

// TYPED_WORKLOAD(f) makes a workload of f<T>(length). Its numbers are the length, and the bits of T.
#define TYPED_WORKLOAD(f) \
	WORKLOAD(algorithm_##f) { return start(arg[1] == 8 ? f<uint8_t>(arg[0]) : arg[1] == 32 ? f<uint32_t>(arg[0]) : f<uint64_t>(arg[0])); }
