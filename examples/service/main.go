// Service answers HTTP requests on loopback with the smallest prime factor of
// each number in the request, found by trial division on the device.
//
//	curl -d '[91, 97, 1000036000099]' http://127.0.0.1:8080/factor
//	curl 'http://127.0.0.1:8080/debug/pprof/goccl?debug=1'
//
// The second address lists the live OpenCL objects by the line that created them.
// A request is canceled when its client disconnects, at -timeout, and on Ctrl-C.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/memcheck"
)

const maxRequestBytes = 1 << 20

var (
	port    = flag.Int("port", 8080, "the `port` on 127.0.0.1; 0 selects a free one")
	timeout = flag.Duration("timeout", 10*time.Second, "the maximum `duration` of a request")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("service: ")
	flag.Parse()
	if err := errors.Join(run(), memcheck.Check()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("Every wrapper was freed.")
}

func run() error {
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; -h lists the flags", flag.Arg(0))
	case *timeout <= 0:
		return fmt.Errorf("-timeout %v is not positive", *timeout)
	}
	liveProfile := memcheck.Profile() // first, so that it records the stack of each object
	scope := ccl.NewScope()
	defer scope.Destroy()
	ctx := scope.Add(ccl.NewContext())
	q := scope.Add(ccl.NewQueue(ctx))
	f := factorer{kernels: scope.Add(NewKernels(ctx)), pool: scope.Add(ccl.NewPool(q))}
	if err := scope.Err(); err != nil {
		return err
	}

	mux := http.NewServeMux()
	mux.Handle("POST /factor", f)
	mux.Handle("GET /debug/pprof/goccl", pprof.Handler(liveProfile.Name()))
	return serve(mux)
}

// serve returns after a signal, once every handler has returned.
func serve(handler http.Handler) error {
	serverCtx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", *port))
	if err != nil {
		return err
	}
	fmt.Printf("Listening on http://%s\n", listener.Addr())
	server := http.Server{
		Handler: handler, ReadTimeout: 10 * time.Second, WriteTimeout: *timeout + 20*time.Second,
		BaseContext: func(net.Listener) context.Context { return serverCtx },
	}
	serveErr := make(chan error, 1)
	go func() { serveErr <- server.Serve(listener) }()
	select {
	case err = <-serveErr:
	case <-serverCtx.Done():
	}
	stop() // a second Ctrl-C terminates the process
	return errors.Join(err, server.Shutdown(context.Background()))
}

func (f factorer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	numbers, err := readNumbers(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if errors.As(err, new(*http.MaxBytesError)) {
		http.Error(w, fmt.Sprintf("the request body exceeds %d bytes", maxRequestBytes), http.StatusRequestEntityTooLarge)
		return
	} else if err != nil {
		http.Error(w, "send a JSON array of integers from 2 to 2^64-1: "+err.Error(), http.StatusBadRequest)
		return
	}

	ctx, cancel := context.WithTimeoutCause(r.Context(), *timeout, fmt.Errorf("the timeout of %v expired", *timeout))
	defer cancel()
	switch factors, err := f.findSmallestFactors(ctx, numbers); {
	case err == nil:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(factors) // fails only when the client has disconnected
	case ctx.Err() != nil:
		http.Error(w, "the request was canceled: "+context.Cause(ctx).Error(), http.StatusServiceUnavailable)
	default:
		log.Print(err)
		http.Error(w, "the device failed", http.StatusInternalServerError)
	}
}

func readNumbers(body io.Reader) (numbers []uint64, err error) {
	text, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &numbers); err != nil {
		return nil, err
	}
	if numbers == nil {
		return nil, errors.New("the body is null")
	}
	if i := slices.IndexFunc(numbers, func(n uint64) bool { return n < 2 }); i >= 0 {
		return nil, fmt.Errorf("element %d is %d", i, numbers[i])
	}
	return numbers, nil
}
