"""Runs `berth simulate` on small tables."""

import json

ALL = ["berth", "berth-fair", "kueue", "kueue-fair", "volcano", "kai", "godel", "mcad"]
ONE_NODE = "node,gpus,cpu,memory\nn,8,64,512Gi\n"
TWO_NODES = "node,count,gpus,cpu,memory\nn,2,8,64,512Gi\n"


def tables(berth, jobs, nodes=ONE_NODE, queues=None):
    """Saves them, and returns the arguments that name them."""
    arguments = [berth.write("jobs.csv", jobs)]
    if nodes is not None:
        arguments += ["--nodes", berth.write("nodes.csv", nodes)]
    if queues is not None:
        arguments += ["--queues", berth.write("queues.csv", queues)]
    return arguments


def simulate(berth, profile, *arguments):
    """The whole result, with each job."""
    flags = ["--profile", profile, "--jobs", "-o", "json"]
    return json.loads(berth.run("simulate", *flags, *arguments).stdout)


def play(berth, profile, *arguments):
    """The one run."""
    (run,) = simulate(berth, profile, *arguments)["runs"]
    return run


def seconds(record, field):
    return int(record[field]) / 1000 if field in record else None


def jobs_of(run):
    return {job["job"].split("/", 1)[1]: job for job in run["jobs"]}


def spans(run):
    """For each job, the seconds of its first start and of its end, or None."""
    return {
        name: (seconds(job, "startedMs"), seconds(job, "finishedMs"))
        for name, job in jobs_of(run).items()
    }


def by_name(measures):
    return {each["name"]: each for each in measures}


def warnings_of(result):
    return {warning["code"]: warning["message"] for warning in result.get("warnings", [])}
