package signature

import (
	"fmt"
	"strings"
)

// Class is the kind of argument that a parameter requires.
type Class uint8

// The values are part of the saved-binary format.
const (
	Unknown      Class = iota // there is no signature
	Value                     // a scalar, vector or struct, by value
	Pointer                   // to global or constant memory
	LocalPointer              // to local memory
	Image
	Sampler
)

// The values of clGetKernelArgInfo.
const (
	addressGlobal   = 0x119B
	addressLocal    = 0x119C
	addressConstant = 0x119D

	accessReadOnly  = 0x11A0
	accessWriteOnly = 0x11A1
	accessReadWrite = 0x11A2

	qualifierConst    = 1
	qualifierRestrict = 2
	qualifierVolatile = 4
	qualifierPipe     = 8
)

var (
	addressNames = map[uint32]string{addressGlobal: "global", addressLocal: "local", addressConstant: "constant"}
	accessNames  = map[uint32]string{accessReadOnly: "read_only", accessWriteOnly: "write_only", accessReadWrite: "read_write"}
)

// Param is one parameter of a kernel. The zero Param has no signature.
type Param struct {
	Name, TypeName string
	Class          Class
	Address        string // of a pointer: "global", "constant" or "local"
	Access         string // of an image: "read_only", "write_only" or "read_write"

	Const, Restrict, Volatile bool // of a pointer

	Type Type // of a value, or of what a pointer points to; of an array, the type of its items
	// Dimensions are those of the array that a pointer points to, outermost first.
	Dimensions []int `json:",omitempty"`
}

// NewParam creates a Param from the values of clGetKernelArgInfo. The Type of a
// typedef or struct stays Unresolved until a Probe has queried the compiler.
func NewParam(name, typeName string, address, access uint32, qualifiers uint64) Param {
	base, stars := splitTypeName(typeName)
	p := Param{Name: name, TypeName: base + strings.Repeat("*", stars)}
	switch {
	case base == "" || qualifiers&qualifierPipe != 0:
	case stars == 0 && (imageName.MatchString(base) || accessNames[access] != ""):
		p.Class, p.Access = Image, accessNames[access]
	case stars == 0 && base == "sampler_t":
		p.Class = Sampler
	case addressNames[address] != "":
		p.Class, p.Address = Pointer, addressNames[address]
		if address == addressLocal {
			p.Class = LocalPointer
		}
		p.Const = qualifiers&qualifierConst != 0 && address != addressConstant
		p.Restrict = qualifiers&qualifierRestrict != 0
		p.Volatile = qualifiers&qualifierVolatile != 0
		base, p.Dimensions = splitDimensions(base)
		p.Type = builtins[base]
		if stars > 1 {
			p.Type, p.Dimensions = Type{Kind: Untyped}, nil
		}
	case stars == 0:
		p.Class, p.Type = Value, builtins[base]
	}
	return p
}

// RelaxTypeChecks discards what SPIR-V does not record, and a driver can only guess: the
// sign of an integer, and what a pointer points to.
func (p *Param) RelaxTypeChecks() {
	switch {
	case p.Class == Pointer || p.Class == LocalPointer:
		p.Type, p.Dimensions = Type{Kind: Untyped}, nil
	case p.Type.Scalar.isInteger():
		p.Type.Kind = Enum
	}
}

// Valid reports whether p, which came from a file, is consistent.
func (p *Param) Valid() bool { return p.Class <= Sampler && p.Type.Valid() }

// String returns the declaration, such as "global const float4* xs".
func (p Param) String() string {
	if p.TypeName == "" {
		return "?"
	}
	words := []string{p.Address, p.Access}
	if p.Const {
		words = append(words, "const")
	}
	if p.Volatile {
		words = append(words, "volatile")
	}
	words = append(words, p.TypeName)
	if p.Restrict {
		words = append(words, "restrict")
	}
	return strings.Join(strings.Fields(strings.Join(append(words, p.Name), " ")), " ")
}

// formatType returns the type's name, and what a typedef or struct resolves to.
func (p *Param) formatType() string {
	name := strings.TrimSpace(p.Address + " " + p.TypeName)
	base := p.baseTypeName()
	if _, builtin := builtins[base]; builtin || p.Type.Kind == Unresolved || p.Type.Kind == Untyped {
		return name
	}
	if base != p.TypeName {
		return fmt.Sprintf("%s (%s is %s)", name, base, p.Type)
	}
	return fmt.Sprintf("%s (%s)", name, p.Type)
}

// AcceptsSampler reports whether a sampler may be given. An unresolved name may
// be a typedef of sampler_t.
func (p *Param) AcceptsSampler() bool {
	return p.Class == Sampler || p.Class == Unknown || p.Class == Value && p.Type.Kind == Unresolved
}

// NewMismatchError returns the error for an argument of the wrong kind. actual names its type.
func (p *Param) NewMismatchError(actual string) error {
	return fmt.Errorf("got %s for %s, expected %s", actual, p.formatType(), p.describeExpected())
}

func (p *Param) describeExpected() string {
	t := p.Type
	element := "T"
	if t.Scalar != NoScalar {
		element = t.goName()
	}
	switch {
	case p.Class == Pointer:
		return "a *ccl.Buffer[" + element + "]"
	case p.Class == LocalPointer:
		return "ccl.Local[" + element + "](n)"
	case p.Class == Image:
		return "an image"
	case p.Class == Sampler:
		return "a sampler"
	case t.Width > 1:
		return "a " + element
	case t.Scalar.isInteger():
		return "an integer"
	case t.Width == 1:
		return "a number"
	case t.Kind == Struct:
		return fmt.Sprintf("a Go struct with that layout, or a [%d]byte", t.Size)
	default:
		return "a value of the same size"
	}
}

// Alignment returns the alignment, in bytes, that the memory behind a pointer
// needs, or 1 when that is unknown.
func (p *Param) Alignment() int { return max(p.Type.Align, 1) }

// Accepts checks the element type of a buffer, or of local memory, that is
// given for a pointer. Bytes match anything.
func (p *Param) Accepts(e *Element) error {
	if p.Class != Pointer && p.Class != LocalPointer && p.Class != Unknown {
		return p.NewMismatchError("memory of " + e.Name)
	}
	if p.matchesElement(e) || e.Scalar == UChar && e.Size == 1 {
		return nil
	}
	err := p.newElementError(e)
	if p.Class == Pointer && (p.Type.Kind == Struct || p.Type.Kind == Union || e.structType != nil) {
		return fmt.Errorf("%w; ccl.Unchecked(buffer) skips this check", err)
	}
	return err
}

// matchesElement reports whether an array of e is also an array of what p points to.
func (p *Param) matchesElement(e *Element) bool {
	switch t := &p.Type; {
	case p.Dimensions != nil && hasOtherShape(t, p.Dimensions, e):
		return false
	case t.Kind == Number:
		scalar := e.Scalar
		if p.Dimensions != nil { // a Go struct may name the items of a row
			scalar = e.uniformScalar
		}
		return scalar == t.Scalar && (t.Width != 3 || e.Width == 1 || e.Size%t.Size == 0) && !t.lacksPaddingComponent(e)
	case t.Kind == Enum:
		return e.Scalar.isInteger() && e.Scalar.Size() == t.Scalar.Size()
	case t.Kind == Struct && e.structType != nil:
		return t.checkStruct(e.structType) == nil
	case t.Kind == Struct:
		return e.isBytes() && e.Size == t.Size
	case t.Kind == Union:
		return e.Size == t.Size && e.paddingErr == nil
	case t.Kind == Opaque:
		return e.Size == t.Size || e.Scalar.Size() == t.Size
	default:
		return e.paddingErr == nil
	}
}

// lacksPaddingComponent reports whether t is a 3-component vector and e an array of unpadded triples.
func (t *Type) lacksPaddingComponent(e *Element) bool {
	return t.Width == 3 && e.stride == 3*t.Scalar.Size()
}

func (p *Param) newElementError(e *Element) error {
	var cause error
	switch t := p.Type; {
	case hasOtherShape(&t, p.Dimensions, e):
		cause = fmt.Errorf("the dimensions are not %s", formatDimensions(p.Dimensions))
	case t.Kind == Struct && e.structType != nil:
		cause = t.checkStruct(e.structType)
	case t.Kind == Number && t.Scalar == e.Scalar:
		cause = fmt.Errorf("a 3-component vector has the size of a 4-component one, so use %s", t.goName())
	case t.Scalar == NoScalar && e.paddingErr != nil:
		cause = e.paddingErr
	default:
		return p.NewMismatchError("elements of " + e.Name)
	}
	return fmt.Errorf("got elements of %s for %s: %w", e.Name, p.formatType(), cause)
}
