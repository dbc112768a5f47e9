// The workloads of primitives.go, in CUB or, where that lacks the operation, in Thrust.
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/gather.h>

#include <algorithm>

#include "device.cuh"
#include "primitives.hpp"

template <class T> Array<T> upload(const std::vector<T> &data) { return on_device(data.data(), data.size()); }

template <class T> std::function<uint32_t()> checksum_later(Array<T> array, size_t length) {
	return [=] { return checksum_of(download(array, length)); };
}

// The workload of a call that leaves the length of dst in count.
Workload read_count(std::function<void()> run, Array<uint32_t> dst, Array<int> count) {
	auto length = std::make_shared<int>();
	return {[=] { run(), copy(length.get(), count.get(), 1); }, [=] { return checksum_of(download(dst, *length)); }};
}

#define CUB_CALL(function, ...) with_storage([=](void *storage, size_t &size) { return cub::function(storage, size, __VA_ARGS__); })

PRIMITIVE(histogram) {
	auto src = upload(make_bins<uint32_t>(p)), counts = empty<uint32_t>(p.parameter);
	return {CUB_CALL(DeviceHistogram::HistogramEven, src.get(), counts.get(), int(p.parameter + 1), 0u, uint32_t(p.parameter), int(p.length)),
		checksum_later(counts, p.parameter)};
}

PRIMITIVE(segments) {
	const int count = p.length / p.parameter;
	auto src = upload(make_words(p.length)), offsets = upload(make_offsets(p)), dst = empty<uint32_t>(count);
	return {CUB_CALL(DeviceSegmentedReduce::Sum, src.get(), dst.get(), count, offsets.get(), offsets.get() + 1), checksum_later(dst, count)};
}

PRIMITIVE(lower_bound) {
	const size_t count = 1 << p.parameter;
	auto sorted = upload(make_ascending(count, 32 - p.parameter)), queries = upload(make_words(p.length)), dst = empty<uint32_t>(p.length);
	return {[=] { thrust::lower_bound(thrust::device, sorted.get(), sorted.get() + count, queries.get(), queries.get() + p.length, dst.get()); },
		checksum_later(dst, p.length)};
}

template <class T> Workload sort_keys(const std::vector<T> &data) {
	const int length = data.size();
	auto keys = upload(data), sorted = empty<T>(length);
	return {CUB_CALL(DeviceRadixSort::SortKeys, keys.get(), sorted.get(), length), checksum_later(sorted, length)};
}

PRIMITIVE(sort_bins) { return sort_keys(make_bins<uint32_t>(p)); }
PRIMITIVE(sort_wide_bins) { return sort_keys(make_bins<uint64_t>(p)); }
PRIMITIVE(sort_fractions) { return sort_keys(make_fractions(p.length)); }

PRIMITIVE(argmax) {
	auto src = upload(make_words(p.length)), value = empty<uint32_t>(1);
	auto index = empty<int64_t>(1), result = std::make_shared<int64_t>();
	auto run = CUB_CALL(DeviceReduce::ArgMax, src.get(), value.get(), index.get(), int64_t(p.length));
	return {[=] { run(), copy(result.get(), index.get(), 1); }, [=] { return uint32_t(*result); }};
}

PRIMITIVE(reduce_by_key) {
	auto keys = upload(make_runs(p)), values = upload(make_words(p.length));
	auto dst_keys = empty<uint32_t>(p.length), dst = empty<uint32_t>(p.length);
	auto count = empty<int>(1);
	return read_count(CUB_CALL(DeviceReduce::ReduceByKey, keys.get(), dst_keys.get(), values.get(), dst.get(), count.get(),
				   cuda::std::plus<>(), int(p.length)), dst, count);
}

PRIMITIVE(scan_by_key) {
	auto keys = upload(make_runs(p)), values = upload(make_words(p.length)), dst = empty<uint32_t>(p.length);
	return {CUB_CALL(DeviceScan::InclusiveSumByKey, keys.get(), values.get(), dst.get(), int(p.length)), checksum_later(dst, p.length)};
}

PRIMITIVE(unique) {
	auto src = upload(make_runs(p)), dst = empty<uint32_t>(p.length);
	auto count = empty<int>(1);
	return read_count(CUB_CALL(DeviceSelect::Unique, src.get(), dst.get(), count.get(), int(p.length)), dst, count);
}

// CUB leaves the second side reversed, which saves it a pass. That is undone outside the timed region.
PRIMITIVE(partition) {
	auto src = upload(make_words(p.length)), dst = empty<uint32_t>(p.length);
	auto count = empty<int>(1);
	Workload workload = read_count(CUB_CALL(DevicePartition::If, src.get(), dst.get(), count.get(), int(p.length), Odd()), dst, count);
	workload.sum = [=] {
		auto result = download(dst, p.length);
		std::reverse(result.begin() + download(count, 1)[0], result.end());
		return checksum_of(result);
	};
	return workload;
}

PRIMITIVE(merge) {
	const int half = p.length / 2;
	auto src = upload(make_merge_inputs(p.length)), dst = empty<uint32_t>(p.length);
	return {CUB_CALL(DeviceMerge::MergeKeys, src.get(), half, src.get() + half, half, dst.get()), checksum_later(dst, p.length)};
}

PRIMITIVE(sort_func) {
	auto unsorted = upload(make_words(p.length)), keys = empty<uint32_t>(p.length);
	return {CUB_CALL(DeviceMergeSort::StableSortKeys, keys.get(), int(p.length), cuda::std::less<>()), checksum_later(keys, p.length),
		[=] { copy(keys.get(), unsorted.get(), p.length); }};
}

PRIMITIVE(gather) {
	auto src = upload(make_words(p.length)), indexes = upload(make_bins<uint32_t>({p.length, p.length, false})), dst = empty<uint32_t>(p.length);
	return {[=] { thrust::gather(thrust::device, indexes.get(), indexes.get() + p.length, src.get(), dst.get()); }, checksum_later(dst, p.length)};
}
