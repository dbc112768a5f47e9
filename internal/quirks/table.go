package quirks

// The drivers. A rule has no upper bound unless a release is known to lack the bug.
var (
	appleGPU  = rule{platformName: "Apple"}.onDevice(`^Apple M`)
	intelCPU  = rule{platformName: "Intel(R) OpenCL"}.onDevice(`\(Build \d+\)`) // the GPU platform's name has the same prefix
	intelGPU  = rule{platformName: "Intel(R) OpenCL"}.onDevice(`\bNEO\b`)
	nvidia    = rule{platformName: "NVIDIA CUDA"}
	oclgrind  = rule{platformName: "Oclgrind"}
	pocl      = rule{platformName: "Portable Computing Language"}
	poclBasic = pocl.onDevice(`^(basic|cpu-minimal)-`)
	rusticl   = rule{platformName: "rusticl"} // by Mesa's version
)

// Queues and events.
var (
	// NotThreadSafe: concurrent calls corrupt the driver's state.
	NotThreadSafe = declare("NotThreadSafe", oclgrind)
	// ExecutesOnlyInWait: commands execute only inside a flush or a wait, which
	// spins while one of them depends on an incomplete user event.
	ExecutesOnlyInWait = declare("ExecutesOnlyInWait", oclgrind)
	// ExecutesInEnqueue: the device has no thread. Its waits return while another
	// device still blocks the command, and completing a user event with a dependent hangs.
	ExecutesInEnqueue = declare("ExecutesInEnqueue", poclBasic)
	// FinishSkipsFlushedCommands: clFinish and blocking transfers wait only for
	// commands that no other call has flushed.
	FinishSkipsFlushedCommands = declare("FinishSkipsFlushedCommands", rusticl)
	// QueueAccessedAfterFinish: a driver thread locks the queue after clFinish has returned.
	QueueAccessedAfterFinish = declare("QueueAccessedAfterFinish", pocl.since(4))
	// QueueReleaseNeedsFinish: a driver thread references an out-of-order queue briefly after its
	// command completes, and deadlocks if that reference is the last. clFinish waits for the thread.
	QueueReleaseNeedsFinish = declare("QueueReleaseNeedsFinish", intelCPU)
	// DeviceAccessedAfterCompletion: a driver thread uses a sub-device after its
	// last command is reported complete.
	DeviceAccessedAfterCompletion = declare("DeviceAccessedAfterCompletion", pocl)
	// RemoteFailureSpreads: when one server dies, the others stop responding while
	// their devices still report that they are available.
	RemoteFailureSpreads = declare("RemoteFailureSpreads", pocl.onDevice(`pocl-remote`))
	// NoTimestamps: profiling times are always 0, 1, 2 and 3.
	NoTimestamps = declare("NoTimestamps", rusticl.until(23))
	// TimestampsInMachTicks: profiling times count units of 125/3 ns, not nanoseconds.
	TimestampsInMachTicks = declare("TimestampsInMachTicks", appleGPU)
)

// Memory objects.
var (
	// SlowPageableTransfers: the driver copies ordinary host memory to page-locked
	// memory on one thread, several times slower than the bus.
	SlowPageableTransfers = declare("SlowPageableTransfers", nvidia)
	// SlowBufferInitialization: CL_MEM_COPY_HOST_PTR faults in small pages on one thread.
	SlowBufferInitialization = declare("SlowBufferInitialization", pocl)
	// MigrationCrashes: migrating a sub-buffer, or behind a waiting command, crashes.
	MigrationCrashes = declare("MigrationCrashes", nvidia)
	// UnmapEndsOldestMapping: an unmap frees the record of the oldest mapping of its
	// address, even if that map has not executed.
	UnmapEndsOldestMapping = declare("UnmapEndsOldestMapping", pocl)
	// UnmapRequiresCompletedMap: an unmap is rejected until its map has executed.
	UnmapRequiresCompletedMap = declare("UnmapRequiresCompletedMap", rusticl)
	// EnqueueWalksSubBuffers: an enqueue on a buffer walks its sub-buffers without a
	// lock and retains them all, and a driver thread releases them after completion.
	EnqueueWalksSubBuffers = declare("EnqueueWalksSubBuffers", pocl.since(7))
	// CopyIgnoresSubBufferOrigin: a rectangular or image copy of a sub-buffer
	// crashes or copies the wrong bytes.
	CopyIgnoresSubBufferOrigin = declare("CopyIgnoresSubBufferOrigin", pocl.until(7), rusticl)
	// Image1DArrayCopyWrongLayer: any copy of a 1D image array is rejected or uses the wrong layers.
	Image1DArrayCopyWrongLayer = declare("Image1DArrayCopyWrongLayer", nvidia)
	// CopyWithinImageArrayFails: a copy within one image array is rejected as overlapping,
	// or uses the wrong layers.
	CopyWithinImageArrayFails = declare("CopyWithinImageArrayFails", nvidia, intelCPU)
	// SVMBufferHasNoSubBuffers: clCreateSubBuffer rejects a buffer over shared virtual
	// memory. A buffer over a part of that memory is used instead.
	SVMBufferHasNoSubBuffers = declare("SVMBufferHasNoSubBuffers", intelCPU)
	// Image1DKindsBroken: 1D arrays and 1D buffer images address the wrong pixels.
	Image1DKindsBroken = declare("Image1DKindsBroken", rusticl.until(23))
	// BufferImageNotRetained: a launch does not retain its 1D buffer image.
	BufferImageNotRetained = declare("BufferImageNotRetained", pocl)
	// SoleBufferImageCrashes: a launch whose only memory is a 1D buffer image crashes.
	SoleBufferImageCrashes = declare("SoleBufferImageCrashes", pocl.until(7))
)

// Programs and kernels.
var (
	// LocalMemoryCountedTwice: CL_KERNEL_LOCAL_MEM_SIZE is twice the real size.
	LocalMemoryCountedTwice = declare("LocalMemoryCountedTwice", rusticl.until(23))
	// LocalArraysNotCounted: CL_KERNEL_LOCAL_MEM_SIZE omits a kernel's own arrays.
	LocalArraysNotCounted = declare("LocalArraysNotCounted", pocl.since(5).until(7))
	// RegistersLimitGroupSize: a launch fails if its kernel has too many registers for the
	// local size, whatever CL_KERNEL_WORK_GROUP_SIZE says. -cl-nv-maxrregcount limits them.
	RegistersLimitGroupSize = declare("RegistersLimitGroupSize", nvidia)
	// InstrumentedKernelsFail: memcheck's variant of a small kernel takes minutes to compile,
	// exceeds the limit on loop iterations, or aborts the process in clCreateKernel.
	InstrumentedKernelsFail = declare("InstrumentedKernelsFail", rusticl.until(23), rusticl.onDevice(`llvmpipe`))
	// SuccessfulBuildHasNoLog: warnings are discarded.
	SuccessfulBuildHasNoLog = declare("SuccessfulBuildHasNoLog", rusticl)
	// FlexibleArrayEndsProcess: the compiler exits on a flexible array member, which OpenCL C lacks.
	FlexibleArrayEndsProcess = declare("FlexibleArrayEndsProcess", rusticl, intelGPU)
	// WarningsNeverFail: -Werror is ignored.
	WarningsNeverFail = declare("WarningsNeverFail", oclgrind)
	// LinkAcceptsUndefinedFunctions: the linker reports no undefined function.
	LinkAcceptsUndefinedFunctions = declare("LinkAcceptsUndefinedFunctions", oclgrind)
)

// Capabilities that no query reports.
var (
	// DevicesFromEnvironment: POCL_DEVICES chooses the devices, so tests can request several.
	DevicesFromEnvironment = declare("DevicesFromEnvironment", pocl)
	// ChecksMemoryAccesses: the driver reports bad accesses in kernels to OCLGRIND_LOG.
	ChecksMemoryAccesses = declare("ChecksMemoryAccesses", oclgrind)
	// UnlistedHalfSupport: half arguments work although cl_khr_fp16 is not listed.
	UnlistedHalfSupport = declare("UnlistedHalfSupport", oclgrind)
)

// Flags that select the code paths of package kernels.
var (
	// LoopIterationsLimited: a CPU device executes as a GPU does, and ends a
	// work-item's loops after 65,535 iterations.
	LoopIterationsLimited = declare("LoopIterationsLimited", rule{}.onDevice(`llvmpipe`))
	// AcceptsInlinePTX: NVIDIA's own compiler builds the programs. This is a
	// capability that no query reports.
	AcceptsInlinePTX = declare("AcceptsInlinePTX", nvidia)
)

// SPIRVLacksArgInfo marks drivers that report no argument info for a program from SPIR-V,
// so that its parameters have unknown types.
var SPIRVLacksArgInfo = declare("SPIRVLacksArgInfo", intelCPU)

// Compilers.
var (
	// FailedBuildIsPermanent: after a failed build, a program repeats its error with any
	// options, or keeps that error in every later log.
	FailedBuildIsPermanent = declare("FailedBuildIsPermanent", intelCPU, intelGPU)
	// RenamesBuiltInNames: a kernel with the name of a built-in function gets the prefix "_cl_".
	RenamesBuiltInNames = declare("RenamesBuiltInNames", pocl)
)
