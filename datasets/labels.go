package datasets

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// statistics is a set of the statistics that a summary row may hold.
type statistics uint16

const (
	sum statistics = 1 << iota
	mean
	deviation // or the variance, or the standard error
	count
	lowest
	highest
	median
	// unchecked is a statistic that is not computed here, such as a quartile.
	unchecked
	// certain is the mark of a label that no row of data would have.
	certain
)

// summaryWords gives the statistics that each word may name. It can be generous, since the numbers must agree too.
var summaryWords = indexWords(map[statistics]string{
	certain | sum: `subtotal subtotals grandtotal zwischensumme teilsumme gesamtergebnis gesamtsumme soustotal
		totalgénéral totalgeneral totalgeral subtotale totalecomplessivo subtotaal eindtotaal delsumma välisumma
		mezisoučet подытог 小计 小計 소계`,
	sum | mean: `total totals totale totali totales totaux totais totaal totalt sum sums summe summa suma soma somma
		somme som gesamt insgesamt ergebnis overall all alle ensemble yhteensä razem ogółem celkem součet spolu
		összesen toplam ukupno jumlah tổng σύνολο σ итого итог всего сумма разом всього
		合计 合計 总计 總計 総計 总和 計 합계 총계 المجموع कुल`,
	mean: "mean means average averages avg ave av μ µ ø mittelwert mittel durchschnitt mw moyenne moy media média " +
		"medio promedio gemiddelde gemiddeld medel medelvärde gennemsnit gjennomsnitt keskiarvo " +
		"średnia průměr átlag ortalama среднее средняя середнє " +
		"平均 均值 평균 المتوسط औसत",
	deviation: "sd std stdev stddev stdv dev deviation se sem stderr error err sigma σ s var variance " +
		"standardabweichung stabw stdabw standardfehler varianz écart ecart erreur desviación desviacion desv " +
		"desvest desvio dp varianza variância deviazione standaardafwijking standaarddeviatie " +
		"standardavvikelse standardavvik keskihajonta odchylenie odchylka szórás sapma " +
		"отклонение ско дисперсия 准差 準差 偏差 方差 分散 표준편차",
	count: "count n number anzahl nombre nb effectif recuento cuenta contagem conteggio aantal antal " +
		"liczba počet количество 计数 件数 個数 개수",
	lowest:  "min minimum minimo mínimo lowest минимум мин 最小 小值 小値 최소",
	highest: "max maximum maks massimo máximo maximo highest максимум макс 最大 大值 大値 최대",
	median:  "median médiane mediana mediaan медиана 位数 央値 중앙값",
	unchecked: "range spannweite étendue rango cv rsd mode iqr q1 q2 q3 quartile percentile ci skew skewness " +
		"kurtosis geomean 25% 50% 75%",
})

func indexWords(lists map[statistics]string) map[string]statistics {
	index := map[string]statistics{}
	for stats, words := range lists {
		for word := range strings.FieldsSeq(words) {
			index[word] |= stats
		}
	}
	return index
}

// statisticsOf returns the statistics that a label such as "Std. dev." or "North total" names, or 0.
func statisticsOf(label string) (stats statistics) {
	const longest = 48
	if len(label) > longest {
		return 0
	}
	// The words are gathered side by side, so that "Sub-total" is one too.
	letters, start := make([]byte, 0, 2*longest), 0
	endWord := func() {
		stats, start = stats|summaryWords[string(letters[start:])], len(letters)
	}
	for _, letter := range label {
		if isInWord(letter) {
			letters = utf8.AppendRune(letters, unicode.ToLower(letter))
		} else {
			endWord()
		}
	}
	if start > 0 {
		stats |= summaryWords[string(letters)]
	}
	// Chinese and Japanese have no spaces, so there the last two characters are tried as a word.
	const pairBytes = len("合計")
	if last, _ := utf8.DecodeLastRune(letters); len(letters) > pairBytes && unicode.Is(unicode.Han, last) {
		stats |= summaryWords[string(letters[len(letters)-pairBytes:])]
	}
	endWord()
	return stats
}

func isInWord(letter rune) bool {
	return unicode.IsLetter(letter) || unicode.IsDigit(letter) || unicode.IsMark(letter) || letter == '%'
}

// family is what labels such as "North total" and "South total", or "MW-1" and "MW-2", have in common.
type family struct {
	stats statistics
	words string // with a star for each run of words that name no statistic
}

func (l labelled) family() family {
	words := strings.FieldsFunc(strings.ToLower(l.label), func(letter rune) bool { return !isInWord(letter) })
	for i, word := range words {
		switch summaryWords[word] {
		case 0:
			words[i] = "*"
		case unchecked:
			words[i] = "?" // so that Q1 is like Q2
		}
	}
	return family{l.stats, strings.Join(slices.Compact(words), " ")}
}

// labelled is a row of a block that may be a summary.
type labelled struct {
	row   int
	label string
	stats statistics
}

// findLabelColumns notes where a summary's label may stand: in a column of words, or in the first column of values.
func (r *Reader) findLabelColumns() {
	firstValued := slices.Index(r.shape.isValued, true)
	for column, format := range r.formats {
		if !r.shape.isValued[column] && format.unit == "" || column == firstValued {
			r.labelColumns = append(r.labelColumns, column)
		}
		r.hasCategories = r.hasCategories || format.kind == Category && format.unit == ""
	}
}

// labelOf looks in a row's first few cells of text. A row that lacks the words that others have may be a sum.
func (r *Reader) labelOf(cells []string) (label string, stats statistics) {
	const mostTried = 3
	tried := 0
	for _, column := range r.labelColumns {
		cell := cells[column]
		// Most numbers are passed over at a glance, unlike "Total 2024", "2024 total" and the quartile "25%".
		isNumeric := cell != "" && r.shape.isValued[column] && cell[0] <= '9' && cell[len(cell)-1] <= '9'
		if cell == "" || isNumeric && (len(cell) != 3 || cell[2] != '%') {
			continue
		}
		if stats = statisticsOf(cell); stats != 0 {
			return cell, stats
		}
		if tried++; tried == mostTried {
			break
		}
	}
	if tried == 0 && r.hasCategories {
		return "", sum
	}
	return "", 0
}
