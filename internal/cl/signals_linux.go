package cl

const saOnStack = 0x08000000

// sigaction is the C library's struct of that name.
type sigaction struct {
	handler uintptr
	_       [128]byte // sa_mask
	flags   int32
	_       uintptr // sa_restorer
}
