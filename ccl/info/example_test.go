package info_test

import (
	"fmt"
	"log"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/info"
)

func ExampleParam_Of() {
	devices, err := ccl.Devices()
	if err != nil {
		log.Fatal(err)
	}
	floats, err := info.DeviceSingleFPConfig.Of(devices[0])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("has infinities:", floats&info.FPInfNan != 0)
	// Output: has infinities: true
}

func ExampleSet_Of() {
	ctx, err := ccl.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer ctx.Destroy()
	buffer, err := ccl.NewBuffer[float32](ctx, 1024, ccl.ReadOnly)
	if err != nil {
		log.Fatal(err)
	}
	defer buffer.Destroy()

	values, err := info.MemParams.Of(buffer)
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range values[:3] {
		fmt.Println(v.Name, v.Text)
	}
	// Output:
	// CL_MEM_TYPE CL_MEM_OBJECT_BUFFER
	// CL_MEM_FLAGS CL_MEM_READ_ONLY
	// CL_MEM_SIZE 4096 bytes (4 KiB)
}
