package selftest

import "fmt"

// abortSignal is the panic value that ends a check. [Check.Run] recovers it.
type abortSignal struct{ err error }

func abortOnError(err error) {
	if err != nil {
		panic(abortSignal{err})
	}
}

func abortf(format string, args ...any) { abortOnError(fmt.Errorf(format, args...)) }

func must[T any](value T, err error) T {
	abortOnError(err)
	return value
}

func skipUnless(isSupported bool, reason string) {
	if !isSupported {
		abortf("%w: %s", ErrSkipped, reason)
	}
}

func requireEqual[T comparable](subject string, expected, actual T) {
	if actual != expected {
		abortf("%s is %v, expected %v", subject, actual, expected)
	}
}

func requireElements[T comparable](operation string, expected, actual []T) {
	requireEqual(operation+": length", len(expected), len(actual))
	for i := range expected {
		if actual[i] != expected[i] {
			abortf("%s: element %d of %d is %v, expected %v", operation, i, len(expected), actual[i], expected[i])
		}
	}
}
