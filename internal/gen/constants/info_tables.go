package main

import "regexp"

// Facts about info parameters that the Khronos headers lack.

// sets names the variable of ccl/info that holds each group of parameters.
var sets = map[string]string{
	"cl_platform_info": "PlatformParams", "cl_device_info": "DeviceParams", "cl_context_info": "ContextParams",
	"cl_command_queue_info": "QueueParams", "cl_mem_info": "MemParams", "cl_image_info": "ImageParams", "cl_sampler_info": "SamplerParams",
	"cl_program_info": "ProgramParams", "cl_program_build_info": "BuildParams",
	"cl_kernel_info": "KernelParams", "cl_kernel_arg_info": "ArgParams", "cl_kernel_work_group_info": "WorkGroupParams",
	"cl_kernel_sub_group_info": "SubGroupParams", "cl_event_info": "EventParams", "cl_profiling_info": "ProfilingParams",
}

// A namedType is a C type whose values have names. They are listed under the heading
// of that name in cl.h or, if there is a pattern, match it in cl_ext.h.
type namedType struct{ c, name, base, pattern string }

const bitfield = "uint64"

var namedTypes = []namedType{
	{"cl_device_type", "DeviceTypeFlags", bitfield, ""},
	{"cl_device_fp_config", "FPFlags", bitfield, ""},
	{"cl_device_exec_capabilities", "ExecFlags", bitfield, ""},
	{"cl_command_queue_properties", "QueueFlags", bitfield, ""},
	{"cl_device_affinity_domain", "AffinityFlags", bitfield, ""},
	{"cl_device_svm_capabilities", "SVMFlags", bitfield, ""},
	{"cl_device_atomic_capabilities", "AtomicFlags", bitfield, ""},
	{"cl_device_device_enqueue_capabilities", "EnqueueFlags", bitfield, ""},
	{"cl_mem_flags", "MemoryFlags", bitfield, ""},
	{"cl_kernel_arg_type_qualifier", "QualifierFlags", bitfield, ""},
	{"cl_device_command_buffer_capabilities_khr", "CommandBufferFlags", bitfield, `^CL_COMMAND_BUFFER_CAPABILITY_`},
	{"cl_mutable_dispatch_fields_khr", "MutableDispatchFlags", bitfield, `^CL_MUTABLE_DISPATCH_\w+=\(`},
	{"cl_device_integer_dot_product_capabilities_khr", "DotProductFlags", bitfield, `^CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_`},
	{"cl_device_feature_capabilities_intel", "IntelFeatureFlags", bitfield, `^CL_DEVICE_FEATURE_FLAG_`},
	{"cl_device_unified_shared_memory_capabilities_intel", "IntelMemoryFlags", bitfield, `^CL_UNIFIED_SHARED_MEMORY_`},
	{"cl_device_mem_cache_type", "CacheType", "uint32", ""},
	{"cl_device_local_mem_type", "LocalMemType", "uint32", ""},
	{"cl_device_partition_property", "Partition", "int64", ""},
	{"cl_mem_object_type", "MemObjectType", "uint32", ""},
	{"cl_channel_order", "ChannelOrder", "uint32", ""},
	{"cl_channel_type", "ChannelType", "uint32", ""},
	{"cl_addressing_mode", "AddressingMode", "uint32", ""},
	{"cl_filter_mode", "FilterMode", "uint32", ""},
	{"cl_program_binary_type", "BinaryType", "uint32", ""},
	{"cl_build_status", "BuildStatus", "int32", ""},
	{"cl_kernel_arg_address_qualifier", "AddressQualifier", "uint32", ""},
	{"cl_kernel_arg_access_qualifier", "AccessQualifier", "uint32", ""},
	{"cl_command_type", "CommandType", "uint32", ""},
	{"command execution status", "ExecutionStatus", "int32", ""},
	{"cl_external_memory_handle_type_khr", "MemoryHandleType", "uint32", `^CL_EXTERNAL_MEMORY_HANDLE_`},
	{"cl_external_semaphore_handle_type_khr", "SemaphoreHandleType", "uint32", `^CL_SEMAPHORE_HANDLE_(OPAQUE|SYNC|D3D)`},
	{"cl_semaphore_type_khr", "SemaphoreType", "uint32", `^CL_SEMAPHORE_TYPE_BINARY`},
}

// numberTypes has the Go types of the other scalars of opencl.hpp.
var numberTypes = map[string]string{
	"cl_uint": "uint32", "cl_ulong": "uint64", "size_type": "uint64", "cl_bitfield": "uint64",
	"cl_context_properties": "uint64", "cl_queue_properties": "uint64", "cl_mem_properties": "uint64",
	"cl_sampler_properties": "uint64", "cl_version": "Version", "cl_version_khr": "Version", "unsigned char": "byte",
	"void*": "Address", "cl_platform_id": "Address", "Device": "Address", "Context": "Address", "Memory": "Address",
	"Buffer": "Address", "Program": "Address", "CommandQueue": "Address", "DeviceCommandQueue": "Address",
}

// decoders has the functions of ccl/info that read the remaining types.
var decoders = map[string]string{
	"string": "decodeString", "cl_bool": "decodeBool", "cl_float": "decodeFloat", "detail::size_t_array": "decodeList[uint64]",
	"vector<cl_name_version>": "decodeNamedVersions", "uuid_array": "decodeIdentifier", "luid_array": "decodeIdentifier",
	"vector<cl_device_partition_property>": "decodePartitions", "cl_image_format": "decodePixelFormat", "cl_device_pci_bus_info_khr": "decodePCIAddress",
	"cl_device_integer_dot_product_acceleration_properties_khr": "decodeBools",
}

// additionalTypes has the types that opencl.hpp lacks or declares imprecisely, by a pattern
// for the parameter's name. An extension's parameter with no type is excluded.
var additionalTypes = [][2]string{
	{`EVENT_COMMAND_EXECUTION_STATUS`, "command execution status"},
	{`SAMPLER_MIP_FILTER_MODE`, "cl_filter_mode"},
	{`SAMPLER_LOD_M..`, "cl_float"},
	{`DEVICE_SPIR_VERSIONS`, "string"},
	{`DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT`, "cl_version"},
	{`DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR`, "cl_device_command_buffer_capabilities_khr"},
	{`DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR`, "cl_command_queue_properties"},
	{`DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR`, "cl_mutable_dispatch_fields_khr"},
	{`DEVICE_MAX_NAMED_BARRIER_COUNT_KHR`, "cl_uint"},
	{`\w+_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR`, "vector<cl_external_memory_handle_type_khr>"},
	{`\w+_SEMAPHORE_..PORT_HANDLE_TYPES_KHR`, "vector<cl_external_semaphore_handle_type_khr>"},
	{`\w+_SEMAPHORE_TYPES_KHR`, "vector<cl_semaphore_type_khr>"},
	{`DEVICE_(ATTRIBUTE_ASYNC_ENGINE_COUNT|PCI_\w+_ID)_NV`, "cl_uint"},
	{`DEVICE_THREAD_TRACE_SUPPORTED_AMD`, "cl_bool"},
	{`DEVICE_(GFXIP_\w+|AVAILABLE_ASYNC_QUEUES|PCIE_ID)_AMD`, "cl_uint"},
	{`DEVICE_\w+_(WORK_GROUP|CONSTANT_BUFFER)_SIZE_AMD`, "size_type"},
	{`DEVICE_(IP_VERSION|ID|NUM_(SLICES|\w+_PER_\w+))_INTEL`, "cl_uint"},
	{`DEVICE_PLANAR_YUV_MAX_\w+_INTEL`, "size_type"},
	{`DEVICE_SUB_GROUP_SIZES_INTEL`, "vector<size_type>"},
	{`DEVICE_FEATURE_CAPABILITIES_INTEL`, "cl_device_feature_capabilities_intel"},
	{`DEVICE_\w+_MEM_CAPABILITIES_INTEL`, "cl_device_unified_shared_memory_capabilities_intel"},
}

// additionalDefines are parameters that NVIDIA's driver supports and no Khronos header has.
const additionalDefines = `cl_nv_device_attribute_query
#define CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV 0x4007
#define CL_DEVICE_PCI_BUS_ID_NV 0x4008
#define CL_DEVICE_PCI_SLOT_ID_NV 0x4009
#define CL_DEVICE_PCI_DOMAIN_ID_NV 0x400A
`

// excludedName matches the fission extension, which OpenCL 1.2 replaced, and the one
// parameter that the caller must prepare pointers for.
var excludedName = regexp.MustCompile(`^cl_ext_device_fission$|^CL_PROGRAM_BINARIES$`)

// units has the unit of the parameters whose names match a pattern.
var units = [][2]string{
	{`DEVICE_MAX_CLOCK_FREQUENCY`, "MHz"},
	{`DEVICE_(ADDRESS_BITS|MEM_BASE_ADDR_ALIGN)`, "bits"},
	{`\w+_TIMER_(RESOLUTION|OFFSET_AMD)|PROFILING_COMMAND_\w+`, "ns"},
	{`DEVICE_GLOBAL_FREE_MEMORY_AMD`, "KiB"},
	{`DEVICE_IMAGE(.D_MAX_\w+|_MAX_BUFFER_SIZE|_\w+_ALIGNMENT)|IMAGE_(WIDTH|HEIGHT|DEPTH)`, "pixels"},
	{`\w*(MEM|ALLOC|PARAMETER|ALIGN|CACHE|CACHELINE|BUFFER|VARIABLE|TOTAL|PACKET|ELEMENT)_SIZE\w*`, "bytes"},
	{`\w+_ATOMIC_ALIGNMENT|DEVICE_QUEUE_ON_DEVICE_\w+_SIZE|QUEUE_SIZE|MEM_OFFSET|IMAGE_\w+_PITCH|PROGRAM_BINARY_SIZES`, "bytes"},
}
