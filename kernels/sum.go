package kernels

import _ "embed"

// SumSource is the OpenCL C of the canonical example's kernel,
// sum(a, b, c, d, n), which sets c[i] = a[i] + b[i] + d for i < n.
//
//go:embed sum.cl
var SumSource string
