// What the peers in C, C++ and CUDA share: main(), the test data, and the line protocol to the
// suite. peers/python/protocol.py is the same for Python.
//
// A peer starts in the suite's directory, with the names of the platform and the device as its
// arguments. It answers each line of its input with one line:
//
//   begin WORKLOAD N...  prepare it with those parameters  0, or "unsupported"
//   run N                execute the next N operations     the nanoseconds that they took
//   sum                  read their output                 its checksum
//   end                  release everything                0
//
// A peer that fails says why on stderr, and exits.
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A trial is a workload made ready to run. Operations are numbered from 0, on through all rounds.
typedef struct {
	void (*step)(long op);
	void (*run)(long first, long n); // instead of step: n operations at once
	void (*before)(void);            // optional: runs ahead of each operation, outside the timed region
	uint32_t (*sum)(void);           // NULL: the workload is unsupported
} trial;

// WORKLOAD(name) { ... } defines a workload: a function of `const long *arg` that returns a trial.
#define WORKLOAD(name)                                                                       \
	static trial workload_##name(const long *arg);                                       \
	__attribute__((constructor)) static void add_##name(void) { add_workload(#name, workload_##name); } \
	static trial workload_##name(const long *arg)

void add_workload(const char *name, trial (*begin)(const long *arg));

// Each peer defines these three.
void peer_open(const char *platform, const char *device);
void peer_finish(void); // waits for the device; the clock stops after it
void peer_end(void);    // releases what the workload made

// Memory from these two is written to already, and is freed when the workload ends.
uint32_t *zeros(size_t n);
uint32_t *pattern(size_t n); // as in data.go

uint32_t checksum(const uint32_t *words, size_t n); // as in data.go
const char *source(const char *name);               // the text of cl/name.cl, until the workload ends

__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);

#ifdef __cplusplus
}
#endif
#endif
