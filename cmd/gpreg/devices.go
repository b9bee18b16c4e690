package main

import (
	"fmt"
	"runtime"

	"github.com/olekukonko/tablewriter/tw"
	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
)

func newDevicesCommand(streams *streams) *cobra.Command {
	var options formatFlags
	cmd := &cobra.Command{
		Use:               "devices",
		Short:             "List the devices that a search can use",
		Long:              "List the values that --device can take here. If no GPU can be used, say why.",
		Args:              arguments(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(*cobra.Command, []string) error { return runDevices(streams, &options) },
	}
	options.register(cmd)
	return cmd
}

type deviceRecord struct {
	Device     string `json:"device" csv:"device"`
	Name       string `json:"name" csv:"name"`
	Processors int    `json:"processors" csv:"processors"` // threads, or a card's multiprocessors
	Capability string `json:"capability" csv:"capability"`
	Memory     *int64 `json:"memory" csv:"memory"` // a card's, in bytes
	// Float64Ratio is how many times slower a card's float64 is than its float32.
	// A card that drives a display has a watchdog.
	Float64Ratio *int  `json:"float64_ratio" csv:"float64_ratio"`
	Watchdog     *bool `json:"watchdog" csv:"watchdog"`
}

func runDevices(streams *streams, options *formatFlags) error {
	var document struct {
		Devices   []deviceRecord `json:"devices"`
		CUDAError string         `json:"cuda_error,omitempty"`
	}
	cpu := deviceRecord{Device: "cpu", Name: runtime.GOARCH, Processors: runtime.GOMAXPROCS(0), Capability: rpn.Kernels()}
	document.Devices = []deviceRecord{cpu}
	cards, err := gpukernels.Cards()
	if err != nil {
		document.CUDAError = err.Error()
		defer streams.notef("No GPU: %v", err)
	}
	for _, card := range cards {
		device := run.Device{Kind: run.CUDA, Cards: []int{card.Index}}
		document.Devices = append(document.Devices, deviceRecord{
			device.String(), card.Name, card.Multiprocessors, card.Capability,
			&card.Memory, &card.DoubleRatio, &card.HasWatchdog,
		})
	}
	devices := display.Table{
		Header: []string{"device", "name", "processors", "capability", "memory", "float64", "watchdog"},
		Align:  tw.Alignment{tw.AlignLeft, tw.AlignLeft, tw.AlignRight, tw.AlignLeft, tw.AlignRight, tw.AlignRight, tw.AlignLeft},
	}
	for _, d := range document.Devices {
		memory, rate, watchdog := "-", "-", "-"
		if d.Memory != nil {
			memory = fmt.Sprintf("%.1f GiB", float64(*d.Memory)/(1<<30))
			rate, watchdog = fmt.Sprint("1/", *d.Float64Ratio), map[bool]string{true: "yes", false: "no"}[*d.Watchdog]
		}
		row := []string{d.Device, d.Name, fmt.Sprint(d.Processors), d.Capability, memory, rate, watchdog}
		devices.Rows = append(devices.Rows, row)
	}
	return options.printResult(streams, display.Result{Document: document, Records: document.Devices, Table: devices})
}
