package ccl_test

import (
	"errors"
	"fmt"
	"log"
	"regexp"
	"strings"
	"testing/fstest"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
)

func ExampleNewProgramFromFS() {
	files := fstest.MapFS{ // usually an embed.FS
		"cl/scale.cl": {Data: []byte("#include \"real.h\"\nkernel void scale(global real* x, real by) { x[get_global_id(0)] *= by; }")},
		"cl/real.h":   {Data: []byte("#pragma once\ntypedef REAL real;")},
	}
	ctx, err := ccl.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer ctx.Destroy()
	prg, err := ccl.NewProgramFromFS(ctx, files, "cl/*.cl")
	if err != nil {
		log.Fatal(err)
	}
	defer prg.Destroy()

	if failure, ok := errors.AsType[*clerr.BuildError](prg.Build()); ok {
		position := regexp.MustCompile(`\S+:\d+:\d+`).FindString(failure.Log) // the rest depends on the driver
		fmt.Println("REAL is missing at", position)
	}
	if err := prg.Build("-DREAL=float"); err != nil {
		log.Fatal(err)
	}
	k, err := prg.Kernel("scale")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(k.Signature(), "with a real of", k.Params()[1].Size, "bytes")
	// Output:
	// REAL is missing at cl/real.h:2:9
	// scale(global real* x, real by) with a real of 4 bytes
}

func ExampleNewLinkedProgram() {
	ctx, err := ccl.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer ctx.Destroy()

	var objects []*ccl.Program
	for _, source := range []string{
		"int answer(void) { return 42; }",
		"int answer(void); kernel void ask(global int* x) { *x = answer(); }",
	} {
		object, err := ccl.NewProgram(ctx, source)
		if err != nil {
			log.Fatal(err)
		}
		defer object.Destroy()
		if err := object.Compile(); err != nil {
			log.Fatal(err)
		}
		objects = append(objects, object)
	}
	prg, err := ccl.NewLinkedProgram(ctx, objects)
	if err != nil {
		log.Fatal(err)
	}
	defer prg.Destroy()
	fmt.Println(prg.KernelNames())
	// Output: [ask] <nil>
}

func ExampleNewProgramFromSaved() {
	ctx, err := ccl.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer ctx.Destroy()
	prg, err := ccl.NewProgram(ctx, "kernel void clear(global int* x) { *x = 0; }")
	if err != nil {
		log.Fatal(err)
	}
	defer prg.Destroy()
	if err := prg.Build(); err != nil {
		log.Fatal(err)
	}
	data, err := prg.MarshalBinary() // or prg.Save(path)
	if err != nil {
		log.Fatal(err)
	}

	loaded, err := ccl.NewProgramFromSaved(ctx, data)
	if err != nil {
		log.Fatal(err)
	}
	defer loaded.Destroy()
	fmt.Println(loaded.KernelNames())

	_, err = ccl.NewProgramFromSaved(ctx, data[:100])
	fmt.Println("truncated:", errors.Is(err, clerr.InvalidBinary))
	// Output:
	// [clear] <nil>
	// truncated: true
}

func ExampleDeclare() {
	type Particle struct {
		Pos  ccl.Float2 `cl:"pos"`
		Mass float32    `cl:"mass"`
		_    [4]byte
	}
	declaration, err := ccl.Declare[Particle]()
	if err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(declaration) {
		if !strings.HasPrefix(line, "#") { // an include guard
			fmt.Print(line)
		}
	}
	// Output:
	// typedef struct {
	//     float2 pos;
	//     float mass;
	//     uchar _pad12[4];
	// } Particle;
}
