import inspect_ai
import job
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import match
from inspect_ai.solver import solver


@solver
def ask():
    # The SDK directly, as for the other peers: Inspect's own model layer only adds to it.
    client = job.sdk_client()

    async def solve(state, generate):
        state.output = ModelOutput.from_content(job.MODEL, await job.ask(client, state.input_text))
        return state

    return solve


samples = [Sample(job.question(task), target=task["expected"]) for task in job.TASKS]
[log] = inspect_ai.eval(
    inspect_ai.Task(samples, solver=ask(), scorer=match("exact")),
    model=None,
    max_samples=job.CONCURRENCY,
    display="none",
    log_samples=False,
    log_realtime=False,
    score_display=False,
    ctl_server=False,
)
job.finish(round(log.results.scores[0].metrics["accuracy"].value * log.results.completed_samples))
