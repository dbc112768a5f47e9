// Package generated has the launchers that ccl gen writes for every kind of parameter.
// Its tests launch them.
package generated

//go:generate go tool ccl gen -I testdata/include -D ROW_LENGTH=3 testdata/kinds.cl
