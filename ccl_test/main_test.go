// Package ccl_test tests goccl through its public API, on a real driver.
package ccl_test

import (
	"testing"

	"github.com/goccl/goccl/memcheck"
)

func TestMain(m *testing.M) { memcheck.VerifyTestMain(m) }
