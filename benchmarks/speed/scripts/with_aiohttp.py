import asyncio

import aiohttp
import job


async def main():
    slots = asyncio.Semaphore(job.CONCURRENCY)

    async def solve(task):
        body = job.request(job.question(task))
        async with slots:
            for _ in range(job.CALLS):
                async with session.post(f"{job.URL}/chat/completions", json=body) as response:
                    reply = await response.json()
        return job.answer(reply["choices"][0]["message"]["content"]) == task["expected"]

    async with aiohttp.ClientSession() as session:
        return sum(await asyncio.gather(*map(solve, job.TASKS)))


job.finish(asyncio.run(main()))
