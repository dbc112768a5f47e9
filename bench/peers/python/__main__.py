"""The PyOpenCL peer. Every module in this directory may define workloads."""

import importlib
import pathlib
import sys

import protocol

protocol.open_device(*sys.argv[1:])
for path in sorted(pathlib.Path(__file__).parent.glob("[a-z]*.py")):
    importlib.import_module(path.stem)
protocol.serve()
