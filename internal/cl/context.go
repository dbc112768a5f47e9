package cl

var (
	getPlatformIDs                   = declareCompiling("clGetPlatformIDs")
	getDeviceIDs                     = declareCompiling("clGetDeviceIDs")
	createContext                    = declareCompiling("clCreateContext")
	createCommandQueue               = declare("clCreateCommandQueue")
	createCommandQueueWithProperties = declare("clCreateCommandQueueWithProperties")
	flush                            = declare("clFlush")
	finish                           = declare("clFinish")
)

// queryList calls a function that ends in (num_entries, entries, num_entries_ret)
// twice: for the count, then for the entries.
func queryList[T any](fn *Func, args ...uintptr) ([]T, error) {
	count := new(uint32)
	f := newFrame()
	if err := f.callForStatus(fn, append(args, 0, 0, passPointer(f, count))...); err != nil || *count == 0 {
		return nil, err
	}
	list := make([]T, *count)
	f = newFrame()
	if err := f.callForStatus(fn, append(args, uintptr(len(list)), passSlice(f, list), 0)...); err != nil {
		return nil, err
	}
	return list, nil
}

// GetPlatformIDs is clGetPlatformIDs.
func GetPlatformIDs() ([]Handle, error) {
	defer enlargeThreadStacks()() // the loader may enumerate devices to sort the platforms
	return queryList[Handle](getPlatformIDs)
}

// GetDeviceIDs is clGetDeviceIDs for all types of device.
func GetDeviceIDs(platform Handle) ([]Handle, error) {
	defer enlargeThreadStacks()()
	return queryList[Handle](getDeviceIDs, platform, DeviceTypeAll)
}

// CreateContext is clCreateContext.
func CreateContext(platform Handle, devices []Handle) (Handle, error) {
	f := newFrame()
	properties := []uintptr{ContextPlatform, platform, 0}
	return f.callForResult(createContext, passSlice(f, properties), uintptr(len(devices)), passSlice(f, devices), 0, 0, f.passStatusOut())
}

// CreateCommandQueue is the function of OpenCL 1.2.
func CreateCommandQueue(context, device Handle, properties uint64) (Handle, error) {
	f := newFrame()
	return f.callForResult(createCommandQueue, context, device, uintptr(properties), f.passStatusOut())
}

// CreateCommandQueueWithProperties is the function of OpenCL 2.0 and later.
func CreateCommandQueueWithProperties(context, device Handle, properties uint64) (Handle, error) {
	f := newFrame()
	list := []uint64{QueueProperties, properties, 0}
	return f.callForResult(createCommandQueueWithProperties, context, device, passSlice(f, list), f.passStatusOut())
}

// Flush is clFlush.
func Flush(queue Handle) error { return newFrame().callForStatus(flush, queue) }

// Finish is clFinish.
func Finish(queue Handle) error { return newFrame().callForStatus(finish, queue) }
