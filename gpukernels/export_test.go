//go:build cuda && linux

package gpukernels

var CompileOwn = compileOwn
