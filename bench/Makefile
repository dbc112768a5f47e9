# Builds the suite into one directory, which then runs on any compatible machine, with or without Go.
#
# Each directory of peers/ is one peer. Its .c, .cpp or .cu files make one program, together with
# peers/protocol; CUDA peers are built only where nvcc exists. Python is copied as it is.

DEST ?= ../build/bench
CFLAGS ?= -O2 -Wall -Wextra -Wno-unused-parameter
CXXFLAGS ?= -O2 -std=c++17
NVCC ?= $(shell command -v nvcc)
NVCCFLAGS ?= -O2 -std=c++17 -arch=native

peers_in = $(patsubst peers/%/,$(DEST)/peers/%,$(sort $(dir $(wildcard peers/*/*.$(1)))))
C_PEERS := $(filter-out %/protocol,$(call peers_in,c))
CXX_PEERS := $(call peers_in,cpp)
CUDA_PEERS := $(call peers_in,cu)
PROTOCOL := $(DEST)/peers/protocol.o

.PHONY: all suite cuda
all: suite $(C_PEERS) $(CXX_PEERS) $(if $(NVCC),cuda)
cuda: $(CUDA_PEERS)

suite: | $(DEST)/peers
	go build -o $(DEST)/bench .
	rm -rf $(DEST)/cl $(DEST)/peers/python $(DEST)/peers/pytorch
	cp -R cl $(DEST)/cl
	cp -R peers/python peers/pytorch $(DEST)/peers

$(DEST)/peers:
	mkdir -p $@

$(PROTOCOL): peers/protocol/protocol.c peers/protocol/protocol.h | $(DEST)/peers
	$(CC) $(CFLAGS) -c -o $@ $<

.SECONDEXPANSION:
$(C_PEERS): $(DEST)/peers/%: $$(wildcard peers/%/*) $(PROTOCOL)
	$(CC) $(CFLAGS) -Ipeers/protocol -o $@ $(filter %.c %.o,$^) -lOpenCL -pthread

$(CXX_PEERS): $(DEST)/peers/%: $$(wildcard peers/%/*) $(PROTOCOL)
	$(CXX) $(CXXFLAGS) -Ipeers/protocol -o $@ $(filter %.cpp %.o,$^) -lOpenCL -pthread

$(CUDA_PEERS): $(DEST)/peers/%: $$(wildcard peers/%/*) $(PROTOCOL)
	$(NVCC) $(NVCCFLAGS) -Ipeers/protocol -o $@ $(filter %.cu %.o,$^)
