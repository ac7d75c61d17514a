package tui_test

import (
	"context"
	"log"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/model"
	"jitdash/query"
	"jitdash/tui"
)

// This opens the dashboard on the terminal, until q is pressed.
func ExampleWatch() {
	prometheus := fixture.Serve() // a simulated fleet; use your own server's URL
	defer prometheus.Close()

	server, options := query.Server{Address: prometheus.URL}, query.Options{Warmup: 10 * time.Minute}
	if err := tui.Watch(context.Background(), server, options, model.DefaultExperiment(), tui.Options{}); err != nil {
		log.Fatal(err)
	}
}
