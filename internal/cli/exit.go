package cli

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/skillet/skillet/skillspec"
)

// The exit codes.
const (
	exitDone        = 0
	exitFailure     = 1 // the command ran, and found a failure
	exitBadInput    = 2
	exitUnreachable = 3
	exitInterrupted = 130
)

// A usageError is a fault in the command line, after which help is offered.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// An exitStatus ends a command that has already said why.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// report prints a command's error, and picks the exit code.
func report(command *cobra.Command, err error) int {
	if status, said := errors.AsType[exitStatus](err); said || err == nil {
		return int(status)
	}
	if errors.Is(err, context.Canceled) {
		return exitInterrupted
	}
	command.PrintErrln("skillet:", printable(err.Error()))
	if _, usage := errors.AsType[usageError](err); usage {
		command.PrintErrf("Run '%s --help' for usage.\n", command.CommandPath())
	}
	return exitCode(err)
}

func exitCode(err error) int {
	operation, failed := errors.AsType[*net.OpError](err)
	_, unreachable := errors.AsType[*skillspec.UnreachableError](err)
	_, refused := errors.AsType[*skillspec.ServerError](err)
	switch {
	case unreachable || failed && operation.Op != "listen" || errors.Is(err, context.DeadlineExceeded):
		return exitUnreachable
	case refused:
		return exitFailure
	}
	return exitBadInput
}
