// Package generic handles wrappers without importing ccl.
package generic

func Must[T any](v T, err error) T { // want Must:"Aliases"
	if err != nil {
		panic(err)
	}
	return v
}

func Release(d interface{ Destroy() }) { d.Destroy() } // want Release:"References:-1"
