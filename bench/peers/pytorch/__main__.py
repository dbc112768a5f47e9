"""The workloads of primitives.go that PyTorch has. They are unsupported without PyTorch or an NVIDIA GPU."""

import collections
import importlib.util
import pathlib
import sys

sys.path.append(str(pathlib.Path(__file__).parent.parent / "python"))

import numpy as np
import protocol
from inputs import check_moments, make_bins, make_flags, make_fractions
from protocol import Trial, checksum, pattern, workload

Queue = collections.namedtuple("Queue", "finish")


def upload(data):
    """PyTorch has little arithmetic on unsigned integers. Signed ones wrap to the same bits."""
    return torch.from_numpy(data.view(np.int32) if data.dtype == np.uint32 else data).cuda()


def prepare(operation, before=None, get_checksum=checksum):
    """Returns the Trial of an operation that returns a tensor."""
    result = None

    def step(_op):
        nonlocal result
        result = operation()
        torch.cuda.synchronize()

    return Trial(step=step, before=before, sum=lambda: get_checksum(result.cpu().numpy()))


@workload
def primitive_rows(_queue, length, row_length, _is_skewed):
    matrix = upload(pattern(length)).view(-1, row_length)
    return prepare(lambda: matrix.sum(dim=1, dtype=torch.int32))


@workload
def primitive_columns(_queue, length, column_count, _is_skewed):
    matrix = upload(pattern(length)).view(-1, column_count)
    return prepare(lambda: matrix.sum(dim=0, dtype=torch.int32))


@workload
def primitive_top_k(_queue, length, k, _is_skewed):
    src = upload(make_fractions(length))
    return prepare(lambda: src.topk(k).values)


@workload
def primitive_group_sums(_queue, length, group_count, is_skewed):
    groups, src = upload(make_bins(length, group_count, is_skewed)).long(), upload(make_flags(length))
    sums = torch.empty(group_count, device="cuda")
    return prepare(lambda: sums.index_add_(0, groups, src), before=sums.zero_)


@workload
def primitive_uniform(_queue, length, *_):
    return prepare(torch.empty(length, device="cuda").uniform_, get_checksum=lambda x: check_moments(x, 0.5, 1 / 3))


@workload
def primitive_normal(_queue, length, *_):
    return prepare(torch.empty(length, device="cuda").normal_, get_checksum=lambda x: check_moments(x, 0, 1))


@workload
def primitive_solver_steps(_queue, length, step_count, _is_skewed):
    initial = upload(pattern(length))

    def operation():
        x, r, d = (initial.clone() for _ in range(3))
        for _ in range(step_count):
            alpha = (d * r).sum(dtype=torch.int32)
            x.addcmul_(alpha, d)
            r.addcmul_(alpha, x, value=-1)
            d = torch.addcmul(r, (r * r).sum(dtype=torch.int32), d)
        return x

    return prepare(operation)


def select_device(platform_name, device_name):
    """Makes the suite's device PyTorch's, and returns whether that is possible."""
    global torch
    if platform_name != "NVIDIA CUDA" or not importlib.util.find_spec("torch"):
        return False
    import torch

    names = [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]
    if device_name in names:
        torch.cuda.set_device(names.index(device_name))
    return device_name in names


if select_device(*sys.argv[1:]):
    protocol.serve(lambda: Queue(torch.cuda.synchronize))
else:
    protocol.WORKLOADS = collections.defaultdict(lambda: lambda *_: None)
    protocol.serve(lambda: Queue(lambda: None))
