# Prints the Markdown table of all rows but the idioms.  It needs figures.awk.

# The time of ROW in COLUMN, over that of row OTHER in column BASE.
function ratio(column, row, base, other,    ours, theirs) {
  ours = median(column SUBSEP row)
  theirs = median(base SUBSEP other)
  return unit[row] == "GB/s" ? theirs / ours : ours / theirs
}

# Judges ROW in COLUMN by target number T; empty if a figure is lacking.
function judge(column, row, t,    part, base, other, value, text) {
  text = limit[t]
  if (reference[t] == "-")
    value = median(column SUBSEP row)
  else {
    split(reference[t], part, ":")
    base = part[1] == "" ? column : part[1]
    other = part[2] == "" ? row : part[2]
    if (!measured(base, other) || unit[row] !~ /^(us|ms|GB\/s)$/)
      return ""
    value = ratio(column, row, base, other)
    if (reference[t] != "stock")
      text = sprintf("%s x %s (%.3g)", text, reference[t], value)
  }
  judged++
  missed += value > limit[t]
  return text (value > limit[t] ? " **missed**" : " met")
}

function both(a, b) { return a (a != "" && b != "" ? "; " : "") b }

# Judges ROW in COLUMN by the targets that are listed under NAME.
function verdicts(column, row, name,    runtime, t, listed, text) {
  runtime = column
  sub(/\+.*/, "", runtime)
  for (t = 1; t <= targets; t++)
    if (target_row[t] == name \
        && (target_runtime[t] == "*" || target_runtime[t] == runtime)) {
      listed = 1
      text = both(text, judge(column, row, t))
    }
  return listed || name != row ? text : verdicts(column, row, "*")
}

function is_ours(column) { return column != "stock" && column != "cuda" }

/^#/ || NF != 4 || $2 ~ /^idioms\// { next }

NR == FNR {
  target_row[++targets] = $1
  target_runtime[targets] = $2
  limit[targets] = $3 + 0
  reference[targets] = $4
  next
}

{
  if (!($1 in known))
    column_at[known[$1] = ++columns] = $1
  if (!($2 in unit))
    row_at[++rows] = $2
  unit[$2] = $4
  keep($1, $2, $3)
}

END {
  if (!rows)
    exit
  head = "\n| Row | Unit |"
  rule = "|---|---|"
  for (c = 1; c <= columns; c++) {
    head = head " " column_at[c] " |" (is_ours(column_at[c]) ? " x stock's time | At most |" : "")
    rule = rule "--:|" (is_ours(column_at[c]) ? "--:|---|" : "")
  }
  print head "\n" rule

  for (r = 1; r <= rows; r++) {
    row = row_at[r]
    line = "| `" row "` | " unit[row] " |"
    for (c = 1; c <= columns; c++) {
      column = column_at[c]
      present = measured(column, row)
      line = line " " (present ? figure(median(column SUBSEP row)) : "") " |"
      if (!is_ours(column))
        continue
      compared = present && measured("stock", row)
      line = line " " (compared ? sprintf("%.3g", ratio(column, row, "stock", row)) : "") " |"
      verdict = ""
      if (present)
        verdict = both(verdicts(column, row, row), verdicts(column, row, "+"))
      line = line " " verdict " |"
    }
    print line
  }
  printf "\n%d of %d targets met.\n", judged - missed, judged
}
