package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/cltest"
)

func TestMain(m *testing.M) { cltest.Main(m, main) }

// longRunningRequest takes any device minutes: it is the largest prime below 2^64, many times.
var longRunningRequest = "[" + strings.Repeat("18446744073709551557,", 40_000) + "2]"

type service struct {
	t    *testing.T
	url  string
	stop func() // sends Ctrl-C, and checks for a clean exit
}

func startService(t *testing.T, args ...string) service {
	t.Helper()
	cmd := cltest.Command(t, append(args, "-port=0")...)
	cmd.Stderr = os.Stderr
	pipe, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	stdout := bufio.NewReader(pipe)
	line, err := stdout.ReadString('\n')
	require.NoError(t, err)
	require.Contains(t, line, "Listening on http://127.0.0.1:")
	return service{t, strings.Fields(line)[2], func() {
		require.NoError(t, cmd.Process.Signal(os.Interrupt))
		remainingOutput, err := io.ReadAll(stdout)
		require.NoError(t, err)
		require.NoError(t, cmd.Wait())
		assert.Equal(t, "Every wrapper was freed.\n", string(remainingOutput))
	}}
}

// sendRequest returns status 0 and the error if there is no response.
func (s service) sendRequest(ctx context.Context, method, path, body string) (status int, responseBody string) {
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(text)
}

func (s service) assertResponse(body string, expectedStatus int, expected string) {
	status, responseBody := s.sendRequest(s.t.Context(), "POST", "/factor", body)
	assert.Equal(s.t, expectedStatus, status, responseBody)
	assert.Contains(s.t, responseBody, expected)
	assert.Equal(s.t, 1, strings.Count(responseBody, "\n"), responseBody)
}

// waitForRequestBuffers waits until the live-object profile does or does not show a request's buffers.
func (s service) waitForRequestBuffers(areLive bool) {
	require.Eventually(s.t, func() bool {
		status, profile := s.sendRequest(s.t.Context(), "GET", "/debug/pprof/goccl?debug=1", "")
		return status == http.StatusOK && strings.Contains(profile, "findSmallestFactors") == areLive
	}, 2*time.Minute, 5*time.Millisecond)
}

func findFactorOnHost(n uint64) uint64 {
	for d := uint64(2); d*d <= n; d++ {
		if n%d == 0 {
			return d
		}
	}
	return n
}

func TestRequests(t *testing.T) {
	s := startService(t, "-timeout=1h")
	defer s.stop()

	var clients sync.WaitGroup
	for client := range 8 {
		numbers := cltest.Make(20+client, func(i int) uint64 { return uint64(2 + client*1000 + i) })
		if client == 7 { // these take several launches
			numbers = append(numbers, cltest.Size[uint64](101*101, 400_009*400_009, 10_000_019*10_000_019), 1<<31-1)
		}
		body, err := json.Marshal(numbers)
		require.NoError(t, err)
		expected, err := json.Marshal(cltest.Make(len(numbers), func(i int) uint64 { return findFactorOnHost(numbers[i]) }))
		require.NoError(t, err)
		clients.Go(func() { s.assertResponse(string(body), http.StatusOK, string(expected)) })
	}
	clients.Wait()
	s.assertResponse("[]", http.StatusOK, "[]")
	s.assertResponse("[3]", http.StatusOK, "[3]")
	s.assertResponse("[18446744073709551615]\r\n", http.StatusOK, "[3]")

	for _, body := range []string{"", "null", "7", "[4,", "[4] [5]", "[1]", "[null]", "[-4]", "[2.5]", `["4"]`, "[18446744073709551616]"} {
		s.assertResponse(body, http.StatusBadRequest, "send a JSON array")
	}
	s.assertResponse("[4]"+strings.Repeat(" ", maxRequestBytes-3), http.StatusOK, "[2]")
	s.assertResponse("[4]"+strings.Repeat(" ", maxRequestBytes-2), http.StatusRequestEntityTooLarge, "exceeds 1048576 bytes")
}

func TestRequestIsCanceledOnDisconnectAndOnCtrlC(t *testing.T) {
	s := startService(t, "-timeout=1h")
	var clients sync.WaitGroup
	defer clients.Wait()

	ctx, disconnect := context.WithCancel(t.Context())
	defer disconnect()
	clients.Go(func() { s.sendRequest(ctx, "POST", "/factor", longRunningRequest) })
	s.waitForRequestBuffers(true)
	s.assertResponse("[91]", http.StatusOK, "[7]")
	disconnect()
	s.waitForRequestBuffers(false)

	clients.Go(func() { s.assertResponse(longRunningRequest, http.StatusServiceUnavailable, "interrupt") })
	s.waitForRequestBuffers(true)
	s.stop()
}

func TestRequestIsCanceledAtTheTimeout(t *testing.T) {
	s := startService(t, "-timeout=20ms")
	defer s.stop()
	s.assertResponse(longRunningRequest, http.StatusServiceUnavailable, "the timeout of 20ms expired")
}

func TestInvalidArgumentsPrintOneLine(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	_, usedPort, err := net.SplitHostPort(listener.Addr().String())
	require.NoError(t, err)
	for expected, arg := range map[string]string{
		"already in use":      "-port=" + usedPort,
		"invalid port":        "-port=70000",
		"-timeout 0s":         "-timeout=0s",
		"unexpected argument": "8080",
	} {
		cltest.AssertRejects(t, "none", expected, arg)
	}
}
