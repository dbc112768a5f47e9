package clc_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/clc"
)

// FuzzParse checks that no input causes a panic or a hang, and that no text which
// parses hides a function that follows it.
func FuzzParse(f *testing.F) {
	for _, c := range preprocessorCases {
		if len(c.text) < 1000 {
			f.Add(c.text, c.options)
		}
	}
	f.Add("typedef struct S { union { int a : 1; }; __typeof__(int) (*b)[2]; } S;", `-DQ="a b"`)
	f.Fuzz(func(t *testing.T, text, options string) {
		_, _ = clc.Parse(text+"\n", clc.Config{Options: options}) // it may end anywhere
		const suffix = "\n\n#undef void\n#undef last\n#line 7 \"end\"\nvoid last() { last(); }\n"
		unit, err := clc.Parse(text+suffix, clc.Config{Options: options})
		if err != nil {
			return
		}
		unit.Record("S")
		tree, err := unit.ParseBodies()
		if err != nil {
			return
		}
		declarations := tree.ListDeclarations()
		require.Contains(t, declarations[len(declarations)-1].Calls, clc.Call{Callee: "last", DiscardsValue: true})
		require.Regexp(t, "last@end:7$", listDeclared(unit.Declarations))
	})
}
