# What the tables share.  Each reads targets.txt and then a file of measurements,
# whose lines read "COLUMN ROW VALUE UNIT".  Repeated measurements give their
# median.

function keep(column, row, value,    key) {
  key = column SUBSEP row
  sample[key, ++count[key]] = value + 0
}

function median(key,    n, i, j, v, sorted) {
  n = count[key]
  for (i = 1; i <= n; i++) {
    v = sample[key, i]
    for (j = i; j > 1 && sorted[j - 1] > v; j--)
      sorted[j] = sorted[j - 1]
    sorted[j] = v
  }
  return (sorted[int((n + 1) / 2)] + sorted[int(n / 2) + 1]) / 2
}

function measured(column, row) { return (column, row) in count }

function figure(v) {
  return sprintf(v >= 100 ? "%.0f" : v >= 10 ? "%.1f" : "%.2f", v)
}
