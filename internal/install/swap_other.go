//go:build !linux && !darwin

package install

import "errors"

func swapAtOnce(_, _ string) error { return errors.ErrUnsupported }
