package cli

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// showProgress says on a terminal what is taking long, until done is called. Quick work shows nothing.
func showProgress(out io.Writer, doing string) (done func()) {
	if !isTerminal(out) {
		return func() {}
	}
	const eraseLine = "\r\x1b[K"
	stop := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		start := time.Now()
		for next, erase := time.After(400*time.Millisecond), ""; ; next, erase = time.After(100*time.Millisecond), eraseLine {
			select {
			case <-stop:
				fmt.Fprint(out, erase)
				return
			case <-next:
				fmt.Fprintf(out, "%s%.60s… %.1f s", eraseLine, printable(doing), time.Since(start).Seconds())
			}
		}
	})
	return func() {
		close(stop)
		showing.Wait()
	}
}
