//go:build cuda && linux

package main

// modules lists the PTX files to generate.
var modules = []module{}

// generatedHeaders returns headers written from Go's tables, by the name that sources include.
func generatedHeaders() map[string]string {
	return map[string]string{}
}
