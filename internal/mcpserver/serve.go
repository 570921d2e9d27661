package mcpserver

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// drainTimeout is how long calls in flight may go on once a server is told to stop.
const drainTimeout = 10 * time.Second

// Serve serves handler on listener until ctx ends. It then closes the open streams of a
// [Server.Handler], gives calls in flight ten seconds before it cancels them, and returns nil.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	requests, cancelRequests := context.WithCancel(context.WithValue(context.WithoutCancel(ctx), acceptingKey{}, ctx))
	defer cancelRequests()

	// There is no WriteTimeout, which would cut streams and slow calls.
	server := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	defer func() { _ = server.Close() }() // It can only fail to close the listener a second time.

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(requests, drainTimeout)
	defer cancel()
	_ = server.Shutdown(drain) // Close ends what the time-out left.
	<-failed
	return nil
}

type acceptingKey struct{}

// accepting returns a context that ends when the [Serve] behind a request starts to drain.
func accepting(request context.Context) context.Context {
	if ctx, ok := request.Value(acceptingKey{}).(context.Context); ok {
		return ctx
	}
	return context.Background()
}
