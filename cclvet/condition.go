package cclvet

import (
	"fmt"
	"go/token"
	"maps"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A condition identifies an expression that several branches of a function test.
type condition struct {
	subject   string
	comparand string // "==" and a constant, if subject is compared with one
	isNegated bool
}

// indexConditions finds the branches of a function and its literals that test the same subject.
func (c *checker) indexConditions(function *ssa.Function) {
	if function.Parent() != nil && function.Parent().Synthetic == "" {
		return
	}
	branches := map[string][]*ssa.If{}
	visitInstructions(function, func(instruction ssa.Instruction) {
		if branch, ok := instruction.(*ssa.If); ok {
			c.conditions[branch] = normalizeCondition(branch.Cond)
			subject := c.conditions[branch].subject
			branches[subject] = append(branches[subject], branch)
		}
	})
	for _, equal := range branches {
		if len(equal) == 1 {
			delete(c.conditions, equal[0])
		}
	}
}

func normalizeCondition(v ssa.Value) condition {
	if comparison, ok := v.(*ssa.BinOp); ok {
		if constant, ok := comparison.Y.(*ssa.Const); ok && (comparison.Op == token.EQL || comparison.Op == token.NEQ) {
			return condition{formatExpression(comparison.X, 0), "==" + formatConstant(constant), comparison.Op == token.NEQ}
		}
		complements := map[token.Token]token.Token{token.NEQ: token.EQL, token.GEQ: token.LSS, token.LEQ: token.GTR}
		if operator, ok := complements[comparison.Op]; ok {
			return condition{formatOperation(operator, comparison.X, comparison.Y, 0), "", true}
		}
	}
	return condition{formatExpression(v, 0), "", false}
}

func formatConstant(c *ssa.Const) string {
	if c.Value == nil {
		return "nil"
	}
	return c.Value.ExactString()
}

func formatOperation(operator token.Token, x, y ssa.Value, depth int) string {
	return "(" + formatExpression(x, depth+1) + operator.String() + formatExpression(y, depth+1) + ")"
}

// formatExpression returns equal strings for values that are computed identically.
func formatExpression(v ssa.Value, depth int) string {
	const maxDepth = 6
	if depth < maxDepth {
		switch v := v.(type) {
		case *ssa.Const:
			return formatConstant(v)
		case *ssa.BinOp:
			return formatOperation(v.Op, v.X, v.Y, depth)
		case *ssa.UnOp:
			if v.Op != token.ARROW {
				return v.Op.String() + formatExpression(v.X, depth+1)
			}
		case *ssa.FieldAddr:
			return formatExpression(v.X, depth+1) + formatField(v.Field)
		case *ssa.Field:
			return formatExpression(v.X, depth+1) + formatField(v.Field)
		case *ssa.Call:
			// The library's functions of one operand, such as Len, return the same value each time.
			if method, _ := resolveCallee(&v.Call); len(v.Call.Args) == 1 && (newInvocation(v).isBuiltin("len") || isLibraryFunction(method) && !isError(v.Type())) {
				return v.Call.Value.Name() + "(" + formatExpression(v.Call.Args[0], depth+1) + ")"
			}
		}
	}
	return fmt.Sprintf("<%p>", resolveVariable(v))
}

// invalidateConditions removes the recorded conditions that read the assigned variable.
func (s *state) invalidateConditions(variable ssa.Value) {
	var expression string
	maps.DeleteFunc(s.slots, func(at slot, _ value) bool {
		if at.root == nil && expression == "" {
			expression = formatExpression(variable, 0)
		}
		return at.root == nil && strings.Contains(at.path, expression)
	})
}

// invalidateLoopConditions removes the recorded conditions that the loop at header recomputes.
func (s *state) invalidateLoopConditions(header *ssa.BasicBlock) {
	maps.DeleteFunc(s.slots, func(at slot, v value) bool {
		computed, ok := v.site.(ssa.Instruction)
		return at.root == nil && ok && computed.Parent() == header.Parent() && header.Dominates(computed.Block())
	})
}

func (c condition) getSlot() slot { return slot{path: c.subject + c.comparand} }

// lookupCondition returns the outcome of c that earlier branches imply, or unknown.
func (s *state) lookupCondition(c condition) kind {
	if earlier := s.get(c.getSlot()).kind; earlier != unknown {
		return toKind((earlier == nonZero) != c.isNegated)
	}
	for at, v := range s.slots {
		// The subject equals another constant.
		if at.root == nil && c.comparand != "" && v.kind == nonZero && v.path == c.subject && at.path != c.subject {
			return toKind(c.isNegated)
		}
	}
	return unknown
}

func (s *state) recordCondition(c condition, branch *ssa.If, isTrue bool) {
	s.set(c.getSlot(), value{toKind(isTrue != c.isNegated), branch.Cond, c.subject})
}
