package cclvet

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// isTrueOnEntry reports whether constants make the condition of branch true when its block
// is entered from predecessor. That is the case for a loop that runs at least once.
func isTrueOnEntry(branch *ssa.If, predecessor *ssa.BasicBlock) bool {
	block := branch.Block()
	if ok, isExtract := branch.Cond.(*ssa.Extract); isExtract {
		next, isNext := ok.Tuple.(*ssa.Next)
		return isNext && ok.Index == 0 && next.Block() == block && !block.Dominates(predecessor) && isNonEmptyLiteral(next.Iter.(*ssa.Range).X)
	}
	return isConstantTrue(branch.Cond, block, slices.Index(block.Preds, predecessor))
}

// isConstantTrue reports whether v is an integer comparison that holds on an edge into block.
// An edge of -1 denotes any edge.
func isConstantTrue(v ssa.Value, block *ssa.BasicBlock, edge int) bool {
	comparison, ok := v.(*ssa.BinOp)
	if !ok {
		return false
	}
	x, y := foldInteger(comparison.X, block, edge), foldInteger(comparison.Y, block, edge)
	return x.Kind() == constant.Int && y.Kind() == constant.Int && constant.Compare(x, comparison.Op, y)
}

// foldInteger returns the value of v on an edge into block, or an unknown constant.
func foldInteger(v ssa.Value, block *ssa.BasicBlock, edge int) constant.Value {
	switch v := v.(type) {
	case *ssa.Const:
		if v.Value != nil && v.Value.Kind() == constant.Int {
			return v.Value
		}
	case *ssa.Phi:
		if v.Block() == block && edge >= 0 {
			return foldInteger(v.Edges[edge], block, -1)
		}
	case *ssa.BinOp:
		if v.Op == token.ADD && types.Identical(v.Type(), types.Typ[types.Int]) { // the index of a range loop starts at -1
			return constant.BinaryOp(foldInteger(v.X, block, edge), token.ADD, foldInteger(v.Y, block, edge))
		}
	case *ssa.Call:
		if newInvocation(v).isBuiltin("len") {
			return foldLength(v.Call.Args[0])
		}
	}
	return constant.MakeUnknown()
}

// foldLength returns the length of a slice literal or of a slice of a whole array, or an unknown constant.
func foldLength(v ssa.Value) constant.Value {
	if slice, ok := v.(*ssa.Slice); ok && slice.Low == nil && slice.High == nil {
		if pointer, ok := slice.X.Type().Underlying().(*types.Pointer); ok {
			if array, ok := pointer.Elem().Underlying().(*types.Array); ok {
				return constant.MakeInt64(array.Len())
			}
		}
	}
	return constant.MakeUnknown()
}

// isNonEmptyLiteral reports whether v is a non-empty string constant, or a non-empty map
// literal from which nothing can delete a key.
func isNonEmptyLiteral(v ssa.Value) (isNonEmpty bool) {
	switch v := v.(type) {
	case *ssa.Const:
		return v.Value != nil && constant.StringVal(v.Value) != ""
	case *ssa.MakeMap:
		for _, use := range *v.Referrers() {
			if update, ok := use.(*ssa.MapUpdate); ok && update.Map == v {
				isNonEmpty = isNonEmpty || update.Block() == v.Block()
			} else if _, ok := use.(*ssa.Range); !ok {
				return false
			}
		}
	}
	return isNonEmpty
}
