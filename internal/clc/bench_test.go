package clc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/clc"
)

// The throughput must not fall with the size.
func BenchmarkParse(b *testing.B) {
	for _, entryCount := range []int{400, 4_000, 40_000} {
		var text strings.Builder
		text.WriteString("#define FIX(n) ((int)(n) * 3)\nconstant int table[] = {\n")
		for i := range entryCount {
			fmt.Fprintf(&text, "FIX(%d),\n", i)
		}
		text.WriteString("};\n")
		b.Run(fmt.Sprint(entryCount), func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				unit, err := clc.Parse(text.String(), clc.Config{})
				require.NoError(b, err)
				tree, err := unit.ParseBodies()
				require.NoError(b, err)
				tree.ListDeclarations()
			}
		})
	}
}
