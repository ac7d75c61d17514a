package config

import (
	"fmt"
	"reflect"
	"strings"

	"jitdash/query"
)

// Flags returns the flags that repeat a comparison as discovery resolved it. Like a recording,
// they hold no address and no credentials. Extra measures have no flag, and are left out.
func Flags(s Settings, o query.Options) []string {
	resolved := Settings{Comparison: comparisonOf(o), Budgets: s.Budgets}
	// These come out the same each time, so they are given only if the user gave them.
	resolved.Warmup, resolved.Step, resolved.Profile, resolved.Workload = s.Warmup, s.Step, s.Profile, s.Workload
	resolved.CorePrice, resolved.GiBPrice = s.CorePrice, s.GiBPrice
	resolved.Require = s.required()
	return flagsOf(reflect.ValueOf(resolved))
}

// flagsOf relies on a key of the config file being its flag's name, with underscores.
func flagsOf(settings reflect.Value) (flags []string) {
	for field, value := range settings.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		flag := "--" + strings.ReplaceAll(key, "_", "-")
		switch {
		case value.IsZero() || key == "-":
		case value.Kind() == reflect.Struct:
			flags = append(flags, flagsOf(value)...)
		case value.Kind() == reflect.Slice:
			for _, element := range value.Seq2() {
				flags = append(flags, flag, fmt.Sprint(element))
			}
		default:
			flags = append(flags, flag, fmt.Sprint(value))
		}
	}
	return flags
}
