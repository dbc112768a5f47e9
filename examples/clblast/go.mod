module github.com/goccl/goccl/examples/clblast

go 1.27.0
