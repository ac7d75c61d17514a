package traffic

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileMiB = 128 // unpacked

var (
	// A request to log out would end the session that the others need.
	logout = regexp.MustCompile(`(?i)^[^?]*/(log|sign)[-_]?out([/.?]|$)`)
	// In production these never reach Ruby.
	asset = regexp.MustCompile(`^/(assets|packs|vite)/[^?]*\.\w+(\?|$)`)
)

// Read returns the mix of a Rails log, an access log, a list of paths or a HAR file, gzipped or not.
func Read(path string, allowWrites bool) (*Mix, error) {
	m := &Mix{}
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("--requests %s: %w", path, err)
	}
	parse := parseLines
	if harStart.MatchString(text) {
		parse = parseHAR
	}
	found, err := parse(text, m)
	if err != nil {
		return nil, fmt.Errorf("--requests %s: %w", path, err)
	}
	kept := found[:0]
	for _, r := range found {
		switch {
		case r.Writes() && !allowWrites:
			m.leaveOut(1, r.String(), "only GET and HEAD are sent without --allow-writes")
		case logout.MatchString(r.Target):
			m.leaveOut(1, r.String(), "logging out would end the session")
		case asset.MatchString(r.Target):
			m.leaveOut(1, "", "static assets run no Ruby")
		default:
			kept = append(kept, r)
		}
	}
	if len(kept) == 0 {
		return nil, fmt.Errorf("--requests %s has no requests to send. %s", path, strings.Join(m.LeftOut(), " "))
	}
	m.sample(kept)
	return m, nil
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	var content io.Reader = buffered
	if start, _ := buffered.Peek(2); bytes.Equal(start, []byte{0x1f, 0x8b}) {
		if content, err = gzip.NewReader(buffered); err != nil {
			return "", err
		}
	}
	limited := &io.LimitedReader{R: content, N: maxFileMiB<<20 + 1}
	var text strings.Builder
	_, err = io.Copy(&text, transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	switch {
	case limited.N == 0:
		return "", fmt.Errorf("it holds more than the limit of %d MiB. Give a part of it, as from tail -n 200000", maxFileMiB)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "", errors.New("it breaks off before its end: copy it again")
	}
	return text.String(), err
}
