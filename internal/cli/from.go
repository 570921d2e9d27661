package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

// withFrom adds the flag by which a project's MCP entry finds its files with no absolute path.
func withFrom(serve *cobra.Command) *cobra.Command {
	from := serve.Flags().String("from", "", "work in the nearest folder, at or above `DIR`, that holds the first SOURCE")
	serve.PreRunE = func(_ *cobra.Command, args []string) error {
		if *from == "" || len(args) == 0 {
			return nil
		}
		start, err := filepath.Abs(*from)
		for dir, below := start, ""; err == nil && dir != below; dir, below = filepath.Dir(dir), dir {
			if _, absent := os.Stat(filepath.Join(dir, args[0])); absent == nil {
				return os.Chdir(dir)
			}
		}
		return cmp.Or(err, fmt.Errorf("%s is not in %s or any folder above it; start the agent in the project", args[0], start))
	}
	return serve
}
