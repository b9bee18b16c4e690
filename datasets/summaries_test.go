package datasets

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	plotsHeader = "plot,rain,crop\n"
	upperPlots  = "a,12,3.5\nb,30,8\nc,21,5.5\n"
	lowerPlots  = "d,9,2\ne,44,12.5\nf,16,4.5\n"
	plots       = plotsHeader + upperPlots + lowerPlots
	plotsTable  = "plot['a' 'b' 'c' 'd' 'e' 'f'] rain[12 30 21 9 44 16] crop[3.5 8 5.5 2 12.5 4.5]"
)

func TestSummariesAreLeftOut(t *testing.T) {
	for _, footer := range []string{
		"Average,22,6\nStd. Dev.,13.1,3.77\n",
		"Sum,132,36\nn,6,6\nMin,9,2\nMax,44,12.5\nMedian,18.5,5\nCV,0.59,0.63\n",
		"count,6,6\nmean,22,6\nstd,13.069,3.768\nmin,9,2\n25%,13,3.75\n50%,18.5,5\n75%,27.75,7.4\nmax,44,12.5\n",
		"\nMittelwert,22,6\n,,\nStandardabweichung,11.9,3.4\n\nQuelle: eigene Messung\n",
		"Moyenne,22,6\nÉcart-type,13.07,3.77\n",
		"平均値,22,6\n標準偏差,13.07,3.77\n",
		"Итого:,132,36\n",
		"Total,132,6\n",
		"Total (all plots),132,0.27\n",
		"Max,44,12.5\n",
		"Mean ± SD,22 ± 13,6 ± 3.8\n",
		"Wastani,22,6\nMkengeuko,13.07,3.77\n",
		"Jumla,132,36\nIdadi,6,6\n",
		",132,36\n",
	} {
		wantOutcome(t, plots+footer, Options{}, plotsTable)
		if got, _, err := streamed(t, plots+footer, Options{}, Request{1, Number}); err != nil || len(got) != 6 {
			t.Errorf("%q: the batches have %v, %v", footer, got, err)
		}
	}
	for _, between := range [][2]string{
		{"Sub-total,63,17\n", "Sub-total,69,19\nGrand total,132,36\n"},
		{"Upper total,63,17\n\n", "Lower total,69,19\nTotal,132,36\n"},
		{"Summe,63,17\n", "Summe,69,19\n"},
		{"上区小计,63,17\n", "下区小计,69,19\n合计,132,36\n"},
		{"Mean,21,5.67\nSD,9,2.25\nN,3,3\n", "Mean,23,6.33\nSD,18.5,5.48\nN,3,3\n"},
		{",63,17\n", ",69,19\n"},
	} {
		wantOutcome(t, plotsHeader+upperPlots+between[0]+lowerPlots+between[1], Options{}, plotsTable)
	}
	wantOutcome(t, "year,kind,n\n2020,a,4\n2020,b,7\n2020,Total,11\n2021,a,5\n2021,b,1\n2021,Total,6\n", Options{},
		"year[2020 2020 2021 2021] kind['a' 'b' 'a' 'b'] n[4 7 5 1]")
	wantOutcome(t, ",v\n0,1\n1,2\n2,4\n3,9\ncount,4\nmean,4\nstd,3.559\nmin,1\n25%,1.75\n50%,3\n75%,5.25\nmax,9\n", Options{}, "...v[1 2 4 9]")
	wantOutcome(t, "dose,v\n10%,1\n20%,2\nSubtotal,3\n25%,4\n30%,5\n", Options{}, "...v[1 2 4 5]")
	wantOutcome(t, "car,v\nKia,1\nFiat,2\nSubtotal,3\nRange Rover,4\nJeep,5\n", Options{}, "...v[1 2 4 5]")
	wantOutcome(t, "t,v\n1,5\n2,8\nTotal,13\n3,1\n4,2\nTotal,3\n", Options{}, "t[1 2 3 4] v[5 8 1 2]")
	wantOutcome(t, "t,v\n1,5\n1,8\nSum 1,13\n2,1\n2,2\n2 sum,3\n3,7\n", Options{}, "t[1 1 2 2 3] v[5 8 1 2 7]")
	rows := [][]any{{nil, "k", "v"}, {nil, "a", 1}, {nil, "b", 4}, {nil, "Total", 5}, {nil, "c", 3}, {nil, "d", 6}, {nil, "Total", 9}, {nil, "Mean", 3.5}}
	wantOutcome(t, workbook(t, rows), Options{}, "x1[NaN NaN NaN NaN] k['a' 'b' 'c' 'd'] v[1 4 3 6]")
}

func TestDataThatLooksLikeASummaryStays(t *testing.T) {
	for _, rows := range []string{
		upperPlots + lowerPlots + "SD,25,7\n",
		upperPlots + "SD,25,7\n" + lowerPlots,
		upperPlots + lowerPlots + "Max,44,11\n",
		upperPlots + "Max,30,8\n" + lowerPlots,
		upperPlots + "N,3,3\n" + lowerPlots,
		upperPlots + lowerPlots + "Min,20,5\nMax,28,7\n",
		upperPlots + lowerPlots + "SD,13,4\n",
		upperPlots + lowerPlots + "Median nerve,20,5\n",
		upperPlots + lowerPlots + "g,22,6\nh,9,2\ni,13,4\n",
		upperPlots + lowerPlots + "g,22,6\n",
		upperPlots + lowerPlots + "g,44,12.5\n",
		upperPlots + "Total,20,5\n" + lowerPlots,
		upperPlots + "Total iron,20,5\n" + lowerPlots + "Mean,20,5\nMean,21,4\n",
		"a,0,0\nb,0,1\n" + strings.Repeat("c,0,0\n", 30) + "d,1,0\nsigma,0,0\n",
		"Esso,1,2\nShell,2,4\nTotal,3,6\nEsso,4,8\nTotal,6,12\nShell,5,10\n",
		"MW-1,12,3.5\nMW-2,30,8\nMW-3,21,5.75\nMW-4,9,2\nMW-5,44,12.5\nMW-6,16,4.5\nMW-7,22,6\nMW-8,7,1\n",
		upperPlots + "4 Oak Ave,9,2\ne,44,12.5\n17 Elm Ave,16,4.5\n9 Bay Ave,22,6\n",
		"a,1,2\n,2,4\n,3,6\n,6,12\nb,7,14\n,8,16\n",
	} {
		table, layout, err := readAll(t, plotsHeader+rows, Options{})
		if err != nil || table.Rows != strings.Count(rows, "\n") || strings.Contains(outcome(t, plotsHeader+rows, Options{}), "|") {
			t.Errorf("%q: got %s, %+v, %v", rows, outcome(t, plotsHeader+rows, Options{}), layout, err)
		}
	}
	wantOutcome(t, plots+"Total,25,7\n", Options{}, `...4.5 7] | unmatched_total: line 8 is labelled "Total", but is read as data...`)
	wantOutcome(t, "p,v\nQ3 2023,4\nQ4 2023,7\nTotal 2023,11\nQ1 2024,5\nQ2 2024,1\n", Options{},
		"p['Q3 2023' 'Q4 2023' 'Q1 2024' 'Q2 2024'] v[4 7 5 1]")
	wantOutcome(t, "p,v\na,1\nb,2\nTotal,3\na,4\nb,5\nTotal,6\n", Options{}, "...v[1 2 3 4 5 6] | unmatched_total: line 7...")
	wantOutcome(t, plots+"SD,25,7\nTotal,157,43\n", Options{}, "...4.5 7]")
	wantOutcome(t, plotsHeader+upperPlots+"Subtotal,63,17\nd,1,1\n", Options{Footer: new(0)}, "...5.5 17 1]")
}

func TestSubtotalsAcrossChunksKeepBatchesLinedUp(t *testing.T) {
	const groups, rowsEach = 90, 1000
	file, whole := []byte("name,n,v\n"), 0
	var want []int
	for g := range groups {
		total := 0
		for i := range rowsEach {
			file, total = fmt.Appendf(file, "sample,%d,1\n", g+i), total+g+i
		}
		file, whole, want = fmt.Appendf(file, "Total,%d,%d\n", total, rowsEach), whole+total, append(want, g*(rowsEach+1)+rowsEach)
	}
	file = fmt.Appendf(file, "All,%d,%d\n", whole, groups*rowsEach)
	table, layout, err := readAll(t, string(file), Options{})
	if err != nil || table.Rows != groups*rowsEach || len(layout.Subtotals) != groups-1 || layout.FooterLine != want[groups-1]+2 {
		t.Errorf("got %+v, %v", layout, err)
	}
	values, fillers, err := streamed(t, string(file), Options{}, Request{2, Number})
	if err != nil || len(values) != want[groups-1] || !slices.Equal(fillers, want[:groups-1]) {
		t.Errorf("got %d rows, the fillers %v, and %v", len(values), fillers, err)
	}
}

func TestBatchesFindSubtotalsAmongDates(t *testing.T) {
	const file = "day,v\n2024-01-01,5\n2024-01-02,8\nJanuary total,13\n2024-02-01,1\n"
	if values, fillers, err := streamed(t, file, Options{}, Request{1, Number}); fmt.Sprint(values, fillers, err) != "[5 8 NaN 1] [2] <nil>" {
		t.Errorf("got %v, the fillers %v, and %v", values, fillers, err)
	}
}
