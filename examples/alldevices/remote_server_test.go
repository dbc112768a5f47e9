//go:build remote

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// isNewNamespace accepts only the interfaces of a network namespace that has
// just been created: loopback, still down. A machine that is merely offline has
// its loopback up.
func isNewNamespace(interfaces []net.Interface) bool {
	return len(interfaces) == 1 && interfaces[0].Flags&(net.FlagLoopback|net.FlagUp) == net.FlagLoopback
}

// enablePrivateLoopback must succeed before any start of pocld, which has no
// authentication and listens on every interface, regardless of its flags.
var enablePrivateLoopback = sync.OnceValue(func() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	if !isNewNamespace(interfaces) {
		return fmt.Errorf("refusing to start pocld outside a new network namespace; run make test-remote (found %v)", interfaces)
	}
	return exec.Command("ip", "link", "set", "lo", "up").Run()
})

func TestRemoteServersStartOnlyInANewNamespace(t *testing.T) {
	down, up := net.Interface{Flags: net.FlagLoopback}, net.Interface{Flags: net.FlagLoopback | net.FlagUp}
	assert.True(t, isNewNamespace([]net.Interface{down}))
	for _, interfaces := range [][]net.Interface{nil, {up}, {{}}, {down, {}}, {up, {Flags: net.FlagUp}}} {
		assert.False(t, isNewNamespace(interfaces), interfaces)
	}
}

// nextPort is the first of the next server's three ports.
var nextPort = 11000

// startServers starts two servers for one test, and returns their client's environment.
func startServers(t *testing.T) (servers []*exec.Cmd, env []string) {
	t.Helper()
	require.NoError(t, enablePrivateLoopback())
	prefix := os.Getenv("GOCCL_POCL_REMOTE")
	require.NotEmpty(t, prefix, "GOCCL_POCL_REMOTE names the directory of PoCL-Remote; run make test-remote")
	vendors := "OCL_ICD_VENDORS=" + filepath.Join(prefix, "etc/OpenCL/vendors")
	env = []string{vendors, "CCL_DEVICE=", "POCL_DEVICES=remote remote"}
	for i := range 2 {
		port := nextPort
		nextPort += 3
		server := exec.CommandContext(t.Context(), filepath.Join(prefix, "bin/pocld"), "-a", "127.0.0.1", "-p", fmt.Sprint(port))
		server.Env, server.Stderr = append(os.Environ(), vendors, "POCL_DEVICES=cpu"), t.Output()
		server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		require.NoError(t, server.Start())
		t.Cleanup(func() { _ = server.Wait() }) // the test's context has killed it
		require.Eventually(t, func() bool { return isListening(port) && isListening(port+1) && isListening(port+2) },
			time.Minute, 10*time.Millisecond)
		servers, env = append(servers, server), append(env, fmt.Sprintf("POCL_REMOTE%d_PARAMETERS=127.0.0.1:%d/0", i, port))
	}
	return servers, env
}

// isListening reads the socket table, since pocld would treat a test connection as a client.
func isListening(port int) bool {
	sockets, _ := os.ReadFile("/proc/net/tcp")
	return strings.Contains(string(sockets), fmt.Sprintf(":%04X 00000000:0000 0A", port))
}
