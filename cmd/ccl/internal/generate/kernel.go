package generate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccl/goccl/ccl/launcher"
	"github.com/goccl/goccl/internal/clc"
	"github.com/goccl/goccl/internal/signature"
)

// A kernel is the launchers of one kernel function.
type kernel struct {
	Name, GoName string
	Comment      []string
	Arguments    []argument
	NeedsCheck   bool // some argument has no valid zero value
}

// An argument is a field of a kernel's Args struct.
type argument struct {
	field
	IsObject     bool   // it must not be nil
	LocalElement string // the Go type of an element of local memory; the field is the length
}

func (g *generator) addKernel(definition clc.Definition, params []signature.Param) error {
	k := &kernel{Name: definition.Name, GoName: exportName(definition.Name), Comment: g.findLeadingComment(definition.Start)}
	owner := describe("kernel", k.Name, definition.Start)
	if err := g.globals.declare(owner, k.GoName+"Args"); err != nil {
		return err
	}
	if err := g.methods.declare(owner, "Launch"+k.GoName, "Enqueue"+k.GoName, k.GoName+"Kernel"); err != nil {
		return err
	}
	fields, expected := namespace{}, launcher.Signature{Name: k.Name}
	for i := range params {
		p := &params[i]
		name := p.SourceName()
		a, err := g.newArgument(p)
		if err != nil {
			return fmt.Errorf("%s: parameter %d (%s): %w", owner, i, p, err)
		}
		a.Name, a.Comment = exportName(name), g.findItemComment(name, definition.Items[name])
		if err := fields.declare("parameter "+name, a.Name); err != nil {
			return fmt.Errorf("%s: %w", owner, err)
		}
		k.Arguments, k.NeedsCheck = append(k.Arguments, a), k.NeedsCheck || a.IsObject || a.LocalElement != ""
		expected.Params = append(expected.Params, p.Fingerprint())
	}
	g.Kernels, g.Spec.Kernels = append(g.Kernels, k), append(g.Spec.Kernels, expected)
	return nil
}

// newArgument returns the argument for p, without its name and comment.
func (g *generator) newArgument(p *signature.Param) (a argument, err error) {
	var element string // "" for void
	switch {
	case p.Class == signature.Image:
		a.Type, a.Remark, a.IsObject = "launcher.Image", "a *ccl.Image, "+p.Access, true
		return a, nil
	case p.Class == signature.Sampler:
		a.Type, a.IsObject = "*ccl.Sampler", true
		return a, nil
	case p.Fingerprint() == "":
		return a, errors.New("the type is a pipe, or the driver does not describe it")
	case strings.HasSuffix(p.TypeName, "**"):
		element = "ccl.Pointer"
	case p.Type.Kind != signature.Untyped && p.Type.Size > 0:
		if element, err = g.declareParamType(p); err != nil {
			return a, err
		}
	}
	switch {
	case p.Class == signature.Value && element == "":
		return a, errors.New("the type has no equivalent in Go")
	case p.Class == signature.Value:
		a.Type = element
	case p.Class == signature.LocalPointer && element == "":
		a.Type, a.Remark, a.LocalElement = "int", "local memory, in bytes", "byte"
	case p.Class == signature.LocalPointer:
		a.Type, a.Remark, a.LocalElement = "int", "local memory, in elements of "+element, element
	case element == "":
		a.Type, a.Remark, a.IsObject = "launcher.Buffer", "a *ccl.Buffer of any element type", true
	default:
		a.Type, a.IsObject = "*ccl.Buffer["+element+"]", true
	}
	return a, nil
}

// declareParamType returns the Go type that p is or points to.
func (g *generator) declareParamType(p *signature.Param) (string, error) {
	typeName := p.SourceTypeName()
	var record *clc.Record
	if g.unit != nil {
		record = g.unit.LookupType(typeName).Record
	}
	item, err := g.declareType(p.Type, record, clc.Definition{Name: typeName[strings.LastIndex(typeName, " ")+1:]})
	return formatDimensions(p.Dimensions) + item.Name, err
}
