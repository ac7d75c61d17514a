package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/config"
	"jitdash/internal/format"
	"jitdash/internal/read/embedded"
)

const (
	// saveInterval is the least time between two writes of new samples.
	saveInterval = 10 * time.Second
	// memoMetric is the series in which a run leaves a memo for the next.
	memoMetric = "jitdash_memo_info"
)

// Recorder keeps the file of --record up to date. It writes in a goroutine of its own, so that a slow disk
// costs no scrape. It is safe for concurrent use, and a nil Recorder has nothing to tell.
type Recorder struct {
	store *embedded.Store

	// These belong to the goroutine that writes.
	journal      *embedded.JournalWriter
	lastTry      time.Time
	savedMemo    string
	failingSince time.Time

	mu          sync.Mutex // guards the fields below
	scraped     time.Time  // the time of the last whole round of scrapes
	memo        string
	earlierMemo string
	resumed     bool
	failure     error  // why the newest samples are not in the file
	harm        error  // what has happened to the file, that writing on cannot undo
	news        string // the last thing that the user should hear
}

// newRecorder opens the file. A new one starts with the settings, for its replay.
func newRecorder(s config.Settings, store *embedded.Store) (*Recorder, error) {
	options, err := s.Options(time.Now())
	if err != nil {
		return nil, err
	}
	header, err := config.RecordingLabels(s, options)
	if err != nil {
		return nil, err
	}
	journal, err := embedded.AppendToJournal(context.Background(), s.Record)
	if err != nil {
		return nil, err
	}
	journal.Header = labels.FromMap(header)
	return &Recorder{store: store, journal: journal}, nil
}

// News returns the last thing that the user should hear about the file, or "".
func (r *Recorder) News() string {
	if r == nil {
		return ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.news
}

// EarlierMemo reports whether this run continues an earlier one's recording, and returns that run's last memo.
func (r *Recorder) EarlierMemo() (memo string, resumed bool) {
	if r == nil {
		return "", false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.earlierMemo, r.resumed
}

// SetMemo leaves some text in the file for the run that continues it.
func (r *Recorder) SetMemo(memo string) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.memo = memo
	}
}

// restore reads as much of the file as a running jitdash keeps.
func (r *Recorder) restore(ctx context.Context, progress func(done float64)) error {
	now, last := time.Now(), r.journal.Last
	if last.After(now.Add(time.Minute)) {
		return fmt.Errorf("%s has samples until %s, which is ahead of this machine's clock: set the clock, "+
			"or choose another name", r.journal.Path(), last.Format(time.RFC3339))
	}
	if now.Sub(last) > retention {
		return nil
	}
	if err := r.journal.Load(ctx, r.store, now.Add(-retention), last, progress); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.earlierMemo, r.resumed = r.store.NewestLabels(memoMetric)["memo"], true
	return nil
}

func (r *Recorder) roundEnded(at time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.scraped = at
}

// run saves what is new until ctx ends. Every second it also looks whether the file is still there.
func (r *Recorder) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
		r.mu.Lock()
		newMemo := r.memo != r.savedMemo
		r.mu.Unlock()
		urgent := r.failingSince.IsZero() && (newMemo || r.journal.Displaced())
		if urgent || time.Since(r.lastTry) >= saveInterval {
			r.save()
		}
	}
}

// save brings the file up to date, and notes how that went.
func (r *Recorder) save() {
	r.lastTry = time.Now()
	var harm, err error
	if r.journal.Displaced() {
		harm, err = r.relocate()
	}
	if err == nil {
		err = r.write()
	}
	if !r.failingSince.IsZero() && time.Since(r.failingSince) > retention {
		harm = cmp.Or(harm, fmt.Errorf("%s has a gap: it could not be written for over %s",
			r.journal.Path(), format.Duration(retention)))
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	r.harm = cmp.Or(harm, r.harm)
	switch {
	case err != nil && r.failure == nil:
		r.failingSince = r.lastTry
		r.news = fmt.Sprintf("The recording is not being written: %v. jitdash keeps %s of samples, and tries again",
			err, format.Duration(retention))
	case err != nil:
	case harm != nil:
		r.news = "The recording " + harm.Error() + " (" + r.lastTry.UTC().Format("15:04:05 UTC") + ")"
	case r.failure != nil:
		r.news = "The recording is being written again, with the samples that it had missed"
	}
	r.failure = err
	if err == nil {
		r.failingSince = time.Time{}
	}
}

// relocate deals with a file that another program has taken away. The harm says what became of it.
func (r *Recorder) relocate() (harm, err error) {
	was := r.journal.Path()
	copied, err := r.journal.Relocate()
	if err != nil {
		return nil, fmt.Errorf("%s was deleted or replaced, and starting it again failed: %w", was, err)
	}
	extent := "whole"
	if !copied {
		extent = "from the last " + format.Duration(retention) + " at most"
	}
	if now := r.journal.Path(); now != was {
		return fmt.Errorf("%s was replaced by another file, and has been written again as %s, %s", was, now, extent), nil
	}
	return fmt.Errorf("%s was deleted, moved or emptied, and has been written again, %s", was, extent), nil
}

func (r *Recorder) write() error {
	r.mu.Lock()
	until, memo := r.scraped, r.memo
	r.mu.Unlock()
	last := r.journal.Last
	if until.IsZero() {
		return nil
	} else if last.Sub(until) > time.Second {
		return errors.New("this machine's clock has been set back to before its last sample")
	}
	// The memo goes with each write, so that it is never older than what restore reads.
	if memo != "" && (until.After(last) || memo != r.savedMemo) {
		until = time.UnixMilli(max(until.UnixMilli(), last.UnixMilli()+1))
		r.store.Append(labels.FromStrings("__name__", memoMetric, "memo", memo), until.UnixMilli(), 1)
	}
	if err := r.journal.Save(r.store, until); err != nil {
		return err
	}
	r.savedMemo = memo
	return nil
}

// trouble returns what is wrong with the file, or nil.
func (r *Recorder) trouble() error {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.failure != nil:
		return fmt.Errorf("the newest samples are not recorded: %w", r.failure)
	case r.harm != nil:
		return fmt.Errorf("the recording %w", r.harm)
	}
	return nil
}

// close saves what is left, once run has returned.
func (r *Recorder) close() error {
	r.save()
	return errors.Join(r.trouble(), r.journal.Close())
}
