package ccl_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/goccl/goccl/internal/cltest"
)

// getDefaultStackSize returns the stack size of a thread that is created with default attributes.
func getDefaultStackSize() (size uintptr) {
	var initAttributes func(attributes *[8]uint64) int32
	var getStackSize func(attributes *[8]uint64, size *uintptr) int32
	purego.RegisterLibFunc(&initAttributes, purego.RTLD_DEFAULT, "pthread_attr_init")
	purego.RegisterLibFunc(&getStackSize, purego.RTLD_DEFAULT, "pthread_attr_getstacksize")
	attributes := new([8]uint64)
	initAttributes(attributes)
	getStackSize(attributes, &size)
	return size
}

func TestDefaultThreadStackSizeIsRestored(t *testing.T) {
	if !runInChildProcess(t) {
		return
	}
	expected := getDefaultStackSize()
	require.NotZero(t, expected)
	cltest.Setup(t)
	assert.Equal(t, expected, getDefaultStackSize())
}

// The limit leaves 4 GiB, which eight workers with stacks of the full size would exceed.
// It is on writable memory, since GPU drivers reserve far more address space than that.
func TestDriverStartsUnderAVirtualMemoryLimit(t *testing.T) {
	if !runInChildProcess(t, "POCL_MAX_PTHREAD_COUNT=8", "POCL_CPU_MAX_CU_COUNT=8") {
		return
	}
	statm, err := os.ReadFile("/proc/self/statm")
	require.NoError(t, err)
	pageCount, err := strconv.ParseUint(strings.Fields(string(statm))[5], 10, 64) // data and stack
	require.NoError(t, err)
	limit := pageCount*uint64(os.Getpagesize()) + 4<<30
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_DATA, &unix.Rlimit{Cur: limit, Max: limit}))
	checkPrivateArray(t, 16, 1024, false)
}
