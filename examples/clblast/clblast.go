package main

/*
#cgo LDFLAGS: -lclblast
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>

// Handles are integers in Go, so C converts them to pointers.
static int multiply(uintptr_t queue_handle, size_t m, size_t n, size_t k, uintptr_t a, uintptr_t b, uintptr_t c) {
	cl_command_queue queue = (cl_command_queue)queue_handle;
	return CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, m, n, k,
		1, (cl_mem)a, 0, k, (cl_mem)b, 0, n, 0, (cl_mem)c, 0, n, &queue, NULL);
}
*/
import "C"

import (
	"fmt"

	"github.com/goccl/goccl/ccl"
)

// enqueueProduct enqueues c = a × b, for row-major matrices: a is m × k, b is k × n and c is m × n.
// The buffers must stay alive until the product completes, since goccl does not see the command.
func enqueueProduct(q *ccl.Queue, m, n, k int, a, b, c *ccl.Buffer[float32]) error {
	status := C.multiply(C.uintptr_t(q.Handle()), C.size_t(m), C.size_t(n), C.size_t(k),
		C.uintptr_t(a.Handle()), C.uintptr_t(b.Handle()), C.uintptr_t(c.Handle()))
	if status != C.CLBlastSuccess {
		return fmt.Errorf("CLBlastSgemm failed with status %d", status)
	}
	return nil
}

// clearProgramCache releases CLBlast's compiled programs, which retain their context.
func clearProgramCache() { C.CLBlastClearCache() }
