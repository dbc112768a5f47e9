"""The workloads of transfer.go."""

import threading

import pyopencl as cl
from protocol import Trial, buffer, checksum, make_counting_trial, kernel, pattern, program, sum_of, workload, zeros


def host_words(queue, words, pinned):
    """Returns words, or a pinned copy of them."""
    if not pinned:
        return words
    b = cl.Buffer(queue.context, cl.mem_flags.ALLOC_HOST_PTR, words.nbytes)
    mapped, _ = cl.enqueue_map_buffer(queue, b, cl.map_flags.READ | cl.map_flags.WRITE, 0, words.shape, words.dtype)
    mapped[:] = words
    return mapped


def enqueue_and_wait(queue, destination, source):
    cl.enqueue_copy(queue, destination, source, is_blocking=False).wait()


def make_write_step(queue, b, words, copy=cl.enqueue_copy):
    def step(op):
        words[-1] = op + 1
        copy(queue, b, words)

    return step


@workload
def write(queue, n, pinned, copy=cl.enqueue_copy):
    b = buffer(zeros(n))
    return Trial(step=make_write_step(queue, b, host_words(queue, pattern(n), pinned), copy), sum=sum_of(queue, b))


@workload
def read(queue, n, pinned, copy=cl.enqueue_copy):
    b, words = buffer(pattern(n)), host_words(queue, zeros(n), pinned)

    def step(op):
        words[-1] = 0
        copy(queue, words, b)

    return Trial(step=step, sum=lambda: checksum(words))


@workload
def enqueue_write(queue, n, pinned):
    return write(queue, n, pinned, enqueue_and_wait)


@workload
def enqueue_read(queue, n, pinned):
    return read(queue, n, pinned, enqueue_and_wait)


@workload
def buffer_from(queue, n, pinned):
    words, last = pattern(n), zeros(1)

    def operation(op):
        words[-1] = op + 1
        b = buffer(words)
        cl.enqueue_copy(queue, last, b, src_offset=4 * (n - 1))
        b.release()
        return int(last[0] == words[-1])

    return make_counting_trial(operation)


@workload
def write_together(queue, n, writers):
    buffers = [buffer(zeros(n)) for _ in range(writers)]
    steps = [make_write_step(cl.CommandQueue(queue.context), b, pattern(n)) for b in buffers]

    def write_all(step, first, ops):
        for op in range(first, first + ops):
            step(op)

    def run(first, ops):
        threads = [threading.Thread(target=write_all, args=(step, first, ops)) for step in steps]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    return Trial(run=run, sum=sum_of(queue, *buffers))


@workload
def stream(queue, n, batches, lanes, rounds):
    source, out = host_words(queue, pattern(batches * n), True), host_words(queue, zeros(batches * n), True)
    queues = [cl.CommandQueue(queue.context) for _ in range(lanes)]
    buffers = [buffer(zeros(n)) for _ in range(lanes)]
    churn = kernel(program("transfer"), "churn", None, out.dtype)

    def step(op):
        events = []  # Dropping a transfer's event waits for it.
        for i in range(batches):
            q, b, part = queues[i % lanes], buffers[i % lanes], slice(i * n, (i + 1) * n)
            events.append(cl.enqueue_copy(q, b, source[part], is_blocking=False))
            churn(q, (n,), None, b, rounds)
            events.append(cl.enqueue_copy(q, out[part], b, is_blocking=False))
            q.flush()
        for q in queues:
            q.finish()

    return Trial(step=step, sum=lambda: checksum(out))
