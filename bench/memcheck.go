package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/memcheck"
)

// The goccl column is a context of memcheck's, with all checks on.
func init() {
	kernels := []checkedKernel{
		{"axpy", 1, 1 << 14, 1 << 24, func(a, b []float32, _, i int) float32 { return 3*a[i] + b[i] }},
		{"sparse_product", 1, 1 << 11, 1 << 20, computeSparseRow},
		{"stencil", 2, 128, 4096, computeStencilPoint},
		{"tiled_product", 2, 48, 1024, computeProductElement},
		{"naive_product", 2, 48, 1024, computeProductElement},
	}
	var oneQueue, twoQueues, small []benchCase
	for _, k := range kernels {
		oneQueue, twoQueues = append(oneQueue, k.newCase(k.largeSize, 1)), append(twoQueues, k.newCase(k.largeSize, 2))
		small = append(small, k.newCase(k.smallSize, 1))
	}
	register(group{name: "memcheck", order: 90, cases: oneQueue})
	register(group{name: "memcheck with two queues", order: 91, cases: twoQueues})
	register(group{name: "memcheck on small inputs", order: 92, peers: []peer{oclgrind}, cases: small})
}

// checkedKernel is a kernel of cl/memcheck.cl.
type checkedKernel struct {
	name                             string
	dimensions, smallSize, largeSize int
	// compute returns element i of the output, from the kernel's two inputs.
	compute func(a, b []float32, n, i int) float32
}

// sparseRowLength is the number of nonzero elements in each row of the sparse matrix.
const sparseRowLength = 16

func getSparseColumn(n, i int) int { return (i/sparseRowLength + i*7919%1024) % n }

func computeSparseRow(values, x []float32, n, row int) (sum float32) {
	for i := row * sparseRowLength; i < (row+1)*sparseRowLength; i++ {
		sum += values[i] * x[getSparseColumn(n, i)]
	}
	return sum
}

func computeStencilPoint(in, source []float32, n, i int) float32 {
	if x, y := i%n, i/n; x == 0 || y == 0 || x == n-1 || y == n-1 {
		return 0
	}
	return source[i] + in[i-n] + in[i-1] - 4*in[i] + in[i+1] + in[i+n]
}

func computeProductElement(a, b []float32, n, i int) (sum float32) {
	// b is symmetric, so its row equals its column.
	row, column := a[i/n*n:][:n], b[i%n*n:][:n]
	for k := range row {
		sum += row[k] * column[k]
	}
	return sum
}

func generate[T any](n int, element func(i int) T) []T {
	data := make([]T, n)
	for i := range data {
		data[i] = element(i)
	}
	return data
}

// getInputs returns the two inputs, of which the second is as long as the output.
func (k checkedKernel) getInputs(n int) (a, b []float32) {
	length, factor := int(math.Pow(float64(n), float64(k.dimensions))), 1
	if k.name == "sparse_product" {
		factor = sparseRowLength
	}
	return generate(length*factor, func(i int) float32 { return float32(i % 7) }),
		generate(length, func(i int) float32 { return float32((i/n + i%n) % 5) })
}

func sumFloats(values []float32) uint32 {
	return checksum(generate(len(values), func(i int) uint32 { return math.Float32bits(values[i]) }))
}

func (k checkedKernel) newCase(n, queueCount int) benchCase {
	c := benchCase{name: fmt.Sprint(k.name, " ", n), slow: n == k.largeSize}
	c.workload = c.name
	c.expected = expectConstant(sync.OnceValue(func() uint32 {
		a, b := k.getInputs(n)
		return sumFloats(generate(len(b), func(i int) float32 { return k.compute(a, b, n, i) }))
	}))
	unchecked := func(s *session) trial { return k.newTrial(s, n) }
	c.alternatives, servedCases[c.workload] = []alternative{{name: "unchecked", setup: unchecked}}, unchecked
	c.setup = func(s *session) trial {
		test := destroyAtEnd(s, new(benchTest))
		s.ctx = memcheck.Context(test)
		for range queueCount {
			s.q = destroyAtEnd(s, must(ccl.NewQueue(s.ctx)))
		}
		t := k.newTrial(s, n)
		sumOutput := t.sum
		t.sum = func() uint32 {
			sum := sumOutput()
			s.end()
			check(test.err)
			return sum
		}
		return t
	}
	return c
}

func (k checkedKernel) newTrial(s *session, n int) trial {
	a, b := k.getInputs(n)
	out := destroyAtEnd(s, must(ccl.NewBuffer[float32](s.ctx, len(b))))
	arguments := []any{out, destroyAtEnd(s, must(ccl.NewBufferFrom(s.ctx, a))), destroyAtEnd(s, must(ccl.NewBufferFrom(s.ctx, b))), n}
	if k.name == "sparse_product" {
		arguments = append(arguments,
			s.buffer(generate(n+1, func(row int) uint32 { return uint32(row * sparseRowLength) })),
			s.buffer(generate(len(a), func(i int) uint32 { return uint32(getSparseColumn(n, i)) })))
	}
	r, program := ccl.Range(n).Local(256), s.program("memcheck")
	if k.dimensions == 2 {
		r = ccl.Range(n, n).Local(16, 16)
	}
	return trial{
		step: func(int) error { return program.Launch(k.name, s.q, r, arguments...) },
		sum:  func() uint32 { return sumFloats(must(out.ReadAll(s.q))) },
	}
}

// benchTest is a stub for the testing.TB of memcheck.Context. A report is an error, and so is a
// log line, which says that a check was left out.
type benchTest struct {
	cleanups []func()
	err      error
}

func (*benchTest) Helper()            {}
func (t *benchTest) FailNow()         { check(t.err) }
func (t *benchTest) Cleanup(f func()) { t.cleanups = append(t.cleanups, f) }

func (t *benchTest) Errorf(format string, args ...any) {
	t.err = errors.Join(t.err, fmt.Errorf(format, args...))
}

func (t *benchTest) Logf(format string, args ...any) { t.Errorf(format, args...) }

func (t *benchTest) Destroy() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
}
