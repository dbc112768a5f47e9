package cclvet

import "golang.org/x/tools/go/ssa"

// isLiveAt reports whether v may be read after the φ-nodes of block, before v is defined again.
func (c *checker) isLiveAt(v ssa.Value, block *ssa.BasicBlock) bool {
	if phi, ok := v.(*ssa.Phi); ok && phi.Block() == block {
		return true
	}
	live, ok := c.liveBlocks[v]
	if !ok {
		live = computeLiveBlocks(v)
		c.liveBlocks[v] = live
	}
	return live[block.Index]
}

func computeLiveBlocks(v ssa.Value) []bool {
	live := make([]bool, len(v.Parent().Blocks))
	var definition *ssa.BasicBlock
	if instruction, ok := v.(ssa.Instruction); ok {
		definition = instruction.Block()
	}
	var mark func(*ssa.BasicBlock)
	mark = func(block *ssa.BasicBlock) {
		if block == definition || live[block.Index] {
			return
		}
		live[block.Index] = true
		for _, predecessor := range block.Preds {
			mark(predecessor)
		}
	}
	for _, use := range *v.Referrers() {
		phi, ok := use.(*ssa.Phi)
		if !ok {
			mark(use.Block())
			continue
		}
		for i, edge := range phi.Edges {
			if edge == v {
				mark(phi.Block().Preds[i])
			}
		}
	}
	return live
}
