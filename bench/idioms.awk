# Prints the Markdown tables of the idioms: each loop's time as a multiple of
# CUDA's, and the targets for their means.  It needs figures.awk.

function name(program, loop) { return "idioms/" program "/" loop }

function time_of(column, program, loop) {
  return measured(column, name(program, loop)) ? median(column SUBSEP name(program, loop)) : 0
}

# The multiple of CUDA's time, or 0 if a figure is lacking.
function multiple(column, program, loop,    cuda) {
  cuda = time_of("cuda", "cuda", loop)
  return cuda ? time_of(column, program, loop) / cuda : 0
}

# Sets mean, worst and worst_row for COLUMN over the loops, but for EXCEPT, of
# PROGRAMS, a list with commas.  Returns the number of rows.
function summarize(column, programs, except,    program, n, p, l, value, logs, rows) {
  worst = 0
  n = split(programs, program, ",")
  for (p = 1; p <= n; p++)
    for (l = 1; l <= loops; l++) {
      value = multiple(column, program[p], loop_at[l])
      if (!value || loop_at[l] == except)
        continue
      logs += log(value)
      rows++
      if (value > worst) {
        worst = value
        worst_row = program[p] "/" loop_at[l]
      }
    }
  mean = rows ? exp(logs / rows) : 0
  return rows
}

function cell(value) { return " " (value ? figure(value) : "") " |" }

function verdict(value, most) { return most (value > most ? " **missed**" : " met") }

function print_loops(    head, rule, line, s, l) {
  head = with_cuda ? "| Loop, x CUDA's time | CUDA, us |" : "| Loop, us |"
  rule = with_cuda ? "|---|--:|" : "|---|"
  for (s = 1; s <= series; s++) {
    head = head " " program_at[s] ", " column_at[s] " |"
    rule = rule "--:|"
  }
  print "\n" head "\n" rule
  for (l = 1; l <= loops; l++) {
    line = "| `" loop_at[l] "` |" (with_cuda ? cell(time_of("cuda", "cuda", loop_at[l])) : "")
    for (s = 1; s <= series; s++)
      line = line cell(with_cuda ? multiple(column_at[s], program_at[s], loop_at[l]) \
                                 : time_of(column_at[s], program_at[s], loop_at[l]))
    print line
  }
}

function print_means(    line, s) {
  line = "| geometric mean | |"
  for (s = 1; s <= series; s++) {
    summarize(column_at[s], program_at[s], "")
    line = line cell(mean)
  }
  print line
}

function print_targets(    t, s, column, rows, done) {
  print "\n| Programs | Runtime | Rows | Geometric mean | At most | Worst row | At most |"
  print "|---|---|--:|--:|---|---|---|"
  for (t = 1; t <= targets; t++)
    for (s = 1; s <= series; s++) {
      column = column_at[s]
      if (column == "stock" || column == "clang" || done[t, column]++)
        continue
      if (rows = summarize(column, target_programs[t], target_except[t]))
        printf "| %s | %s | %d | %s | %s | %s, `%s` | %s |\n", target_programs[t], column, rows,
          figure(mean), verdict(mean, target_mean[t]), figure(worst), worst_row,
          verdict(worst, target_worst[t])
    }
}

NR == FNR && $1 == "idioms" {
  target_programs[++targets] = $2
  target_mean[targets] = $3 + 0
  target_worst[targets] = $4 + 0
  target_except[targets] = $5
}

NR > FNR && split($2, part, "/") == 3 {
  keep($1, $2, $3)
  if (!seen_loop[part[3]]++)
    loop_at[++loops] = part[3]
  if ($1 == "cuda")
    with_cuda = 1
  else if (!seen_series[$1, part[2]]++) {
    column_at[++series] = $1
    program_at[series] = part[2]
  }
}

END {
  if (loops)
    print_loops()
  if (with_cuda) {
    print_means()
    print_targets()
  }
}
