"""The inputs of primitives.go, as that file describes them. PyTorch's peer uses them too."""

import numpy as np
from protocol import pattern


def make_bins(length, bin_count, is_skewed):
    words = pattern(length)
    bins = words % np.uint32(bin_count)
    if is_skewed:
        bins[(words >> np.uint32(20)) % np.uint32(10) != 0] = bin_count // 2
    return bins


def make_runs(length, run_length, is_skewed):
    return np.arange(length, dtype=np.uint32) // np.uint32(length if is_skewed else run_length)


def make_fractions(length):
    return (pattern(length) >> np.uint32(8)).astype(np.float32) / np.float32(1 << 24)


def make_flags(length):
    return (pattern(length) >> np.uint32(29) == 0).astype(np.float32)


def check_moments(numbers, mean, mean_square):
    """Returns the checksum of random numbers: 1 if their first two moments are as expected."""
    errors = numbers.mean(dtype=np.float64) - mean, (numbers * numbers).mean(dtype=np.float64) - mean_square
    return int(max(map(abs, errors)) < 8 / np.sqrt(numbers.size))
