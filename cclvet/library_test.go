package cclvet

import (
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// documentedResults has every function that returns a wrapper, except those named
// New…, Ref and Enqueue…, with what its documentation says about the result.
var documentedResults = map[string][]string{
	"owned": {"Buffer.Map", "Image.Map", "ImageView.Map", "View.Map", "Scope.Detach", "Spec.Build"},
	"borrowed": {
		"Accelerator", "CPU", "Devices", "GPU", "Platforms", "SamePlatform", "Context",
		"Buffer.Context", "Context.Devices", "Context.MemObjects", "Device.Platform", "Image.Context", "Kernel.Program",
		"Platform.Devices", "Pool.Queue", "Program.Context", "Program.Kernel", "Queue.Context", "Queue.Device",
		"QueuePool.Queues", "QueuePool.Run", "Sampler.Context", "UserEvent.Event",
		"Program.Program", "Program.Kernel", // of package launcher
	},
	"argument": {"Buffer.Mem", "ImageView.Image", "View.Buffer", "View.Mem", "Scope.Add", "Scope.AddAll"},
}

// A function that is added to the library with another name fails this test until
// someone decides who owns its result.
func TestNamingRuleCoversEveryFunctionThatReturnsAWrapper(t *testing.T) {
	if os.Getenv("GOCCL_TEST_SIZE") == "small" {
		t.Skip("the analyzer does not depend on the driver")
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes},
		modulePath+"/ccl/...", modulePath+"/kernels/...", modulePath+"/memcheck/...")
	require.NoError(t, err)

	actual := map[string][]string{}
	for _, p := range loaded {
		require.Empty(t, p.Errors)
		if strings.Contains(p.PkgPath, "/internal/") {
			continue
		}
		assert.True(t, isLibraryPackage(p.Types), p.PkgPath)
		for name, function := range listExportedFunctions(p.Types) {
			classes := classifyResults(function)
			switch {
			case len(classes) == 0:
			case strings.HasPrefix(function.Name(), "New"), function.Name() == "Ref":
				assert.Equal(t, []string{"owned"}, classes, name)
			case function.Name() == "EnqueueMap":
				assert.Equal(t, []string{"owned", "borrowed"}, classes, name)
			case strings.HasPrefix(function.Name(), "Enqueue"):
				assert.Equal(t, []string{"borrowed"}, classes, name)
			default:
				class := strings.Join(classes, " and ")
				actual[class] = append(actual[class], name)
			}
		}
	}
	assert.Len(t, actual, len(documentedResults))
	for class, expected := range documentedResults {
		assert.ElementsMatch(t, expected, actual[class], class)
	}
}

func listExportedFunctions(p *types.Package) map[string]*types.Func {
	functions := map[string]*types.Func{}
	for _, name := range p.Scope().Names() {
		switch object := p.Scope().Lookup(name).(type) {
		case *types.Func:
			if object.Exported() {
				functions[name] = object
			}
		case *types.TypeName:
			if named, ok := object.Type().(*types.Named); ok && object.Exported() {
				for method := range named.Methods() {
					if method.Exported() {
						functions[name+"."+method.Name()] = method
					}
				}
			}
		}
	}
	return functions
}

// classifyResults returns the analyzer's class of each result that has a Destroy method, or whose elements have one.
func classifyResults(function *types.Func) []string {
	var classes []string
	results := getLibraryResults(function)
	for i := range function.Signature().Results().Len() {
		resultType := function.Signature().Results().At(i).Type()
		if slice, ok := resultType.Underlying().(*types.Slice); ok {
			resultType = slice.Elem()
		}
		index := slices.IndexFunc(results, func(r result) bool { return r.Index == i })
		switch {
		case !hasMethod(resultType, "Destroy"):
		case index < 0:
			classes = append(classes, "argument")
		case results[index].Owned:
			classes = append(classes, "owned")
		default:
			classes = append(classes, "borrowed")
		}
	}
	return classes
}
