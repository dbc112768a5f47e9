# Each target installs its missing dependencies, and says so first. `make help` lists the targets.

# Results depend on the driver, which Go's test cache cannot detect: hence -count=1. `make lint` runs go vet.
TESTFLAGS := -count=1 -vet=off -timeout=30m
# The slowest packages start first, and the others run beside them.
PACKAGES ?= ./kernels ./ccl_test ./...

SMALL := GOCCL_TEST_SIZE=small
INSTRUMENTED := GOCCL_TEST_KERNELS=instrumented
# Two PoCL devices, for the tests of several devices. Other drivers ignore the variable.
TWO_DEVICES := POCL_DEVICES="pthread pthread"

# The packages whose tests call a driver. The results of the others are the same on every driver.
DEVICE_PACKAGES = $(shell go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' $(PACKAGES) | \
	awk '/ .*goccl\/(ccl|memcheck|internal\/cltest)[] ]/ { print $$1 }')
# Package kernels builds hundreds of programs, so some targets run only the tests that match ALGORITHMS.
ALGORITHMS ?= SumsAgreeWithGo|FilterAgreesWithGo|SortAgreesWithGo
# Tests of package ccl_test that spend their time in the driver's compiler.
COMPILER_TESTS := ^Test(Args|AsyncCopy)
SCENARIOS := Canonical|BufferReadsBack|Scenario|EventsOrderTwoLaunches|SynchronizesTwoDevices|AsyncCopy
MEMCHECK_SAMPLE := TestLeaked|Destroy$$|OutOfBounds$$|MissingBarrier|RaceBetweenQueues|CallbackFromC

# The supported platforms that no target runs.
CROSS_PLATFORMS ?= darwin/amd64 darwin/arm64 windows/arm64
CLBLAST_PACKAGES := gcc libc6-dev libclblast-dev
LIBRARY := ./ccl/... ./errors/... ./kernels/... ./memcheck/...
# The build tags of tests that only their own target runs. .golangci.yml has the same list.
TAGS := buildonly,clinfo,oclgrind,remote

.PHONY: $(shell awk -F : '/^[a-z0-9-]+:/ { print $$1 }' Makefile)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "make %-16s %s\n", $$1, $$2 }' Makefile

demo: device ## Run the canonical example on the default device
	go run ./examples/canonical 0

test: device ## Run the tests on the default device, or on the one that CCL_DEVICE selects
	$(TWO_DEVICES) go test $(TESTFLAGS) $(PACKAGES)

# The packages with concurrent code or tests.
RACE_PACKAGES := ./ccl_test ./ccl_test/stress ./memcheck ./ccl/prof ./examples/alldevices ./examples/pipeline ./examples/service \
	$(addprefix ./internal/,hazard mem reclaim registry sched staging)

test-race: device ## Run the tests of concurrent code under the race detector
	@scripts/need-packages gcc libc6-dev
	$(SMALL) $(TWO_DEVICES) CGO_ENABLED=1 go test -race $(TESTFLAGS) $(RACE_PACKAGES)
	$(TWO_DEVICES) CGO_ENABLED=1 scripts/test-matching Goroutines -race $(TESTFLAGS) ./kernels

test-nocgo: device ## Run the tests of ccl and memcheck without cgo
	$(SMALL) $(TWO_DEVICES) CGO_ENABLED=0 go test $(TESTFLAGS) ./ccl_test ./ccl_test/stress ./memcheck

# Oclgrind is not thread-safe, so its tests run serially. test-algorithms runs those of kernels on it.
test-oclgrind: ## Run the tests on Oclgrind, an OpenCL 1.2 simulator
	$(SMALL) scripts/with-driver oclgrind go test -parallel=1 $(TESTFLAGS) $(filter-out %/kernels,$(DEVICE_PACKAGES))

test-algorithms: ## Check package kernels for invalid accesses and races, with Oclgrind
	@scripts/need-packages oclgrind
	go build -o build/ccl ./cmd/ccl
	$(SMALL) go test -exec '$(CURDIR)/build/ccl oclgrind' -parallel=1 $(TESTFLAGS) ./kernels

test-sanitizer: device ## Run tests with instrumented kernels (ALGORITHMS=. for all of kernels), and compare memcheck with Oclgrind
	@scripts/need-packages oclgrind
	$(SMALL) $(INSTRUMENTED) $(TWO_DEVICES) go test -skip '$(COMPILER_TESTS)' $(TESTFLAGS) ./ccl_test/... ./examples/...
	$(SMALL) $(INSTRUMENTED) go test -run '$(ALGORITHMS)' $(TESTFLAGS) ./kernels
	scripts/test-matching AgreeWithOclgrind -tags oclgrind $(TESTFLAGS) ./memcheck

# llvmpipe compiles slowly, so the examples are omitted.
test-rusticl: ## Run the tests on Mesa's rusticl
	$(SMALL) scripts/with-driver rusticl go test $(TESTFLAGS) $(filter-out $(shell go list ./examples/...),$(DEVICE_PACKAGES))

test-intel: ## Run the tests on Intel's CPU runtime (requires micromamba)
	$(SMALL) scripts/with-driver intel go test $(TESTFLAGS) $(DEVICE_PACKAGES)

# The driver executes nothing, so results are not compared, and a test that requires one is skipped.
test-intel-gpu: ## Check builds, signatures and arguments on Intel's GPU driver, without a GPU
	$(SMALL) scripts/with-driver intel-gpu go test -run '^Test(Args|Program|Worksizes)' $(TESTFLAGS) ./ccl_test
	scripts/with-driver intel-gpu go test -tags buildonly $(TESTFLAGS) ./ccl_test/buildonly

test-pocl7: ## Run the tests of ccl and a sample of kernels on PoCL 7.1, which has SPIR-V (requires micromamba)
	scripts/with-driver pocl7 scripts/test-matching SPIRV $(TESTFLAGS) ./ccl_test
	$(SMALL) scripts/with-driver pocl7 go test -skip SPIRV $(TESTFLAGS) ./ccl_test
	$(SMALL) scripts/with-driver pocl7 scripts/test-matching '$(ALGORITHMS)' $(TESTFLAGS) ./kernels

# Their compilers lie between those of PoCL 3.1 and 7.1, which run the other tests.
test-distros: ## Run the tests of commands and memory on PoCL 5 and 6, as in Ubuntu 24.04 and Debian 13 (requires micromamba)
	set -e; for driver in pocl5 pocl6; do $(SMALL) $(TWO_DEVICES) scripts/with-driver $$driver \
		go test -skip '$(COMPILER_TESTS)|^TestProgram' $(TESTFLAGS) ./ccl_test ./ccl_test/stress; done

# Wine 8 has only stubs of clSetMemObjectDestructorCallback and clCompileProgram, and no go command.
# It also fails os.RemoveAll, which t.TempDir calls.
WINE_UNSUPPORTED := EveryConstructorLeaks|LinkedPrograms|OpensInPprof|TestingIsNotLinked|VerifyTestMain|/^(host_storage|image_of_a_buffer|released_buffer)$$

test-windows: ## Run the scenarios, memcheck's tests and a sample of kernels as Windows binaries under Wine
	$(SMALL) $(TWO_DEVICES) scripts/with-emulator windows \
		scripts/test-matching '$(SCENARIOS)|Bubble|Tuner' -skip '$(WINE_UNSUPPORTED)' $(TESTFLAGS) ./ccl_test
	$(SMALL) scripts/with-emulator windows go test -skip '$(WINE_UNSUPPORTED)' $(TESTFLAGS) ./memcheck
	$(SMALL) scripts/with-emulator windows scripts/test-matching '$(ALGORITHMS)' $(TESTFLAGS) ./kernels

# An emulated compiler is slow, so only samples run, and of kernels only the code for CPUs.
test-arm64: ## Run the scenarios, and samples of memcheck and kernels, as arm64 binaries under qemu
	$(SMALL) $(TWO_DEVICES) scripts/with-emulator arm64 scripts/test-matching '$(SCENARIOS)' $(TESTFLAGS) ./ccl_test
	$(SMALL) scripts/with-emulator arm64 scripts/test-matching '$(MEMCHECK_SAMPLE)' $(TESTFLAGS) ./memcheck
	$(SMALL) scripts/with-emulator arm64 scripts/test-matching '$(ALGORITHMS)' -skip /portable $(TESTFLAGS) ./kernels

test-clblast: device ## Run examples/clblast, which shares buffers with CLBlast
	@scripts/need-packages $(CLBLAST_PACKAGES)
	go -C examples/clblast test $(TESTFLAGS) ./...

test-full: device ## Run all 360 asynchronous-copy cases, and overflow a profiling history
	GOCCL_TEST_SIZE=full scripts/test-matching 'AsyncCopy|FullHistory' $(TESTFLAGS) ./ccl_test

test-clinfo: device ## Compare ccl devinfo with clinfo
	@scripts/need-packages clinfo
	scripts/test-matching Clinfo -tags clinfo $(TESTFLAGS) ./cmd/ccl

# pocld listens on every interface, so the tests get a network namespace with only loopback.
# Batch scheduling keeps a woken server from preempting its client's sending thread, which
# triggers a race in PoCL 6.0 (docs/devices.md).
test-remote: ## Run examples/alldevices on two PoCL-Remote servers (requires micromamba)
	@scripts/need-packages ocl-icd-libopencl1 iproute2 util-linux
	prefix=$$(scripts/need-conda pocl-remote-6.0 pocl-remote=6.0 pocl-cpu=6.0) && GOCCL_POCL_REMOTE=$$prefix \
		scripts/test-matching Remote -tags remote -exec 'unshare --map-root-user --net chrt --batch 0' \
		-count=1 -timeout=5m ./examples/alldevices

cross: ## Compile the library without cgo for macOS, and for Windows on arm64
	@set -e; for platform in $(CROSS_PLATFORMS); do \
		echo "$$platform"; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} CGO_ENABLED=0 go build $(LIBRARY); \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} CGO_ENABLED=0 go build -o /dev/null ./examples/canonical; \
	done

check-install: device ## Install the last commit from a module zip and from a git URL, and run it
	@scripts/need-packages git
	scripts/check-install

cclvet: ## Check the ownership of wrappers, without a driver
	go vet -vettool="$$(go tool -n cclvet)" $(PACKAGES)

lint: cclvet ## Run golangci-lint, go vet and cclvet on both modules
	@scripts/need-packages $(CLBLAST_PACKAGES)
	scripts/lint ./...
	go vet -tags $(TAGS) ./...
	cd examples/clblast && ../../scripts/lint ./... && go vet ./...
	go -C examples/clblast vet -vettool="$$(go tool -n cclvet)" ./...

bench: device ## Benchmark goccl and its peers; ARGS='-quick -run launch' selects cases
	@scripts/need-packages gcc g++ libc6-dev ocl-icd-opencl-dev python3-pyopencl libboost-dev oclgrind
	@$(MAKE) --no-print-directory -C bench
	build/bench/bench $(ARGS)

soak: device ## Check that ten million launches use constant memory; ARGS='-launches N -buffers N'
	go run ./bench/soak $(ARGS)

device:
	@scripts/need-device

clean: ## Remove the build directory
	rm -rf build
