#include "protocol.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_WORKLOADS = 128, MAX_ARGS = 16, MAX_BLOCKS = 64, MAX_SOURCE = 1 << 16 };

static struct {
	const char *name;
	trial (*begin)(const long *arg);
} workloads[MAX_WORKLOADS];
static int n_workloads;

static void *blocks[MAX_BLOCKS];
static int n_blocks;

void die(const char *format, ...) {
	va_list args;
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	exit(1);
}

void add_workload(const char *name, trial (*begin)(const long *arg)) {
	if (n_workloads == MAX_WORKLOADS) die("too many workloads");
	workloads[n_workloads].name = name;
	workloads[n_workloads++].begin = begin;
}

uint32_t *zeros(size_t n) {
	if (n_blocks == MAX_BLOCKS) die("too many blocks of memory");
	size_t bytes = (n * sizeof(uint32_t) / 4096 + 1) * 4096;
	uint32_t *words = aligned_alloc(4096, bytes);
	if (!words) die("no memory for %zu words", n);
	blocks[n_blocks++] = words;
	return memset(words, 0, bytes);
}

uint32_t *pattern(size_t n) {
	uint32_t *words = zeros(n);
	for (size_t i = 0; i < n; i++) {
		uint32_t x = (uint32_t)(i + 1) * 2654435761u;
		words[i] = (x ^ x >> 15) * 2246822519u;
	}
	return words;
}

uint32_t checksum(const uint32_t *words, size_t n) {
	uint32_t sum = 0;
	for (size_t i = 0; i < n; i++) sum += words[i] * (uint32_t)(2 * i + 1);
	return sum;
}

const char *source(const char *name) {
	char path[256];
	snprintf(path, sizeof path, "cl/%s.cl", name);
	FILE *file = fopen(path, "r");
	char *text = (char *)zeros(MAX_SOURCE / sizeof(uint32_t));
	if (!file || fread(text, 1, MAX_SOURCE, file) == MAX_SOURCE) die("cannot read %s", path);
	fclose(file);
	return text;
}

static uint64_t now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * UINT64_C(1000000000) + t.tv_nsec;
}

static uint64_t timed(const trial *t, long first, long n) {
	uint64_t start = now();
	if (t->run)
		t->run(first, n);
	else
		for (long op = first; op < first + n; op++) t->step(op);
	peer_finish();
	return now() - start;
}

static uint64_t run(const trial *t, long first, long n) {
	if (!t->before) return timed(t, first, n);
	uint64_t elapsed = 0;
	for (long op = first; op < first + n; op++) {
		t->before();
		peer_finish();
		elapsed += timed(t, op, 1);
	}
	return elapsed;
}

static trial begin(char *request) {
	const char *name = strtok(request, " \n");
	long arg[MAX_ARGS] = {0};
	char *word;
	for (int i = 0; i < MAX_ARGS && (word = strtok(NULL, " \n")); i++) arg[i] = atol(word);
	for (int i = 0; i < n_workloads; i++)
		if (!strcmp(workloads[i].name, name)) return workloads[i].begin(arg);
	die("no workload is called %s", name);
}

int main(int argc, char **argv) {
	if (argc != 3) die("usage: %s PLATFORM DEVICE", argv[0]);
	peer_open(argv[1], argv[2]);

	trial t = {0};
	long ops = 0, n;
	for (char line[512]; fgets(line, sizeof line, stdin); fflush(stdout)) {
		if (!strncmp(line, "begin ", 6)) {
			t = begin(line + 6);
			ops = 0;
			peer_finish();
			puts(t.sum ? "0" : "unsupported");
		} else if (sscanf(line, "run %ld", &n) == 1) {
			printf("%" PRIu64 "\n", run(&t, ops, n));
			ops += n;
		} else if (!strcmp(line, "sum\n")) {
			printf("%" PRIu32 "\n", t.sum());
		} else if (!strcmp(line, "end\n")) {
			peer_end();
			while (n_blocks) free(blocks[--n_blocks]);
			puts("0");
		} else {
			die("unknown request: %s", line);
		}
	}
	return 0;
}
