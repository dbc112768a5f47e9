package clc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/clc"
)

// markOperations returns the source of e with each comparison, cast and call in «».
func markOperations(e *clc.Expression) string {
	text := e.Format(markOperations)
	if e.Kind == clc.ComparisonExpression || e.Kind == clc.CastExpression || e.Kind == clc.CallExpression {
		return fmt.Sprintf("«%s: %s»", e.Symbol, text)
	}
	return text
}

func TestExpressionTreeFollowsTheGrammarOfC(t *testing.T) {
	for text, expected := range map[string]string{
		"a // b < c":                       "a",
		"a & b << 1 == c":                  "a & «==: b << 1 == c»",
		"a < b < c ? 1e+5f : '<'":          "«<: «<: a < b» < c» ? 1e+5f : '<'",
		"(T)-a * (b)-c":                    "«T: ( T ) - a» * ( b ) - c",
		"(unsigned char)max(a, (b, c))":    "«unsigned char: ( unsigned char ) «max: max ( a , ( b , c ) )»»",
		"(float2)(a, b).x >= vec_step(T)":  "«>=: «float2: ( float2 ) ( a , b ) . x» >= vec_step ( T )»",
		"({ private int x = a != b; x; })": "( { private int x = «!=: a != b» ; x ; } )",
	} {
		e, err := clc.ParseExpression("expression", text, "T")
		require.NoError(t, err, text)
		assert.Equal(t, expected, markOperations(e))
	}
}

func TestTextThatIsNotOneExpressionIsRejected(t *testing.T) {
	for text, expected := range map[string]string{
		"":                           "unexpected",
		"a +\n* / b":                 "operator:2",
		"a /* b":                     "comment",
		"a) + (b":                    "operator has unbalanced brackets",
		"a); } void g(void) { (b":    "operator has unbalanced brackets",
		"a\n #include \"x.h\"":       "preprocessor directive",
		"__builtin_astype(a, int)":   "__builtin_astype is not supported",
		strings.Repeat("(", 300):     "nested more than",
		strings.Repeat("-\n", 1<<17): "more than 65536 tokens",
	} {
		_, err := clc.ParseExpression("operator", text, "T")
		assert.ErrorContains(t, err, expected, "%.40s", text)
	}
}

func formatUnchanged(e *clc.Expression) string { return e.Format(formatUnchanged) }

func FuzzFormattedExpressionParsesToTheSameTree(f *testing.F) {
	f.Add("a < b ? (T)max(a, 1e+5f) : ((int[]){1, 2})[i] // c")
	f.Add("({ private int x = sizeof(a != b); (float2)(x, 1).x; })")
	f.Fuzz(func(t *testing.T, text string) {
		if e, err := clc.ParseExpression("expression", text, "T"); err == nil {
			reparsed, err := clc.ParseExpression("expression", formatUnchanged(e), "T")
			require.NoError(t, err)
			assert.Equal(t, markOperations(e), markOperations(reparsed))
		}
	})
}
