package compiler

import (
	"bytes"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/clc"
)

//go:embed macros.cl
var macroProbeHeader string

// maxAnswerBytes limits the total length of the values in one query of the driver.
const maxAnswerBytes = 1 << 14

// MacroCache holds the predefined macros of a context's devices that have been queried.
// The zero value is empty.
type MacroCache struct {
	mu      sync.Mutex
	answers map[string][]clc.Macros // by filterMacroOptions, then by device index; replaced, never modified
}

// filterMacroOptions returns the options that can change the answer to a query.
func filterMacroOptions(options string) string {
	var kept []string
	for _, option := range clc.SplitOptions(options) {
		if option.IsQuotedMacro() || option.Operand == "" && option.Flag != argInfo {
			kept = append(kept, option.Flag+option.Operand)
		}
	}
	return strings.Join(kept, " ")
}

// getKnownMacros returns the cached answers for each device. The caller must not modify them.
func (r *BuildSpec) getKnownMacros(options string) []clc.Macros {
	r.Macros.mu.Lock()
	defer r.Macros.mu.Unlock()
	if answers := r.Macros.answers[filterMacroOptions(options)]; answers != nil {
		return answers
	}
	return make([]clc.Macros, len(r.Devices))
}

// getDistinctMacros is getKnownMacros without duplicates.
func (r *BuildSpec) getDistinctMacros(options string) (distinct []clc.Macros) {
	for _, macros := range r.getKnownMacros(options) {
		if !slices.ContainsFunc(distinct, func(other clc.Macros) bool { return maps.Equal(macros, other) }) {
			distinct = append(distinct, macros)
		}
	}
	return distinct
}

// queryMacros adds the driver's answers to the cache. It costs one small build.
func (r *BuildSpec) queryMacros(options string, queries []string) error {
	options = filterMacroOptions(options)
	var answers []clc.Macros
	for capacity := len(queries) + 24; answers == nil; capacity *= 4 {
		if capacity > len(queries)*4+maxAnswerBytes {
			return fmt.Errorf("the values of the predefined macros %q exceed %d bytes", queries, maxAnswerBytes)
		}
		var err error
		if answers, err = r.runMacroProbe(options, queries, capacity); err != nil {
			return fmt.Errorf("query the predefined macros %q: %w", queries, err)
		}
	}
	r.Macros.mu.Lock()
	defer r.Macros.mu.Unlock()
	for i, known := range r.Macros.answers[options] {
		maps.Copy(answers[i], known)
	}
	if r.Macros.answers == nil {
		r.Macros.answers = map[string][]clc.Macros{}
	}
	r.Macros.answers[options] = answers
	return nil
}

func formatMacroProbe(queries []string, kernelCount int) string {
	var text, answers strings.Builder
	text.WriteString(DisableWarningsPragma + macroProbeHeader)
	for i, query := range queries {
		condition, value := clc.SplitQuery(query)
		fmt.Fprintf(&text, "#if %s\n#define CCL_ANSWER_%d CCL_EXPAND_AND_QUOTE((%s))\n#else\n#define CCL_ANSWER_%[2]d\n#endif\n", condition, i, value)
		fmt.Fprintf(&answers, ` CCL_ANSWER_%d "\n"`, i)
	}
	fmt.Fprintf(&text, "#define CCL_ANSWERS%s\n", &answers)
	for i := range kernelCount {
		fmt.Fprintf(&text, "CCL_REPORT(%d)\n", i)
	}
	return text.String()
}

// runMacroProbe returns the answers of each device, or nil if they need more than kernelCount kernels.
func (r *BuildSpec) runMacroProbe(options string, queries []string, kernelCount int) ([]clc.Macros, error) {
	program, err := cl.CreateProgramWithSource(r.Context, formatMacroProbe(queries, kernelCount))
	if err != nil {
		return nil, err
	}
	defer r.release(program)
	if err := cl.BuildProgram(program, options); err != nil {
		return nil, err
	}
	texts := make([][]byte, len(r.Devices))
	isIncomplete := func(text []byte) bool { return bytes.IndexByte(text, 0) < 0 }
	for i := 0; slices.ContainsFunc(texts, isIncomplete); i++ {
		if i == kernelCount {
			return nil, nil
		}
		err := withKernel(program, fmt.Sprint("ccl_macros_", i), func(kernel cl.Handle) error {
			for d, device := range r.Devices {
				size, err := cl.QueryValue[[3]int](cl.WorkGroupInfo(kernel, device), cl.KernelCompileWorkGroupSize)
				if err != nil {
					return err
				}
				texts[d] = append(texts[d], byte(size[0]-1))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	answers := make([]clc.Macros, len(texts))
	for d, text := range texts {
		if answers[d], err = decodeAnswers(string(text), queries); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

func decodeAnswers(text string, queries []string) (clc.Macros, error) {
	values := strings.Split(text, "\n")
	if len(values) != len(queries)+1 {
		return nil, fmt.Errorf("the driver reported %q", text)
	}
	macros := clc.Macros{}
	for i, query := range queries {
		macros[query] = clc.Macro{Defined: values[i] != "", Value: strings.TrimSuffix(strings.TrimPrefix(values[i], "("), ")")}
	}
	return macros, nil
}
