package kernels

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/signature"
)

//go:embed *.cl
var sources embed.FS

// A sourceBuilder builds a program's text, and keeps the first error.
type sourceBuilder struct {
	strings.Builder
	shape     shape
	typeNames []string // that an expression may use
	helpers   []string // written so far
	err       error
}

// buildSource returns the program's source. What the user wrote precedes the template's
// macros, so that they cannot change its meaning.
func (s spec) buildSource(sh shape) (string, error) {
	b := &sourceBuilder{shape: sh, typeNames: []string{"T"}}
	b.include("prelude.cl")
	for _, t := range s.listTypes() {
		if b.WriteString(t.declaration); t.structName != "" {
			b.typeNames = append(b.typeNames, t.structName)
		}
	}
	b.describeElement(s.element)
	b.include("element.cl", "expression.cl")
	if s.template.writeFunctions != nil {
		s.template.writeFunctions(b, s)
	}

	b.define("T", s.element.name) // as a typedef in a kernel's parameters, it would need a probe
	b.define("T_PACK", sh.getPackType(s.element))
	b.defineFlag("SERIAL", sh.path == serialPath)
	b.defineFlag("NVIDIA", sh.path == nvidiaPath)
	b.defineFlag("LIMITS_REGISTERS", sh.registers > 0)
	b.define("GROUP", sh.group)
	b.define("ROWS", sh.rows)
	b.define("PACK", sh.pack)
	b.define("NON_TEMPORAL_THRESHOLD", sh.nonTemporalThreshold)
	b.define("PREFETCH_DISTANCE", sh.prefetchDistance)
	for macro := range strings.FieldsSeq(s.variant) {
		name, value, _ := strings.Cut(macro, "=")
		b.define(name, cmp.Or(value, "1"))
	}
	b.defineInputs(s)
	b.include("tile.cl")
	b.include(s.template.files...)
	return b.String(), b.err
}

func (b *sourceBuilder) define(name string, value any) {
	identifier, _, _ := strings.Cut(name, "(")
	fmt.Fprintf(b, "#undef %s\n#define %s %v\n", identifier, name, value)
}

func (b *sourceBuilder) defineFlag(name string, isSet bool) {
	b.define(name, map[bool]int{true: 1}[isSet])
}

func (b *sourceBuilder) include(files ...string) {
	for _, name := range files {
		text, err := sources.ReadFile(name)
		b.err = cmp.Or(b.err, err)
		fmt.Fprintf(b, "#line 1 %q\n%s", name, text)
	}
}

// describeElement defines what element.cl lists.
func (b *sourceBuilder) describeElement(t *dataType) {
	fmt.Fprintf(b, "typedef %s T;\n", t.name)
	b.define("T_NAME", t.name)
	b.defineFlag("T_NUMBER", t.isNumber())
	b.defineFlag("T_COMPLEX", t.isComplex)
	b.defineFlag("T_FLOAT", t.isFloat())
	if t.component != signature.NoScalar {
		b.define("T_BITS", getUnsignedType(t.component.Size()).name+t.width)
		b.define("T_LOWEST", scalarRanges[t.component][0])
		b.define("T_HIGHEST", scalarRanges[t.component][1])
		b.defineFlag("T_SIGNED", t.isSigned())
	}
	b.define("T_SIZE", t.size)
}

// defineInputs defines the list that inputs.cl expands, and A_TYPE, A_PACK and so on for each array.
func (b *sourceBuilder) defineInputs(s spec) {
	var list strings.Builder
	for i, in := range s.inputs {
		switch name := 'a' + i; in.kind {
		case arrayInput:
			fmt.Fprintf(&list, " ARRAY(%c, %s, %s)", name, in.element.name, b.shape.getPackType(in.element))
			b.define(fmt.Sprintf("%c_TYPE", 'A'+i), in.element.name)
			b.define(fmt.Sprintf("%c_PACK", 'A'+i), b.shape.getPackType(in.element))
		case valueInput:
			fmt.Fprintf(&list, " VALUE(%c, %s)", name, in.element.name)
		case scalarInput:
			fmt.Fprintf(&list, " SCALAR(%c, %s)", name, in.element.name)
		}
	}
	b.define("INPUTS(ARRAY, VALUE, SCALAR)", list.String())
}

// writeFunction writes a function that returns text, a user's expression, after its helpers.
// The compiler's messages call the expression label.
func (b *sourceBuilder) writeFunction(declarator, label, text string, t translator) {
	helpers, expr := splitHelpers(text)
	for _, helper := range helpers {
		if !slices.Contains(b.helpers, helper) {
			b.helpers = append(b.helpers, helper)
			fmt.Fprintf(b, "#line 1 \"helpers\"\n%s\n", helper)
		}
	}
	translated, err := t.translateExpression(label, expr, b.typeNames)
	b.err = cmp.Or(b.err, err)
	fmt.Fprintf(b, "INLINE %s %s { return (\n#line 1 %q\n%s\n); }\n", t.getResultName(), declarator, label, translated)
}

// writeExpression writes evaluate(a, b, …, i). With a nil result it is a condition.
func (b *sourceBuilder) writeExpression(s spec, result *dataType) {
	t := translator{element: s.element, result: result}
	var parameters strings.Builder
	for i, in := range s.inputs {
		if in.element != nil {
			fmt.Fprintf(&parameters, "const %s %c, ", in.element.name, 'a'+i)
		}
		if in.isComparedAsFloat {
			t.comparedAsFloat = append(t.comparedAsFloat, string(rune('a'+i)))
		}
	}
	b.writeFunction("evaluate("+parameters.String()+"const long i)", "expression", s.expr, t)
}

// writeOperator writes combine(a, b) and get_identity(), and defines their type as SUM.
func (b *sourceBuilder) writeOperator(s spec) {
	sum := s.getSumType()
	t, combine, getIdentity := translator{element: s.element, result: sum}, "combine", "get_identity"
	if s.op.isSegmented {
		t.result, combine, getIdentity = s.element, "combine_values", "get_value_identity"
	}
	b.writeFunction(fmt.Sprintf("%s(const %s a, const %[2]s b)", combine, t.result.name), "operator", s.op.expr, t)
	b.writeFunction(getIdentity+"(void)", "identity", s.op.identity, t)

	b.define("SUM", sum.name)
	b.define("SUM_PACK", b.shape.getPackType(sum))
	b.defineFlag("SUM_IS_BYTE", sum.isNumber() && sum.size == 1)
	b.defineFlag("COMMUTATIVE", s.op.isCommutative && !s.op.isSegmented)
	if s.op.isSegmented {
		b.include("run_sum.cl")
	} else if s.op.builtIn != "" {
		b.define("BUILT_IN", s.op.builtIn)
	}
}

// writeExpressionAndOperator is the writeFunctions of templates that combine an expression's values.
func writeExpressionAndOperator(b *sourceBuilder, s spec) {
	b.writeExpression(s, s.getSumType())
	b.writeOperator(s)
}
