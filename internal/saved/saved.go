// Package saved is the file format of a saved program:
//
//	magic | format version (uint32) | body length (uint64) | body | CRC-32 of all before it
//
// Numbers are little-endian. The body is a Program as JSON.
package saved

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/goccl/goccl/internal/signature"
)

const (
	magic         = "goccl program\n"
	formatVersion = 1
	headerSize    = len(magic) + 4 + 8
	checksumSize  = 4
)

// Program is the contents of a file.
type Program struct {
	Linkable   bool   // an object or a library, not an executable
	SPIRV      bool   // created from SPIR-V
	Options    string // the build options passed to the driver
	Signatures map[string][]signature.Param
	Binaries   []Binary

	// SplittableKernels are the kernels whose NDRange may be split; finding them requires the source.
	SplittableKernels []string `json:",omitempty"`
	// Splittable marks all kernels as splittable. Only earlier releases set it.
	Splittable bool `json:",omitempty"`
}

// Binary is a driver's binary for one device.
type Binary struct {
	Device Device
	Data   []byte
}

// Device identifies the target of a binary. All fields must match: some drivers do not
// validate a binary, and crash on one for another target.
type Device struct{ Name, Platform, Driver string }

func (d Device) String() string {
	return fmt.Sprintf("%s (%s, driver %s)", d.Name, d.Platform, d.Driver)
}

// FindBinary returns the binary for d, or an error that lists the devices that p has binaries for.
func (p *Program) FindBinary(d Device) ([]byte, error) {
	var savedDevices []string
	for _, b := range p.Binaries {
		if b.Device == d {
			return b.Data, nil
		}
		savedDevices = append(savedDevices, b.Device.String())
	}
	return nil, fmt.Errorf("the program was saved for %s, not for %s; build it from source", strings.Join(savedDevices, " and "), d)
}

// Encode returns p in the file format.
func (p *Program) Encode() ([]byte, error) {
	body, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	return wrapBody(body), nil
}

func wrapBody(body []byte) []byte {
	data := binary.LittleEndian.AppendUint32([]byte(magic), formatVersion)
	data = binary.LittleEndian.AppendUint64(data, uint64(len(body)))
	data = append(data, body...)
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// Decode parses data. It returns an error if data is not a saved program, is truncated or
// corrupt, or has another format version.
func Decode(data []byte) (*Program, error) {
	body, err := unwrapBody(data)
	if err != nil {
		return nil, err
	}
	var p Program
	if err := json.Unmarshal(body, &p); err != nil {
		return nil, fmt.Errorf("the file is corrupt: %w", err)
	}
	if len(p.Binaries) == 0 {
		return nil, errors.New("the file is corrupt: it has no binary")
	}
	for kernel, params := range p.Signatures {
		for _, param := range params {
			if !param.Valid() {
				return nil, fmt.Errorf("the file is corrupt: the signature of kernel %s is invalid", kernel)
			}
		}
	}
	return &p, nil
}

func unwrapBody(data []byte) ([]byte, error) {
	if !bytes.HasPrefix([]byte(magic), data[:min(len(data), len(magic))]) {
		return nil, errors.New("the data is not a saved goccl program")
	}
	if len(data) < headerSize+checksumSize {
		return nil, fmt.Errorf("the file is truncated: it has only %d bytes, expected at least %d", len(data), headerSize+checksumSize)
	}
	if v := binary.LittleEndian.Uint32(data[len(magic):]); v != formatVersion {
		return nil, fmt.Errorf("the file format is version %d, and this goccl reads version %d; build it from source", v, formatVersion)
	}
	end := len(data) - checksumSize
	body := data[headerSize:end]
	expected := binary.LittleEndian.Uint64(data[len(magic)+4:])
	if actual := uint64(len(body)); actual < expected {
		return nil, fmt.Errorf("the file is truncated: it has %d of %d bytes", len(data), uint64(len(data))+expected-actual)
	}
	if actual, stored := crc32.ChecksumIEEE(data[:end]), binary.LittleEndian.Uint32(data[end:]); actual != stored {
		return nil, fmt.Errorf("the file is corrupt: its checksum is %08x, expected %08x", actual, stored)
	}
	return body, nil
}
