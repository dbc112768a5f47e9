package rewrite

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/goccl/goccl/internal/clc"
)

// A call is a function call whose arguments have been rewritten.
type call struct {
	node      *cc.PostfixExpression
	name      string
	arguments []argument
}

type argument struct {
	operand
	node cc.ExpressionNode
	// separator is the parenthesis or comma before the argument.
	separator *cc.Token
}

func (r *rewriter) visitCall(n *cc.PostfixExpression) operand {
	c := call{node: n, name: getIdentifier(n.PostfixExpression)}
	separator := &n.Token
	for list := n.ArgumentExpressionList; list != nil; list = list.ArgumentExpressionList {
		if len(c.arguments) > 0 {
			separator = &list.Token
		}
		c.arguments = append(c.arguments, argument{r.visitValue(list.AssignmentExpression), list.AssignmentExpression, separator})
	}
	callee, _ := r.scope.lookUp(c.name)
	if _, isDefined := r.isKernel[c.name]; isDefined {
		// In the second pass, an argument whose type is not inferred may be a pointer.
		for _, isExact := range []bool{true, false} {
			for _, t := range callee.overloads {
				if slices.EqualFunc(t.parameters, c.arguments, func(p parameter, a argument) bool {
					return (p.kind == pointerKind) == a.isPointer() || !isExact && !a.isPointer()
				}) {
					return r.passOrigins(c, t)
				}
			}
		}
	}
	if r.isChecking() {
		r.checkBuiltIn(c)
	}
	return operand{}
}

// passOrigins adds the arguments of instrumentation to a call of a function of type t.
func (r *rewriter) passOrigins(c call, t dataType) operand {
	extra := "ccl_state"
	if r.function == nil { // in sizeof
		extra = "0"
	}
	if len(c.arguments) > 0 {
		extra = ", " + extra
	}
	for i, p := range t.parameters {
		if p.kind == pointerKind {
			extra += ", " + r.convertPointer(c.arguments[i].operand, p.dataType)
		}
	}
	if r.editor.Replace(&c.node.Token2, extra+")"); r.isKernel[c.name] {
		r.editor.Replace(c.node.PostfixExpression, calledPrefix+c.name)
	}
	result := operand{dataType: *t.element}
	if result.kind == pointerKind && r.isChecking() {
		result.origin = r.function.declareOrigin()
		r.editor.Wrap(c.node, "CCL_BIND("+result.origin+", (", "), ccl_state->returned)")
	}
	return result
}

var (
	vectorAccessName    = regexp.MustCompile(`^v(load|store)(a?)(_half)?(\d*)(?:_rt[ezpn])?$`)
	atomicName          = regexp.MustCompile(`^atom(ic)?_`)
	atomicOperationName = regexp.MustCompile(`^atom(ic)?_(fetch_)?(add|sub|inc|dec|min|max|and|or|xor|(cmp)?xchg)$`)
	compareExchangeName = regexp.MustCompile(`^atom(ic)?_(cmpxchg|compare_exchange)`)
	voidName            = regexp.MustCompile(`^(vstore|atomic_(store|init|flag_clear))`)
	// fenceName matches what lets atomics order other accesses.
	fenceName = regexp.MustCompile(`mem_fence$|^atomic_(work_item_fence|load|store|exchange|compare_exchange|fetch|flag)`)
	// outputName matches the functions whose last argument receives a second result.
	outputName = regexp.MustCompile(`^(fract|frexp|lgamma_r|modf|remquo|sincos)$`)
)

// isOverloadedBuiltIn reports whether name is that of a built-in function for several types.
func isOverloadedBuiltIn(name string) bool {
	return clc.IsArithmeticFunction(name) || vectorAccessName.MatchString(name) || atomicOperationName.MatchString(name)
}

// The values of CCL_THREAD. Within a sub-group that synchronizes, no race is reported.
const (
	localID    = "get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2))"
	warpID     = "(" + localID + ") / 32"
	subGroupID = "get_sub_group_id()"
)

// detectAssemblySynchronization looks for synchronization in a token of an assembly statement.
func (r *rewriter) detectAssemblySynchronization(word string) {
	switch {
	case !strings.HasSuffix(word, `"`):
	case strings.Contains(word, "bar.warp.sync"):
		r.threadExpression = warpID
	case strings.Contains(word, "bar.") || strings.Contains(word, "barrier"):
		r.program.HasUnknownSynchronization = true
	}
}

// checkBuiltIn instruments a call that accesses memory or synchronizes.
func (r *rewriter) checkBuiltIn(c call) {
	count := len(c.arguments)
	r.usesFences = r.usesFences || fenceName.MatchString(c.name)
	switch name := c.name; {
	case (name == "barrier" || name == "work_group_barrier") && count > 0:
		flags := r.editor.Format(r.tree.SpanOf(c.arguments[0].node), nil)
		r.editor.Wrap(c.node, "(", ", ccl_advance_epoch(ccl_state, "+flags+"))")
	case strings.HasPrefix(name, "work_group_"): // a collective, which drivers implement with barriers
		r.editor.Wrap(c.node, "(ccl_advance_epoch(ccl_state, CLK_LOCAL_MEM_FENCE), ", ")")
	case strings.HasSuffix(name, "sub_group_barrier"):
		r.threadExpression = subGroupID
	case strings.Contains(name, "barrier"):
		r.program.HasUnknownSynchronization = true
	case count == 0:
	case vectorAccessName.MatchString(name) && count >= 2:
		r.checkVectorAccess(c)
	case atomicName.MatchString(name):
		r.checkAtomic(c)
	case outputName.MatchString(name):
		r.makeCallConditional(c, count, r.formatArgumentCheck(c, count-1, AccessWrites|accessTracked, "0", "1", ""))
	case name == "async_work_group_copy" && count == 4, name == "async_work_group_strided_copy" && count == 5:
		r.checkAsyncCopy(c)
	}
}

// formatArgumentCheck returns the check of an access through the argument at index, or ""
// if there is none. start and length count elements. value is what a write stores, or "".
func (r *rewriter) formatArgumentCheck(c call, index, flags int, start, length, value string) string {
	lvalue := r.dereference(c.arguments[index].operand)
	if !lvalue.needsCheck {
		return ""
	}
	bits := "CCL_OPAQUE"
	if lvalue.width = 0; value != "" {
		bits, flags = describeValue(lvalue.dataType, flags)
	}
	return fmt.Sprintf("CCL_CHECK(%s, ccl_argument_%d + %s, (%s) * sizeof *ccl_argument_%[2]d, %[5]s(%[6]s))",
		r.formatCheck(c.node, lvalue, flags), index, start, length, bits, value)
}

// hoistArguments makes a call evaluate its first count arguments into ccl_argument_0 and
// so on. prefix follows that, and suffix follows the call. It must have count arguments or more.
func (r *rewriter) hoistArguments(c call, count int, prefix, suffix string) {
	r.editor.Replace(c.node.PostfixExpression, "")
	names, opening := make([]string, count), "({ "
	for i := range names {
		names[i] = fmt.Sprint("ccl_argument_", i)
		r.editor.Replace(c.arguments[i].separator, opening+"__auto_type "+names[i]+" = (")
		opening = "); "
	}
	r.editor.Wrap(c.arguments[count-1].node, "", "); "+prefix+c.name+"("+strings.Join(names, ", "))
	r.editor.Replace(&c.node.Token2, ")"+suffix+"; })")
}

// makeCallConditional makes a call depend on check, which may use its first count arguments.
func (r *rewriter) makeCallConditional(c call, count int, check string) {
	switch {
	case check == "":
	case voidName.MatchString(c.name):
		r.hoistArguments(c, count, "if ("+check+") ", "")
	default:
		r.hoistArguments(c, count, "CCL_IF_VALID("+check+", ", ")")
	}
}

func (r *rewriter) checkVectorAccess(c call) {
	m := vectorAccessName.FindStringSubmatch(c.name)
	pointer, width := len(c.arguments)-1, cmp.Or(m[4], "1")
	flags, stride, value := AccessReads, width, ""
	if m[1] == "store" {
		flags = AccessWrites
		if m[3] == "" {
			value = "ccl_argument_0"
		}
	}
	if m[2] == "a" && width == "3" {
		stride = "4"
	}
	start := fmt.Sprintf("(size_t)ccl_argument_%d * %s", pointer-1, stride)
	r.makeCallConditional(c, pointer+1, r.formatArgumentCheck(c, pointer, flags|accessTracked, start, width, value))
}

func (r *rewriter) checkAtomic(c call) {
	flags := AccessReads | AccessWrites | AccessAtomic | accessTracked
	if strings.HasPrefix(c.name, "atomic_load") {
		flags = AccessReads | AccessAtomic
	} else if voidName.MatchString(c.name) {
		flags &^= AccessReads
	}
	if p := c.arguments[0]; p.isPointer() && p.element.space != globalSpace {
		r.usesLocalAtomics = true
	}
	r.makeCallConditional(c, 1, r.formatArgumentCheck(c, 0, flags, "0", "1", ""))
}

// checkAsyncCopy sets the length of an invalid copy to 0: every work-item must still make the call.
func (r *rewriter) checkAsyncCopy(c call) {
	isStrided, checks := len(c.arguments) == 5, ""
	for index, flags := range []int{AccessWrites, AccessReads} {
		length := "(ulong)ccl_argument_2"
		// The copy belongs to no single work-item, so it counts only for the footprint, and only without gaps.
		if p := c.arguments[index]; p.isPointer() && p.element.space == globalSpace && isStrided {
			length = "ccl_argument_2 ? ((ulong)ccl_argument_2 - 1) * ccl_argument_3 + 1 : 0"
		} else if p.isPointer() && p.element.space == globalSpace {
			flags |= accessTracked
		}
		if check := r.formatArgumentCheck(c, index, flags, "0", length, ""); check != "" {
			checks += "if (!" + check + ") ccl_argument_2 = 0; "
		}
	}
	r.hoistArguments(c, len(c.arguments)-1, checks, "")
}
