//go:build interop

// Package interop tests the skillet binary against programs and documents that
// other people wrote. `make interop` installs them and runs it.
//
// Those programs may call out, and those documents name real hosts. So the tests
// run in a Linux network namespace that has only loopback, and each program gets
// an empty home and none of the caller's environment.
package interop

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// binaryVariable passes the path of the built binary into the namespace.
const binaryVariable = "INTEROP_SKILLET"

func TestMain(m *testing.M) {
	if os.Getenv(binaryVariable) == "" {
		exitOn(buildAndIsolate())
		return
	}
	exitOn(raiseLoopback())
	m.Run()
}

// buildAndIsolate builds skillet while modules can still be fetched, then runs
// this test binary again in a namespace of its own.
func buildAndIsolate() error {
	dir, err := os.MkdirTemp("", "skillet-interop-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	binary := filepath.Join(dir, "skillet")
	for _, cmd := range []*exec.Cmd{
		exec.Command("go", "build", "-o", binary, "../cmd/skillet"),
		exec.Command("unshare", append([]string{"--map-root-user", "--net"}, os.Args...)...),
	} {
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0", binaryVariable+"="+binary)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s: %w", cmd, err)
		}
	}
	return nil
}

// raiseLoopback does `ip link set lo up`, without needing iproute2.
func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)

	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "interop:", err)
		os.Exit(1)
	}
}
