// Package cases has one function for each behavior of the analyzer. A function
// without an expectation must have no finding.
package cases

import "github.com/goccl/goccl/ccl"

// The expectations in this file are whole messages, so they depend on line numbers.

func leakOnErrorPath(ctx *ccl.Context) error {
	program, err := ccl.NewProgram(ctx, "") // want `^program \(from NewProgram, line 10\) is not destroyed before the return at line 15$`
	if err != nil {
		return err
	}
	if err := program.Build(); err != nil {
		return err
	}
	program.Destroy()
	return nil
}

func leakMapping(q *ccl.Queue, x *buffer) {
	m := must(x.Map(q, ccl.MapRead)) // want `^m \(from Map, line 22\) is not unmapped before the return at line 24$`
	m.Data()[0]++
}

func destroyTwice(ctx *ccl.Context) {
	q := must(ccl.NewQueue(ctx))
	defer q.Destroy()
	q.Destroy() // want `^extra Destroy: q \(from NewQueue, line 27\) is also destroyed at line 28$`
}

func destroyBorrowedContext(q *ccl.Queue) {
	ctx := q.Context()
	defer ctx.Destroy() // want `^ctx \(from Context, line 33\) is borrowed and must not be destroyed$`
}

func useParameterAfterDestroy(q *ccl.Queue) error {
	q.Destroy()
	return q.Finish() // want `^q is used after Destroy at line 38$`
}

func discardResult(ctx *ccl.Context) error {
	_, err := ccl.NewQueue(ctx) // want `^the result of NewQueue \(line 43\) is not destroyed before the return at line 44$`
	return err
}
