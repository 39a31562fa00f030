# The words in which judges.jq is written. A claim is {holds, text}. What a profile lacks is null,
# and no claim holds of null.

def shown:
  if type != "number" or . == floor then tostring
  else pow(10; 3 - (fabs | log10 | floor)) as $scale | . * $scale | round / $scale | tostring end;

def claim($holds; $text): {holds: $holds, text: $text};

def exactly($what; $got; $wanted):
  ($got != null and $got == $wanted) as $holds
  | claim($holds; "\($what) \($got | shown)" + if $holds then "" else ", not \($wanted | shown)" end);

def between($what; $got; $low; $high):
  claim(all($got, $low, $high; type == "number") and $low <= $got and $got <= $high;
        "\($what) \($got | shown) (allowed \($low | shown) to \($high | shown))");

def near($what; $got; $truth; $share; $slack):
  claim($got != null and (($got - $truth) | fabs) <= $truth * $share + $slack;
        "\($what) \($got | shown) against \($truth | shown)");

# These take a table.
def where($key; $value): map(select(.[$key] == $value));
def matching($key; $pattern): map(select(.[$key] // "" | test($pattern)));
def total($key): map(.[$key]) | if any(. == null) then null else add end;
def only($key): map(.[$key]) | unique | if length > 1 then . else .[0] end;

# These take the facts.
def line_of($text): [.source | to_entries[] | select(.value | contains($text)) | .key + 1][0];
def kernel($name): .kernels | matching("name"; "\\b\($name)\\b");
def copies($direction): .transfers | where("direction"; $direction);

def placed($what; $rows; $text):
  exactly("\($what) line"; $rows | only("line"); line_of($text)),
  exactly("\($what) file"; $rows | map(.file |= (. // "" | sub(".*/"; ""))) | only("file"); .file);

def copied($direction; $calls; $bytes):
  exactly("\($direction) copies"; copies($direction) | total("calls"); $calls),
  exactly("\($direction) bytes"; copies($direction) | total("bytes"); $bytes);

def no_findings: exactly("findings"; .findings | if . then map(.kind) else null end; []);

# The first line is PASS or FAIL. A line for each claim follows.
def verdict(claims):
  [try claims catch claim(false; "a table or a figure is missing (\(.))")]
  | (if length > 0 and all(.holds) then "PASS" else "FAIL" end),
    (.[] | (if .holds then "ok     " else "WRONG  " end) + .text);
