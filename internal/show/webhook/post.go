package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// failure is a post that was not accepted.
type failure struct {
	cause      string
	refused    bool // the same post is unlikely ever to succeed
	unanswered bool // the server got the post and gave no answer in time, so the chat may show it
	retryAfter time.Duration
}

func (p *Poster) post(ctx context.Context, body []byte) *failure {
	var sent atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteRequest: func(info httptrace.WroteRequestInfo) { sent.Store(info.Err == nil) },
	})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.address, bytes.NewReader(body))
	if err != nil {
		return &failure{cause: "a bad address", refused: true}
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := p.client.Do(request)
	if err != nil {
		return &failure{cause: causeOf(err), unanswered: sent.Load() && (os.IsTimeout(err) || ctx.Err() != nil)}
	}
	defer response.Body.Close() // it is not shown, since it may repeat the address
	code := response.StatusCode
	if code/100 == 2 {
		return nil
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return &failure{
		cause:      strings.TrimSpace(fmt.Sprint(code, " ", http.StatusText(code))),
		refused:    code < 500 && code != http.StatusTooManyRequests && code != http.StatusRequestTimeout,
		unanswered: code == http.StatusGatewayTimeout,
		retryAfter: time.Duration(min(seconds, 300)) * time.Second,
	}
}

// causeOf says why a request failed without quoting the error, which names the address.
func causeOf(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	} else if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its host was not found"
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted"
	}
	return "no answer"
}
