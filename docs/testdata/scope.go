// What a block of code in the manual may use without declaring it.
package manual

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"net/http"
	"os"
	"runtime/pprof"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/info"
	"github.com/goccl/goccl/ccl/prof"
	"github.com/goccl/goccl/ccl_test/generated"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/kernels"
	"github.com/goccl/goccl/memcheck"
)

var (
	device  *ccl.Device
	ctx     *ccl.Context
	q       *ccl.Queue
	program *ccl.Program
	kernel  *ccl.Kernel
	x, y    *ccl.Buffer[float32]
	data    []float32
	source  string
	n       int
	err     error
	t       *testing.T
)

// The output of ccl gen for the kernel add_scaled.
type AddScaledArgs = generated.AddScaledArgs

var NewKernels = generated.NewKernels
