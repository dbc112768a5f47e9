package ccl

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/display"
)

// Menu returns a filter that lists the devices on out, blocks until it has read an index from in,
// and keeps that device. It prompts again after an invalid index, and returns ErrNoDevice at the
// end of the input. An empty line selects the first device. With a single device it does not
// prompt.
func Menu(in io.Reader, out io.Writer) Filter {
	return func(devices []*Device) ([]*Device, error) {
		if in == nil || out == nil {
			return nil, fmt.Errorf("device menu: in or out is nil (%w)", clerr.ErrArgument)
		}
		for i, d := range devices {
			fmt.Fprintln(out, display.EscapeControls(d.formatLabel(i)))
		}
		for len(devices) > 1 {
			fmt.Fprintf(out, "Device (0-%d, Enter for 0): ", len(devices)-1)
			line, err := readLine(in)
			if err != nil {
				return nil, fmt.Errorf("%w: read the menu selection: %w", clerr.ErrNoDevice, err)
			}
			answer := strings.Trim(line, " \t\r\ufeff")
			if i, err := strconv.Atoi(answer); answer == "" || err == nil && i >= 0 && i < len(devices) {
				return []*Device{devices[i]}, nil
			}
			fmt.Fprintf(out, "%q is not on the list.\n", answer)
		}
		return devices, nil
	}
}

// readLine reads a byte at a time, so that it consumes nothing after the line.
func readLine(in io.Reader) (string, error) {
	const maxLineLength = 4096
	var line []byte
	for b := make([]byte, 1); len(line) < maxLineLength; line = append(line, b[0]) {
		_, err := io.ReadFull(in, b)
		if err == nil && b[0] == '\n' || errors.Is(err, io.EOF) && len(line) > 0 {
			return string(line), nil
		}
		if err != nil {
			return "", err
		}
	}
	return "", fmt.Errorf("input line exceeds %d bytes", maxLineLength)
}
