// The workloads of algorithms.go, in Boost.Compute.
#include "device.hpp"

void peer_open(const char *platform, const char *name) {
	for (const bc::device &device : bc::system::devices()) {
		if (boost::trim_copy(device.platform().name()) == platform && boost::trim_copy(device.name()) == name) {
			queue = bc::command_queue(bc::context(device), device);
			return;
		}
	}
	die("%s has no device called %s", platform, name);
}

void peer_finish(void) { queue.finish(); }
void peer_end(void) { current = {}; }

template <class T> Workload reduce(size_t n) {
	auto src = on_device(elements<T>(n), n);
	auto sum = std::make_shared<std::vector<T>>(1);
	return {[=] { bc::reduce(src->begin(), src->end(), sum->data(), queue); }, [=] { return element_sum(*sum); }};
}

template <class T> Workload scan(size_t n) {
	auto src = on_device(elements<T>(n), n), dst = empty<T>(n);
	return {[=] { bc::inclusive_scan(src->begin(), src->end(), dst->begin(), queue); }, [=] { return sum_of(dst, n); }};
}

template <class T> Workload filter(size_t n) {
	auto src = on_device(elements<T>(n), n), dst = empty<T>(n);
	auto kept = std::make_shared<size_t>();
	return {[=] { *kept = bc::copy_if(src->begin(), src->end(), dst->begin(), (_1 & 1) != 0, queue) - dst->begin(); },
		[=] { return sum_of(dst, *kept); }};
}

template <class T> Workload sort(size_t n) {
	auto unsorted = on_device(elements<T>(n), n), keys = empty<T>(n);
	return {[=] { bc::sort(keys->begin(), keys->end(), queue); }, [=] { return sum_of(keys, n); },
		[=] { copy(keys, unsorted); }};
}

TYPED_WORKLOAD(reduce)
TYPED_WORKLOAD(scan)
TYPED_WORKLOAD(filter)
TYPED_WORKLOAD(sort)

WORKLOAD(algorithm_sort_by_key) {
	const size_t n = arg[0];
	const uint32_t *words = pattern(2 * n);
	auto first_keys = on_device(words, n), first_values = on_device(words + n, n);
	auto keys = empty<uint32_t>(n), values = empty<uint32_t>(n);
	return start({[=] { bc::stable_sort_by_key(keys->begin(), keys->end(), values->begin(), queue); },
		      [=] { return sum_of(keys, n) + sum_of(values, n); },
		      [=] { copy(keys, first_keys), copy(values, first_values); }});
}

WORKLOAD(algorithm_map) {
	const size_t n = arg[0];
	const uint32_t *words = pattern(2 * n);
	auto a = on_device(words, n), b = on_device(words + n, n), dst = empty<uint32_t>(n);
	return start({[=] { bc::transform(a->begin(), a->end(), b->begin(), dst->begin(), _1 * _2 + 7, queue); },
		      [=] { return sum_of(dst, n); }});
}
