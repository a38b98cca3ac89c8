# Compares the reports $survey, $mpi and $callsites with $own, the figures of programs/timed.c.
# Gives a line for each: ok or WRONG, the error in percent (or the two values), and what it is.

def near($what; $reported; $own; $percent):
    (100 * (($reported // 0) / $own - 1)) as $error
    | "\(if ($error | fabs) <= $percent then "ok" else "WRONG" end) \($error) \($what)";

def same($what; $reported; $own):
    "\(if $reported == $own then "ok" else "WRONG" end) \($reported)=\($own) \($what)";

# The figures of one loop or call, over the ranks.
def spread:
    (group_by(.rank) | map(map(.s) | add)) as $times
    | {name: .[0].name, line: .[0].line, calls: (map(.calls) | add), times: $times,
       mean: ($times | add / length), min: ($times | min), max: ($times | max)};

# Either rank may be named where the two times are closer than they can be measured.
def slowest($what; $rank; $percent):
    near("\($what) max-rank"; .times[$rank // 2]; .max; 2 * $percent);

def only($rows): if ($rows | length) == 1 then $rows[0] else {} end;

def loop:
    . as $loop
    | only([$survey[0].rows[] | select(.kind == "loop" and .function == $loop.name)]) as $row
    | same("\(.name) line"; $row.line; .line),
      near("\(.name) mean"; $row.self_s; .mean; 5),
      near("\(.name) min"; $row.self_min_s; .min; 5),
      near("\(.name) max"; $row.self_max_s; .max; 5),
      slowest(.name; $row.self_max_rank; 5);

def call_times($what; $row):
    near("\($what) mean"; $row.time_s; .mean; 2),
    near("\($what) min"; $row.time_min_s; .min; 2),
    near("\($what) max"; $row.time_max_s; .max; 2),
    slowest($what; $row.time_max_rank; 2);

def call:
    . as $call
    | only([$mpi[0].rows[] | select(.call == $call.name)]) as $row
    | same("\(.name) calls"; $row.calls; .calls), call_times(.name; $row);

# A call that nobody keeps waiting takes little longer than the program's look at the clock.
def site:
    . as $site
    | only([$callsites[0].rows[] | select(.call == $site.name and .line == $site.line)]) as $row
    | same("\(.name):\(.line) calls"; $row.calls; .calls),
      (select(.min > 0.1) | call_times("\(.name):\(.line)"; $row));

($own | map(select(.kind == "loop")) | group_by(.name)[] | spread | loop),
($own | map(select(.kind == "mpi")) | (group_by(.name)[] | spread | call),
    (group_by(.line)[] | spread | site))
