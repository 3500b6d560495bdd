import asyncio

import job
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import EqualsExpected


async def main():
    cases = [
        Case(name=task["id"], inputs=job.question(task), expected_output=task["expected"])
        for task in job.TASKS
    ]
    dataset = Dataset(name="refunds", cases=cases, evaluators=[EqualsExpected()])

    async def solve(text):
        return await job.ask(client, text)

    async with job.sdk_client() as client:
        report = await dataset.evaluate(solve, max_concurrency=job.CONCURRENCY, progress=False)
    return sum(case.assertions["EqualsExpected"].value for case in report.cases)


job.finish(asyncio.run(main()))
