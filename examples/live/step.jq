# A made-up cluster, one step on: it carries out berth's last answer, jobs end, and others arrive.
# The input is the cluster, at first one of the .json files here. $answer has the DecisionSet.

def key: "\(.queue)/\(.name)";

# Sets .draw to a number from 0 to 1, by the generator of Park and Miller.
def draw: .seed = .seed * 16807 % 2147483647 | .draw = .seed / 2147483647;

def start($decision; $step):
  .state = "running"
  | .started = (now | floor)
  | .ends = $step + .steps
  | .seats = [
      $decision.podSets[].placements[]?
      | {node, gpu: .gpuIds[0]} as $seat
      | range(.count) | $seat
    ];

# A victim takes one step to stop, and then waits again.
def obey($answer):
  ($answer.decisions // []) as $decisions
  | INDEX($decisions[] | select(.verdict == "VERDICT_ADMIT"); .workload) as $admitted
  | INDEX($decisions[].targets[]?, $answer.evictions[]?; .workload) as $victims
  | .step as $step
  | .jobs |= map(
      if .state == "leaving" then .state = "pending" | .seats = [] | .attempt += 1
      elif .state == "running" and $victims[key] then .state = "leaving"
      elif .state == "pending" and $admitted[key] then start($admitted[key]; $step)
      else . end
    );

def finish: .step as $step | .jobs |= map(select(.state != "running" or .ends > $step));

def submit($team):
  draw
  | $team.jobs[.draw * ($team.jobs | length) | floor] as $kind
  | draw
  | .serial += 1
  | .jobs += [
      $kind + {
        name: "\($kind.name)-\(.serial)",
        queue: $team.queue,
        state: "pending",
        attempt: 0,
        created: (now | floor),
        steps: ($kind.steps * (0.5 + .draw) | ceil),
        seats: []
      }
    ];

# Each team's demand comes in waves of its own, so that it borrows at one time and lends at another.
def arrive($team):
  (1 + (6.283 * (.step / 70 + $team.phase) | sin)) as $wave
  | ([.jobs[] | select(.queue == $team.queue and .state == "pending")] | length) as $backlog
  | draw
  | if $backlog < 6 and .draw < $team.rate * $wave then submit($team) else . end;

def advance: .step += 1 | reduce .teams[] as $team (.; arrive($team));

# The first step stands for many, so that there is something to see at once.
if .step == 0 then reduce range(30) as $_ (.; advance)
else obey($answer[0] // {}) | finish | advance
end
