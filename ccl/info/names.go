package info

import (
	"encoding/json"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// A nameTable has the C names of the values of an enumeration or a bit field.
type nameTable[T integer] []struct {
	value T
	name  string
}

func (n nameTable[T]) formatEnum(v T) string {
	for _, entry := range n {
		if entry.value == v {
			return entry.name
		}
	}
	return strconv.FormatInt(int64(v), 10)
}

func (n nameTable[T]) marshalEnum(v T) ([]byte, error) { return json.Marshal(n.formatEnum(v)) }

// listFlags returns the names of the set bits of v, followed by any unknown bits as a number.
func (n nameTable[T]) listFlags(v T) []string {
	flagNames := []string{}
	for _, entry := range n {
		if bits.OnesCount64(uint64(entry.value)) == 1 && v&entry.value != 0 {
			flagNames, v = append(flagNames, entry.name), v&^entry.value
		}
	}
	if v != 0 {
		flagNames = append(flagNames, fmt.Sprintf("%#x", uint64(v)))
	}
	return flagNames
}

func (n nameTable[T]) formatFlags(v T) string {
	if v == 0 {
		return "none"
	}
	return strings.Join(n.listFlags(v), " | ")
}

func (n nameTable[T]) marshalFlags(v T) ([]byte, error) { return json.Marshal(n.listFlags(v)) }
