// What the workloads of the Boost.Compute peer share.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#define BOOST_COMPUTE_MAX_CL_VERSION 102

#include "algorithms.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <boost/compute/algorithm.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>
#include <memory>

namespace bc = boost::compute;
using bc::lambda::_1;
using bc::lambda::_2;

inline bc::command_queue queue;
inline bool is_supported() { return true; }

template <class T> using Array = std::shared_ptr<bc::vector<T>>;

template <class T> Array<T> on_device(const T *data, size_t n) {
	return std::make_shared<bc::vector<T>>(data, data + n, queue);
}

template <class T> Array<T> empty(size_t n) { return std::make_shared<bc::vector<T>>(n, queue.get_context()); }

template <class T> std::vector<T> download(const Array<T> &array, size_t n) {
	std::vector<T> data(n);
	bc::copy_n(array->begin(), n, data.begin(), queue);
	return data;
}

template <class T> uint32_t sum_of(const Array<T> &array, size_t n) { return element_sum(download(array, n)); }

template <class T> void copy(const Array<T> &dst, const Array<T> &src) {
	bc::copy(src->begin(), src->end(), dst->begin(), queue);
}
