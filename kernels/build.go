package kernels

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/compiler"
	"github.com/goccl/goccl/internal/registry"
)

// build compiles p, and makes ctx its owner. While a kernel's own limit on the work-group
// size is below p.group, it compiles p again with a smaller shape.
func (p *program) build(ctx *ccl.Context) error {
	limit, err := p.compile(ctx)
	if err == nil && limit >= p.group {
		p.entry = registry.EntryOf(p.compiled)
		return registry.EntryOf(ctx).AddChild(p.entry)
	}
	p.compiled.Destroy()
	if err != nil {
		return err
	}
	p.shape = p.shrink(limit, cmp.Or(p.template.minGroup, warpSize))
	return p.build(ctx)
}

// compile sets p.compiled, and returns the largest work-group size, up to p.group, that all its kernels allow.
func (p *program) compile(ctx *ccl.Context) (groupLimit int, err error) {
	p.compiled = nil
	text, err := p.buildSource(p.shape)
	if err != nil {
		return 0, err
	}
	if p.compiled, err = ccl.NewProgram(ctx, compiler.DisableWarningsPragma+text); err != nil {
		return 0, err
	}
	var options []string
	if p.registers > 0 {
		options = append(options, fmt.Sprint("-cl-nv-maxrregcount=", p.registers))
	}
	// NVIDIA's driver runs larger groups than it reports for a kernel.
	if err := p.compiled.Build(options...); err != nil || p.path != portablePath {
		return p.group, err
	}
	return findGroupLimit(p.compiled, p.group)
}

// findGroupLimit returns the least of limit and the CL_KERNEL_WORK_GROUP_SIZE of each kernel on each device.
func findGroupLimit(compiled *ccl.Program, limit int) (int, error) {
	names, err := compiled.KernelNames()
	if err != nil {
		return 0, err
	}
	for _, name := range names {
		k, err := compiled.Kernel(name)
		if err != nil {
			return 0, err
		}
		for _, d := range compiled.Context().Devices() {
			info, err := k.WorkGroupInfo(d)
			if err != nil {
				return 0, err
			}
			limit = min(limit, max(info.MaxSize, 1))
		}
	}
	return limit, nil
}

// describeUserText names the parts of a program that the user wrote.
func (s spec) describeUserText() string {
	_, expr := splitHelpers(s.expr)
	_, combine := splitHelpers(s.op.expr)
	_, identity := splitHelpers(s.op.identity)
	operator := fmt.Sprintf("operator `%s` with identity `%s`", combine, identity)
	switch isCustom := s.op != (Op{}) && s.op.builtIn == ""; {
	case isCustom && (expr == identityExpression || expr == ""):
		return operator
	case isCustom:
		return fmt.Sprintf("expression `%s` and %s", expr, operator)
	case expr == "":
		return "the kernels for " + s.element.name
	}
	return fmt.Sprintf("expression `%s`", expr)
}

var undeclaredInput = regexp.MustCompile(`undeclared identifier '([a-h])'`)

// describeMissingInput returns a clause about the input without a value that a build log names, or "".
func (s spec) describeMissingInput(log string) string {
	match := undeclaredInput.FindStringSubmatch(log)
	if match == nil {
		return ""
	}
	_, expr := splitHelpers(s.expr)
	if isUsed := regexp.MustCompile(`\b` + match[1] + `\b`).MatchString(expr); !isUsed {
		return ""
	}
	inputCount := slices.Index(append(s.inputs[:], inputType{}), inputType{})
	if s.template == mergeSortTemplate {
		inputCount = 2
	}
	return fmt.Sprintf(" uses %s, which is input %d, but has only %d", match[1], match[1][0]-'a'+1, inputCount)
}
