package cl

const saOnStack = 0x1

// sigaction is the C library's struct of that name.
type sigaction struct {
	handler uintptr
	_       uint32 // sa_mask
	flags   int32
}
