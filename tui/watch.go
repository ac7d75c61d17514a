package tui

import (
	"context"
	"time"

	"jitdash/internal/feed"
	"jitdash/internal/watch"
	"jitdash/model"
	"jitdash/query"
)

// Watch polls a server and shows the dashboard, as the jitdash command does, until
// the user quits or ctx ends. Mistakes in the settings are returned at once; faults
// of the server are shown on screen while it keeps trying.
func Watch(ctx context.Context, server query.Server, compare query.Options, budgets model.Experiment, o Options) error {
	session, err := watch.Connect(model.Source{Kind: model.SourceServer}, server, compare, budgets)
	if err != nil {
		return err
	}
	session.Zone = time.Local
	open := func(context.Context, func(feed.Progress)) (*watch.Session, error) { return session, nil }
	show := func(ctx context.Context, f feed.Feed) error { return Run(ctx, f, o) }
	return watch.New(session.Source, open).Serve(ctx, show)
}
