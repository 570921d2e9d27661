// Skillet gives AI agents tools they can use. Run "skillet --help".
package main

import (
	"os"
	"runtime"

	"github.com/skillet/skillet/internal/cli"
)

func main() {
	// The collector runs when the heap has doubled, which for a small API is every few dozen calls.
	// This block makes it wait for 16 MiB more. It is never touched, so it takes no memory itself.
	ballast := make([]byte, 16<<20)
	code := cli.Main(os.Args)
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
