// Package memcheck reports leaked and misused goccl wrappers, with the source
// line that is responsible.
//
//   - [Context] gives one test, which may be parallel, a context that is checked
//     when the test ends. It also detects invalid accesses and races.
//   - [FailAllocation] lets a test reach its error paths.
//   - [VerifyTestMain] and [VerifyNone] check the whole process and its goroutines.
//   - [Check] does so at the end of a program.
//   - [Live] and [Profile] monitor a long-running process.
//
// Tracking is always on, so importing this package changes nothing by itself.
// It does not link package testing.
package memcheck
