// Package rails tests jitdash and its probe on a real Rails application, under real Puma, Unicorn and
// Sidekiq. The application is in testdata/shop, and the probe is installed with the manual's own snippets.
// The tests have the build tag integration, and need what .ci/install-rails installs.
package rails
