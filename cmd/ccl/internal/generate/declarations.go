package generate

import (
	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/clc"
	"github.com/goccl/goccl/internal/compiler"
)

// declarations is what the front end knows about a program. The zero value knows nothing.
type declarations struct {
	unit              *clc.Unit
	kernelDefinitions []clc.Definition
	recordDefinitions map[*clc.Record]clc.Definition
	commentIndex
}

// parseDeclarations parses program, which was built from files, as its device compiles it.
func parseDeclarations(program *ccl.Program, files map[string]string) (declarations, error) {
	units, err := compiler.ParseProgram(program)
	if err != nil {
		return declarations{}, err
	}
	unit := units[0]
	return declarations{unit, unit.ListKernels(), unit.ListRecords(), newCommentIndex(files)}, nil
}
