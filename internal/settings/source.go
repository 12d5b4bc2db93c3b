package settings

import (
	"reflect"
	"slices"
)

// A Source is where a value came from.
type Source string

// The sources, each of which outranks the one before.
const (
	FromDefault  Source = "default"
	FromProfile  Source = "profile"
	FromOverride Source = "override"
)

// A Value is one setting in force.
type Value struct {
	Key    string `json:"key"`
	Value  any    `json:"value"`
	Source Source `json:"source"`
}

// Values lists every setting with its source.
func (s Settings) Values() []Value {
	profiled := []string{
		"forwardBudget", "hotSetMaxChars", "keepRecentTokens", "workingSetTokens", "kMax", "chunksPerTurn", "poolEma",
	}
	var values []Value
	for field, value := range reflect.ValueOf(s).Fields() {
		v := Value{Key: field.Tag.Get("json"), Value: value.Interface(), Source: FromDefault}
		if set, ok := v.Value.(*bool); ok {
			if v.Value = "auto"; set != nil {
				v.Value = *set
			}
		}
		switch {
		case v.Key == "-":
			continue
		case slices.Contains(s.Overrides, v.Key):
			v.Source = FromOverride
		case slices.Contains(profiled, v.Key):
			v.Source = FromProfile
		}
		values = append(values, v)
	}
	return values
}
