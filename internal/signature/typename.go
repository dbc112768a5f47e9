package signature

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// builtins maps the type names that resolve without a probe.
var builtins = func() map[string]Type {
	m := map[string]Type{"void": {Kind: Untyped}}
	for s := Char; s <= Double; s++ {
		m[s.String()] = newNumberType(s, 1)
		for _, w := range vectorWidths {
			m[newNumberType(s, w).String()] = newNumberType(s, w)
		}
	}
	for _, s := range []Scalar{Char, Short, Int, Long} {
		m["signed "+s.String()] = newNumberType(s, 1)
		m["unsigned "+s.String()] = newNumberType(s+1, 1)
	}
	for _, s := range []Scalar{Int, UInt, Long, ULong, Float, Double} {
		m["atomic_"+s.String()] = newNumberType(s, 1)
	}
	m["unsigned"] = newNumberType(UInt, 1)
	return m
}()

// qualifierWords are words that some drivers leave in a type's name, though
// the specification requires removing them.
var qualifierWords = []string{
	"const", "volatile", "restrict", "global", "constant", "local", "private", "generic",
	"read_only", "write_only", "read_write",
}

// extVector is how clang spells a vector once the typedef is stripped.
var extVector = regexp.MustCompile(`^(.+?) ?__attribute__\(\(ext_vector_type\((\d+)\)\)\)$`)

var imageName = regexp.MustCompile(`^image[123]d\w*_t$`)

// splitTypeName returns a driver's type name without qualifiers and stars, and
// the number of stars.
func splitTypeName(typeName string) (base string, stars int) {
	words := strings.Fields(strings.ReplaceAll(typeName, "*", " "))
	words = slices.DeleteFunc(words, func(w string) bool {
		return slices.Contains(qualifierWords, strings.TrimPrefix(w, "__"))
	})
	base = strings.Join(words, " ")
	if m := extVector.FindStringSubmatch(base); m != nil {
		width, _ := strconv.Atoi(m[2])
		if t := builtins[m[1]]; t.Width == 1 && isValidWidth(width) {
			base = newNumberType(t.Scalar, width).String()
		}
	}
	return base, strings.Count(typeName, "*")
}

var lastDimension = regexp.MustCompile(` ?\[(\d{1,10})\]$`)

// splitDimensions splits a name such as "float[2][3]" into the item type and the lengths.
func splitDimensions(name string) (item string, dimensions []int) {
	for {
		match := lastDimension.FindStringSubmatch(name)
		if match == nil {
			return name, dimensions
		}
		length, _ := strconv.Atoi(match[1])
		name, dimensions = strings.TrimSuffix(name, match[0]), slices.Insert(dimensions, 0, length)
	}
}

// baseTypeName returns TypeName without stars and array dimensions.
func (p *Param) baseTypeName() string {
	name, _ := splitDimensions(strings.TrimRight(p.TypeName, "*"))
	return name
}

// IsBuiltIn reports whether typeName, which may have qualifiers and stars, is a number,
// void, a sampler or an image.
func IsBuiltIn(typeName string) bool {
	base, _ := splitTypeName(typeName)
	_, isNumber := builtins[base]
	return isNumber || base == "sampler_t" || imageName.MatchString(base)
}

// NamesImageType reports whether the parameter's type is one of OpenCL C's image
// types by that name, and not by a typedef.
func (p *Param) NamesImageType() bool { return imageName.MatchString(p.TypeName) }
