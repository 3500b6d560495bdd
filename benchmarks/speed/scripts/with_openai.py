import asyncio

import job

job.finish(
    sum(
        answer == task["expected"] for answer, task in zip(asyncio.run(job.ask_all()), job.TASKS, strict=True)
    )
)
