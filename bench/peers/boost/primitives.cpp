// The workloads of primitives.go that Boost.Compute has.
#include "device.hpp"
#include "primitives.hpp"

template <class T> Array<T> upload(const std::vector<T> &data) { return on_device(data.data(), data.size()); }

template <class T> std::function<uint32_t()> checksum_later(Array<T> array) {
	return [=] { return checksum_of(download(array, array->size())); };
}

// The workload of a call that returns the end of its result in dst.
template <class Call> Workload read_count(Array<uint32_t> dst, Call call) {
	auto length = std::make_shared<size_t>();
	return {[=] { *length = call() - dst->begin(); }, [=] { return checksum_of(download(dst, *length)); }};
}

// The workload of a call that changes data in place.
template <class T, class Call> Workload modify(const std::vector<T> &data, Call call) {
	auto initial = upload(data), array = empty<T>(data.size());
	return {[=] { call(array->begin(), array->end()); }, checksum_later(array), [=] { copy(array, initial); }};
}

static const auto sort_range = [](auto first, auto last) { bc::sort(first, last, queue); };

PRIMITIVE(sort_bins) { return modify(make_bins<uint32_t>(p), sort_range); }
PRIMITIVE(sort_wide_bins) { return modify(make_bins<uint64_t>(p), sort_range); }
PRIMITIVE(sort_fractions) { return modify(make_fractions(p.length), sort_range); }

PRIMITIVE(sort_func) {
	return modify(make_words(p.length), [](auto first, auto last) { bc::stable_sort(first, last, _1 < _2, queue); });
}

PRIMITIVE(partition) {
	return modify(make_words(p.length), [](auto first, auto last) { bc::stable_partition(first, last, (_1 & 1) != 0, queue); });
}

PRIMITIVE(argmax) {
	auto src = upload(make_words(p.length));
	auto index = std::make_shared<uint32_t>();
	return {[=] { *index = bc::max_element(src->begin(), src->end(), queue) - src->begin(); }, [=] { return *index; }};
}

PRIMITIVE(reduce_by_key) {
	auto keys = upload(make_runs(p)), values = upload(make_words(p.length));
	auto dst_keys = empty<uint32_t>(p.length), dst = empty<uint32_t>(p.length);
	return read_count(dst, [=] { return bc::reduce_by_key(keys->begin(), keys->end(), values->begin(), dst_keys->begin(), dst->begin(), queue).second; });
}

PRIMITIVE(unique) {
	auto src = upload(make_runs(p)), dst = empty<uint32_t>(p.length);
	return read_count(dst, [=] { return bc::unique_copy(src->begin(), src->end(), dst->begin(), queue); });
}

PRIMITIVE(merge) {
	const auto inputs = make_merge_inputs(p.length);
	auto first = on_device(inputs.data(), p.length / 2), second = on_device(inputs.data() + p.length / 2, p.length / 2);
	auto dst = empty<uint32_t>(p.length);
	return {[=] { bc::merge(first->begin(), first->end(), second->begin(), second->end(), dst->begin(), queue); }, checksum_later(dst)};
}

PRIMITIVE(gather) {
	auto src = upload(make_words(p.length)), indexes = upload(make_bins<uint32_t>({p.length, p.length, false})), dst = empty<uint32_t>(p.length);
	return {[=] { bc::gather(indexes->begin(), indexes->end(), src->begin(), dst->begin(), queue); }, checksum_later(dst)};
}
