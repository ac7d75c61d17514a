package fleet

// Latest is what has become of a host since the window's last whole step. The zero
// value is no news. All of it shows in the series once its step is whole.
type Latest struct {
	FailedScrapes int // 1 if the newest scrape failed, 2 if the one before did too
	Restarted     bool
	Crashes       float64
	// UnlabelledCrashes are as in Host.
	UnlabelledCrashes float64
}
