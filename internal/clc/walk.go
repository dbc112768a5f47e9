package clc

import (
	"iter"
	"reflect"
	"slices"

	"modernc.org/cc/v4"
)

// Children yields the nodes and tokens that node consists of, in no particular order,
// except that a list's item precedes the rest of the list.
func Children(node cc.Node) iter.Seq[cc.Node] {
	return func(yield func(cc.Node) bool) {
		if _, isToken := node.(*cc.Token); isToken {
			return
		}
		fields := reflect.ValueOf(node).Elem()
		for i := range fields.NumField() { // Value.Fields is slower: it decodes each StructField
			field := fields.Field(i)
			if !field.CanInterface() || field.IsZero() {
				continue
			}
			if field.Kind() == reflect.Struct {
				field = field.Addr()
			}
			// An interface may hold a nil pointer.
			if child, isNode := reflect.TypeAssert[cc.Node](field); isNode && !reflect.ValueOf(child).IsNil() && !yield(child) {
				return
			}
		}
	}
}

// Walk yields root and its descendants, tokens included, each before its children.
// It uses no recursion, since cc's lists are linked.
func Walk(root cc.Node) iter.Seq[cc.Node] {
	return func(yield func(cc.Node) bool) {
		for stack := []cc.Node{root}; len(stack) > 0; {
			node := stack[len(stack)-1]
			if !yield(node) {
				return
			}
			stack = slices.AppendSeq(stack[:len(stack)-1], Children(node))
		}
	}
}
