package signature

import (
	"fmt"
	"hash/crc32"
	"strings"
)

// ListParams returns the parameters of a *ccl.Kernel, for reading only. Package ccl sets
// it, so that the generator and its run-time support need no exported accessor.
var ListParams func(kernel fmt.Stringer) []Param

// GoName returns the Go type that matches a Number or an Enum, such as "ccl.Float4".
func (t Type) GoName() string { return t.goName() }

// SourceName returns the parameter's name without the prefix of quirks.RenamesBuiltInNames.
func (p *Param) SourceName() string { return strings.TrimPrefix(p.Name, "_cl_") }

// SourceTypeName returns the typedef name or tag that p is or points to, as the source spells it.
func (p *Param) SourceTypeName() string {
	return strings.TrimPrefix(strings.Replace(p.baseTypeName(), " _cl_", " ", 1), "_cl_")
}

// Fingerprint returns a declaration of p that changes with everything that a generated
// launcher depends on. It omits typedef names and qualifiers, which drivers report
// differently. Generated files contain it, so its format must not change.
//
// It returns "" if the driver did not describe p.
func (p *Param) Fingerprint() string {
	var text string
	switch {
	case p.Class == Image:
		text = p.Access + " image"
	case p.Class == Sampler:
		text = "sampler_t"
	case p.Class == Unknown || p.Type.Kind == Unresolved:
		return ""
	case p.Class == Value:
		text = formatFingerprint(p.Type)
	case strings.HasSuffix(p.TypeName, "**"):
		text = p.Address + " " + formatFingerprint(Type{Kind: Address}) + "*"
	default:
		text = p.Address + " " + formatFingerprint(p.Type) + formatDimensions(p.Dimensions) + "*"
	}
	return text + " " + p.SourceName()
}

// formatFingerprint gives a struct as its size and a checksum of its fields.
func formatFingerprint(t Type) string {
	switch {
	case t.Kind == Number:
		return t.String()
	case t.Kind == Enum:
		return fmt.Sprintf("enum(%d bytes)", t.Size)
	case t.Kind == Address:
		return "pointer"
	case t.Kind == Struct && t.Layout != nil && t.Layout.Error == "":
		checksum := crc32.NewIEEE()
		for _, f := range t.Layout.Fields {
			fmt.Fprintln(checksum, f.Name, f.Offset, f.Size, formatFingerprint(f.Type), f.Dimensions)
		}
		return fmt.Sprintf("struct(%d bytes, layout %08x)", t.Size, checksum.Sum32())
	case t.Kind == Untyped || t.Size == 0:
		return "void"
	}
	return fmt.Sprintf("opaque(%d bytes)", t.Size)
}
