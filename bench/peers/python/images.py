"""The workloads of images.go."""

import numpy as np
import pyopencl as cl
from protocol import Trial, buffer, checksum, make_counting_trial, pattern, program, sum_of, workload, zeros

ORIGIN = (0, 0)


def right_half(width, height):
    """Returns the arguments of a transfer between packed words and the right half of an array."""
    return dict(
        buffer_origin=(4 * width, 0), host_origin=ORIGIN, region=(4 * width, height), buffer_pitches=(8 * width,)
    )


def make_write_trial(queue, dst, src, total, **where):
    def step(op):
        src[-1] = op + 1
        cl.enqueue_copy(queue, dst, src, **where)

    return Trial(step=step, sum=total)


def make_read_trial(queue, dst, src, **where):
    def step(op):
        dst[-1] = 0
        cl.enqueue_copy(queue, dst, src, **where)

    return Trial(step=step, sum=lambda: checksum(dst))


@workload
def write_rect(queue, width, height):
    b = buffer(zeros(2 * width * height))
    return make_write_trial(queue, b, pattern(width * height), sum_of(queue, b), **right_half(width, height))


@workload
def read_rect(queue, width, height):
    return make_read_trial(queue, zeros(width * height), buffer(pattern(2 * width * height)), **right_half(width, height))


@workload
def copy_rect(queue, width, height):
    src, dst = buffer(pattern(2 * width * height)), buffer(zeros(width * height))
    where = dict(src_origin=(4 * width, 0), dst_origin=ORIGIN, region=(4 * width, height), src_pitches=(8 * width,))
    return Trial(step=lambda op: cl.enqueue_copy(queue, dst, src, **where), sum=sum_of(queue, dst))


FORMAT = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT8)
new_image = getattr(cl, "create_image", cl.Image)  # PyOpenCL 2024.3 replaced the constructor.


def image(queue, size, make):
    """Returns an image of the words from make, and a Trial's sum for it."""
    n = size[0] * size[1]
    img = new_image(queue.context, cl.mem_flags.COPY_HOST_PTR, FORMAT, size, hostbuf=make(n))

    def total():
        words = zeros(n)
        cl.enqueue_copy(queue, words, img, origin=ORIGIN, region=size)
        return checksum(words)

    return img, total


@workload
def write_image(queue, *size):
    img, total = image(queue, size, zeros)
    return make_write_trial(queue, img, pattern(size[0] * size[1]), total, origin=ORIGIN, region=size)


@workload
def read_image(queue, *size):
    return make_read_trial(queue, zeros(size[0] * size[1]), image(queue, size, pattern)[0], origin=ORIGIN, region=size)


@workload
def image_from(queue, width, height):
    src, last, context = pattern(width * height), zeros(1), queue.context

    def operation(op):
        src[-1] = op + 1
        img = new_image(context, cl.mem_flags.COPY_HOST_PTR, FORMAT, (width, height), hostbuf=src)
        cl.enqueue_copy(queue, last, img, origin=(width - 1, height - 1), region=(1, 1))
        img.release()
        return int(last[0]) == op + 1

    return make_counting_trial(operation)


@workload
def fill_image(queue, *size):
    img, total = image(queue, size, zeros)
    word = zeros(1)
    channels = word.view(np.uint8)

    def step(op):
        word[0] = op + 1
        cl.enqueue_fill_image(queue, img, channels.astype(np.uint32), ORIGIN, size)

    return Trial(step=step, sum=total)


@workload
def copy_image(queue, *size):
    (src, _), (dst, total) = image(queue, size, pattern), image(queue, size, zeros)
    where = dict(src_origin=ORIGIN, dest_origin=ORIGIN, region=size)
    return Trial(step=lambda op: cl.enqueue_copy(queue, dst, src, **where), sum=total)


@workload
def map_image(queue, width, height):
    img, total = image(queue, (width, height), pattern)
    flags = cl.map_flags.READ | cl.map_flags.WRITE
    words, _, row, _ = cl.enqueue_map_image(queue, img, flags, ORIGIN, (width, height), (1,), np.uint32)
    words.base.release(queue)
    length = row // 4 * (height - 1) + width

    def step(op):
        words = cl.enqueue_map_image(queue, img, flags, ORIGIN, (width, height), (length,), np.uint32)[0]
        words[-1] = op + 1
        words.base.release(queue).wait()

    return Trial(step=step, sum=total)


@workload
def sample_image(queue, *size):
    (src, _), (dst, total) = image(queue, size, pattern), image(queue, size, zeros)
    sampler = cl.Sampler(queue.context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)
    k = cl.Kernel(program("images"), "resample")
    return Trial(step=lambda op: k(queue, size, None, src, sampler, dst), sum=total)
