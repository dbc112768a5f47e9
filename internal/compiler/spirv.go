package compiler

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// CheckSPIRV returns an error if module is not SPIR-V or is truncated. A
// driver's translator may end the process on either.
func CheckSPIRV(module []byte) error {
	const (
		magic         = 0x07230203
		headerSize    = 5 * 4
		opFunctionEnd = 56
	)
	if len(module) < 4 || binary.NativeEndian.Uint32(module) != magic {
		return errors.New("data is not a SPIR-V module in native byte order")
	}
	// An instruction's first word has its length in words above its opcode.
	at, last := headerSize, uint32(0)
	for at+4 <= len(module) {
		if last = binary.NativeEndian.Uint32(module[at:]); last>>16 == 0 {
			return fmt.Errorf("SPIR-V module is corrupt at byte %d", at)
		}
		at += 4 * int(last>>16)
	}
	// Functions come last, and only debug information may follow them.
	const opExtInst, opLine, opNoLine = 12, 8, 317
	if op := last & 0xFFFF; at != len(module) || op != opFunctionEnd && op != opExtInst && op != opLine && op != opNoLine {
		return fmt.Errorf("SPIR-V module is truncated after %d bytes, or has no function", len(module))
	}
	return nil
}
