package compiler

import "github.com/goccl/goccl/internal/clc"

func (r *BuildSpec) Parse(i int) (*clc.Unit, error) { return r.parse(i) }
