// What the C++ and CUDA peers of primitives.go share: the inputs, as that file describes them.
#pragma once

#include "algorithms.hpp"

struct Problem {
	size_t length, parameter;
	bool is_skewed;
};

// PRIMITIVE(name) { ... } defines a workload: a function of the Problem p that returns a Workload.
#define PRIMITIVE(name)                                                                               \
	Workload prepare_##name(Problem p);                                                               \
	WORKLOAD(primitive_##name) {                                                                      \
		return start(is_supported() ? prepare_##name({size_t(arg[0]), size_t(arg[1]), arg[2] != 0}) : Workload{}); \
	}                                                                                             \
	Workload prepare_##name(Problem p)

template <class T, class Make> std::vector<T> make_from_pattern(size_t length, Make make_element) {
	const uint32_t *words = pattern(length);
	std::vector<T> data(length);
	for (size_t i = 0; i < length; i++) data[i] = make_element(i, words[i]);
	return data;
}

inline std::vector<uint32_t> make_words(size_t length) {
	return make_from_pattern<uint32_t>(length, [](size_t, uint32_t word) { return word; });
}

template <class T> std::vector<T> make_bins(Problem p) {
	return make_from_pattern<T>(p.length, [=](size_t, uint32_t word) {
		return p.is_skewed && (word >> 20) % 10 ? p.parameter / 2 : word % uint32_t(p.parameter);
	});
}

inline std::vector<uint32_t> make_runs(Problem p) {
	return make_from_pattern<uint32_t>(p.length, [=](size_t i, uint32_t) { return p.is_skewed ? 0 : i / p.parameter; });
}

inline std::vector<uint32_t> make_offsets(Problem p) {
	const size_t count = p.length / p.parameter;
	return make_from_pattern<uint32_t>(count + 1, [=](size_t i, uint32_t) { return p.is_skewed ? p.length * (i > count / 2) : i * p.parameter; });
}

inline std::vector<float> make_fractions(size_t length) {
	return make_from_pattern<float>(length, [](size_t, uint32_t word) { return float(word >> 8) / (1 << 24); });
}

inline std::vector<uint32_t> make_ascending(size_t length, int interval_bits) {
	return make_from_pattern<uint32_t>(length, [=](size_t i, uint32_t word) { return i << interval_bits | word >> (32 - interval_bits); });
}

// Each half is one input.
inline std::vector<uint32_t> make_merge_inputs(size_t length) {
	auto data = make_ascending(length, 5);
	for (size_t i = length / 2; i < length; i++) data[i] -= length / 2 << 5;
	return data;
}

template <class T> uint32_t checksum_of(const std::vector<T> &data) {
	return checksum(reinterpret_cast<const uint32_t *>(data.data()), data.size() * sizeof(T) / 4);
}
