//go:build !linux

package door

import "net"

// quiesce has no way here to let a listener's queue run empty.
func quiesce(*net.TCPListener) {}
