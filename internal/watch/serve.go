package watch

import (
	"context"
	"fmt"
	"runtime/debug"

	"jitdash/internal/feed"
)

// Serve polls in the background for as long as a view runs, such as the dashboard.
// A panic in polling ends the view's context, so that it can restore the terminal,
// and is returned as an error.
func (m *Monitor) Serve(ctx context.Context, view func(context.Context, feed.Feed) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	f := mailbox{m, make(chan feed.Update, 1)}
	m.OnChange, m.showsPartial = f.replace, true
	f.replace(m.state)
	crashed := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				crashed <- fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack())
				stop()
			}
		}()
		for ; ctx.Err() == nil; m.Wait(ctx) {
			m.Poll(ctx)
		}
	}()
	err := view(ctx, f)
	select {
	case err = <-crashed:
	default:
	}
	return err
}

// mailbox is a feed.Feed that holds the monitor's newest state until it is read.
type mailbox struct {
	*Monitor
	newest chan feed.Update
}

func (b mailbox) Updates() <-chan feed.Update { return b.newest }

func (b mailbox) replace(u feed.Update) {
	select {
	case <-b.newest:
	default:
	}
	b.newest <- u
}
