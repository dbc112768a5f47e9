package saved

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/signature"
)

var sampleProgram = &Program{
	Options:    "-DN=3",
	Signatures: map[string][]signature.Param{"scale": {signature.NewParam("x", "float4*", 0x119B, 0x11A3, 1)}},
	Binaries:   []Binary{{Device{"A", "P", "1.0"}, []byte{0, 1, 255}}, {Device{"B", "P", "1.0"}, []byte{2}}},
}

func encodeSample(t testing.TB) []byte {
	data, err := sampleProgram.Encode()
	require.NoError(t, err)
	return data
}

func TestProgramRoundTrips(t *testing.T) {
	p, err := Decode(encodeSample(t))
	require.NoError(t, err)
	require.Equal(t, sampleProgram, p)

	data, err := p.FindBinary(Device{"B", "P", "1.0"})
	require.NoError(t, err)
	require.Equal(t, []byte{2}, data)
	_, err = p.FindBinary(Device{"B", "P", "1.1"})
	require.ErrorContains(t, err, "and B (P, driver 1.0), not for B (P, driver 1.1)")
}

// Users have such files. Never regenerate this fixture: a new format gets its own.
func TestFormat1StillParses(t *testing.T) {
	data, err := os.ReadFile("testdata/format1.bin")
	require.NoError(t, err)
	p, err := Decode(data)
	require.NoError(t, err)

	float := signature.Type{Kind: signature.Number, Scalar: signature.Float, Width: 1, Size: 4, Align: 4}
	point := signature.Type{Kind: signature.Struct, Size: 8, Align: 4, Layout: &signature.Layout{Fields: []signature.Field{
		{Name: "x", Size: 4, Type: float}, {Name: "y", Offset: 4, Size: 4, Type: float},
	}}}
	uint4 := signature.Type{Kind: signature.Number, Scalar: signature.UInt, Width: 4, Size: 16, Align: 16}
	require.Equal(t, &Program{
		Options: "-DN=3", Splittable: true,
		Signatures: map[string][]signature.Param{"move": {
			{Name: "p", TypeName: "Point*", Class: signature.Pointer, Address: "global", Const: true, Type: point},
			{Name: "by", TypeName: "real", Class: signature.Value, Type: float},
			{Name: "t", TypeName: "uint4*", Class: signature.LocalPointer, Address: "local", Type: uint4},
			{Name: "i", TypeName: "image2d_t", Class: signature.Image, Access: "read_only"},
			{Name: "s", TypeName: "sampler_t", Class: signature.Sampler},
		}},
		Binaries: []Binary{{Device{"Example device", "Example platform", "1.0"}, []byte{0, 1, 255}}},
	}, p)
}

func TestEveryTruncationAndChangedByteIsRejected(t *testing.T) {
	data := encodeSample(t)
	for i := range data {
		_, err := Decode(data[:i])
		require.ErrorContains(t, err, "truncated")

		changed := slices.Clone(data)
		changed[i] ^= 4
		_, err = Decode(changed)
		require.Error(t, err)
	}
}

func TestOtherFormatsAreIdentified(t *testing.T) {
	_, err := Decode([]byte("kernel void f() {}"))
	require.ErrorContains(t, err, "not a saved goccl program")

	newer := encodeSample(t)
	newer[len(magic)]++
	_, err = Decode(newer)
	require.ErrorContains(t, err, "version 2, and this goccl reads version 1")
}

func FuzzDecode(f *testing.F) {
	data := encodeSample(f)
	f.Add(data)
	f.Add(data[headerSize : len(data)-checksumSize])
	f.Add([]byte(`{"Binaries":[{}],"Signatures":{"k":[{"Class":1,"Type":{"Kind":1,"Scalar":99,"Width":1}}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		// wrapBody adds a valid checksum, so that the fuzzer reaches the body.
		for _, file := range [][]byte{data, wrapBody(data)} {
			p, err := Decode(file)
			if err != nil {
				continue
			}
			for _, params := range p.Signatures {
				for _, param := range params {
					if b, err := param.Encode(nil, int8(1)); err == nil && param.Type.Size != 0 {
						require.Len(t, b, param.Type.Size)
					}
				}
			}
		}
	})
}

// Format 1 has files in which a struct has only a size, and none has the fields added since.
func TestFormat1SignaturesStillCheckArguments(t *testing.T) {
	data, err := os.ReadFile("testdata/format1.bin")
	require.NoError(t, err)
	p, err := Decode(data)
	require.NoError(t, err)
	matching, err := signature.ElementOf[struct{ X, Y float32 }]()
	require.NoError(t, err)
	swapped, err := signature.ElementOf[struct{ Y, X float32 }]()
	require.NoError(t, err)
	require.NoError(t, p.Signatures["move"][0].Accepts(matching))
	require.ErrorContains(t, p.Signatures["move"][0].Accepts(swapped), "field Y is at offset 0")

	p, err = Decode(wrapBody([]byte(`{"Binaries":[{}],"Signatures":{"k":[{"Class":2,"Type":{"Kind":3,"Size":8,"Align":4}}]}}`)))
	require.NoError(t, err)
	require.NoError(t, p.Signatures["k"][0].Accepts(swapped))
}
