package clc

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"modernc.org/cc/v4"
)

// An evaluator is one run of cc's preprocessor, which holds the macros that are defined.
// It runs as a coroutine: cc includes one generated file after another, and is
// suspended in Open until there is input for the next.
type evaluator struct {
	resume func() (struct{}, bool)
	stop   func()

	input  strings.Builder
	output []string
	err    error // set when cc returns
}

func newEvaluator() *evaluator {
	e := &evaluator{}
	e.resume, e.stop = iter.Pull(func(yield func(struct{}) bool) {
		isOpen := true
		generate := func(name string) string {
			if count, isList := strings.CutPrefix(name, "list"); isList && isOpen {
				n, _ := strconv.Atoi(count)
				return listInputs(n)
			}
			if isOpen = isOpen && yield(struct{}{}); !isOpen {
				return ""
			}
			defer e.input.Reset()
			return e.input.String()
		}
		// The operand of a "defined" that a macro expands to must not be expanded.
		text := "#define defined(name) " + definedOperator + " #name\n" + listInputs(8)
		e.err = preprocess(cc.Config{FS: generatedFS(generate), IncludePaths: []string{"."}}, text,
			tokenWriter(func(text string) error {
				if text != "\n" {
					e.output = append(e.output, text)
				}
				if len(e.output) > maxStatementTokens {
					return fmt.Errorf("directive expands to more than %d tokens", maxStatementTokens)
				}
				return nil
			}))
	})
	e.resume()
	return e
}

// listInputs returns includes of the inputs first to 2*first-1, and of the next list.
// The doubling keeps the include depth logarithmic.
func listInputs(first int) string {
	var text strings.Builder
	for i := range first {
		fmt.Fprintf(&text, "#include \"%d\"\n", first+i)
	}
	return fmt.Sprintf("%s#include \"list%d\"\n", &text, 2*first)
}

// execute queues a directive that has no output.
func (e *evaluator) execute(directive string) { e.input.WriteString(directive + "\n") }

// expand returns the tokens that text preprocesses to. After an error it may return none.
func (e *evaluator) expand(text string) []string {
	// The semicolon ends the search for the arguments of a function-like macro.
	e.execute(text + "\n;")
	e.output = nil
	if _, isRunning := e.resume(); !isRunning || len(e.output) == 0 {
		e.input.Reset()
		return nil
	}
	return e.output[:len(e.output)-1]
}

// testCondition reports whether the group after a conditional directive is taken.
func (e *evaluator) testCondition(directive string) bool {
	return len(e.expand(directive+"\n1\n#endif")) > 0
}

// close ends the run and returns its first error.
func (e *evaluator) close() error {
	e.stop()
	return e.err
}
