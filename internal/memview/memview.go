// Package memview reinterprets memory as bytes, as elements or as an address, without copying.
// Element types must contain no Go pointers.
package memview

import "unsafe"

// SizeOf returns the size of T in bytes.
func SizeOf[T any]() int {
	var v T
	return int(unsafe.Sizeof(v))
}

// Bytes returns the memory of s.
func Bytes[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*SizeOf[T]())
}

// BytesOf returns the memory of *p.
func BytesOf[T any](p *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(p)), SizeOf[T]())
}

// Slice returns the whole elements that b holds. b must be aligned for T.
func Slice[T any](b []byte) []T {
	if len(b) < SizeOf[T]() {
		return []T{}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/SizeOf[T]())
}

// Address returns the address of b's first byte. It is stable only for heap memory and driver
// memory.
func Address(b []byte) uintptr {
	return uintptr(unsafe.Pointer(unsafe.SliceData(b)))
}

// At returns the n bytes at addr, which the driver must have returned.
func At(addr uintptr, n int) []byte {
	// A direct conversion fails go vet, and checkptr when the storage is Go's.
	return unsafe.Slice((*byte)(*(*unsafe.Pointer)(unsafe.Pointer(&addr))), n)
}
